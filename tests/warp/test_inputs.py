"""Small model-written programs, each with a fault behind a depth, an order or a kind of launch."""

from pathlib import Path

import pytest

from support import audit_sources, findings

INPUTS = Path(__file__).parent / "inputs"

MIXED, CROSS, ABSENT = "warp/mixed-width", "warp/cross-group", "warp/absent-lanes"
FAULTS = {  # the rule and the first line of each
    "broadcast_after_lane_fix": {(CROSS, 21)},
    "device_lambda": {(MIXED, 5)},
    "fifth_caller": {(CROSS, 4), (ABSENT, 4)},
    "full_mask_in_half_wave": {(ABSENT, 6)},
    "graph_node_shared": {("warp/launch-mismatch", 17), ("warp/launch-mismatch", 12)},
    "macro_named_like_a_check": {(MIXED, 1)},
    "queried_warp_block": {("warp/block-too-large", 9)},
    "queried_warp_block_after_fix": {("warp/block-too-large", 9)},
    "seventh_block_shape": {(CROSS, 4), (ABSENT, 4)},
    "shared_inside_if": {("arch/shared-memory-limit", 3)},
    "third_instantiation": {(MIXED, 5)},
    "third_instantiation_shared": {("arch/shared-memory-limit", 3)},
    "third_overload": {(MIXED, 6)},
    "thirteen_calls": {(MIXED, 4)},
}


def audit_of(name):
    return audit_sources((INPUTS / f"{name}.cu").read_text())


@pytest.mark.parametrize("name", sorted(each.stem for each in INPUTS.iterdir()))
def test_the_fault_is_found(name):
    audit = audit_of(name)
    faults = [each for each in findings(audit) if each.impact != "performance"]
    assert {(each.rule, each.locations[0].line) for each in faults} == FAULTS[name]
    assert all(kernel.targets["gfx942"].tier not in ("ready", "unknown") for kernel in audit.kernels)


def test_a_witness_names_the_thread_and_whom_it_reads():
    [finding] = findings(audit_of("broadcast_after_lane_fix"), CROSS)
    witness = finding.witness
    assert witness.text == "with a block of 256, thread 32 reads lane 31 of the other group"
    assert (witness.reads_on_nvidia, witness.reads_on_target) == ((63, 63), (31, 31))


def test_a_witness_of_a_cut_ballot_names_both_groups():
    source = """__global__ void k(const int* x, int* out) {
        unsigned votes = __ballot(x[threadIdx.x] & 1);
        out[threadIdx.x] = __popc(votes);
    }
    void run(const int* x, int* out) { k<<<1, 128>>>(x, out); }"""
    [finding] = findings(audit_sources(source), "warp/ballot-truncated")
    assert finding.witness.thread in range(32, 64)
    assert (finding.witness.reads_on_nvidia, finding.witness.reads_on_target) == ((32, 63), (0, 31))
