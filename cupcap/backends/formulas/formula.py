"""Writing a diagram as linear algebra."""

from cupcap.backends.formulas.notations import LATEX, UNICODE
from cupcap.backends.formulas.translation import Translation
from cupcap.backends.formulas.typesetting import Printer
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.io.collector import uncollected


@uncollected
def formula(diagram: Diagram, latex: bool = False, indices: bool = False, real: bool = False) -> str:
    """Write a diagram's value with ×, ⊙, ⊗, ⟨·|·⟩ and transposes, and with indices where those do not suffice.

    `latex` gives math-mode source for amsmath. `indices` uses index notation throughout. `real` takes the tensors to
    be real, as the papers do, and so leaves out the conjugation that a dagger brings.

    >>> from cupcap import Cup, Ty, Word
    >>> n = Ty("n")
    >>> phrase = Word("happy", n @ n.l) @ Word("kids", n) >> n @ Cup(n.l, n)
    >>> formula(phrase), formula(phrase, indices=True)
    ('happy × kids', '[Σⱼ happyᵢⱼ kidsⱼ]ᵢ')
    """
    require_diagrams("formula", diagram)
    translation = Translation(diagram, indices, real)
    return Printer(translation.diagram(diagram), LATEX if latex else UNICODE, translation.conjugating).text()
