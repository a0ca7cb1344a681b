"""Reading people's judgements: rated pairs in the field's layouts, RELPRON's clauses, and entailment labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import NamedTuple

from cupcap.errors import FileError
from cupcap.experiments.stimuli import ROLES, Stimulus, Tagged
from cupcap.io.files import StrPath
from cupcap.io.tables import Row, has_decimal_commas, is_number, number, plain, read_table

Pair = tuple[Stimulus, Stimulus]


class Ratings(NamedTuple):
    """Pairs of one `kind`, such as `verb-object`, each with all its ratings."""

    kind: str
    pairs: dict[Pair, list[float]]


class Descriptions(NamedTuple):
    """Relative clauses, and the term that each describes."""

    terms: list[Tagged]
    clauses: list[Tagged]


_PARTS = {
    "subject adjective": ["adj_subj", "adj_subject", "subj_adj", "subject_adj"],
    "subject": ["subj", "sbj", "noun"],
    "verb": [],
    "object adjective": ["adj_obj", "adj_object", "obj_adj", "object_adj"],
    "object": ["obj"],
}
_SIDES = {"1": "a", "2": "b"}
_COLUMNS = {
    **_PARTS,
    **{
        f"{part} {side}": [f"{name} {mark}" for name in (part, *others) for mark in (side, letter)]
        for part, others in {
            **_PARTS,
            "adjective": ["adj"],
            "sentence": ["text", "phrase", "word", "sent", "s"],
        }.items()
        for side, letter in _SIDES.items()
    },
    **{name: [] for name in ("landmark", "premise", "hypothesis", "type", "label")},
    **{f"s{side}lemma{place}": [] for side in _SIDES for place in _SIDES},
    "rating": ["ratings", "score", "input", "annotator_score", "similarity", "relatedness", "relatedness_score"],
    "entailment": ["entails", "entailment_judgment", "entailment_judgement", "entailment_label", "gold_label"],
}
# Mitchell and Lapata put the object before the verb.
_PHRASES: dict[str, tuple[str, Callable[[str, str], Tagged]]] = {
    "verbobjects": ("verb-object", lambda noun, verb: ((verb, "subjectless"), (noun, "noun"))),
    "adjectivenouns": ("adjective-noun", lambda first, noun: ((first, "adjective"), (noun, "noun"))),
    "compoundnouns": ("compound-noun", lambda first, noun: ((first, "noun modifier"), (noun, "noun"))),
}
_VERBS = {
    (True, True): ("subject-verb-object", "transitive"),
    (True, False): ("subject-verb", "intransitive"),
    (False, True): ("verb-object", "subjectless"),
}
_RELATIVES = {
    "SBJ": ("noun", "subject relative", "transitive", "noun"),
    "OBJ": ("noun", "object relative", "noun", "transitive"),
}
_ENTAILS = dict.fromkeys(["entailment", "entails", "yes", "true"], True) | dict.fromkeys(
    ["neutral", "contradiction", "notentailment", "nonentailment", "no", "false"], False
)
_LONGEST_SCALE = 7

_Cells = Mapping[str, str]
_RowReader = Callable[[_Cells], tuple[str, Pair]]


def read_ratings(path: StrPath) -> list[Ratings | Descriptions]:
    """Read a file of ratings, as a set for each kind of phrase in it. Rows that repeat a pair are further ratings.

    >>> from pathlib import Path
    >>> _ = Path("pairs.csv").write_text("Sentence 1,Sentence 2,Score\\nowls hoot,birds sing,5\\n")
    >>> read_ratings("pairs.csv")
    [Ratings(kind='sentence', pairs={('owls hoot', 'birds sing'): [5.0]})]
    """
    columns, first, rows = _open(path)
    if not columns and first[1][0].upper() in _RELATIVES and len(first[1]) > 3:
        return [_descriptions(path, rows)]
    if not columns:
        columns, rows = _unnamed(path, first, "rating", is_number), iter(listed := list(rows))
        if len(listed) > _LONGEST_SCALE and _count_up([cells[columns["rating"]] for _, cells in listed]):
            raise FileError(f"The numbers in {path} count its rows. If they are ratings, add a header that says so.")
    rating = _column(path, columns, "rating")
    sets: dict[str, dict[Pair, list[float]]] = defaultdict(lambda: defaultdict(list))
    rated = [(line, kind, pair, cells[rating]) for line, kind, pair, cells in _pairs(path, columns, rows)]
    commas = has_decimal_commas({cell for *_, cell in rated})
    for line, kind, pair, cell in rated:
        with _at(path, line, "in the column of ratings, "):
            sets[kind][pair].append(number(cell, commas))
    return [Ratings(kind, dict(pairs)) for kind, pairs in sets.items()]


def read_verbs(path: StrPath) -> list[str]:
    """List the verbs in a file of ratings that gives its words' roles."""
    items = [
        item
        for found in read_ratings(path)
        for item in (chain(*found.pairs) if isinstance(found, Ratings) else found.clauses)
        if not isinstance(item, str)
    ]
    if not (verbs := dict.fromkeys(word for item in items for word, role in item if ROLES[role][1] == "VERB")):
        raise FileError(f"{path} has no column of verbs. Name the words themselves.")
    return list(verbs)


