import pytest
from hypothesis import given, settings, strategies as st

from cupcap import (
    Box,
    CupcapError,
    FileError,
    LimitError,
    Proof,
    ProofError,
    Rule,
    Spider,
    Theory,
    Ty,
    equivalent,
    next_steps,
)
from tests.oracle import diagrams

n = Ty("n")
f, g, h = (Box(name, n, n) for name in "fgh")
HEADER = "box f, g, h: n -> n\nsquare: f >> f = g\n"


def statuses(verdicts):
    return [verdict.status for verdict in verdicts]


def test_a_proved_theorem_is_a_rule_from_then_on_and_a_failed_one_is_not():
    theory = Theory.parse(f"""{HEADER}
        theorem early: g >> f = f >> g by commute
        theorem commute: g >> f
          = f >> f >> f by -square
          = f >> g by square
        theorem false: f = h by square
        theorem circular: f = g by circular
        theorem twice: g >> f >> f = f >> g >> f by commute = f >> f >> g by commute
        theorem built on sand: f >> g = h >> g by false
    """)
    verdicts = theory.check()
    assert [verdict.holds for verdict in verdicts] == [False, True, False, False, True, False]
    assert [rule.name for rule in theory.rules] == ["square", "commute", "twice"]
    assert '"false" is not proved' in verdicts[-1].reason
    assert verdicts[4].proof.check(theory.rules)


def test_a_wrong_step_gets_its_line_and_what_the_rule_could_have_given():
    text = "theorem t: f >> f >> f\n  # so\n  = f >> f >> f\n\n  = h >> f\n  by square"
    (verdict,) = Theory.parse(HEADER + text).check()
    assert (verdict.status, verdict.line, set(verdict.options)) == ("wrong", 7, {"g >> f", "f >> g"})


def test_convex_matches_in_a_symmetric_theory_only():
    text = "box f, g, k, p: n -> n\nboth: f @ g = p @ p\ntheorem t: f >> k >> g = p >> k >> p by both\n"
    assert statuses(Theory.parse(text).check()) == ["proved"]
    assert statuses(Theory.parse(text + "structure symmetric").check()) == ["wrong"]
    assert statuses(Theory.parse(text + "structure symmetric").prove()) == ["wrong"]
    assert statuses(Theory.parse(text.replace(" by both", "") + "structure symmetric").prove()) == ["exhausted"]


def test_the_structure_is_the_files_or_else_that_of_its_imports():
    assert Theory.parse(HEADER).has_spiders
    assert not Theory.parse("import monoid").has_spiders
    assert Theory.parse("import monoid\nstructure spiders").has_spiders
    assert Theory.parse("import monoid\nimport phase_free_zx").has_spiders


def test_definitions_and_simp():
    theory = Theory.parse(f"""{HEADER}
        let fourth = f >> f >> f >> f
        def cube = f >> f >> f
        kill: cube >> h = h
        theorem unfold: cube = f >> f >> f by cube_def
        theorem simple: cube >> f = g >> g by simp(square)
        theorem through: fourth >> h = f >> h by simp(kill)
        theorem any order: cube = f >> g by simp(square) = g >> f by simp(-square)
        theorem too far: fourth = h by simp(square)
    """)
    assert statuses(theory.check()) == ["proved"] * 4 + ["wrong"]
    assert set(theory.generators) == {"f", "g", "h", "cube"}


def test_simp_by_a_rule_that_never_ends():
    text = "import commutative_monoid\ntheorem t: Swap(a, a) @ a >> multiply @ a >> multiply = "
    text += "multiply @ a >> Swap(a, a) >> multiply by simp(commutativity)"
    assert statuses(Theory.parse(text).check()) == ["proved"]


@pytest.mark.parametrize(
    "theorem",
    [
        "g >> f = f >> g",
        "g >> f = ? = f >> g",
        "g >> f = ? = f >> g by square",
        "g >> f = ? by -square = f >> g by square",
        "f >> f >> f >> h = ? by square = f >> g >> h",
        "f >> f >> f >> h = ? by square = g >> f >> h",
        "f >> f = ? by square",
        "f >> f >> f >> f = ? by simp(square)",
        "g >> g # why\n = f >> f >> g by -square  # and so\n = f >> g >> f",
    ],
)
def test_prove_fills_in_what_check_calls_open(theorem):
    theory = Theory.parse(f"{HEADER}# before\ntheorem t: {theorem}  # after\nlast: h = h >> h\n")
    assert statuses(theory.check()) == ["open"]
    verdicts = theory.prove()
    assert statuses(verdicts) == ["found"]
    text = theory.completed(verdicts)
    assert statuses(Theory.parse(text).check()) == ["proved"]
    assert text.count("#") == theory.text.count("#")
    assert text.startswith(f"{HEADER}# before\n") and text.endswith("  # after\nlast: h = h >> h\n")


