import random
import re
import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from cupcap import (
    Box,
    Cap,
    Cup,
    Diagram,
    Frame,
    Functor,
    Id,
    Spider,
    Sum,
    Swap,
    Ty,
    Word,
    evaluate,
    formula,
    inner,
    separate,
)
from cupcap.backends.formulas.latex import escape
from cupcap.diagrams.generators import MAX_SUM_DEPTH
from cupcap.diagrams.traversal import substitute
from cupcap.errors import DiagramError
from tests.formula_reader import read
from tests.oracle import (
    SIZES,
    assert_close,
    basis_of,
    dense_value,
    diagrams_with_values,
    frame_function,
    layered,
    n,
    s,
    tensor_of,
    tensors_of,
)
from tests.strategies import open_diagrams

a, b, c = (Word(name, n) for name in "abc")
f, g = Box("f", n, n), Box("g", n, n)
merge, copy = Spider(n, 2, 1), Spider(n, 1, 2)
cube = Word("T", n @ n @ n)
AWKWARD = [
    "R&D_50%",
    "$5 <b>",
    "a × b",
    "2",
    "",
    "x^2",
    "fᵀ",
    "Σ",
    "X₁",
    "tr",
    'say "a, where b"',
    "\\end",
    "{",
    "a\nb",
]


def lookup(diagram):
    """Find a tensor by its name and its tag, which for these diagrams is a type."""
    tensors = tensors_of(diagram)

    def find(name, tag):
        types = {box: (f"{box.dom} → " if box.dom else "") + (str(box.cod) if box.cod else "1") for box in tensors}
        (box,) = [box for box in tensors if box.name == name and tag in (None, types[box])]
        return tensors[box]

    return find


@settings(max_examples=300)
@given(diagrams_with_values(sums=2), st.booleans())
def test_the_printed_text_has_the_value_of_the_diagram(case, indices):
    diagram, value = case
    assert_close(read(formula(diagram, indices=indices), lookup(diagram), SIZES), value)
    assert_close(read(formula(inner(diagram, diagram), indices=indices), lookup(diagram), SIZES), np.vdot(value, value))


@given(open_diagrams(nesting=2, sums=True, depth=6), st.booleans())
def test_every_generator_has_a_formula(diagram, indices):
    """One size for all wires and a name for each box, so that the text alone says which tensor is meant."""
    boxes = {box.undaggered: None for box in diagram.boxes}
    names = {box: box.name if box.inside else f"b{at}" for at, box in enumerate(boxes)}

    def named(node):
        return node.replace(name=names[node.undaggered]) if node.kind == "box" else None

    diagram = Functor(ob={s: n})(substitute(diagram, lambda node: named(node) and named(node).replace(data=None)))
    tensors = {"Z": lambda phase: [1, np.exp(1j * np.pi * phase)]}
    tensors |= {f"{colour} basis": basis_of(colour, 2) for colour in ("X", "red")}
    for box in (box.undaggered for box in diagram.boxes):
        tensors[box.name] = frame_function(box.name, box.dom, box.cod) if box.inside else tensor_of(box)
    value = dense_value(diagram)
    assert_close(read(formula(diagram, indices=indices), tensors, SIZES), value)
    assert_close(read(formula(inner(diagram, diagram), indices=indices), tensors, SIZES), np.vdot(value, value))


def test_own_tensors_are_not_taken_to_be_real():
    spider = Spider(s, 1, 1, "X", 1)
    assert formula(spider, real=True) == formula(spider) == '"X basis"† × diag(Z(1)) × "X basis"'


def network(rng, depth):
    """Boxes and sums thrown onto a few spiders: many more cycles, twins and shared vectors than layers give."""
    classes = rng.randint(1, 5)

    def close(legs, outputs, nodes):
        parts = [
            (node, [], [(at, leg) for leg in range(len(row))])
            for at, (node, row) in enumerate(zip(nodes, legs, strict=True))
        ]
        for joined in range(classes):
            ins = [(at, leg) for at, row in enumerate(legs) for leg, other in enumerate(row) if other == joined]
            outs = [at for at, other in enumerate(outputs) if other == joined]
            parts.append((Spider(n, len(ins), len(outs)), ins, outs))
        return Diagram.wired(Ty(), [], parts, range(len(outputs)))

    def build(width, depth):
        legs = [rng.choices(range(classes), k=rng.choice([1, 1, 2, 2, 2, 3])) for _ in range(rng.randint(0, 5))]
        return close(legs, rng.choices(range(classes), k=width), [node(len(row), depth) for row in legs])

    made = {}

    def node(width, depth):
        if not depth or rng.random() < 0.7:
            return Word(rng.choice("uvw") + "0123"[width], n**width)
        if (width, depth) not in made or rng.random() < 0.5:
            made[width, depth] = Sum([build(width, depth - 1) for _ in range(rng.randint(1, 2))])
        return made[width, depth]

    width = rng.randint(0, 3)
    return build(width, depth), build(width, depth)


