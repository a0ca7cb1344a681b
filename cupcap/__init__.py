"""String diagrams for compositional semantics: draw them, simplify them, evaluate them."""

from importlib import import_module
from typing import TYPE_CHECKING

from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Scalar, Sum, Word
from cupcap.diagrams.structure import Cap, Cup, Spider, Swap
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError

if TYPE_CHECKING:
    from cupcap.rewrite.normalize import normalize

# These load on first use, so that `import cupcap` does not wait for NumPy.
_HOMES = {
    "normalize": "rewrite.normalize",
    "derive": "rewrite.derivation",
    "Rule": "rewrite.rules",
    "equivalent": "rewrite.equivalence",
    "separate": "rewrite.separation",
    "components": "rewrite.separation",
    "inner": "rewrite.inner",
    "formula": "backends.formula",
    "compile": "backends.plan",
    "Plan": "backends.plan",
    "evaluate": "backends.evaluate",
    "evaluate_all": "backends.evaluate",
    "to_discopy": "backends.discopy",
    "from_discopy": "backends.discopy",
    "to_lambeq": "backends.lambeq",
    "from_lambeq": "backends.lambeq",
    "draw": "render",
    "Lexicon": "grammar.lexicon",
    "parse": "grammar.parsing",
    "parses": "grammar.parsing",
    "parse_all": "grammar.parsing",
    "triples": "grammar.triples",
    "expand": "semantics.compositions",
    "Model": "semantics.model",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'cupcap' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"cupcap.{_HOMES[name]}"), name)
    return globals()[name]
