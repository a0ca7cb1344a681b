"""Boxes, which are named linear maps, and words, which are boxes without inputs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from functools import lru_cache
from numbers import Integral
from typing import Any, ClassVar, Self

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators.protocol import Generator
from cupcap.diagrams.parameters import (
    Parameter,
    Values,
    array_key,
    frozen_array,
    parameter,
    spell_parameter,
    substituted,
)
from cupcap.diagrams.printing import Speller
from cupcap.diagrams.types import UNIT, Ty, require_types
from cupcap.diagrams.wiring import Wiring, read_wiring
from cupcap.errors import DiagramError

ARGUMENTS = (
    "subject",
    "object",
    "recipient",
    "clause",
    "complement",
    "conjunct",
    "host",
    "host-subject",
    "host-object",
)
"""What a word's legs can take."""

_NO_PARAMS = ()
# What a diagram works out when it is first asked, and so what a changed copy must forget.
_VIEWS = ("_net", "_wiring", "_graph", "_hash")


class Box(Generator):
    """A named linear map. Boxes that differ in name, type, `role`, `params` or `data` are different.

    The `role` lets one word have several tensors. `params` are numbers, fractions or SymPy expressions. `data` is the
    box's own array, with an axis for each input and then each output, which `evaluate` uses if it is given no other.

    >>> n = Ty("n")
    >>> Box("open", n, n, role="verb") == Box("open", n, n)
    False
    >>> print(Box("turn", n, n, params=[0.25]).dagger())
    turn(0.25)†
    """

    kind = "box"
    defaults: ClassVar[Mapping[str, Any]] = {
        "name": None,
        "role": None,
        "dagger": False,
        "conjugate": False,
        "params": (),
        "data": None,
        "sides": (),
        "whole": None,
        "digest": None,
        "lemma": None,
        "pos": None,
        "span": None,
        "expanded_by": None,
        "recast": None,
    }
    _params: tuple[Parameter, ...] = ()
    _data: Any = None
    _data_key: Hashable = None
    _sides: tuple[str, ...] = ()
    _whole: tuple[Ty, Ty] | None = None
    _digest: str | None = None
    _recast: tuple[Ty, tuple[int, ...]] | None = None
    _notes_of_word: Mapping[str, Any] = {}
    _undaggered: Self | None = None
    _is_dagger = _is_conjugate = False

    def __init__(
        self, name: str, dom: Ty, cod: Ty, role: str | None = None, params: Iterable[Parameter] = (), data: Any = None
    ) -> None:
        self._set_name_and_type(name, dom, cod, role)
        if params is not _NO_PARAMS or data is not None or self.kind != "box":
            self._set_params(params)
            self._set_data(data)
            self._set_key()

    def _set_name_and_type(self, name: str, dom: Ty, cod: Ty, role: str | None) -> None:
        if not (isinstance(name, str) and (role is None or isinstance(role, str))):
            raise DiagramError(f"A box's name and role are text, but it was given {name!r} and {role!r}.")
        if not (isinstance(dom, Ty) and isinstance(cod, Ty)):
            require_types(f'"{name}"', dom, cod)
        self._name = self._stem = name
        self._role = role
        self._dom, self._cod, self.n_in, self.n_out = dom, cod, dom._width, cod._width
        self._key = name, dom, cod, role

    def _set_params(self, params: Any) -> None:
        if isinstance(params, str | bytes | Mapping | Set):
            raise DiagramError(f'The parameters of "{self._name}" are a list, such as [0.5], not {params!r}.')
        values = params if isinstance(params, Iterable) and getattr(params, "ndim", 1) != 0 else [params]
        self._params = tuple([parameter(value, f'A parameter of "{self._name}"') for value in values])

    def _set_data(self, data: Any) -> None:
        self._data = None if data is None else frozen_array(data, f'The data of "{self._name}"')
        self._data_key = None if data is None else array_key(self._data)

    def _set_key(self) -> None:
        self._key = self._stem, self._dom, self._cod, self._role
        if self._params or self._data_key or self._sides or self.kind != "box":
            factor = self._sides, self._whole, self._digest
            self._key = self.kind, self._key, self._params, self._data_key, factor, self.inside

    @property
    def name(self) -> str:
        """The label, under which a tensor may also be given. A factor's is spelt as `play^(l)`."""
        return self._name

    @property
    def stem(self) -> str:
        """The name of the box that this is a factor of, or else its own."""
        return self._stem

    @property
    def sides(self) -> tuple[str, ...]:
        """Which factor this is, such as `("l",)`, with an entry for each time that it was separated."""
        return self._sides

    @property
    def whole(self) -> tuple[Ty, Ty] | None:
        """For a factor without a role, the type of the box that it came from, which tells it from its namesakes."""
        return self._whole

    @property
    def digest(self) -> str | None:
        """For a factor of a box that has data or a kind of its own, a fingerprint of that box."""
        return self._digest

    @property
    def recast(self) -> tuple[Ty, tuple[int, ...]] | None:
        """If it is a word with its legs bent, the word's type, and which leg each of its own was. `==` ignores it."""
        return self._recast

    @property
    def role(self) -> str | None:
        """Which of its word's tensors this box is."""
        return self._role

    @property
    def qualifier(self) -> str | None:
        """What to print beside the name where other boxes have it too: the role, or the type of a factor's whole."""
        if self._whole is None:
            return self._role
        dom, cod = self._whole
        return f"{dom} → {cod}" if dom else str(cod)

    @property
    def params(self) -> tuple[Parameter, ...]:
        """The parameters."""
        return self._params

    @property
    def data(self) -> Any:
        """The read-only array of `undaggered`, or `None`."""
        return self._data

    @property
    def label(self) -> str:
        """The name, with any parameters."""
        return f"{self._name}({', '.join(map(str, self._params))})" if self._params else self._name

    @property
    def is_dagger(self) -> bool:
        """Whether this is the reflection of another box, whose tensor it reads."""
        return self._is_dagger

    @property
    def is_conjugate(self) -> bool:
        """Whether this is the conjugate of another box, or of another's dagger."""
        return self._is_conjugate

    @property
    def conjugates(self) -> bool:
        """Whether it conjugates the tensor that it reads. The conjugate of a dagger only transposes."""
        return self._is_dagger != self._is_conjugate

    @property
    def undaggered(self) -> Self:
        """The box whose tensor this one reads: itself, unless it is a dagger or a conjugate."""
        return self._undaggered or self

    @property
    def wiring(self) -> Wiring:
        shape, _, scalar, nodes, classes = _lone_wiring(self._dom, self._cod)
        return Wiring(shape, (self,), scalar, nodes, classes)

    def __lt__(self, other: object) -> bool:
        """Boxes have an order, among names too, since JAX sorts the keys of a dictionary of tensors."""
        if isinstance(other, str):
            return False
        return repr(self) < repr(other) if isinstance(other, Box) else NotImplemented

    def __gt__(self, other: object) -> bool:
        return True if isinstance(other, str) else NotImplemented

    def check(self, array: Any) -> None:
        """Refuse a given tensor that this kind of box cannot have, though its shape fits."""

    def dagger(self) -> Box:
        return self.undaggered._turned(not self._is_dagger, self._is_conjugate)

    def conjugate(self) -> Box:
        return self.undaggered._turned(self._is_dagger, not self._is_conjugate)

    def reflected(self, dagger: Callable[[Diagram], Diagram]) -> Diagram:
        return self.dagger()

    def conjugated(self, conjugate: Callable[[Diagram], Diagram]) -> Diagram:
        return self.conjugate()

    def _turned(self, is_dagger: bool, is_conjugate: bool) -> Self:
        if not (is_dagger or is_conjugate):
            return self
        turned: Self = self._copy(Box if is_dagger and self.kind == "box" else type(self))
        turned._undaggered, turned._is_dagger, turned._is_conjugate = self, is_dagger, is_conjugate
        dom, cod = (self._cod, self._dom) if is_dagger else (self._dom, self._cod)
        turned._shape(dom, cod, ("turned", (is_dagger, is_conjugate, self._key)))
        return turned

    def _copy(self, cls: type[Box]) -> Any:
        copy = object.__new__(cls)
        state = vars(copy)
        state.update(vars(self))
        for view in _VIEWS:
            if view in state:
                del state[view]
        return copy

    def replace(self, **changes: Any) -> Self:
        """Return a box like this one with another `name`, `dom`, `cod`, `role`, `params`, `data`, `sides` or `whole`.

        >>> Box("f", Ty("n"), Ty("s"), params=[2]).replace(name="g", sides=["l"]).label
        'g^(l)(2)'
        """
        if self._undaggered is not None:
            swapped = {"dom": "cod", "cod": "dom"} if self._is_dagger else {}
            plain = self._undaggered.replace(**{swapped.get(name, name): value for name, value in changes.items()})
            return plain._turned(self._is_dagger, self._is_conjugate)
        box: Self = self._copy(type(self))
        box._change(changes)
        if changes:
            raise DiagramError(f'"{self._name}" has no {" or ".join(changes)} to replace.')
        box._set_key()
        return box

    def noting(self, composition: str | None) -> Self:
        """Return an equal box whose `expanded_by` is this."""
        if composition == self.expanded_by:
            return self
        if self._undaggered is not None:
            return self._undaggered.noting(composition)._turned(self._is_dagger, self._is_conjugate)
        box: Self = self._copy(type(self))
        box.expanded_by = composition
        return box

    def _change(self, changes: dict[str, Any]) -> None:
        """Make the changes that this class knows to a fresh copy, and take them out of `changes`."""
        name, role = changes.pop("name", self._stem), changes.pop("role", self._role)
        if "recast" in changes or "dom" in changes or "cod" in changes:
            self._set_recast(changes.pop("recast", None))
            if self._recast and not isinstance(self, Word):
                self._notes_of_word = {note: changes.pop(note, None) for note in ("lemma", "pos", "span")}
        self._set_name_and_type(name, changes.pop("dom", self._dom), changes.pop("cod", self._cod), role)
        if (params := changes.pop("params", self._params)) is not self._params:
            self._set_params(params)
        if (data := changes.pop("data", self._data)) is not self._data:
            self._set_data(data)
        if "sides" in changes or "whole" in changes or "digest" in changes:
            sides, whole = changes.pop("sides", self._sides), changes.pop("whole", self._whole)
            self._set_factor(sides, whole, changes.pop("digest", self._digest))
        if "expanded_by" in changes:
            self.expanded_by = changes.pop("expanded_by")
            if not isinstance(self.expanded_by, str | None):
                raise DiagramError(f'"{name}" is expanded by a composition\'s name, not by {self.expanded_by!r}.')
        if self._sides:
            self._name = name + _marks(self._sides)

    def _set_recast(self, recast: Any) -> None:
        match recast:
            case None:
                self._recast = None
            case Ty() as ty, [*legs] if len(legs) == len(ty) == self.n_in + self.n_out and all(
                map(legs.__contains__, range(len(legs)))
            ):
                self._recast = ty, tuple(map(int, legs))
            case _:
                raise DiagramError(f'"{self._name}" is recast from a type and an order of its legs, not {recast!r}.')

    def _set_factor(self, sides: Any, whole: Any, digest: Any) -> None:
        if not isinstance(digest, str | None):
            raise DiagramError(f'The digest of "{self._name}" is text, not {digest!r}.')
        if not (isinstance(sides, list | tuple) and all(isinstance(side, str) and side.isalnum() for side in sides)):
            raise DiagramError(f'The sides of "{self._name}" are a list such as ["l"], not {sides!r}.')
        if whole is not None:
            if not isinstance(whole, list | tuple) or len(whole) != 2:
                raise DiagramError(f'The whole of "{self._name}" is a pair of types, not {whole!r}.')
            require_types(f'The whole of "{self._name}"', *whole)
        self._sides, self._whole = tuple(sides), (whole[0], whole[1]) if whole and sides else None
        self._digest = digest if sides else None

    def retyped(self, functor: Callable[[Any], Any]) -> Diagram:
        unchanged = not self.depth and functor(self._dom) is self._dom and functor(self._cod) is self._cod
        return self if unchanged else super().retyped(functor)

    def parameters(self) -> Iterable[Any]:
        if self._data is None or self._data.dtype.kind != "O":
            return self._params
        return *self._params, *self._data.flat

    def with_values(self, values: Values) -> Diagram:
        data = self._data
        if data is not None and data.dtype.kind == "O":
            data = data.copy()
            data.flat = [substituted(entry, values) for entry in data.flat]
        return self.replace(params=[substituted(value, values) for value in self._params], data=data)

    def attributes(self) -> dict[str, Any]:
        attributes = {
            "name": self._name,
            "role": self._role,
            "dagger": self._is_dagger,
            "conjugate": self._is_conjugate,
            "params": self._params,
            "data": self._data,
        }
        if self._sides:
            attributes.update(sides=self._sides, whole=self._whole, digest=self._digest)
        if self._recast:
            attributes.update(self._notes_of_word, recast=self._recast)
        if self.expanded_by:
            attributes["expanded_by"] = self.expanded_by
        return attributes | self.undaggered._own_attributes()

    def _own_attributes(self) -> dict[str, Any]:
        """The attributes that a subclass adds."""
        return {}

    @classmethod
    def from_attributes(cls, dom: Ty, cod: Ty, **attributes: Any) -> Diagram:
        is_dagger, is_conjugate = attributes.pop("dagger", False), attributes.pop("conjugate", False)
        if not all(flag is None or isinstance(flag, bool) for flag in (is_dagger, is_conjugate)):
            raise DiagramError(f'"dagger" and "conjugate" are true or false, not {is_dagger!r} and {is_conjugate!r}.')
        dom, cod = (cod, dom) if is_dagger else (dom, cod)
        if (attributes.get("whole") or attributes.get("digest")) and not attributes.get("sides"):
            raise DiagramError('Only a factor has a "whole" or a "digest", and this box has no "sides".')
        # A plain box is a word if it has a lemma.
        box: Box = object.__new__(Word if cls is Box and not dom and "lemma" in attributes else cls)
        box._set_name_and_type(attributes.pop("name", None), dom, cod, attributes.pop("role", None))
        box._change(attributes)
        if attributes:
            raise DiagramError(f'"{box._name}" cannot have the attribute {next(iter(attributes))!r}.')
        box._set_key()
        if box._sides:
            box = box.replace(name=box._stem.removesuffix(_marks(box._sides)))
        return box._turned(bool(is_dagger), bool(is_conjugate))

    def spell(self, speller: Speller) -> str:
        if not speller.evaluates:
            return self.undaggered._named(speller) + self._turn_marks("*", "†")
        text = self.undaggered._constructed(speller)
        if self._sides:
            digest = f", digest={self._digest!r}" if self._digest else ""
            text += f".replace(sides={self._sides!r}, whole={self._whole!r}{digest})"
        return text + self._turn_marks(".conjugate()", ".dagger()")

    def _turn_marks(self, conjugate: str, dagger: str) -> str:
        return (conjugate if self._is_conjugate else "") + (dagger if self._is_dagger else "")

    def _named(self, speller: Speller) -> str:
        """Write the box for `str`."""
        return self.label

    def _constructed(self, speller: Speller) -> str:
        """Write the call that makes this box."""
        name, types = repr(str(self._stem)), (repr(self._dom), repr(self._cod))
        if self.kind == "box":
            return speller.call("Box", name, *types, *self._options())
        inside = [f"inside=[{', '.join(map(speller, self.inside))}]"] if self.depth else []
        return speller.call(f"{type(self).__name__}.from_attributes", *types, f"name={name}", *self._options(), *inside)

    def _options(self) -> list[str]:
        options = [] if self._role is None else [f"role={self._role!r}"]
        if self._params:
            options.append(f"params=[{', '.join(map(spell_parameter, self._params))}]")
        if self._data is not None:
            options.append(f"data={_spell_entries(self._data.tolist())}")
        return options


