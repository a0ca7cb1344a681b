"""Universal parts of speech for a tree that has the Penn Treebank's tags, other ones or none."""

from functools import lru_cache

from cupcap.grammar.roles.relations import universal

_PENN = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC CONJ",
    "DET": "DT PDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "TO POS PRT",
    "PRON": "PRP PRP$ WP WP$ WDT EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : `` '' -LRB- -RRB- HYPH",
    "SCONJ": "",
    "SYM": "$ #",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "FW LS SPACE",
}
TAGS = frozenset(_PENN)
_SPELLINGS = {spelling: tag for tag, others in _PENN.items() for spelling in (tag, *others.split())}

_RELATIONS = {
    "ADJ": "amod",
    "ADP": "case prep agent",
    "ADV": "advmod",
    "AUX": "aux cop",
    "CCONJ": "cc",
    "DET": "det",
    "NUM": "nummod",
    "PUNCT": "punct",
    "SCONJ": "mark",
}
_BY_RELATION = {relation: tag for tag, relations in _RELATIONS.items() for relation in relations.split()}
_OF_VERBS = ("nsubj", "csubj", "obj", "iobj", "ccomp", "xcomp", "aux", "expl")


def universal_tags(tags: list[str], heads: list[int], relations: list[str]) -> list[str]:
    """Translate the tags. One that is unknown or missing follows from the word's relation and its dependents'.

    >>> universal_tags(["NNS", "VBP", "_"], [2, 2, -1], ["nsubj", "aux", "root"])
    ['NOUN', 'AUX', 'VERB']
    """
    if TAGS.issuperset(tags):
        return tags
    names = list(map(universal, relations))
    verbs = {head for head, name in zip(heads, names, strict=True) if name in _OF_VERBS}
    verbs -= {head for head, name in zip(heads, names, strict=True) if name == "cop"}
    found: list[str] = []
    for token, (tag, head, name) in enumerate(zip(map(_known, tags), heads, names, strict=True)):
        if tag is None:
            is_verb = token in verbs or (name == "conj" and 0 <= head < token and found[head] == "VERB")
            tag = "VERB" if is_verb else _BY_RELATION.get(name, "X")
        elif (tag == "VERB" and name in ("aux", "cop")) or (tag, name) in (("ADP", "mark"), ("PART", "prep")):
            tag = _BY_RELATION[name]
        found.append(tag)
    return found


@lru_cache(maxsize=1 << 8)
def _known(tag: str) -> str | None:
    return _SPELLINGS.get(tag.strip().upper())