@settings(max_examples=200)
@given(st.integers(0, 2**32), st.integers(0, 2))
def test_networks_of_spiders(seed, depth):
    first, second = network(random.Random(seed), depth)
    for diagram in first, inner(first, second):
        assert_close(read(formula(diagram), lookup(diagram), SIZES), evaluate(diagram, tensors_of(diagram), SIZES))


@given(diagrams_with_values(sums=2))
def test_real_tensors_need_no_conjugation(case):
    diagram = inner(case[0], case[0])
    text, find = formula(diagram, real=True), lookup(diagram)
    assert not re.search(r"[*†]|conjugates", text)
    tensors = {box: array.real for box, array in tensors_of(diagram).items()}
    assert_close(read(text, lambda *label: find(*label).real, SIZES), evaluate(diagram, tensors, SIZES))


CASES = [
    (Id(Ty()), "1"),
    (Id(n), "id(n)"),
    (Cap(n, n.l), "id(n)"),
    (Spider(n, 0, 0), "dim(n)"),
    (Spider(n, 0, 1), "ones(n)"),
    (a >> Spider(n, 1, 0), "⟨ones(n)|a⟩"),
    (a @ b @ c >> Spider(n, 3, 0), "⟨a ⊙ b|c⟩"),
    (a @ b >> Swap(n, n), "b ⊗ a"),
    (a >> copy, "diag(a)"),
    (a >> f >> g, "aᵀ × f × g"),
    (f >> g, "f × g"),
    (f @ g, "f ⊗ₖ g"),
    (f.transpose(), "fᵀ"),
    ((f >> g).trace(), "tr(f × g)"),
    (copy >> f @ g >> merge, "f ⊙ g"),
    (f >> a @ n >> merge >> g, "f × diag(a) × g"),
    (cube >> n @ Spider(n, 1, 0) @ n, "[Σₖ Tᵢₖⱼ]ᵢⱼ"),
    (copy, "[id(n)ᵢⱼ id(n)ᵢₖ]ᵢⱼₖ"),
    (2 * a - b + 0.5 * (a + c), "2 a − b + 0.5 (a + c)"),
    (-(a + b), "−(a + b)"),
    ((2 - 1j) * a + -3j * b + 1e-7 * c, "(2 − 1i) a − 3i b + 1e-07 c"),
    (Sum([], n, s), "0 (ones(n) ⊗ ones(s))"),
    ((a + b) @ (b + c) >> merge, "(a + b) ⊙ (b + c)"),
    (a @ b >> (n @ f >> merge) + merge, "a ⊙ (fᵀ × b) + a ⊙ b"),
    (Spider(n, 0, 1) @ b >> (n @ f >> merge) + merge, "bᵀ × f + b"),
    (a >> f + Id(n) >> g + f, "aᵀ × (f + id(n)) × (g + f)"),
    (f.dagger(), "f†"),
    ((f >> g).dagger(), "(f × g)†"),
    (f >> g.dagger(), "f × g†"),
    (a.dagger(), "a*"),
    (Word("a", n.l) @ b >> Cup(n.l, n), "⟨a|b⟩"),
    (inner(a, b), "⟨a|b⟩, where ⟨x|y⟩ conjugates x"),
    (inner(f, g), "⟨f|g⟩, where ⟨x|y⟩ conjugates x"),
    (inner(f + g, f >> g), "⟨f + g|f × g⟩, where ⟨x|y⟩ conjugates x"),
    (inner(a, b) @ (b @ c >> Spider(n, 2, 0)), "⟨a|b⟩ (bᵀ × c), where ⟨x|y⟩ conjugates x"),
    (Word("open", n, role="noun") @ Word("open", n, role="verb") @ Word("open", n), "open{noun} ⊗ open{verb} ⊗ open"),
    (Word("f", n) >> f, "f{n}ᵀ × f{n → n}"),
    (Word("f", n, "x") @ Word("f", s, "x") @ Word("f", n), "f{x: n} ⊗ f{x: s} ⊗ f{n}"),
    (a >> f.conjugate(), "aᵀ × f*"),
    (f.conjugate().dagger(), "fᵀ"),
    (f.replace(params=[0.5, -1j]) >> f.replace(params=[Fraction(-1, 3)]), "f(0.5, -1i) × f(-1/3)"),
    (Word("tr", n, params=[2]), '"tr"(2)'),
    (Word("a", n, data=[1, 2]) @ Word("a", n, data=[3, 4]), "a{#1} ⊗ a{#2}"),
    (Word("x^(2)", n), '"x^(2)"'),
    (Frame("not", Ty(), n, a >> f) @ Frame("not", Ty(), n, b + c), "not[aᵀ × f] ⊗ not[b + c]"),
    (Frame("both", n, n, f, a.dagger()).dagger(), "both[f, a*]†"),
    (a @ b >> Spider(n, 2, 1, phase=0.5), "a ⊙ b ⊙ Z(0.5)"),
    (separate(cube, rank=2), "[Σₗ T⁽ˡ⁾ₗᵢ T⁽ᵐ⁾ₗⱼ T⁽ʳ⁾ₗₖ]ᵢⱼₖ"),
    (separate(f, rank=2), "f⁽ˡ⁾ᵀ × f⁽ʳ⁾"),
    (Word("hide-and-seek", n) @ Word("caffè", n) @ Word("a + b", n), 'hide-and-seek ⊗ caffè ⊗ "a + b"'),
]


