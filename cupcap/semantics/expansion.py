"""What a composition is, and how it turns a sentence into a diagram of the tensors that it needs."""

from collections.abc import Callable
from dataclasses import dataclass

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Box, Sum, Word
from cupcap.diagrams.structure import Spider
from cupcap.errors import DiagramError
from cupcap.grammar.order import COERCION
from cupcap.grammar.valency import is_clause, is_verb, valency
from cupcap.grammar.wirings import WordWiring, first_wiring, is_coordinator
from cupcap.semantics.strands import Wired, substitute
from cupcap.semantics.verbs import one_space


@dataclass(frozen=True)
class Composition:
    """A way to compose: each word goes to the first of `wirings` that applies, and then `construct` does the rest.

    A word that no wiring takes stays a tensor of its type. Every wire becomes `n` (Eq 7), unless `wirings` is `None`,
    which hands `construct` the sentence as it is.

    >>> from cupcap import Ty, expand
    >>> halved = Composition(construct=lambda sentence: 0.5 * sentence)
    >>> expand(Word("owls", Ty("n")), halved) == 0.5 * Word("owls", Ty("n"))
    True
    """

    wirings: tuple[WordWiring, ...] | None = ()
    construct: Callable[[Diagram], Diagram] | None = None
    anonymous: bool = False
    """A promise that `construct` does not read words' names, and keeps the lemma in each box that it makes of one.

    A model then constructs once for all the sentences of one shape.
    """

    def __call__(self, diagram: Diagram, merge: bool = False) -> Diagram:
        """Expand a diagram. With `merge`, the pieces of a text that is not one sentence are multiplied together."""
        if self.wirings is not None:
            diagram = self._wire_all(diagram, {}, merge)
        return self.finish(diagram)

    def finish(self, diagram: Diagram) -> Diagram:
        """Apply the construction, if there is one, to a diagram whose words are wired."""
        if self.construct is not None:
            require_diagrams(
                "A composition's construction must give a diagram: expand", diagram := self.construct(diagram)
            )
        return diagram

    def wire(self, word: Word) -> Wired:
        """Return what takes the place of one word."""
        if not word.cod:
            return Wired(word, 0)
        image, head = first_wiring(self.wirings or (), word), valency(word.cod).head
        if image is None:
            return Wired(_in_one_space(word), head, _carried(word))
        require_diagrams(f'The wiring of "{word.name}"', image)
        image, ty = _in_one_space(image), one_space(word.cod)
        extra = len(image.cod) - len(ty)
        if image.dom or extra < 0 or image.cod != ty[:head] @ ty[head] ** (1 + extra) @ ty[head + 1 :]:
            raise DiagramError(
                f'"{word.name}" has type {word.cod}, so its wiring must be a state of type {ty}, '
                f"but it has type {image.dom} → {image.cod}."
            )
        return Wired(image, head, () if extra else _carried(word))

    def _wire_all(self, diagram: Diagram, done: dict[int, Wired], merge: bool = False) -> Diagram:
        """`done` holds the nodes wired so far by `id`, which keeps shared sums shared."""
        for node in diagram.wiring.boxes:
            if id(node) in done:
                continue
            if isinstance(node, Word):
                done[id(node)] = self.wire(node)
            elif isinstance(node, Box):
                done[id(node)] = wire_box(node)
            else:
                terms = [self._wire_all(term, done) for term in node.terms]
                done[id(node)] = Wired(Sum(terms) if terms else one_space(node), node.n_in)
        return substitute(diagram, [done[id(node)] for node in diagram.wiring.boxes], merge)


def wire_box(box: Box) -> Wired:
    """A box that is no word keeps its tensor, except that a coercion does nothing where all types share a space."""
    if box.role == COERCION:
        return Wired(Spider.between(one_space(box.dom), one_space(box.cod)), 1, (0, 1))
    return Wired(one_space(box), box.n_in if box.n_out else 0)


def _in_one_space(image: Diagram) -> Diagram:
    wires = [image.cod, *(node.cod for node in image.net.nodes)]
    return image if all(one_space(ty) == ty for ty in wires) else one_space(image)


def _carried(word: Word) -> tuple[int, ...]:
    """List the legs along which a word carries a clause: all the conjuncts, or else the one that it modifies."""
    ty, legs = word.cod, valency(word.cod)
    clauses = [leg for leg in legs.arguments if is_clause(ty[leg])]
    if not clauses or not is_clause(ty[legs.head]) or is_verb(word):
        return ()
    return (legs.head, *clauses) if is_coordinator(word) else (legs.head, min(clauses))
