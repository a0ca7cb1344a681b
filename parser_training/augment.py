"""Sentences rewritten as people type them: shorter, in any case, without stops, articles or inflections."""

import random
import re
from collections.abc import Callable, Container

from parser_training.token_rows import Sentence, TokenRow

ARGUMENTS = ("nsubj", "nsubj:pass", "obj", "iobj", "xcomp", "ccomp", "csubj", "expl", "nsubj:outer")
GRAMMAR = ("case", "cc", "mark", "cop", "aux", "aux:pass", "fixed", "flat", "compound:prt", "det", "nmod:poss")
ASIDES = ("punct", "parataxis", "appos", "discourse", "list", "vocative", "dep")
SMALL_WORDS = ("a", "an", "the", "of", "in", "on", "to", "for", "at", "by", "and", "or", "as", "with")
SINGULAR = ("NOUN", "PROPN")


def select(sentence: Sentence, root: int, keep: Callable[[TokenRow], bool]) -> Sentence:
    """Cut out the tree under a token, leaving each branch whose top is not kept."""
    children: list[list[int]] = [[] for _ in sentence]
    for index, token in enumerate(sentence):
        if token.head != index:
            children[token.head].append(index)
    kept = [root]
    for index in kept:
        kept.extend(child for child in children[index] if keep(sentence[child]))
    places = {old: new for new, old in enumerate(sorted(kept))}
    tokens = [sentence[old] for old in places]
    cut = [TokenRow(form, lemma, tag, places.get(head, -1), relation) for form, lemma, tag, head, relation in tokens]
    cut[places[root]] = sentence[root]._replace(head=places[root], relation="root")
    return cut


def without(sentence: Sentence, unwanted: Callable[[TokenRow], bool]) -> Sentence:
    root = next(index for index, token in enumerate(sentence) if token.head == index)
    return select(sentence, root, lambda token: not unwanted(token))


def prune(sentence: Sentence, root: int, barred: Container[str]) -> Sentence:
    """Keep what grammar needs under a token, and a random share of its modifiers."""
    share = random.choice((0.0, 0.25, 0.5, 0.8))
    joined = {token.head for token in sentence if token.relation == "cc"}
    hyphenated = {token.head for token in sentence if token.form == "-"}
    loose = {id(t) for i, t in enumerate(sentence) if i in hyphenated or (t.relation == "conj" and i not in joined)}

    def keep(token: TokenRow) -> bool:
        if token.relation in ASIDES or (token.head == root and token.relation in barred):
            return False
        if token.relation in ARGUMENTS or token.relation in GRAMMAR or token.lemma == "not":
            return True
        return id(token) not in loose and random.random() < share + 0.3 * (token.relation == "amod")

    return select(sentence, root, keep)


def clause(sentence: Sentence) -> Sentence:
    """Cut out a short clause that has a subject of its own."""
    subjects = [
        t for t in sentence if t.relation.startswith("nsubj") and not sentence[t.head].relation.endswith("relcl")
    ]
    subjects = [t for t in subjects if t.tag != "PRON"] or subjects
    return prune(sentence, random.choice(subjects).head, ("mark", "cc", "case")) if subjects else sentence


def phrase(sentence: Sentence) -> Sentence:
    """Cut out a noun phrase, for choice one with a clause in it."""
    predicates = {t.head for t in sentence if t.relation in ("cop", "nsubj")}
    nouns = {t.head for t in sentence if sentence[t.head].tag.startswith("NOUN")} - predicates
    modified = nouns & {t.head for t in sentence if t.relation == "acl:relcl"}
    return (
        prune(sentence, random.choice(sorted(modified or nouns)), ("case", "cc", "mark", "advmod"))
        if nouns
        else sentence
    )


def command(sentence: Sentence) -> Sentence:
    """Cut out a verb with its object, as in an order or a dictionary."""
    verbs = [t.head for t in sentence if t.relation == "obj" and t.tag.startswith("NOUN")]
    verbs = [verb for verb in verbs if sentence[verb].tag.startswith("VERB")]
    if not verbs:
        return sentence
    cut = prune(sentence, random.choice(verbs), ("mark", "cc", "case", "nsubj", "nsubj:pass", "aux", "advmod", "conj"))
    return [t._replace(form=t.lemma, tag="VERB") if t.relation == "root" else t for t in cut]


