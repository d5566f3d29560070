"""The kernels and calls that wavescope finds in the samples, against those that nvcc compiles."""

import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import wavescope
from wavescope.model import TIERS

SAMPLES = Path(__file__).parent.parent / "samples"
NAMESPACE = "tinyllm::"

_DEFINITION = re.compile(r"^(?:\.\w+ )*\.(entry|func) +(?:\([^)]*\) )?(\w+)\s*\([^;{]*\{(.*?)^\}", re.M | re.S)
_CALL = re.compile(r"\bcall(?:\.uni)?\s+(?:\([^)]*\),\s*)?(\w+)")


def compile_to_ptx(source):
    """With -G nothing is inlined, so every call in the source is a `call`."""
    root = source.parent.parent
    flags = ["-G", "-ptx", "-arch=sm_80", "-std=c++17", "--expt-relaxed-constexpr", "-o", "-"]
    includes = [f"-I{root / 'include'}", f"-I{root / 'src'}"]
    return subprocess.run(["nvcc", *flags, *includes, source], capture_output=True, text=True, check=True).stdout


def plain_name(signature):
    """`a::f` for `void a::f<T>(int)`, and for a lambda inside it."""
    replaced = 1
    while replaced:
        signature, replaced = re.subn(r"<[^<>]*>", "", signature)
    return re.split(r"(?<!operator)\(", signature)[0].split()[-1]


def demangle(symbols):
    done = subprocess.run(["c++filt"], input="\n".join(symbols), capture_output=True, text=True, check=True)
    return dict(zip(symbols, map(plain_name, done.stdout.splitlines()), strict=True))


@pytest.fixture(scope="module", params=["tinyllm", "tinyllm-ported"])
def sample(request):
    return SAMPLES / request.param


@pytest.fixture(scope="module")
def audit(sample):
    return wavescope.audit(sample)


@pytest.fixture(scope="module")
def compiled(sample):
    """nvcc's kernels, and its calls between the sample's own functions."""
    for tool in ("nvcc", "c++filt"):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not on PATH")
    with ThreadPoolExecutor(2) as pool:
        ptx = "\n".join(pool.map(compile_to_ptx, sorted(sample.glob("src/*.cu"))))
    definitions = _DEFINITION.findall(ptx)
    calls = {(caller, callee) for _, caller, body in definitions for callee in _CALL.findall(body)}
    names = demangle(sorted({symbol for _, symbol, _ in definitions}.union(*calls)))
    edges = {(names[caller], names[callee]) for caller, callee in calls if names[caller] != names[callee]}
    return (
        {names[symbol] for kind, symbol, _ in definitions if kind == "entry"},
        {edge for edge in edges if all(name.startswith(NAMESPACE) for name in edge)},
    )


def call_edges(audit):
    """Calls between functions, with the macros on the way taken out."""
    functions = {function.id: function for function in audit.functions}

    def callees(function):
        for callee in map(functions.get, function.calls):
            yield from callees(callee) if callee.kind == "macro" else [callee.name]

    return {(function.name, callee) for function in audit.functions for callee in callees(function)}


def test_kernels_are_the_ones_nvcc_compiles(compiled, audit):
    kernels, _ = compiled
    assert {kernel.name for kernel in audit.kernels if kernel.language == "cuda"} == kernels


def test_nine_in_ten_of_nvccs_calls_are_found(compiled, audit):
    _, edges = compiled
    missed = edges - call_edges(audit)
    assert len(edges) > 25
    assert len(missed) <= 0.1 * len(edges), sorted(missed)


def test_every_kernel_is_tied_to_a_launch(audit):
    assert [kernel.name for kernel in audit.kernels if not kernel.launches] == []


def test_sample_has_kernels_in_every_tier():
    audit = wavescope.audit(SAMPLES / "tinyllm", targets=["gfx942"])
    assert {kernel.targets["gfx942"].tier for kernel in audit.kernels} == set(TIERS) - {"unknown"}


@pytest.mark.parametrize("rocm", ["7.2", None])
def test_ported_sample_has_no_open_error(rocm):
    findings = wavescope.audit(SAMPLES / "tinyllm-ported", rocm=rocm).findings
    assert [each.message for each in findings if each.status == "open" and each.impact != "performance"] == []
