"""One sentence at each stage from its text to its vector, and the Python that goes through the same stages."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import cupcap
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.errors import CupcapError, LimitError, ParseError
from cupcap.grammar.parsing import parse_each, unused_pins
from cupcap.grammar.pregroup.lexicon import fold
from cupcap.semantics.comparing.contributions import Shares, shares_of
from cupcap.semantics.composing.expansion import Composition
from cupcap.semantics.composing.linked_clauses import is_waiting
from cupcap.semantics.compositions import VERB_MODELS, look_up
from cupcap.semantics.models.configured import LinkedComposition, for_model
from cupcap.semantics.models.model import Model
from cupcap.workbench.materials import Materials
from cupcap.workbench.work import SentenceChoices

MAX_WORDS = 100


class Request(NamedTuple):
    """The choices that decide a sentence's meaning."""

    text: str
    reading: int
    pins: tuple[tuple[str, str], ...]
    composition: str
    separated: tuple[str, ...]
    links: bool = True

    @staticmethod
    def of(choices: SentenceChoices) -> Request:
        """Leave out the choices about words that the text lacks."""
        text = choices.text.strip()
        pins = tuple(sorted(pin for pin in choices.pins.items() if fold(pin[0]) in fold(text)))
        separated = tuple(sorted(name for name in choices.separated if name in text))
        return Request(text, choices.reading, pins, choices.composition, separated)


