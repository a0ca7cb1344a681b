"""A sentence under the default composition, on one screen and in plain names."""

from collections import Counter

import cupcap
from cupcap.cli.output.diagram_output import sketch
from cupcap.cli.output.sections import report, section
from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator, Spider, Word
from cupcap.diagrams.traversal import substitute
from cupcap.diagrams.types import UNIT, Ty
from cupcap.grammar.pregroup.lexicon import Lexicon
from cupcap.grammar.pregroup.reduction_steps import reduction_steps
from cupcap.rewrite.derivation import Derivation
from cupcap.semantics.composing import default

_MARKS = {default.HEAD: "°", default.SLOTS["subject"]: "ˢ", default.SLOTS["object"]: "ᵒ"}


def plainly(expanded: Diagram) -> Diagram:
    """Name a word's factors by marks in place of roles, and its link in capitals, as any other link is."""

    def renamed(node: Generator) -> Box | None:
        if not isinstance(node, Box):
            return None
        stem = node.stem.upper() if node.role == default.PREPOSITION else node.stem
        return node.replace(name=stem + _MARKS.get(node.role or "", ""), role=None)

    return substitute(expanded, renamed)


def overview(parsed: Diagram, lexicon: Lexicon | None, derivation: Derivation) -> str:
    """Give the types, one word's wiring, the steps and the normal form of a derivation that is named `plainly`."""
    types = "   ".join(f"{box.name}: {box.cod}" for box in parsed.boxes if isinstance(box, Word))
    steps = reduction_steps(parsed, lexicon)
    reduction = [f"Reduction: {steps[0]} ≤ {steps[-1][2:]}"] if len(steps) > 1 else []
    normal = Diagram.from_net(derivation.result.net._replace(origins=[]))
    return report(
        section("Types", "\n".join([types, sketch(parsed), *reduction])),
        _wiring(parsed),
        section("Steps", _steps(derivation)),
        section("Normal form", f"{sketch(normal, types=False)}\n{_legend(normal)}".rstrip()),
    )


def _wiring(parsed: Diagram) -> str:
    """Draw the simplest word that adds one phrase to another, with its arguments as inputs."""
    wired = [(word, default.wiring(word)) for word in parsed.boxes if isinstance(word, Word)]
    linking = [(word, image) for word, image in wired if image and any(box.dom for box in image.boxes)]
    if not linking:
        return ""
    word, image = min(linking, key=lambda pair: len(pair[1].cod) + len(pair[1].boxes))
    strands = image.cod
    ins, outs = ([at for at, wire in enumerate(strands) if wire.z % 2 == odd] for odd in (1, 0))
    parts: list[Part] = [(plainly(image), [], range(len(strands)))]
    parts += [(Spider.between(strands[at] @ strands[at].base, UNIT), [at, ~at], []) for at in ins]
    bent = Diagram.wired(Ty.join(strands[at].base for at in ins[::-1]), [~at for at in ins[::-1]], parts, outs)
    adder = next(box.name for box in bent.boxes if box.dom and box.name != default.SHARE.name)
    note = f"The wire k₄ carries a phrase, in each coordinate of n. {adder} adds one phrase to another."
    return section(f'Wiring of "{word.name}"', f"{sketch(cupcap.normalize(bent))}\n{note}")


def _steps(derivation: Derivation) -> str:
    counts, places = Counter(step.rule for step in derivation), {step.rule: step.place for step in [*derivation][::-1]}
    return "\n".join(f"{count} × {rule}, such as {places[rule]}" for rule, count in counts.items())


def _legend(normal: Diagram) -> str:
    """Explain the first noun that a verb weighs, and the first that none does."""
    boxes = [(box.label, legs) for box, legs in zip(normal.wiring.boxes, normal.wiring.shape.legs, strict=True) if legs]
    slots = {legs[-1]: name for name, legs in boxes if name.endswith(("ˢ", "ᵒ"))}
    heads = [(name, slots.get(legs[0])) for name, legs in boxes if name.endswith("°")]
    weighed = [
        f"{slot} weighs an argument by how well its noun, {head}, suits the verb." for head, slot in heads if slot
    ]
    spare = [f"Nothing weighs {head}, which sums to 1." for head, slot in heads if not slot]
    return " ".join(weighed[:1] + spare[:1])
