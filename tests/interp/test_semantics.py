"""The interpreter computes for each thread what g++ does."""

import shutil
import subprocess

import pytest

import wavescope
from support import write_tree
from wavescope.lanes.machine import Machine

THREADS = 64
DECLARATIONS = """
struct Pair { int a, b; __device__ int sum() const { return a + b; } };
union Bits { unsigned whole; unsigned char parts[4]; };
enum Mode { kFirst = 3, kSecond };
template <int N> struct Factorial { static constexpr int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static constexpr int value = 1; };
template <typename T> __device__ T twice(T x) { return x + x; }
template <typename... T> __device__ int total(T... x) { return (x + ...); }
__device__ int kind(int) { return 1; }
__device__ int kind(float) { return 2; }
__device__ int kind(long long, int more = 4) { return more; }
__device__ void bump(int& x, int* y) { x += 2; *y *= 3; }
__device__ int steps(int n) { return n < 2 ? 0 : 1 + steps(n / 2); }
struct Scale { int by; __device__ int operator()(int x) const { return x * by; } };
"""
BODIES = {  # each sets `r` from the thread's number `t`
    "signed division": "r = (t - 40) / 7 * 100 + (t - 40) % 7;",
    "unsigned wrap": "r = (unsigned(t) - 9u) / 3u;",
    "narrow types": "char c = t * 9; unsigned short s = -t; r = (signed char)c + s;",
    "characters": r"r = (t + 40 == 'A') + '{' * 2 + '\0' + '\n' * 3 + '\x41' + '\'' + '\\' + '\101' - (t + ' ') % '7';",
    "mixed comparison": "r = (t - 5 < 3u) + 2 * (t - 5 < 3);",
    "shifts": "r = (1ull << t >> 20) ^ (-t >> 2);",
    "conversion": "r = int(t * 0.75f - 8) + (long long)(t / 4.0);",
    "short circuit": "int n = 0; if (t % 2 && ++n) n += 10; if (t % 3 || ++n) n += 100; r = n;",
    "divergent loop": "for (int i = 0; i < t % 5; ++i) { if (i == 1) continue; if (i == 3) break; r += i + 1; }",
    "switch": "switch (t % 4) { case 0: r += 1; case 1: r += 10; break; default: r = 7; }",
    "do loop": "int n = t % 3; do r += 2; while (n--);",
    "local array": "int a[4] = {5, 6}; a[t % 4] += t; r = a[0] + 10 * a[3];",
    "struct": "Pair p{t, 2}, q = p; q.a = 1; r = p.sum() * 100 + q.sum();",
    "union": "Bits b; b.whole = 0x01020300u + t; r = b.parts[0] + b.parts[2];",
    "enum and sizeof": "r = kSecond + sizeof(Pair) + sizeof(short[3]);",
    "templates": "r = Factorial<4>::value + twice(t) + total(t, 1, 2);",
    "overloads": "r = kind(t) * 100 + kind(1.f) * 10 + kind(1ll);",
    "reference and pointer": "int a = t, b = 2; bump(a, &b); r = a * b;",
    "recursion": "r = steps(t);",
    "lambda": "int n = 1; auto add = [&](int x) { n += x; }; if (t & 1) add(t); add(2); r = n;",
    "functor": "r = Scale{3}(t);",
}
SOURCE = DECLARATIONS + "".join(
    f"__global__ void k{number}(long long* out) {{ int t = threadIdx.x; long long r = 0; {body} out[t] = r; SYNC }}\n"
    for number, body in enumerate(BODIES.values())
)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    if not shutil.which("g++"):
        pytest.skip("needs g++")
    folder = tmp_path_factory.mktemp("compiled")
    each_thread = f"for (threadIdx.x = 0; threadIdx.x < {THREADS}; ++threadIdx.x)"
    calls = "".join(
        f'{each_thread} k{number}(out), printf("%lld ", out[threadIdx.x]); puts("");' for number in range(len(BODIES))
    )
    main = f"int main() {{ long long out[{THREADS}]; {calls} }}"
    write_tree(folder, {"a.cpp": f"#include <cstdio>\nstruct {{ unsigned x; }} threadIdx;\n{SOURCE}{main}"})
    flags = ["-std=c++17", "-w", "-D__device__=", "-D__global__=", "-DSYNC="]
    subprocess.run(["g++", *flags, "a.cpp"], cwd=folder, check=True)
    lines = subprocess.run([folder / "a.out"], capture_output=True, text=True, check=True).stdout.splitlines()
    return [list(map(int, line.split())) for line in lines]


@pytest.fixture(scope="module")
def interpreted(tmp_path_factory):
    folder, stored, run_kernel = tmp_path_factory.mktemp("interpreted"), {}, Machine.run_kernel

    def recording(*arguments, **options):
        run = run_kernel(*arguments, **options)
        for [store] in run.stores.values():
            stored.setdefault(run.root.name, store.values.tolist())
        return run

    launches = "".join(f"k{number}<<<1, {THREADS}>>>(out);" for number in range(len(BODIES)))
    write_tree(folder, {"a.cu": f"#define SYNC __syncwarp();\n{SOURCE}void run(long long* out) {{ {launches} }}"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WAVESCOPE_DEBUG", "1")  # no workers
        patch.setattr(Machine, "run_kernel", recording)
        wavescope.audit(folder, ["gfx942"], cache=False)
    return stored


@pytest.mark.parametrize(("number", "name"), list(enumerate(BODIES)))
def test_each_thread_gets_what_the_compiler_gives(compiled, interpreted, number, name):
    assert interpreted[f"k{number}"] == compiled[number]
