"""What a composition is, and how it turns a sentence into a diagram of the tensors that it needs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Generator, Spider, Sum, Word
from cupcap.diagrams.traversal import nested, once
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, DiagramError
from cupcap.grammar.pregroup.order import is_coercion
from cupcap.grammar.reading import with_passives
from cupcap.grammar.roles.heads import is_clause
from cupcap.grammar.roles.valency import is_verb, valency
from cupcap.grammar.roles.word_classes import for_copying
from cupcap.grammar.wirings import WordWiring, first_wiring, is_coordinator
from cupcap.semantics.composing.default import coercion
from cupcap.semantics.composing.expanded import expanders, marked, require_expanded_by
from cupcap.semantics.composing.plain_boxes import is_plain
from cupcap.semantics.composing.strands import Wired, wire_evenly, wire_in
from cupcap.semantics.composing.verbs import one_space


@dataclass(frozen=True)
class Composition:
    """A way to compose: each word goes to the first of `wirings` that applies, and then `construct` does the rest.

    A word that no wiring takes stays a tensor of its type, and so does a factor, or a word with parameters or data.
    Every wire becomes `n` (Eq 7) or its `strands`, unless `wirings` is `None`, which hands `construct` the sentence
    as it is.

    >>> from cupcap import Ty, expand
    >>> halved = Composition(construct=lambda sentence: 0.5 * sentence)
    >>> expand(Word("owls", Ty("n")), halved) == 0.5 * Word("owls", Ty("n"))
    True
    """

    wirings: tuple[WordWiring, ...] | None = ()
    construct: Callable[[Diagram], Diagram] | None = None
    reads_name: Callable[[Word], bool] | None = None
    """Says of which words `construct` reads the name or lemma, beyond copying it to the boxes that it makes.

    A model then constructs once for all the sentences that differ only in other words. `None` promises nothing.
    """
    name: str = "custom"
    """What the boxes that it makes say in their `expanded_by`. An entry of `COMPOSITIONS` goes by its key."""
    strands: Callable[[Ty], Ty] | None = None
    """What becomes of types, if not `n`. The wirings then give those types, and a node that none takes is refused."""

    def __post_init__(self) -> None:
        if self.wirings is not None:
            object.__setattr__(self, "wirings", checked_wirings(self.wirings))

    def __call__(self, diagram: Diagram, merge: bool = False) -> Diagram:
        """Expand a diagram, unless it is expanded. With `merge`, the pieces of a text are multiplied together."""
        return self.resumed(diagram) if expanders(diagram) else marked(self._expanded(diagram, merge), self.name)

    def unmarked(self, diagram: Diagram, merge: bool = False) -> Diagram:
        """Do the same without the notes, which a diagram that is evaluated at once does not need."""
        return self.resumed(diagram) if expanders(diagram) else self._expanded(diagram, merge)

    def resumed(self, expanded: Diagram) -> Diagram:
        """Return what becomes of a diagram that is already expanded."""
        require_expanded_by(expanded, self.name)
        return expanded

    def _expanded(self, diagram: Diagram, merge: bool) -> Diagram:
        if self.wirings is not None:
            diagram = self._wire_all(diagram, merge)
        return self.finish(diagram)

    def finish(self, diagram: Diagram) -> Diagram:
        """Apply the construction, if there is one, to a diagram whose words are wired."""
        if self.construct is not None:
            require_diagrams(
                "A composition's construction must give a diagram: expand", diagram := self.construct(diagram)
            )
        return diagram

    def prepared(self, sentence: Diagram) -> Diagram:
        """Return a sentence as it is to be wired. Strands go by logical roles, which a lexicon does not list."""
        return sentence if self.strands is None else with_passives(sentence)

    def wire(self, node: Generator) -> Wired:
        """Return what takes the place of one word, or of any other node that is no routing."""
        if self.strands is None:
            return self._wire_word(node) if isinstance(node, Word) else _wire_node(node)
        if is_plain(node) and isinstance(node, Word) and node.cod and not (node.sides or node.is_conjugate):
            image = first_wiring(self.wirings or (), node)
        else:
            image = Functor(self.strands)(node) if isinstance(node, Sum) else coercion(node, self.strands)
        return Wired(node if image is None else image, 0)

    def assemble(self, diagram: Diagram, wired: Sequence[Wired], merge: bool = False) -> Diagram:
        """Put each of `wired` in the place of one of `diagram.wiring.boxes`."""
        return wire_in(diagram, wired, merge) if self.strands is None else wire_evenly(diagram, wired, self.strands)

    def _wire_word(self, word: Word) -> Wired:
        if not word.cod:
            return Wired(word, 0)
        if word.is_conjugate:
            wired = self.wire(word.undaggered)
            return wired._replace(image=wired.image.conjugate())
        wirings = self.wirings if is_plain(word) and not word.sides else None
        image, head = first_wiring(wirings or (), word), valency(word).head
        if image is None or image is word:
            return Wired(_in_one_space(word), head, _carried(word))
        require_diagrams(f'The wiring of "{for_copying(word).name}"', image)
        image, ty = _in_one_space(image), one_space(word.cod)
        extra = len(image.cod) - len(ty)
        if image.dom or image.cod != (ty[:head] @ ty[head] ** (1 + extra) @ ty[head + 1 :] if extra > 0 else ty):
            raise DiagramError(
                f'"{word.name}" has type {word.cod}, so its wiring must be a state of type {ty}, '
                f"but it has type {image.dom} → {image.cod}."
            )
        return Wired(image, head, () if extra else _carried(word))

    def _wire_all(self, diagram: Diagram, merge: bool) -> Diagram:
        @once
        def of_node(node: Generator) -> Wired:
            if isinstance(node, Word):
                return self.wire(node)
            # A sum is as wide as its terms turn out, where any other node keeps its own legs.
            if isinstance(node, Sum) and node.terms:
                return Wired(Sum(map(of_diagram, node.terms)), node.n_in)
            return self.wire(node.holding([*map(of_diagram, node.inside)]))

        def of_diagram(part: Diagram, merge: bool = False) -> Diagram:
            part = self.prepared(part)
            return self.assemble(part, [*map(of_node, part.wiring.boxes)], merge)

        return of_diagram(diagram, merge)


def checked_wirings(wirings: Iterable[WordWiring]) -> tuple[WordWiring, ...]:
    """Return a user's wirings as a tuple, or say what is wrong with them."""
    if isinstance(wirings, Iterable) and all(map(callable, listed := tuple(wirings))):
        return listed
    raise CupcapError("Wirings are a list of functions from a word to a diagram, or to None where they do not apply.")


def _wire_node(node: Generator) -> Wired:
    """A node that is no word keeps its tensor, except that a coercion does nothing where all types share a space."""
    if is_coercion(node):
        return Wired(Spider.between(one_space(node.dom), one_space(node.cod)), 1, (0, 1))
    return Wired(one_space(node), node.n_in if node.n_out else 0)


def _in_one_space(image: Diagram) -> Diagram:
    nodes = [image] if isinstance(image, Word) else nested(image)
    return image if all(_is_in_one_space(node.cod) for node in nodes) else one_space(image)


@lru_cache(maxsize=1 << 12)
def _is_in_one_space(ty: Ty) -> bool:
    return one_space(ty) == ty


def _carried(word: Word) -> tuple[int, ...]:
    """List the legs along which a word carries a clause: all the conjuncts, or else the one that it modifies."""
    if word.n_out == 1:
        return ()
    ty, legs = word.cod, valency(word)
    clauses = [leg for leg, wire in enumerate(ty) if is_clause(wire)]
    if len(clauses) < 2 or legs.head not in clauses or is_verb(word):
        return ()
    others = [] if is_coordinator(word) else sorted(set(clauses) & set(legs.own_inputs))[1:]
    return tuple(leg for leg in clauses if leg not in others)
