"""Kernels and the part of the call graph around them."""

from typing import Literal

from msgspec import Struct

from wavescope.model.effort import KernelEffort
from wavescope.model.occurrence import Occurrence

FunctionKind = Literal["kernel", "device", "host", "macro"]

LANGUAGE_NAMES = {
    "cuda": "CUDA",
    "triton": "Triton",
    "gluon": "Gluon",
    "cute-dsl": "CuTe DSL",
    "cutile": "cuTile",
    "numba": "Numba",
    "tilelang": "TileLang",
    "cupy": "CuPy JIT",
}


class Function(Struct, kw_only=True):
    """A node of the call graph: a kernel, something a kernel reaches, a launcher, or the home of a finding."""

    id: str
    name: str
    kind: FunctionKind
    path: str
    line: int
    end_line: int
    calls: list[str] = []  # ids of the functions and macros that it uses; launches are listed on the kernel
    guessed_calls: list[str] = []  # those of `calls` that were matched by name alone


class Launch(Struct, kw_only=True):
    path: str
    line: int
    function: str  # id of the launching function or macro
    excerpt: str = ""
    end_line: int = 0
    continuation: list[str] = []  # the source of the next lines, as far as its grid and block
    configuration: list[Occurrence] = []  # where its launcher sets the `gridDim` and `blockDim` of a struct


class Kernel(Struct, kw_only=True):
    """One `__global__` definition, or a kernel written in Python. Its id is also that of its `Function`."""

    id: str
    name: str
    path: str
    line: int
    end_line: int = 0
    language: str = "cuda"  # a key of `LANGUAGE_NAMES`
    launches: list[Launch] = []
    targets: dict[str, KernelEffort] = {}
