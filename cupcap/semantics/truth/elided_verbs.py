"""The grammar of a clause that borrows the verb phrase of the one before it, as "so does Bob" does."""

from collections.abc import Iterator

from cupcap.semantics.truth.determiners import DENIALS
from cupcap.semantics.truth.nominals import denied
from cupcap.semantics.truth.noun_phrases import OWN, REFLEXIVES
from cupcap.semantics.truth.partial_parses import ReadPhrase
from cupcap.semantics.truth.verb_phrases import AUXILIARIES, VerbPhrases, applied, predicated

# With one of these, it is not plain what is borrowed: after "Ann feeds herself", Bob may feed himself or her.
_UNCLEAR = (*DENIALS, *REFLEXIVES, *OWN, "but")


class ElidedVerbs(VerbPhrases):
    """The rules for a verb phrase that is left out."""

    def echoed(self, at: int, *joints: str) -> Iterator[tuple[str, ReadPhrase, ReadPhrase]]:
        """Yield what joins a clause to one that borrows from it, and the two clauses."""
        if not any(word in AUXILIARIES for word in self.words[at + 3 :]):
            return
        for subject in self.noun_phrase(at, "subject"):
            for auxiliary, denies, phrase in self.lendable(subject):
                first = applied(predicated, subject, denied(phrase) if denies else phrase)
                is_negative = denies or self.words[at] in DENIALS
                for joint in joints:
                    for start in self.after(phrase.end, joint, f", {joint}".strip()):
                        for second in self.echo(start, auxiliary, is_negative, phrase._replace(cost=0)):
                            yield joint, first, second

    def lendable(self, subject: ReadPhrase) -> Iterator[tuple[str, bool, ReadPhrase]]:
        """Yield each verb phrase of a subject, after the auxiliary that can stand for it and whether it is denied."""
        at = subject.end
        found = []
        if self.words[at] not in AUXILIARIES or self.verbs_at(at):
            found += [("do", False, phrase) for phrase in self.verb_phrase(at, subject.number, "")]
        if self.words[at] in AUXILIARIES:
            lemma, denies = AUXILIARIES[self.words[at]][0], self.words[at + 1] == "not"
            found += [(lemma, denies, phrase) for phrase in self.complement(at + 1 + denies, lemma, "")]
        for lemma, denies, phrase in found:
            if not any(self.after(place, *_UNCLEAR) for place in range(at + 2 * denies, phrase.end)):
                yield lemma, denies, phrase

    def echo(self, at: int, auxiliary: str, is_negative: bool, phrase: ReadPhrase) -> Iterator[ReadPhrase]:
        """A subject with an auxiliary, which stands for `phrase`."""

        def stands(place: int) -> bool:
            return self.words[place] != "'s" and AUXILIARIES.get(self.words[place], ("",))[0] == auxiliary

        for start in self.after(at, *(("nor", "neither") if is_negative else ("so",))):
            for subject in self.noun_phrase(start + 1, "subject") if stands(start) else ():
                # "Nor do Ann and Bob" denies it of each.
                is_each = is_negative and "and" in self.words[start : subject.end]
                clause = applied(predicated, subject, denied(phrase) if is_each else phrase)._replace(end=subject.end)
                yield denied(clause) if is_negative and not is_each else clause
        for subject in self.noun_phrase(at, "subject"):
            if stands(subject.end):
                denies = self.words[subject.end + 1] == "not"
                clause = applied(predicated, subject, denied(phrase) if denies else phrase)
                closers = ("either", ", either") if denies else ("too", ", too", "as well")
                for end in self.after(subject.end + 1 + denies, "", *(closers if denies == is_negative else ())):
                    yield clause._replace(end=end)
