"""Yanking, spider fusion and the rest of the symbolic calculus.

All at once: `normalize`, through `normal_form`.
Step by step: `derivation` plays `laws` on a `sheet`, as `strategy` orders them; `reading` and `places` report on it.
Users' `rules`: `patterns`, `matching` and `replacing`; `rule_files` and `expressions` read them from text.
Equality: `equivalence` compares `polynomials` of `monomials` by `isomorphism`, after `factoring` and `regrouping`,
or finds a `witness` that they differ. `distribution` multiplies sums out.
Separability: `separation`, `factors`, `connection`, `influence` and `inner`.
"""
