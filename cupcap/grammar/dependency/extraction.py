"""Relative and interrogative pronouns, which head their clauses and fill the gaps that they leave there."""

from cupcap.grammar.dependency.categories import GAPS
from cupcap.grammar.dependency.phrases import Phrases
from cupcap.grammar.roles.relations import Job, host_role
from cupcap.grammar.roles.valency import HOSTS
from cupcap.grammar.roles.word_classes import (
    CIRCUMSTANCES,
    INTERROGATIVES,
    INTRANSITIVE,
    RELATIVE_PRONOUNS,
    STANDING_ALONE,
    TELLING,
    WANTING,
)

_GAPS: dict[Job, Job] = {**GAPS, "open clause": GAPS["complement"]}


def extract(phrases: Phrases) -> None:
    """Make each such pronoun the marker of the clause that it opens."""
    forms, tags = phrases.tree.forms, phrases.tree.tags
    if RELATIVE_PRONOUNS.isdisjoint(forms):
        return
    for token, form in enumerate(forms):
        if form in RELATIVE_PRONOUNS and tags[token] != "AUX" and phrases.jobs[token] not in ("marker", "silent"):
            _front(phrases, token)
    for gap in range(len(forms), len(phrases.heads)):
        _place_gap(phrases, gap)


def link_bare_relatives(phrases: Phrases) -> None:
    """Give a role to the noun that a clause with no relative pronoun modifies."""
    for verb in phrases.having("acl"):
        if phrases.tree.tags[verb] == "VERB":
            is_gerund = phrases.tree.forms[verb].endswith("ing")
            may_be_object = phrases.subtypes[verb] == "acl:relcl" and _may_take_host(phrases, verb)
            if role := host_role(phrases.jobs_under(verb), verb in phrases.voices, is_gerund, may_be_object):
                phrases.voices[verb] = HOSTS[role]


def _may_take_host(phrases: Phrases, verb: int) -> bool:
    """The noun is no object in "the instant he died", "the day we met" or "the park kids play in"."""
    lemmas = phrases.tree.lemmas
    return not (
        lemmas[verb] in INTRANSITIVE or lemmas[phrases.heads[verb]] in CIRCUMSTANCES or _stranded(phrases, verb)
    )


def _front(phrases: Phrases, pronoun: int) -> None:
    heads, jobs, dependents = phrases.heads, phrases.jobs, phrases.dependents
    phrase, form = pronoun, phrases.tree.forms[pronoun]
    if phrases.subtypes[pronoun] in ("det", "nmod:poss", "det:poss"):
        phrase = heads[pronoun]
        is_article = phrases.subtypes[pronoun] == "det" and form not in INTERROGATIVES
        if is_article or phrase < pronoun or dependents[phrase][0] != pronoun or dependents[pronoun]:
            return
    if (home := heads[phrase]) < phrase:
        return
    clause = home
    while phrase < heads[clause] < clause:
        clause = heads[clause]
    is_relative = _is_relative(phrases, clause) and _opens(phrases, pronoun, clause)
    if phrases.kinds[clause] in ("noun", "phrase") or not (is_relative or form in INTERROGATIVES):
        return
    if phrases.relations[phrase] == "obj":
        home = _sink(phrases, phrase, form.lower() in ("who", "whom"))
    markers = [token for token in dependents[phrase] if jobs[token] == "marker"]
    if not markers and jobs[phrase] in ("object", "modifier"):
        markers = _stranded(phrases, home)
    if markers and markers[0] > home and jobs[phrase] in ("modifier", "agent", "object", "complement"):
        # The gap follows a stranded preposition: "parks that kids play in".
        phrases.move(markers[0], home, "modifier" if jobs[phrase] == "object" else jobs[phrase])
        phrases.add_gap(markers[0], "object gap" if jobs[markers[0]] == "modifier" else "host gap", pronoun)
        _open(phrases, pronoun, phrase, clause, "fronted")
    elif jobs[phrase] == "subject" and clause == home:
        if is_relative:
            _open(phrases, pronoun, phrase, clause, "relative")
    elif jobs[phrase] in _GAPS and not (markers and markers[0] < phrase):
        phrases.add_gap(home, _GAPS[jobs[phrase]], pronoun)
        _open(phrases, pronoun, phrase, clause, "fronted")
    elif is_relative and jobs[phrase] == "modifier":
        # No argument is missing after "where" or "in which".
        _open(phrases, markers[0] if markers else pronoun, phrase, clause, "marker")


def _sink(phrases: Phrases, phrase: int, is_person: bool) -> int:
    """Return a fronted object's verb. Parsers hang the "what" of "what do you think she ate" on the nearer one."""
    home, lemmas = phrases.heads[phrase], phrases.tree.lemmas
    for verb in phrases.dependents[home]:
        is_open = phrases.relations[verb] == "xcomp" and lemmas[home] in WANTING
        if phrases.tree.tags[verb] != "VERB" or verb in phrases.voices or verb < home:
            continue
        if is_open or (phrases.relations[verb] == "ccomp" and lemmas[home] not in TELLING):
            filled = phrases.jobs_under(verb)
            is_whole = lemmas[verb] in (STANDING_ALONE if is_open and is_person else INTRANSITIVE) or "object" in filled
            if not is_open and filled.isdisjoint(("subject", "marker")):
                phrases.move(phrase, verb, "subject")
                phrases.kinds[verb] = "clause"
            elif not is_whole:
                phrases.move(phrase, verb, "object")
            break
    return phrases.heads[phrase]


def _stranded(phrases: Phrases, verb: int) -> list[int]:
    """List the prepositions after a verb that hang on it with no object, as parsers tend to leave them."""
    bare = (token for token in phrases.dependents[verb] if token > verb and not phrases.dependents[token])
    return [token for token in bare if phrases.relations[token] == "obl" and phrases.tree.tags[token] == "ADP"]


def _is_relative(phrases: Phrases, clause: int) -> bool:
    if phrases.relations[clause] == "conj" and phrases.heads[clause] >= 0:
        clause = phrases.heads[clause]
    return phrases.subtypes[clause].endswith(":relcl") or phrases.subtypes[clause] == "acl"


def _opens(phrases: Phrases, pronoun: int, clause: int) -> bool:
    """Whether a clause has no marker or subject before a pronoun."""
    taken = ("marker", "subject", "relative", "fronted")
    return not any(token < pronoun and phrases.jobs[token] in taken for token in phrases.dependents[clause])


def _open(phrases: Phrases, opener: int, phrase: int, clause: int, job: Job) -> None:
    """Start a clause with a word, which takes the rest of its phrase as an argument: "whose" takes "dog"."""
    phrases.move(opener, clause, job)
    phrases.kinds[opener] = "phrase"
    if phrase != opener:
        phrases.move(phrase, opener, "object")


def _place_gap(phrases: Phrases, gap: int) -> None:
    """Put a gap inside its verb's modifiers, which its wire then crosses, and outside the conjuncts that share it."""
    head, jobs = phrases.heads[gap], phrases.jobs
    dependents = phrases.dependents[head]

    def is_inside(token: int) -> bool:
        if jobs[token] != "conjunct":
            return jobs[token] != "modifier" and jobs[token] != "marker"
        is_whole = any(jobs[other] not in ("modifier", "subject") for other in phrases.dependents[token])
        return phrases.tree.tags[token] == "VERB" and not is_whole

    inside = (at for at, token in enumerate(dependents) if token > head and is_inside(token))
    dependents.insert(next(inside, len(dependents)), gap)
