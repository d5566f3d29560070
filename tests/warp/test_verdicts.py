"""A fixed 32 is a fault where it meets the hardware's width, on wave64 only."""

import pytest

from support import marked_lines
from warp.faulty import FAULTY
from warp.harmless import HARMLESS
from warp.programs import faulty_lines, silent_faults


@pytest.mark.parametrize("name", FAULTY)
def test_fault_is_found_on_its_line(name):
    marked = set(marked_lines(FAULTY[name]))
    assert marked and marked <= faulty_lines(FAULTY[name])


@pytest.mark.parametrize("name", FAULTY)
def test_fault_vanishes_on_wave32(name):
    assert not silent_faults(FAULTY[name], "gfx1250")


@pytest.mark.parametrize("target", ["gfx942", "gfx1250"])
@pytest.mark.parametrize("name", HARMLESS)
def test_look_alike_is_quiet(name, target):
    assert [each.message for each in silent_faults(HARMLESS[name], target)] == []
