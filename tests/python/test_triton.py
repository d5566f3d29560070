"""Kernels, launches and the rules for Triton and Gluon."""

import pytest

from python.marks import TRITON, audited, check, tiers

KERNEL = """
@triton.jit
def k(x, FLAG: tl.constexpr = False):
    tl.store(x, 1)
"""


def test_kernels_helpers_and_launches_through_packages():
    audit = check(
        {
            "src/pkg/__init__.py": "",
            "src/pkg/compat.py": "import triton as tr\nfrom triton import language\njit = tr.jit\n",
            "src/pkg/ops/__init__.py": "from .math import *\n",
            "src/pkg/ops/math.py": """
                from ..compat import jit, language as L
                from .. import compat
                L.patched = True
                @jit
                def square(x): return x * x
                @jit
                def put(p, x):
                    L.store(p, square(x))
                @compat.jit(do_not_specialize=["n"])
                def main(p, n):
                    put(p, n)
                def plain(p): L.store(p, 0)
                late = jit(plain)
            """,
            "src/pkg/api.py": """
                from pkg.ops import main as entry
                from pkg.ops import math
                class Layer:
                    def __init__(self, wide):
                        self.kernel = entry if wide else math.late
                    def forward(self, p):
                        self.kernel[(1,)](p, 1)
            """,
        }
    )
    assert tiers(audit) == {"main": "ready", "plain": "ready"}
    assert {kernel.language for kernel in audit.kernels} == {"triton"}
    assert [[each.function for each in kernel.launches] for kernel in audit.kernels] == [
        ["src/pkg/api.py::Layer::forward"]
    ] * 2
    calls = {each.name: [callee.rpartition("::")[2] for callee in each.calls] for each in audit.functions}
    assert (calls["main"], calls["put"]) == (["put"], ["square"])


def test_triton_from_a_module_outside_the_audited_folder():
    source = "from engine.triton_utils import tl, triton\n@triton.jit\ndef k():\n    tl.extra.cuda.gdc_wait()"
    check({"a.py": source + "  # flagged: triton-dependent-launch\n"})


def test_other_decorators_called_jit_make_no_kernel():
    assert not check({"a.py": "import numba, jax\n@numba.jit\ndef f(x): pass\n@jax.jit\ndef g(x): pass\n"}).kernels


WARPS = {
    "literal": "def f(x):\n    k[(1,)](x, num_warps=32)  @",
    "sixteen": "def f(x):\n    k[(1,)](x, num_warps=16)",
    "helper": "def pick(n):\n    w = 4\n    if n > 9:\n        w = 32  @\n    return n, w\n"
    "def f(x, n):\n    _, w = pick(n)\n    k[(1,)](x, num_warps=w)  @",
    "guarded": "def f(x):\n    k[(1,)](x, num_warps=16 if torch.version.hip else 32)",
    "halved": "def f(x):\n    w = 32\n    if torch.version.hip:\n        w //= 2\n    k[(1,)](x, num_warps=w)",
    "threads": "def f(x, n):\n    t = min(triton.next_power_of_2(n), 1024)\n    k[(1,)](x, num_warps=t // 32)  @",
    "few threads": "def f(x, n):\n    k[(1,)](x, num_warps=min(n, 512) // 32)",
    "unbounded": "def f(x, n):\n    k[(1,)](x, num_warps=max(n // 32, 1))  @",
    "never that large": "def f(x, n):\n    k[(1,)](x, num_warps=32 if min(n, 4096) >= 8192 else 8)",
    "bounded": "def f(x, n):\n    k[(1,)](x, num_warps=min(max(n // 32, 1), 8))",
    "clamped": "def f(x, n):\n    w = n // 32\n    if w > 16:\n        w = 16\n    k[(1,)](x, num_warps=w)",
    "asks": "def f(x):\n    k[(1,)](x, num_warps=1024 // torch.cuda.get_device_properties(0).warp_size)",
    "dict": "def f(x):\n    o = {}\n    o['num_warps'] = 32  @\n    k[(1,)](x, **o)  @",
    "table": "T = {64: 4, 4096: 32}  @\ndef f(x, n):\n    k[(1,)](x, num_warps=T[n])  @",
    "other vendor": "def f(x):\n    k[(1,)](x, num_warps=32 if x.device.type == 'xpu' else 8)",
    "default": "def f(x, w=32):  @\n    k[(1,)](x, num_warps=w)  @",
    "caller": "def _f(x, w):\n    k[(1,)](x, num_warps=w)  @\ndef g(x):\n    _f(x, 32)  @",
    "field": "class A:\n    def __init__(self):\n        self.w = 32  @\n"
    "    def f(self, x):\n        k[(1,)](x, num_warps=self.w)  @",
    "saved": "class A:\n    @staticmethod\n    def forward(ctx, x):\n        ctx.w = 32  @\n"
    "    @staticmethod\n    def backward(ctx, x):\n        k[(1,)](x, num_warps=ctx.w)  @",
    "put aside": "def f(x):\n    go = k[(1,)]\n    go(x, num_warps=32)  @",
    "partial": "import functools\ngo = functools.partial(k[(1,)], num_warps=32)  @",
    "match": "def f(x, n):\n    match n:\n        case 1: w = 4\n        case _: w = 32  @\n"
    "    k[(1,)](x, num_warps=w)  @",
    "doubled": "def f(x, n):\n    w = 1\n    while w < 32 and w < n:\n        w *= 2  @\n"
    "    k[(1,)](x, num_warps=w)  @",
    "tuned by a call": "t = triton.autotune([triton.Config({}, num_warps=32)], [])(k)  @",
    "not a launch": "def f(x):\n    print(x, num_warps=32)",
    "some configurations": "@triton.autotune([triton.Config({}, num_warps=w) for w in (8, 32)], [])\n"
    "@triton.jit\ndef t(x): pass",
    "all configurations": "def configs():\n    found = []\n    for s in range(3):\n"
    "        found.append(triton.Config({}, 32, s))  @\n    return found\n"
    "@triton.autotune(configs(), [])  @\n@triton.jit\ndef t(x): pass",
    "heuristic": "@triton.heuristics({'num_warps': lambda a: 32 if a['n'] > 9 else 4})  @\n@triton.jit\ndef t(n): pass",
}


