"""Networks that are ordered together, with no plan for any, have the values that einsum gives each."""

import numpy as np
from hypothesis import given, strategies as st

from cupcap import Ty
from cupcap.backends.contraction.arrays import Numbers
from cupcap.backends.contraction.jobs import Networks, jobs_of, leaf, reader
from cupcap.backends.contraction.schedule import Leaves
from cupcap.backends.contraction.stages import TwoStages

SIZE, LABELS = 32, 7
# Label 0 is the output. It is wide enough for lanes, and the others are bonds.
TYPES = [Ty("n"), *[Ty.bond(2 + label % 2) for label in range(1, LABELS)]]

legs = st.lists(st.integers(1, LABELS - 1), max_size=3).flatmap(lambda own: st.sampled_from([own, [*own, 0]]))
networks = st.lists(legs, max_size=8).map(lambda nodes: [[0], *nodes])


def contracted(listed, waiting=()):
    """Return the jobs of some networks, which those are for, a way to run jobs, and einsum's values."""
    rng, tables, values = np.random.default_rng(0), [], []
    skeletons, owners, columns = [], [], []
    for owner, nodes in enumerate(listed):
        shapes = [[TYPES[label].rank or SIZE for label in own] for own in nodes]
        arrays = [rng.normal(size=shape) * (rng.random([*shape[:-1], 1][: len(shape)]) < 0.8) for shape in shapes]
        tables += [np.asarray(array)[np.newaxis] for array in arrays]
        values.append(np.einsum(*[x for pair in zip(arrays, nodes, strict=True) for x in pair], [0], optimize=True))
        skeletons += [*[leaf([TYPES[label] for label in own]) for own in nodes], reader(TYPES[:1])]
        owners += [owner] * (len(nodes) + 1)
        columns += [[*[owner * LABELS + label for label in own], *[-1] * (4 - len(own))] for own in [*nodes, [0]]]
    distinct, is_reader = [*dict.fromkeys(skeletons)], np.array([not skeleton.leaves for skeleton in skeletons])
    kinds, leaves = np.array([*map(distinct.index, skeletons)]), np.arange(len(tables))
    waits = np.isin(np.arange(len(kinds)), waiting)
    together = Networks(
        np.flatnonzero(is_reader), np.array(owners), distinct, kinds, np.array(columns).T, leaves, is_reader, waits
    )

    def run(jobs, room=1 << 30, large=None):
        numbers, homes = Numbers(np, np.dtype(float)), Leaves(leaves, 0 * leaves)
        if large:
            stages = TwoStages(jobs, homes, large)
            return stages.late(numbers, tables, stages.early(numbers, tables), np.arange(len(jobs.results)))
        return np.concatenate([schedule.run(numbers, tables) for schedule in jobs.schedules(homes, room)])

    return *jobs_of(together, SIZE), run, np.array(values)


@given(st.lists(networks, min_size=1, max_size=4), st.lists(st.integers(0, 20)), st.sampled_from([1, 1 << 30]))
def test_jobs_give_the_value_of_each_network(listed, waiting, room):
    jobs, is_done, run, values = contracted([[[0]], *listed], waiting)
    np.testing.assert_allclose(run(jobs, room), values[is_done], atol=1e-9)
    np.testing.assert_allclose(run(jobs.pick(slice(None, None, 2))), values[is_done][::2], atol=1e-9)
    for large in 1, 4 * SIZE, 1 << 30:
        np.testing.assert_allclose(run(jobs, large=large), values[is_done], atol=1e-9)


def test_trees_and_cycles_need_no_plan():
    tree = [[1, 0], [2, 0], [1, 2, 3, 0], [3]]
    diamond = [[1, 0], [1, 2, 3], [2, 4, 0], [3, 5, 0], [4, 5, 6, 0], [6]]
    jobs, is_done, run, values = contracted([tree, diamond, [[0], [1, 1], [2]]] * 5)
    assert is_done.all()
    np.testing.assert_allclose(run(jobs), values, atol=1e-9)


def test_spiders_of_every_size_share_a_few_programs():
    jobs, _, run, values = contracted([[[0]] * count for count in range(1, 31)])
    assert len(jobs.programs) <= 7
    np.testing.assert_allclose(run(jobs), values)
