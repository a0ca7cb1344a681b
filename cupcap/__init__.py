"""String diagrams for compositional semantics: draw them, simplify them, evaluate them.

The names in `__init__.pyi` load on first use, so that importing cupcap does not wait for NumPy.
"""

from fractions import Fraction  # noqa: F401
from functools import cache, partial
from importlib import import_module
from typing import Any

# What a diagram's `repr` uses is loaded at once, so that it evaluates in this module's namespace.
from cupcap.diagrams.diagram import Diagram, Id  # noqa: F401
from cupcap.diagrams.drawable import Drawable
from cupcap.diagrams.generators import Box, Cap, Cup, Frame, Scalar, Spider, Sum, Swap, Word  # noqa: F401
from cupcap.diagrams.generators.quantum import Bra, Gate, Ket  # noqa: F401
from cupcap.diagrams.types import Ty  # noqa: F401
from cupcap.rewrite.valuation import Valuation

Valuation.module = partial(import_module, "cupcap.backends.contraction.evaluate")
Drawable.renderer = partial(import_module, "cupcap.render.calls")

# These need extras, which neither a star import nor a look through the module should load.
_NEED_EXTRAS = "CircuitModule", "Classifier", "Embedder", "TensorModule"


@cache
def _stub() -> Any:
    import lazy_loader

    return lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    return __dir__() if name == "__all__" else _stub()[0](name)


def __dir__() -> list[str]:
    return [name for name in _stub()[2] if name not in _NEED_EXTRAS]
