"""Everything that `explain` says of a sentence, and of a pair of them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

import cupcap
from cupcap.backends.contraction.plan import Plan, arrays_for
from cupcap.backends.contraction.skeletons import form_of
from cupcap.backends.contraction.tensors import Dims, Sizes, Tensors
from cupcap.backends.entanglement import separate_tensors
from cupcap.cli.options import Setup
from cupcap.cli.output.diagram_output import sketch
from cupcap.cli.output.overview import overview, plainly
from cupcap.cli.output.picture_options import PictureOptions
from cupcap.cli.output.sections import columns, grammar, report, section, step_records
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.errors import LimitError, TensorError
from cupcap.grammar.pregroup.order import is_coercion
from cupcap.render.calls import draw_separation
from cupcap.render.drawing import Drawing
from cupcap.rewrite.separation.influence import influence
from cupcap.rewrite.separation.inner import comparisons
from cupcap.semantics.comparing.contributions import Contributions
from cupcap.semantics.composing.expanded import expanders
from cupcap.semantics.embedding.precision import cosines, no_cosine

_MOST_TERMS_LISTED = 16
_MOST_WORDS_DERIVED = 40


class Explanation:
    """A sentence at each stage.

    Separating words with no composition named is symbolic, as in Section 5 of the 2014 paper: it splits the tensors
    that the words' types call for, which no model holds. So is a diagram with neither words nor data.
    Then there is no `value`.
    """

    def __init__(self, parsed: Diagram, setup: Setup, names: list[str], is_full: bool = False) -> None:
        self.parsed, self.setup, self.names = parsed, setup, names
        self.guessed: list[str] = []
        self.residuals: dict[Any, float] = {}
        self.value: Any = None
        self.has_words = any(isinstance(box, Word) for box in parsed.boxes)
        self.whole = parsed
        if not (setup.composition or names) and (own := _own_value(parsed)) is not None:
            self.expanded, (self.plan, self.value) = parsed, own
        elif not self.has_words or (names and not (setup.composition or setup.vectors)):
            self.expanded = cupcap.separate(parsed, names) if names else parsed
        else:
            self._evaluate()
        is_sentence = all(isinstance(node, Word) or is_coercion(node) for node in parsed.wiring.boxes)
        self.is_default = is_sentence and not (names or expanders(parsed)) and expanders(self.whole) == {"default"}
        self.is_brief = self.is_default and not is_full
        self.derivation = cupcap.derive(plainly(self.expanded) if self.is_brief else self.expanded)
        self.normal = self.derivation.result
        self.formula = _unless_too_long(lambda: cupcap.formula(self.normal))

    def _evaluate(self) -> None:
        """Take the row that `eval` gives, unless words are separated or it is complex, as no model's row is."""
        model, composition = self.setup.model, self.setup.composition
        self.whole = self.expanded = model.expand(self.parsed, composition)
        self.guessed = model.guessed(self.parsed, composition)
        tensors: Tensors = model.tensors(self.whole)
        if self.names:
            tensors = {box: array.astype(float) for box, array in tensors.items()}
            self.expanded, tensors, self.residuals = separate_tensors(self.whole, tensors, self.names)
        self.plan, is_complex = _planned(self.expanded, tensors, {"n": model.size})
        if not (self.names or is_complex):
            self.value = model.embed(self.parsed, composition)
            return
        with np.errstate(all="ignore"):
            self.value = self.plan({box: array.astype(np.result_type(array, float)) for box, array in tensors.items()})
        if not self.value.any():
            raise TensorError("This diagram's value vanishes. Split the sentence, or scale the vectors.")

    def report(self, title: str) -> str:
        """Write it all out."""
        if self.is_brief:
            return report(
                title,
                overview(self.parsed, self.setup.lexicon, self.derivation),
                section("Formula and einsum", f"{self.formula}\n{self.plan.einsum}"),
                section(f"Vector of shape {self.value.shape}", _some_numbers(self.value)),
                "Add --full for every step, or --composition copy-subject for a model of the 2014 paper.",
            )
        composition = self.setup.composition or "the default composition"
        is_expanded, is_normal = self.whole is not self.parsed, self.whole == self.normal
        return report(
            title,
            grammar(self.parsed, self.setup.lexicon),
            section("Diagram", sketch(self.parsed)),
            section(f"Expanded by {composition}", sketch(self.whole)) if is_expanded and not is_normal else "",
            section("Steps", str(self.derivation)),
            section("Normal form" + f", by {composition}" * (is_expanded and is_normal), sketch(self.normal)),
            section("Formula", self.formula),
            section("Separability", self._separability()),
            self._numbers(),
        )

    def _numbers(self) -> str:
        if self.value is None:
            return "For a plan and a vector, name a composition too, such as --composition relational." * self.has_words
        kind = "Vector" if self.value.ndim == 1 else "Tensor"
        hint = "For a model of the 2014 paper, name it, as in --composition copy-subject."
        return report(
            section("Plan", self.plan),
            section(f"{kind} of shape {self.value.shape}", _some_numbers(self.value)),
            "" if self.setup.composition or self.setup.vectors else hint,
        )

    def _separability(self) -> str:
        if not self.names:
            return ""
        direction, length = influence(self.normal)
        rows = [("can affect the direction:", ", ".join(direction)), ("only the length:", ", ".join(length) or "none")]
        return columns(
            [*rows, *((f"residual of {box}:", f"{residual:.3f}") for box, residual in self.residuals.items())]
        )

    def record(self) -> dict[str, object]:
        """Give the same for programs."""
        record: dict[str, object] = {
            "types": [[box.name, str(box.cod)] for box in self.parsed.boxes],
            "steps": step_records(self.derivation),
            "normal_form": str(self.normal),
            "formula": self.formula,
        }
        if self.names:
            record |= influence(self.normal)._asdict()
        if self.value is not None:
            record |= {name: getattr(self.plan, name) for name in ("einsum", "path", "flops", "peak_bytes")}
            record["vector"] = self.value.real.tolist()
            if np.iscomplexobj(self.value):
                record["imaginary"] = self.value.imag.tolist()
        return record

    def drawing(self, look: PictureOptions) -> Drawing | None:
        """Draw the default's derivation, the wiring of a composition that was named, or a separation."""
        if look.frames is not None or (self.is_default and len(self.parsed.boxes) <= _MOST_WORDS_DERIVED):
            start = plainly(self.whole) if self.is_default else self.whole
            start = cupcap.separate(start, self.names) if self.names else start
            sentence = None if look.picks or self.names or start == self.parsed else self.parsed
            return cupcap.draw(cupcap.derive(start), **look.given(sentence=sentence))
        if self.names:
            return draw_separation(self.whole, names=self.names, **look.given())
        return cupcap.draw(self.whole if self.setup.composition else self.parsed, **look.given())


