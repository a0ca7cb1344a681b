import gzip
import unicodedata

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import Box, Cap, Cup, CupcapError, Id, Rule, Scalar, Spider, Swap, Ty, Word
from cupcap.errors import LimitError
from tests.oracle import diagrams, n, s

f, g, h = (Box(name, n, n) for name in "fgh")
HEADER = "box f, g, h: n -> n\nword owls: n\nword hoot: n -> s\n"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")

    def load(content, name="rules.txt"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Rule.load(folder / name)

    return load


@pytest.mark.parametrize(
    ("text", "diagram"),
    [
        ("f >> g", f >> g),
        ("f @ n >> n ⊗ g", f @ g),
        ("f + g >> h", (f + g) >> h),
        ("2 * f - g * 0.5", 2 * f - 0.5 * g),
        ("-(2-1j) * f", (-2 + 1j) * f),
        ("f† >> g.dagger()", f.dagger() >> g.dagger()),
        ("f.transpose() @ g.trace()", f.transpose() @ g.trace()),
        ("owls @ “hoot” >> Cup(n, n.r) @ s", Word("owls", n) @ Word("hoot", n.r @ s) >> Cup(n, n.r) @ s),
        ("Cap((n @ s).r, n @ s)", Cap((n @ s).r, n @ s)),
        ("Swap(p, n) >> n @ p", Swap(Ty("p"), n)),
        ("Spider.between((), n.r @ n) @ Spider(n, 2, 0)", Spider.between(Ty(), n.r @ n) @ Spider(n, 2, 0)),
        ("Word('a # b: c', n, role='verb')", Word("a # b: c", n, role="verb")),
    ],
)
def test_expressions_read_as_in_python(load, text, diagram):
    assert load(f"{HEADER}same: {text} = {text}  # a comment") == [Rule("same", diagram, diagram)]


@given(diagrams(sums=0, depth=6))
def test_a_repr_reads_back(load, diagram):
    assert load(f"r: f @ ({diagram!r}) = g @ ({diagram!r})\n{HEADER}")[0].rhs == g @ diagram


def test_declarations(load):
    text = """Words not, hide-and-seek, "ice cream", don't: n\nword play (verb): nˡ\n"""
    (rule,) = load(text + """rule it's long: not @ hide-and-seek @ "ice cream" @ play = don't @ not @ not @ play""")
    assert rule.name == "it's long"
    assert rule.lhs.boxes == [*(Word(w, n) for w in ("not", "hide-and-seek", "ice cream")), Word("play", n.l, "verb")]
    assert load("box drop: n ->\nsize: Spider(n, 0, 1) >> drop = 3")[0].rhs == Scalar(3)


CLEAN = "box f, g, caffè: n -> n\ncompose: f >> g = caffè\ncancel: f >> f = n\n"


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "  \r\n\r\n"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace("box", "  BOX").replace("=", "→"),
        CLEAN.replace(" >> ", ">>").replace(" = ", "->"),
        CLEAN.replace(" >> ", "\n  >> ").replace(" = ", " =  # so\n\n  "),
        "# My rules\n" + CLEAN.rstrip(),
    ],
)
def test_files_as_people_save_them(load, content):
    assert load(content) == [Rule("compose", f >> g, Box("caffè", n, n)), Rule("cancel", f >> f, Id(n))]


def test_a_compressed_file(load):
    assert load(gzip.compress(CLEAN.encode()), "rules.txt.gz") == load(CLEAN)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("My rules", "Expected a line like"),
        ("k: n", 'has no "="'),
        ("r: f >> owl = h", 'Did you mean "owls"'),
        ("r: f >> = h", 'Expected a box, a type or a number, but found "="'),
        ("r: f = g = h", "the end of the rule"),
        ("r: (f = g", 'Expected "\\)"'),
        ("r: f = owls", "two sides of one type"),
        ("r: f >> hoot = f", "Cannot compose"),
        ("r: f * g = f @ g", "multiplies by a number"),
        ("r: Spider(n, 1) = f", r"like Spider\(n, 2, 1\)"),
        ("r: __import__('os') = f", "takes no arguments"),
        ("r: f.__class__ = f", "after a diagram"),
        ("r: f = 1e999 * f", "finite"),
        ("box f: n -> s", "already declared"),
        ("box k: n", "one arrow"),
        ("word big dog: n", "commas between"),
    ],
)
def test_errors_give_the_line(load, line, message):
    with pytest.raises(CupcapError, match=f"rules.txt, line 4: .*{message}"):
        load(HEADER + line)


@pytest.mark.parametrize("side", ["(" * 500 + "f", "f >> " * 5000 + "f", "Spider(n, 1, 99999999999)"])
def test_limits(load, side):
    with pytest.raises(LimitError, match="line 4"):
        load(f"{HEADER}r: {side} = f")


def test_a_file_without_rules(load):
    with pytest.raises(CupcapError, match="has no rules"):
        load(HEADER)


PIECES = """f g owls n s ( ) ( ) >> @ + - * = = -> , : # " ' .l .r † .trace .transpose() 0 1 2.5 1j 1e308 Cup( Cap( Id(
Spider( Spider.between( Swap( Box( Word( Ty( Scalar( role= "x" "" "n.r" box word ² ٣"""


@settings(max_examples=400)
@given(
    st.sampled_from(["r: ", "r: f = ", ""]), st.lists(st.sampled_from([*PIECES.split(), "\n"]) | st.text(max_size=2))
)
def test_any_text_gives_rules_or_an_error(load, start, pieces):
    try:
        rules = load(HEADER + start + " ".join(pieces))
    except CupcapError as error:
        assert "rules.txt" in str(error)
    else:
        assert all(rule.lhs.cod == rule.rhs.cod for rule in rules)


@pytest.mark.parametrize("name", ["theorem", "import duty", "let x = y", "def", "style shift", "by the way", "rule"])
def test_a_rule_may_be_named_like_a_statement(load, name):
    assert load(f"{HEADER}first: g = h\n{name}: f = g")[1] == Rule(name, f, g)


def test_definitions_are_rules_and_a_theory_is_refused(load):
    defined = Box("twice", n, n)
    assert load(f"{HEADER}let fg = f >> g\ndef twice = fg >> fg") == [Rule("twice_def", defined, f >> g >> f >> g)]
    with pytest.raises(CupcapError, match=r"line 4: .*Theory\.load"):
        load(f"{HEADER}theorem guess: f = g")
