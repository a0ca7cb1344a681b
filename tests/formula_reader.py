"""Evaluates a printed formula with NumPy, going by the manual's account of the notation and by nothing in cupcap."""

import json
import re
import unicodedata
from fractions import Fraction
from functools import reduce

import numpy as np

LETTERS, DIGITS = "ᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥ", "₀₁₂₃₄₅₆₇₈₉"
QUOTED = r'"(?:[^"\\]|\\.)*"'
NAME = rf"{QUOTED}|[^\s\d()\[\]{{}}⟨⟩|×⊙⊗+−*†ᵀ⁽,;={LETTERS}][^\s()\[\]{{}}⟨⟩|*†ᵀ⁽,;{LETTERS}]*"


def kronecker(a, b):
    rows = a.ndim // 2
    return np.moveaxis(np.multiply.outer(a, b), range(a.ndim, a.ndim + b.ndim // 2), range(rows, rows + b.ndim // 2))


def same_shape(operation):
    def checked(a, b):
        assert np.shape(a) == np.shape(b)
        return operation(a, b)

    return checked


def scale(a, b):
    assert np.ndim(a) == 0
    return a * b


def transpose(a):
    assert a.ndim in (1, 2)
    return a.T


INFIX = {
    " × ": lambda a, b: np.tensordot(a, b, 1),
    " ⊙ ": same_shape(np.multiply),
    " ⊗ ": np.multiply.outer,
    " ⊗ₖ ": kronecker,
}
POSTFIX = {"ᵀ": transpose, "*": np.conj, "†": lambda a: transpose(a).conj()}
FUNCTIONS = {"tr": np.trace, "diag": np.diag}
CONSTANTS = {"dim": np.array, "ones": np.ones, "id": np.eye}


def unquote(name):
    return json.loads(name) if name.startswith('"') else name


def parameter(text):
    return complex(text.replace("i", "j")) if "i" in text else float(Fraction(text))


class Reader:
    def __init__(self, text, lookup, sizes):
        self.text, self.at, self.lookup, self.sizes = text, 0, lookup, sizes
        self.defined, self.conjugating = {}, False

    def take(self, pattern):
        if found := re.compile(pattern).match(self.text, self.at):
            self.at = found.end()
        return found

    def closing(self, value, sign):
        assert self.take(re.escape(sign)), self.text[self.at :]
        return value

    def formula(self):
        outside = re.sub(QUOTED, lambda found: "x" * len(found[0]), self.text)
        end = outside.find(", where ") if ", where " in outside else len(outside)
        self.at = end
        while self.take(", where |; "):
            if self.take(r"⟨x\|y⟩ conjugates x"):
                self.conjugating = True
            else:
                name = self.take(rf"(X[{DIGITS}]+) = ")[1]
                self.defined[name] = self.sum()
        assert self.at == len(self.text)
        self.at = 0
        value = self.sum()
        assert self.at == end, self.text[self.at :]
        return value

    def sum(self):
        value = -self.term() if self.take("−") else self.term()
        while sign := self.take(" [+−] "):
            value = same_shape(np.add if sign[0] == " + " else np.subtract)(value, self.term())
        return value

    def term(self):
        """A row of operands with one operator throughout."""
        operands, signs = [self.operand()], set()
        while sign := self.take(" [×⊙⊗]ₖ? | (?![+−] )"):
            signs.add(sign[0])
            operands.append(self.operand())
        assert len(signs) <= 1
        return reduce(INFIX.get(signs.pop(), scale), operands) if signs else operands[0]

    def operand(self):
        value = self.atom()
        while sign := self.take("[ᵀ*†]"):
            value = POSTFIX[sign[0]](value)
        return value

    def atom(self):
        if self.take(r"\("):
            return self.closing(self.sum(), ")")
        if self.take("⟨"):
            bra, ket = self.closing(self.sum(), "|"), self.closing(self.sum(), "⟩")
            return same_shape(np.multiply)(bra.conj() if self.conjugating else bra, ket).sum()
        if self.take(r"\["):
            return self.indexed()
        if found := self.take(r"(tr|diag)\("):
            return self.closing(FUNCTIONS[found[1]](self.sum()), ")")
        if found := self.take(rf"(dim|ones|id)\(({NAME})\)"):
            return CONSTANTS[found[1]](self.sizes[unquote(found[2])])
        if found := self.take(r"([0-9.]+(?:e[+-][0-9]+)?)(i?)"):
            return np.array(float(found[1]) * (1j if found[2] else 1))
        name, sides, tag = self.take(rf"({NAME})((?:⁽.+?⁾)*)(?:{{((?:{QUOTED}|[^}}])*)}})?").groups()
        if name in self.defined and not sides and not tag:
            return self.defined[name]
        found = self.lookup(unquote(name) + unicodedata.normalize("NFKC", sides).replace("(", "^("), tag)
        params = self.take(r"\(([^()]*)\)")
        arguments = [*map(parameter, params[1].split(", "))] if params else []
        if self.take(r"\["):
            arguments.append(self.sum())
            while self.take(", "):
                arguments.append(self.sum())
            self.closing(None, "]")
        return np.asarray(found(*arguments) if callable(found) else found)

    def indices(self):
        return re.findall(f"[{LETTERS}][{DIGITS}]*", self.take(f"(?:[{LETTERS}][{DIGITS}]*)*")[0])

    def indexed(self):
        summed = self.closing(self.indices(), " ") if self.take(f"Σ(?=[{LETTERS}])") else []
        factors = [(self.operand(), self.indices())]
        while self.take(" "):
            factors.append((self.operand(), self.indices()))
        free = self.closing(None, "]") or self.indices()
        every = free + summed
        assert len(set(every)) == len(every)
        assert set(every) == {index for _, row in factors for index in row}
        operands = [part for value, row in factors for part in (value, [*map(every.index, row)])]
        return np.einsum(*operands, list(range(len(free))), optimize="greedy")


def read(text, tensors, sizes=None):
    """Return the value of a formula. `tensors` is a mapping from names, or a function of a name and its tag.

    Either gives an array, or a function of the parameters and the insides.
    """
    return Reader(text, tensors if callable(tensors) else lambda name, _: tensors[name], sizes).formula()
