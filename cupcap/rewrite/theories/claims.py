"""What a theory's file claims, in either syntax: axioms, and theorems with the links of their chains."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.rewrite.rules.rule import Rule, stated


class Citation(NamedTuple):
    """A rule's name, and which way it is used."""

    name: str
    backwards: bool = False


class Reason(NamedTuple):
    """What follows `by`: one use of a rule, any number of uses of several, or nothing but the built-in laws."""

    tactic: Literal["rule", "simp", "refl", "none"]
    cited: tuple[Citation, ...] = ()
    unfolds: bool = True
    """Whether `simp` also unfolds every definition."""

    def flipped(self) -> Reason:
        """Return the reason for the same step read upwards."""
        if self.tactic != "rule":
            return self
        return self._replace(cited=tuple(Citation(name, not backwards) for name, backwards in self.cited))


NO_REASON = Reason("none")


class ChainLink(NamedTuple):
    """One written step. It takes a side of the goal to `term`, or, without one, to wherever its reason leads."""

    line: int
    reason: Reason
    term: Diagram | None = None
    text: str = "?"
    side: Literal["left", "right", "goal"] = "left"
    one_way: bool = False


@dataclass(eq=False)
class Axiom:
    """An equation that a file assumes, or that unfolds a definition. With `one_way` it is an inequality of Chyp's."""

    name: str
    lhs: Diagram
    rhs: Diagram
    file: str
    line: int
    one_way: bool = False
    convex: bool = False

    @cached_property
    def rule(self) -> Rule:
        """The equation as a rule."""
        return Rule(self.name, self.lhs, self.rhs, self.convex)


@dataclass(eq=False, kw_only=True)
class Theorem(Axiom):
    """An equation to be proved, with whatever steps its file gives."""

    links: tuple[ChainLink, ...]
    span: slice
    """Where it is in the text of its file."""
    texts: tuple[str, str]
    """Its sides as they are written."""
    is_imported: bool
    is_chain: bool = True
    """False for Chyp's `theorem`, which its release 0.5.2 cannot read."""
    is_converse: bool = False
    """Whether it is Chyp's proof that the inequality of the same name holds the other way too."""

    @property
    def title(self) -> str:
        """Its name as the file writes it."""
        return f"-{self.name}" if self.is_converse else self.name

    @property
    def ends_in_hole(self) -> bool:
        """Whether its right side is left for its last step to find, so that `rhs` only has the right type."""
        return self.texts[1] == "?"

    @cached_property
    def rule(self) -> Rule:
        """The equation as a rule, whether or not it holds. Unlike an axiom's, its left side may be a number."""
        return stated(self.name, self.lhs, self.rhs, self.convex)
