"""What each stretch of a text may be in a world: a name, a kind, or some form of a verb."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from cupcap.errors import LimitError
from cupcap.semantics.truth.facts import Extensions
from cupcap.semantics.truth.inflections import VERB_FORMS, lemmas, own_forms, own_number
from cupcap.semantics.truth.spellings import folded

MAX_WORDS = 120
_MOST_REMEMBERED = 1 << 14

_TOKEN = re.compile(
    r"(?:do|does|did|is|are|was|were|has|have|had)(?=nt\b)|\Bnt\b|\w+?(?=n't\b)|n't\b|'(?:s|re|ve|ll)\b"
    r"|non-|\d+(?:,\d{3})+\b|\w+(?:-\w+)*|\S",
    re.IGNORECASE,
)
_SHORT_FORMS = {"n't": "not", "nt": "not", "'re": "are", "'ve": "have", "'ll": "will", "wo": "will"}
_SHORT_FORMS |= {"&": "and", "noone": "nobody"}
_FRONTING = ("which", "what", "whom", "whose", "how")
_QUOTED = re.compile(r'^["“]([^"“”]*)["”]([.?!]?)$')


class WordUse(NamedTuple):
    """One of the world's words, as a text uses it up to the token `end`."""

    end: int
    word: str
    form: str
    """For a kind, its number. For a verb, that of its subject, or "base", "participle" or "gerund".
    The "afraid of" of the verb "be afraid of" is "predicative"."""
    cost: float = 0


class Wording(NamedTuple):
    """A text's tokens, and for each the uses of the world's words that start there."""

    text: str
    spans: list[tuple[int, int]]
    words: list[str]
    """In lower case. Like the lists below, it has an empty entry after the last token."""
    fronted: dict[str, list[list[WordUse]]]
    """For a preposition before a word such as "which", the verbs that lack it: "live" in "in which Ann lives"."""
    names: list[list[WordUse]]
    kinds: list[Sequence[WordUse]]
    intransitives: list[Sequence[WordUse]]
    transitives: list[Sequence[WordUse]]

    def quote(self, start: int, end: int) -> str:
        """Return some tokens as they were typed."""
        return self.text[self.spans[start][0] : self.spans[end - 1][1]]


class KnownWords:
    """A world's words, in all their forms."""

    def __init__(self, extensions: Extensions) -> None:
        self.names = extensions.numbers
        self.any_case: dict[str, str | None] = {}
        for name in self.names:
            key = folded(name)
            self.any_case[key] = None if key in self.any_case else name
        self.kinds = _spellings(extensions.words("kind", 1), ["NOUN:s"])
        self.verbs = [_spellings(extensions.words("verb", width), VERB_FORMS) for width in (1, 2)]
        self.prepositions = {verb.rpartition(" ")[2] for verb in self.verbs[1] if " " in verb} - {"by"}
        self.owning = extensions.owning
        self._remembered: dict[str, list[tuple[int, str, str]]] = {}
        self._longest_name = max(map(len, self.any_case))
        self._most_words = 1 + max([len(re.findall(r"\W", word)) for words in self.tables for word in words], default=0)

    @property
    def tables(self) -> list[dict[str, str]]:
        """The kinds, the intransitive verbs and the transitive ones, each under its spellings."""
        return [self.kinds, *self.verbs]

    def read(self, text: str) -> Wording:
        """Cut a text into tokens, and look each stretch up."""
        text = " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())
        text = _QUOTED.sub(r"\1\2", text)
        spans = [token.span() for token in _TOKEN.finditer(text, 0, 1000 * MAX_WORDS)]
        if len(spans) > MAX_WORDS or len(text) > 1000 * MAX_WORDS:
            raise LimitError(f"A question is one sentence of at most {MAX_WORDS} words, and this one is longer.")
        words = [text[start:end].lower() for start, end in spans]
        words = [_SHORT_FORMS.get(word, word) for word in words] + [""]
        fronted: dict[str, list[list[WordUse]]] = {
            word: [[] for _ in words]
            for word, then in pairwise(words)
            if word in self.prepositions and then in _FRONTING
        }
        wording = Wording(text, spans, words, fronted, [], [], [], [])
        for at in range(len(spans) + 1):
            names: list[WordUse] = []
            found: list[list[WordUse]] = [[], [], []]
            for end in range(at + 1, len(spans) + 1):
                stretch = wording.quote(at, end)
                is_short = end - at <= 2 * self._most_words - 1
                if len(stretch) > self._longest_name and not is_short:
                    break
                key = stretch.lower().replace("_", " ")
                if stretch in self.names:
                    names.append(WordUse(end, stretch, "singular"))
                elif name := self.any_case.get(key):
                    names.append(WordUse(end, name, "singular", 1.5))
                # Beside the name "Rose", the same word is the flower only at the start of the sentence.
                cost = 1.5 if at and stretch in self.names and not stretch.islower() else 0
                for table, word, form in self._uses(key) if is_short else ():
                    found[table].append(WordUse(end, word, form, cost))
                for preposition, verbs in fronted.items() if is_short else ():
                    lacking = self._uses(f"{key} {preposition}")
                    verbs[at] += [WordUse(end, word, form, cost) for table, word, form in lacking if table == 2]
            wording.names.append(names)
            for uses, column in zip(found, wording[-3:], strict=True):
                column.append(uses)
        return wording

    def _uses(self, key: str) -> list[tuple[int, str, str]]:
        if key in self._remembered:
            return self._remembered[key]
        uses = [(0, self.kinds[key], own_number(key))] if key in self.kinds else []
        uses += [(0, self.kinds[lemma], "plural") for lemma in lemmas(key, "NOUN:s") if lemma in self.kinds][:1]
        for table, verbs in enumerate(self.verbs, 1):
            if key in verbs:
                uses += [(table, verbs[key], form) for form in own_forms(key)]
            for tag, forms in VERB_FORMS.items():
                if lemma := next((lemma for lemma in lemmas(key, tag) if lemma in verbs), None):
                    word = verbs[key] if verbs.get(key) == key and tag == "VERB:ed" else verbs[lemma]
                    uses += [(table, word, form) for form in forms]
        if key == "got" and "have" in self.verbs[1] and not uses:
            uses.append((2, self.verbs[1]["have"], "participle"))
        for singular in (key, *lemmas(key, "NOUN:s")):
            # Facts may have "friend of" for "be a friend of".
            if verb := self.verbs[1].get(f"be {singular}") or (key.endswith(" of") and self.verbs[1].get(singular)):
                uses.append((2, verb, "predicative"))
        if len(self._remembered) < _MOST_REMEMBERED:
            self._remembered[key] = uses
        return uses


def _spellings(words: Sequence[str], tags: Iterable[str]) -> dict[str, str]:
    """Index words by themselves and, in case the facts inflect them, by their likeliest lemmas."""
    guesses = [(lemma, word) for tag in tags for word in words for lemma in lemmas(word, tag)[:2]]
    return dict(reversed(guesses)) | {word: word for word in words}
