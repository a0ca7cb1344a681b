"""The 2019 paper's three tasks: paraphrase, disambiguate and entailment."""

from __future__ import annotations

from dataclasses import asdict
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from cupcap.cli import options as o
from cupcap.cli.console import warn, warn_of_guesses
from cupcap.cli.input import SentenceInput
from cupcap.cli.output import report_output as r

if TYPE_CHECKING:
    from cupcap.diagrams.diagram import Diagram
    from cupcap.experiments.candidates import Candidate
    from cupcap.experiments.reports import Report


def paraphrase(
    *,
    source: SentenceInput,
    pairs: Annotated[bool, Option("--pairs", help="Rank pairs: a file's rows, or the sentences two by two.")] = False,
    setup: o.Setup,
    sink: r.ReportOutput,
) -> None:
    """Rank the other sentences as paraphrases of the first.

    Example: cupcap paraphrase "programme faces difficulty" "project hits problem" "man shut doors"
    """
    from cupcap.experiments import candidates

    guessed: list[str] = []
    texts, diagrams = zip(*_parsed(source, pairs), strict=True)
    if len(texts) < 2 or (pairs and len(texts) % 2):
        wanted = "an even number of sentences" if pairs else "two sentences or more"
        raise BadParameter(f"Give {wanted}, each in quotes, not {len(texts)}.")
    firsts, seconds = (diagrams[::2], diagrams[1::2]) if pairs else (repeat(diagrams[0]), diagrams[1:])
    ranked = candidates.paraphrase(
        zip(firsts, seconds, strict=False), setup.model, setup.composition, on_guess=guessed.append
    )
    text_of = dict(zip(map(id, diagrams), texts, strict=True))
    named = [candidates.Candidate(text_of[id(a)], text_of[id(b)], cosine) for a, b, cosine in ranked]
    sink.give(_ranking("The best paraphrase first", "Paraphrase", named))
    warn_of_guesses(guessed)


def _parsed(source: SentenceInput, pairs: bool = False) -> list[tuple[str, Diagram]]:
    """Return each sentence's text and diagram. A comparison needs them all, so any failure ends the command."""
    found: list[tuple[str, Diagram]] = []
    source.each(lambda item, diagram: found.append((item.text, diagram)), lambda *_: None, pairs=pairs)
    source.finish()
    return found


def disambiguate(
    sentence: Annotated[str, Argument(metavar="SENTENCE", help="In quotes.")],
    word: Annotated[str, Argument(metavar="WORD", help="Its ambiguous word.")],
    senses: Annotated[list[str], Argument(metavar="SENSE", help="Words that it may mean.")],
    setup: o.Setup,
    sink: r.ReportOutput,
) -> None:
    """Rank the senses that a word may have in a sentence.

    Example: cupcap disambiguate "man drew sword" drew pulled sketched
    """
    from cupcap.experiments import candidates

    setup.require_parser()
    guessed: list[str] = []
    ranked = candidates.disambiguate(
        sentence,
        word,
        o.split_words(senses),
        setup.model,
        setup.composition,
        lexicon=setup.lexicon,
        pin=setup.pin,
        on_guess=guessed.append,
    )
    sink.give(_ranking(f'The likeliest sense of "{word}" first', "Sense", ranked))
    warn_of_guesses(guessed)


def _ranking(title: str, heading: str, ranked: list[Candidate]) -> Report:
    from cupcap.experiments.reports import Report, ReportTable

    headings = {"sentence": "Sentence", "candidate": heading, "cosine": "Cosine"}
    return Report([ReportTable(title, headings, [candidate._asdict() for candidate in ranked])])


def entailment(
    *,
    sentences: Annotated[
        list[str] | None, Argument(metavar="SENTENCE", help="A premise and a hypothesis.", show_default=False)
    ] = None,
    train: Annotated[
        Path | None, Option("--train", metavar="FILE", help="Labelled pairs, as in SICK, to fit thresholds on.")
    ] = None,
    test: Annotated[
        Path | None, Option("--test", metavar="FILE", help="Labelled pairs to score with those thresholds.")
    ] = None,
    composition: Annotated[
        list[str] | None,
        Option("--composition", "-c", metavar="NAME", help="May be repeated. By default, multiplicative and additive."),
    ] = None,
    bootstrap: r.BootstrapOptions,
    setup: o.ModelOptions,
    sink: r.ReportOutput,
) -> None:
    """Say how far each of two sentences entails the other; or score the measures on labelled pairs.

    Example: cupcap entailment "a dog runs" "an animal moves"
    """
    from cupcap.experiments import entailment as library

    names = r.compositions(composition) or library.COMPOSITIONS
    if train and test and not sentences:
        report = library.entailment_experiment(
            train, test, setup.model, names, lexicon=setup.lexicon, pin=setup.pin, **asdict(bootstrap)
        )
    elif sentences and len(sentences) == 2 and not (train or test):
        report = _both_ways(_parsed(SentenceInput(sentences=sentences, setup=setup)), setup, list(names))
    else:
        raise BadParameter("Give either a premise and a hypothesis, each in quotes, or both --train and --test.")
    sink.give(report)


def _both_ways(sentences: list[tuple[str, Diagram]], setup: o.ModelOptions, compositions: list[str]) -> Report:
    from cupcap.experiments import entailment as library
    from cupcap.experiments.reports import Report, ReportTable

    rows, guessed = [], list[str]()
    for name in compositions:
        try:
            for (a, premise), (b, hypothesis) in sentences, sentences[::-1]:
                found = library.entailment(premise, hypothesis, setup.model, name, on_guess=guessed.append)
                rows.append({"composition": name, "premise": a, "hypothesis": b, **found})
        except library.VanishedError as error:
            if name == compositions[-1] and not rows:
                raise
            warn(f'Note: there are no rows for "{name}". {error}')
    warn_of_guesses(guessed)
    return Report([ReportTable("Degrees of entailment, from 0 to 1", {key: key.capitalize() for key in rows[0]}, rows)])
