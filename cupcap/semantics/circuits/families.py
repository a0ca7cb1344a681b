"""The ansätze: each lists the gates of a word with so many qubits and layers. They are lambeq's, angle for angle.

An ansatz yields a gate and then its qubits. A rotation that is given by its name alone gets an angle to learn.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from inspect import signature
from typing import Any

from cupcap.errors import CupcapError

Placed = tuple[Any, ...]
Family = Callable[[int, int], Iterable[Placed]]

_EULER = ("Rx", 0), ("Rz", 0), ("Rx", 0)


def iqp(qubits: int, layers: int) -> Iterator[Placed]:
    """Ladders of controlled Z rotations, between rows of Hadamard gates."""
    if qubits == 1:
        yield from _EULER
        return
    hadamards = [("H", at) for at in range(qubits)]
    for _ in range(layers):
        yield from hadamards
        yield from (("CRz", at, at + 1) for at in range(qubits - 1))
    yield from hadamards if layers else ()


def _rings(link: str) -> Family:
    """Circuits 14 and 15 of Sim, Johnson and Aspuru-Guzik (2019): Y rotations and a ring of links, each way round."""

    def family(qubits: int, layers: int) -> Iterator[Placed]:
        if qubits == 1:
            yield from _EULER
            return
        for _ in range(layers):
            for step in -1, 1:
                yield from (("Ry", at) for at in range(qubits))
                controls = [-step * at % qubits for at in range(qubits)]
                yield from ((link, control, (control + step) % qubits) for control in controls)

    return family


def strongly_entangling(qubits: int, layers: int) -> Iterator[Placed]:
    """Any rotation of each qubit, and a ring of CX gates that reach further in each layer (Schuld and others 2020)."""
    for layer in range(layers if qubits > 1 else 1):
        yield from ((name, at) for at in range(qubits) for name in ("Rz", "Ry", "Rz"))
        if qubits > 1:
            yield from (("CX", at, (at + 1 + layer % (qubits - 1)) % qubits) for at in range(qubits))


FAMILIES: dict[str, Family] = {
    "iqp": iqp,
    "sim14": _rings("CRx"),
    "sim15": _rings("CX"),
    "strongly-entangling": strongly_entangling,
}


def family_of(ansatz: str | Family) -> tuple[str | None, Family]:
    """Return the name of an ansatz, unless it is a user's own, and its function.

    >>> family_of("StronglyEntanglingAnsatz")[0]
    'strongly-entangling'
    """
    if isinstance(ansatz, str):
        for name, family in FAMILIES.items():
            if name.replace("-", "") == re.sub("[-_ ]|ansatz$", "", ansatz.lower()):
                return name, family
    elif not isinstance(ansatz, type) and _takes_two(ansatz):
        return None, ansatz
    shown = repr(ansatz) if isinstance(ansatz, str) else getattr(ansatz, "__name__", type(ansatz).__name__)
    raise CupcapError(
        f"There is no ansatz {shown}. Give a function of the numbers of qubits and layers, or one of these names: "
        f"{', '.join(FAMILIES)}."
    )


def _takes_two(function: Any) -> bool:
    try:
        signature(function).bind(1, 1)
    except TypeError:
        return False
    return True