class Word(Box):
    """A box with no inputs. Its lemma, part of speech and place in the text are notes, and do not affect `==`.

    `arguments` says what each leg with an odd adjoint takes, where the type does not, as in a passive. Such a word has
    a tensor of its own, so its role is those labels in a row, and they may be given as the role.

    >>> Word("plays", Ty.parse("n.r @ s @ n.l"), lemma="play").lemma
    'play'
    >>> Word("chased", Ty.parse("n.r @ s @ n.l"), arguments=["object", "subject"]).role
    'object subject'
    """

    _notes: tuple[str | None, str | None, tuple[int, int] | None] = None, None, None
    _arguments: tuple[str, ...] = ()

    def __init__(
        self,
        name: str,
        type: Ty,
        role: str | None = None,
        lemma: str | None = None,
        pos: str | None = None,
        span: tuple[int, int] | None = None,
        *,
        params: Iterable[Parameter] = (),
        data: Any = None,
        arguments: Iterable[str] = (),
    ) -> None:
        if arguments:
            labels = tuple(arguments)
            if role is not None or _labels_of(" ".join(labels), type) != labels:
                raise DiagramError(
                    f'"{name}" of type {type} takes no role beside its arguments, and one of {", ".join(ARGUMENTS)} '
                    f"for each leg with an odd adjoint, but it was given {labels}."
                )
            role = " ".join(labels)
        # Words are made by the million, so the usual one saves a call.
        if params is _NO_PARAMS and data is None and self.kind == "box":
            self._set_name_and_type(name, UNIT, type, role)
        else:
            Box.__init__(self, name, UNIT, type, role, params, data)
        self._notes = lemma, pos, span
        if role is not None:
            self._arguments = _labels_of(role, type)

    @property
    def lemma(self) -> str:
        """The dictionary form, which is the name unless a parser said otherwise. A factor has its word's."""
        return self._notes[0] or self._stem

    @property
    def pos(self) -> str | None:
        """The universal part of speech, if known."""
        return self._notes[1]

    @property
    def span(self) -> tuple[int, int] | None:
        """Where the word starts and ends in its text, in characters, if known."""
        return self._notes[2]

    @property
    def arguments(self) -> tuple[str, ...]:
        """The label of each leg with an odd adjoint, or none if they follow from the type."""
        return self._arguments

    def _change(self, changes: dict[str, Any]) -> None:
        super()._change(changes)
        if self._dom:
            raise DiagramError(f'The word "{self._name}" cannot have the inputs {self._dom}.')
        lemma, pos, span = self._notes
        lemma, pos, span = changes.pop("lemma", lemma), changes.pop("pos", pos), changes.pop("span", span)
        if not ((lemma is None or isinstance(lemma, str)) and (pos is None or isinstance(pos, str))):
            raise DiagramError(f'The lemma and pos of "{self._name}" are text, not {lemma!r} and {pos!r}.')
        if span is not self._notes[2] and span is not None:
            if not (isinstance(span, list | tuple) and len(span) == 2 and all(isinstance(at, Integral) for at in span)):
                raise DiagramError(f'The span of "{self._name}" must be two whole numbers, not {span!r}.')
            span = span[0], span[1]
        self._notes = lemma, pos, span
        self._arguments = () if self._role is None else _labels_of(self._role, self._cod)

    def _own_attributes(self) -> dict[str, Any]:
        return {"lemma": self.lemma, "pos": self.pos, "span": self.span}

    def _constructed(self, speller: Speller) -> str:
        if self.kind != "box":
            return super()._constructed(speller)
        return speller.call("Word", repr(str(self._stem)), repr(self._cod), *self._options())


@lru_cache(maxsize=1 << 12)
def _labels_of(role: str, ty: Ty) -> tuple[str, ...]:
    """Return the arguments that a role spells, if it spells those of a word of this type."""
    require_types("A word", ty)
    labels = tuple(role.split())
    return labels if set(labels) <= set(ARGUMENTS) and len(labels) == sum(wire.z % 2 for wire in ty) else ()


def _marks(sides: Iterable[str]) -> str:
    return "".join(f"^({side})" for side in sides)


def _spell_entries(entries: Any) -> str:
    return f"[{', '.join(map(_spell_entries, entries))}]" if isinstance(entries, list) else spell_parameter(entries)


@lru_cache(maxsize=1 << 10)
def _lone_wiring(dom: Ty, cod: Ty) -> Wiring:
    return read_wiring(Box("", dom, cod).net)
