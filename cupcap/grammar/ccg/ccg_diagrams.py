"""From a CCG derivation to a row of words over cups.

One pass runs from the root down, and tells each node its category and the wires of its legs. A rule that changes a
category passes the new one down, so it ends in the types of words and needs no box of its own.
"""

import re
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple, TypeGuard

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word, are_adjoint
from cupcap.diagrams.notation import Form, Residual, pregroup
from cupcap.diagrams.sentences import join_words
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import LimitError, ParseError
from cupcap.grammar.ccg.ccg_roles import ccg_roles
from cupcap.grammar.ccg.ccg_trees import CcgTree, check_size, read_category
from cupcap.grammar.pregroup.lexicon import MAX_WORDS
from cupcap.rewrite.normal_form import junction

n, s = Ty("n"), Ty("s")

_CONJUNCTION = Ty("conj")
_PUNCTUATION = frozenset(
    map(Ty, [*",.;:", "lrb", "rrb", "lqu", "rqu", "comma", "period", "colon", "semi", "semicolon"])
)
# Marks, and the Parallel Meaning Bank's empty determiner.
_SILENT = re.compile(r"""[.,;:!?…"'`“”‘’„«»()\[\]{}¿¡–—。、，！？]+|--+|ø""")
_NOMINAL = {"pp", "pr"}
_RELATIONAL_NOUN = Residual(n, Ty("pp"), False)
_COMMAND = re.compile(r"\(?s(\[b\]|:b)\\np\)?", re.IGNORECASE)
_ADJECTIVE = re.compile(r"\(*s(\[adj\]|:adj)\\np(\)$)?", re.IGNORECASE)


class _Constituent(NamedTuple):
    """A category with a wire for each of its legs."""

    form: Form
    wires: list[int]


_Task = tuple[CcgTree, _Constituent]


class _Combinator(NamedTuple):
    """Which child is the functor, its category, and how many of the other's arguments pass through to the result."""

    functor: int
    form: Residual
    passed: int = 0
    shared: bool = False
    """Whether the functor takes the passed argument as well, which is substitution."""


def from_ccg(derivation: CcgTree) -> Diagram:
    r"""Return the diagram of a derivation. Wires cross only where its composition does.

    >>> from cupcap.grammar.formats.ccg_files import read_auto
    >>> print(from_ccg(read_auto(r"(<T S 1 2> (<L NP _ _ owls NP>) (<L S\NP _ _ hoot S\NP>) )")))
    owls @ hoot >> Cup(n, n.r) @ s
    """
    sentence = _WordRow()
    root = sentence.fresh(s if _COMMAND.fullmatch(derivation.category) else read_category(derivation.category))
    pending = [(derivation, root)]
    while pending:
        node, phrase = pending.pop()
        check_size(len(phrase.wires))
        if not node.children:
            sentence.add_word(node, phrase)
        elif len(node.children) == 1:
            pending.append(sentence.unary(node, phrase))
        else:
            pending += sentence.binary(node, phrase)[::-1]
    return sentence.diagram(root)


