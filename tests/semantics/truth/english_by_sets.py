"""Random worlds, and random sentences with their meanings as plain sets. Nothing here comes from cupcap."""

import random

NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Mary Jo"]
NOUNS = {"farmer": "farmers", "wolf": "wolves", "puppy": "puppies", "woman": "women"}
ADJECTIVES = ["happy", "tall"]
INTRANSITIVES = {"sleep": "sleeps", "cry": "cries"}
TRANSITIVES = {"own": ("owns", "owned"), "see": ("sees", "seen"), "kiss": ("kisses", "kissed")}
DETERMINERS = {
    "every": (False, lambda hits, total: hits == total),
    "all": (True, lambda hits, total: hits == total),
    "a": (False, lambda hits, total: hits > 0),
    "some": (True, lambda hits, total: hits > 0),
    "no": (False, lambda hits, total: hits == 0),
    "none of the": (True, lambda hits, total: hits == 0),
    "most": (True, lambda hits, total: hits > total / 2),
    "at least two": (True, lambda hits, total: hits >= 2),
    "at most one": (False, lambda hits, total: hits <= 1),
    "exactly 2": (True, lambda hits, total: hits == 2),
    "fewer than three": (True, lambda hits, total: hits < 3),
    "more than one": (False, lambda hits, total: hits > 1),
}
PRONOUNS = {"nobody": "no", "someone": "a", "everything": "every"}
CONNECTIVES = {
    "{} and {}": lambda a, b: a and b,
    "{} or {}": lambda a, b: a or b,
    "neither {} nor {}": lambda a, b: not (a or b),
    "either {} or {}": lambda a, b: a or b,
}


