"""The tokens of a formula: what part each plays, and how Unicode and LaTeX spell it."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from cupcap.backends.formulas.latex import escape
from cupcap.diagrams.parameters import Parameter, is_symbolic, symbols_of

RAISED = str.maketrans("()lmrT0123456789", "⁽⁾ˡᵐʳᵀ⁰¹²³⁴⁵⁶⁷⁸⁹")
LOWERED = str.maketrans("ijklmnoprstuv0123456789", "ᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥ₀₁₂₃₄₅₆₇₈₉")
_LETTERS = "ijklmnoprstuv"
_FUNCTIONS = ("dim", "ones", "id", "diag", "tr")
_ARITHMETIC = re.compile(r"[\w+*/()., -]+")


class Token(NamedTuple):
    """The least piece of a formula. A line may break before a "clause", a "sign" (+ or −) or an "operator"."""

    kind: Literal["name", "number", "mark", "clause", "sign", "operator", "open", "close", "raised", "lowered"]
    text: str
    tex: str
    script: str = ""
    """What is raised or lowered, in ordinary letters."""


SYMBOLS = {
    "dot": Token("operator", " × ", r" \times "),
    "hadamard": Token("operator", " ⊙ ", r" \odot "),
    "tensor": Token("operator", " ⊗ ", r" \otimes "),
    "kronecker": Token("operator", " ⊗ₖ ", r" \otimes_{\mathrm{K}} "),
    "product": Token("mark", " ", r" \, "),
    "plus": Token("sign", " + ", " + "),
    "minus": Token("sign", " − ", " - "),
    "negative": Token("mark", "−", "-"),
    "transpose": Token("raised", "ᵀ", r"^{\mathsf{T}}", "T"),
    "conjugate": Token("raised", "*", "^{*}", "*"),
    "dagger": Token("raised", "†", r"^{\dagger}", "†"),
    "bra": Token("open", "⟨", r"\langle "),
    "bar": Token("mark", "|", r" \mid "),
    "ket": Token("close", "⟩", r" \rangle"),
    "sum": Token("mark", "Σ", r"\sum"),
    "where": Token("clause", " where ", r" \quad \text{where } "),
    "and": Token("clause", " ", r" \quad "),
    "conjugates": Token("mark", "⟨x|y⟩ conjugates x", r"\langle x \mid y \rangle \text{ conjugates } x"),
    **{char: Token("open", char, char) for char in "(["},
    **{char: Token("close", char, char) for char in ")]"},
    **{char: Token("mark", char, char) for char in (" ", ",", ", ", ";", " = ")},
}


class Notation(NamedTuple):
    """How a semiring writes a sum over indices, a product, and a sum of terms. Without a `plus` that is a call."""

    total: Token
    times: Token
    plus: Token | None = None


_PLUS = Token("operator", " + ", " + ")
NOTATIONS = {
    "numbers": Notation(SYMBOLS["sum"], SYMBOLS["product"], SYMBOLS["plus"]),
    "boolean": Notation(
        Token("mark", "⋁", r"\bigvee"), Token("operator", " ∧ ", r" \wedge "), Token("sign", " ∨ ", r" \vee ")
    ),
    "tropical": Notation(Token("mark", "min", r"\min"), _PLUS),
    "viterbi": Notation(Token("mark", "max", r"\max"), SYMBOLS["product"]),
    "log": Notation(Token("mark", "logsumexp", r"\operatorname*{logsumexp}"), _PLUS),
}
ANY_SEMIRING = Notation(Token("mark", "⨁", r"\bigoplus"), SYMBOLS["tensor"], Token("sign", " ⊕ ", r" \oplus "))


def unicode_of(tokens: Iterable[Token]) -> str:
    """Join tokens as plain text."""
    return "".join([token.text for token in tokens])


def latex_of(tokens: Iterable[Token]) -> str:
    """Join tokens as math-mode source."""
    written, scripted = [], False
    for token in tokens:
        script = token.kind in ("raised", "lowered")
        # TeX refuses two superscripts, or two subscripts, on one thing.
        written.append("{}" + token.tex if script and scripted else token.tex)
        scripted = script
    return "".join(written)


def quote(name: str) -> str:
    """Put a name in quotes if it could be read as anything but a name."""
    plain = name[:1].isalpha() and name != "Σ" and ((name.isascii() and name.isalnum()) or all(map(_is_plain, name)))
    return name if plain else json.dumps(name, ensure_ascii=not name.isprintable())


def _is_plain(char: str) -> bool:
    if unicodedata.decomposition(char).startswith(("<super>", "<sub>")):
        return char in "₀₁₂₃₄₅₆₇₈₉"
    return unicodedata.category(char)[0] in "LMN" or char in "_-'’."


@lru_cache(maxsize=1 << 10)
def word(name: str, order: int, has_params: bool = False) -> Token:
    """A word, given the order of its tensor."""
    text = f'"{name}"' if has_params and name in _FUNCTIONS else quote(name)
    if not order:
        return Token("name", text, rf"\text{{{escape(text)}}}")
    return Token("name", text, rf"\over{'rightarrow' if order == 1 else 'line'}{{\text{{{escape(name)}}}}}")


def basic_type(name: str) -> Token:
    """The name of a wire."""
    return Token("name", quote(name), rf"\text{{{escape(name)}}}")


def function(name: str) -> Token:
    """A function of linear algebra, such as tr."""
    return Token("name", name, rf"\mathrm{{{name}}}")


@lru_cache(maxsize=1 << 8)
def side(mark: str) -> Token:
    """Which factor of a word this is."""
    return Token("raised", f"({mark})".translate(RAISED), f"^{{({mark})}}", f"({mark})")


def tag(text: str) -> Token:
    """What tells a box from its namesakes."""
    return Token("lowered", f"{{{text}}}", rf"_{{\text{{{escape(text)}}}}}", text.replace('"', ""))


def abbreviation(number: int) -> list[Token]:
    """The name of a part that is used more than once."""
    digits = str(number)
    return [Token("name", "X", "X"), Token("lowered", digits.translate(LOWERED), f"_{{{digits}}}", digits)]


def number(value: float, imaginary: bool = False) -> Token:
    """A real number that is not negative, or such a multiple of i."""
    # Decimal spells an integer of any length.
    text = str(Decimal(value)) if isinstance(value, int) else repr(value).removesuffix(".0")
    digits, _, exponent = text.partition("e")
    tex = rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits
    return Token("number", text + "i", tex + r"\mathrm{i}") if imaginary else Token("number", text, tex)


def param(value: Parameter) -> Token:
    """A parameter of a box."""
    text = str(value)
    if isinstance(value, complex):
        text = str(value + 0).strip("()").replace("j", "i")
    if isinstance(value, Fraction) and value > 0:
        return Token("number", text, rf"\tfrac{{{value.numerator}}}{{{value.denominator}}}")
    if not _ARITHMETIC.fullmatch(text):
        text = quote(text)
    elif is_symbolic(value) and text.isascii() and all(str(symbol).isalnum() for symbol in symbols_of([value])):
        return Token("number", text, sys.modules["sympy"].latex(value))
    return Token("number", text, rf"\text{{{escape(text.replace('-', '−'))}}}")


def letters(needed: int) -> list[tuple[str, str, str]]:
    """Name so many indices, each in Unicode, in LaTeX and in ordinary letters."""
    if needed <= len(_LETTERS):
        return [(letter.translate(LOWERED), letter, letter) for letter in _LETTERS[:needed]]
    numbers = [*map(str, range(1, needed + 1))]
    lowered = " ".join(numbers).translate(LOWERED).split()
    return [("ᵢ" + low, f"i_{{{digits}}}", "i" + digits) for digits, low in zip(numbers, lowered, strict=True)]


def indices(row: Iterable[tuple[str, str, str]]) -> Token:
    """Some of the `letters`, as one subscript."""
    texts, texs, scripts = zip(*row, strict=True)
    return Token("lowered", "".join(texts), f"_{{{' '.join(texs)}}}", "".join(scripts))
