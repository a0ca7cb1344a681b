"""The table of compositions, and `expand`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Word
from cupcap.errors import CupcapError
from cupcap.grammar.reading import reads_name
from cupcap.grammar.wirings import (
    FUNCTION_WORDS,
    WITH_TENSORS,
    WordWiring,
    goes_by_name,
    is_alternative,
    modifier,
    negation,
    possessive_pronoun,
)
from cupcap.semantics.composing import baselines, clauses, default, verbs
from cupcap.semantics.composing.expansion import Composition, checked_wirings
from cupcap.semantics.composing.holistic import holistic
from cupcap.semantics.composing.learnt import Learnt
from cupcap.semantics.composing.modifiers import copula, on_a_spider, plain_possessive
from cupcap.semantics.composing.verbs import Verbs

Choice = str | Composition | Callable[[Diagram], Diagram]
"""A composition's name, a `Composition`, or any function from a sentence's diagram to the diagram to evaluate."""


_AS_VECTORS: dict[WordWiring, WordWiring] = {
    possessive_pronoun: plain_possessive,
    clauses.possessive_clause: clauses.plain_possessive_clause,
}


def _never(word: Word) -> bool:
    return False


def _is_grammatical(word: Word) -> bool:
    return reads_name(word) or goes_by_name(word)


def _wired(inflation: verbs.Inflation, tensor: verbs.Tensor = verbs.entangled) -> Composition:
    return Composition((*FUNCTION_WORDS, Verbs(inflation, tensor), copula, *WITH_TENSORS))


def _learnt(tensors: Learnt) -> Composition:
    return Composition((*FUNCTION_WORDS, tensors, copula, *WITH_TENSORS))


def _by_clause(clause: clauses.Clause, wide: bool = False) -> Composition:
    others = _wired(verbs.deferred(wide)).wirings or ()
    own = clauses.relative_clause, clauses.possessive_clause, clauses.coordinated_clauses
    return Composition((*own, *others), clauses.Clauses(clause), _never)


def _ungrammatical(construct: Callable[[Diagram], Diagram]) -> Composition:
    return Composition(None, construct, _never)


COMPOSITIONS: dict[str, Composition] = {
    "verb-only": Composition(None, baselines.verb_only, is_alternative),
    "additive": _ungrammatical(baselines.additive),
    "multiplicative": _ungrammatical(baselines.spiders),
    "relational": _wired(verbs.relational),
    "rank-1": _wired(verbs.relational, verbs.rank_1),
    "separable": _wired(verbs.relational, verbs.separable),
    "kronecker": _wired(verbs.relational, verbs.kronecker),
    "copy-subject": _wired(verbs.copy_subject),
    "copy-object": _wired(verbs.copy_object),
    "frobenius-additive": _wired(verbs.copy_each),
    "frobenius-multiplicative": _by_clause(clauses.multiplied),
    "frobenius-tensored": _by_clause(clauses.tensored, wide=True),
    "frobenius-separated": _by_clause(clauses.separated_sum),
    "holistic": Composition(None, holistic, _is_grammatical),
    "regression": _learnt(Learnt("regression")),
    "regression-rank-1": _learnt(Learnt("regression", separate=True)),
    "skipgram": _learnt(Learnt("skipgram")),
    "default": Composition((default.wiring,), default.read_out, _never, strands=default.strands),
    "cups": _ungrammatical(baselines.cups),
    "stairs": _ungrammatical(baselines.stairs),
}
"""Every composition, by name. Add an entry, and `expand` and every model know it."""
COMPOSITIONS.update({name: replace(composition, name=name) for name, composition in COMPOSITIONS.items()})

VERB_MODELS = [each for each in COMPOSITIONS.values() if any(isinstance(rule, Verbs) for rule in each.wirings or ())]
"""The papers' models of a clause, round which a built model links the other words."""


def expand(
    diagram: Diagram,
    composition: Choice = "copy-subject",
    *,
    modifiers: str = "matrices",
    cubes: bool = True,
    wirings: Iterable[WordWiring] = (),
) -> Diagram:
    """Replace words by their inner wirings. A transitive verb then needs a matrix, with the subject's axis first.

    Adjectives, adverbs and prepositions keep the tensors that their types say, unless `modifiers="vectors"` puts each
    one's vector on a spider. Without `cubes`, a verb's two objects are merged, so that it needs only a matrix.
    Your own `wirings` are tried before the composition's.

    >>> from cupcap import parse
    >>> sentence = parse("kids play games", {"kids": "n", "play": "n.r @ s @ n.l", "games": "n"})
    >>> [f"{box.name}: {box.cod}" for box in expand(sentence).boxes]
    ['kids: n', 'play: n @ n.l', 'games: n']
    """
    require_diagrams("expand", diagram)
    return configure(composition, modifiers, cubes, wirings)(diagram)


def configure(choice: Choice, modifiers: str, cubes: bool, wirings: Iterable[WordWiring] = ()) -> Composition:
    """Look a composition up, and apply the options of `expand` to it."""
    composition = look_up(choice)
    if modifiers not in ("matrices", "vectors"):
        raise CupcapError(f'Modifiers are "matrices" or "vectors", not {modifiers!r}.')
    wirings = checked_wirings(wirings)
    if composition.wirings is None:
        if wirings:
            raise CupcapError("This composition ignores the grammar, so it cannot take wirings.")
        return composition
    if composition.strands is not None:
        return replace(composition, wirings=(*wirings, *composition.wirings))
    own = [
        replace(rule, cubes=False) if isinstance(rule, Verbs) and not cubes else rule for rule in composition.wirings
    ]
    if modifiers == "vectors":
        own = [*(_AS_VECTORS.get(rule, rule) for rule in own if rule not in (negation, modifier)), on_a_spider]
    return replace(composition, wirings=(*wirings, *own))


def canonical(name: str | None) -> str:
    """Spell a composition's name as the table does.

    >>> canonical("Copy subject"), canonical(None)
    ('copy-subject', 'default')
    """
    return "default" if name is None else "-".join(name.lower().replace("_", " ").split())


def look_up(choice: Choice | None) -> Composition:
    """Return the composition that a name, or a function, stands for."""
    if isinstance(choice, Composition):
        return choice
    if callable(choice):
        return Composition(None, choice)
    if not isinstance(choice, str | None):
        hint = ' Pass a lexicon by name, as in "lexicon=words".' * isinstance(choice, Mapping)
        raise CupcapError(f"A composition is a name, a Composition or a function, not a {type(choice).__name__}.{hint}")
    if (name := canonical(choice)) not in COMPOSITIONS:
        guess = "".join(f' Did you mean "{close}"?' for close in get_close_matches(name, COMPOSITIONS, 1))
        raise CupcapError(f"There is no composition {choice!r}.{guess} Choose from: {', '.join(COMPOSITIONS)}.")
    found = look_up(COMPOSITIONS[name])
    return found if found.name == name else replace(found, name=name)
