"""A search for a proof that runs while the page goes on being answered."""

from collections.abc import Sequence
from secrets import token_hex
from threading import Thread
from time import monotonic

from cupcap.diagrams.diagram import Diagram
from cupcap.errors import CupcapError
from cupcap.rewrite.proofs.best_first import SearchProgress
from cupcap.rewrite.proofs.proof import Proof
from cupcap.rewrite.proofs.proving import prove
from cupcap.rewrite.rules.rule import Rule

SEARCH_SECONDS = 120


class BackgroundSearch:
    """It starts at once. When `thread` has ended, the `outcome` is a proof or the reason why there is none."""

    def __init__(self, a: Diagram, b: Diagram, rules: Sequence[Rule]) -> None:
        self.name, self.ends, self.diagrams = token_hex(8), (a, b), 0
        self.outcome: Proof | str = "The search failed. The terminal says why."
        self._started, self._is_cancelled = monotonic(), False
        self.thread = Thread(target=self._run, args=[rules], daemon=True)
        self.thread.start()

    @property
    def seconds(self) -> float:
        """How long ago it started."""
        return monotonic() - self._started

    def cancel(self) -> None:
        """Stop it at its next report."""
        self._is_cancelled = True

    def _run(self, rules: Sequence[Rule]) -> None:
        try:
            self.outcome = prove(*self.ends, rules, SEARCH_SECONDS, progress=self._note)
        except (CupcapError, InterruptedError) as error:
            self.outcome = str(error)

    def _note(self, progress: SearchProgress) -> None:
        if self._is_cancelled:
            raise InterruptedError("The search was cancelled.")
        self.diagrams = progress.diagrams
