"""The workbench as a widget."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING

from cupcap.diagrams.diagram import Diagram
from cupcap.errors import DiagramError, import_extra
from cupcap.rewrite.rules.rule import Rule, require_rules
from cupcap.rewrite.theories.theory import Theory
from cupcap.workbench.bench import Bench
from cupcap.workbench.materials import Materials
from cupcap.workbench.work import SentenceChoices, Work, require_limits

if TYPE_CHECKING:
    from cupcap.grammar.parsing import Words
    from cupcap.semantics.models.model import Model
    from cupcap.workbench.notebook_view import NotebookView


def widget(
    thing: str | Diagram | Theory | None = None,
    rules: Iterable[Rule] | None = None,
    *,
    lexicon: Words | None = None,
    model: Model | None = None,
) -> NotebookView:
    """Show the workbench in Jupyter, on a sentence, a diagram to rewrite by `rules`, or a theory to prove.

    The widget's `derivation` is the steps that have been clicked so far, and its `work` is all of its state, as JSON.
    It needs the `workbench` extra.

    >>> from cupcap import Cap, Cup, Ty
    >>> n = Ty("n")
    >>> view = widget(n @ Cap(n.r, n) >> Cup(n, n.r) @ n)
    >>> len(view.derivation)
    0
    """
    import_extra("anywidget", "workbench")
    from cupcap.workbench.notebook_view import NotebookView

    paths = {name: "" for name, given in (("lexicon", lexicon), ("model", model)) if given is not None}
    materials = Materials(rules=require_rules("widget", rules, True), lexicon=lexicon, model=model, paths=paths)
    if isinstance(thing, str):
        work = Work(job="sentence", sentence=SentenceChoices(thing))
    elif isinstance(thing, Diagram):
        work, materials.diagrams = Work(job="rewrite", diagram="diagram"), {"diagram": thing}
    elif isinstance(thing, Theory):
        work, materials.theories = Work(job="proof", theory=thing.name), thing.texts
    elif thing is None:
        work = Work()
    else:
        raise DiagramError(f"A widget shows a sentence, a diagram or a theory, not a {type(thing).__name__}.")
    require_limits(work)
    return NotebookView(Bench(materials), asdict(work))
