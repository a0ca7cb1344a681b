# The public names. lazy_loader reads this file to find where each one lives.

from .backends.circuits.qasm import to_qasm as to_qasm
from .backends.circuits.zx import to_zx as to_zx
from .backends.contraction.evaluate import evaluate as evaluate, evaluate_all as evaluate_all
from .backends.contraction.plan import Plan as Plan, compile as compile
from .backends.contraction.semirings.semiring import Semiring as Semiring
from .backends.entanglement import factorize as factorize, schmidt as schmidt, separate_tensors as separate_tensors
from .backends.formulas.formula import formula as formula
from .backends.interop.discopy import from_discopy as from_discopy, to_discopy as to_discopy
from .backends.interop.lambeq import from_lambeq as from_lambeq, to_lambeq as to_lambeq
from .backends.interop.pyzx import from_pyzx as from_pyzx, to_pyzx as to_pyzx
from .diagrams.diagram import Diagram as Diagram, Id as Id
from .diagrams.functor import Functor as Functor
from .diagrams.generators import (
    Box as Box,
    Cap as Cap,
    Cup as Cup,
    Discard as Discard,
    Frame as Frame,
    Generator as Generator,
    Measure as Measure,
    Scalar as Scalar,
    Spider as Spider,
    Sum as Sum,
    Swap as Swap,
    Word as Word,
    double as double,
)
from .diagrams.generators.quantum import Bra as Bra, Gate as Gate, Ket as Ket, qubit as qubit
from .diagrams.types import Ty as Ty
from .errors import (
    CupcapError as CupcapError,
    DiagramError as DiagramError,
    FileError as FileError,
    LimitError as LimitError,
    NoProof as NoProof,
    ParseError as ParseError,
    ProofError as ProofError,
    TensorError as TensorError,
    WorkerError as WorkerError,
)
from .experiments.agreement import experiment as experiment
from .experiments.candidates import disambiguate as disambiguate, paraphrase as paraphrase
from .experiments.entailment import entailment as entailment, entailment_experiment as entailment_experiment
from .experiments.reports import Report as Report
from .experiments.survey import entanglement as entanglement
from .grammar.currying import curry as curry, remove_cups as remove_cups, uncurry as uncurry
from .grammar.dependency.tree_diagrams import from_tree as from_tree
from .grammar.dependency.trees import Tree as Tree
from .grammar.english.breaks import sentences as sentences
from .grammar.english.texts import alternatives as alternatives, analyse as analyse
from .grammar.english.tokens import tokenise as tokenise
from .grammar.formats.spacy_docs import from_spacy as from_spacy
from .grammar.formats.treebank import read_conllu as read_conllu
from .grammar.inputs import read_diagrams as read_diagrams
from .grammar.parsing import parse as parse, parse_all as parse_all, parses as parses
from .grammar.pregroup.lexicon import Lexicon as Lexicon
from .grammar.pregroup.reduction_steps import reduction_steps as reduction_steps
from .grammar.reading import read as read
from .grammar.triples import triples as triples
from .grammar.wirings import rewire as rewire, unknown_words as unknown_words
from .render.calls import (
    draw as draw,
    draw_equation as draw_equation,
    draw_separation as draw_separation,
    draw_spectrum as draw_spectrum,
    text_picture as text_picture,
)
from .render.drawing import FORMATS as FORMATS, Drawing as Drawing
from .rewrite.derivation import Derivation as Derivation, Step as Step, derive as derive, next_steps as next_steps
from .rewrite.distribution import distribute as distribute
from .rewrite.equality.canonical import canonical as canonical
from .rewrite.equality.equivalence import equivalent as equivalent
from .rewrite.normalize import normalize as normalize
from .rewrite.proofs.best_first import SearchProgress as SearchProgress
from .rewrite.proofs.proof import Proof as Proof
from .rewrite.proofs.proving import prove as prove
from .rewrite.rules.repetition import Each as Each
from .rewrite.rules.rule import Rule as Rule
from .rewrite.separation.influence import influence as influence
from .rewrite.separation.inner import comparisons as comparisons, inner as inner
from .rewrite.separation.separate import components as components, separate as separate
from .rewrite.theories.theory import Theory as Theory
from .rewrite.theories.verdicts import Verdict as Verdict
from .semantics.ansatz import matrix_product as matrix_product, spider_factored as spider_factored
from .semantics.building.build import build as build
from .semantics.building.recipes import RECIPES as RECIPES, Recipe as Recipe
from .semantics.comparing.contributions import Contributions as Contributions
from .semantics.comparing.nearest import Hit as Hit
from .semantics.composing.baselines import cups as cups, spiders as spiders, stairs as stairs
from .semantics.composing.expansion import Composition as Composition
from .semantics.composing.verbs import (
    Verbs as Verbs,
    copy_object as copy_object,
    copy_subject as copy_subject,
    discard_result as discard_result,
    kronecker as kronecker,
)
from .semantics.compositions import COMPOSITIONS as COMPOSITIONS, expand as expand
from .semantics.learning.circuit_module import CircuitModule as CircuitModule
from .semantics.learning.distillation import distil as distil
from .semantics.learning.estimators import Classifier as Classifier, Embedder as Embedder
from .semantics.learning.trainable import TensorModule as TensorModule
from .semantics.mixed.densities import density as density
from .semantics.mixed.measures import entropy as entropy, hyponymy as hyponymy
from .semantics.models.model import Model as Model
from .semantics.sources import SOURCES as SOURCES, Source as Source
from .semantics.truth.world import Answer as Answer, World as World
from .workbench.jupyter import widget as widget
