"""Keeping a user's text as text in LaTeX."""

import re
import unicodedata

# The Greek letters that TeX has a command for. Unicode names them alike, but for its "lamda".
_GREEK = {
    char: unicodedata.name(char).split()[-1].replace("LAMDA", "LAMBDA").title()
    for char in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
}
_GREEK |= {char: name.lower() for char, name in _GREEK.items() if char.islower()} | {"ς": "varsigma", "ο": "mathit o"}
_SYMBOLS = {
    "⊗": "otimes",
    "⊙": "odot",
    "⊕": "oplus",
    "∘": "circ",
    "⟨": "langle",
    "⟩": "rangle",
    "≤": "le",
    "≥": "ge",
    "≈": "approx",
    "≠": "neq",
    "≅": "cong",
    "≡": "equiv",
    "∝": "propto",
    "→": "to",
    "↦": "mapsto",
    "⇒": "Rightarrow",
    **_GREEK,
}
_SPELLINGS = {
    **{char: "\\" + char for char in "#$%&_{}"},
    **{char: rf"\ensuremath{{\{name}}}" for char, name in _SYMBOLS.items()},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    # TeX's default font has other signs in these places.
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "−": r"\ensuremath{-}",
}
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}
# Fonts join these pairs into one sign: a dash, or a quotation mark.
_LIGATURES = re.compile(r"(?<=([-',]))(?=\1)")


def escape(text: str) -> str:
    r"""Return LaTeX, for text mode, that prints `text` as typed. It needs no package.

    Scripts that pdfLaTeX lacks, such as Chinese, are left for XeLaTeX or LuaLaTeX.

    >>> print(escape("R&D_50% <b>"))
    R\&D\_50\% \textless{}b\textgreater{}
    """
    if text.isascii() and text.isalnum():
        return text
    return _LIGATURES.sub("{}", "".join(map(_spell, unicodedata.normalize("NFC", text))))


def _spell(char: str) -> str:
    if char in _SPELLINGS:
        return _SPELLINGS[char]
    if not char.isprintable():
        return " "
    if script := _SCRIPTS.get(unicodedata.decomposition(char).partition(" ")[0]):
        return f"{script}{{{escape(unicodedata.normalize('NFKC', char))}}}"
    return char
