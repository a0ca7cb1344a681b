"""Quantum gates, kets and bras: boxes on wires of type `qubit` whose names and phases give their arrays.

>>> Gate("Rz", 0.25).dagger() == Gate("Rz", -0.25) == Gate("Rz", 0.25).conjugate()
True
>>> Ket(0, 1).dagger() == Bra(0, 1)
True
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from numbers import Integral
from operator import matmul
from typing import Any, ClassVar

from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators.boxes import Box
from cupcap.diagrams.parameters import Parameter, Values, frozen_array, spell_parameter, substituted, symbols_of
from cupcap.diagrams.printing import Speller
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import DiagramError, LimitError

qubit = Ty("qubit")
"""The type of a circuit's wires. Its size is 2 where nothing says otherwise."""

MAX_CONTROLS = 8

_ROOT = 2**-0.5
# In each of these matrices a row is an input.
_FIXED: dict[str, list[list[complex]]] = {
    "H": [[_ROOT, _ROOT], [_ROOT, -_ROOT]],
    "X": [[0.0, 1.0], [1.0, 0.0]],
    "Y": [[0.0, 1j], [-1j, 0.0]],
    "Z": [[1.0, 0.0], [0.0, -1.0]],
    "S": [[1.0, 0.0], [0.0, 1j]],
    "T": [[1.0, 0.0], [0.0, _ROOT + _ROOT * 1j]],
    "SWAP": [[1.0, 0, 0, 0], [0, 0, 1.0, 0], [0, 1.0, 0, 0], [0, 0, 0, 1.0]],
}
# From the cosine and the sine of π times the phase, and the imaginary unit.
ROTATIONS: dict[str, Callable[[Any, Any, Any], list[list[Any]]]] = {
    "Rx": lambda cos, sin, i: [[cos, -i * sin], [-i * sin, cos]],
    "Ry": lambda cos, sin, i: [[cos, sin], [-sin, cos]],
    "Rz": lambda cos, sin, i: [[cos - i * sin, 0], [0, cos + i * sin]],
    "U1": lambda cos, sin, i: [[1, 0], [0, (cos + i * sin) ** 2]],
}
_TARGET_MARKS = {"X": ("target",), "Z": ("control",), "SWAP": ("cross", "cross")}


class Standard(Box):
    """A box whose array follows from its name and parameters. Changed in any other way, it is a plain box."""

    defaults: ClassVar[Mapping[str, Any]] = {"name": None, "params": (), "dagger": False, "conjugate": False}

    def _set_array(self, array: Any) -> None:
        self._data = frozen_array(array, f'The array of "{self._name}"').reshape((2,) * (self.n_in + self.n_out))
        self._set_key()

    @classmethod
    def _named_by(cls, name: Any, params: Any) -> Box:
        raise NotImplementedError

    def attributes(self) -> dict[str, Any]:
        return {name: value for name, value in super().attributes().items() if name in self.defaults}

    @classmethod
    def from_attributes(cls, dom: Ty, cod: Ty, **attributes: Any) -> Diagram:
        given = {**cls.defaults, **attributes}
        if len(given) > len(cls.defaults) or not isinstance(given["params"], tuple | list):
            raise DiagramError(f"A {cls.kind} cannot have the attributes {attributes}.")
        box = cls._named_by(given["name"], given["params"])
        box = box.conjugate() if given["conjugate"] else box
        box = box.dagger() if given["dagger"] else box
        if (box.dom, box.cod) != (dom, cod):
            raise DiagramError(f"{box} has type {box.dom} → {box.cod}, not {dom} → {cod}.")
        return box

    def replace(self, **changes: Any) -> Any:
        if changes.keys() <= {"params"}:
            return self.from_attributes(self._dom, self._cod, **self.attributes() | changes)
        return Box.from_attributes(self._dom, self._cod, **Box.attributes(self)).replace(**changes)  # type: ignore[attr-defined]

    def parameters(self) -> Iterable[Any]:
        return self._params

    def with_values(self, values: Values) -> Diagram:
        gate: Diagram = self.replace(params=[substituted(value, values) for value in self._params])
        return gate


