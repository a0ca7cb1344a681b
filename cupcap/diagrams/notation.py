"""Reading types from text."""

from cupcap.diagrams.types import Ty


def parse_type(text: str) -> Ty:
    """Read a pregroup type such as `n.r @ s @ n.l`."""
    wires = [part.strip().split(".") for part in text.split("@")]
    return Ty.join(Ty(name).adjoint(marks.count("r") - marks.count("l")) for name, *marks in wires)
