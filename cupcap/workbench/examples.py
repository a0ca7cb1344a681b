"""What the first screen offers."""

from typing import Any, Literal, NamedTuple


class Example(NamedTuple):
    """A card. `choices` are the fields of the sentence, or else a theory and one of its theorems."""

    job: Literal["sentence", "rewrite", "proof"]
    title: str
    shown: str
    about: str
    choices: dict[str, Any]


def _of_sentence(job: Literal["sentence", "rewrite"], title: str, text: str, about: str, **choices: Any) -> Example:
    return Example(job, title, text, about, {"text": text, **choices})


def _of_theorem(title: str, shown: str, about: str, theory: str, theorem: str) -> Example:
    return Example("proof", title, shown, about, {"theory": theory, "theorem": theorem})


THEORIES = {
    "inverses.rules": """\
# In a monoid, a left and a right inverse agree.
import monoid

box x, left, right: -> a
left_inverse: left @ x >> multiply = unit
right_inverse: x @ right >> multiply = unit

theorem regroup:
  multiply @ unit @ a >> multiply @ a >> multiply
  = a @ multiply >> multiply

theorem agree: left = right
""",
    "passive.rules": """\
word dogs, cats: n
word chase, chased: n.r @ s @ n.l
word are: n.r @ s @ s.l @ n
word by: n @ n.l

# "are" and "by" only pass wires along.
are: are = Cap(n.r @ s, s.l @ n)
by: by = Cap(n, n.l)

# A participle is its verb, turned round.
participle: chased
  = chase >> Permute(n.r @ s @ n.l, [2, 1, 0])
  >> Spider.between(n.l, n.r) @ s
  @ Spider.between(n.r, n.l)

theorem passive:
  cats @ are @ chased @ by @ dogs
  >> Cup(n, n.r) @ s @ Cup(s.l @ n, n.r @ s)
  @ Cup(n.l, n) @ Cup(n.l, n)
  = dogs @ chase @ cats
  >> Cup(n, n.r) @ s @ Cup(n.l, n)
""",
    "circuits.rules": """\
import phase_free_zx

theorem cancel: CNOT >> CNOT = qubit @ qubit

theorem conjugate:
  qubit @ H >> CNOT >> qubit @ H = CZ
""",
}

EXAMPLES = [
    _of_sentence(
        "sentence", "Open a word", "The kids play games", "See a verb's wiring, and its formula.", opened=["play"]
    ),
    _of_sentence("sentence", "Two readings", "Old men and women sing", "Who is old? Step to the next reading."),
    _of_sentence(
        "sentence",
        "Separate a verb",
        "Dogs chase cats",
        "Without entanglement, the object only scales the result.",
        separated=["chase"],
    ),
    _of_sentence(
        "sentence",
        "Compare two",
        "The chef slices an onion",
        "The cosine with another sentence, word by word.",
        second="A cook chops garlic",
        composition="default",
    ),
    _of_sentence("rewrite", "Yank a snake", "Kids play games", "One click from the wiring to the formula."),
    _of_sentence(
        "rewrite", "A relative clause", "Farmers who own orchards sell apples", "“Who” is a spider. Fuse it away."
    ),
    _of_sentence(
        "rewrite",
        "A coordination",
        "Owls hoot and wolves howl",
        "“And” merges two sentences.",
    ),
    _of_theorem("Monoids", "(a b) 1 c = a (b c)", "A first proof, in two clicks.", "inverses.rules", "regroup"),
    _of_theorem("Inverses agree", "left = right", "Use rules backwards, or let the search.", "inverses.rules", "agree"),
    _of_theorem("A passive", "Cats are chased by dogs", "It means “dogs chase cats”.", "passive.rules", "passive"),
    _of_theorem("Two CNOTs cancel", "CNOT ; CNOT = id", "Hopf's law in the ZX-calculus.", "circuits.rules", "cancel"),
]
