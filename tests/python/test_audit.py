"""Python kernels in the rest of an audit: bad input, limits, entries, suppressions, the cache and comparisons."""

import json
import re

import pytest
import yaml

import wavescope
from ci.repositories import Repo
from python.marks import TRITON, audited, check, flagged, tiers
from support import ROOT, audit_sources, findings, write_tree
from wavescope import limits
from wavescope.cli import main
from wavescope.python.parsing import parse

FAULTY = TRITON + "@triton.jit\ndef k(x):\n    größe = 'é'\n    tl.extra.cuda.gdc_wait()\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_files_as_they_are_saved(encoding):
    saved = audit_sources({"a.py": FAULTY.replace("\n", "\r\n").replace("    ", "\t").encode(encoding)})
    assert flagged(saved) == {("a.py", 8, "triton-dependent-launch")}


@pytest.mark.parametrize(
    "source",
    [
        "type Pair[T] = tuple[T, T]",
        "def first[T: int = int](x: T) -> T: ...",
        "class Box[T]: ...",
        'name = f"{names["a"]}"',
        'text = f"{\n  value\n}"',
        "text = t'{value}'",
        "try: pass\nexcept KeyError, OSError: pass",
        "lazy import json",
    ],
)
def test_newer_syntax(source):
    *_, last = parse(f"{source}\nend = 1\n")
    assert last.lineno == source.count("\n") + 2


def test_a_file_that_does_not_parse_costs_only_itself():
    body = FAULTY + "@triton.jit\ndef broken(x):\n    x = 1\n    x +* = 2\n"
    audit = audit_sources({"a.py": FAULTY, "b.py": FAULTY + "class (:\n", "c.py": body, "plain.py": "print 'old'\n"})
    assert {path for path, *_ in flagged(audit)} == {"a.py", "c.py"}
    assert [(note.path, note.reason[:36]) for note in audit.coverage.skipped] == [
        ("b.py", "does not parse as Python: line 9: in")
    ]
    assert [note.path for note in audit.coverage.partial] == ["c.py"]
    assert tiers(audit)["broken"] == "unknown"


def test_environments_are_not_the_trees_code():
    files = {"a.py": FAULTY, "env/pyvenv.cfg": "", "env/x.py": FAULTY, "lib/site-packages/y.py": FAULTY}
    assert [kernel.path for kernel in audit_sources(files).kernels] == ["a.py"]


def test_nothing_is_run(tmp_path):
    audit_sources({"a.py": FAULTY + f"open({str(tmp_path / 'ran')!r}, 'w')\n"})
    assert not list(tmp_path.iterdir())


def test_limits():
    doubling = "s0 = 'x; '\n" + "".join(f"s{n + 1} = s{n} + s{n}\n" for n in range(60))
    chain = "w0 = 4\n" + "".join(f"w{n + 1} = w{n}\n" for n in range(3000))
    audit = audit_sources(
        {
            "large.py": FAULTY + "#" * limits.MAX_PYTHON_BYTES,
            "deep.py": FAULTY + "x = " + "(" * 5000 + ")" * 5000,
            "long.py": "import cupy\n" + doubling + "cupy.RawKernel('__global__ void long_() {' + s60 + '}', 'long_')",
            "filled.py": "import cupy\ns = 'a' * 900_000\n"
            "cupy.RawKernel('__global__ void filled() {' + s.replace('a', s) + '}', 'filled')",
            "chain.py": TRITON + chain + "@triton.jit\ndef chained(x): pass\nchained[(1,)](0, num_warps=w3000)\n",
        }
    )
    assert [note.path for note in audit.coverage.skipped] == ["deep.py", "large.py"]
    assert tiers(audit) == {"chained": "unknown", "long_": "unknown", "filled": "unknown"}


def test_suppressions():
    audit = check(
        """
        # wavescope: ignore[arch] all of it
        @triton.jit
        def whole(x):
            tl.extra.cuda.gdc_wait()

        @triton.jit
        def part(x):
            tl.extra.cuda.gdc_wait()  # wavescope: ignore[arch/triton-dependent-launch] this line
            # wavescope: ignore[ptx] the next statement
            tl.inline_asm_elementwise(
                "trap;", "=r", [], tl.int32, False, 1)
            text = "# wavescope: ignore[library] in a string"
            tl.extra.cuda.smid()  # flagged: nvidia-extension
            tl.store(x, 1)  # wavescope: ignore[warp] stale
        """
    )
    assert {each.status_reason for each in findings(audit, status="suppressed")} == {
        "all of it",
        "this line",
        "the next statement",
    }
    assert [each.partition(": ")[0] for each in audit.warnings] == ["ops.py:19"]


