"""Every choice that a build makes, and the named sets of them."""

import math
from dataclasses import dataclass, replace

from cupcap.errors import CupcapError, LimitError

WEIGHTINGS = ("ppmi", "lmi", "counts")

MAX_WORDS = 1_000_000
MAX_WINDOW = 100
MAX_DIMENSIONS = 2_000
MAX_UNREDUCED = 500_000_000
"""The most numbers, words × contexts, in a space that is not reduced."""


@dataclass(frozen=True)
class Recipe:
    """How to turn a corpus into a model. Vary a preset with `dataclasses.replace`.

    >>> replace(RECIPES["paper"], dimensions=100).contexts
    2000
    """

    words: int = 36_000
    """How many lemmas get vectors, the most frequent first. A use as a name counts for a fifth."""
    min_count: int = 5
    """How often a lemma must occur."""
    contexts: int = 10_000
    """How many of the most frequent content words are counted in the window."""
    skip: int = 0
    """How many of the very most frequent content words are passed over."""
    context_words: tuple[str, ...] = ()
    """The window's context words by name, in place of the most frequent."""
    window: int = 3
    """How far the window reaches to each side, within a sentence."""
    content_window: bool = True
    """Whether only content words take up room in the window."""
    dependencies: bool = True
    """Whether typed grammatical links, such as *object of eat*, are contexts too."""
    weighting: str = "ppmi"
    """`ppmi`, `lmi` (pointwise mutual information times the count) or `counts`."""
    smoothing: float = 0.75
    """The power to which the contexts' frequencies are raised in mutual information."""
    discount: float = 1.0
    """A weight is multiplied by count / (count + discount), since chance meetings are rare ones."""
    normalise: bool = True
    """Whether each kind of context is scaled to one length, and the whole row to length 1."""
    dimensions: int = 300
    """The size after SVD, or 0 to keep a coordinate for each context word."""
    centre: bool = True
    """Whether the mean's direction is taken out before SVD, and the vectors are scaled to length 1 after it."""
    power: float = 0.35
    """The power of the singular values in the vectors."""
    parse: bool = True
    """Whether plain text is parsed. If not, the model is a space of lower-case words, with no tensors."""
    phrases: int = 60_000
    """The most phrases that get holistic vectors."""
    triples: int = 5_000_000
    """The most distinct triples that are kept. Verbs with many lose their rarest."""
    compact: bool = False
    """Whether a byte stands for two numbers of a word's vector, and for six of a phrase's."""

    @property
    def word_group(self) -> int | None:
        """How many numbers of a word's vector share a byte."""
        return 2 if self.compact else None

    @property
    def phrase_group(self) -> int | None:
        """How many numbers of a phrase's vector share a byte."""
        return 6 if self.compact else None

    def __post_init__(self) -> None:
        bounds = {
            "words": (2, MAX_WORDS),
            "contexts": (1, MAX_WORDS),
            "window": (1, MAX_WINDOW),
            "dimensions": (0, MAX_DIMENSIONS),
            "min_count": (1, None),
            "skip": (0, None),
            "phrases": (0, None),
            "triples": (0, None),
        }
        for name, (low, high) in bounds.items():
            value = getattr(self, name)
            if not isinstance(value, int) or value < low:
                raise CupcapError(f"A recipe's {name} is a whole number of at least {low}, not {value!r}.")
            if high is not None and value > high:
                raise LimitError(f"A recipe's {name} may be at most {high:,}, not {value:,}.")
        if self.weighting not in WEIGHTINGS:
            raise CupcapError(f"There is no weighting {self.weighting!r}. Use one of {', '.join(WEIGHTINGS)}.")
        if not (0 <= self.smoothing <= 1 and 0 <= self.power <= 1 and 0 <= self.discount < math.inf):
            raise CupcapError("A recipe's smoothing and power lie between 0 and 1, and its discount is at least 0.")
        if isinstance(self.context_words, str):
            raise CupcapError('A recipe\'s context_words are a tuple of words, such as ("blood", "grave").')
        if not self.dimensions and (self.dependencies or self.centre or self.compact):
            raise CupcapError(
                'An unreduced space cannot have dependencies, or be centred or compact. Start from "named".'
            )
        if not self.dimensions and self.words * (len(self.context_words) or self.contexts) > MAX_UNREDUCED:
            raise LimitError(f"An unreduced space may have {MAX_UNREDUCED:,} numbers. Ask for fewer words or contexts.")


_PLAIN_WINDOW = Recipe(contexts=2_000, window=5, discount=0.0, content_window=False, dependencies=False, centre=False)

RECIPES = {
    "default": Recipe(),
    # Section 7.1 of Kartsaklis and Sadrzadeh 2014.
    "paper": replace(_PLAIN_WINDOW, skip=50, weighting="lmi", smoothing=1.0, power=1.0),
    "named": replace(_PLAIN_WINDOW, normalise=False, dimensions=0, phrases=10_000),
}


def recipe_named(name: str) -> Recipe:
    """Return one of the presets."""
    if name not in RECIPES:
        raise CupcapError(f"There is no recipe {name!r}. Choose from: {', '.join(RECIPES)}.")
    return RECIPES[name]
