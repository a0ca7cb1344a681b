"""Other annotation schemes, brought to version 2 of Universal Dependencies."""

from functools import lru_cache

from cupcap.grammar.dependency.trees import Tree

_VERSION_1 = {
    "dobj": "obj",
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "nmod:agent": "obl:agent",
    "neg": "advmod",
    "mwe": "fixed",
    "name": "flat",
    "foreign": "flat:foreign",
    "remnant": "orphan",
}
_CLEAR_NLP = {
    "acomp": "xcomp",
    "attr": "xcomp",
    "oprd": "xcomp",
    "dative": "iobj",
    "poss": "nmod:poss",
    "relcl": "acl:relcl",
    "prt": "compound:prt",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "npadvmod": "obl:unmarked",
    "quantmod": "advmod",
    "intj": "discourse",
    "meta": "dep",
    "agent": "obl",
    "prep": "obl",
    "pobj": "obl",
    "pcomp": "advcl",
}


def from_version_1(tree: Tree) -> Tree:
    """Rename old labels, and hang each conjunction on the conjunct after it. A version 2 tree stays as it is."""
    relations, heads = list(map(_relation, tree.relations)), tree.heads
    if "cc" in relations:
        heads = list(heads)
        following: dict[int, int] = {}
        for token in reversed(range(len(heads))):
            if relations[token] == "conj":
                following[heads[token]] = token
            elif relations[token] == "cc" and 0 <= heads[token] < token:
                heads[token] = following.get(heads[token], heads[token])
    return Tree(tree.forms, tree.lemmas, list(map(_tag, tree.tags)), heads, relations, tree.spans)


@lru_cache(maxsize=1 << 10)
def _relation(label: str) -> str:
    label = label.strip().lower()
    return _VERSION_1.get(label, label)


@lru_cache(maxsize=1 << 8)
def _tag(tag: str) -> str:
    tag = tag.strip().upper()
    return "CCONJ" if tag == "CONJ" else tag


def from_clear_nlp(tree: Tree) -> Tree:
    """Convert the labels of spaCy's English pipelines, where prepositions are heads and conjuncts form chains."""
    tree = from_version_1(tree)
    heads, labels = _demote_prepositions(tree)
    firsts: dict[int, int] = {}
    existential = {head for head, label in zip(heads, labels, strict=True) if label == "expl"}
    complete = {head for head, label in zip(heads, labels, strict=True) if label in ("attr", "acomp", "ccomp", "xcomp")}
    for token, (head, label) in enumerate(zip(heads, labels, strict=True)):
        after_copula = head >= 0 and tree.lemmas[head] == "be"
        if label == "conj":
            heads[token] = firsts[token] = firsts.get(head, head)
        elif label == "aux" and tree.tags[token] == "PART":
            labels[token] = "mark"
        elif label == "attr" and head in existential:
            labels[token] = "nsubj"
        elif label in ("attr", "acomp") and after_copula:
            labels[token] = "obj"
        elif label == "obl" and after_copula and head < token and head not in complete | existential:
            labels[token] = "xcomp"
            complete.add(head)
    return tree._replace(heads=heads, relations=[_CLEAR_NLP.get(label, label) for label in labels])


def _demote_prepositions(tree: Tree) -> tuple[list[int], list[str]]:
    """Put each preposition's object in its place, with the preposition as its marker."""
    heads, labels, tags = list(tree.heads), list(tree.relations), tree.tags
    objects: dict[int, int] = {}
    for token, head in enumerate(heads):
        if labels[token] == "pcomp" and tags[token] == "ADP" and token not in tree.heads:
            labels[token] = "fixed"
        elif head >= 0 and (
            labels[token] in ("pobj", "pcomp") or (labels[token] == labels[head] == "prep" and head == token - 1)
        ):
            objects.setdefault(head, token)
    # In "out of the house", each preposition gives way to the next, and all to the noun.
    nouns: dict[int, int] = {}
    for top in objects.keys() - objects.values():
        chain = [top]
        while chain[-1] in objects:
            chain.append(objects[chain[-1]])
        noun, head = chain.pop(), tree.heads[top]
        is_clause, on_noun = labels[noun] == "pcomp", tags[head] in ("NOUN", "PROPN", "PRON", "NUM")
        plain = ("acl" if on_noun else "advcl") if is_clause else "nmod" if on_noun else "obl"
        heads[noun], labels[noun] = (
            head,
            {"agent": "obl:agent", "prep": plain, "dative": plain}.get(labels[top], labels[top]),
        )
        for preposition in chain:
            heads[preposition], labels[preposition], nouns[preposition] = noun, "mark" if is_clause else "case", noun
    return [nouns.get(head, head) for head in heads], labels
