"""How rules reach `evaluate`. The packages below `backends` know nothing of it: `cupcap` says where it is."""

from collections.abc import Callable
from typing import Any, ClassVar


class Valuation:
    """Where diagrams get their values."""

    module: ClassVar[Callable[[], Any]]
    """Loads the module that has `evaluate`."""