@pytest.mark.parametrize(("diagram", "text"), CASES, ids=[text for _, text in CASES])
def test_notation(diagram, text):
    assert formula(diagram) == text


@given(st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), min_size=3, max_size=3, unique=True), st.booleans())
def test_no_name_can_pass_for_notation(names, indices):
    x, y, z = Word(names[0], n), Box(names[1], n, n), Box(names[2], n, n)
    shared = Sum([x >> y >> z])
    text = formula(shared @ shared @ x >> Spider(n, 3, 1), indices=indices)
    tensors = {box.name: tensor_of(Box(str(at), box.dom, box.cod)) for at, box in enumerate((x, y, z))}
    vector, first, second = tensors.values()
    assert text.isprintable()
    assert_close(read(text, tensors), (vector @ first @ second) ** 2 * vector)


def test_a_shared_bracket_is_named_once():
    shared = Sum([a >> f >> g])
    assert formula(shared @ shared >> merge) == "X₁ ⊙ X₁, where X₁ = aᵀ × f × g"
    vector, matrix = a, f
    for _ in range(90):
        vector = Sum([vector @ vector >> merge >> f])
        matrix = (matrix >> matrix) + (a @ n >> merge)
    for tower in vector, a >> matrix, inner(vector, vector):
        assert len(formula(tower)) < 10_000


def test_thirty_sums_that_copy_stay_factored():
    chain = a
    for _ in range(30):
        chain = chain @ b >> (n @ f >> merge) + (g @ n >> merge)
    tensors = {box.name: array / 3 for box, array in tensors_of(chain).items()}
    text = formula(chain)
    assert len(text) < 2000
    assert "[" not in text
    assert_close(read(text, tensors), evaluate(chain, tensors))


def test_long_chains_need_no_recursion():
    chain = a
    for _ in range(2000):
        chain = chain @ b >> merge >> Box("Q", n, n)
    for options in {}, {"latex": True}, {"indices": True}:
        assert formula(chain, **options).count("Q") == 2000


def test_sums_nested_to_the_limit():
    tower = merge
    for _ in range(MAX_SUM_DEPTH):
        tower = (tower >> f) + merge
    sentence = a @ b >> tower
    for diagram in sentence, inner(sentence, sentence):
        assert len(formula(diagram)) < 10_000
    tensors = {box.name: array / 3 for box, array in tensors_of(sentence).items()}
    expected = tensors["a"] * tensors["b"] @ sum(np.linalg.matrix_power(tensors["f"], k) for k in range(101))
    assert_close(read(formula(sentence), tensors, SIZES), expected)


def test_a_box_of_very_many_legs():
    legs = Spider(n, 0, 3000) >> Box("wide", n**3000, n)
    assert formula(legs) == f"[Σⱼ wide{'ⱼ' * 3000}ᵢ]ᵢ"


def test_only_diagrams_have_formulas():
    with pytest.raises(DiagramError, match="Parse the text first"):
        formula("kids play")


def test_latex():
    split = separate(Word("happy", n @ n.l)) @ Word("R&D", n) >> n @ Cup(n.l, n)
    assert formula(split, latex=True) == (
        r"\langle \overrightarrow{\text{happy}}^{(r)} \mid \overrightarrow{\text{R\&D}} \rangle \, "
        r"\overrightarrow{\text{happy}}^{(l)}"
    )
    assert escape("a--b''\nλ₁") == r"a-{}-b'{}' \ensuremath{\lambda}\textsubscript{1}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    shared = Sum([a >> f >> g])
    diagrams = [diagram for diagram, _ in CASES] + [shared @ shared, a >> Spider(n, 1, 15)]
    diagrams += [layered(random.Random(seed), n, 12, 2)[0] for seed in range(30)]
    for name in [*AWKWARD, "#~|`αΩο⊗≈≠≥≅≡∝↦⇒⊕"]:
        diagrams += [separate(Word(name, n @ Ty(name or "s"), name) @ Word(name, n @ n), rank=2), Word(name, Ty())]
    lines = [rf"\[{formula(d, latex=True, indices=indices)}\]" for d in diagrams for indices in (False, True)]
    source = [r"\documentclass{article}\usepackage{amsmath}\begin{document}", *lines, r"\end{document}"]
    (tmp_path / "formulas.tex").write_text("\n".join(source), encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "formulas.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-2000:]
