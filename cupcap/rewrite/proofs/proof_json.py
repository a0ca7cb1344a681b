"""Proof JSON, as docs/rewriting.md specifies it."""

import json
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.parameters import checked_values
from cupcap.diagrams.storage.json_values import read_value, write_value
from cupcap.errors import DiagramError, FileError
from cupcap.rewrite.derivation import Derivation, Step, Use
from cupcap.rewrite.proofs.stated_step import LAWS, StatedStep
from cupcap.rewrite.rules.rule import Rule, stated

FORMAT = "cupcap-proof"
VERSION = 1


def to_json(proof: Derivation) -> str:
    """Write a proof. Each rule is written once, the way round that it was given."""
    numbers: dict[Rule, int] = {}
    steps = []
    for step in proof:
        fields = {"rule": step.rule, "backwards": step.backwards, "diagram": _written(step.diagram)}
        if use := step.use:
            rule = use.rule.reverse() if use.rule.backwards else use.rule
            fields |= {"equation": numbers.setdefault(rule, len(numbers)), "context": _written(use.context)}
            fields |= {"values": write_value(use.values), "counts": dict(use.counts)}
        steps.append(fields)
    rules = [{"name": r.name, "lhs": _written(r.lhs), "rhs": _written(r.rhs), "convex": r.convex} for r in numbers]
    document = {"format": FORMAT, "version": VERSION, "rules": rules, "start": _written(proof.start), "steps": steps}
    return json.dumps(document, ensure_ascii=False)


def _written(diagram: Diagram) -> Any:
    return json.loads(diagram.to_json())


def from_json(text: str | bytes) -> tuple[Diagram, list[Step]]:
    """Read a proof's start and its steps."""
    if not isinstance(text, str | bytes):
        raise FileError(f"from_json needs the JSON text, but it was given a {type(text).__name__}.")
    try:
        document = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except (ValueError, RecursionError) as error:
        raise FileError(f"This is not valid JSON: {error}.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise FileError(f'This JSON is not a cupcap proof: it lacks "format": "{FORMAT}".')
    if (version := document.get("version")) != VERSION:
        advice = " Upgrade cupcap to open it." if isinstance(version, int) and version > VERSION else ""
        raise FileError(f"This proof has format version {version!r}, and this cupcap reads version {VERSION}.{advice}")
    try:
        rules = [_rule(fields) for fields in _field(document, "rules", list)]
        start = _diagram(document, "start")
        steps: list[Step] = []
        for fields in _field(document, "steps", list):
            steps.append(_step(fields, steps[-1].diagram if steps else start, rules))
    except DiagramError as error:
        raise FileError(f"This proof's JSON is damaged. {error}") from None
    return start, steps


def _rule(fields: Any) -> Rule:
    sides = _diagram(fields, "lhs"), _diagram(fields, "rhs")
    return stated(_field(fields, "name", str), *sides, _field(fields, "convex", bool))


def _step(fields: Any, before: Diagram, rules: list[Rule]) -> Step:
    name, backwards, after = _field(fields, "rule", str), _field(fields, "backwards", bool), _diagram(fields, "diagram")
    if "equation" not in fields:
        if name not in LAWS:
            raise DiagramError(f'A step by "{name}", which is no law, needs an "equation".')
        return StatedStep(before, after, name, backwards)
    number = _field(fields, "equation", int)
    if not (0 <= number < len(rules) and rules[number].name == name):
        raise DiagramError(f'A step by "{name}" has the "equation" {number}, but that is no rule of this name.')
    pairs = read_value(_field(fields, "values", list))
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 and hasattr(pair[0], "is_Symbol") for pair in pairs):
        raise DiagramError('"values" must be a list of pairs, each a symbol and its value.')
    values, counts = tuple(checked_values(dict(pairs)).items()), tuple(_field(fields, "counts", dict).items())
    use = Use(rules[number], _diagram(fields, "context"), values, counts)
    return StatedStep(before, after, use.reverse() if backwards else use)


def _diagram(fields: Any, name: str) -> Diagram:
    return Diagram.from_json(json.dumps(_field(fields, name, dict)))


def _field(fields: Any, name: str, cls: type) -> Any:
    if not isinstance(fields, dict) or type(value := fields.get(name)) is not cls:
        raise DiagramError(f'"{name}" is missing, or is not a {cls.__name__}.')
    return value