class _WordRow:
    def __init__(self) -> None:
        self.words: list[Word] = []
        self.legs: list[int] = []
        self.joined: dict[int, int] = {}
        self.unused = count()

    def fresh(self, form: Form) -> _Constituent:
        return _Constituent(form, list(islice(self.unused, len(pregroup(form)))))

    def add_word(self, leaf: CcgTree, phrase: _Constituent) -> None:
        if _SILENT.fullmatch(leaf.word) and _modifies(phrase.form):
            self.join(*_split(phrase))
            return
        if len(self.words) == MAX_WORDS:
            raise LimitError(f"This derivation is past the limit of {MAX_WORDS:,} words.")
        ty = _standard(phrase.form)
        arguments, pos = ccg_roles(leaf.category, phrase.form, ty)
        self.words.append(Word(leaf.word, ty, None, leaf.lemma, pos, leaf.span, arguments=arguments))
        self.legs += phrase.wires

    def unary(self, node: CcgTree, phrase: _Constituent) -> _Task:
        """Type raising is a cap, yanked at once. Any other rule retypes the child."""
        if not (_is_raised(node) and _raises(phrase.form)):
            return node.children[0], phrase
        result, functor = _split(phrase)
        promised, argument = _split(functor)
        self.join(result, promised)
        return node.children[0], argument

    def binary(self, node: CcgTree, phrase: _Constituent) -> list[_Task]:
        written, *forms = (read_category(each.category) for each in (node, *node.children))
        if rule := next(_combinators(written, forms), None):
            return self.combine(node, phrase, rule)
        for side, form in enumerate(forms):
            if form in _PUNCTUATION and forms[1 - side] == written:
                return [(node.children[1 - side], phrase)]
        # A conjunction or a mark turns its neighbour into the result. Two like phrases stand in apposition.
        sides = [side for side, form in enumerate(forms) if form in _PUNCTUATION or form is _CONJUNCTION]
        if not sides and not forms[0] == forms[1] == written:
            left, right = (child.category for child in node.children)
            words = " ".join(node.words()[:12])
            raise ParseError(f'No rule of CCG makes {node.category} from {left} and {right}, at "{words}".')
        side = sides[0] if sides else 1
        return self.combine(node, phrase, _Combinator(side, Residual(written, forms[1 - side], side == 1)))

    def combine(self, node: CcgTree, phrase: _Constituent, rule: _Combinator) -> list[_Task]:
        """Give the functor and its argument their categories, so that they make this phrase."""
        functor, other = node.children[rule.functor], node.children[1 - rule.functor]
        written, left = rule.form, rule.form.left
        if _slashes(phrase.form, rule.passed) != _slashes(read_category(node.category), rule.passed):
            # The arguments that were to pass through are gone, so this is now an application.
            rule = _Combinator(rule.functor, written)
            if not _modifies(written):
                written = Residual(read_category(node.category), read_category(other.category), left)
        if not rule.passed and isinstance(written.result, Ty) and _SILENT.fullmatch(functor.word):
            return [(other, phrase)]
        result, passed = phrase, []
        for _ in range(rule.passed):
            passed.append((result.form, (parts := _split(result))[1]))
            result = parts[0]
        side = rule.functor
        if result.form != written.result and _is_raised(functor):
            # A raised noun stays a noun, and leaves the new category to its verb.
            functor, other, side, left = other, functor.children[0], 1 - side, not left
            argument = self.fresh(read_category(other.category))
        elif _ADJECTIVE.fullmatch(other.category) and not _ADJECTIVE.match(node.category):
            # As in English text, a copula's predicate is an `n`.
            argument = self.fresh(n)
        else:
            argument = self.fresh(_argument(written, result.form, read_category(functor.category)))
        head = _attach(result, argument, left)
        for form, extra in reversed(passed):
            assert isinstance(form, Residual)
            argument = _attach(argument, extra, form.left)
            head = _attach(head, extra, form.left) if rule.shared else head
        return [(functor, head), (other, argument)][:: -1 if side else 1]

    def join(self, these: _Constituent, those: _Constituent) -> None:
        for this, that in zip(these.wires, those.wires, strict=True):
            if (this := self.find(this)) != (that := self.find(that)):
                self.joined[that] = this

    def find(self, wire: int) -> int:
        while wire in self.joined:
            wire = self.joined[wire]
        return wire

    def diagram(self, root: _Constituent) -> Diagram:
        types, cod = Ty.join(word.cod for word in self.words).wires, _standard(root.form)
        classes: dict[int, tuple[list[int], list[int]]] = {}
        for side, wires in enumerate([self.legs, root.wires]):
            for leg, wire in enumerate(wires):
                classes.setdefault(self.find(wire), ([], []))[side].append(leg)
        links = [(ins[0], ins[1]) for ins, outs in classes.values() if len(ins) == 2 and not outs]
        outputs = [(types[ins[0]], outs) for ins, outs in classes.values() if len(ins) == 1]
        if (
            len(links) + len(outputs) == len(classes)
            and all(are_adjoint(types[left], types[right]) for left, right in links)
            and outputs == [(wire, [leg]) for leg, wire in enumerate(cod)]
        ):
            return join_words(self.words, links)
        # Substitution shares a wire among three legs, and a raised root keeps its cap.
        stop = 0
        parts: list[Part] = [(word, (), range(stop, stop := stop + word.n_out)) for word in self.words]
        ends: list[int] = list(range(stop, stop + len(cod)))
        for ins, outs in classes.values():
            above, below = Ty.join(types[leg] for leg in ins), Ty.join(cod[leg] for leg in outs)
            if above is below:
                ends[outs[0]] = ins[0]
            else:
                parts.append((junction((above @ below)[0].base, above, below), ins, [stop + leg for leg in outs]))
        return Diagram.wired(UNIT, (), parts, ends)


