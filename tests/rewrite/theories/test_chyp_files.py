"""Chyp's syntax. Where chyp itself is installed, it is the oracle."""

import random

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import CupcapError, FileError, LimitError, Theory, Ty, equivalent

MONOID = """gen mul : 2 -> 1 "ffcc00"
gen one : 0 -> 1 "000000" "000000"
rule regroup : mul * id ; mul = id * mul ; mul
rule left : one * id ; mul = id
rule right : id * one ; mul = id
"""


def read(text):
    return Theory.parse(text, "main.chyp", {"monoid.chyp": MONOID, "deep/monoid.chyp": MONOID})


def statuses(verdicts):
    return [verdict.status for verdict in verdicts]


def chyps_verdicts(text):
    state = pytest.importorskip("chyp.parser").parse(text)
    assert state.parsed and not state.errors
    for step in state.rewrites.values():
        step.check()
    return [step.status == step.VALID for step in state.rewrites.values()]


def test_every_statement():
    theory = read("""
        import monoid
        gen add : 2 -> 1
        import deep.monoid as Sum(mul = add)
        let three = mul * id ; mul
        def square = one * one ; mul "00ff00"
        rewrite shown : three
        rewrite chain : square = one * one ; mul by square_def == one by rule(left) = id0 * one by refl
        rewrite back : id * add ; add = add * id ; add by -Sum.regroup
        rewrite quick : square * id * Sum.one ; three = id * Sum.one ; mul by simp(left, +nobound)
        rewrite folded : square = one by simp(left, +nodefs)
        show chain
    """)
    assert statuses(theory.check()) == ["proved", "proved", "proved", "wrong"]
    assert not theory.has_spiders
    assert theory.styles["square"] == {"fill": "#00ff00"} and theory.styles["one"]["label"] == ""


def test_a_permutation_lists_the_input_of_each_output():
    theory = read("gen a : 0 -> 1 gen b : 0 -> 1 gen c : 0 -> 1")
    assert theory.term("a * b * c ; sw[2, 0, 1]") == theory.term("c * a * b")


THEOREMS = """
def twice = one * one ; mul
rule absorb : twice * id ; mul = id
theorem bare : one * id * one ; mul * id ; mul = id
lemma applied : one * one * one ; mul * id ; mul = twice
proof
  apply rule(left)  # a remark
  apply rule(-twice_def)
qed
proposition both_sides : one * id ; mul = id * one ; mul
proof
  rewrite LHS = id by left
  rewrite RHS = id by right
qed
theorem simple : twice * id * one ; id * mul ; mul = id proof apply simp(absorb, right) qed
theorem unfinished : one * id * one ; mul * id ; mul = id proof rewrite LHS = id * one ; mul by left qed
theorem same : mul = id * id ; mul
rewrite holes : mul * id * id ; mul * id ; mul = ? by regroup = ? by regroup = id * id * mul ; id * mul ; mul
"""


def test_theorems_with_and_without_proofs():
    theory = read(MONOID + THEOREMS)
    assert statuses(theory.check()) == ["open", "proved", "proved", "proved", "open", "proved", "open"]
    text = theory.completed(theory.prove())
    assert set(statuses(read(text).check())) == {"proved"} and "# a remark" in text
    assert all(chyps_verdicts(text))


def test_what_cannot_be_proved_is_kept_in_a_form_that_chyp_reads():
    theory = read(MONOID + "theorem no : mul = sw ; mul\ntheorem bad : mul = sw ; mul proof apply rule(left) qed")
    text = theory.completed(theory.prove(0.05))
    assert statuses(read(text).check()) == ["open", "open"] and "apply rule(left)" in text
    assert chyps_verdicts(text) == [False, False]


def test_inequalities_hold_one_way_until_their_converse_is_proved():
    theory = read("""
        gen f : 1 -> 1 gen g : 1 -> 1 gen h : 1 -> 1
        rule up : f <= g  rule down : g ~> f
        rewrite forwards : f ; h <= g ; h by up
        rewrite backwards : g <= f by -up
        rewrite equal : f = g by up
        rewrite searched : f = g
        rewrite -up : h <= h
        rewrite -up : g <= f by down
        rewrite now : g = f by -up
    """)
    assert [verdict.holds for verdict in theory.prove(0.1)] == [True, False, False, False, False, True, True]


def test_typed_wires():
    theory = read("""
        gen mul : 2 -> 1  gen one : None -> u  gen act : u * Set -> Set  gen pack : A^3 -> Set
        let flip = sw
        rule acts : mul * id[Set] ; act = id * act ; act
        rule idle : one * id ; act = id
        theorem turned : id * one ; flip ; act = id[Set]
        theorem regrouped : rd[A][1, 2 to 3] ; one * one * pack ; mul * id ; act = rd[A][1, 2 to 3] ; pack
        rewrite spelt : sw[u * Set * u][2, 0, 1] ; id * act = sw[2, 0, 1] ; id * act
    """)
    assert theory.generators["act"].dom == Ty("u", "Set")
    assert statuses(read(theory.completed(theory.prove())).check()) == ["proved"] * 3


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("rewrite t : mul\n= mul ;\n mul by left", 8, "Cannot compose"),
        ("rewrite t : mul\n= mul\n= one by left", 8, "This step has the type"),
        ("rewrite t : mul\n= id * id ;\nmull", 8, 'Did you mean "mul"'),
        ("gen f : A -> A\nrewrite t : mul\n= mul ; f", 8, "type u meets f"),
        ("rule r : mul = one", 6, "two sides of one type"),
        ("rule left : id = id", 6, "already a rule"),
        ("gen mul : 1 -> 1", 6, "already declared"),
        ("let x = sw[0, 0]", 6, "permutation"),
        ("let x = mul[1]", 6, "brackets"),
        ("let x = (mul\n\n", 6, r'Expected "\)", but it ends'),
        ("\nfamily f : 1 -> 1", 7, 'found "family"'),
        ("rewrite t : mul = mul by auto(left)", 6, "A step is by"),
        ("theorem t : mul = mul proof\nsorry", 7, "qed"),
        ("import main", 6, "cyclic"),
        ("import hopf", 6, "no hopf.chyp"),
        ("show nothing", 6, "no rule"),
    ],
)
def test_errors_give_the_line(text, line, message):
    with pytest.raises(FileError, match=f"main.chyp, line {line}: .*{message}"):
        Theory.parse(MONOID + text, "main.chyp", {"main.chyp": ""})


