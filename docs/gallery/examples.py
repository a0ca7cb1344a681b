"""The diagrams and styles that both the gallery and the handout show."""

from cupcap import Box, Discard, Measure, Proof, Rule, Spider, Theory, Ty, Word, double

NEWS = (
    "The government said on Tuesday that it would raise taxes on imported cars and trucks, "
    "despite warnings from economists who fear a trade war."
)
FARMER = "The farmer who owns the orchard sells apples"

q, bit, A, B = Ty("q"), Ty("bit"), Ty("A"), Ty("B")
GATES = {
    **{name: {"shape": "gate"} for name in ("H", "Rx")},
    "0": {"shape": "ket"},
    "CX": {"marks": "control target"},
    "Rz": {"marks": "control box"},
    "measure": {"shape": "meter"},
    "discard": {"shape": "ground"},
    "bit": {"wire": "double"},
}
zero, H, CX = Box("0", Ty(), q), Box("H", q, q), Box("CX", q @ q, q @ q)
CIRCUIT = (
    zero @ zero @ zero
    >> H @ q @ Box("Rx", q, q, params=[0.3])
    >> CX @ q
    >> q @ Box("Rz", q @ q, q @ q, params=[0.25])
    >> CX @ H
    >> Box("measure", q, bit) @ zero.dagger() @ Box("discard", q, Ty())
)

f = Box("f", A, B)
TRAPEZIA = [f, f.dagger(), f.conjugate()]
CHANNEL = double(Word("ψ", A) >> Box("U", A, A @ B)) >> Measure(A) @ Discard(B)


def hopf_proof() -> Proof:
    """That the antipode preserves the unit."""
    return Theory.load("hopf").check()[0].proof


def zx_proof() -> Proof:
    """That a NOT on the control of a CNOT comes out on both wires."""
    flip, copy, add = Spider(q, 1, 1, "X", 1), Spider(q, 1, 2, "Z"), Spider(q, 2, 1, "X")
    cnot = copy @ q >> q @ add
    copy_not = Rule("π-copy", flip >> copy, copy >> flip @ flip)
    proof = Proof(flip @ q >> cnot).then(copy @ q >> flip @ flip @ q >> q @ add, by=copy_not)
    return proof.then(copy @ q >> flip @ Spider(q, 2, 1, "X", 1))
