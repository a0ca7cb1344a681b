# The public names. lazy_loader reads this file to find where each one lives.

from .backends.discopy import from_discopy as from_discopy, to_discopy as to_discopy
from .backends.entanglement import factorize as factorize, schmidt as schmidt, separate_tensors as separate_tensors
from .backends.evaluate import evaluate as evaluate, evaluate_all as evaluate_all
from .backends.formula import formula as formula
from .backends.lambeq import from_lambeq as from_lambeq, to_lambeq as to_lambeq
from .backends.plan import Plan as Plan, compile as compile
from .diagrams.diagram import Diagram as Diagram, Id as Id
from .diagrams.functor import Functor as Functor
from .diagrams.generators import Box as Box, Scalar as Scalar, Sum as Sum, Word as Word
from .diagrams.structure import Cap as Cap, Cup as Cup, Spider as Spider, Swap as Swap
from .diagrams.types import Ty as Ty
from .errors import CupcapError as CupcapError
from .grammar.dependency.conversion import from_tree as from_tree
from .grammar.inputs import read_diagrams as read_diagrams
from .grammar.lexicon import Lexicon as Lexicon
from .grammar.parsing import parse as parse, parse_all as parse_all, parses as parses
from .grammar.spacy_docs import from_spacy as from_spacy
from .grammar.steps import reduction_steps as reduction_steps
from .grammar.treebank import read_conllu as read_conllu
from .grammar.trees import Tree as Tree
from .grammar.triples import triples as triples
from .render import (
    draw as draw,
    draw_equation as draw_equation,
    draw_separation as draw_separation,
    draw_spectrum as draw_spectrum,
    text_picture as text_picture,
)
from .rewrite.derivation import Derivation as Derivation, Step as Step, derive as derive, next_steps as next_steps
from .rewrite.distribution import distribute as distribute
from .rewrite.equivalence import equivalent as equivalent
from .rewrite.influence import influence as influence
from .rewrite.inner import comparisons as comparisons, inner as inner
from .rewrite.normalize import normalize as normalize
from .rewrite.rules import Rule as Rule
from .rewrite.separation import components as components, separate as separate
from .semantics.building.build import build as build
from .semantics.building.recipes import Recipe as Recipe
from .semantics.compositions import expand as expand
from .semantics.experiments.agreement import experiment as experiment
from .semantics.experiments.choices import disambiguate as disambiguate, paraphrase as paraphrase
from .semantics.experiments.entailment import entailment as entailment, entailment_experiment as entailment_experiment
from .semantics.experiments.reports import Report as Report
from .semantics.experiments.survey import entanglement as entanglement
from .semantics.model import Model as Model
from .semantics.trainable import TensorModule as TensorModule