def read_entailments(path: StrPath) -> list[tuple[Pair, bool]]:
    """Read premises and hypotheses, and whether each premise entails its hypothesis."""
    columns, first, rows = _open(path)
    columns = columns or _unnamed(path, first, "entailment", lambda cell: plain(cell) in _ENTAILS)
    label, labelled = _column(path, columns, "entailment"), []
    for line, _, pair, cells in _pairs(path, columns, rows):
        if (entails := _ENTAILS.get(plain(cells[label]))) is None:
            # Published sets disagree on whether 0 or 1 is entailment.
            raise FileError.at(
                path, line, f'"{cells[label]}" is no label. Write entailment, neutral or contradiction; or yes or no.'
            )
        labelled.append((pair, entails))
    return labelled


def _open(path: StrPath) -> tuple[dict[str, int], Row, Iterator[Row]]:
    table = read_table(path, _COLUMNS)
    if (first := next(table.rows, None)) is None:
        raise FileError(f"{path} has a header, but no rows.")
    return table.columns, first, chain([first], table.rows)


@contextmanager
def _at(path: StrPath, line: int, where: str = "") -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise FileError.at(path, line, f"{where}{error}.") from None


def _count_up(cells: list[str]) -> bool:
    return any(cells == [str(at) for at in range(first, first + len(cells))] for first in (0, 1))


def _unnamed(path: StrPath, first: Row, judgement: str, is_one: Callable[[str], bool]) -> dict[str, int]:
    """Without a header there are two sentences, and a judgement anywhere among them."""
    line, cells = first
    texts = [at for at, cell in enumerate(cells) if not is_one(cell)]
    if len(cells) != 3 or len(texts) != 2:
        raise FileError.at(
            path,
            line,
            f"expected a header, or two sentences and their {judgement}. Name the columns sentence1, "
            f"sentence2 and {judgement}; or subject1, verb1, object1 and so on; with tabs or commas between.",
        )
    return {"sentence 1": texts[0], "sentence 2": texts[1], judgement: 3 - sum(texts)}


def _column(path: StrPath, columns: dict[str, int], name: str) -> str:
    if name not in columns and "label" not in columns:
        raise FileError(f'The header of {path} has no column "{name}". Give that name to the one with the judgements.')
    return name if name in columns else "label"


def _pairs(path: StrPath, columns: dict[str, int], rows: Iterable[Row]) -> Iterator[tuple[int, str, Pair, _Cells]]:
    layout = _layout(path, columns)
    for line, row in rows:
        cells = {name: row[at] for name, at in columns.items()}
        with _at(path, line):
            kind, pair = layout(cells)
        yield line, kind, pair, cells


