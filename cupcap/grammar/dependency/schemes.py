"""Other annotation schemes, brought to version 2 of Universal Dependencies."""

from functools import lru_cache

from cupcap.errors import ParseError
from cupcap.grammar.dependency.tagsets import TAGS, universal_tags
from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.roles.relations import universal

_UNIVERSAL = {
    *("acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound", "conj", "cop"),
    *("csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "mark"),
    *("nmod", "nsubj", "nummod", "obj", "obl", "orphan", "parataxis", "punct", "reparandum", "root", "vocative"),
    "xcomp",
}
_OTHER_SCHEMES = {
    "TIGER": {"sb", "oa", "nk", "mo", "oc"},
    "CoNLL 2008": {"sbj", "pmod", "vc", "prd", "adv", "p"},
    "Surface-syntactic UD": {"subj", "comp", "mod", "udep"},
}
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
    # Stanford's basic dependencies have these too.
    "nn": "compound",
    "num": "nummod",
    "number": "compound",
    "possessive": "case",
    "rcmod": "acl:relcl",
    "infmod": "acl",
    "partmod": "acl",
    "vmod": "acl",
    "tmod": "obl:unmarked",
    "complm": "mark",
}


def to_universal(tree: Tree) -> Tree:
    """Bring a sound tree to version 2 from whichever scheme its labels show, or refuse a label of none.

    >>> tree = Tree(["eat", "figs"], ["eat", "fig"], ["VB", "NNS"], [-1, 0], ["ROOT", "dobj"], [(0, 3), (4, 8)])
    >>> to_universal(tree).tags, to_universal(tree).relations
    (['VERB', 'NOUN'], ['root', 'obj'])
    """
    labels = set(tree.relations)
    if all(map(_is_universal, labels)):
        return from_version_1(tree) if "cc" in labels or not TAGS.issuperset(tree.tags) else tree
    # An adjective or adverb with an unknown relation is a modifier. Any other word may be an argument.
    words = [*zip(map(_relation, tree.relations), tree.tags, tree.heads, strict=True)]
    names = {name for name, tag, head in words if head >= 0 and (name in _CLEAR_NLP or tag not in ("ADJ", "ADV"))}
    if unknown := sorted(name for name in names - _CLEAR_NLP.keys() if not _is_universal(name)):
        schemes = [f" It may be of the {name} scheme." for name, own in _OTHER_SCHEMES.items() if own & {*unknown}]
        raise ParseError(
            f'"{unknown[0]}" is not a relation of Universal Dependencies, ClearNLP or Stanford.{"".join(schemes[:1])} '
            'Convert the tree to Universal Dependencies, where "dep" is for a relation that is not known.'
        )
    # Universal Dependencies hangs "to" on its verb as a marker, and has had conjunctions point forward since version 2.
    is_old = any(
        (name, tag) == ("aux", "PART") or (name == "cc" and up < at) for at, (name, tag, up) in enumerate(words)
    )
    is_new = any(label in ("obj", "obl", "cop") or ":" in label for label in labels)
    return from_clear_nlp(tree) if names & _CLEAR_NLP.keys() or (is_old and not is_new) else from_version_1(tree)


@lru_cache(maxsize=1 << 10)
def _is_universal(label: str) -> bool:
    return universal(label) in _UNIVERSAL and label != "nmod:agent"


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
    return Tree(tree.forms, tree.lemmas, universal_tags(tree.tags, heads, relations), heads, relations, tree.spans)


@lru_cache(maxsize=1 << 10)
def _relation(label: str) -> str:
    label = label.strip().lower()
    return _VERSION_1.get(label, label)


def from_clear_nlp(tree: Tree) -> Tree:
    """Convert the labels of spaCy's English pipelines, where prepositions are heads and conjuncts form chains."""
    tree = from_version_1(tree)
    heads, labels = _demote_prepositions(tree)
    firsts: dict[int, int] = {}
    clauses = {
        head for head, label in zip(heads, labels, strict=True) if universal(label) in ("nsubj", "csubj", "expl")
    }
    existential = {head for head, label in zip(heads, labels, strict=True) if label == "expl"}
    complete = {head for head, label in zip(heads, labels, strict=True) if label in ("attr", "acomp", "ccomp", "xcomp")}
    for token, (head, label) in enumerate(zip(heads, labels, strict=True)):
        after_copula = head >= 0 and tree.lemmas[head] == "be"
        if label == "conj":
            # In "it rained, and we sat and ate", the last verb stays with the clause whose subject it shares.
            shares = head in clauses and token not in clauses
            heads[token] = firsts[token] = head if shares else firsts.get(head, head)
        elif label == "aux" and (tree.tags[token] == "PART" or tree.lemmas[token] == "to"):
            labels[token] = "mark"
        elif label == "attr" and (head in existential or (token < head and head not in clauses)):
            labels[token] = "nsubj"
        elif label == "xcomp" and head >= 0 and tree.relations[head] == "acomp":
            heads[token] = heads[head]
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
        elif head < 0 or (tags[head] == "VERB" and labels[head] != "prep"):
            continue
        elif labels[token] in ("pobj", "pcomp") or (labels[token] == labels[head] == "prep" and head == token - 1):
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
