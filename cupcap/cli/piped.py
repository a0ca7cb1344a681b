"""Handing a sentence down a pipe beside its diagram, so that a piped command gives what the direct one does.

`draw` and `simplify` show the textbook's expansion, with matrices for adjectives and cubes for verbs of two objects.
A model expands in its own way, and by its own composition if none is named.
"""

from __future__ import annotations

import json

import cupcap
from cupcap.cli.options import ModelOptions, Setup
from cupcap.diagrams.diagram import Diagram

SHOWN = "copy-subject"
"""The composition that `simplify` shows if none is named."""


def source_fields(setup: Setup, parsed: Diagram, expanded: Diagram) -> dict[str, object]:
    """Return what an expanded diagram's line says of where it came from."""
    if expanded is parsed or setup.vectors or setup.folder:
        return {}
    return {"composition": setup.composition, "sentence": json.loads(parsed.to_json())}


def for_model(setup: ModelOptions, line: str) -> Diagram:
    """Read a line as the sentence that it came from, unless rules or an editor have changed what it means."""
    diagram, fields = Diagram.from_json(line), json.loads(line)
    if not isinstance(fields.get("sentence"), dict):
        return diagram
    sentence, named = Diagram.from_json(json.dumps(fields["sentence"])), fields.get("composition")
    if not cupcap.equivalent(cupcap.expand(sentence, named or SHOWN), diagram):
        return diagram
    return sentence if named is None else setup.model.expand(sentence, named)
