"""The two notations for formulas, Unicode and LaTeX: their signs, and how each spells names, numbers and indices."""

import json
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import NamedTuple

from cupcap.backends.formulas.latex import escape
from cupcap.rewrite.separation.factors import superscript

_LOWERED = str.maketrans("ijklmnoprstuv0123456789", "ᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥ₀₁₂₃₄₅₆₇₈₉")


class Notation(NamedTuple):
    """How to write each piece of a formula."""

    signs: Mapping[str, str]
    name: Callable[[str, int], str]
    """A word, given the order of its tensor."""
    side: Callable[[str], str]
    tag: Callable[[str], str]
    function: Callable[[str], str]
    type: Callable[[str], str]
    number: Callable[[float], str]
    indices: Callable[[list[str]], str]


def quote(name: str) -> str:
    """Put a name in quotes if it could be read as anything but a name."""
    plain = name[:1].isalpha() and name != "Σ" and ((name.isascii() and name.isalnum()) or all(map(_is_plain, name)))
    return name if plain else json.dumps(name, ensure_ascii=not name.isprintable())


def _is_plain(char: str) -> bool:
    if unicodedata.decomposition(char).startswith(("<super>", "<sub>")):
        return char in "₀₁₂₃₄₅₆₇₈₉"
    return unicodedata.category(char)[0] in "LMN" or char in "_-'’."


def _digits(number: float) -> str:
    # Decimal spells an integer of any length.
    return str(Decimal(number)) if isinstance(number, int) else repr(number).removesuffix(".0")


def _latex_number(number: float) -> str:
    digits, _, exponent = _digits(number).partition("e")
    return rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits


def _latex_name(name: str, order: int) -> str:
    if not order:
        return rf"\text{{{escape(quote(name))}}}"
    return rf"\over{'rightarrow' if order == 1 else 'line'}{{\text{{{escape(name)}}}}}"


_SIGNS = {
    "dot": (" × ", r" \times "),
    "hadamard": (" ⊙ ", r" \odot "),
    "tensor": (" ⊗ ", r" \otimes "),
    "kronecker": (" ⊗ₖ ", r" \otimes_{\mathrm{K}} "),
    "product": (" ", r" \, "),
    "plus": (" + ", " + "),
    "minus": (" − ", " - "),
    "negative": ("−", "-"),
    "transpose": ("ᵀ", r"^{\mathsf{T}}"),
    "conjugate": ("*", "^{*}"),
    "dagger": ("†", r"^{\dagger}"),
    "bra": ("⟨", r"\langle "),
    "bar": ("|", r" \mid "),
    "ket": ("⟩", r" \rangle"),
    "sum": ("Σ", r"\sum"),
    "i": ("i", r"\mathrm{i}"),
    "where": (", where ", r", \quad \text{where } "),
    "and": ("; ", r"; \quad "),
    "conjugates": ("⟨x|y⟩ conjugates x", r"\langle x \mid y \rangle \text{ conjugates } x"),
    # TeX refuses two superscripts, or two subscripts, on one thing.
    "between scripts": ("", "{}"),
}

UNICODE = Notation(
    signs={key: text for key, (text, _) in _SIGNS.items()},
    name=lambda name, _: quote(name),
    side=superscript,
    tag=lambda text: f"{{{text}}}",
    function=str,
    type=quote,
    number=_digits,
    indices=lambda names: "".join(names).translate(_LOWERED),
)
LATEX = Notation(
    signs={key: latex for key, (_, latex) in _SIGNS.items()},
    name=_latex_name,
    side=lambda side: f"^{{({side})}}",
    tag=lambda text: rf"_{{\text{{{escape(text)}}}}}",
    function=lambda name: rf"\mathrm{{{name}}}",
    type=lambda name: rf"\text{{{escape(name)}}}",
    number=_latex_number,
    indices=lambda names: f"_{{{' '.join(f'{n[0]}_{{{n[1:]}}}' if n[0].isalpha() and n[1:] else n for n in names)}}}",
)
