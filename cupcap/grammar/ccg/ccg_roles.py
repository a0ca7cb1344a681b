"""The roles that a category's features give to a word's arguments, where its pregroup type would suggest others."""

import re
from functools import lru_cache

from cupcap.diagrams.generators import Word
from cupcap.diagrams.notation import Form, Residual, pregroup
from cupcap.diagrams.types import Ty
from cupcap.grammar.ccg.ccg_trees import read_category
from cupcap.grammar.roles.heads import N, S
from cupcap.grammar.roles.relations import logical
from cupcap.grammar.roles.valency import HOSTS, default_labels, guess_pos

_CASES = {"nom": "subject", "acc": "object", "dat": "recipient", "gen": "complement"}
# Japanese grammars name a case by its particle.
_CASES |= {"ga": "subject", "o": "object", "ni": "recipient"}
_INVERTED = ("q", "inv")
# The verb of "games kids play", as written and as retyped.
_TRANSITIVE, _BARE_RELATIVE = read_category(r"(S\NP)/NP"), N.r @ N.r @ N


@lru_cache(maxsize=1 << 12)
def ccg_roles(category: str, form: Form, ty: Ty) -> tuple[tuple[str, ...], str | None]:
    r"""Return the `arguments` of a word whose written category has become `form`, of type `ty`, and a tag if needed.

    >>> ccg_roles("N/PP", read_category("N/PP"), Ty.parse("n @ n.l"))
    (('complement',), None)
    >>> ccg_roles(r"S[pss]\NP", read_category(r"NP\NP"), Ty.parse("n.r @ n"))
    (('host-object',), 'VERB')
    """
    if ty is _BARE_RELATIVE and read_category(category) == _TRANSITIVE:
        return ("subject", HOSTS["object"]), "VERB"
    slots, result = _slots(read_category(category, features=True), form)
    if not slots or not isinstance(result, Ty):
        return (), None
    name, feature = _parts(result)
    is_verb = name == "s" and feature != "adj"
    on_noun = is_verb and S not in ty.wires and feature in ("pss", "ng", "dcl")
    if name in ("pp", "pr") or (is_verb and not on_noun and guess_pos(Word("", ty)) != "VERB" and feature != "q"):
        return (), None
    pos = "VERB" if on_noun else None
    usual = default_labels(ty, pos or guess_pos(Word("", ty)))
    nouns = {leg: _parts(atom) for leg, atom in slots.items() if ty[leg].base is N}
    roles = {leg: "complement" for leg, (kind, _) in nouns.items() if kind in ("pp", "pr")}
    if is_verb:
        roles |= {leg: _CASES[case] for leg, (_, case) in nouns.items() if case in _CASES}
        roles |= _by_order([leg for leg in nouns if leg not in roles], [*roles.values()], ty, feature in _INVERTED)
        roles = {leg: logical(role, roles.values(), feature == "pss") for leg, role in roles.items()}
    if on_noun:
        host = [*slots][-1]
        if roles.get(host) not in HOSTS:
            return (), None
        roles[host] = HOSTS[roles[host]]
    labels = tuple(roles.get(leg, label) for leg, label in enumerate(usual))
    return (() if labels == usual else tuple(filter(None, labels))), pos


def _slots(written: Form, form: Form) -> tuple[dict[int, Ty], Form]:
    """Find the leg of each argument that is one wire, in the order that they are taken, and what they leave."""
    slots, start, stop = {}, 0, len(pregroup(form))
    while isinstance(written, Residual) and isinstance(form, Residual) and written.left == form.left:
        width = len(pregroup(form.argument))
        if width == 1:
            slots[start if form.left else stop - 1] = written.argument if isinstance(written.argument, Ty) else N
        start, stop = (start + width, stop) if form.left else (start, stop - width)
        written, form = written.result, form.result
    while isinstance(written, Residual) and not isinstance(form, Residual) and written.argument != written.result:
        written = written.result
    return slots, written


def _by_order(legs: list[int], taken: list[str], ty: Ty, is_inverted: bool) -> dict[int, str]:
    """Share out the roles that are left. The subject is the last noun taken on the left, or a question's first."""
    subjects = [leg for leg in legs if ty[leg].z > 0][-1:] or (legs[:1] if is_inverted else [])
    roles = {} if "subject" in taken else dict.fromkeys(subjects, "subject")
    free = [role for role in ("object", "recipient") if role not in taken]
    return roles | dict(zip(sorted(set(legs) - set(roles)), [*free, *["complement"] * len(legs)], strict=False))


def _parts(atom: Ty) -> tuple[str, str]:
    """Split an atom such as `s[dcl]`, `np:nom` or `np[case=ga,mod=nm]` into its name and first feature."""
    name, feature, *_ = [*re.split(r"\W+", atom.name.replace("case=", "")), ""]
    return name, feature