def test_a_failed_search_claims_no_more_than_it_knows():
    ended, endless = (Theory.parse(f"{HEADER}{more}theorem t: f = h").prove(0.1)[0] for more in ("", "r: n = f\n"))
    assert (ended.status, endless.status) == ("exhausted", "not found")
    assert all("No proof" in verdict.reason and not verdict.holds for verdict in (ended, endless))


def test_variables_and_any_number_of_legs():
    pytest.importorskip("sympy")
    theory = Theory.parse("""
        variables a, b
        box turn: n -> n
        word one: n
        add: turn(a) >> turn(b) = turn(a + b)
        copy: one >> Spider(n, 1, 1) >> Each(Id(n)) = Each(one)
        theorem halves: turn(a / 2) >> turn(a / 2) >> turn(1/3) = turn(a + 1/3)
        theorem three: one >> Spider(n, 1, 3) = one @ one @ one by copy
    """)
    assert statuses(Theory.parse(theory.completed(theory.prove())).check()) == ["proved", "proved"]
    with pytest.raises(FileError, match="Put spaces round"):
        Theory.parse("variable a\nr: Spider(n, 1, 1, phase=a/2) = n")


def test_imports_with_prefixes_types_and_bindings():
    theory = Theory.parse("""
        box plus: q @ q -> q
        import monoid as Sum (a = q, multiply = plus)
        import commutative_monoid as Both (a = q @ r)
        theorem t: Sum.unit @ q >> plus = q by Sum.left_unit
        theorem u: Both.unit @ Both.unit >> Both.multiply = Both.unit
    """)
    assert statuses(Theory.parse(theory.completed(theory.prove())).check()) == ["proved", "proved"]
    assert theory.generators["Both.unit"].cod == Ty("q", "r")
    assert set(theory.styles) == {"Sum.unit", "Both.unit", "Both.multiply"}


def test_imports_are_found_beside_their_file_and_read_once(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/base.txt").write_text(HEADER + "theorem good: f >> f = g by square\ntheorem bad: f = g")
    (tmp_path / "parts/more rules.rules").write_text("import base")
    (tmp_path / "monoid.rules").write_text(
        'import parts.base\nimport "parts/more rules.rules"\nimport monoid\n'
        "theorem a: g = f >> f by -good\ntheorem b: f = g by bad"
    )
    theory = Theory.load(tmp_path / "monoid.rules")
    assert [(verdict.name, verdict.holds) for verdict in theory.check()] == [("a", True), ("b", False)]
    assert [rule.name for rule in theory.rules] == ["square", "good", "associativity", "left_unit", "right_unit", "a"]
    assert theory.unproved_imports == ["bad"]


def test_a_text_imports_only_what_it_is_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base.rules").write_text(HEADER)
    for name in "base", f'"{tmp_path}/base.rules"':
        with pytest.raises(FileError, match="line 1: Cannot import"):
            Theory.parse(f"import {name}")
    assert Theory.parse("import base", files={"base.rules": HEADER}).rules == [Rule("square", f >> f, g)]


def test_a_cyclic_import_is_named_with_its_line():
    with pytest.raises(FileError, match=r"b.rules, line 2: .*a.rules imports b.rules imports a.rules") as caught:
        Theory.parse("import b", "a.rules", {"a.rules": "import b", "b.rules": "# back\nimport a as A"})
    assert (caught.value.file, caught.value.line) == ("b.rules", 2)


def test_imports_that_multiply_are_refused():
    files = {f"m{at}.rules": f"import m{at + 1} as A\nimport m{at + 1} as B" for at in range(30)}
    with pytest.raises(LimitError, match="imports"):
        Theory.parse("import m0", files=files | {"m30.rules": "word w: n"})


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("theorem t: f\n = g by square\n = f @ f", 5, "This step has the type"),
        ("theorem t: f\n = g\n = f >> f @ f by square", 5, "Cannot compose"),
        ("theorem t: f\n = k", 4, '"k" is not declared'),
        ("theorem t: f\n = g by simp(square", 4, r'Expected "\)"'),
        ("theorem t: f", 3, 'has no "="'),
        ("theorem square: f = g", 3, "already a rule"),
        ("\0f", 3, "NUL"),
        ("let f = g", 3, "already declared"),
        ("structure planar", 3, "symmetric"),
        ("structure symmetric\nr: f.trace() = g.trace()", 4, "structure spiders"),
        ("structure symmetric\ntheorem t: f\n= f >> Spider(n, 1, 1)\n= f", 5, "has a spider"),
        ("structure symmetric\nstructure spiders", 4, "structure"),
        ("structure symmetric\nimport phase_free_zx", 4, "needs spiders"),
        ("import nothing", 3, "come with cupcap are .*hopf"),
        ("import monoid (multiply = f)", 3, "already declared in another way"),
        ("import monoid (times = f)", 3, 'no generator "times"'),
        ("import monoid (b = n)", 3, 'no type "b"'),
    ],
)
def test_errors_give_the_line(text, line, message):
    with pytest.raises(FileError, match=message) as caught:
        Theory.parse(HEADER + text)
    assert (caught.value.file, caught.value.line) == ("theory", line)


