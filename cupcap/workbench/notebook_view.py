"""The widget's class. The page's messages reach the same bench as in a browser, through the kernel."""

import re
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from traitlets import Dict

from cupcap.errors import CupcapError
from cupcap.rewrite.derivation import Derivation
from cupcap.workbench.bench import Bench
from cupcap.workbench.work import read_work

_STATIC = Path(__file__).with_name("static")
_IMPORT = re.compile(r'^import .* from "\./(.*)";\n', re.MULTILINE)


def _joined(name: str, seen: set[str]) -> str:
    """A widget is one module, so each import is replaced by its file. No two of those define the same name."""
    if name in seen:
        return ""
    seen.add(name)
    return _IMPORT.sub(lambda found: _joined(found[1], seen), (_STATIC / name).read_text(encoding="utf-8"))


class NotebookView(AnyWidget):  # type: ignore[misc]
    """What `widget` returns."""

    _esm = _joined("widget.js", set())
    work = Dict().tag(sync=True)
    """All that was done. Keep it as JSON, and assign it to a later widget to go on from there."""
    sheet = Dict({"css": (_STATIC / "style.css").read_text(encoding="utf-8")}).tag(sync=True)

    def __init__(self, bench: Bench, work: dict[str, Any]) -> None:
        super().__init__(work=work)
        self._bench = bench
        self.on_msg(self._answer)

    @property
    def derivation(self) -> Derivation:
        """The steps taken by hand. On the tab for proofs it is a `Proof`, which is whole once the sides have met."""
        return self._bench.derivation(read_work(self.work))

    def _answer(self, _: object, message: dict[str, Any], __: object) -> None:
        answer: dict[str, Any] = {"error": "cupcap failed at this. The kernel's log says why."}
        try:
            answer = {"reply": self._bench.answer(message["request"])}
        except CupcapError as error:
            answer = {"error": str(error)}
        finally:
            self.send({"id": message["id"], **answer})
        if "work" in answer.get("reply", {}):
            self.work = answer["reply"]["work"]
