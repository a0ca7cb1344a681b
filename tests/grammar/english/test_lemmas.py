import pytest

from cupcap.grammar.english.lemmas import lemma

CASES = {
    "NOUN:s": "cats cat, boxes box, cities city, movies movie, houses house, viruses virus, heroes hero, shoes shoe, "
    "firemen fireman, children child, leaves leaf, series series, 1990s 1990s, snarfs snarf, Otters otter",
    "VERB:s": "has have, goes go, tries try, dies die, reaches reach, uses use, passes pass, leaves leave",
    "VERB:ed": "hoped hope, hopped hop, tried try, agreed agree, visited visit, decided decide, called call, "
    "travelled travel, drew draw, overtook overtake, rebuilt rebuild, saw see, changed change, glorped glorp",
    "VERB:ing": "singing sing, seeing see, making make, running run, relying rely, lying lie, arguing argue",
    "VERB": "saw saw, found found, Chase chase",
    "ADJ:er": "bigger big, happiest happy, nicer nice, better good",
    "AUX": "’s be, ca can, wo will, Were be",
    "PART": "n’t not, 's 's",
    "PRON": "i I, them they",
    "PROPN": "Reading Reading",
}


@pytest.mark.parametrize("tag", CASES)
def test_lemmas(tag):
    expected = dict(pair.split() for pair in CASES[tag].split(", "))
    assert {form: lemma(form, tag) for form in expected} == expected
