"""A cache that is bounded by the size of what it holds, and not by its count."""

from collections import OrderedDict
from collections.abc import Hashable
from threading import Lock
from typing import Any


class RecentValues:
    """The values that were used last, as many as have sizes that add up to `room`.

    >>> recent = RecentValues(5)
    >>> recent.put("a", 1, size=2), recent.put("b", 2, size=2), recent.get("a"), recent.put("c", 3, size=3)
    (None, None, 1, None)
    >>> [recent.get(key) for key in "abc"]
    [1, None, 3]
    """

    def __init__(self, room: int) -> None:
        self._room, self._lock = room, Lock()
        self._held: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()

    def get(self, key: Hashable, default: Any = None) -> Any:
        """Return a key's value, which is then the last to be dropped."""
        with self._lock:
            if (found := self._held.get(key)) is None:
                return default
            self._held.move_to_end(key)
            return found[0]

    def put(self, key: Hashable, value: Any, size: int) -> None:
        """Keep a value, and drop the oldest until all fit."""
        with self._lock:
            self._room += self._held.pop(key, (None, 0))[1] - size
            self._held[key] = value, size
            while self._room < 0:
                self._room += self._held.popitem(last=False)[1][1]
