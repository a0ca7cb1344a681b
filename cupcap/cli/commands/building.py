"""The command that builds a model from a corpus."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cupcap.cli.console import progress, say, say_json
from cupcap.cli.options import JsonOption, ModelOption, check_output, split_words, wrong_call


def _size(name: str, help: str) -> object:
    return Option(f"--{name}", help=f"{help} By default, the recipe's.", show_default=False)


def build(
    corpus: Annotated[
        list[Path],
        Argument(help="Plain text, WikiExtractor's output or CoNLL-U: files, compressed or not, or folders."),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The model's folder.")],
    recipe: Annotated[
        str,
        Option(help="default; paper, for Section 7.1 of the 2014 paper; or named, for a coordinate a context word."),
    ] = "default",
    words: Annotated[int | None, _size("words", "How many lemmas get vectors.")] = None,
    min_count: Annotated[int | None, _size("min-count", "How often a lemma must occur.")] = None,
    dimensions: Annotated[int | None, _size("dimensions", "The size of the space.")] = None,
    window: Annotated[int | None, _size("window", "How many words to each side are contexts.")] = None,
    contexts: Annotated[int | None, _size("contexts", "How many context words there are.")] = None,
    context_words: Annotated[
        list[str] | None, Option(metavar="WORDS", help="The context words by name: blood,grave,dead.")
    ] = None,
    weighting: Annotated[str | None, _size("weighting", "ppmi, lmi or counts.")] = None,
    phrases: Annotated[int | None, _size("phrases", "The most phrases that get holistic vectors.")] = None,
    triples: Annotated[int | None, _size("max-triples", "The most distinct triples to keep.")] = None,
    compact: Annotated[bool, Option("--compact", help="Quantise the vectors, to about a tenth of the size.")] = False,
    space_only: Annotated[
        bool, Option("--space-only", help="Do not parse: only word vectors, much faster, in any spaced language.")
    ] = False,
    workers: Annotated[int | None, Option(min=1, help="How many processes. By default, one for each core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")] = None,
    work: Annotated[Path | None, Option(help="Keep the parsed corpus in this folder, for other recipes.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Build a model from a corpus: word vectors, holistic vectors and tensors. Run it again to resume.

    Example: cupcap build corpus.txt.gz -o my-model
    """
    from cupcap.io.workers import cores
    from cupcap.semantics.building import build as building
    from cupcap.semantics.building.recipes import recipe_named

    given = {"words": words, "min_count": min_count, "dimensions": dimensions, "window": window, "contexts": contexts}
    changes = {**given, "weighting": weighting, "phrases": phrases, "triples": triples}
    with wrong_call():
        chosen = replace(
            recipe_named(recipe),
            **{name: value for name, value in changes.items() if value is not None},  # type: ignore[arg-type]
            context_words=tuple(split_words(context_words)),
            compact=compact,
            parse=not space_only,
        )
    with progress("Starting") as update:
        store = building.build(
            corpus,
            output,
            chosen,
            workers=workers or cores(),
            scheduler=scheduler,
            work=work,
            progress=lambda step: update(step.done, step.total, step.stage),
        )
    summary = {
        "tokens": store.description["corpus"]["tokens"],
        "words": len(store.lemmas),
        "dimensions": store.size,
        "verbs": len(store.triple_list.keys),
        "phrases": int(store.phrase_list.sizes.sum()),
    }
    if as_json:
        say_json({"model": str(output), **summary})
    else:
        say(f"Wrote {output}: " + ", ".join(f"{count:,} {name}" for name, count in summary.items()) + ".")


def distil(
    corpus: Annotated[list[Path], Argument(help="English text, in any form that build reads.")],
    output: Annotated[Path, Option("--output", "-o", help="The new model's folder. It may be that of --model.")],
    model: ModelOption = None,
    teacher: Annotated[
        str, Option(help="A sentence encoder: its name on Hugging Face, or its folder.")
    ] = "sentence-transformers/paraphrase-mpnet-base-v2",
    bfloat16: Annotated[
        bool, Option("--bfloat16", help="Run the teacher in bfloat16, which is quicker on processors that have it.")
    ] = False,
    sentences: Annotated[int, Option(min=2, help="How many of the corpus's short sentences to learn from.")] = 122_880,
    words: Annotated[int, Option(min=0, help="How many words to add to the model's own.")] = 14_000,
    work: Annotated[Path | None, Option(help="Keep each stage's results in this folder, to resume from.")] = None,
) -> None:
    """Teach a built model's default composition from a sentence encoder. This needs the encoders extra.

    Example: cupcap distil corpus.txt.gz --model my-model -o my-model
    """
    from cupcap.semantics.learning import distillation

    with progress("Starting") as update:
        store = distillation.distil(
            corpus,
            output,
            model,
            teacher=teacher,
            bfloat16=bfloat16,
            sentences=sentences,
            words=words,
            work=work,
            progress=lambda step: update(step.done, step.total, step.stage),
        )
    taught = store.description["distilled"]
    say(f"Wrote {output}: {len(store.table('terms')):,} terms, from {taught['sentences']:,} sentences.")


def export(
    output: Annotated[Path, Option("--output", "-o", help="A file in word2vec's format: binary if it ends in .bin.")],
    model: ModelOption = None,
) -> None:
    """Write a model's word vectors in word2vec's format.

    Example: cupcap export --model my-model -o vectors.txt
    """
    from cupcap.semantics.models.export import write_word2vec
    from cupcap.semantics.models.word_data import WordData

    store = WordData.open(model)
    check_output(output, store.folder.path)
    write_word2vec(store, output)
