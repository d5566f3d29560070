"""The cache and the number of jobs never show in the result."""

import msgspec
import pytest

import wavescope
from support import ROOT, findings, write_tree
from wavescope.facts import packing

FILES = {
    "width.h": "#define LANES warpSize\n",
    "shape.h": "constexpr int kRows = 256 / 64;\n",
    "sum.cuh": '#include "width.h"\n__device__ float sum(float v) {\n'
    "  for (int o = LANES / 2; o; o /= 2) v += __shfl_down(v, o);\n  return v;\n}\n",
    "kernel.cu": '#include "sum.cuh"\n__global__ void k(float* x) {\n'
    "  int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize; float v = sum(x[threadIdx.x]);\n"
    "  if (threadIdx.x % warpSize == 0) x[row] = v;\n}\n",
    "run.cu": '#include "shape.h"\n__global__ void k(float* x);\n'
    "void run(float* x, int n) { k<<<n / kRows, 256>>>(x); }\n",
}


def encoded(folder, **options):
    return msgspec.json.encode(wavescope.audit(folder, **options))


def test_the_same_bytes_for_any_jobs_and_cache_state(tmp_path, monkeypatch):
    monkeypatch.setenv("WAVESCOPE_CACHE_DIR", str(tmp_path))
    runs = [{"jobs": 1, "cache": False}, {"jobs": 3}, {"jobs": 1}]
    assert len({encoded(ROOT / "samples/tinyllm", **options) for options in runs}) == 1


@pytest.mark.parametrize("edit", [{"width.h": "#define LANES 32\n"}, {"shape.h": "constexpr int kRows = 256 / 32;\n"}])
def test_a_changed_header_reaches_the_untouched_files_that_depend_on_it(tmp_path, edit):
    write_tree(tmp_path, FILES)
    assert not findings(wavescope.audit(tmp_path), "warp")
    write_tree(tmp_path, edit)
    assert findings(wavescope.audit(tmp_path), "warp")
    assert encoded(tmp_path) == encoded(tmp_path, cache=False)


def test_a_header_that_takes_its_width_from_its_includer_follows_an_edit_there(tmp_path):
    kernel = FILES["sum.cuh"].partition("\n")[2] + FILES["kernel.cu"].partition("\n")[2]
    write_tree(tmp_path, {"k.cuh": kernel, "a.cu": '#define LANES warpSize\n#include "k.cuh"\n'})
    assert not findings(wavescope.audit(tmp_path), "warp")
    write_tree(tmp_path, {"a.cu": '#define LANES 32\n#include "k.cuh"\n'})
    assert findings(wavescope.audit(tmp_path), "warp/mixed-width")


def test_files_that_are_held_compressed_give_the_same_bytes(monkeypatch):
    sample = ROOT / "samples/tinyllm"
    as_usual = encoded(sample, cache=False)
    monkeypatch.setattr(packing, "_LARGE_FILE", 0)
    packing.unpack.cache_clear()
    assert encoded(sample, cache=False) == as_usual
    assert packing.unpack.cache_info().currsize
