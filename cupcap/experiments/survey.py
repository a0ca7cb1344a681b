"""How entangled a model's tensors are: the test that the 2014 paper urges on every model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from cupcap.errors import CupcapError, TensorError
from cupcap.experiments.reports import Report, ReportTable
from cupcap.experiments.scoring import given_or_built_in
from cupcap.experiments.spectra import LABELS, TENSORS, Measured, measure
from cupcap.experiments.statistics import spearman
from cupcap.io.files import StrPath
from cupcap.semantics.models.model import Model
from cupcap.semantics.models.user_files import UserFiles
from cupcap.semantics.models.word_data import WordData
from cupcap.semantics.sources import Meanings, spellings

if TYPE_CHECKING:
    from cupcap.render.drawing import Drawing

KEPT = 50
"""How many Schmidt coefficients a row keeps."""
LEAST = 10
"""A whole model leaves out tensors of fewer examples, since so few make any tensor nearly separable."""

_SPECTRUM = {"entropy": "Entropy", "rank": "Rank", "spectrum": "Spectrum"}
_EACH = {"word": "Word", "tensor": "Tensor", "examples": "Examples", "cosine": "Cosine", **_SPECTRUM}
_MEANS = {"tensor": "Tensor", "words": "Words", "cosine": "Cosine", "least": "Least", "most": "Most", **_SPECTRUM}
_LEGEND = {
    "": "Cosine is with the rank-1 approximation, so 1 is separable. Entropy is in bits. A spectrum is the largest "
    "Schmidt coefficients of a tensor at length 1.",
    "Eq 13, ": "Inflated verbs are cut between the sentence and the arguments.",
    "subjects": "Subjects and objects are matrices with a row for each use: 1 means that they are all parallel.",
    "subject-verb-object": "Cubes are cut between the sentence and the arguments.",
}

_Row = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Survey(Report):
    """A report on entanglement, which can also be drawn. `missing` lists the words that had nothing to measure."""

    missing: tuple[str, ...] = ()

    def draw(self, path: StrPath | None = None, **options: Any) -> Drawing | None:
        """Plot each row's cosine and spectrum. The formats and options are those of `cupcap.draw`."""
        from cupcap.render.drawing import deliver
        from cupcap.render.plots.comparison import Line, spectra_chart

        rows = self.records()
        keys = [key for key in ("word", "tensor", "space") if key == "tensor" or len({r.get(key) for r in rows}) > 1]
        lines = [Line([row[key] for key in keys], row["spectrum"], row["entropy"]) for row in rows]
        return deliver(spectra_chart(lines), path, options)


def entanglement(
    words: str | Iterable[str] | None = None,
    model: Model | Mapping[str, Model] | None = None,
    tensors: str | Iterable[str] = TENSORS,
    *,
    mean: bool | None = None,
    least: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Survey:
    """Measure the tensors of some words, or of a whole model, in one space or in several named ones.

    `tensors` are among `eq13`, `inflated`, `arguments`, `regression` and `skipgram`. With `mean`, which is the default
    for a whole model, rows are means over the words. Tensors of fewer than `least` examples are left out.

    >>> from pathlib import Path
    >>> _ = Path("vectors.txt").write_text("dogs 1 0\\ncats 0 1\\n")
    >>> _ = Path("triples.tsv").write_text("dogs\\tchase\\tcats\\t4\\ncats\\tchase\\tdogs\\t3\\n")
    >>> entanglement("chase", Model.from_files("vectors.txt", "triples.tsv"), "eq13").tables[0].cells()[1]
    ['chase', 'Eq 13', '2', '0.800', '0.943', '2', '0.80 0.60']
    """
    spaces = model if isinstance(model, Mapping) else {"": model}
    data = {space: given_or_built_in(each).meanings for space, each in spaces.items()}
    kinds, asked = _checked(tensors), None if words is None else _strings(words, "Words")
    least = (LEAST if asked is None else 1) if least is None else least
    jobs = [(space, word) for space in data for word in (_all_words(data[space]) if asked is None else asked)]
    rows: list[_Row] = []
    for done, (space, word) in enumerate(jobs, 1):
        spelt = [(word, "VERB")] if asked is None else [(spelling, None) for spelling in spellings(word)]
        found = (list(measure(data[space], spelling, pos, kinds, least)) for spelling, pos in spelt)
        rows += [_row(space, word, measured) for measured in next(filter(None, found), [])]
        if progress:
            progress(done, len(jobs))
    measured = {(row.get("space", ""), row["word"]) for row in rows}
    missing = tuple(word + f" in {space}" * bool(space) for space, word in jobs if (space, word) not in measured)
    if not rows:
        raise TensorError(_nothing(asked, least))
    notes = [note for part, note in _LEGEND.items() if any(part in row["tensor"] for row in rows)]
    named = {"space": "Space"} if any(data) else {}
    if asked is None if mean is None else mean:
        table = ReportTable(
            "Entanglement: means over words", named | _MEANS, _means(rows), [*notes, *_dependence(rows)]
        )
    else:
        order = {word: at for at, word in enumerate(dict.fromkeys(word for _, word in jobs))}
        table = ReportTable("Entanglement", named | _EACH, sorted(rows, key=lambda row: order[row["word"]]), notes)
    if least > 1:
        table.notes.append(f"Tensors made from fewer than {least:,} distinct triples or phrases are left out.")
    return Survey([table], () if asked is None else missing)


def _strings(given: str | Iterable[str], what: str) -> list[str]:
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(each, str) for each in listed):
        raise CupcapError(f"{what} are named by strings, alone or in a list.")
    return list(dict.fromkeys(listed))