def test_deep_terms_are_read_and_huge_ones_refused():
    assert read("gen f : 1 -> 1 rewrite t : " + "(" * 3000 + "f" + ")" * 3000 + " = f").check()[0].holds
    doubling = "".join(f"let a{at + 1} = a{at} ; a{at}\n" for at in range(60))
    for text in f"gen a0 : 1 -> 1\n{doubling}rule r : a60 = id", "gen f : 999999999 -> 1":
        with pytest.raises(LimitError, match="line"):
            read(text)


ARITIES = {"f": (1, 1), "g": (1, 1), "m": (2, 1), "d": (1, 2), "e": (0, 1), "x": (1, 0), "k": (0, 0)}
GENERATORS = "".join(f"gen {name} : {ins} -> {outs}\n" for name, (ins, outs) in ARITIES.items())
RULES = [
    ("f * g", "g * f"),
    ("f * f", "m ; d"),
    ("f * id", "id * g"),
    ("m * id ; m", "id * m ; m"),
    ("e * id ; m", "id"),
    ("x * e", "f"),
    ("e ; x", "id0"),
    ("k * f", "g"),
    ("m ; d", "sw"),
    ("d * id ; id * m", "id * id"),
    ("sw ; m", "m"),
]


def random_term(rng, width, layers):
    rows = [" * ".join(["id"] * width) or "id0"]
    for _ in range(layers):
        name, (ins, outs) = rng.choice([item for item in ARITIES.items() if item[1][0] <= width])
        if width > 1 and rng.random() < 0.3:
            rows.append(f"sw{rng.sample(range(width), width)}")
        left = rng.randint(0, width - ins)
        rows.append(" * ".join(["id"] * left + [name] + ["id"] * (width - ins - left)))
        width += outs - ins
    return " ; ".join(rows)


@settings(max_examples=60)
@given(st.integers(0, 10**9))
def test_our_verdict_on_a_random_step_is_chyps(seed):
    """The steps tried are Chyp's rewrites by this rule and others, convex or not, and ours."""
    parser, matcher, rewrite, term = (
        pytest.importorskip(f"chyp.{name}") for name in ("parser", "matcher", "rewrite", "term")
    )
    rng = random.Random(seed)
    rules = "".join(f"rule r{at} : {lhs} = {rhs}\n" for at, (lhs, rhs) in enumerate(rng.sample(RULES, 2)))
    start, by = random_term(rng, rng.randint(0, 3), rng.randint(2, 6)), rng.choice(["r0", "-r0"])
    header = f"{GENERATORS}{rules}let start = {start}\n"
    state, afters = parser.parse(header), ["start"]
    for rule in (way for name in ("r0", "r1") for way in (state.rules[name], state.rules[name].converse())):
        for match in [*matcher.match_rule(rule, state.graphs["start"], convex=False)][:6]:
            try:
                afters.append(term.graph_to_term(rewrite.rewrite(rule, match)) or "id0")
            except (ValueError, NotImplementedError, KeyError):
                continue  # A match that is not convex may give a loop, which is no term.
    afters = [
        *rng.sample(afters, min(len(afters), 6)),
        *read(f"{header}rewrite t : start = ? by {by}").check()[0].options,
    ]
    text = header + "".join(f"rewrite t{at} : start = {after} by {by}\n" for at, after in enumerate(afters))
    assert [verdict.holds for verdict in read(text).check()] == chyps_verdicts(text)


@given(st.integers(0, 10**9))
def test_any_term_is_written_so_that_it_reads_back(seed):
    theory, rng = read(GENERATORS), random.Random(seed)
    diagram = theory.term(random_term(rng, rng.randint(0, 4), rng.randint(0, 10)))
    assert equivalent(theory.term(theory.write(diagram)), diagram)


PIECES = """mul one id id0 sw rd [ ] ( ) ; * = = <= ? by - + left simp( , : -> 0 1 2 to ^ A gen let def rule rewrite t
theorem proof qed apply LHS RHS import as monoid show refl "00ff00" #"""
STARTS = [
    "",
    "rewrite t : ",
    "rewrite t : mul = ",
    "theorem t : id = id proof ",
    "let x = ",
    "gen f : ",
    "import monoid ",
]


@settings(max_examples=400)
@given(st.sampled_from(STARTS), st.lists(st.sampled_from([*PIECES.split(), "\n"]) | st.text(max_size=2), max_size=8))
def test_any_text_gives_verdicts_or_an_error_with_a_line(start, pieces):
    try:
        theory = read(MONOID + start + " ".join(pieces))
    except CupcapError as error:
        assert error.line >= 1
    else:
        verdicts = theory.prove(0.01)
        again = read(theory.completed(verdicts)).check()
        assert [verdict.holds for verdict in again] == [verdict.holds for verdict in verdicts]
