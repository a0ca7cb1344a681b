"""Where categorial grammar and Universal Dependencies disagree about heads, and how each case is rearranged."""

from cupcap.grammar.dependency.coordination import coordinate, share_objects
from cupcap.grammar.dependency.extraction import extract, link_bare_relatives
from cupcap.grammar.dependency.phrases import Phrases
from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.roles.relations import PASSIVES, has_gift
from cupcap.grammar.roles.word_classes import LINKING, PARTICLES

_SUBJECTS = ("nsubj", "csubj", "expl")
# What belongs to a copula's clause, and not to its predicate.
_CLAUSAL = {*_SUBJECTS, "aux", "cop", "mark", "cc", "advcl", "ccomp", "xcomp", "parataxis", "discourse", "vocative"}


def arrange(tree: Tree) -> Phrases:
    """Turn a tree into phrases that `categories` can type."""
    phrases = Phrases(tree)
    present = set(phrases.relations)
    if "fixed" in present:
        _split_fixed_markers(phrases)
    if "flat" in present:
        _head_names_last(phrases)
    if "compound:prt" in tree.relations:
        _tag_particles(phrases)
    if "xcomp" in present:
        _link_predicates(phrases)
    if "cop" in present:
        # From the right, so that a conjunct is known to be a clause before its first conjunct is looked at.
        for copula in reversed(phrases.first_having("cop")):
            _raise_copula(phrases, copula)
    if "conj" in present:
        share_objects(phrases)
    if "agent" in phrases.jobs:
        _confirm_agents(phrases)
    if "iobj" in present:
        _promote_recipients(phrases)
    if "expl" in present:
        _seat_expletives(phrases)
    postposed = _classify(phrases)
    extract(phrases)
    if "acl" in present:
        link_bare_relatives(phrases)
    if "conj" in present or "parataxis" in present:
        coordinate(phrases)
    for head in dict.fromkeys(postposed):
        _postpose(phrases, head)
    return phrases


def _split_fixed_markers(phrases: Phrases) -> None:
    """In "because of rain" the first word is the preposition, and the others modify its noun."""
    heads = phrases.heads
    for first in [heads[token] for token in phrases.first_having("fixed")]:
        if phrases.relations[first] in ("case", "mark", "cc"):
            for token in [token for token in phrases.dependents[first] if first < token < heads[first]]:
                phrases.move(token, heads[first], "modifier")


def _head_names_last(phrases: Phrases) -> None:
    """Make "Ada Lovelace" a compound like any other, with its head at the end."""
    heads, relations, tags = phrases.heads, phrases.relations, phrases.tree.tags
    for first in [heads[token] for token in phrases.first_having("flat")]:
        last = max((token for token in phrases.dependents[first] if relations[token] == "flat"), default=first)
        if last > first and tags[first] == tags[last] == "PROPN":
            others = [token for token in phrases.dependents[first] if token != last]
            _promote(phrases, last, others)
            phrases.jobs[first], relations[first] = "modifier", "compound"


def _tag_particles(phrases: Phrases) -> None:
    """Only its tag tells the "in" of "the form Ada handed in" from that of "the park Ada plays in"."""
    for token in phrases.having("compound"):
        if phrases.subtypes[token] == "compound:prt" and phrases.tree.lemmas[token].lower() in PARTICLES:
            phrases.tags[token] = "PART"


def _link_predicates(phrases: Phrases) -> None:
    """The predicate of "become" or "seem" is its object, as a copula's is."""
    for token in phrases.first_having("xcomp"):
        head = phrases.heads[token]
        if phrases.tree.lemmas[head] in LINKING and phrases.kinds[token] != "verb phrase":
            above = {phrases.relations[other] for other in phrases.dependents[head]}
            below = {phrases.relations[other] for other in phrases.dependents[token]}
            is_passive = any(phrases.subtypes[other] in PASSIVES for other in phrases.dependents[head])
            if not is_passive and "obj" not in above and below.isdisjoint(("cop", "case", "mark")):
                phrases.jobs[token] = "object"


def _promote(phrases: Phrases, token: int, followers: list[int]) -> None:
    """Put a word in its head's place, and give it that head and some of the head's other dependents."""
    head = phrases.heads[token]
    leaving = {token, *followers}
    phrases.dependents[head] = [other for other in phrases.dependents[head] if other not in leaving]
    above = phrases.heads[head]
    siblings = phrases.dependents[above] if above >= 0 else phrases.roots
    siblings[siblings.index(head)] = token
    phrases.heads[token] = above
    if (head < above) != (token < above):
        phrases.attach([], above)
    phrases.attach([head, *followers], token)
    phrases.jobs[token], phrases.relations[token] = phrases.jobs[head], phrases.relations[head]
    phrases.subtypes[token] = phrases.subtypes[head]


