"""The built-in English parser: raw text to sentences, tokens, lemmas and dependency trees."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cupcap.grammar.english.breaks import sentences
    from cupcap.grammar.english.texts import alternatives, analyse
    from cupcap.grammar.english.tokens import tokenise

__all__ = ["alternatives", "analyse", "sentences", "tokenise"]

_MODULES = {"alternatives": "texts", "analyse": "texts", "sentences": "breaks", "tokenise": "tokens"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
