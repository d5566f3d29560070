"""A bound that stops a run makes its kernel unknown, and says why."""

import pytest

from support import audit_sources
from warp.programs import SUM_OVER_32, SUM_OVER_WAVE, launch, program
from wavescope import limits

HELPERS = f"""__device__ float inner(float v) {{ {SUM_OVER_WAVE} return v; }}
__device__ float middle(float v) {{ return inner(v); }}
__device__ float outer(float v) {{ return middle(v); }}"""
SOUND = program(
    "v = outer(v); if (t % warpSize == 0) atomicAdd(out, v);",
    f"int blocks = n / 256; {launch('blocks, 256')} {launch('blocks, 128')}",
    HELPERS,
)


def verdict(source):
    [kernel] = audit_sources(source).kernels
    effort = kernel.targets["gfx942"]
    return effort.tier, {gap.kind for gap in effort.gaps}


def test_within_the_bounds_it_is_ready():
    assert verdict(SOUND) == ("ready", set())


@pytest.mark.parametrize(
    ("bound", "value"),
    [("MAX_RUN_STEPS", 20), ("MAX_LAUNCHER_STEPS", 3), ("MAX_KERNEL_STEPS", 20), ("MAX_CALL_DEPTH", 2)],
)
def test_past_a_bound_it_is_unknown(monkeypatch, bound, value):
    monkeypatch.setattr(limits, bound, value)
    assert verdict(SOUND) == ("unknown", {"budget"})


def test_a_broadcast_that_rests_on_an_unknown_block_is_undecided():
    assert verdict(program("out[t] = __shfl(v, 0);")) == ("unknown", {"undecided"})


def test_a_syntax_error_away_from_the_lanes_may_still_hide_their_data():
    body = "some odd-words float p = v;\n p += __shfl_down(p, 16);\n if (t % warpSize == 0) atomicAdd(out, p);"
    tier, gaps = verdict(program(body, launch("1, 256")))
    assert (tier, gaps) == ("unknown", {"syntax"})


def test_runs_that_exchanged_only_zeros_clear_nothing():
    body = f"v = ids[t] * ids[t] == ids[t] * 1000 + 7; {SUM_OVER_32} if (t % warpSize == 0) atomicAdd(out, v);"
    assert verdict(program(body, launch("1, 256"))) == ("unknown", {"undecided"})


def test_a_huge_tree_has_its_smallest_folders_emulated(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TREE_BYTES", 100)
    monkeypatch.setattr(limits, "MAX_EMULATED_FILES_IN_HUGE_TREE", 1)
    body = f"{SUM_OVER_WAVE} if (t % warpSize == 0) atomicAdd(out, v);"
    source = "namespace {" + program(body, launch("1, 256")) + "}"
    audit = audit_sources(dict.fromkeys(("generated/a.cu", "generated/b.cu", "written/c.cu"), source))
    assert [kernel.targets["gfx942"].tier for kernel in audit.kernels] == ["unknown", "unknown", "ready"]
    assert [note.path for note in audit.coverage.partial] == ["generated/a.cu", "generated/b.cu"]
    assert audit.coverage.failed == []