def _combinators(result: Form, children: list[Form]) -> Iterator[_Combinator]:
    """Yield the ways to make a result by application, composition of any degree and direction, or substitution."""
    for side, functor in enumerate(children):
        made, other, passed = result, children[1 - side], 0
        while isinstance(functor, Residual):
            wanted = Residual(made, other, side == 1)
            if functor == wanted:
                yield _Combinator(side, wanted, passed)
            if not (isinstance(made, Residual) and isinstance(other, Residual) and made[1:] == other[1:]):
                break
            wanted = Residual(made.result, other.result, side == 1)
            if not passed and functor == Residual(wanted, *made[1:]):
                yield _Combinator(side, wanted, 1, shared=True)
            made, other, passed = made.result, other.result, passed + 1


def _argument(written: Residual, result: Form, category: Form) -> Form:
    """The category that a functor takes once its result is `result`. Modifiers and coordinators follow their heads."""
    taken = written.argument
    if taken == _RELATIONAL_NOUN and written.result is n:
        return n
    if _modifies(written) and taken is not n:
        return result
    coordinates = written.result == Residual(taken, taken, True) and (taken is not n or isinstance(category, Ty))
    return result.result if coordinates and _modifies(result) else taken


def _slashes(form: Form, count: int) -> list[bool]:
    """The sides of a category's first arguments."""
    sides: list[bool] = []
    while len(sides) < count and isinstance(form, Residual):
        sides.append(form.left)
        form = form.result
    return sides


def _modifies(form: Form) -> TypeGuard[Residual]:
    return isinstance(form, Residual) and form.result == form.argument


def _raises(form: Form) -> TypeGuard[Residual]:
    return isinstance(form, Residual) and isinstance(form.argument, Residual) and form.argument.result == form.result


def _is_raised(node: CcgTree) -> bool:
    """Whether a node makes T|(T|X) from X."""
    if len(node.children) != 1 or not _raises(form := read_category(node.category)):
        return False
    return isinstance(form.argument, Residual) and form.argument.argument == read_category(node.children[0].category)


def _attach(result: _Constituent, argument: _Constituent, left: bool) -> _Constituent:
    adjoint = argument.wires[::-1]
    return _Constituent(
        Residual(result.form, argument.form, left), adjoint + result.wires if left else result.wires + adjoint
    )


def _split(phrase: _Constituent) -> tuple[_Constituent, _Constituent]:
    """Return a functor's result and its argument."""
    form, wires = phrase
    assert isinstance(form, Residual)
    size = len(pregroup(form.argument))
    adjoint, rest = (wires[:size], wires[size:]) if form.left else (wires[-size:], wires[:-size])
    return _Constituent(form.result, rest), _Constituent(form.argument, adjoint[::-1])


def _standard(form: Form) -> Ty:
    """Translate a category. A prepositional phrase or a particle that a word asks for is an `n`."""
    return Ty.join(n.adjoint(wire.z) if wire.name in _NOMINAL else wire for wire in pregroup(form))
