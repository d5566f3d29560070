"""The generator, apart from the audit."""

from oracle.generator import generate, labelled
from oracle.shapes import SHAPES


def test_a_seed_gives_the_same_libraries():
    first, again, other = ([generate(seed, number).code for number in range(50)] for seed in (1, 1, 2))
    assert first == again
    assert len({*first, *other}) == 100


def test_every_shape_runs_and_both_labels_are_common():
    labels = dict(labelled(seed=1, count=40))
    assert {library.name.split("_", 2)[2] for library in labels} == {shape.__name__ for shape in SHAPES}
    assert 10 <= sum(labels.values()) <= 30
