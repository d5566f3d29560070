"""The fuzz targets, on seeded edits of the rules' examples."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tools.fuzz.targets import TARGETS


@pytest.fixture(autouse=True)
def exceptions_pass(monkeypatch):
    monkeypatch.setenv("WAVESCOPE_DEBUG", "1")


@st.composite
def edited(draw, seeds, words):
    data = draw(st.sampled_from(seeds))
    insertion = st.sampled_from([*words, b"\n", b" ", b""]) | st.binary(max_size=3)
    for _ in range(draw(st.integers(1, 8))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(insertion) + data[start + draw(st.integers(0, 12)) :]
    return data


@pytest.mark.parametrize("name", TARGETS)
def test_the_target_holds_on_edited_examples(name):
    target = TARGETS[name]

    @settings(
        max_examples=25 if name in ("audit", "constants", "interpreter") else 150,
        suppress_health_check=list(HealthCheck),
    )
    @given(edited(target.seeds(), target.words.encode().split()))
    def holds(data):
        target.run(data)

    holds()
