"""Reading types in each notation."""

from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import CupcapError, Ty
from cupcap.diagrams.notation import MAX_TYPE_DEPTH, Residual, typeset
from cupcap.diagrams.types import parse_form
from cupcap.errors import LimitError, ParseError

n, s = Ty("n"), Ty("s")
names = st.sampled_from(
    ["n", "s", "l", "r", "np", "S[dcl]", "n_1", "π₃", "s'", "名詞", "संज्ञा", "noun-phrase", "2", "Ty"]
)
types = st.lists(st.builds(lambda name, z: Ty(name).adjoint(z), names, st.integers(-3, 3)), max_size=4).map(Ty.join)
forms = st.recursive(types, lambda inner: st.builds(Residual, inner, inner, st.booleans()), max_leaves=6)


@pytest.mark.parametrize(
    "text",
    [
        "n.r @ s @ n.l",
        " n.r@s@n.l\n",
        "n.r s n.l",
        "n^r · s · n^l",
        "n^{r} * s * n^{l}",
        "nʳ ⊗ s ⊗ nˡ",
        "nʳs nˡ",
        "(n.l.l @ s.l @ n).r.r.l @ 1 @ Ty()",
        "(n → s) ← n",
        "n→s←n",
        "(n->s)<-n",
        "n -> (s <- n)",
        r"(n\s)/n",
    ],
)
def test_each_spelling_of_a_transitive_verb(text):
    assert Ty.parse(text) == n.r @ s @ n.l


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("n^{ll}", n.l.l),
        ("n^rr @ nˡˡ @ n.ll", n.r.r @ n.l.l @ n.l.l),
        ("(n -> s) -> (n -> s)", s.r @ n.r.r @ n.r @ s),
        ("(n -> n) <- (s <- n)", n.r @ n @ n.l.l @ s.l),
        ("a -> b -> c", Ty("a").r @ Ty("b").r @ Ty("c")),
        ("a / b / c", Ty("a") @ Ty("b").l @ Ty("c").l),
        ("(n @ s) -> s", s.r @ n.r @ s),
        ("1", Ty()),
    ],
)
def test_adjoints_iterate_and_arrows_nest(text, expected):
    assert Ty.parse(text) == expected


@given(types)
def test_a_type_reads_back(ty):
    assert Ty.parse(str(ty)) == Ty.parse(typeset(ty)) == ty


@given(forms)
def test_a_residuated_type_reads_back_with_its_arrows(form):
    assert parse_form(typeset(form)) == form


@pytest.mark.parametrize("text", ["", "n @", "@ n", "(n", "n)", "n.x", "n.ls", "n.", "n ->", "n, s", "n <= s", None])
def test_what_is_no_type_is_refused(text):
    with pytest.raises(ParseError, match="type"):
        Ty.parse(text)


@pytest.mark.parametrize("text", ["n @ n -> s", "s <- n -> s"])
def test_an_unclear_grouping_asks_for_brackets(text):
    with pytest.raises(ParseError, match="Add brackets"):
        Ty.parse(text)


def test_nesting_has_a_limit_and_width_has_none_so_low():
    assert Ty.parse("(" * MAX_TYPE_DEPTH + "n" + ")" * MAX_TYPE_DEPTH) == n
    assert Ty.parse(" @ ".join(["n"] * 5000)) == n**5000
    for text in ("(" * 10**5 + "n" + ")" * 10**5, "n" + "/n" * 1000, "n" + ".l" * 20_000):
        with pytest.raises(LimitError):
            Ty.parse(text)


@settings(max_examples=300)
@given(st.text("nslr.@()^{}ʳ→←-><\\/1 ·") | st.text())
def test_any_text_is_a_type_or_an_error(text):
    with suppress(CupcapError):
        ty = Ty.parse(text)
        assert Ty.parse(str(ty)) == ty
