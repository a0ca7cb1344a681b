"""Questions over a million facts about 100,000 names."""

import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.harness import Row, measure, seconds
from cupcap import World
from cupcap.semantics.truth import world as worlds

KINDS, VERBS = ("farmer", "donkey", "horse"), ("own", "like")
OWNS_ONE = "EXISTS (SELECT 1 FROM own JOIN donkey ON donkey.x = own.y WHERE own.x = farmer.x)"
LIKED = "FROM liking JOIN horse ON horse.x = liking.y WHERE liking.x = farmer.x"


class Farm:
    """The same facts as a `World`, as SciPy's arrays, and as SQLite's tables of integers with their indexes."""

    def __init__(self, size):
        rng = np.random.default_rng(0)
        self.names = names = np.array([f"N{number}" for number in range(size)], object)
        sorts, pairs = rng.integers(3, size=size), rng.integers(size, size=(2, 2, size * 9 // 2))
        self.facts = [(name, "be", KINDS[sort]) for name, sort in zip(names, sorts, strict=True)]
        for verb, (subjects, objects) in zip(VERBS, pairs, strict=True):
            self.facts += zip(names[subjects], [verb] * len(subjects), names[objects], strict=True)
        self.world = World(self.facts)
        self.farmer, self.donkey, self.horse = (sorts == sort for sort in range(3))
        self.own, self.like = (
            sparse.csr_array((np.ones(pair.shape[1], bool), (*pair.astype(np.int32),)), shape=(size, size))
            for pair in pairs
        )
        self.sql = sqlite3.connect(":memory:")
        for sort, kind in enumerate(KINDS):
            self.sql.execute(f"CREATE TABLE {kind} (x INTEGER PRIMARY KEY)")
            self.sql.executemany(f"INSERT INTO {kind} VALUES (?)", zip(np.flatnonzero(sorts == sort).tolist()))
        for table, pair in zip(("own", "liking"), pairs, strict=True):
            self.sql.execute(f"CREATE TABLE {table} (x INTEGER, y INTEGER, PRIMARY KEY (x, y)) WITHOUT ROWID")
            self.sql.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", sorted(pair.T.tolist()))
            self.sql.execute(f"CREATE INDEX {table}_objects ON {table} (y, x)")
        self.sql.execute("ANALYZE")

    def questions(self):
        """Yield each question, with its answer by SciPy and by SQLite."""

        def named(liked):
            return set(self.names[self.farmer & (self.own @ self.donkey) & liked].tolist())

        def selected(condition):
            found = self.sql.execute(f"SELECT x FROM farmer WHERE {OWNS_ONE} AND {condition}")
            return set(self.names[[x for (x,) in found]].tolist())

        def counts():
            return self.like @ self.horse.astype(np.int32)

        start = "Which farmers who own a donkey like"
        no_horse = f"NOT EXISTS (SELECT 1 {LIKED})"
        yield f"{start} no horse?", lambda: named(~(self.like @ self.horse)), partial(selected, no_horse)
        three = f"(SELECT COUNT(*) {LIKED}) >= 3"
        yield f"{start} at least three horses?", lambda: named(counts() >= 3), partial(selected, three)
        every = f"(SELECT COUNT(*) {LIKED}) = (SELECT COUNT(*) FROM horse)"
        yield f"{start} every horse?", lambda: named(counts() == self.horse.sum()), partial(selected, every)

        def by_scipy():
            owners = self.farmer & (self.own @ self.donkey)
            return bool(2 * np.count_nonzero(owners & (self.like @ self.horse)) > np.count_nonzero(owners))

        def all_like():
            return not (self.farmer & (self.own @ self.donkey) & ~(self.like @ self.horse)).any()

        def none_is(condition):
            # It stops at the first counterexample.
            query = f"SELECT NOT EXISTS (SELECT 1 FROM farmer WHERE {OWNS_ONE} AND {condition})"
            return self.sql.execute(query).fetchone()[0] > 0

        def all_like_few():
            return not (self.farmer & (self.own @ self.donkey) & (counts() > 10)).any()

        yield "Every farmer who owns a donkey likes a horse.", all_like, partial(none_is, no_horse)
        yield (
            "Every farmer who owns a donkey likes at most ten horses.",
            all_like_few,
            partial(none_is, f"(SELECT COUNT(*) {LIKED}) > 10"),
        )
        most = f"SELECT 2 * SUM(EXISTS (SELECT 1 {LIKED})) > COUNT(*) FROM farmer WHERE {OWNS_ONE}"
        yield "Most farmers who own a donkey like a horse.", by_scipy, lambda: self.sql.execute(most).fetchone()[0] > 0


def rows(data: Path) -> Iterator[Row]:
    farm, spaces = Farm(100_000), count()

    def afresh(text):
        # Neither the parse nor the diagram is remembered.
        worlds._graph.cache_clear()
        return farm.world.ask(text + " " * next(spaces))

    for text, by_scipy, by_sqlite in farm.questions():
        assert farm.world.ask(text) == by_scipy() == by_sqlite()
        again = seconds(partial(farm.world.ask, text))
        note = f"{again * 1e3:.1f} ms when asked again"
        yield measure(text, partial(afresh, text), ("SciPy", by_scipy), target=0.5, note=note)
        yield measure("The same", partial(afresh, text), ("SQLite", by_sqlite), target=1)
    tenth = Farm(10_000)
    yield measure("The last, over a tenth as much", lambda: tenth.world.ask(text), tenfold=lambda: farm.world.ask(text))
    yield measure("Making a `World` of a tenth as much", lambda: World(tenth.facts), tenfold=lambda: World(farm.facts))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "facts.tsv")).write_text("".join("\t".join(fact) + "\n" for fact in farm.facts))
        # Linux reports the peak of the new program itself, where the children's usage counts what a fork inherits.
        peak = "import atexit, runpy; atexit.register(lambda: print(open('/proc/self/status').read()));"
        command = [sys.executable, "-c", peak + "runpy.run_module('cupcap', run_name='__main__')"]
        outputs = []
        arguments = [*command, "ask", "--facts", path, text]
        spent = seconds(lambda: outputs.append(subprocess.check_output(arguments, text=True)))
        kilobytes = int(outputs[0].partition("VmHWM:")[2].split()[0])
        yield Row("`cupcap ask`, reading the file", spent, peak_bytes=1024 * kilobytes, note="the whole process")
