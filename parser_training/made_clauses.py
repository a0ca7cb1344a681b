"""Small clauses made from the subjects, verbs, objects and adjectives of labelled text."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from xopen import xopen

from parser_training.augment import as_written, clause, no_stop, with_s
from parser_training.token_rows import Sentence, TokenRow

Triple = tuple[str, str, str]
SPEAKERS = (
    "man",
    "woman",
    "girl",
    "boy",
    "mother",
    "father",
    "doctor",
    "officer",
    "king",
    "friend",
    "voice",
    "captain",
)
SAYINGS = ("say",) * 8 + ("reply", "ask", "cry", "shout", "add", "answer", "explain", "continue", "insist", "whisper")


def read_triples(path: Path) -> list[Triple]:
    """Read subjects, verbs and objects from a file with tabs and a header."""
    with xopen(path, encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in islice(file, 1, None)]
    return [(row[0], row[1], row[2]) for row in rows]


def leaf(form: str, tag: str, lemma: str = "") -> Sentence:
    return [TokenRow(form, lemma or form, tag, 0, "root")]


def join(*parts: tuple[Sentence, str]) -> Sentence:
    """Set trees side by side, each hung by its relation from the one whose relation is `root`."""
    sentence: Sentence = []
    tops = []
    for tree, relation in parts:
        start = len(sentence)
        tops += [(start + index, relation) for index, token in enumerate(tree) if token.head == index]
        sentence += [token._replace(head=start + token.head) for token in tree]
    root = next(top for top, relation in tops if relation == "root")
    for top, relation in tops:
        sentence[top] = sentence[top]._replace(head=root, relation=relation)
    return sentence


class ClauseMaker:
    """Draws what an encyclopedia lacks: bare clauses, where word order must tell nouns from verbs, and dialogue."""

    def __init__(self, triples: list[Triple], sentences: Iterable[Sentence]) -> None:
        self.forms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.adjectives: dict[str, list[str]] = defaultdict(list)
        for sentence in sentences:
            for form, lemma, tag, head, relation in sentence:
                if tag.startswith(("NOUN", "VERB")) and form.islower():
                    self.forms[lemma, tag][form] += 1
                elif tag == "ADJ" and relation == "amod":
                    self.adjectives[sentence[head].lemma].append(form.lower())
        nouns, verbs = ({lemma for lemma, tag in self.forms if tag.startswith(kind)} for kind in ("NOUN", "VERB"))
        by_verb = defaultdict(list)
        self.by_subject, self.by_object = defaultdict(list), defaultdict(list)
        for triple in triples:
            subject, verb, obj = triple
            if verb != "be" and verb in verbs and subject in nouns and obj in nouns:
                by_verb[verb].append(triple)
                self.by_subject[subject].append(triple)
                self.by_object[obj].append(triple)
        # Common verbs are thinned, so that rare ones get their turn.
        self.triples = [t for group in by_verb.values() for t in random.choices(group, k=int(len(group) ** 0.7))]

    def transitive(self) -> Sentence:
        """Draw a transitive clause, or a noun with a relative clause."""
        subject, verb, obj = random.choice(self.triples)
        if random.random() < 0.15:
            return self._noun_phrase(subject, relative=1)[0]
        if random.random() < 0.2:
            subject = random.choice(self.triples)[0]
        left, plural = self._noun_phrase(subject, relative=0.15)
        right, _ = self._noun_phrase(obj, relative=0.08)
        return join((left, "nsubj"), (self._verb(verb, plural), "root"), (right, "obj"))

    def dialogue(self, source: Sentence) -> Sentence:
        """Quote a clause of a sentence, with its speaker before or after the verb of saying."""
        speaker = random.choice(SPEAKERS) if random.random() < 0.6 else random.choice(self.triples)[0]
        named = [token for token in source if token.tag == "PROPN"]
        who = join((leaf("the", "DET"), "det"), *self._adjective(speaker), (leaf(speaker, "NOUN"), "root"))
        who = leaf(random.choice(named).form, "PROPN") if named and random.random() < 0.5 else who
        quote = (leaf(random.choice('""\''), "PUNCT"), "punct")
        said = join(quote, (no_stop(as_written(clause(source))), "root"), (leaf(",", "PUNCT"), "punct"), quote)
        rest = [(who, "nsubj"), (self._inflect(random.choice(SAYINGS), "VERB:ed"), "root")]
        return as_written(join((said, "ccomp"), *random.sample(rest, 2)))

    def _inflect(self, lemma: str, tag: str) -> Sentence:
        seen = self.forms.get((lemma, tag))
        if tag == "VERB:s":
            return leaf(with_s(lemma), tag, lemma)
        return leaf(seen.most_common(1)[0][0], tag, lemma) if seen else leaf(lemma, tag[:4])

    def _verb(self, lemma: str, plural: bool) -> Sentence:
        return self._inflect(lemma, "VERB:ed" if random.random() < 0.25 else "VERB" if plural else "VERB:s")

    def _adjective(self, noun: str) -> list[tuple[Sentence, str]]:
        seen = self.adjectives[noun]
        return [(leaf(random.choice(seen), "ADJ"), "amod")] if seen and random.random() < 0.3 else []

    def _noun_phrase(self, lemma: str, relative: float = 0) -> tuple[Sentence, bool]:
        """Return a phrase, which has a relative clause with the given chance, and whether it is plural."""
        noun = self._inflect(lemma, random.choice(("NOUN", "NOUN:s")))
        plural = noun[0].tag == "NOUN:s"
        article = [(leaf("the", "DET"), "det")] if random.random() < 0.3 else []
        after = self._relative(lemma, plural) if random.random() < relative else []
        return join(*article, *self._adjective(lemma), (noun, "root"), *after), plural

    def _relative(self, noun: str, plural: bool) -> list[tuple[Sentence, str]]:
        pronoun = leaf(random.choice(("that", "that", "that", "which", "who")), "PRON")
        if self.by_object[noun] and (random.random() < 0.45 or not self.by_subject[noun]):
            subject, verb, _ = random.choice(self.by_object[noun])
            left, plural = self._noun_phrase(subject)
            parts = [(pronoun, "obj"), (left, "nsubj"), (self._verb(verb, plural), "root")]
        else:
            _, verb, obj = random.choice(self.by_subject[noun])
            parts = [(pronoun, "nsubj"), (self._verb(verb, plural), "root"), (self._noun_phrase(obj)[0], "obj")]
        return [(join(*parts), "acl:relcl")]
