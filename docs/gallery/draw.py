"""Draw the gallery: `python docs/gallery/draw.py [FOLDER]`."""

import sys
from pathlib import Path

import numpy as np
from examples import CHANNEL, CIRCUIT, FARMER, GATES, NEWS, TRAPEZIA, hopf_proof, zx_proof

from cupcap import (
    Box,
    Cap,
    Cup,
    Frame,
    Id,
    Spider,
    Swap,
    Ty,
    Word,
    compile,
    derive,
    draw,
    draw_equation,
    draw_separation,
    draw_spectrum,
    expand,
    inner,
    normalize,
    parse,
    separate,
)

n, s = Ty("n"), Ty("s")
A, B, C, W = map(Ty, "ABCW")
LEXICON = {
    **dict.fromkeys(["kids", "games", "cats", "mice"], "n"),
    **dict.fromkeys(["play", "chase"], "n.r @ s @ n.l"),
    "happy": "n @ n.l",
    "sing": "n.r @ s",
    "who": "n.r @ n @ s.l @ n",
    "that": "n.r @ n @ n.l.l @ s.l",
    "and": "s.r @ n.r.r @ n.r @ s @ s.l @ n",
}


def calculus(folder: Path) -> None:
    """Draw the generators and their laws."""
    f, g = Box("f", A, B), Box("g", B, C)
    draw_equation([f, Id(A)], folder / "box-and-wire.svg", "")
    states = [Word("u", A), Word("v", A @ B), Word("w", A @ B @ C), Word("v", A @ B).dagger()]
    draw_equation(states, folder / "triangles.svg", "")
    draw_equation([f @ g, f >> g], folder / "tensor-and-composition.svg", "")
    snake = A @ Cap(A.r, A) >> Cup(A, A.r) @ A
    draw_equation([Cup(A, A.r), Cap(A.r, A), snake, Id(A)], folder / "snake.svg", ["", "", "="])
    maps = [Spider(W, 1, 2), Spider(W, 1, 0), Spider(W, 2, 1), Spider(W, 0, 1)]
    draw_equation(maps, folder / "frobenius-maps.svg", "")
    state = Word("v", A @ B)
    draw_equation([separate(state), state], folder / "separable-and-entangled.svg", "≠")

    u = Box(r"$U_\theta$", n @ s, n @ s)
    mixed = 2 * (Box("f", n, n) + Id(n)) @ Word(r"$\psi$", s) >> u >> Swap(n, s)
    traced = normalize((Spider(n, 2, 2) >> Box("g", n, n) @ Box("h", n, n)).trace())
    draw(mixed @ traced @ Spider(s, 0, 0), folder / "any-diagram.svg", theme="dark", math=True)


def generators(folder: Path) -> None:
    """Draw coloured spiders and frames."""
    q = Ty("q")
    copy, add = Spider(q, 1, 2, "Z"), Spider(q, 2, 1, "X")
    square = copy @ copy >> q @ Swap(q, q) @ q >> add @ add
    gadget = Spider(q, 1, 2, "Z", 0.5) @ copy >> q @ (Spider(q, 2, 1, "X") >> Spider(q, 1, 0, "Z", -0.25)) @ q
    gadget >>= Spider(q, 1, 1, "X", 1) @ Box("R", q, q, params=[0.3]).dagger()
    draw_equation([add >> copy, square, gadget], folder / "zx.svg", ["∝", ""], types=False)

    both = Frame("and", n, n, Box("young", n, n), Box("happy", n, n))
    sentence = (Word("kids", n) >> both) @ Word("sing", n.r @ s) >> Cup(n, n.r) @ s
    draw(Frame("not", Ty(), s, sentence), folder / "frames.svg", theme="colour")


def fields(folder: Path) -> None:
    """Draw proofs, a circuit and a channel, each as its field does."""
    draw(hopf_proof(), folder / "hopf.svg", types=False, direction="up", highlight=False)
    draw(zx_proof(), folder / "zx-proof.svg", types=False, direction="right")
    draw(CIRCUIT, folder / "circuit.svg", styles=GATES, direction="right")
    draw_equation(TRAPEZIA, folder / "trapezia.svg", "", styles={"f": {"shape": "trapezium"}}, direction="up")
    draw(CHANNEL, folder / "channel.svg", direction="up")


def models(folder: Path) -> None:
    """Draw the verb models, whole and separated."""
    sentence, short = parse("happy kids play games", LEXICON), parse("kids play games", LEXICON)
    draw(sentence, folder / "sentence.svg")
    draw_separation(sentence, folder / "separable-sentence.svg")
    for model in "relational", "copy-subject", "copy-object":
        expanded = expand(short, model)
        draw_equation([expanded, normalize(expanded)], folder / f"{model}.svg")
        parted = separate(expanded)
        draw_equation([parted, normalize(parted)], folder / f"{model}-separable.svg", shade=True)
    both = inner(expand(parse("cats chase mice", LEXICON), "relational"), expand(short, "relational"))
    draw_equation([both, normalize(both)], folder / "inner-product.svg")


def english(folder: Path) -> None:
    """Draw relative clauses, coordination, a long sentence, a derivation and the plots."""
    for name, text in [
        ("subject-relative", "kids who play games"),
        ("object-relative", "games that kids play"),
        ("coordination", "kids sing and play games"),
    ]:
        expanded = expand(parse(text, LEXICON))
        draw_equation([expanded, normalize(expanded)], folder / f"{name}.svg", theme="colour")
    sentence = parse("happy kids play games", LEXICON)
    expanded = expand(sentence)
    steps = [sentence, expanded, normalize(expanded)]
    draw_equation(steps, folder / "overview.svg", ["↦", "="], ["expand", "yank"], theme="colour", width=800)
    draw(parse(NEWS), folder / "folded.svg", theme="colour", width=450)
    farmer = parse(FARMER)
    draw(derive(expand(farmer)), folder / "derivation.svg", sentence=farmer, formula=True, width=520)
    draw(derive(expand(parse("games that kids play", LEXICON)))[0], folder / "step.svg")
    draw(compile(expanded, 300), folder / "plan.svg")
    grid = np.arange(16)
    draw_spectrum(np.exp(-abs(grid[:, None] - grid) / 4), folder / "spectrum.svg", theme="colour")


if __name__ == "__main__":
    for part in calculus, generators, fields, models, english:
        part(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