def test_styles_reach_the_picture_of_a_proof():
    theory = Theory.parse(f"{HEADER}style f, g: shape=dot, fill=#12ab34 # green\ntheorem t: f >> f = g by square")
    assert theory.styles == {name: {"shape": "dot", "fill": "#12ab34"} for name in "fg"}
    assert b"#12ab34" in theory.check()[0].proof.draw().export(".svg")


def test_a_proof_made_by_hand_is_written_as_a_theorem():
    theory = Theory.parse(HEADER)
    start = theory.term("f >> Spider(n, 1, 1) >> f >> h")
    proof = Proof(start, next_steps(start, theory.rules)[-1:]).reverse()
    text = theory.write_theorem("by: hand", proof)
    assert [(v.name, v.holds) for v in Theory.parse(HEADER + text).check()] == [("by: hand", True)]
    with pytest.raises(ProofError, match="not given"):
        theory.write_theorem("cheat", Proof(f).then(h, Rule("square", f, h)))


@given(diagrams(depth=5))
def test_any_diagram_is_written_so_that_it_reads_back(diagram):
    theory = Theory.parse(HEADER + "word s: n")
    assert equivalent(theory.term(theory.write(diagram)), diagram)


def test_loops_colours_and_odd_names_read_back():
    theory, odd = Theory.parse(HEADER), Ty("a b")
    for diagram in (
        (f @ g >> Spider(n, 2, 2, "X", 0.5)).trace(2),
        Spider(odd, 1, 2, "red", 0.25).conjugate(),
        Box('say "#"', odd, n.r, "role", params=[1j]).dagger().conjugate(),
        type(f).wired(n, "a", [(f @ g, "ab", "bc")], "c"),
    ):
        assert equivalent(theory.term(theory.write(diagram)), diagram)


PIECES = """f g n ( ) >> @ = = ? by by simp( square -square , : t let def import as monoid theorem structure symmetric
style fill= M. Each( Permute( [ ] 0 1 sqrt( Spider(n,1,1) # " rule box -> .r"""
STARTS = ["", "theorem t: ", "theorem t: f >> f = ", "import monoid ", "let x = ", "def d = ", "style f: "]


@settings(max_examples=400)
@given(st.sampled_from(STARTS), st.lists(st.sampled_from([*PIECES.split(), "\n"]) | st.text(max_size=2), max_size=8))
def test_any_text_gives_verdicts_or_an_error_with_a_line(start, pieces):
    text = HEADER + start + " ".join(pieces)
    try:
        theory = Theory.parse(text)
    except CupcapError as error:
        assert error.line >= 1
    else:
        verdicts = theory.prove(0.01)
        again = Theory.parse(theory.completed(verdicts)).check()
        assert [verdict.holds for verdict in again] == [verdict.holds for verdict in verdicts]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("theorem bundle: Each(n) >> Spider(n, 1, 1) = Each(n)", "every number of legs"),
        ("theorem bundle: f = Each(f) = ?", "every number of legs"),
        ("box c: ->\ndef k = Each(c)", "many diagrams"),
        ("def f = g", "already in use"),
        ("def k = f\ndef k = g", "already in use"),
        ("let k = f\ndef k = g", "already in use"),
        ('def k = Box("k", n, n)† >> g', "already in use"),
        ('def j = Box("k", n, n) >> g\ndef k = j', "already in use"),
    ],
)
def test_no_theorem_or_definition_smuggles_in_an_assumption(text, message):
    with pytest.raises(FileError, match=message) as caught:
        Theory.parse(HEADER + text)
    assert caught.value.line == (HEADER + text).count("\n") + 1