def _layout(path: StrPath, columns: Mapping[str, int]) -> _RowReader:
    """Choose how to read a row. Roles come before texts, since they need no parser."""
    names = columns.keys()
    if names >= {"type", "s1lemma1", "s1lemma2", "s2lemma1", "s2lemma2"}:
        return _two_words
    given = names | ({"verb 2"} if "landmark" in names else set())
    differing = [part for part in (*_PARTS, "adjective") if given & {f"{part} 1", f"{part} 2"}]
    lacking = [f"{part} {side}" for part in differing for side in _SIDES if not given & {f"{part} {side}", part}]
    parts = {*differing, *names}
    if differing and not lacking:
        if "verb" in parts and parts & {"subject", "object"} and "adjective" not in parts:
            return _clauses
        if parts >= {"adjective", "subject"} and "verb" not in parts:
            return _adjectives
    for texts in ("sentence 1", "sentence 2"), ("premise", "hypothesis"):
        if names >= set(texts):
            return partial(_texts, *texts)
    raise FileError(
        f"The header of {path} "
        + (f'has no column "{lacking[0]}". ' if lacking else "does not say what is compared. ")
        + "Name the columns sentence1 and sentence2; or subject1, verb1, object1 and so on; "
        "or subject, verb, object and landmark."
    )


def _texts(first: str, second: str, cells: _Cells) -> tuple[str, Pair]:
    return "sentence", (_filled(cells, first), _filled(cells, second))


def _filled(cells: _Cells, *names: str) -> str:
    """Return the cell in the first of these columns that there is, or "" if there is none."""
    if (name := next((name for name in names if name in cells), None)) is None:
        return ""
    if not cells[name]:
        raise ValueError(f'the cell for "{name}" is empty')
    return " ".join(cells[name].split())


def _two_words(cells: _Cells) -> tuple[str, Pair]:
    if (name := plain(cells["type"]).removesuffix("s") + "s") not in _PHRASES:
        raise ValueError(f'the type "{cells["type"]}" is none of {", ".join(_PHRASES)}')
    kind, phrase = _PHRASES[name]
    first, second = (phrase(_filled(cells, f"s{side}lemma1"), _filled(cells, f"s{side}lemma2")) for side in _SIDES)
    return kind, (first, second)


def _adjectives(cells: _Cells) -> tuple[str, Pair]:
    kind, phrase = _PHRASES["adjectivenouns"]
    first, second = (
        phrase(_filled(cells, f"adjective {side}"), _filled(cells, f"subject {side}", "subject")) for side in _SIDES
    )
    return kind, (first, second)


def _clauses(cells: _Cells) -> tuple[str, Pair]:
    (kind, first), (_, second) = (_clause(cells, side) for side in _SIDES)
    return kind, (first, second)


def _clause(cells: _Cells, side: str) -> tuple[str, Tagged]:
    """A column with no number serves both sides, except that the landmark is the second verb."""
    subject, noun = (_filled(cells, f"{part} {side}", part) for part in ("subject", "object"))
    verb = _filled(cells, f"verb {side}", *["landmark"] * (side == "2"), "verb")
    before, after = (cells.get(f"{part} {side}", cells.get(part, "")) for part in _PARTS if "adjective" in part)
    kind, role = _VERBS[bool(subject), bool(noun)]
    words = (before, "adjective"), (subject, "noun"), (verb, role), (after, "adjective"), (noun, "noun")
    return kind, tuple(word for word in words if word[0])


def _descriptions(path: StrPath, rows: Iterable[Row]) -> Descriptions:
    found = Descriptions([], [])
    for line, cells in rows:
        words = [re.sub(r"(_[NVnv])?:?$", "", cell, count=1) for cell in cells[1:] if cell]
        if (roles := _RELATIVES.get(cells[0].upper())) is None or len(words) != 5 or not all(words):
            raise FileError.at(path, line, 'expected a clause such as "SBJ owl_N: bird_N that hunt_V vole_N".')
        found.terms.append(((words[0], "noun"),))
        found.clauses.append(tuple(zip(words[1:], roles, strict=True)))
    return found
