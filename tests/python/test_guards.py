"""A guard counts as an `#if` does, if AMD GPUs are left with something that works."""

from python.marks import TRITON, audited, check, tiers
from support import findings

KERNEL = """
@triton.jit
def k(x, FAST: tl.constexpr):
    if FAST:
        tl.extra.cuda.gdc_wait()MARK
    tl.store(x, 1)
"""
GUARDED = [
    "def f(x): k[(1,)](x, False)",
    "def f(x): k[(1,)](x, FAST=torch.version.hip is None)",
    "def f(x): k[(1,)](x, FAST=bool(torch.version.cuda))",
    "def f(x): k[(1,)](x, not getattr(torch.version, 'hip', None))",
    "def green(): return triton.runtime.driver.active.get_current_target().backend == 'cuda'\n"
    "def f(x): k[(1,)](x, green() and x.numel() > 9)",
    "from engine import current_platform\ndef f(x): k[(1,)](x, current_platform.is_cuda())",
    "from engine import is_rocm\ndef f(x):\n    if is_rocm():\n        return x + 1\n    k[(1,)](x, True)",
    "from engine import IS_HIP\ndef _g(x): k[(1,)](x, True)\ndef f(x): return x + 1 if IS_HIP else _g(x)",
    "def _g(x): k[(1,)](x, True)\nrun = abs if torch.version.hip else _g",
    "try:\n    import pynvml\n    OK = True\nexcept ImportError:\n    OK = False\ndef f(x): k[(1,)](x, OK)",
    "try:\n    import pynvml\nexcept ImportError:\n    pynvml = None\ndef f(x): k[(1,)](x, pynvml is not None)",
    "import importlib.util\ndef f(x): k[(1,)](x, importlib.util.find_spec('cutlass') is not None)",
    "def f(x): k[(1,)](x, 'AMD' not in torch.cuda.get_device_name())",
    "def f(x): k[(1,)](x, torch.cuda.get_device_capability()[0] >= 10)",
    "def f(x): k[(1,)](x, os.environ.get('FAST', '0') == '1')",
    "def f(x):\n    options = dict(FAST=False)\n    k[(1,)](x, **options)",
    "class A:\n    def __init__(self):\n        self.quick = torch.version.hip is None\n"
    "    def f(self, x): k[(1,)](x, self.quick)",
    "class A:\n    def forward_cuda(self, x): k[(1,)](x, True)\n    def forward_hip(self, x): return x",
    "_known = None\ndef green():\n    global _known\n    if _known is None:\n        _known = not torch.version.hip\n"
    "    return _known\ndef f(x): k[(1,)](x, green())",
]
OPEN = [
    "",
    "def f(x): k[(1,)](x, True)",
    "def f(x, fast): k[(1,)](x, fast)",
    "def f(x): k[(1,)](x, x.is_cuda)",
    "def is_hopper(): return torch.cuda.get_device_capability()[0] == 9  # flagged: python-capability\n"
    "def f(x): k[(1,)](x, is_hopper())",
    "def f(x): k[(1,)](x, x.device.type == 'cuda')",
    "def f(x): k[(1,)](x, x.shape[0] > 9)",
    "def is_cuda(): return torch.cuda.is_available()\ndef f(x): k[(1,)](x, is_cuda())",
    "def f(x): k[(1,)](x, torch.version.hip is not None)",
    "def f(x): k[(1,)](x, torch.version.hip is None or x.numel() > 9)",
    "def f(x): k[(1,)](x, False)\ndef g(x): k[(1,)](x, True)",
    "def f(x):\n    if torch.version.hip:\n        raise NotImplementedError\n    k[(1,)](x, True)",
    "def f(x):\n    if torch.version.cuda:\n        k[(1,)](x, True)\n    else:\n        raise RuntimeError",
    "def f(x):\n    if torch.version.hip:\n        print('untested')\n    k[(1,)](x, True)",
    "def f(x): k[(1,)](x, os.getenv('FAST', '1') == '1')",
    "def f(x): k[(1,)](x, True); g(x)\ndef g(x): f(x)",
]


def cases(launches, mark):
    return {f"case{n}.py": TRITON + KERNEL.replace("MARK", mark) + text + "\n" for n, text in enumerate(launches)}


def test_guarded():
    audit = check(cases(GUARDED, ""))
    guarded = findings(audit, "arch/triton-dependent-launch", "guarded")
    assert len(guarded) == len(GUARDED)
    assert not findings(audit)


def test_open():
    check(cases(OPEN, "  # flagged: triton-dependent-launch"))


def test_a_guard_that_cannot_be_followed_leaves_the_kernel_unknown():
    audit = check(cases(["from engine import config\ndef f(x): k[(1,)](x, config.load().use_pdl)"], ""))
    assert tiers(audit) == {"k": "unknown"}
    assert [each.confidence for each in findings(audit)] == ["low"]


def test_a_platform_object_is_of_each_vendors_class():
    platforms = """
        class Platform:
            def can_overlap(self): return False
        class CudaPlatform(Platform):
            def can_overlap(self): return True
        class RocmPlatform(Platform):
            pass
        current: Platform
    """
    launch = "from platforms import current\ndef f(x): k[(1,)](x, current.can_overlap())"
    audit = check({"platforms.py": platforms, **cases([launch], "")})
    assert tiers(audit) == {"k": "ready"}


def test_a_kernel_that_only_nvidia_runs_is_guarded_but_not_ready():
    fast = "import cuda.tile as ct\n@ct.kernel\ndef tiled(x): pass\ndef run(x): ct.launch(0, (1,), tiled, (x,))\n"
    audit = check(
        {
            "pkg/__init__.py": "try:\n    from .fast import run\nexcept ImportError:\n    run = abs\n",
            "pkg/fast.py": fast,
            "pkg/nvidia/ops.py": fast.replace("tiled", "twin"),
            "pkg/amd/ops.py": "",
            "tests/test_fast.py": "from pkg.fast import run\nrun(1)\n",
        }
    )
    assert tiers(audit) == {"tiled": "rewrite", "twin": "rewrite"}
    assert "behind `try` (pkg/__init__.py:1)" in {each.status_reason for each in audit.findings}


def test_a_back_end_for_nvidia_beside_one_for_amd():
    files = {
        "engine/flashinfer_backend.py": "import flashinfer\n",
        "engine/cutlass_ops.py": "import cutlass  # flagged: python-package\n",
        "engine/model.py": """
            from . import cutlass_ops
            import torch
            class Fast:
                @classmethod
                def is_supported(cls):
                    if torch.version.hip:
                        return False, "needs CUDA"
                    return True, None
                def apply(self):
                    import deep_gemm
            def free_memory():
                import pynvml  # flagged: python-package
        """,
    }
    check(files | {"engine/rocm_backend.py": ""})
    check(files | {"engine/flashinfer_backend.py": "import flashinfer  # flagged: python-package\n"})


def test_a_guard_for_one_target():
    launch = "def f(x): k[(1,)](x, 'gfx95' in torch.cuda.get_device_properties(0).gcnArchName)"
    audit = audited(cases([launch], ""), ["gfx942", "gfx950"])
    assert {each.status: each.targets for each in audit.findings} == {"open": ["gfx950"], "guarded": ["gfx942"]}
