"""Whole builds: what they keep, how they fail and resume, and where they run."""

import shutil
from dataclasses import replace

import numpy as np
import psutil
import pytest

from cupcap import CupcapError, Model
from cupcap.errors import FileError
from cupcap.semantics.building import work_folder
from cupcap.semantics.building.build import build
from cupcap.semantics.building.recipes import Recipe
from cupcap.semantics.models import folder


def files_of(store):
    return {file.name: file.read_bytes() for file in store.folder.path.iterdir()}


def test_the_recipe_and_the_corpus_are_recorded(store, treebank):
    assert store.description["recipe"]["dimensions"] == store.size == 16
    files = [{"name": "tales.conllu", "bytes": treebank.path.stat().st_size}]
    assert store.description["corpus"] == {"tokens": 7 * 600, "files": files}
    assert [path.name for path in store.folder.path.parent.iterdir()] == ["tales"]


def test_words_in_like_contexts_are_alike(store):
    model = Model(store)
    assert store.vector("fox") @ store.vector("wolf") > 0.8 > 0.3 > store.vector("fox") @ store.vector("cake")
    assert model.similarity("foxes chase hens", "wolves hunt rabbits") > model.similarity(
        "foxes chase hens", "cooks bake pies"
    )


def test_the_triples_are_the_corpus(store, treebank):
    found = {}
    for place in store.triple_list.keys:
        uses = store.triple_list.get(place)
        for subject, object, count in zip(uses.left, uses.right, uses.counts, strict=True):
            found[store.lemmas[subject], store.lemmas[place], store.lemmas[object]] = count
    assert found == treebank.triples


def test_a_cap_on_triples_keeps_each_verbs_most_frequent(treebank, recipe, tmp_path):
    store = build(treebank.path, tmp_path / "m", replace(recipe, triples=8, phrases=0))
    counts = sorted((n for (_, verb, _), n in treebank.triples.items() if verb == "bake"), reverse=True)
    assert store.triples("bake").counts.tolist() == counts[:2]


def test_plain_text_is_parsed_and_lone_arguments_are_kept(tmp_path):
    (tmp_path / "a.txt").write_text(
        "The owls hunted mice at night. The old owls hunt. Foxes chase young rabbits.\n" * 6
    )
    store = build(tmp_path / "a.txt", tmp_path / "m")
    triples = store.triples("hunted")
    assert (triples.counts.tolist(), sorted(triples.objects < 0)) == ([6, 6], [False, True])
    assert store.lemmas[store.place("mice")] == "mouse"


@pytest.mark.usefixtures("small_chunks")
def test_an_interrupted_build_resumes_and_leaves_the_earlier_model(store, treebank, recipe, tmp_path, monkeypatch):
    earlier = build(treebank.path, tmp_path / "m", replace(recipe, dimensions=4, phrases=0))
    before, made, make_shard = files_of(earlier), [], work_folder.make_shard
    monkeypatch.setattr(work_folder, "make_shard", lambda *task: made.append(task) or make_shard(*task))

    def interrupt(progress):
        if progress.done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(treebank.path, tmp_path / "m", recipe, progress=interrupt)
    assert files_of(earlier) == before
    next((tmp_path / "m.building").iterdir()).write_bytes(b"cut short")
    made.clear()
    heard = []
    resumed = build(treebank.path, tmp_path / "m", recipe, progress=heard.append)
    assert len(made) == next(step.total for step in heard if step.total) - 3
    assert files_of(resumed) == files_of(store)
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    assert earlier.vector("owl").shape == (4,)


def test_a_full_disk_leaves_the_earlier_model(store, treebank, recipe, tmp_path, monkeypatch):
    shutil.copytree(store.folder.path, tmp_path / "m")
    write_file = folder.write_file

    def fail_last(path, content):
        if path.name == "model.json":
            raise FileError("No space left on device.")
        write_file(path, content)

    monkeypatch.setattr(folder, "write_file", fail_last)
    with pytest.raises(CupcapError):
        build(treebank.path, tmp_path / "m", replace(recipe, dimensions=4, phrases=0))
    assert files_of(Model.load(tmp_path / "m").meanings) == files_of(store)


