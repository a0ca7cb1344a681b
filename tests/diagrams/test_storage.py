import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import Box, Cap, Cup, CupcapError, Diagram, Spider, Sum, Swap, Ty, Word, normalize, separate
from tests.oracle import n, s

STORED = (Path(__file__).parent / "version-1.json").read_text(encoding="utf-8")


def test_a_version_1_file_opens_whole():
    shared = Sum([Word("caffè", n, role="noun")])
    state = shared @ shared >> Spider(n, 2, 1) >> Box("f", n, n).dagger() + Box("g", n, n)
    loops = (Cap(s, s.l) >> Swap(s, s.l) >> Cup(s.l, s)) @ Spider(s, 0, 0)
    diagram = Diagram.from_json(STORED)
    assert diagram == (2 - 1j) * state @ loops @ Spider(n, 0, 1) @ n.l.l
    word, *others = diagram.boxes
    assert (word.lemma, word.pos, word.span, len(others)) == ("caffè", "NOUN", (0, 5), 2)
    assert diagram.net.origins[-1].word == "w"


def test_structure_with_iterated_adjoints_round_trips():
    diagram = Spider(n, 2, 3) @ Cap(s, s.l) @ Box("f", n.l.l, n.r)
    assert Diagram.from_json(diagram.to_json()) == Diagram.from_json("\ufeff" + diagram.to_json()) == diagram


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{\n,", "line 2"),
        ("[" * 100_000, "nests too deeply"),
        ('{"nodes": []}', "not a cupcap diagram"),
        (STORED.replace('"version": 1', '"version": 3'), "version 3.*Upgrade"),
        (STORED.replace('"cup"', '"mug"'), "mug"),
    ],
)
def test_bad_files_are_explained(text, message):
    with pytest.raises(CupcapError, match=message):
        Diagram.from_json(text)


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


atoms = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["n", "box", "sum", "spider", ""])


@settings(max_examples=400)
@given(st.integers(0, 10**6), st.recursive(atoms, st.lists, max_leaves=4), st.booleans())
def test_any_damage_gives_a_sound_diagram_or_a_clear_error(at, value, delete):
    document = json.loads(STORED)
    every = list(places(document))
    owner, key = every[at % len(every)]
    owner[key] = value
    if delete:
        del owner[key]
    with suppress(CupcapError):
        diagram = Diagram.from_json(json.dumps(document))
        assert Diagram.from_json(normalize(diagram).to_json()) == normalize(diagram)


def test_the_factors_and_bonds_of_version_1_open_as_fields():
    stored = Diagram.from_json(Path(__file__).with_name("version-1-factors.json").read_text(encoding="utf-8"))
    play, f = separate(Word("play", n.r @ s @ n.l), rank=3), separate(separate(Box("f", n, s @ s), cut=1))
    assert stored == play @ f @ separate(Word("eat", n @ n.l, role="verb")) @ Word("x^(2)", Ty("k2"))