class Story:
    """One world. Each method gives a phrase's words and its meaning.

    What is `closed` ends in no clause that a later conjunction could join, so that no sentence is ambiguous.
    """

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        pairs = [(a, b) for a in NAMES for b in NAMES]
        self.sets = {word: set(rng.sample(NAMES, rng.randint(1, 5))) for word in [*NOUNS, *ADJECTIVES, *INTRANSITIVES]}
        self.pairs = {verb: set(rng.sample(pairs, rng.choice([6, 20, 40]))) for verb in TRANSITIVES}
        self.facts = [(name, "be", "creature") for name in NAMES]
        self.facts += [(x, "be", word) for word in [*NOUNS, *ADJECTIVES] for x in sorted(self.sets[word])]
        self.facts += [(x, verb, None) for verb in INTRANSITIVES for x in sorted(self.sets[verb])]
        self.facts += [(x, verb, y) for verb in TRANSITIVES for x, y in sorted(self.pairs[verb])]

    def pick(self, options):
        return self.rng.choice(list(options))

    def noun(self, plural, depth):
        word = self.pick(NOUNS)
        text, members = NOUNS[word] if plural else word, self.sets[word]
        if self.rng.random() < 0.25:
            adjective = self.pick(ADJECTIVES)
            text, members = f"{adjective} {text}", members & self.sets[adjective]
        if depth and self.rng.random() < 0.6:
            clause, holds = self.relative(plural, depth - 1)
            text, members = f"{text} {clause}", set(filter(holds, members))
        return text, members

    def relative(self, plural, depth):
        kind = self.pick(["subject", "subject", "object", "whose"])
        if kind == "object":
            text, holds = self.gapped(depth)
            return f"that {text}", holds
        text, holds = self.verb_phrase("plural" if plural and kind == "subject" else "singular", depth)
        if kind == "subject":
            return f"{self.pick(['who', 'that'])} {text}", holds
        noun = self.pick(NOUNS)
        return f"whose {noun} {text}", lambda x: any((x, y) in self.pairs["own"] and holds(y) for y in self.sets[noun])

    def gapped(self, depth, inverted=False):
        subject, plural, quantify = self.noun_phrase(depth)
        denies = self.rng.random() < 0.3
        verb, related = self.verbs("base" if denies or inverted else "plural" if plural else "singular", not denies)
        do = "do" if plural else "does"
        text = f"{do} {subject} {'not ' * denies}{verb}" if inverted else f"{subject} {f'{do} not ' * denies}{verb}"
        return text, lambda y: quantify(lambda x: related(x, y) != denies)

    def verbs(self, form, may_join=True):
        a, b = self.rng.sample(list(TRANSITIVES), 2)
        spelt = [TRANSITIVES[verb][0] if form == "singular" else verb for verb in (a, b)]
        if not may_join or self.rng.random() < 0.85:
            return spelt[0], lambda x, y: (x, y) in self.pairs[a]
        frame = self.pick(frame for frame in CONNECTIVES if "nor" not in frame)
        return frame.format(*spelt), lambda x, y: CONNECTIVES[frame]((x, y) in self.pairs[a], (x, y) in self.pairs[b])

    def noun_phrase(self, depth, may_join=False):
        roll = self.rng.random()
        if may_join and roll < 0.15:
            frame, (a, _, first), (b, plural, second) = self.pick(CONNECTIVES), self.noun_phrase(0), self.noun_phrase(0)
            return frame.format(a, b), plural or "and" in frame, lambda p: CONNECTIVES[frame](first(p), second(p))
        if roll < 0.35:
            name = self.pick(NAMES)
            return name, False, lambda holds: holds(name)
        if roll < 0.45:
            text, members = self.pick(PRONOUNS), NAMES
            plural, test = DETERMINERS[PRONOUNS[text]]
        else:
            determiner = self.pick(DETERMINERS)
            plural, test = DETERMINERS[determiner]
            noun, members = self.noun(plural, depth)
            text = f"{determiner} {noun}"
        return text, plural, lambda holds: test(sum(map(holds, members)), len(members))

    def attribute(self, plural, depth):
        kind = self.pick(["adjective", "noun", "passive", "passive"])
        if kind == "adjective":
            adjective = self.pick(ADJECTIVES)
            return adjective, self.sets[adjective].__contains__
        if kind == "noun":
            text, members = self.noun(plural, depth)
            return text if plural else f"a {text}", members.__contains__
        verb, (agent, _, quantify) = self.pick(TRANSITIVES), self.noun_phrase(depth, may_join=depth == 2)
        return f"{TRANSITIVES[verb][1]} by {agent}", lambda y: quantify(lambda x: (x, y) in self.pairs[verb])

    def verb_phrase(self, form, depth):
        kind = self.pick(["intransitive", "transitive", "transitive", "reflexive", "copula", "not"])
        if kind == "not":
            text, holds = self.verb_phrase("bare", depth)
            negation = {"singular": "does not ", "plural": "don't ", "base": "not ", "bare": ""}[form]
            return negation + text, lambda x: holds(x) != bool(negation)
        if kind == "copula" and form in ("singular", "plural"):
            (text, holds), denies = self.attribute(form == "plural", depth), self.rng.random() < 0.3
            return f"{'are' if form == 'plural' else 'is'} {'not ' * denies}{text}", lambda x: holds(x) != denies
        if kind in ("intransitive", "copula"):
            verb = self.pick(INTRANSITIVES)
            return INTRANSITIVES[verb] if form == "singular" else verb, self.sets[verb].__contains__
        verb, related = self.verbs(form, may_join=depth == 2)
        if kind == "reflexive":
            return f"{verb} {'themselves' if form == 'plural' else 'herself'}", lambda x: related(x, x)
        text, _, quantify = self.noun_phrase(depth, may_join=depth == 2)
        return f"{verb} {text}", lambda x: quantify(lambda y: related(x, y))

    def statement(self, depth):
        subject, plural, quantify = self.noun_phrase(depth, may_join=depth == 2)
        form = "plural" if plural else "singular"
        if depth == 2 and self.rng.random() < 0.2:
            frame, (a, first), (b, second) = self.pick(CONNECTIVES), *(self.verb_phrase(form, 0) for _ in "ab")
            if a.startswith("don't"):
                (a, first), (b, second) = (b, second), (a, first)
            return f"{subject} {frame.format(a, b)}", quantify(lambda x: CONNECTIVES[frame](first(x), second(x)))
        text, holds = self.verb_phrase(form, depth)
        return f"{subject} {text}", quantify(holds)

    def text(self):
        """Return a statement, a question or a noun phrase, and its answer."""
        kind = self.pick(["plain", "plain", "plain", "joined", "if", "does", "is", "who", "which", "what", "phrase"])
        if kind == "plain":
            text, value = self.statement(2)
        elif kind in ("joined", "if"):
            (a, first), (b, second) = self.statement(1), self.statement(1)
            frame = self.pick(["{}, and {}", "{}, or {}"] if kind == "joined" else ["if {}, then {}", "{1} if {0}"])
            value = CONNECTIVES[frame.replace(",", "")](first, second) if kind == "joined" else second or not first
            text = frame.format(a, b)
        elif kind in ("does", "is"):
            subject, plural, quantify = self.noun_phrase(1)
            rest, holds = self.verb_phrase("base", 2) if kind == "does" else self.attribute(plural, 2)
            text, value = (
                f"{({'does': 'do', 'is': 'are'}[kind]) if plural else kind} {subject} {rest}?",
                quantify(holds),
            )
        elif kind == "phrase":
            text, value = self.noun(True, 2)
        else:
            start = "who" if kind == "who" else self.pick(["which", "how many"])
            noun, members = ("", NAMES) if kind == "who" else self.noun(True, 0)
            number = "singular" if kind == "who" else "plural"
            rest, holds = self.gapped(1, inverted=True) if kind == "what" else self.verb_phrase(number, 2)
            text, value = f"{start} {noun} {rest}?", set(filter(holds, members))
        return text[0].upper() + text[1:], value
