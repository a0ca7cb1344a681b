"""Long jobs are shared among processes, with the results of one."""

import numpy as np
import psutil
import pytest

from cupcap import SOURCES, CupcapError, Model, Source, expand, parse
from cupcap.io import long_jobs
from cupcap.semantics.embedding import parallel
from cupcap.semantics.models import model as models

TEXTS = [f"{noun} {rest}" for noun in ("owls", "old glorps", "kids") for rest in ("hunt mice", "sing", "play games")]
TEXTS = [*TEXTS, "Owls hoot. Frogs croak."] * 13


@pytest.fixture
def model(monkeypatch):
    """A model for which every job is long."""
    for module, name in (long_jobs, "SECONDS_ALONE"), (long_jobs, "SECONDS_AHEAD"), (parallel, "LEAST_SECONDS"):
        monkeypatch.setattr(module, name, 0)
    monkeypatch.setattr(long_jobs, "free_memory", lambda: 1 << 40)
    monkeypatch.setattr(models, "_CHUNK", 32)
    model = Model.load()
    model.workers = 2
    return model


@pytest.fixture
def alone():
    model = Model.load()
    model.workers = 1
    return model


@pytest.fixture
def sorted_here(monkeypatch):
    """How many sentences each chunk has that this process sorts."""
    counts, chunk = [], models.Chunk
    monkeypatch.setattr(models, "Chunk", lambda *given: counts.append(len(given[1])) or chunk(*given))
    return counts


def test_workers_give_the_same_rows_errors_and_notes(model, alone, sorted_here):
    def outcome(model):
        guessed, pieces = [], []
        texts = iter([*TEXTS, "", CupcapError("unread")])
        *rows, empty, unread = model.embed_each(texts, on_guess=guessed.append, on_pieces=lambda *p: pieces.append(p))
        return rows, (str(empty), str(unread), guessed, pieces)

    before = set(psutil.Process().children())
    rows, notes = outcome(model)
    assert sorted_here == [32] and set(psutil.Process().children()) <= before
    np.testing.assert_allclose(rows, alone.embed(TEXTS), atol=1e-5)
    assert notes == outcome(alone)[1] and "glorps" in notes[2] and notes[3][-1] == (129, 2)


def test_workers_give_the_same_cosines(model, alone, sorted_here):
    cosines = model.similarity(TEXTS, TEXTS[::-1], "frobenius-additive")
    assert sorted_here == [32, 32]
    np.testing.assert_allclose(cosines, alone.similarity(TEXTS, TEXTS[::-1], "frobenius-additive"), atol=1e-5)


def test_workers_compare_matrices_that_are_too_large_to_send(model, alone, sorted_here, monkeypatch):
    def outcome(model):
        guessed = []
        found = model.similarity_each([*TEXTS, ""], ["owls", *TEXTS], "relational", on_guess=guessed.append)
        return [str(each) if isinstance(each, CupcapError) else round(each, 3) for each in found], guessed

    monkeypatch.setattr(parallel, "HELD", 0)
    found, guessed = outcome(model)
    assert sorted_here == [32, 32]
    assert (found, guessed) == outcome(alone) and "In pair 122," in found[121]


def test_a_users_own_composition_sees_every_sentence(model):
    seen = []
    model.embed(TEXTS, lambda sentence: seen.append(sentence) or expand(sentence, "additive"))
    assert len(seen) == len(TEXTS)


def test_a_users_own_source_gives_every_row(model, monkeypatch):
    monkeypatch.setitem(SOURCES, None, Source(lambda meanings, word, box: np.ones(meanings.size), "nothing"))
    assert (model.embed(TEXTS, "multiplicative") == 1).all()


def test_what_workers_cannot_finish_is_done_here(model, alone):
    before = set(psutil.Process().children())

    def kill():
        for worker in set(psutil.Process().children()) - before:
            worker.kill()

    expected = alone.embed(TEXTS * 3)
    rows = [row if at != 32 else kill() or row for at, row in enumerate(model.embed_each(TEXTS * 3))]
    np.testing.assert_allclose(rows, expected, atol=1e-5)
    np.testing.assert_allclose(model.embed([*TEXTS, *map(parse, TEXTS), *TEXTS]), expected, atol=1e-5)


def test_each_pair_has_its_cosine_or_its_own_error(alone):
    a, b = ["kids play games", "kids sing", "", "owls hunt mice"], ["owls hunt mice"] * 4
    cosine, shapes, empty, same = alone.similarity_each(a, iter(b), "relational")
    assert (cosine, same) == pytest.approx((alone.similarity(a[0], b[0], "relational"), 1))
    assert "In pair 2" in str(shapes) and "no words" in str(empty)
    with pytest.raises(CupcapError, match="one ends before the other"):
        list(alone.similarity_each(a, b[1:]))
