"""Writing a diagram as linear algebra."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cupcap.backends.formulas.formula_tokens import Token, latex_of, unicode_of
from cupcap.backends.formulas.translation import Translation
from cupcap.backends.formulas.typesetting import Printer
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.traversal import nested
from cupcap.io.collector import uncollected

if TYPE_CHECKING:
    from cupcap.backends.contraction.semirings.semiring import Semiring


@uncollected
def formula(
    diagram: Diagram,
    latex: bool = False,
    indices: bool = False,
    real: bool = False,
    semiring: Semiring | str | None = None,
) -> str:
    """Write a diagram's value with ×, ⊙, ⊗, ⟨·|·⟩ and transposes, and with indices where those do not suffice.

    `latex` gives math-mode source for amsmath. `indices` uses index notation throughout. `real` takes the tensors to
    be real, as the papers do, and so leaves out conjugation, unless a box that needs it has a tensor of its own.
    In another `semiring` the formula has indices, and that semiring's sum and product.

    >>> from cupcap import Cup, Ty, Word
    >>> n = Ty("n")
    >>> phrase = Word("happy", n @ n.l) @ Word("kids", n) >> n @ Cup(n.l, n)
    >>> formula(phrase), formula(phrase, indices=True)
    ('happy × kids', '[Σⱼ happyᵢⱼ kidsⱼ]ᵢ')
    >>> formula(phrase, semiring="tropical")
    '[minⱼ (happyᵢⱼ + kidsⱼ)]ᵢ'
    """
    require_diagrams("formula", diagram)
    tokens = formula_tokens(diagram, indices, real, semiring)
    return latex_of(tokens) if latex else unicode_of(tokens)


def formula_tokens(
    diagram: Diagram, indices: bool = False, real: bool = False, semiring: Semiring | str | None = None
) -> list[Token]:
    """Return a diagram's formula piece by piece, for whoever sets it in type.

    >>> from cupcap import Box, Ty
    >>> [(token.kind, token.text) for token in formula_tokens(Box("f", Ty("n"), Ty("n")).transpose())]
    [('name', 'f'), ('raised', 'ᵀ')]
    """
    if semiring not in (None, "numbers") or any(getattr(node, "semiring", None) for node in nested(diagram)):
        # Only these formulas pay for loading NumPy.
        from cupcap.backends.contraction.semirings.semiring import semiring_of
        from cupcap.backends.formulas.semiring_translation import SemiringTranslation

        return Printer(SemiringTranslation().diagram(diagram, semiring_of(semiring)), False).whole()
    translation = Translation(diagram, indices, real)
    return Printer(translation.diagram(diagram), translation.conjugating).whole()
