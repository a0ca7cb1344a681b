"""What TeX needs to set a picture's text: which engine, which fonts, and a document round it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from cupcap.backends.formulas.latex import escape
from cupcap.render.picture import Run

_RUNS = {"italic": r"\textit{%s}", "raised": r"\textsuperscript{\itshape %s}", "lowered": r"\textsubscript{%s}"}
# Any character but those that pdfLaTeX sets with no package: accented letters, quotation marks and dashes.
_FOREIGN = re.compile("[^\n -~¡-ª¬-º¼-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĴ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-ž–—‘’“”†…€]")
# Greek letters are mathematical symbols, except in a word, which an accent gives away.
_GREEK_WORD = re.compile("([Α-Ωα-ω]*[Ά-ΐΪ-ΰϊ-ώἀ-ῼ][Ά-ώἀ-ῼ]*)")
# The dagger of text comes from a font that many installations have only as bitmaps.
_SIGNS = str.maketrans({"†": r"\ensuremath{\dagger}", "√": r"\ensuremath{\surd}"})
_EAST_ASIAN = {"Hani", "Hira", "Kana", "Hang", "Bopo"}
_IN_DEJAVU = {"Latn", "Grek", "Cyrl", "Zyyy", "Zinh", "Zzzz"}

_DOCUMENT = r"""%s\documentclass[tikz]{standalone}
\usepackage{amsmath}
%s\begin{document}
%s\end{document}
"""
_FONTS = r"""\usepackage{iftex}\RequireLuaTeX
\usepackage{fontspec}
%% What the main font lacks comes from the first fallback that has it. A character that none has is an error.
\tracinglostchars=3
\def\fallbacks{}
\newcommand\fallback[2][dflt]{\IfFontExistsTF{#2}{\edef\fallbacks{\fallbacks'#2:mode=harf;script=#1;',}}{}}
%s
\directlua{luaotfload.add_fallback('others', {\fallbacks})}
\setmainfont{Latin Modern Roman}[Ligatures=TeXOff, RawFeature={fallback=others}]
"""
_RIGHT_TO_LEFT = "\\usepackage[english, bidi=basic, layout=graphics]{babel}\n"


def source(run: Run) -> str:
    """Return the LaTeX that sets a run."""
    if run.style == "math":
        return f"${run.text}$"
    pieces = (piece if at % 2 else escape(piece) for at, piece in enumerate(_GREEK_WORD.split(run.text)))
    return _RUNS.get(run.style, "%s") % "".join(pieces).translate(_SIGNS)


def foreign(latex: str) -> str:
    """Return the characters for which a source needs LuaLaTeX."""
    return "".join(sorted(set(_FOREIGN.findall(latex))))


def document(body: str) -> str:
    """Return a document that holds this alone."""
    if not (characters := foreign(body)):
        return _DOCUMENT % ("", "", body)
    preamble = _FONTS % "\n".join(_fallbacks(characters))
    if any(unicodedata.bidirectional(character) in ("R", "AL") for character in characters):
        preamble += _RIGHT_TO_LEFT
    return _DOCUMENT % ("% !TEX program = lualatex\n", preamble, body)


def _fallbacks(characters: str) -> Iterator[str]:
    """Name fonts by script, and not by what is installed, so that the file is the same everywhere.

    Letters join and reorder only in a font that is told their script.
    """
    from fontTools.unicodedata import ot_tags_from_script, script, script_name

    scripts = set(map(script, characters))
    for code in sorted(scripts - _EAST_ASIAN - _IN_DEJAVU):
        for family in "Serif", "Sans":
            yield rf"\fallback[{ot_tags_from_script(code)[0]}]{{Noto {family} {script_name(code)}}}"
    yield r"\fallback{DejaVu Serif}"
    yield rf"\fallback{'[arab]' * ('Arab' in scripts)}{{DejaVu Sans}}"
    if any(unicodedata.east_asian_width(character) in "WF" for character in characters):
        yield from (r"\fallback{Noto Serif CJK SC}", r"\fallback{Noto Sans CJK SC}")
    if any(unicodedata.category(character) == "So" for character in characters):
        yield r"\fallback{Noto Color Emoji}"