def with_s(lemma: str) -> str:
    if lemma == "have":
        return "has"
    if re.search("[^aeiou]y$", lemma):
        return lemma[:-1] + "ies"
    return lemma + ("es" if lemma.endswith(("s", "x", "z", "ch", "sh")) or lemma in ("go", "do") else "s")


def present(sentence: Sentence) -> Sentence:
    """Put simple past verbs into the present, agreeing with their subjects."""
    rewritten = list(sentence)
    joined = {token.head for token in sentence if token.relation == "conj"}
    for index, subject in enumerate(sentence):
        verb = sentence[subject.head]
        if subject.relation == "nsubj" and verb.tag == "VERB:ed" and verb.lemma != "be":
            single = (subject.tag in SINGULAR or subject.lemma in ("he", "she", "it", "this")) and index not in joined
            form, tag = (with_s(verb.lemma), "VERB:s") if single else (verb.lemma, "VERB")
            rewritten[subject.head] = verb._replace(form=form, tag=tag)
    return rewritten


def uninflected(sentence: Sentence) -> Sentence:
    inflected = ("NOUN:s", "VERB:s", "VERB:ed")
    return [t._replace(form=t.lemma, tag=t.tag[:4]) if t.tag in inflected else t for t in sentence]


def no_articles(sentence: Sentence) -> Sentence:
    return without(sentence, lambda token: token.relation == "det" and token.lemma in ("a", "the"))


def no_stop(sentence: Sentence) -> Sentence:
    return without(sentence, lambda token: token is sentence[-1] and token.tag == "PUNCT")


def no_punctuation(sentence: Sentence) -> Sentence:
    return without(sentence, lambda token: token.tag == "PUNCT" and token.form != "-")


def recase(sentence: Sentence, change: Callable[[str], str]) -> Sentence:
    return [TokenRow(change(token.form), *token[1:]) for token in sentence]


def capital(form: str) -> str:
    return form if form == "n't" else form[:1].upper() + form[1:]


def as_written(sentence: Sentence) -> Sentence:
    """Give a sentence its capital and full stop."""
    first, *rest = sentence
    root = next(index for index, token in enumerate(sentence) if token.head == index)
    stop = [] if sentence[-1].tag == "PUNCT" else [TokenRow(".", ".", "PUNCT", root, "punct")]
    return [first._replace(form=capital(first.form)), *rest, *stop]


def headline(sentence: Sentence) -> Sentence:
    short = no_stop(no_articles(present(sentence)))
    short = without(short, lambda token: token.relation == "aux:pass" and token.form != "be")
    small = random.choice(((), SMALL_WORDS))
    titled = recase(short, lambda form: form if form in small else capital(form))
    return random.choices((titled, recase(short, str.upper), no_stop(as_written(short))), (6, 2, 2))[0]


def restyle(sentence: Sentence) -> Sentence:
    """Write a short clause or phrase in one of the ways that people do."""
    if random.random() < 0.2:
        return headline(sentence)
    for change, chance in ((present, 0.5), (no_articles, 0.55), (uninflected, 0.12)):
        sentence = change(sentence) if random.random() < chance else sentence
    if random.random() < 0.25:
        return as_written(sentence)
    return recase(sentence, str.lower) if random.random() < 0.7 else sentence


def vary(sentence: Sentence) -> Sentence:
    """Return a sentence as it is, more often than not, or else one variant of it."""
    change = random.choices(list(_VARIANTS), list(_VARIANTS.values()))[0]
    return change(sentence)


_VARIANTS: dict[Callable[[Sentence], Sentence], float] = {
    list: 52,
    no_stop: 4,
    present: 4,
    headline: 1,
    lambda sentence: recase(sentence, str.lower): 3,
    lambda sentence: recase(sentence, str.upper): 0.7,
    lambda sentence: recase(no_punctuation(sentence), str.lower): 3,
    lambda sentence: restyle(clause(sentence)): 22,
    lambda sentence: restyle(phrase(sentence)): 12,
    lambda sentence: restyle(command(sentence)): 2,
}
