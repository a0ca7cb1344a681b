"""Subjects, verbs and objects."""

from cupcap.diagrams.diagram import Diagram
from cupcap.grammar.reading import read
from cupcap.grammar.roles.word_classes import is_particle

Triple = tuple[str | None, str, str | None]


def triples(diagram: Diagram) -> list[Triple]:
    """Read `(subject, verb, object)` lemmas off a sentence's wires, verb by verb, with `None` for a missing role.

    Wires are followed through modifiers, auxiliaries, passives, relative clauses, control and coordination.
    A phrasal verb keeps its particle, as in "pick up".

    >>> from cupcap import parse
    >>> lexicon = {"kids": "n", "games": "n", "cards": "n", "play": "n.r @ s @ n.l", "and": "n.r @ n @ n.l"}
    >>> triples(parse("kids play games and cards", lexicon))
    [('kids', 'play', 'games'), ('kids', 'play', 'cards')]
    """
    words, links, verbs, _ = read(diagram)
    roles: dict[tuple[int, str], list[str | None]] = {}
    names = {verb: words[verb].lemma for verb in verbs}
    for head, relation, dependent in links:
        if relation == "subject" or relation == "object":
            roles.setdefault((head, relation), []).append(words[dependent].lemma)
        elif head in names and head < dependent and is_particle(words[dependent]) and relation != "preposition":
            names[head] += f" {words[dependent].lemma.lower()}"
    return [
        (subject, names[verb], obj)
        for verb in verbs
        for subject in roles.get((verb, "subject"), [None])
        for obj in roles.get((verb, "object"), [None])
    ]
