"""The kinds of node, by name. Each class enters itself, so the code that reads and builds diagrams imports none."""

from typing import Any

from cupcap.errors import DiagramError

KINDS: dict[str, Any] = {}


def register(kind: str, cls: type) -> None:
    """Enter a class under its kind. A class that is defined again, as in a notebook, takes its own place."""
    known = KINDS.get(kind, cls)
    if kind in ("input", "output") or (known.__module__, known.__qualname__) != (cls.__module__, cls.__qualname__):
        raise DiagramError(f"{cls.__name__} needs a kind of its own, and {kind!r} is taken.")
    KINDS[kind] = cls


def class_of(kind: object) -> Any:
    """Return the class of a kind that a file or a graph names."""
    if not isinstance(kind, str) or kind not in KINDS:
        raise DiagramError(
            f"There is no kind of node called {kind!r}. The kinds are {', '.join(sorted(KINDS))}. "
            "For one of your own, define its class first."
        )
    return KINDS[kind]
