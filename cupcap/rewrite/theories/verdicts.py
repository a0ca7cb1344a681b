"""What becomes of a theorem, and the chain in which its proof is written."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.rewrite.proofs.proof import Proof
from cupcap.rewrite.rules.rule import Rule
from cupcap.rewrite.theories.claims import NO_REASON, Citation, Reason

Status = Literal["proved", "found", "wrong", "open", "not found", "exhausted"]


class WrittenStep(NamedTuple):
    """A link of a chain. Its term is the file's own text where there is one."""

    term: Diagram | str
    reason: Reason = NO_REASON
    one_way: bool = False


@dataclass(frozen=True)
class Verdict:
    """What became of one theorem.

    >>> from cupcap import Theory
    >>> (verdict,) = Theory.parse("box f: n -> n\\nidle: f = n\\ntheorem twice: f >> f = n by idle").check()
    >>> verdict.name, verdict.holds, verdict.status, verdict.line, verdict.options
    ('twice', False, 'wrong', 3, ('f',))
    """

    name: str
    status: Status
    """`proved` by its own steps, or `found` by search; a step is `wrong`, or missing and so `open`; or the search has
    `not found` the missing steps, perhaps after it has `exhausted` all that the rules can reach."""
    line: int
    """That of the step that is wrong or missing, or else of the theorem."""
    reason: str = ""
    """Why it does not hold."""
    options: tuple[str, ...] = ()
    """What the rule of that step could have given."""
    proof: Proof | None = field(default=None, repr=False)
    chain: tuple[WrittenStep, ...] = field(default=(), repr=False)

    @property
    def holds(self) -> bool:
        """Whether the theorem has a proof, and so is a rule from here on."""
        return self.proof is not None

    def __str__(self) -> str:
        if self.proof is not None:
            steps = sum(step.equation is not None for step in self.proof)
            return f"{self.name}: {self.status}, in {steps:,} step{'s' * (steps != 1)}"
        options = "".join(f"\n    {option}" for option in self.options)
        return f"{self.name}: {self.status}, at line {self.line}. {self.reason}{options}"


class Stuck(Exception):
    """Ends the attempt at a theorem, with the makings of its verdict."""

    def __init__(self, status: Status, reason: str, options: Iterable[Diagram] = ()) -> None:
        self.status, self.reason, self.options = status, reason, options


def chain_of(proof: Proof, lemmas: Iterable[Rule] = ()) -> list[WrittenStep]:
    """List a proof's uses of rules as links. The built-in laws need no mention."""
    return [
        WrittenStep(
            step.diagram, Reason("simp" if step.equation in lemmas else "rule", (Citation(step.rule, step.backwards),))
        )
        for step in proof
        if step.equation is not None
    ]
