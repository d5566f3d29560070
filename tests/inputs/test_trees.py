"""Small model-written trees, each of which holds one fault where an audit could overlook it."""

import shutil
from pathlib import Path

import pytest

import wavescope
from support import findings

TREES = Path(__file__).parent / "trees"

REDUCTION, BALLOT, TRAP = "warp/mixed-width", "warp/ballot-truncated", "arch/unsupported-branch"
FAULTS = {
    **{name: [(REDUCTION, "a.cu")] for name in ("cmake_defines", "cmake_defines_for_both", "make_defines")},
    **{name: [(BALLOT, "k.cu")] for name in ("private_definition", "removed_definition", "defined_msvc")},
    **{name: [(BALLOT, "k.cu")] for name in ("unset_variable", "make_append", "make_undefine", "database_undefine")},
    "database_with_bom": [(REDUCTION, "a.cu")],
    "header_outside_path/src": [(REDUCTION, "../include/proj/reduce.cuh")],
    "include_in_body": [(REDUCTION, "body.inc")],
    "qualifier_macro": [(REDUCTION, "r.h")],
    "source_templates": [(REDUCTION, "k.cu.in"), (REDUCTION, "r.cuh.j2")],
    "nested_guard_mma.cu": [(TRAP, "nested_guard_mma.cu")],
    "nested_guard_mma_macro.cu": [(TRAP, "nested_guard_mma_macro.cu")],
}


@pytest.fixture(scope="module")
def audit_of(tmp_path_factory):
    copy = shutil.copytree(TREES, tmp_path_factory.mktemp("inputs") / "trees")  # away from this repository
    return lambda name: wavescope.audit(copy / name, "mi300x", jobs=1, cache=False)


def tiers(audit):
    return {kernel.name: kernel.targets["gfx942"].tier for kernel in audit.kernels}


@pytest.mark.parametrize("name", FAULTS)
def test_the_fault_is_open_and_no_kernel_but_the_sound_one_is_ready(audit_of, name):
    audit = audit_of(name)
    faults = [each for each in findings(audit) if each.category != "build" and each.impact != "performance"]
    assert sorted((each.rule, each.locations[0].path) for each in faults) == FAULTS[name]
    assert all(each.confidence == "high" and each.kernels for each in faults)
    assert {kernel for kernel, tier in tiers(audit).items() if tier in ("ready", "unknown")} <= {"ok"}


@pytest.mark.parametrize("name", ["nested_guard_mma.cu", "nested_guard_mma_macro.cu"])
def test_a_kernel_that_only_asserts_costs_what_its_hidden_code_does(audit_of, name):
    assert tiers(audit_of(name)) == {"gemm": "rewrite"}


def test_a_host_method_of_the_same_name_is_not_the_kernel_s(audit_of):
    audit = audit_of("host_method_of_same_name.cu")
    assert [each.kernels for each in findings(audit, "library")] == [[]]
    assert tiers(audit) == {"alignment": "ready"}


def test_templates_are_named_under_coverage(audit_of):
    assert [note.path for note in audit_of("source_templates").coverage.partial] == ["k.cu.in", "r.cuh.j2"]
