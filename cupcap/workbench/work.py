"""All that a user has done, as plain data. The page keeps it and sends it with each action, so a server holds nothing.

>>> work = read_work({"version": 1, "job": "sentence", "sentence": {"text": "owls hoot"}})
>>> work.sentence.text, work.trails
('owls hoot', {})
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from hashlib import sha256
from itertools import count
from os.path import splitext
from typing import Any, Literal, TypeVar, get_args, get_origin

from cupcap.errors import FileError, LimitError

VERSION = 1
MAX_REQUEST_BYTES = 4_000_000
MAX_SENTENCE_LENGTH = 1_000
MAX_THEORY_LENGTH = 200_000
MAX_TURNS = 2_000

_Record = TypeVar("_Record")


@dataclass
class SentenceChoices:
    """The sentences, and the choices made about the first. Those about a word that has gone wait for its return."""

    text: str = ""
    second: str = ""
    reading: int = 0
    composition: str = "copy-subject"
    """Empty for none, under which each word keeps the tensor of its type."""
    pins: dict[str, str] = field(default_factory=dict)
    opened: list[str] = field(default_factory=list)
    separated: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Turn:
    """One step: the `number`th of those that `how` lists. In a proof, it is the `term` that `rule` leads to."""

    how: Literal["step", "yank", "fuse", "finish", "law", "rule"]
    rule: str
    number: int = 0
    term: str = ""
    backwards: bool = False
    side: Literal[0, 1] = 0
    follows: bool = False
    """Whether it came with the turn before, and so is undone with it."""


@dataclass
class Trail:
    """The turns from one start. Those after the first `at` were undone."""

    turns: list[Turn] = field(default_factory=list)
    at: int = 0


@dataclass
class Work:
    """Everything. Each diagram and theorem has its own trail, so that to look at another loses none."""

    version: int = VERSION
    job: Literal["examples", "sentence", "rewrite", "proof"] = "examples"
    sentence: SentenceChoices = field(default_factory=SentenceChoices)
    diagram: str = ""
    """The given diagram that is rewritten in place of the sentence."""
    rules: str = ""
    """The theory whose rules are offered in rewriting."""
    theory: str = ""
    theorem: str = ""
    drafts: dict[str, str] = field(default_factory=dict)
    """The theories that were typed, edited or opened in the page."""
    bases: dict[str, str] = field(default_factory=dict)
    """For a draft of a file that was given, the `digest` of that file when it was edited."""
    trails: dict[str, Trail] = field(default_factory=dict)
    search: str = ""
    """The name of the search that is running."""


@dataclass(frozen=True)
class Action:
    """What a key or a click asks for. Each kind reads only the fields that it needs."""

    do: str = "show"
    name: str = ""
    text: str = ""
    number: int = 0
    side: Literal[0, 1] = 0


View = dict[str, Any]
Actions = Mapping[str, Callable[[Work, Action], object]]
"""Each action changes the work, and may return a text to tell the user."""


def digest(text: str) -> str:
    """Return a short name for a text."""
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def other_names(name: str) -> Iterator[str]:
    """Yield names for another file like this one.

    >>> next(other_names("groups.chyp"))
    'groups-2.chyp'
    """
    stem, suffix = splitext(name)  # noqa: PTH122
    return (f"{stem}-{number}{suffix}" for number in count(2))


def read_work(value: object) -> Work:
    """Check what a page has kept."""
    if isinstance(value, dict) and value.get("version", VERSION) != VERSION:
        raise FileError(f"This work was saved in a later format than version {VERSION}. Upgrade cupcap.")
    work = read_record(Work, {} if value is None else value, "work")
    require_limits(work)
    return work


def require_limits(work: Work) -> None:
    """Refuse what is too large for a page."""
    choices = work.sentence
    sizes = [
        *((len(text), MAX_SENTENCE_LENGTH, "characters in a sentence") for text in (choices.text, choices.second)),
        *((len(text), MAX_SENTENCE_LENGTH, "characters in a type") for text in choices.pins.values()),
        *((len(text), MAX_THEORY_LENGTH, "characters in a theory") for text in work.drafts.values()),
        *((len(trail.turns), MAX_TURNS, "steps") for trail in work.trails.values()),
        (choices.reading, MAX_TURNS, "readings"),
    ]
    for size, limit, what in sizes:
        if size > limit:
            raise LimitError(f"The workbench has a limit of {limit:,} {what}, and this has {size:,}.")


def read_record(kind: type[_Record], value: object, where: str) -> _Record:
    """Make a dataclass out of JSON, and refuse a field that it lacks or a value of another type."""
    record: _Record = _read(kind, value, where)
    return record


def _read(kind: Any, value: Any, where: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if is_dataclass(kind) and isinstance(kind, type) and isinstance(value, dict):
        types = {each.name: each.type for each in fields(kind)}
        if unknown := [name for name in value if name not in types]:
            raise FileError(f'The workbench knows no "{str(unknown[0])[:50]}" in {where}.')
        try:
            return kind(**{name: _read(types[name], item, f"{where}.{name}") for name, item in value.items()})
        except TypeError:
            raise FileError(f"A field is missing from {where}.") from None
    if origin is list and isinstance(value, list):
        return [_read(arguments[0], item, where) for item in value]
    if origin is dict and isinstance(value, dict):
        return {_read(str, key, where): _read(arguments[1], item, where) for key, item in value.items()}
    if origin is Literal and type(value) is type(arguments[0]) and value in arguments:
        return value
    if kind is str and isinstance(value, str):
        # A browser's text may hold half of a pair of surrogates, which no file could.
        return value.encode(errors="replace").decode()
    if type(value) is kind and value >= 0:
        return value
    raise FileError(f"The workbench cannot read the value of {where}.")
