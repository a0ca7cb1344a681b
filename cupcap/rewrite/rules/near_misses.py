"""Saying why a rule misses a box that prints like its own: expanding a word gave that box a role."""

import warnings
from inspect import currentframe
from itertools import takewhile
from traceback import walk_stack

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box


def warn_of_roles(name: str, side: Diagram, diagram: Diagram) -> None:
    """Warn if a rule looks for a box that an expanded diagram has only with a role."""
    net = diagram.net
    if not net.origins:
        return
    for wanted in side.wiring.boxes:
        if not isinstance(wanted, Box) or wanted.role is not None or wanted.depth:
            continue
        namesakes = [node for node in net.nodes if isinstance(node, Box) and node.name == wanted.name]
        alike = [node for node in namesakes if node.replace(role=None) == wanted]
        if alike and wanted not in alike:
            warnings.warn(
                f'The rule "{name}" does not match "{wanted}", which has the role "{alike[0].role}" in this diagram.'
                f' Give the rule {alike[0]!r}, which a rule file declares as "{wanted.name} ({alike[0].role})".',
                stacklevel=_callers_level(),
            )
            return


def _callers_level() -> int:
    """Count the frames up to the user's own line. Python shows a warning once for each line that it is put down to."""
    inside = takewhile(
        lambda entry: entry[0].f_globals.get("__name__", "").startswith("cupcap."), walk_stack(currentframe())
    )
    return len([*inside])
