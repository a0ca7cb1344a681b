"""Who does what to whom in a dependency tree: the rules that both a sentence's diagram and a whole corpus follow.

A rule sees one head through the `Job`s of its dependents, so that it can be applied to all like heads at once.
"""

from collections.abc import Container
from functools import lru_cache
from typing import Literal

Job = Literal[
    "modifier", "marker", "subject", "object", "recipient", "agent", "complement", "clause", "open clause",
    "conjunct", "coordinator", "relative", "fronted", "object gap", "subject gap", "recipient gap", "complement gap",
    "host gap", "silent",
]  # fmt: skip
"""What a dependent does for its head. A `relative` pronoun is its clause's subject; a `fronted` one fills a gap."""

# Every other relation is a modifier's.
_JOBS: dict[str, Job] = {
    "nsubj": "subject",
    "obj": "object",
    "iobj": "recipient",
    "obl:agent": "agent",
    "csubj": "clause",
    "ccomp": "clause",
    "xcomp": "open clause",
    "case": "marker",
    "mark": "marker",
    "conj": "conjunct",
    "punct": "silent",
}

PASSIVES = frozenset({"nsubj:pass", "csubj:pass", "aux:pass", "obl:agent"})
"""The relations that make their head a passive."""

CONTROLLERS: tuple[Job, ...] = ("object", "recipient", "subject")
"""An open clause's subject is the first of these that its head has: she *wants* to go, but she *asks him* to go."""


@lru_cache(maxsize=1 << 10)
def universal(relation: str) -> str:
    """Return a relation without its subtype."""
    return relation.partition(":")[0]


@lru_cache(maxsize=1 << 10)
def job_of(relation: str) -> Job:
    """Say what a dependent with this relation does for its head."""
    return _JOBS.get(relation) or _JOBS.get(universal(relation), "modifier")


def logical(job: str, jobs: Container[str], is_passive: bool) -> str:
    """Undo a passive: return the label that a dependent would have in the active.

    >>> [logical(job, {"subject", "agent"}, True) for job in ("subject", "agent")]
    ['object', 'subject']
    """
    if job == "subject" and (is_passive or "agent" in jobs):
        return "recipient" if "object" in jobs else "object"
    return "subject" if job == "agent" else job


def has_gift(jobs: Container[str], is_passive: bool) -> bool:
    """Whether a recipient has something to receive. If not, as in "she asked him to go", it is its verb's object."""
    return is_passive or "object" in jobs


def host_role(jobs: Container[str], is_passive: bool, is_gerund: bool, may_be_object: bool) -> str | None:
    """Say which argument the noun is in "games kids play", "kids playing games" and "games played by kids".

    `may_be_object` says that the clause is a relative one, and that its words do not rule that reading out.
    """
    is_whole = any(job in jobs for job in ("object", "clause", "open clause"))
    if "subject" in jobs:
        return "object" if may_be_object and not (is_whole or is_passive) else None
    if "agent" in jobs:
        return "object"
    if not is_passive and ("object" in jobs or is_gerund):
        return "subject"
    return "object" if may_be_object and not is_whole else None
