"""A dependency tree as nested phrases: what each word does for its head, and in which order they combine."""

from cupcap.grammar.dependency.categories import Kind
from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.roles.relations import Job, job_of, universal

_KINDS: dict[str, Kind] = {"VERB": "verb phrase", "AUX": "verb phrase", "ADJ": "phrase", "ADV": "phrase"}


class Phrases:
    """A working copy of a tree, which `constructions` rearranges.

    `dependents` lists each word's dependents from the outside in: those on its left, and then those on its right.
    Entries past the last token are gaps, which count as being on the right. `gaps` maps both a gap and the pronoun that
    fills it to that pronoun.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.heads = heads = list(tree.heads)
        self.relations = list(map(universal, tree.relations))
        self.subtypes = list(tree.relations)
        self.tags = list(tree.tags)
        self.jobs = jobs = list(map(job_of, tree.relations))
        self.kinds: list[Kind] = [_KINDS.get(tag, "noun") for tag in tree.tags]
        self.voices: dict[int, str] = {}
        self.gaps: dict[int, int] = {}
        self.roots: list[int] = []
        self.dependents: list[list[int]] = [[] for _ in heads]
        parents, after = set(heads), []
        for token, head in enumerate(heads):
            if jobs[token] == "silent":
                if head >= 0 and token not in parents:
                    continue
                jobs[token] = "modifier"
            if head > token:
                self.dependents[head].append(token)
            elif head >= 0:
                after.append(token)
            else:
                self.roots.append(token)
                jobs[token] = "modifier"
        for token in reversed(after):
            self.dependents[heads[token]].append(token)

    def having(self, relation: str) -> list[int]:
        """List the words that have a relation, without its subtype, to a head."""
        heads = self.heads
        return [token for token, other in enumerate(self.relations) if other == relation and heads[token] >= 0]

    def jobs_under(self, head: int) -> set[Job]:
        """Return what a word's dependents do for it."""
        return {self.jobs[token] for token in self.dependents[head]}

    def first_having(self, relation: str) -> list[int]:
        """The same, but only the first such dependent of each head."""
        return sorted({self.heads[token]: token for token in reversed(self.having(relation))}.values())

    def detach(self, token: int) -> None:
        """Take a word, with its dependents, from its head."""
        (self.dependents[head] if (head := self.heads[token]) >= 0 else self.roots).remove(token)

    def attach(self, tokens: list[int], head: int) -> None:
        """Give detached words a head, or make them roots."""
        for token in tokens:
            self.heads[token] = head
        if head < 0:
            self.roots = sorted(self.roots + tokens)
        else:
            everyone = sorted(self.dependents[head] + tokens)
            self.dependents[head] = [t for t in everyone if t < head] + [t for t in everyone[::-1] if t > head]

    def move(self, token: int, head: int, job: Job) -> None:
        """Give a word another head and job."""
        self.detach(token)
        self.attach([token], head)
        self.jobs[token] = job

    def add_gap(self, head: int, job: Job, pronoun: int) -> None:
        """Give a word a gap that a pronoun fills."""
        gap = len(self.heads)
        self.heads.append(head)
        self.relations.append("")
        self.subtypes.append("")
        self.jobs.append(job)
        self.kinds.append("noun")
        self.dependents.append([])
        self.gaps[gap] = self.gaps[pronoun] = pronoun
