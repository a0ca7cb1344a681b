"""A composition as a model applies it: with vectors for modifiers, and leaving alone what is already expanded."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Generator, Spider, Word
from cupcap.diagrams.traversal import substitute
from cupcap.errors import DiagramError, TensorError
from cupcap.grammar.wirings import restyled
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.semantics.composing.default import READ
from cupcap.semantics.composing.expansion import Composition
from cupcap.semantics.composing.linked import linked
from cupcap.semantics.composing.plain_boxes import is_plain, linear
from cupcap.semantics.composing.verbs import n, one_space
from cupcap.semantics.compositions import VERB_MODELS, Choice, canonical, configure, look_up
from cupcap.semantics.sources import SOURCES


@dataclass(frozen=True)
class ModelComposition(Composition):
    """A composition that was asked for or, if not `is_asked`, a model's own, which gives way to a diagram's."""

    is_asked: bool = True

    def resumed(self, expanded: Diagram) -> Diagram:
        """Put a vector on a spider where `expand` gave a modifier the tensor of its type, which no model has."""
        return substitute(super().resumed(expanded) if self.is_asked else expanded, _as_vector)

    def _expanded(self, diagram: Diagram, merge: bool) -> Diagram:
        """Leave a diagram of the model's tensors as it is, in place of reading them as loose words."""
        reads_words = self.wirings is None or self.strands is not None
        if reads_words and any(box.role and box.role in SOURCES for box in diagram.boxes):
            return diagram
        return super()._expanded(diagram, merge)


@dataclass(frozen=True)
class LinkedComposition(ModelComposition):
    """A verb model with links. Its `plain` wiring takes what has nothing to link, and what is more than words."""

    plain: ModelComposition = field(default_factory=ModelComposition)

    def for_sentence(self, sentence: Diagram) -> Composition:
        """Return the composition whose wirings a sentence gets: this one, or the plain one."""
        return self.plain if self._linked(sentence, merge=True) is None else self

    def _expanded(self, diagram: Diagram, merge: bool) -> Diagram:
        expanded = self._linked(diagram, merge)
        return self.plain._expanded(self.prepared(diagram), merge) if expanded is None else expanded

    def _linked(self, diagram: Diagram, merge: bool) -> Diagram | None:
        if any(box.role and box.role in SOURCES for box in diagram.boxes):
            return None
        with suppress(DiagramError):
            expanded = linear(lambda term: Composition._expanded(self, term, merge))(diagram)
            if READ in expanded.boxes or not equivalent(expanded, self.plain._expanded(self.prepared(diagram), merge)):
                return expanded
        return None


def for_model(choice: Choice | None, links: bool = False) -> ModelComposition:
    """Look up the composition that a model was asked for. With `links`, a verb model links the other words."""
    if links and choice and look_up(choice) in VERB_MODELS:
        plain = for_model(choice)
        return LinkedComposition(**vars(linked(plain)), plain=plain)
    is_asked = not (choice is None or (isinstance(choice, str) and canonical(choice) == "default"))
    chosen = configure(choice if choice and is_asked else "default", "vectors", cubes=False)
    wirings = chosen.wirings if chosen.wirings is None or chosen.strands else (_tensor_word, *chosen.wirings)
    return replace(ModelComposition(**vars(chosen), is_asked=is_asked), wirings=wirings)


def _as_vector(node: Generator) -> Diagram | None:
    legs = node.n_in + node.n_out
    if legs < 2 or not is_plain(node) or node.sides or node.is_dagger or not node.expanded_by:
        return None
    if node.role == "verb" and legs > 2:
        raise TensorError(
            f'"{node.name}" was expanded to a cube, and a model has only matrices. Expand it with the model.'
        )
    if one_space(node.cod) != node.cod or (node.role is not None and node.role in SOURCES):
        return None
    if isinstance(node, Word) and (node.role is None or node.arguments):
        return restyled(node, n).noting(node.expanded_by) >> Spider.between(n, node.cod)
    if node.role == "negation":
        return Word(node.name, n).noting(node.expanded_by) @ node.dom >> Spider.between(n @ node.dom, node.cod)
    return Spider.between(node.dom, node.cod) if node.role == "possession" else None


def _tensor_word(word: Word) -> Word | None:
    """The wiring that leaves a word as it is if its role makes it one of the model's tensors."""
    return word if word.role is not None and word.role in SOURCES else None
