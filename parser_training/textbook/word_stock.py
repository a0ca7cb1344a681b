"""The words of generated sentences: listed ones, and those that labelled text shows to be of each class."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from cupcap.grammar.english.lemmas import lemma
from parser_training.augment import with_s
from parser_training.token_rows import Sentence, TokenRow

LEAST_USES = 4
_TAGS = {"one": "VERB:s", "past": "VERB:ed", "en": "VERB:en", "ing": "VERB:ing"}
_FORMS_OF_BE = {"one": "is", "many": "are", "base": "be", "en": "been", "ing": "being"}
_PLURALS = {"person": "people", "fish": "fish", "sheep": "sheep", "deer": "deer"}


def sections(name: str) -> dict[str, list[str]]:
    """Return the lines under each [heading] of a file in this folder."""
    found: dict[str, list[str]] = {}
    for section in Path(__file__).with_name(name).read_text(encoding="utf-8").split("\n[")[1:]:
        heading, body = section.split("]\n", 1)
        found[heading] = [line for line in body.split("\n") if line and not line.startswith("#")]
    return found


class WordStock:
    """Classes of lemmas with their tags, and the inflected forms of each lemma."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.classes: dict[str, tuple[str, list[str]]] = {}
        for heading, lines in sections("words.txt").items():
            name, tag = heading.split()
            self.classes[name] = tag, " ".join(lines).split()
        self.forms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.objects: dict[str, list[str]] = defaultdict(list)
        """The nouns seen as each verb's object."""
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            self._count(sentence, uses)
        for base, *forms in (entry.split("_") for entry in self.classes.pop("irregular")[1]):
            self.forms |= {
                (base, tag): Counter([form]) for tag, form in zip(("VERB:ed", "VERB:en"), forms, strict=True)
            }
        self._add_classes(uses)

    def inflect(self, base: str, tag: str, form: str, is_past: bool) -> TokenRow:
        """Give a lemma one of the forms of `rules.txt`."""
        if tag == "NOUN" and form == "many":
            return TokenRow(_PLURALS.get(base) or self._spelling(base, "NOUN:s"), base, "NOUN:s", 0, "root")
        if tag != "VERB" and base not in ("be", "do", "have", "get"):
            return TokenRow(base, base, tag, 0, "root")
        fine = _TAGS.get("past" if is_past and form in ("one", "many") else form, "VERB")
        if base == "be":
            word = ("was" if form == "one" else "were") if fine == "VERB:ed" else _FORMS_OF_BE[form]
        else:
            word = base if fine == "VERB" else self._spelling(base, fine)
        return TokenRow(word, base, fine if tag == "VERB" else tag, 0, "root")

    def _spelling(self, base: str, tag: str) -> str:
        if tag == "VERB:s":
            return with_s(base)
        if seen := self.forms.get((base, tag)):
            return seen.most_common(1)[0][0]
        if tag == "NOUN:s":
            return with_s(base)
        if tag != "VERB:ing" and (seen := self.forms.get((base, "VERB:ed")) or self.forms.get((base, "VERB:en"))):
            return seen.most_common(1)[0][0]
        stem = base + base[-1] if re.fullmatch("[^aeiou]*[aeiou][bdgmnpt]", base) else base
        if tag == "VERB:ing":
            return re.sub("(?<=[^e])e$", "", stem) + "ing"
        return re.sub("(?<=[^aeiou])y$", "i", stem).removesuffix("e") + "ed"

    def _count(self, sentence: Sentence, uses: dict[str, Counter[str]]) -> None:
        under: list[set[str]] = [set() for _ in sentence]
        for token in sentence:
            under[token.head].add(token.relation)
        for index, (form, base, tag, head, relation) in enumerate(sentence):
            if not (form.isalpha() and form.isascii() and (len(base) > 2 or base in ("do", "go"))):
                continue
            if tag == "PROPN" and form.istitle() and relation == "nsubj":
                uses["name"][form] += 1
            if not form.islower() or (tag != "NOUN:s" and lemma(form, tag) != base):
                continue
            self.forms[base, tag][form] += 1
            above = sentence[head]
            if tag == "NOUN:s":
                uses["noun"][base] += form != base
            if tag == "ADJ" and relation == "amod":
                uses["adjective"][base] += 1
            elif tag.startswith("VERB"):
                uses["verb"][base] += 1
                uses["transitive"][base] += "obj" in under[index] and "compound:prt" not in under[index]
                is_alone = under[index].isdisjoint(("obj", "iobj", "ccomp", "xcomp", "compound:prt", "obl", "conj"))
                uses["intransitive"][base] += is_alone and "nsubj" in under[index] and relation in ("root", "advcl")
            elif tag.startswith("NOUN") and relation == "obj":
                self.objects[above.lemma].append(base)
            elif tag == "NOUN" and relation == "compound" and head == index + 1 and above.form.islower():
                uses["compound"][f"{base}_{above.lemma}"] += above.tag.startswith("NOUN")

    def _add_classes(self, uses: dict[str, Counter[str]]) -> None:
        """A word is listed more often if it is common, and again if it can be both a noun and a verb."""

        def thinned(kind: str, share: float = 0, least: int = LEAST_USES) -> list[str]:
            kept = [(word, n) for word, n in uses[kind].items() if n >= max(least, share * uses["verb"][word])]
            return [word for word, n in kept for _ in range(int(n**0.3))]

        def mixed(*shares: tuple[list[str], int]) -> list[str]:
            return [word for words, share in shares for word in random.choices(words, k=1000 * share)]

        listed = {name: words for name, (_, words) in self.classes.items()}
        nouns = thinned("noun")
        transitive = [verb for verb in thinned("transitive", 0.2) if verb not in ("become", "remain")]
        intransitive = thinned("intransitive", 0.04, 2)
        both = set(nouns) & {*transitive, *intransitive, *listed["intransitive"], *listed["everyday_transitive"]}
        quantities = ("many", "most", "more", "few", "several", "other", "such", "own", "same", "much", "only")
        self.classes |= {
            "name": ("PROPN", mixed((listed["name"], 17), (thinned("name", least=2), 3))),
            "any_noun": ("NOUN", nouns),
            "noun_or_verb": ("NOUN", [noun for noun in nouns if noun in both]),
            "first_part": ("NOUN", thinned("compound", least=1)),
            "adjective": (
                "ADJ",
                mixed((listed["everyday_adjective"], 7), ([a for a in thinned("adjective") if a not in quantities], 3)),
            ),
            "transitive": (
                "VERB",
                mixed(
                    (listed["strict"], 10),
                    (listed["everyday_transitive"], 16),
                    (["like", "love", "own", "have"], 3),
                    (transitive, 10),
                    ([verb for verb in transitive if verb in both], 6),
                ),
            ),
            "intransitive": ("VERB", mixed((listed["intransitive"], 16), (intransitive, 4))),
        }