def test_num_warps():
    files = {f"case{n}.py": TRITON + KERNEL + text + "\n" for n, text in enumerate(WARPS.values())}
    files = {path: text.replace("  @\n", "  # flagged: triton-num-warps\n") for path, text in files.items()}
    check(files)
    assert not audited(files, ["gfx1250"]).findings


def test_launch_options_and_clusters():
    audit = check(
        KERNEL
        + """
@triton.jit
def takes(x, launch_pdl: tl.constexpr): pass

@triton.autotune([  # flagged: triton-cluster,triton-launch-option
    triton.Config({}, maxnreg=None),
    triton.Config({}, num_ctas=2),  # flagged: triton-cluster
    triton.Config({}, maxnreg=64),  # flagged: triton-launch-option
], [])
@triton.jit
def tuned(x): pass

def f(x):
    k[(1,)](x, launch_pdl=False)  # flagged: triton-launch-option
    takes[(1,)](x, launch_pdl=False)
    extra = {"maxnreg": 80} if torch.version.cuda else {"waves_per_eu": 2}
    k[(1,)](x, num_ctas=1, **extra)
""",
        ["gfx942", "gfx1250"],
    )
    assert [each.targets for each in audit.findings if each.rule == "arch/triton-cluster"] == [["gfx942"]]
    assert tiers(audit)["takes"] == "ready"


def test_assembly():
    audit = check(
        """
        def unrolled(n):
            text = ""
            for i in range(n):
                text += f"tanh.approx.f32 ${i}, ${i + n};"
            return text
        TANH = unrolled(2)

        @triton.jit
        def k(x, ASM: tl.constexpr):
            tl.inline_asm_elementwise(TANH, "=r,=r,r,r", [x], tl.float32, True, 2)  # flagged: triton-assembly
            tl.inline_asm_elementwise("v_exp_f32 $0, $1", "=v,v", [x], tl.float32, True, 1)
            tl.inline_asm_elementwise("", "=v,0", [x], tl.float32, True, 1)
            tl.inline_asm_elementwise("", "=r,0", [x], tl.float32, True, 1)  # flagged: triton-assembly
            tl.inline_asm_elementwise(ASM, "=f,f", [x], tl.float32, True, 1)  # flagged: triton-assembly
        """
    )
    assert [each.instructions for each in audit.ptx] == [["tanh.approx.f32"]]


def test_libdevice():
    audit = check(
        {
            "a.py": TRITON
            + """
from triton.language.extra.cuda import libdevice as nv  # flagged: triton-libdevice
try:
    from triton.language.extra.libdevice import rsqrt
except ModuleNotFoundError:
    from triton.language.extra.cuda.libdevice import rsqrt

@triton.jit
def fails(x):
    tl.store(x, nv.tanh(1.0))  # flagged: triton-libdevice
    tl.store(x, tl.extra.libdevice.brev(1))  # flagged: triton-libdevice

@triton.jit
def fine(x):
    tl.store(x, rsqrt(1.0) + tl.extra.cuda.num_warps())
""",
            "b.py": TRITON + "from triton.language.extra.libdevice import ffs  # flagged: triton-libdevice\n" + KERNEL,
        }
    )
    assert tiers(audit) == {"fails": "rework", "fine": "ready", "k": "rework"}


