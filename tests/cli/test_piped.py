"""Every command keeps what a piped diagram holds, or refuses it."""

import pytest

from cupcap import Box, Diagram, Frame, Spider, Ty, Word, equivalent
from tests.oracle import n

DOGS, CATS = Word("dogs", n), Word("cats", n)
SPECIAL = {
    "params": DOGS >> Box("turn", n, n, params=[0.25]),
    "data": Word("dogs", n, data=[5, 7]),
    "frame": Frame("not", Ty(), n, DOGS),
    "colour": DOGS @ CATS >> Spider(n, 2, 1, colour="X"),
    "phase": DOGS >> Spider(n, 1, 1, phase=0.5),
}


@pytest.mark.parametrize("kind", SPECIAL)
@pytest.mark.parametrize("command", ["draw", "simplify"])
def test_a_diagram_comes_out_whole(run, command, kind):
    assert run(command, stdin=SPECIAL[kind].to_json()).status == 0
    assert equivalent(Diagram.from_json(run(command, "--json", stdin=SPECIAL[kind].to_json()).out), SPECIAL[kind])


@pytest.mark.parametrize("kind", SPECIAL)
@pytest.mark.parametrize("command", ["eval", "explain", "similarity", "paraphrase"])
def test_a_composition_of_names_refuses_more(run, files, command, kind):
    status, _, err = run(command, *files[2:], "-c", "additive", stdin=f"{SPECIAL[kind].to_json()}\n" * 2)
    assert status == 1 and "would lose" in err


def test_eval_uses_a_words_own_data(run, files):
    assert run("eval", *files[2:], "-c", "copy-subject", stdin=SPECIAL["data"].to_json()).out == "5 7\n"


@pytest.mark.parametrize("command", ["eval", "explain"])
def test_a_complex_value_is_refused(run, files, command):
    status, _, err = run(command, *files[2:], "-c", "copy-subject", "--json", stdin=SPECIAL["phase"].to_json())
    assert status == 1 and "complex" in err