def test_a_work_folder_is_kept_and_never_mistaken_for_another_corpus(treebank, recipe, tmp_path):
    build(treebank.path, tmp_path / "m", replace(recipe, phrases=0), work=tmp_path / "work")
    (tmp_path / "b.conllu").write_text(treebank.path.read_text().replace("owl", "kite"))
    store = build(tmp_path, tmp_path / "m", replace(recipe, phrases=0), work=tmp_path / "work")
    assert ("kite" in store.lemmas, "owl" in store.lemmas) == (True, False)
    assert len([*(tmp_path / "work").iterdir()]) == 2


@pytest.mark.parametrize(
    "text", ["", "\n\n", "?!", "Owls hoot.", "owl owl owl owl owl owl", "Owls. Foxes. Hens.\n" * 9]
)
@pytest.mark.parametrize("parse", [True, False])
def test_a_tiny_corpus_says_so_and_leaves_nothing(tmp_path, text, parse):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(CupcapError, match="The corpus is too small"):
        build(tmp_path / "a.txt", tmp_path / "m", Recipe(parse=parse))
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_a_space_alone_says_why_it_has_no_learnt_tensors(recipe, tmp_path):
    (tmp_path / "a.txt").write_text("Old owls hunt mice at night. Young foxes chase rabbits by day. " * 5)
    build(tmp_path / "a.txt", tmp_path / "space", replace(recipe, parse=False))
    with pytest.raises(CupcapError, match="phrases that it has parsed"):
        Model.load(tmp_path / "space").embed("Owls hunt mice.", "regression")


def test_a_corpus_may_hold_models_and_a_model_may_hold_text(treebank, recipe, tmp_path):
    (tmp_path / "inner").mkdir()
    for name in ("a.conllu", "inner/b.conllu"):
        (tmp_path / name).write_bytes(treebank.path.read_bytes())
    for output in (tmp_path / "inner", tmp_path, tmp_path, tmp_path / "other"):
        read = build(tmp_path, output, recipe, work=tmp_path / "inner").description["corpus"]
        assert [file["name"] for file in read["files"]] == ["a.conllu", "b.conllu"]


def test_a_build_replaces_nothing_but_a_model(treebank, tmp_path):
    (tmp_path / "model.json").write_text('{"layers": 3}')
    for output, message in [
        (treebank.path, "it is a file"),
        (tmp_path, "not cupcap's"),
        (treebank.path / "m", "Cannot"),
    ]:
        with pytest.raises(CupcapError, match=message):
            build(treebank.path, output)
    with pytest.raises(CupcapError, match="no such file"):
        build([treebank.path, tmp_path / "absent.txt"], tmp_path / "m")


@pytest.mark.parametrize(
    "change", [{"window": 0}, {"words": 10**7}, {"weighting": "tfidf"}, {"dimensions": 0}, {"context_words": "blood"}]
)
def test_a_bad_recipe_is_refused(change):
    with pytest.raises(CupcapError):
        Recipe(**change)


def test_a_compact_model_is_close_to_the_plain_one(store, treebank, recipe, tmp_path):
    compact = build(treebank.path, tmp_path / "m", replace(recipe, compact=True))
    assert compact.folder["holistic"].dtype == np.uint8
    assert min(store.vector(word) @ compact.vector(word) for word in store.lemmas if store.vector(word).any()) > 0.99


@pytest.mark.usefixtures("small_chunks")
def test_a_killed_process_gives_an_error_and_the_build_resumes(store, treebank, recipe, tmp_path):
    others = set(psutil.Process().children())

    def kill(progress):
        if progress.done == 1:
            (set(psutil.Process().children()) - others).pop().kill()

    with pytest.raises(CupcapError, match=r"A worker died.*resume"):
        build(treebank.path, tmp_path / "m", recipe, workers=2, progress=kill)
    assert files_of(build(treebank.path, tmp_path / "m", recipe, workers=2)) == files_of(store)


@pytest.mark.usefixtures("small_chunks")
def test_a_cluster_gives_the_same_model_although_a_worker_is_killed(store, treebank, recipe, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path, "silence_logs": 100}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        victims = [cluster.workers[0].process.process._process]

        def kill(progress):
            if progress[:2] == ("Counting contexts", 2):
                victims.pop().kill()

        built = build(treebank.path, tmp_path / "m", recipe, scheduler=cluster.scheduler_address, progress=kill)
    assert not victims
    assert files_of(built) == files_of(store)