@pytest.mark.parametrize(("target", "lines"), [("gfx942", 1), ("gfx950", 2)])
def test_precision_by_target(target, lines):
    audit = audited(
        """
        @triton.jit
        def k(x, P: tl.constexpr):
            tl.dot(x, x, input_precision="tf32")
            tl.dot(x, x, None, "tf32x3")
            tl.dot(x, x, allow_tf32=True)
            tl.dot(x, x, input_precision=P)
        def f(x):
            k[(1,)](x, "ieee" if torch.version.hip else "tf32x3")
        """,
        [target],
    )
    assert len(audit.findings) == lines


def test_a_fault_in_a_helper_concerns_the_kernels_that_come_to_it():
    audit = check(
        """
        @triton.jit
        def wait():
            tl.extra.cuda.gdc_wait()  # flagged: triton-dependent-launch
        @triton.jit
        def calls(x):
            wait()
        @triton.jit
        def skips(x, PDL: tl.constexpr):
            if PDL:
                wait()
        @triton.jit
        def given(x, STEP: tl.constexpr):
            STEP()
        def f(x):
            skips[(1,)](x, PDL=torch.version.hip is None)
            given[(1,)](x, wait)
        """
    )
    assert tiers(audit) == {"calls": "mechanical", "skips": "ready", "given": "mechanical"}
    assert [step.name for step in audit.findings[0].call_path] == ["calls", "wait"]


def test_what_reaches_a_kernel_from_outside_its_body():
    check(
        """
        from triton.language import core
        @core.extern
        def tan(x, _semantic=None):
            return core.extern_elementwise("", "", [x], {(): ("__nv_tanf", 0)})  # flagged: triton-libdevice
        @triton.jit
        def k(x, T: tl.constexpr, at_run_time):
            tl.store(x, tan(tl.load(x)).to(T))
            if at_run_time:
                tl.extra.cuda.gdc_wait()  # flagged: triton-dependent-launch
        def f(x):
            k[(1,)](x, tl.float8e4b15, False)  # flagged: triton-fp8
        """
    )


def test_numba_hip_carries_numba():
    kernels = "from numba import cuda\n@cuda.jit\ndef plain(x): pass\n@cuda.jit\ndef lanes(x): cuda.ballot_sync(1, 1)\n"
    audit = check({"a.py": kernels, "setup_gpu.py": "from numba import hip\nhip.pose_as_cuda()\n"})
    assert tiers(audit) == {"plain": "ready", "lanes": "unknown"}


def test_a_call_into_an_unknown_package_is_a_gap():
    audit = check("from elsewhere import helper\n@triton.jit\ndef k(x):\n    helper(x)\n")
    assert [gap.kind for gap in audit.kernels[0].targets["gfx942"].gaps] == ["unknown-call"]
    assert tiers(audit) == {"k": "unknown"}


def test_languages():
    audit = check(
        {
            "cute.py": """
                import cutlass.cute as cute  # flagged: python-package
                class Gemm:
                    @cute.kernel  # flagged: kernel-language
                    def kernel(self, x):
                        self.step(x)
                    @cute.jit  # flagged: kernel-language
                    def step(self, x): llvm.inline_asm(None, [], "fence.proxy.async;", "")
                    @cute.jit
                    def __call__(self, x):
                        self.kernel(x).launch(grid=(1, 1, 1))
            """,
            "nb.py": """
                from numba import cuda  # flagged: python-package
                @cuda.jit(device=True)
                def unused(x): return x
                @cuda.jit  # flagged: kernel-language
                def add(x): x[0] += 1
            """,
            "tile.py": """
                import tilelang
                import tilelang.language as T
                @tilelang.jit
                def build(n):
                    @T.prim_func
                    def copy(a, b):
                        with T.Kernel(n):
                            T.copy(a, b)
                    return copy
                @tilelang.jit
                def eager(a):
                    with T.Kernel(1):
                        T.pdl_sync()  # flagged: triton-dependent-launch
            """,
            "layout.py": """
                from triton.experimental import gluon
                from triton.experimental.gluon import language as gl
                from triton.experimental.gluon.language.nvidia import hopper  # flagged: nvidia-extension
                @gluon.jit
                def fence(x):
                    hopper.fence_async_shared()  # flagged: nvidia-extension
                    a: gl.constexpr = gl.BlockedLayout([1, 1], [4, 8], [4, 1], [1, 0])  # flagged: gluon-layout
                    b: gl.constexpr = gl.BlockedLayout([1, 1], [8, 8], [4, 1], [1, 0])
            """,
        }
    )
    assert {kernel.name: (kernel.language, kernel.targets["gfx942"].tier) for kernel in audit.kernels} == {
        "Gemm::kernel": ("cute-dsl", "rewrite"),
        "add": ("numba", "rework"),
        "build::copy": ("tilelang", "ready"),
        "eager": ("tilelang", "mechanical"),
        "fence": ("gluon", "rewrite"),
    }
    assert [each.instructions for each in audit.ptx] == [["fence.proxy.async"]]
    assert [each.function for each in audit.kernels[0].launches] == ["cute.py::Gemm::__call__"]