class Gate(Standard):
    """H, X, Y, Z, S, T or SWAP, or the rotation Rx, Ry, Rz or U1 by a phase. Each C before the name is a control.

    The phase is in whole turns, as in lambeq and DisCoPy, and may be a SymPy expression. Controls come first.

    >>> from cupcap import evaluate
    >>> evaluate(Ket(0, 0) >> Gate("H") @ qubit >> Gate("CX")).round(2).tolist()
    [[0.71, 0.0], [0.0, 0.71]]
    """

    kind = outline = "gate"

    def __init__(self, name: str, *phase: Parameter) -> None:
        import numpy as np

        target = name.lstrip("C") if isinstance(name, str) else None
        if target not in _FIXED and target not in ROTATIONS:
            known = ", ".join([*_FIXED, *ROTATIONS])
            raise DiagramError(f"There is no gate {name!r}. The gates are {known}, each after a C for every control.")
        if len(phase) != (target in ROTATIONS):
            wanted = f'one phase, as in Gate("{name}", 0.25)' if target in ROTATIONS else "no phase"
            raise DiagramError(f"The gate {name} takes {wanted}.")
        self.target, self.controls = target, len(name) - len(target)
        if self.controls > MAX_CONTROLS:
            raise LimitError(f"A gate has at most {MAX_CONTROLS} controls, and this one has {self.controls:,}.")
        wires = qubit ** (self.controls + (2 if target == "SWAP" else 1))
        self._set_name_and_type(name, wires, wires, None)
        self._set_params(phase)
        block = np.array(ROTATIONS[target](*_on_circle(self._params[0])) if phase else _FIXED[target])
        matrix = np.eye(2**self.n_in, dtype=block.dtype)
        matrix[-len(block) :, -len(block) :] = block
        self._set_array(matrix)

    @classmethod
    def _named_by(cls, name: Any, params: Any) -> Box:
        return Gate(name, *params)

    @property
    def marks(self) -> tuple[str, ...]:
        """What is drawn on each wire."""
        if self._name in ("X", "Z"):
            return ("box",)
        return ("control",) * self.controls + _TARGET_MARKS.get(self.target, ("box",))

    @property
    def label(self) -> str:
        phases = [f"({round(phase, 3) if isinstance(phase, float) else phase})" for phase in self._params]
        return "".join([self._name, *phases])

    def on(self, *wires: int, of: int) -> Diagram:
        """Return the gate on some `of` so many qubits, counted from 0, in any order.

        >>> Gate("H").on(1, of=2) == qubit @ Gate("H")
        True
        """
        are_places = all(isinstance(wire, Integral) and 0 <= wire < of for wire in wires)
        if not (are_places and len(set(wires)) == len(wires) == self.n_in):
            raise DiagramError(f"{self} acts on {self.n_in} different qubits from 0 to {of - 1}, not on {wires}.")
        outputs = [~wire if wire in wires else wire for wire in range(of)]
        return Diagram.wired(qubit**of, range(of), [(self, wires, [~wire for wire in wires])], outputs)

    def dagger(self) -> Box:
        if self._params:
            return Gate(self._name, -self._params[0] or 0)
        return super().dagger() if self.target in ("S", "T") else self

    def conjugate(self) -> Box:
        if self.target == "Y":
            return super().conjugate()
        return self if self.target == "Ry" else self.dagger()

    def _named(self, speller: Speller) -> str:
        return super().label

    def _constructed(self, speller: Speller) -> str:
        return speller.call("Gate", repr(self._name), *map(spell_parameter, self._params))


def _on_circle(phase: Parameter) -> tuple[Any, Any, Any]:
    """Return the cosine and the sine of π times a phase, which are exact where one is 0, and the imaginary unit."""
    if isinstance(phase, complex) or getattr(phase, "is_real", True) is False:
        raise DiagramError(f"A gate's phase is a real number of turns, not {phase}.")
    if symbols_of([phase]):
        sympy = sys.modules["sympy"]
        return sympy.cos(sympy.pi * phase), sympy.sin(sympy.pi * phase), sympy.I
    turns = float(phase % 2)
    cos, sin = math.cos(math.pi * turns), math.sin(math.pi * turns)
    return (cos, sin, 1j) if turns % 0.5 else (float(round(cos)), float(round(sin)), 1j)


class BasisVector(Standard):
    """|0⟩ or |1⟩, or its dagger. Several bits give several of these, side by side."""

    outline = "ket"

    def __new__(cls, *bits: int) -> Any:
        if len(bits) == 1:
            return object.__new__(cls)
        return reduce(matmul, map(cls, bits)) if bits else Id()

    def __init__(self, *bits: int) -> None:
        if bits[0] not in (0, 1):
            raise DiagramError(f"A {self.kind} takes bits, which are 0 or 1, not {bits[0]!r}.")
        self.bit = int(bits[0])
        dom, cod = (UNIT, qubit) if self.kind == "ket" else (qubit, UNIT)
        self._set_name_and_type(str(self.bit), dom, cod, None)
        self._set_array([1.0 - self.bit, self.bit])

    @classmethod
    def _named_by(cls, name: Any, params: Any) -> Box:
        if name not in ("0", "1") or params:
            raise DiagramError(f'A {cls.kind} is named "0" or "1", and has no parameters.')
        return cls(int(name))

    def dagger(self) -> Box:
        return Bra(self.bit) if self.kind == "ket" else Ket(self.bit)

    def conjugate(self) -> Box:
        return self

    def spell(self, speller: Speller) -> str:
        return f"{type(self).__name__}({self.bit})"


class Ket(BasisVector):
    """New qubits, in a basis state.

    >>> print(Ket(0, 1))
    Ket(0) @ Ket(1)
    """

    kind = "ket"


class Bra(BasisVector):
    """Post-selection: only the runs count in which these qubits are found to have these values.

    >>> from cupcap import evaluate
    >>> float(evaluate(Ket(0) >> Gate("X") >> Bra(1)))
    1.0
    """

    kind = "bra"
