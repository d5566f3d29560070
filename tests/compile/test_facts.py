"""Facts that changed with a ROCm release, or that hold only under PyTorch."""

import pytest

from support import audit_sources, findings, flagged_lines
from wavescope.knowledge.advice import all_advice
from wavescope.knowledge.targets import all_targets
from wavescope.report.explain import explain
from wavescope.report.terminal import Terminal

GROUPS = "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n__global__ void k(float* x) {{ {} }}"
HOST = "#include <cuda.h>\nvoid f(void* p, CUmodule m, CUlibrary l, cudaStream_t s) {{ {} }}"


def rules(source, rocm):
    return [each.rule for each in findings(audit_sources(source, rocm=rocm)) if each.confidence != "low"]


@pytest.mark.parametrize(
    ("source", "lacking", "having"),
    [
        (GROUPS.format("cg::memcpy_async(cg::this_thread_block(), x, x + 8, 4);"), "10.1", "10.2"),
        (GROUPS.format("auto grid = cg::this_grid(); *x = grid.block_rank();"), "7.11", "7.12"),
        (HOST.format("cudaInitDevice(0, 0, 0);"), "10.0", "10.1"),
        (HOST.format("cuLibraryGetModule(&m, l);"), "10.0", "10.2"),
        (HOST.format("cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0, 0, 0);"), "7.2", "7.12"),
        (HOST.format("cudaMemAdvise(p, 4, cudaMemAdviseSetReadMostly, 0);"), "10.2", "10.1"),
        (HOST.format("cudaMemLocation at{}; cudaMemAdvise(p, 4, cudaMemAdviseSetReadMostly, at);"), "10.1", "10.2"),
        (HOST.format("cudaStreamCreateWithPriority(&s, 0, -1);"), "10.2", "10.1"),
    ],
)
def test_a_fact_follows_the_release(source, lacking, having):
    assert (len(rules(source, lacking)), rules(source, having)) == (1, [])


def test_pytorch_s_wave_size_is_a_constant_in_device_code_alone():
    source = """template <int W> __global__ void k(float* x) { __shared__ float row[C10_WARP_SIZE]; *x = row[W - 1]; }
        constexpr int kThreads = C10_WARP_SIZE * 4;
        void run(float* x) {
          const int threads = C10_WARP_SIZE * 4;
          k<C10_WARP_SIZE><<<1, threads>>>(x);
        }"""
    assert flagged_lines(audit_sources(source), "warp/size-not-constant") == [2, 5]


@pytest.mark.parametrize(("header", "lines"), [("torch/extension.h", [2]), ("cuda.h", [])])
def test_pytorch_gives_cuda_s_version_the_value_of_hip_s(header, lines):
    source = f"#include <{header}>\n#if defined(CUDA_VERSION) && CUDA_VERSION < 11080\n#error old\n#endif\n"
    audit = audit_sources(source + "__global__ void k() {}")
    assert flagged_lines(audit, "arch/unsupported-branch")[:1] == lines


def test_explain_knows_every_name_that_a_fix_recommends():
    names = {name for advice in all_advice() for name in advice.names}
    assert {"__builtin_amdgcn_logf", "unsafeAtomicAdd", "HIPCUB_DEVICE_WARP_THREADS", "gcnArchName"} <= names
    for name in names:
        assert name in explain(name, all_targets(), (10, 2), Terminal(color=False, width=100))


@pytest.mark.parametrize(
    ("word", "rule"),
    [
        ("thrust::cuda::par", "library/left-by-hipify"),
        ("device_launch_parameters.h", "library/left-by-hipify"),
        ("rsqrtf", "arch/device-call-on-host"),
        ("atomicMax", "arch/duplicate-overload"),
    ],
)
def test_explain_tells_of_a_name_that_a_rename_does_not_settle(word, rule):
    assert rule in explain(word, all_targets(), (10, 2), Terminal(width=1000))


def test_a_call_that_was_written_for_hip_is_left_alone():
    body = "\n#ifdef USE_ROCM\ncudaMemAdvise(p, 4, hipMemAdviseSetCoarseGrain, 0);\n#endif\n"
    assert rules(HOST.format(body), "10.2") == []