MODEL = {
    "csrc/ops.cu": """
        __global__ void rotate_kernel() { asm("trap;"); }
        __global__ void other_kernel() { asm("trap;"); }
        void rotate() { rotate_kernel<<<1, 64>>>(); }
        void other() { other_kernel<<<1, 64>>>(); }
        TORCH_LIBRARY(ext, m) { m.impl("rotate", &rotate); m.impl("other", &other); }
    """,
    "net/__init__.py": "",
    "net/layers.py": TRITON
    + """
@triton.jit
def norm_kernel(x): tl.extra.cuda.gdc_wait()
@triton.jit
def unused_kernel(x): tl.extra.cuda.gdc_wait()
@triton.jit
def gate_kernel(x): pass
@torch.library.custom_op("net::gate", mutates_args=())
def gate(x): gate_kernel[(1,)](x)
class Norm(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x): norm_kernel[(1,)](x)
class Rope(torch.nn.Module):
    def forward(self, x): return torch.ops.ext.rotate(x)
""",
    "net/tools.py": "import pynvml\n",
    "net/model.py": """
        import torch
        from .layers import Norm, Rope
        class Model(torch.nn.Module):
            def __init__(self):
                self.rope = Rope()
            def forward(self, x):
                return self.rope(Norm.apply(x))
            def gated(self, x):
                return torch.ops.net.gate(x) + torch.ops.absent.op(x)
    """,
}


@pytest.mark.parametrize(
    ("entry", "kernels"),
    [
        ("Model", {"rotate_kernel", "norm_kernel", "gate_kernel"}),
        ("net.model.Model.forward", {"rotate_kernel", "norm_kernel"}),
        ("net/layers.py::Rope", {"rotate_kernel"}),
        ("torch.ops.net.gate", {"gate_kernel"}),
        ("unused_kernel", {"unused_kernel"}),
    ],
)
def test_entries(entry, kernels):
    audit = audited(MODEL, entries=[entry])
    assert tiers(audit).keys() == kernels
    assert {kernel.rpartition("::")[2] for each in audit.findings for kernel in each.kernels} == kernels - {
        "gate_kernel"
    }
    assert not findings(audit, "library")
    assert any("absent::op" in each for each in audit.warnings) == (entry == "Model")


def test_the_cache_sees_an_edit_in_another_file(tmp_path):
    launch = TRITON + "from sizes import W\n@triton.jit\ndef k(x): pass\nk[(1,)](0, num_warps=W)\n"
    counts = []
    for warps in (32, 32, 8):
        write_tree(tmp_path, {"a.py": launch, "sizes.py": f"W = {warps}\n"})
        counts.append(len(wavescope.audit(tmp_path, "gfx942", jobs=1).findings))
    assert counts == [1, 1, 0]


def test_diff_reports_only_what_is_new(tmp_path, capsys):
    string = 'import cupy\nk = cupy.RawKernel("__global__ void s() { asm(\\"trap;\\"); }", "s")\n'
    Repo.create(tmp_path, {"a.py": FAULTY, "s.py": string})
    write_tree(tmp_path, {"a.py": "\n\n" + FAULTY + "    tl.extra.cuda.smid()\n", "s.py": "\n" + string})
    code = main(
        ["audit", str(tmp_path), "--diff", "HEAD", "--fail-on", "build-error", "--format", "json", "--jobs", "1"]
    )
    statuses = {each["rule"]: each["status"] for each in json.loads(capsys.readouterr().out)["findings"]}
    assert code == 1
    assert statuses == {
        "arch/triton-dependent-launch": "baselined",
        "ptx/inline-assembly": "baselined",
        "library/nvidia-extension": "open",
    }


def test_the_hook_runs_for_python():
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert all(re.search(hook["files"], path) for path in ("a/ops.py", "requirements/gpu.txt", "pyproject.toml"))
    assert not re.search(hook["files"], "notes.txt")
