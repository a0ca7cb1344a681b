"""The tags and relations that the network chooses among."""

TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ"),
    *("SYM", "VERB", "X", "ADJ:er", "NOUN:s", "PROPN:s", "VERB:s", "VERB:ed", "VERB:en", "VERB:ing"),
)
"""Universal parts of speech. After a colon comes the inflection that the lemma must undo."""

UNIVERSAL_TAGS = tuple(tag for tag in TAGS if ":" not in tag)

RELATIONS = (
    *("root", "acl", "acl:relcl", "advcl", "advcl:relcl", "advmod", "amod", "appos", "aux", "aux:pass", "case", "cc"),
    *("cc:preconj", "ccomp", "compound", "compound:prt", "conj", "cop", "csubj", "csubj:outer", "csubj:pass", "dep"),
    *("det", "det:predet", "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "mark"),
    *("nmod", "nmod:desc", "nmod:poss", "nmod:unmarked", "nsubj", "nsubj:outer", "nsubj:pass", "nummod", "obj", "obl"),
    *("obl:agent", "obl:unmarked", "orphan", "parataxis", "punct", "reparandum", "vocative", "xcomp"),
)
