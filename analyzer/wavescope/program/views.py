"""One compiler's pass over the code, and the macros that it starts with."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Literal

from msgspec import Struct

from wavescope.knowledge.hipify import hipify_table
from wavescope.knowledge.platform import platform
from wavescope.knowledge.targets import Target, Version, hip_version
from wavescope.syntax.conditions import UNKNOWN, Truth

MacroRole = Literal["amd_pattern", "nvidia_pattern", "amd_switch", "cuda_switch", "other_pattern", ""]

_AMD_PATH = re.compile(r"(?<![a-z])(?:rocm|hip|amd(?!64))(?![a-z])", re.IGNORECASE)
_UNDEFINED = Truth(0, True)
_LAST_ROCM_WITH_WAVEFRONT_MACRO = 6


class View(Struct, frozen=True, gc=False):
    target: Target | None  # None for nvcc
    device: bool


NVIDIA_DEVICE = View(None, True)
NVIDIA_HOST = View(None, False)


@cache
def _roles() -> re.Pattern[str]:
    order = ("cuda_switch", "nvidia_pattern", "amd_pattern", "amd_switch", "other_pattern")
    return re.compile("|".join(f"(?P<{role}>{getattr(platform().macros, role)})" for role in order))


@lru_cache(maxsize=50_000)
def macro_role(name: str) -> MacroRole:
    """Which list of `rules/platform.toml` a name falls under."""
    match = _roles().fullmatch(name)
    return match.lastgroup if match else ""  # type: ignore[return-value]


def is_amd_path(path: str) -> bool:
    """Whether a file's name or folder says that it was written for AMD's GPUs."""
    return bool(_AMD_PATH.search(path))


def mentions_amd(condition: str) -> bool:
    return any(macro_role(name) in ("amd_pattern", "amd_switch") for name in re.findall(r"\w+", condition))


class Predefined:
    """Answers for the names that the sources do not define. `given` holds `-D` values, and None for `-U`."""

    def __init__(
        self, view: View, rocm: Version, given: Mapping[str, Truth | None], doubtful: frozenset[str], for_pytorch: bool
    ) -> None:
        values = platform().values
        self._on_amd = view.target is not None
        self._known: dict[str, Truth | None] = {name: Truth(value, True) for name, value in values.both.items()}
        if view.target:
            self._known |= {name: Truth(value, True) for name, value in _amd_macros(view, rocm).items()}
        else:
            # Any CUDA version and GPU may be meant, so these are defined for certain but their values are not.
            guessed = values.nvidia | (values.nvidia_device if view.device else {})
            self._known |= {name: Truth(value, False) for name, value in guessed.items()}
        self._known |= given
        self._renamed = hipify_table().pytorch_macros if for_pytorch and view.target else {}
        self.doubtful = doubtful  # that the build may define
        self.lookup = cache(self._lookup)

    def _lookup(self, name: str, beside_amd_branch: bool) -> tuple[Truth, Truth]:
        """Whether the name is defined, and its value."""
        if name in self._known:
            value = self._known[name]
            return (_UNDEFINED, _UNDEFINED) if value is None else (Truth(1, True), value)
        if value := self._known.get(self._renamed.get(name, "")):
            return Truth(1, False), value  # not every file that PyTorch's hipify rewrites sees a definition
        answer = self._by_role(name, beside_amd_branch)
        if answer == UNKNOWN and name in platform().values.likely:
            return Truth(1, False), Truth(platform().values.likely[name], False)
        return answer, answer

    def _by_role(self, name: str, beside_amd_branch: bool) -> Truth:
        role = macro_role(name)
        if role == "amd_switch":
            return Truth(int(self._on_amd), True)
        if role == "cuda_switch":
            return _UNDEFINED if self._on_amd and beside_amd_branch else Truth(1, name == "__CUDACC__")
        if role == "nvidia_pattern" and not self._on_amd and name != "__CUDA_ARCH__":
            return UNKNOWN
        return _UNDEFINED if role else UNKNOWN


def _amd_macros(view: View, rocm: Version) -> dict[str, int]:
    assert view.target is not None
    major, minor = hip_version(rocm)
    macros = dict.fromkeys(platform().macros.amd, 1) | {
        "HIP_VERSION": major * 10_000_000 + minor * 100_000,
        "HIP_VERSION_MAJOR": major,
        "HIP_VERSION_MINOR": minor,
        "TORCH_HIP_VERSION": major * 100 + minor,
        "ROCM_VERSION": rocm[0] * 10_000 + rocm[1] * 100,
        "ROCM_VERSION_MAJOR": rocm[0],
        "ROCM_VERSION_MINOR": rocm[1],
    }
    if view.device:
        macros |= dict.fromkeys(
            [*platform().macros.amd_device, f"__{view.target.id}__", f"__{view.target.family}__"], 1
        )
    if rocm[0] <= _LAST_ROCM_WITH_WAVEFRONT_MACRO:
        macros |= dict.fromkeys(["__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"], view.target.wave_size)
    return macros
