"""Capability tests, FP8 types, and packages."""

from python.marks import audited, check
from support import audit_sources, findings


def test_capability():
    check(
        """
        def level():
            major, minor = torch.cuda.get_device_capability()
            return major * 10 + minor

        def tests(x):
            properties = torch.cuda.get_device_properties(0)
            a = torch.cuda.get_device_capability()[0] >= 9  # flagged: python-capability
            b = level() >= 89  # flagged: python-capability
            c = properties.major == 9  # flagged: python-capability
            d = (properties.major, properties.minor) < (9, 0)  # flagged: python-capability
            e = 90 <= level() < 100  # flagged: python-capability
            f = torch.cuda.get_device_capability() == (9, 0)
            g = level() >= 100
            h = level() >= 90 and not torch.version.hip
            i = properties.major >= 6
            j = x.version.major >= 2
            hopper = level() >= 90
            return a, b, c, d, e, f, g, h, i, j, torch.version.hip is None and hopper

        def wrapped(platform):
            a = platform.has_device_capability(90)  # flagged: python-capability
            b = platform.is_device_capability_family(90)  # flagged: python-capability
            c = platform.has_device_capability((9, 0))  # flagged: python-capability
            d = platform.has_device_capability(89) or platform.is_device_capability(90)
            return a, b, c, d, platform.is_cuda() and platform.has_device_capability(90)

        def early():
            if torch.version.hip:
                return False
            return level() >= 90
        """
    )


def test_capability_from_another_file():
    device = "import torch\nGENERATION = torch.cuda.get_device_capability()[0]\n"
    check(
        {
            "device.py": device,
            "a.py": "from device import GENERATION\nNEW = GENERATION >= 9  # flagged: python-capability\n",
        }
    )


FP8 = """
    LIMIT = 448.0  MARK
    def native():
        name = torch.cuda.get_device_properties(0).gcnArchName
        return torch.float8_e4m3fnuz if name.startswith("gfx94") else torch.float8_e4m3fn

    def quantize(x):
        return x.to(torch.float8_e4m3fn), 1.0  MARK

    def fails(x, w):
        q, scale = quantize(x)
        return torch._scaled_mm(q, w.t(), scale, scale)  MARK

    def overflows(x):
        fp8 = native()
        return (x / x.max() * LIMIT).to(fp8)  MARK

    def fine(x, w):
        q = (x * torch.finfo(native()).max).to(native())
        return torch._scaled_mm(q, w.t())

    def sized(x):
        return torch.empty(448, dtype=native())

    @triton.jit
    def clamps(x, MOST: tl.constexpr):
        tl.store(x, tl.clamp(tl.load(x), -MOST, MOST))

    def hands_on(x):
        clamps[(1,)](x.to(native()), 448.0)  MARK

    def stores(x):
        return (x.clamp(-448, 448)).to(torch.float8_e4m3fn)
"""


def test_fp8():
    check(FP8.replace("MARK", "# flagged: torch-fp8"))
    check(FP8.replace("MARK", ""), ["gfx950"])


def test_bytes_of_one_encoding_read_as_the_other():
    check(
        """
        @triton.jit
        def k(x):
            tl.load(x).to(tl.float8e4nv, bitcast=True)  # flagged: triton-fp8
        def f(x):
            dtype = torch.float8_e4m3fnuz if torch.version.hip else torch.float8_e4m3fn
            k[(1,)](x.to(dtype).view(torch.uint8))
        """
    )


def test_imports():
    audit = check(
        {
            "a.py": """
                '''
                import pycuda
                '''
                import contextlib, typing
                import torch.cuda, cupy, flash_attn
                import numpy, pynvml  # flagged: python-package
                from cuda import cudart  # flagged: python-package
                if typing.TYPE_CHECKING:
                    import tensorrt
                with contextlib.suppress(ImportError):
                    import deep_gemm
                try:
                    import flashinfer  # flagged: python-package
                except ImportError as error:
                    raise RuntimeError("install it") from error
                def late():
                    if torch.version.cuda:
                        import deep_ep
                    import cutlass  # flagged: python-package
                    importlib.import_module("pycuda")  # flagged: python-package
            """,
            "own/__init__.py": "from . import cudnn\nfrom .cudnn import x\n",
            "own/cudnn.py": "x = 1\n",
        }
    )
    assert any("amdsmi" in each.fix for each in findings(audit))


def test_requirements():
    check(
        {
            "requirements.txt": """
                torch>=2
                # pynvml
                cupy-cuda12x==13.0  # flagged: python-package
                nvidia_ml_py  # flagged: python-package
                nvidia-nccl-cu12; sys_platform == "linux"  # flagged: python-package
                pycuda-like
            """,
            "requirements/cuda.txt": "flashinfer-python\n",
            "requirements/rocm.txt": "triton\n",
            "pyproject.toml": """
                [project]
                keywords = ["tensorrt"]
                dependencies = [
                    "numpy",
                    "cuda-python>=12",  # flagged: python-package
                ]
                [project.optional-dependencies]
                fast = ["nvidia-cutlass-dsl"]
            """,
            "setup.py": """
                import torch
                from setuptools import setup
                needs = ["pycuda"]  # flagged: python-package
                if torch.version.cuda:
                    needs.append("pynvml")
                setup(install_requires=needs, extras_require={"trt": ["tensorrt"]})
            """,
        }
    )


def test_code_that_needs_only_an_extra_is_optional_effort():
    audit = audited(
        {
            "pyproject.toml": '[project.optional-dependencies]\ntile = ["cuda-tile"]\n',
            "tile/__init__.py": "import cuda.tile\n",
            "tile/ops.py": "import cuda.tile as ct\n@ct.kernel\ndef tiled(x): pass\n",
            "tile/streams.py": "from cuda.bindings import driver\n",
        }
    )
    assert [bool(step.optional) for step in audit.effort["gfx942"].plan if step.findings] == [True] * 3


def test_a_requirement_stops_no_build_since_its_wheel_installs():
    audit = audit_sources({"requirements.txt": "quack-kernels\n", "a.py": "import torch\n"})
    assert [each.impact for each in findings(audit)] == ["runtime-error"]