def _some_numbers(value: Any) -> str:
    return np.array2string(value, precision=4, threshold=12, edgeitems=4)


def _planned(diagram: Diagram, tensors: Tensors, dims: Dims) -> tuple[Plan, bool]:
    """Plan a diagram's normal form, and say whether any of its numbers is complex."""
    normal, sizes = cupcap.normalize(diagram), Sizes(dims)
    arrays = arrays_for(form_of(normal).leaves, tensors, sizes)
    return cupcap.compile(normal, sizes.known), any(map(np.iscomplexobj, arrays))


def _own_value(diagram: Diagram) -> tuple[Plan, Any] | None:
    """Evaluate a diagram whose boxes all bring their own numbers, and so need no model."""
    if diagram.free_symbols or not diagram.boxes or any(box.data is None for box in diagram.boxes):
        return None
    plan, _ = _planned(diagram, {}, None)
    value = np.asarray(plan())
    return plan, np.real_if_close(value.astype(complex)) if value.dtype == object else value


def comparison(a: Explanation, b: Explanation) -> tuple[dict[str, object], str]:
    """Compare two sentences, for programs and for people."""
    if a.normal.cod != b.normal.cod:
        text = f"The two have types {a.normal.cod} and {b.normal.cod}, so they have no inner product."
        return {"error": text}, section("Comparison", text)

    def in_parts() -> str:
        terms = comparisons(a.normal, b.normal)
        if len(terms) > _MOST_TERMS_LISTED:
            return cupcap.formula(cupcap.inner(a.normal, b.normal), real=True)
        numbers_first = (sorted(term, key=lambda part: bool(part.boxes)) for term in terms)
        return "\n+ ".join(" ".join(cupcap.formula(part, real=True) for part in term) for term in numbers_first)

    record: dict[str, object] = {"inner": _unless_too_long(in_parts)}
    if a.value is not None and b.value is not None:
        # The angle between complex vectors is that between their real and imaginary parts in a row.
        (cosine,) = cosines(*(np.array([[side.value.real, side.value.imag]], float) for side in (a, b)))
        if np.isnan(cosine):
            raise no_cosine()
        record["cosine"] = round(float(cosine), 6)
    if (table := contributions(a, b)) is not None:
        record["contributions"] = {"rows": table.rows, "columns": table.columns, "values": table.values.tolist()}
    return record, report(
        "" if a.is_brief and b.is_brief and table else section("Inner product", record["inner"]),
        section("Contributions, word against word", table),
        section("Cosine", str(record.get("cosine", ""))),
    )


def contributions(a: Explanation, b: Explanation) -> Contributions | None:
    """Return the table of two sentences, if their composition gives each word a share."""
    if a.names or a.whole is a.parsed or b.whole is b.parsed or a.value is None or b.value is None:
        return None
    with suppress(TensorError, LimitError):
        return a.setup.model.contributions(a.parsed, b.parsed, a.setup.composition)
    return None


def _unless_too_long(write: Callable[[], str]) -> str:
    try:
        return write()
    except LimitError as error:
        return f"(Not written. {error})"