class Meaning:
    """A sentence is parsed at once. Each later stage is made when it is first needed."""

    def __init__(self, request: Request, materials: Materials) -> None:
        self.request, self._materials, self._composition = request, materials, request.composition
        if (count := len(request.text.split())) > MAX_WORDS:
            raise LimitError(f"The workbench has a limit of {MAX_WORDS} words in a sentence, and this has {count}.")
        lexicon, pins = materials.lexicon, dict(request.pins)
        (parsed,) = parse_each([request.text], lexicon, None, pins)
        if isinstance(parsed, CupcapError):
            raise parsed
        unused = unused_pins(pins, [parsed], lexicon)
        self._pins = {word: ty for word, ty in pins.items() if word not in unused}
        self.parsed: Diagram = parsed
        if request.reading:
            readings = [*islice(cupcap.parses(request.text, lexicon, pin=self._pins), request.reading + 1)]
            if len(readings) <= request.reading:
                raise ParseError("There is no further reading. To force one, pin a word's type.")
            self.parsed = readings[-1]
        self.words = [box for box in self.parsed.boxes if isinstance(box, Word)]
        self._shown: dict[frozenset[str], Diagram] = {}

    @cached_property
    def model(self) -> Model:
        """The model that was given, or else the built-in one."""
        if self._materials.model is None:
            self._materials.model = Model.load()
        model = self._materials.model
        return model if self._may_link else model.without_links()

    @property
    def _may_link(self) -> bool:
        return self.request.links and self._materials.links

    @cached_property
    def _wirings(self) -> Composition:
        """The composition that wires this sentence's words."""
        chosen = for_model(self._composition, self.model.links)
        return chosen.for_sentence(self.parsed) if isinstance(chosen, LinkedComposition) else chosen

    @cached_property
    def _whole(self) -> Diagram:
        return self.model.expand(self.parsed, self._composition) if self._composition else cupcap.rewire(self.parsed)

    @cached_property
    def separable(self) -> set[str]:
        """The words that have a tensor with more than one leg."""
        return {box.name for box in self._whole.boxes if box.n_in + box.n_out > 1}

    @cached_property
    def separated(self) -> list[str]:
        """The words that are split into a vector for each leg."""
        return [name for name in self.request.separated if name in self.separable]

    @cached_property
    def diagram(self) -> Diagram:
        """The sentence with every word opened."""
        return cupcap.separate(self._whole, self.separated) if self.separated else self._whole

    @cached_property
    def normal(self) -> Diagram:
        """Its normal form."""
        return cupcap.normalize(self.diagram)

    @cached_property
    def plan(self) -> cupcap.Plan:
        """Its contraction at a nominal size, on which the einsum does not depend."""
        return cupcap.compile(self.normal, 2)

    @cached_property
    def vector(self) -> Any:
        """Its value under the composition."""
        if not self.separated:
            return self.model.embed(self.parsed, self._composition)
        tensors = {box: array.astype(float) for box, array in self.model.tensors(self._whole).items()}
        diagram, factors, _ = cupcap.separate_tensors(self._whole, tensors, self.separated)
        return cupcap.evaluate(diagram, factors, {"n": self.model.size})

    @property
    def sharing(self) -> str:
        """The composition under which words have shares. That is only where a sentence is a sum of its words."""
        return self._composition if self._composition == "additive" else "default"

    @cached_property
    def shares(self) -> Shares:
        """What each word adds to the sentence under that composition."""
        expanded = self._whole if self.sharing == self._composition else self.model.expand(self.parsed, self.sharing)
        return shares_of(expanded, self.model.tensors(expanded), self.model.size)

    @cached_property
    def guessed(self) -> list[str]:
        """The words for which the model has no data."""
        return self.model.guessed(self.parsed, self._composition)

    @cached_property
    def _how_it_opens(self) -> str:
        """A word opens in its `place` if the composition goes word by word, in an `inset` if it then does more."""
        if not self._composition:
            return "place"
        return "never" if self._wirings.wirings is None else "inset" if self._wirings.construct else "place"

    def _open_names(self, opened: Collection[str]) -> list[str] | None:
        """List the words that are open in the picture. If that is all of them, or all that it can be, return None."""
        names = dict.fromkeys(word.name for word in self.words)
        chosen = [name for name in names if name in opened or name in self.separated]
        if self._how_it_opens == "inset" and not self.separated and len(chosen) < len(names):
            return []
        return chosen if not chosen or (self._how_it_opens == "place" and len(chosen) < len(names)) else None

    def shown(self, opened: Collection[str]) -> Diagram:
        """Return the sentence with some words opened. A word that is separated is open."""
        if not (names := self._open_names(opened)):
            return self.diagram if names is None else self.parsed
        if (key := frozenset(names)) not in self._shown:
            if self._composition:
                shut = [lambda word: None if word.name in key else word]
                partly = cupcap.expand(self.parsed, self._composition, modifiers="vectors", cubes=False, wirings=shut)
            else:
                partly = cupcap.Functor(ar=lambda word: cupcap.rewire(word) if word.name in key else None)(self.parsed)
            self._shown[key] = cupcap.separate(partly, self.separated) if self.separated else partly
        return self._shown[key]

    def insets(self, opened: Collection[str]) -> Iterator[tuple[str, Diagram]]:
        """Yield the wiring of each opened word that the picture cannot show in its place."""
        if self._open_names(opened) == []:
            for word in self.words:
                if word.name in opened:
                    yield word.name, self._inset(word)

    def _inset(self, word: Word) -> Diagram:
        """Among links a verb only waits for its clause, which the verb model's own wiring then makes."""
        image = (chosen := self._wirings).wire(word).image
        waits = isinstance(chosen, LinkedComposition) and any(map(is_waiting, image.boxes))
        return for_model(self._composition).wire(word).image if waits else image

    def setup_code(self) -> list[str]:
        """Write the lines that load the lexicon and the model."""
        paths, lines = self._materials.paths, []
        if self._materials.lexicon is not None and paths["lexicon"]:
            lines += [f"lexicon = cupcap.Lexicon.load({paths['lexicon']!r})"]
        if self._composition and paths.get("model") != "":
            lines += [f"model = cupcap.Model.load({repr(paths['model']) if 'model' in paths else ''})"]
        lines += [f"# Set `{name}` to the one that the widget was given." for name in paths if not paths[name]]
        if self._composition and not self._may_link and look_up(self._composition) in VERB_MODELS:
            lines += ["model = model.without_links()"]
        return lines

    def code(self, prefix: str = "", evaluates: bool = True) -> list[str]:
        """Write the lines that set `sentence`, `diagram` and `vector`, each with a prefix."""
        text, reading, _, composition, *_ = self.request
        sentence, diagram, vector = (prefix + name for name in ("sentence", "diagram", "vector"))
        arguments = [repr(text), *([] if self._materials.lexicon is None else ["lexicon"])]
        listed = ", ".join(arguments + ([f"pin={self._pins!r}"] if self._pins else []))
        parse = f"next(d for at, d in enumerate(cupcap.parses({listed})) if at == {reading})"
        expand = f"model.expand({sentence}, {composition!r})" if composition else f"cupcap.rewire({sentence})"
        lines = [f"{sentence} = {parse if reading else f'cupcap.parse({listed})'}", f"{diagram} = {expand}"]
        if not (composition and evaluates):
            return lines + ([f"{diagram} = cupcap.separate({diagram}, {self.separated!r})"] if self.separated else [])
        if not self.separated:
            return [*lines, f"{vector} = model.embed({sentence}, {composition!r})"]
        return [
            *lines,
            f"tensors = {{box: array.astype(float) for box, array in model.tensors({diagram}).items()}}",
            f"{diagram}, tensors, _ = cupcap.separate_tensors({diagram}, tensors, {self.separated!r})",
            f"{vector} = cupcap.evaluate({diagram}, tensors, {{'n': model.size}})",
        ]

    def drawing_code(self, opened: Collection[str]) -> list[str]:
        """Write the lines that draw what `shown` returns."""
        if not (names := self._open_names(opened)):
            return [f"{'diagram' if names is None else 'sentence'}.draw('sentence.svg', theme='colour')"]
        lines = [f"opened = {names!r}"]
        if self._composition:
            lines += [
                "shut = [lambda word: None if word.name in opened else word]",
                f"shown = cupcap.expand(sentence, {self._composition!r}, modifiers='vectors', cubes=False,"
                " wirings=shut)",
            ]
        else:
            lines += ["shown = cupcap.Functor(ar=lambda w: cupcap.rewire(w) if w.name in opened else None)(sentence)"]
        lines += [f"shown = cupcap.separate(shown, {self.separated!r})"] if self.separated else []
        return [*lines, "shown.draw('sentence.svg', theme='colour')"]
