import pytest

from support import audit_sources, check_marked, findings

TAKE = "while (atomicCAS(lock, 0, 1) != 0) {}"


def is_reported(body, helpers="", after=""):
    source = f"{helpers}\n__global__ void k(int* lock, int* x) {{\n{body}\n}}\n{after}"
    return bool(findings(audit_sources(source), "arch/spin-lock"))


@pytest.mark.parametrize(
    "body",
    [
        TAKE,
        "while (atomicExch(&lock[x[0]], 1));",
        "while (atomicCAS(lock, UNLOCKED, threadIdx.x + 1) != UNLOCKED) __threadfence();",
        "int old; do { old = atomicCAS(lock, 0, 1); } while (old);",
        "do {} while (atomicCAS(lock, 0, 1));",
        "for (;;) { if (atomicCAS(lock, 0, 1) == 0) break; }",
        "int ns = 8; while (atomicCAS(lock, 0, 1)) { __nanosleep(ns); ns *= 2; }",
        "bool done = false; while (!done) if (!atomicCAS(lock, 0, 1)) { x[0]++; done = true; atomicExch(lock, 0); }",
        "while (atomicOr(lock, 1) & 1) {}",
        "cuda::atomic_ref<int> a(*lock); int e = 0; while (!a.compare_exchange_weak(e, 1)) e = 0;",
        "int ticket = atomicAdd(lock, 1); while (*(volatile int*)x != ticket) {}",
        f"bool selected = x[threadIdx.x] > 0; if (selected) {{ {TAKE} }}",
        f"if (threadIdx.x % 32 == 0) {{ {TAKE} }}",
        f"if (threadIdx.x < 100) {{ {TAKE} }}",
        f"if (threadIdx.y == 0) {{ {TAKE} }}",
        f"if (x[threadIdx.x] == 0) {{ {TAKE} }}",
        f"if (threadIdx.x == 0) x[0] = 0;\n{TAKE}",
        f"if (threadIdx.x == 0) x[0] = 0; else {{ {TAKE} }}",
        f"int tid = threadIdx.x; if (tid >= x[0]) return;\n{TAKE}",
    ],
)
def test_lock_that_several_lanes_take(body):
    assert is_reported(body)


@pytest.mark.parametrize(
    "body",
    [
        "int old = *x, seen; do { seen = old; old = atomicCAS(x, seen, seen * 2); } while (old != seen);",
        "int slot = 0; while (atomicCAS(&x[slot], -1, 7) != -1) slot = (slot + 1) % 64;",
        "int slot = 0; while (atomicCAS(&x[slot], -1, 7) != -1) ++slot;",
        "for (int i = 0; i < 8; ++i) { if (atomicCAS(lock, 0, 1) == 0) break; }",
        "int s = 0; for (;;) { int* p = x + s; if (atomicCAS(p, -1, 7) == -1) break; s = (s + 1) & 63; }",
        "Probe p(x); while (atomicCAS(p.slot(), -1, 7) != -1) p.advance();",
        "cuda::atomic_ref<int> a(*x); int e = 0; while (!a.compare_exchange_weak(e, e * 2 + 1)) {}",
        "int tries = 0; while (atomicCAS(lock, 0, 1) != 0 && tries < 9) ++tries;",
        "while (atomicCAS(&lock[threadIdx.x], 0, 1) != 0) {}",
        "int slot = atomicAdd(lock, 1) % 64; while (atomicCAS(x + slot, -1, 7) != -1) {}",
        "int v, old = x[1]; do { v = old; old = atomicExch(x, v); } while (old < v);",
        "while (x[0] < 5) { atomicExch(lock, 1); }",
        "while (atomicCAS(lock, 1, 0) != 1) {}",
        "if (atomicCAS(lock, 0, 1) == 0) x[0] = 1;",
        f"if (threadIdx.x == 0) {{ {TAKE} }}",
        f"if (!threadIdx.x && x[0]) {TAKE}",
        f"const int me = threadIdx.x % warpSize; if (me == 0) {{ {TAKE} }}",
        f"const bool one = threadIdx.x == 0; if (one) {{ {TAKE} }}",
        f"if (threadIdx.x != 0) return;\n{TAKE}",
        f"for (int i = 0; i < warpSize; ++i) if (threadIdx.x % warpSize == i) {{ {TAKE} }}",
    ],
)
def test_other_loops_and_elected_threads(body):
    assert not is_reported(body)


def test_callers_decide_for_a_helper_or_a_macro():
    for helper in (f"__device__ void take(int* lock) {{ {TAKE} }}", f"#define take(lock) {TAKE}"):
        assert is_reported("if (threadIdx.x == 0) take(lock);\ntake(x);", helper)
        assert not is_reported("if (threadIdx.x == 0) take(lock);", helper)


def test_blocks_of_one_thread():
    assert not is_reported(TAKE, after="void run(int* p) { k<<<64, 1>>>(p, p); }")
    assert is_reported(TAKE, after="void run(int* p) { k<<<1, 64>>>(p, p); }")


def test_one_thread_in_32_is_alone_in_a_wave_of_32():
    source = f"__global__ void k(int* lock) {{ if (threadIdx.x % 32 == 0) {{ {TAKE} }} }}"
    [finding] = findings(audit_sources(source, ("gfx942", "gfx1250")), "arch/spin-lock")
    assert finding.targets == ["gfx942"]


def test_a_lock_behind_a_test_of_the_architecture_is_announced_there():
    source = f"__device__ void take(int* lock) {{\n#ifdef __CUDA_ARCH__ // expect\n{TAKE}\n#endif\n}}\n"
    check_marked(source + "__global__ void k(int* p) { take(p); }", "arch/spin-lock")


def test_an_overload_for_another_type_hides_no_lock():
    assert is_reported(TAKE, "__device__ short atomicCAS(short* p, short a, short b) { return *p; }")


def test_a_helper_that_elects_one_lane_itself():
    helper = "__device__ bool take(int* p) { return __any(threadIdx.x == 0 && atomicCAS(p, 0, 1) == 0); }"
    assert not is_reported("while (!take(lock)) {}", helper)


def test_a_field_of_the_same_name_is_no_call():
    helpers = f"struct M {{ int* lock; __device__ void take(int) {{ {TAKE} }} }};\n"
    helpers += "struct Other { int take; __device__ Other() : take(0) {} };"
    assert not is_reported("Other o; M m;\n#ifndef __HIP__\nm.take(0);\n#endif", helpers)