def _checked(tensors: str | Iterable[str]) -> list[str]:
    names = ["".join(filter(str.isalnum, name.lower())) for name in _strings(tensors, "Tensors")]
    if unknown := [name for name in names if name not in TENSORS]:
        raise CupcapError(f"There is no kind of tensor {unknown[0]!r}. Choose from: {', '.join(TENSORS)}.")
    return [name for name in TENSORS if name in names]


def _all_words(meanings: Meanings) -> list[str]:
    if isinstance(meanings, UserFiles):
        return list(meanings.verbs)
    if not isinstance(meanings, WordData):
        raise CupcapError("This model cannot list its words. Name the ones to measure.")
    places = np.union1d(meanings.triple_list.keys, meanings.phrase_list.keys % len(meanings.lemmas))
    return [meanings.lemmas[place] for place in places]


def _nothing(asked: list[str] | None, least: int) -> str:
    whose = "any word" if asked is None else ", ".join(f'"{word}"' for word in asked) or "an empty list of words"
    enough = f" from {least:,} or more examples" if least > 1 else ""
    return (
        f"The model has no such tensor{enough} for {whose}. Verbs need triples, and learnt tensors need a model from "
        '"cupcap build".' + " Or lower the least number of examples." * (least > 1)
    )


def _row(space: str, word: str, measured: Measured) -> _Row:
    values, entropy, cosine, rank = measured.spectrum
    shares = values[: min(rank, KEPT)] * (cosine / (values[0] or 1))
    row = {"word": word, "tensor": measured.tensor, "examples": measured.examples}
    figures = {"cosine": cosine, "entropy": entropy, "rank": rank, "spectrum": shares.tolist()}
    return ({"space": space} if space else {}) | row | figures


def _means(rows: list[_Row]) -> list[_Row]:
    groups: dict[tuple[str, str], list[_Row]] = {}
    for row in rows:
        groups.setdefault((row["tensor"], row.get("space", "")), []).append(row)
    means = []
    for tensor, space in sorted(groups, key=lambda key: LABELS.index(key[0])):
        group = groups[tensor, space]
        cosines, spectra = [row["cosine"] for row in group], [row["spectrum"] for row in group]
        width = max(map(len, spectra))
        means.append(
            ({"space": space} if space else {})
            | {"tensor": tensor, "words": len(group), "cosine": float(np.mean(cosines))}
            | {"least": min(cosines), "most": max(cosines)}
            | {"entropy": float(np.mean([row["entropy"] for row in group]))}
            | {"rank": round(float(np.mean([row["rank"] for row in group])))}
            | {"spectrum": np.mean([each + [0] * (width - len(each)) for each in spectra], axis=0).tolist()}
        )
    return means


def _dependence(rows: list[_Row]) -> Iterator[str]:
    """Section 7.2 blames separability on the arguments' linear dependence: say how far the two go together."""
    for space in dict.fromkeys(row.get("space", "") for row in rows):
        verbs, subjects, objects = (
            np.array([row["cosine"] for row in rows if (row.get("space", ""), row["tensor"]) == (space, tensor)])
            for tensor in ("Eq 13", "subjects", "objects")
        )
        if len(verbs) == len(subjects) > 2 and np.ptp(verbs) and np.ptp(subjects * objects):
            rho = spearman(subjects * objects, verbs, np.arange(len(verbs)))(np.ones((len(verbs), 1)))[0]
            yield (
                f"Over the verbs{f' of {space}' * bool(space)}, Spearman's ρ between Eq 13's cosine and the product "
                f"of the subjects' and the objects' is {rho:.2f}."
            )
