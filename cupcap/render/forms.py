"""The form in which a node is drawn: that of its style, or else of its outline."""

from cupcap.diagrams.generators import Generator
from cupcap.errors import DiagramError
from cupcap.render.styles import MARKS, SHAPES, Style

# The form of each outline that a generator may have.
_FORMS = {outline: outline for outline in (*SHAPES, "frame", "sum", "scalar", "cup", "cap", "swap")}
_FORMS |= {"discard": "ground", "measure": "meter"}


def pure(node: Generator) -> Generator:
    """Return the node that a doubled one is drawn as, with thicker lines."""
    while node.outline == "doubled":
        node = node.pure  # type: ignore[attr-defined]
    return node


def form_of(node: Generator, style: Style) -> str:
    """Return a node's form. A node that holds diagrams is a frame whatever its style, so that they are seen."""
    if node.outline not in _FORMS:
        raise DiagramError(
            f'A node of kind "{node.kind}" cannot be drawn, since its outline {node.outline!r} is not known. '
            f"The outlines are {', '.join(_FORMS)}."
        )
    if node.depth:
        return "frame"
    is_one_sided = bool(node.n_in) != bool(node.n_out)
    if not style.shape or node.outline == "scalar":
        if node.outline == "box":
            return "triangle" if is_one_sided else "box"
        if node.outline == "measure" and not node.dom[0].is_doubled:
            return "dot"
    form = _FORMS["scalar" if node.outline == "scalar" else style.shape or node.outline]
    needs = {
        "ket": (is_one_sided, "either inputs or outputs"),
        "ground": (is_one_sided, "either inputs or outputs"),
        "triangle": (min(node.n_in, node.n_out) <= 1, "one wire at most at its apex"),
        "gate": (node.n_in == node.n_out > 0, "an output for each input"),
    }
    fits, what = needs.get(form, (True, ""))
    if not fits:
        raise DiagramError(
            f'"{node.label}" has {node.n_in} inputs and {node.n_out} outputs, so it cannot be drawn as a {form}, '
            f"which has {what}."
        )
    return form


def marks_of(gate: Generator, style: Style) -> tuple[str, ...]:
    """Return what a gate has on each of its wires."""
    marks = style.marks or tuple(getattr(gate, "marks", ())) or ("box",) * gate.n_in
    if len(marks) != gate.n_in or not set(MARKS).issuperset(marks) or set(marks) == {"wire"}:
        raise DiagramError(
            f'The gate "{gate.label}" needs a mark for each of its {gate.n_in} wires, out of {", ".join(MARKS)}, '
            f"and not all wire, but it has: {' '.join(map(str, marks))}."
        )
    return marks
