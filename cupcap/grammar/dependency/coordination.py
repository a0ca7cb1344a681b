"""Coordination: which word joins two conjuncts, and what they share."""

from cupcap.grammar.dependency.phrases import Phrases
from cupcap.grammar.roles.word_classes import INTRANSITIVE, STANDING_ALONE

_SEPARATORS = {*",;:/&+|-–—،؛、，；", "--", "...", "…"}
# The kinds of word before a first conjunct that also serve a later one which lacks its own.
_SHARED = {"nsubj": "subject", "csubj": "subject", "expl": "subject", "aux": "auxiliary", "det": "determiner"}
_SHARED_JOBS = {"marker": "marker", "relative": "marker", "fronted": "marker"}


def share_objects(phrases: Phrases) -> None:
    """Give the object of "grow and sell figs" to both verbs, and that of "sit and eat figs" to the last.

    Parsers and treebanks hang it on either.
    """
    tree, heads, dependents, jobs = phrases.tree, phrases.heads, phrases.dependents, phrases.jobs
    for last in phrases.having("conj"):
        first = heads[last]
        if tree.tags[last] != "VERB" or first > last or tree.forms[last - 1] not in ("and", "or"):
            continue
        after = [token for token in dependents[last] if token > last]
        objects = [token for token in dependents[first] if jobs[token] == "object"]
        if objects and min(objects) > last and tree.lemmas[first] in INTRANSITIVE:
            phrases.move(min(objects), last, "object")
        elif not objects and after and phrases.relations[after[-1]] == "obj":
            verbs = (token for token in range(first, last - 1) if tree.forms[token] != ",")
            if all(tree.lemmas[verb] not in STANDING_ALONE and _inflect_alike(phrases, last, verb) for verb in verbs):
                for token in after:
                    phrases.move(token, first, jobs[token])


def coordinate(phrases: Phrases) -> None:
    """Give each conjunct its coordinator, and its place among the first conjunct's dependents."""
    heads, jobs, kinds, relations = phrases.heads, phrases.jobs, phrases.kinds, phrases.relations
    joined = {}
    for token in [token for token, relation in enumerate(relations) if relation == "conj" or relation == "parataxis"]:
        head = heads[token]
        is_pair = jobs[token] == "conjunct" or (jobs[token] == "modifier" and kinds[token] == kinds[head] == "clause")
        if is_pair and 0 <= head < token and (word := _coordinator(phrases, token)) is not None:
            joined[token] = word
            jobs[token], jobs[word] = "conjunct", "coordinator"
        elif jobs[token] == "conjunct":
            jobs[token] = "modifier"
    for token, word in joined.items():
        phrases.dependents[token] = [other for other in phrases.dependents[token] if other != word]
    for head in dict.fromkeys([heads[token] for token in joined]):
        _interleave(phrases, head)
    for token, word in joined.items():
        phrases.dependents[token].insert(0, word)


def _coordinator(phrases: Phrases, conjunct: int) -> int | None:
    """Find the conjunction that opens a conjunct, or else the comma before it."""
    first = min(phrases.dependents[conjunct], default=conjunct)
    if first < conjunct and phrases.relations[first] == "cc" and phrases.jobs[first] == "modifier":
        return first
    edge = conjunct
    while first < edge:
        edge, first = first, min(phrases.dependents[first], default=first)
    while edge > 0 and phrases.jobs[edge := edge - 1] == "silent":
        if phrases.tree.forms[edge] in _SEPARATORS:
            return edge
    return None


def _interleave(phrases: Phrases, head: int) -> None:
    """Order a head's dependents so that what a conjunct shares is outside it."""
    dependents = phrases.dependents[head]
    order: list[int] = []
    before = [token for token in dependents if token < head]
    done, waiting = 0, []
    for token in dependents:
        if token > head:
            waiting.append(token)
            if phrases.jobs[token] == "conjunct":
                shared = max(done, _count_shared(phrases, before, token))
                order += before[done:shared] + waiting
                done, waiting = shared, []
    phrases.dependents[head] = order + before[done:] + waiting


def _count_shared(phrases: Phrases, before: list[int], conjunct: int) -> int:
    """Count how many of the words before a first conjunct, from the outside in, a later conjunct shares."""
    if not before:
        return 0
    head, count = phrases.heads[conjunct], 0
    own = {_sharing(phrases, token) for token in phrases.dependents[conjunct]}
    is_active = "object" in own or phrases.tree.lemmas[conjunct] in INTRANSITIVE
    if "subject" in own or not _inflect_alike(phrases, head, conjunct):
        own.add("auxiliary")
    for at, token in enumerate(before, 1):
        if sharing := _sharing(phrases, token):
            if sharing in own or (phrases.jobs[token] == "relative" and "subject" in own):
                break
            count = at
            if phrases.subtypes[token] == "aux:pass" and not is_active:
                phrases.voices[conjunct] = "passive"
    return count


def _sharing(phrases: Phrases, token: int) -> str | None:
    job = phrases.jobs[token]
    if job == "object" or job in _SHARED_JOBS:
        return _SHARED_JOBS.get(job, job)
    if phrases.subtypes[token] == "nmod:poss":
        return "determiner"
    if phrases.subtypes[token] == "advmod" and phrases.tree.lemmas[token] == "not":
        return "auxiliary"
    return "correlative" if phrases.subtypes[token] == "cc:preconj" else _SHARED.get(phrases.relations[token])


def _inflect_alike(phrases: Phrases, first: int, second: int) -> bool:
    """Tell "did not eat or sleep" from "did not eat and slept"."""
    forms, lemmas, tags = phrases.tree.forms, phrases.tree.lemmas, phrases.tree.tags
    endings = {(forms[verb].lower() == lemmas[verb], forms[verb].endswith("ing")) for verb in (first, second)}
    return tags[second] == "VERB" and len(endings) == 1
