"""What is known of particular words, most of them English, where neither a tree nor a type says."""

from collections.abc import Collection
from typing import Any

from cupcap.diagrams.generators import Word


def _set(lemmas: str) -> frozenset[str]:
    return frozenset(lemmas.split() + lemmas.replace("'", "’").split())


def _spellings(words: str) -> set[str]:
    return {spelling for word in words.split() for spelling in (word, word.title(), word.upper())}


DETERMINERS = _set("a an the")
CONNECTORS = _set("and but however if that whether")
COORDINATORS = _set("and or but nor & , ; et ou mais und oder aber e y o ve veya و أو")
DISJUNCTIONS = _set("or and/or ou oder o u veya أو")
JOINT_DENIALS = _set("nor ni noch")

_BE = _set("am are be been being is was were 'm 're")
PASSIVE_AUXILIARIES = _BE | _set("get gets got")
AUXILIARIES = _BE | _set("did do does had has have can could may might must shall should will would 'd 'll 's 've to")

_NEGATED_AUXILIARIES = _set(
    "cannot can't won't shan't ain't aren't isn't wasn't weren't didn't don't doesn't hadn't hasn't haven't "
    "couldn't mightn't mustn't needn't shouldn't wouldn't"
)
NEGATIONS = _NEGATED_AUXILIARIES | _set("not n't never no nicht pas")

CLOSED_CLASSES = {
    word: pos
    for pos, words in {
        "CCONJ": COORDINATORS,
        "AUX": (AUXILIARIES | _NEGATED_AUXILIARIES) - {"to"},
        "PART": _set("'s '"),
    }.items()
    for word in words
}
"""A lexicon gives no parts of speech. These words need one, because they share their types with other kinds of word."""

# A tree has no morphological features, so these go by form. In any other language a relative pronoun is an ordinary
# argument, and its verb modifies the noun.
INTERROGATIVES = _spellings("who whom whose which what whoever whatever whichever quel quelle wen wem wessen was")
RELATIVE_PRONOUNS = INTERROGATIVES | _spellings(
    "that where when why whereby wherein "
    "qui que qu' qu’ dont où lequel laquelle lesquels lesquelles auquel duquel "
    "der die das den dem denen deren dessen welche welcher welches welchen welchem wo "
    "quien quienes cual cuales cuyo cuya donde che cui quale quali quem qual onde dat wie wiens som "
    "который которая которое которые которого которую которых "
    "الذي التي الذين اللذان اللتان اللذين اللتين اللاتي اللواتي"
)

# English verbs that have no object, and so no passive.
INTRANSITIVE = _set(
    "ache appear arrive become belong bleat bloom blush bray chirp come complain cough crawl creep croak cry die "
    "disappear doze emerge exist faint fall flee flow frown gallop giggle glitter glow go graduate grin groan growl "
    "grumble grunt happen hesitate hibernate hiss hoot howl hurry kneel laugh lie limp listen live look matter meow "
    "migrate moo nap neigh occur purr quack remain retire rise roar shiver shrug sigh sit sleep smile sneeze snore sob "
    "sparkle squeak stay stink stumble talk tremble twinkle vanish wait wander weep wink yawn"
)
# Those that often stand alone are not taken to share the object of a verb after them either.
STANDING_ALONE = INTRANSITIVE | _set(
    "agree applaud argue bark beg bleed blink bounce bow breathe buzz call chat cheat cheer clap climb collapse cook "
    "crash dance dive dream drift drink drive drown eat escape exercise explode fade fail fight fish float fly graze "
    "help hide hop hum jog jump knock land lean leap leave lose march melt move nod panic pause play pray protest race "
    "rain relax resign rest return ring rot run rust sail scream shine shout sing sink skate ski skip slip smoke speak "
    "spin stand stop stretch struggle study succeed suffer surrender survive sweat swim think travel trot try turn "
    "volunteer vote wake walk wave whisper whistle win work worry yell"
)
# Nouns that say when, where, how or why, and so are not the object of the verb in "the day we met".
CIRCUMSTANCES = _set("day evening hour minute moment month morning night place reason time way week year")


# Verbs whose predicate is their object, as a copula's is.
LINKING = _set("appear become come fall feel get go grow keep look prove remain seem smell sound stay taste turn")
# In "she promised him to go", it is she who goes.
PROMISING = _set("pledge pledged pledges promise promised promises promising swear swears swore vow vowed vows")
# With an infinitive these have no object of their own in "the book that she wants to read".
WANTING = _set("begin decide forget hate hope intend like love manage need plan prefer refuse start try want wish")
# These have an object beside their clause.
TELLING = _set("advise ask assure convince inform notify persuade promise remind show teach tell warn")
PARTICLES = _set(
    "about across ahead along apart around aside away back behind by down forth forward in off on out over round "
    "through together up"
)


class AnyWord(Word):
    """Stands for every word of one type, role and part of speech that is in none of the lists that it is asked about.

    Whatever reads its name or its lemma directly may treat some such word otherwise, so that is noted.

    >>> from cupcap import Ty
    >>> word = AnyWord(Word("owls", Ty("n")))
    >>> is_among(word, DETERMINERS), sorted(word.asked), word.was_read
    (False, ['a', 'an', 'the'], False)
    >>> word.name, word.was_read
    ('owls', True)
    """

    def __init__(self, word: Word) -> None:
        self.word, self.asked = word, set[str]()
        super().__init__(word.name, word.cod, word.role, word.lemma, word.pos)
        self.was_read = False

    def __getattribute__(self, name: str) -> Any:
        if name in ("name", "stem", "lemma", "label", "key", "_key", "_copy"):
            self.was_read = True
        return super().__getattribute__(name)


def for_copying(word: Word) -> Word:
    """Return a word whose name and lemma may be handed on to another, but not looked at."""
    return word.word if type(word) is AnyWord else word


def has_lemma(word: Word, lemmas: Collection[str], any_case: bool = True) -> bool:
    """Whether a word's lemma is listed."""
    if type(word) is AnyWord:
        word.asked.update(lemmas)
        return False
    return (word.lemma.lower() if any_case else word.lemma) in lemmas


def is_particle(word: Word) -> bool:
    """Whether a word that depends on a verb, and takes no object, makes a phrasal verb of it."""
    return word.pos in ("PART", None) and has_lemma(word, PARTICLES)


def is_negation(word: Word) -> bool:
    """Whether a word negates what it modifies. The answer in "No, it does not" adds no second negation."""
    return word.pos != "INTJ" and has_lemma(word, NEGATIONS)


def is_among(word: Word, names: frozenset[str]) -> bool:
    """Whether a word's lemma or name is listed, in any letter case and with either apostrophe.

    >>> from cupcap import Ty
    >>> is_among(Word("’Ve", Ty("n")), AUXILIARIES)
    True
    """
    return has_lemma(word, names) or for_copying(word).name.lower() in names