def test_two_imports_may_define_one_name_only_alike():
    files = {f"{name}.rules": f"box f, g: n -> n\ndef k = {body}" for name, body in zip("abc", "ffg", strict=True)}
    assert Theory.parse("import a\nimport b", files=files).generators.keys() == {"f", "g", "k"}
    assert Theory.parse("box h: n -> n\nimport a (k = h)", files=files).rules == [Rule("k_def", h, f)]
    with pytest.raises(FileError, match="already in use"):
        Theory.parse("import a\nimport c", files=files)


def test_a_definition_has_no_variable():
    pytest.importorskip("sympy")
    with pytest.raises(FileError, match="many diagrams"):
        Theory.parse(f"{HEADER}variables a\ndef k = f(a)")


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("2 * f(2) = g by scale", "proved"),
        ("f(2) = h(2)", "found"),
        ("a * f(a) = a * h(a)", "found"),
        ("f(a) = g / a by scale", "proved"),
        ("f(0) = g by scale", "wrong"),
        ("f(a) = g / a by scale = h(a) by -other", "wrong"),
        ("f(a) = h(a)", "not found"),
        ("f(1) >> g(2) = h by product", "proved"),
        ("f(1) >> g(a) = h by product", "wrong"),
    ],
)
def test_no_proof_divides_by_a_variable_that_may_be_zero(claim, status):
    pytest.importorskip("sympy")
    rules = "scale: a * f(a) = g\nother: a * h(a) = g\nproduct: f(a * b) >> g(b) = h"
    theory = Theory.parse(f"box f, g, h: n -> n\nvariables a, b\n{rules}\ntheorem claim: {claim}")
    assert statuses(theory.prove(2)) == [status]


def test_an_inequality_is_no_definition_whatever_its_name():
    text = "gen f : 1 -> 1 gen g : 1 -> 1 rule f_def : f <= g rewrite back : g <= f by simp(f_def, +nodefs)"
    assert statuses(Theory.parse(text, "order.chyp").check()) == ["wrong"]


def test_a_step_takes_values_from_both_of_its_terms():
    pytest.importorskip("sympy")
    theory = Theory.parse(f"""{HEADER}variables a, b
        any: f(a) = g(b)
        theorem numbers: f(1) >> f(3) = f(1) >> g(2) by any
        theorem exchanged: g(a) = f(b) by -any
        theorem both: f(1) >> f(3) = g(1) >> g(2) by any
    """)
    assert statuses(theory.check()) == ["proved", "proved", "wrong"]


@pytest.mark.parametrize(
    ("rule", "claim", "status"),
    [
        ("a * f = a * g", "2 * f = 2 * g by r", "proved"),
        ("a * f = a * g", "b * (g >> f) = b * (f >> f) by -r", "proved"),
        ("a * f = a * g", "f = g by simp(r)", "proved"),
        ("a * f = a * g", "f >> f = g >> g", "found"),
        ("(a - 1) * f = 2 * (a - 1) * g", "f = 2 * g by r", "proved"),
        ("a * f = a * a * g", "3 * f = 9 * g by r", "proved"),
        ("a * f = a * a * g", "3 * f = 8 * g by r", "wrong"),
        ("a * f = a * g(a)", "f = g(a) by r", "wrong"),
        ("a * f = a * g(a)", "f = g(0) by r", "wrong"),
        ("f / a = a * g", "f = 0 * g by r", "wrong"),
    ],
)
def test_a_variable_may_scale_both_sides(rule, claim, status):
    pytest.importorskip("sympy")
    (verdict,) = Theory.parse(f"box f, g: n -> n\nvariables a, b\nr: {rule}\ntheorem t: {claim}").prove()
    assert verdict.status == status and (verdict.proof is None or verdict.proof.check())


@pytest.mark.parametrize(
    ("inputs", "status"), [("k @ k", "proved"), ("(f >> g) @ k", "proved"), ("(g >> f) @ k", "wrong")]
)
def test_simp_uses_a_rule_that_repeats_a_defined_box(inputs, status):
    (verdict,) = Theory.parse(
        "box f, g: n -> n\ndef k = f >> g\npush: Each(k) >> Spider(n, 1, 1) = Spider(n, 1, 1) >> k\n"
        f"theorem t: {inputs} >> Spider(n, 2, 1) = Spider(n, 2, 1) >> k by simp(push)"
    ).check()
    assert verdict.status == status
