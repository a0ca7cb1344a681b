"""Small clauses made from the subjects, verbs, objects and adjectives of labelled text."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable

from training.augment import with_s
from training.treebank import Sentence, Token

Triple = tuple[str, str, str]


class Clauses:
    """Draws transitive clauses and relative clauses, in which word order must settle what is a noun or a verb."""

    def __init__(self, triples: list[Triple], sentences: Iterable[Sentence]) -> None:
        self.forms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.adjectives: dict[str, list[str]] = defaultdict(list)
        for sentence in sentences:
            for form, lemma, tag, head, relation in sentence:
                if tag.startswith(("NOUN", "VERB")) and form.islower():
                    self.forms[lemma, tag][form] += 1
                elif tag == "ADJ" and relation == "amod":
                    self.adjectives[sentence[head].lemma].append(form.lower())
        by_verb = defaultdict(list)
        for triple in triples:
            if triple[1] != "be" and all(
                (noun, "NOUN") in self.forms or (noun, "NOUN:s") in self.forms for noun in triple[::2]
            ):
                by_verb[triple[1]].append(triple)
        # Common verbs are thinned, so that rare ones get their turn.
        self.triples = [
            t for group in by_verb.values() for t in random.choices(group, k=int(len(group) ** 0.7 * 10) - 9)
        ]

    def _inflect(self, lemma: str, tag: str) -> Token:
        seen = self.forms.get((lemma, tag))
        if tag == "VERB:s":
            return Token(with_s(lemma), lemma, tag, 0, "")
        return Token(seen.most_common(1)[0][0], lemma, tag, 0, "") if seen else Token(lemma, lemma, tag[:4], 0, "")

    def _noun_phrase(self, lemma: str) -> list[Token]:
        noun = self._inflect(lemma, random.choice(("NOUN", "NOUN:s")))
        article = [Token("the", "the", "DET", 0, "det")] if random.random() < 0.3 else []
        adjectives = (
            random.sample(self.adjectives[lemma], 1) if self.adjectives[lemma] and random.random() < 0.3 else []
        )
        return [*article, *(Token(form, form, "ADJ", 0, "amod") for form in adjectives), noun]

    def draw(self) -> Sentence:
        subject, verb, obj = random.choice(self.triples)
        if random.random() < 0.3:
            subject = random.choice(self.triples)[0]
        left, right = self._noun_phrase(subject), self._noun_phrase(obj)
        tag = "VERB:ed" if random.random() < 0.25 else "VERB:s" if left[-1].tag == "NOUN" else "VERB"
        middle = [self._inflect(verb, tag)]
        pronoun = random.choice(("that", "that", "that", "which"))
        that = [Token(pronoun, pronoun, "PRON", 0, "")]
        # Each phrase comes with the phrase that it hangs from, and how.
        phrases = random.choices(
            (
                [(left, 1, "nsubj"), (middle, 1, "root"), (right, 1, "obj")],
                [(left, 0, "root"), (that, 2, "nsubj"), (middle, 0, "acl:relcl"), (right, 2, "obj")],
                [(right, 0, "root"), (that, 3, "obj"), (left, 3, "nsubj"), (middle, 0, "acl:relcl")],
            ),
            (8, 1, 1),
        )[0]
        tops = [sum(len(words) for words, _, _ in phrases[: index + 1]) - 1 for index in range(len(phrases))]
        sentence = []
        for (words, parent, relation), top in zip(phrases, tops, strict=True):
            sentence += [token._replace(head=top) for token in words[:-1]]
            sentence.append(words[-1]._replace(head=tops[parent], relation=relation))
        return sentence
