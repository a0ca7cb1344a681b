"""The files of C&C, EasyCCG and depccg, in which a failed sentence keeps its place."""

import pytest

from cupcap import read_diagrams, triples

HOOT, FAILED = [("owl", "hoot", None)], "failed"
OWLS = r"t(np, 'owls', 'owl', 'NNS', 'I-NP', 'O')"
CLAUSE = rf"ba(s:dcl, {OWLS}, t((s:dcl\np), 'hoot', 'hoot', 'VBP', 'XX', 'O'))"
AUTO = r"(<T S ba 1 2> (<L NP owls owl NNS O I-NP NP>) (<L S\NP hoot hoot VBP O I-VP S\NP>) )"
LISTED = r"""ccg({0},
 ba('S[dcl]',
  ba('NP',
   lex('N','NP',
    lf({0},1,'N')),
   conj({1}'NP\NP',
    lf({0},2,'conj'),
    lf({0},3,'NP'))),
  lf({0},4,'S[dcl]\NP'))).

w({0}, 1, 'owls', 'owl', 'NNS', 'O', 'O', 'N').
w({0}, 2, 'and', 'and', 'CC', 'O', 'O', 'conj').
w({0}, 3, 'O'Hara', 'O\'Hara', 'NNP', 'O', 'O', 'NP').
w({0}, 4, 'hoot', 'hoot', 'VBP', 'O', 'O', 'S[dcl]\NP').
"""
BOTH = [*HOOT, ("O'Hara", "hoot", None)]

FILES = {
    "gap.pmb": (f"ccg(2, {CLAUSE}).\n\nccg(5, {CLAUSE}).", [FAILED, HOOT, FAILED, FAILED, HOOT]),
    "joined.pmb": (f"ccg(1, {CLAUSE}).\nccg(2, {CLAUSE}).\nid(a, [1, 2]).\nccg(1, {CLAUSE}).", [HOOT] * 3),
    "excerpt.pmb": (f"ccg(5000, {CLAUSE}).\nccg(5001, {CLAUSE}).", [HOOT] * 2),
    "depccg.pmb": (f"ccg(1,\n t(np, 'FAILED', 'XX', 'XX', 'XX', 'XX')).\nccg(2, {CLAUSE}).", [FAILED, HOOT]),
    "semicolon.pmb": (f"ccg(1, rp(s:dcl, {CLAUSE}, t(semicolon, ';', 'XX', 'XX', 'XX', 'XX'))).", [HOOT]),
    "spaces.pmb": (
        rf"ccg(1, ba(s, {OWLS}, fa(s \ np, t((s\np)/ (s:b\np), can, can, 'MD'), t(s:b\np, hoot, hoot, 'VB')))).",
        [HOOT],
    ),
    "easyccg.pmb": (LISTED.format(1, "") + LISTED.format(3, ""), [BOTH, FAILED, BOTH]),
    "candc.pmb": (LISTED.format(1, "'conj','NP',") + "w(2, 1, 'oh', 'oh', 'UH', 'O', 'O', 'S').", [BOTH, FAILED]),
    "easyccg.auto": (f"ID=1\n(<L NP NN NN fail N>)\nID=2\n{AUTO}\nID=3", [FAILED, HOOT, FAILED]),
    "depccg.auto": (f"ID=1, log probability=-inf\n(<L NP POS POS FAILED NP>)\nID=3\n{AUTO}", [FAILED, FAILED, HOOT]),
}


@pytest.mark.parametrize("name", FILES)
def test_each_sentence_has_its_triples_or_its_failure(name, tmp_path):
    text, expected = FILES[name]
    (tmp_path / name).write_text(text)
    results = [value for _, _, value in read_diagrams(tmp_path / name)]
    assert [FAILED if "failed on it" in str(value) else triples(value) for value in results] == expected


def test_a_word_without_its_fact_is_named(tmp_path):
    (tmp_path / "a.pmb").write_text("ccg(1, lf(1,1,'NP')).")
    [(_, _, error)] = read_diagrams(tmp_path / "a.pmb")
    assert "word 1" in str(error)