def _raise_copula(phrases: Phrases, copula: int) -> None:
    """Make a copula a transitive verb, whose object is its predicate."""
    relations, kinds, predicate = phrases.relations, phrases.kinds, phrases.heads[copula]
    if relations[copula] != "cop" or predicate < 0:
        return
    others = [token for token in phrases.dependents[predicate] if token != copula]
    is_clause = kinds[predicate] == "verb phrase" or any(phrases.subtypes[t].endswith(":outer") for t in others)

    def belongs_to_clause(token: int) -> bool:
        relation = relations[token]
        if (token < copula < predicate) or (predicate < copula < token):
            return True
        if is_clause:
            return phrases.subtypes[token].endswith(":outer") or relation == "parataxis"
        if relation == "conj":
            return kinds[token] == "verb phrase" or any(
                relations[other] in _SUBJECTS for other in phrases.dependents[token]
            )
        return relation in _CLAUSAL or (relation == "obl" and token > predicate and kinds[predicate] == "noun")

    # Whatever lies beyond a word that moves goes with it, or the two would cross.
    moving = [token for token in others if belongs_to_clause(token)]
    start = max((token for token in moving if token < predicate), default=-1)
    end = min((token for token in moving if token > predicate), default=len(relations))
    _promote(phrases, copula, [token for token in others if not start < token < end])
    has_case = any(relations[token] == "case" for token in phrases.dependents[predicate])
    phrases.jobs[predicate] = "clause" if is_clause else "complement" if has_case else "object"
    relations[predicate] = phrases.subtypes[predicate] = "predicate"
    kinds[copula] = "verb phrase"


def _seat_expletives(phrases: Phrases) -> None:
    """The "it" of "it rains" and the "there" of "there are otters" take the subject's leg."""
    for token in phrases.first_having("expl"):
        head = phrases.heads[token]
        subjects = [other for other in phrases.dependents[head] if phrases.jobs[other] == "subject"]
        if not subjects and phrases.subtypes[token] in ("expl", "expl:subj"):
            phrases.jobs[token] = "subject"
        elif subjects and token < subjects[0] > head:
            phrases.jobs[token] = "complement"


def _confirm_agents(phrases: Phrases) -> None:
    """Only a passive has an agent: in "he meant it by the phrase", "by" is a preposition like any other."""
    pairs = list(zip(phrases.heads, phrases.subtypes, strict=True))
    active = {head for head, name in pairs if name == "nsubj"} - {head for head, name in pairs if name == "aux:pass"}
    for token, (head, name) in enumerate(pairs):
        if name == "obl:agent" and head in active:
            phrases.jobs[token], phrases.subtypes[token] = "modifier", "obl"


def _promote_recipients(phrases: Phrases) -> None:
    """With nothing to receive, as in "she told him" and "she asked him to go", a recipient is its verb's object."""
    jobs = phrases.jobs
    for token in phrases.first_having("iobj"):
        head = phrases.heads[token]
        is_passive = any(phrases.subtypes[other] in PASSIVES for other in phrases.dependents[head])
        if jobs[token] == "recipient" and not has_gift(phrases.jobs_under(head), is_passive):
            jobs[token] = "object"


def _classify(phrases: Phrases) -> list[int]:
    """Settle each head's kind and voice. Return the heads whose marker comes after them."""
    heads, kinds, relations, postposed = phrases.heads, phrases.kinds, phrases.relations, []
    for token, job in enumerate(phrases.jobs):
        if job == "modifier" or job == "silent":
            continue
        head = heads[token]
        if job == "marker":
            if kinds[head] == "noun":
                kinds[head] = "phrase"
            if token > head:
                postposed.append(head)
            if kinds[token] == "verb phrase":
                phrases.voices[token] = "marker"
        elif job == "subject" or relations[token] == "csubj":
            kinds[head] = "clause"
    if not PASSIVES.isdisjoint(phrases.subtypes):
        phrases.voices |= {heads[token]: "passive" for token, name in enumerate(phrases.subtypes) if name in PASSIVES}
    return postposed


def _postpose(phrases: Phrases, head: int) -> None:
    """A marker after its phrase, as in "the king 's", is outside everything before the head."""
    dependents, jobs = phrases.dependents[head], phrases.jobs
    markers = [token for token in dependents if jobs[token] in ("marker", "relative", "fronted")]
    if markers and min(markers) > head:
        outside = range(max(markers), len(phrases.tree.heads))
        dependents.sort(key=lambda token: token not in outside and jobs[token] != "coordinator")
