"""Long or repetitive code hides nothing: it is read, or else the audit says that it was not."""

import pytest

from inputs.snippets import FAULT, HELPER, faulty_files, gaps, kernel, tiers
from support import audit_sources, findings

COMMENT = f"/* {'word ' * 3000} */"


def test_a_name_with_too_many_definitions_to_guess_is_a_gap():
    files = {f"h{number}.cuh": HELPER for number in range(9)} | {"a.cu": kernel("count(x, out);")}
    assert gaps(audit_sources(files)) == [("unknown-call", "a.cu")]
    assert gaps(audit_sources(files | {"a.cu": kernel("count(x, out);", '#include "h0.cuh"')})) == []
    assert gaps(audit_sources(files | {"a.cu": kernel("auto count = [](int, int) {}; count(1, 2);")})) == []


def test_every_alias_of_a_type_name_is_followed():
    others = "".join(f"namespace n{number} {{ using Op = int; }}\n" for number in range(12))
    functor = 'struct Timer { __device__ Timer() { asm volatile("pmevent 1;"); } };\n'
    audit = audit_sources(kernel("last::Op op;", f"{functor}{others}namespace last {{ using Op = Timer; }}"))
    assert [each.kernels for each in findings(audit, "ptx/")] == [["a.cu::k"]]


@pytest.mark.parametrize(
    "launch",
    [
        "k<1><<<1, 64 PAD>>>(p);",
        "k<1><< <1, 64 PAD>> >(p);",
        "k<1 PAD><<<1, 64>>>(p);",
        "k<1><<<1, 64>>> PAD (p);",
        "cudaLaunchKernel((void*)k<1>, PAD 1, 64, arguments, 0, 0);",
    ],
)
def test_a_long_launch(launch):
    source = "template <int N> __global__ void k(int* p) {}\nvoid run(int* p, void** arguments) {\n" + launch + "\n}"
    [found] = audit_sources(source.replace("PAD", COMMENT)).kernels
    assert [each.line for each in found.launches] == [3]


def test_a_call_with_long_template_arguments():
    helper = 'template <int... N> __device__ void tick() { asm volatile("pmevent 1;"); }\n'
    numbers = ", ".join(map(str, range(1000)))
    audit = audit_sources(kernel(f"tick<{numbers}>(); missing<{numbers}>();", helper))
    assert [each.kernels for each in findings(audit, "ptx/")] == [["a.cu::k"]]
    assert gaps(audit) == [("unknown-call", "a.cu")]


def test_a_call_with_long_arguments():
    source = "__global__ void k() {}\nvoid run(float* p) { cudaMemAdvise(p, 4, PAD advice, cudaMemLocation{}); }"
    short, long = ([each.rule for each in findings(audit_sources(source.replace("PAD", pad)))] for pad in ("", COMMENT))
    assert short == long != []


@pytest.mark.parametrize(
    ("before", "head"),
    [
        ("", f"__global__ {COMMENT} void k"),
        ("", f"__global__ void __launch_bounds__(64 {COMMENT}) k"),
        (f"#define KERNEL __global__ {' ' * 500} __launch_bounds__(64)", "KERNEL void k"),
    ],
    ids=["comment", "bounds", "macro"],
)
def test_a_kernel_with_a_long_head(before, head):
    audit = audit_sources(kernel(FAULT, before, head))
    assert (faulty_files(audit), len(tiers(audit))) == (["a.cu"], 1)


def test_a_capability_is_followed_through_any_number_of_copies():
    copies = "".join(f"int v{number + 1} = v{number};\n" for number in range(100))
    source = f"bool fits(cudaDeviceProp p) {{ int v0 = p.major;\n{copies}return v100 >= 9; }}"
    assert findings(audit_sources(source), "arch/compute-capability")
