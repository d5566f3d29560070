"""A quick first look at a file: enough to decide whether to parse it, and to learn the tree's attribute macros."""

import hashlib
import re
from functools import cache
from itertools import groupby

from msgspec import Struct

from wavescope.decoding import decode
from wavescope.discover.kinds import rendered_name
from wavescope.knowledge.platform import platform
from wavescope.runtime.cache import Cache, cache_key
from wavescope.syntax.attributes import Candidate, candidate
from wavescope.syntax.masking import without_comments

GPU_SUFFIXES = (".cu", ".cuh", ".hip")

_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n]+)')
_COMPUTED_INCLUDE = re.compile(r"#[ \t]*include[ \t]+(\w+)")
_SPELLS_GPU_CODE = re.compile(r"__global__|__device__|<<<|(?:cuda|hip)Launch")
_MACRO_NAME = re.compile(r"\b[A-Z_][A-Z0-9_]++\b")
_DEFINE = re.compile(r"#[ \t]*define[ \t]+(\w+)(\([^)\n]*\))?((?:[^\n\\]++|\\\n?)*+)")
_COMMENT = re.compile(r"//.*|/\*.*?\*/")
_DRIVER_NAME = re.compile(r"cu(?<!\wcu)[A-Z]")


class Survey(Struct, array_like=True):
    digest: str
    lines: int
    includes: list[str]
    candidates: list[Candidate]
    concerns_gpu: bool
    gpu_macros: list[str]  # that spell a kernel, a device function or a launch
    macro_uses: list[tuple[str, list[str]]]  # the other macros, each with the upper-case names in its body


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Surveyor:
    """Keeps a tree's surveys in one cache entry, since each alone is too small to be worth one."""

    def __init__(self, cache: Cache, root: str) -> None:
        self._cache, self._key = cache, cache_key("surveys", root)
        self._earlier = cache.get(self._key, dict[str, Survey]) or {}
        self._current: dict[str, Survey] = {}

    def survey(self, path: str, data: bytes) -> Survey:
        digest, earlier = digest_of(data), self._earlier.get(path)
        self._current[path] = earlier if earlier and earlier.digest == digest else survey(path, data, digest)
        return self._current[path]

    def save(self) -> None:
        if self._current != self._earlier:
            self._cache.put(self._key, self._current)


def survey(path: str, data: bytes, digest: str) -> Survey:
    text = decode(data)
    macros = [(name, bool(parameters), _COMMENT.sub("", body)) for name, parameters, body in _DEFINE.findall(text)]
    computed = set(_COMPUTED_INCLUDE.findall(text))
    return Survey(
        digest=digest,
        lines=text.count("\n") + (text[-1:] not in ("", "\n")),
        includes=_INCLUDE.findall(text) + [body.strip().strip('"<>') for name, _, body in macros if name in computed],
        candidates=[candidate(*macro) for macro in macros],
        concerns_gpu=rendered_name(path).lower().endswith(GPU_SUFFIXES) or _mentions_gpu(text),
        gpu_macros=[name for name, _, body in macros if _SPELLS_GPU_CODE.search(body)],
        macro_uses=[(name, sorted(used)) for name, _, body in macros if (used := set(_MACRO_NAME.findall(body)))],
    )


def _mentions_gpu(text: str) -> bool:
    """Comments do not count: code for CPUs often speaks of its CUDA counterpart."""
    return _holds_marker(text) and _holds_marker(without_comments(text))


def _holds_marker(text: str) -> bool:
    lowered = text.lower()
    return any(pattern.search(lowered) for pattern in _markers()) or bool(_DRIVER_NAME.search(text))


@cache
def _markers() -> list[re.Pattern[str]]:
    """One pattern for the markers that start alike, since a search is quickest with a fixed start."""
    alike = groupby(sorted(platform().gpu_markers), key=lambda marker: marker[:2])
    groups = sorted((list(markers) for _, markers in alike), key=len, reverse=True)
    return [re.compile("|".join(map(re.escape, markers))) for markers in groups]
