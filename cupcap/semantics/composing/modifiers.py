"""Wirings for when words have only vectors: each sits on a spider with whatever it modifies."""

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.grammar.joining import wire_up
from cupcap.grammar.roles.valency import OWN, valency
from cupcap.grammar.wirings import is_bare, relative_kind, restyled
from cupcap.semantics.composing.verbs import n, one_space


def on_a_spider(word: Word) -> Diagram:
    """Multiply a word's vector with all its arguments, and pass on what it only hands over. This fits any type.

    >>> print(on_a_spider(Word("red", n @ n.l)))
    red @ Cap(n, n.l) >> Spider(n, 2, 1) @ n.l
    """
    if word.cod is n and word.role is None:
        return word
    return wire_up(one_space(word.cod), valency(word).groups, [(restyled(word, n), [OWN])])


def copula(word: Word) -> Diagram | None:
    """An auxiliary that is its clause's only verb multiplies the subject with what is said of it.

    >>> print(copula(Word("are", n.r @ n @ n.l, pos="AUX")))
    Spider.between(Ty(), n.r @ n @ n.l)
    """
    if word.pos != "AUX" or not is_bare(word) or not (legs := valency(word)).own_inputs:
        return None
    return wire_up(one_space(word.cod), legs.groups)


def plain_possessive(word: Word) -> Diagram | None:
    """*Whose* with the identity for its box: owner and owned meet on one spider."""
    if relative_kind(word.cod) != "possessive" or not is_bare(word):
        return None
    return wire_up(one_space(word.cod), word.cod.base.wires)
