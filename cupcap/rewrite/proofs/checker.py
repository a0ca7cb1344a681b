"""What a proof is trusted on. It neither matches nor searches: it fills a context's hole, and compares by the laws."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Generator
from cupcap.diagrams.parameters import is_symbolic
from cupcap.diagrams.traversal import nested, postorder, substitute
from cupcap.rewrite.derivation import Derivation, Use
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.rules.occurrences import hole


def fault(before: Diagram, after: Diagram, use: Use | None) -> str | None:
    """Say what is wrong with a step, if anything. Without a `use` of a rule, the laws must be enough."""
    if use is None:
        return None if equivalent(before, after) else "its two diagrams are not equal by the laws"
    rule = use.rule.instance(dict(use.values), dict(use.counts))
    gap = hole(rule.lhs.dom, rule.lhs.cod)
    if gap not in nested(use.context):
        return "its context has no hole for the rule"
    if not equivalent(before, _filled(use.context, gap, rule.lhs)):
        return "the diagram before it is not the rule's left side in its context"
    if not equivalent(after, _filled(use.context, gap, rule.rhs)):
        return "the diagram after it is not the rule's right side in its context"
    parts = [use.context, *[part for node in nested(use.context) for part in node.inside]]
    if rule.convex and not all(_is_convex(part, gap) for part in parts):
        return "its match is not convex"
    return None


def division(proof: Derivation) -> tuple[int, str] | None:
    """Find a step that divides by what may be zero, unless the claim does too. What is proved holds for every value."""
    for number, step in enumerate(proof, 1):
        if (rule := step.equation) and rule.variables and (use := step.use):
            divisors = _divisors([use.context], [value for _, value in use.values])
            for divisor in sorted(divisors and divisors - _divisors([proof.start, proof.result]), key=str):
                return number, f"divides by {divisor}, which may be zero"
    return None


def _divisors(diagrams: list[Diagram], values: Iterable[Any] = ()) -> set[Any]:
    parts = [*diagrams, *[part for diagram in diagrams for node in nested(diagram) for part in node.inside]]
    numbers = [*values, *[part.wiring.scalar for part in parts]]
    numbers += [value for part in parts for box in part.wiring.boxes for value in box.parameters()]
    terms = (term for number in numbers if is_symbolic(number) for term in number.find(lambda each: each.is_Pow))
    return {term.base for term in terms if not term.exp.is_nonnegative and term.base.is_zero is not False}


def _filled(context: Diagram, gap: Generator, side: Diagram) -> Diagram:
    return substitute(context, lambda node: side if node.key == gap.key else None)


def _is_convex(context: Diagram, gap: Generator) -> bool:
    """Whether each wire at a hole runs from one output to one input, and none leads back to that hole."""
    shape, boxes = context.wiring.shape, context.wiring.boxes
    starts, ends = Counter(shape.inputs), Counter(shape.outputs)
    onward: defaultdict[int, list[int]] = defaultdict(list)
    for box, legs in zip(boxes, shape.legs, strict=True):
        ends.update(legs[: box.n_in])
        starts.update(legs[box.n_in :])
        for joined in legs[: box.n_in]:
            onward[joined] += legs[box.n_in :]
    return all(
        all(starts[joined] == ends[joined] == 1 for joined in legs)
        and set(legs[: gap.n_in]).isdisjoint(postorder(legs[gap.n_in :], onward.__getitem__))
        for box, legs in zip(boxes, shape.legs, strict=True)
        if box.key == gap.key
    )
