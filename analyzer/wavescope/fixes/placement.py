"""Where the generated header lies, and where each file includes it."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count
from typing import NamedTuple

from wavescope.decoding import decode
from wavescope.errors import WavescopeError
from wavescope.facts.includes import shared_folders
from wavescope.fixes.fix import Replacement, Request
from wavescope.fixes.header import MARK
from wavescope.program import Site, SourceFile
from wavescope.syntax.directives import NO_BRANCH, Include

_STEM = "gpu_portability"
_NAME = re.compile(rf"(?:.*/)?{_STEM}\d*\.h")
_ONCE = re.compile(r"#\s*pragma\s+once")
_LICENCE = re.compile(r"\s*(?:/\*(?s:.*?)\*/[ \t]*\n|(?://.*\n)+)[ \t]*\n")


class Header(NamedTuple):
    path: str
    data: bytes | None  # None if it is not written yet
    text: str = ""


def is_generated(file: SourceFile) -> bool:
    return bool(_NAME.fullmatch(file.path))


class Placement:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._program = request.program
        self._header_at = cache(self._read)
        self._known = [path for path in self._program.by_path if _NAME.fullmatch(path) and self._is_ours(path)]

    def includers(self, site: Site) -> list[Site]:
        """The site; but for a file that is included inside a namespace or a function, the places that do so."""
        found, pending, seen = [], [site], {site.file}
        for each in pending:
            enclosed = [
                Site(user, include.start, include.end)
                for user in each.file.includers
                for include, header in zip(user.facts.includes, user.included, strict=True)
                if header is each.file and _is_enclosed(user, include.start)
            ]
            if enclosed:
                pending += [place for place in enclosed if place.file not in seen]
                seen.update(place.file for place in enclosed)
            if not enclosed or len(enclosed) < len(each.file.includers):
                found.append(each)
        return found

    def seen_header(self, file: SourceFile) -> Header | None:
        """Two of them in one translation unit would define the same things, so one that is there already serves."""
        ranks = self._program.visibility.seen_from(file) if self._known else {}
        seen = [path for path in self._known if self._program.by_path[path] in ranks]
        return self._header_at(min(seen, key=lambda path: ranks[self._program.by_path[path]])) if seen else None

    def homes(self, files: Iterable[SourceFile]) -> dict[SourceFile, Header]:
        own = [path for path in self._known if not self._request.sources.obstacle_at(path)]
        found: dict[SourceFile, Header] = {}
        homeless = []
        for file in files:
            if header := self.seen_header(file):
                found[file] = header
            elif own:
                found[file] = self._header_at(max(own, key=lambda path: shared_folders(path, file.path)))
            else:
                homeless.append(file)
        return found | dict.fromkeys(homeless, self._new_header(homeless)) if homeless else found

    def _new_header(self, files: list[SourceFile]) -> Header:
        """Headers under `include` get installed without the rest of the tree, so it lies among them."""
        folders = [posixpath.dirname(file.path) for file in files]
        public = [folder for folder in folders if "include" in folder.split("/")]
        folder = posixpath.commonpath(public or folders)
        paths = (posixpath.join(folder, f"{_STEM}{number if number > 1 else ''}.h") for number in count(1))
        return next(
            header
            for header in map(self._header_at, paths)
            if (header.data is None or MARK in header.text) and not self._request.sources.obstacle_at(header.path)
        )

    def _is_ours(self, path: str) -> bool:
        return MARK in self._header_at(path).text or any(
            name.startswith(("warp32_", "WARP32_", "ptx_")) for name in self._program.by_path[path].names
        )

    def _read(self, path: str) -> Header:
        tree = self._request.context.tree
        if path not in tree.overlay and not tree.file(path).exists():
            return Header(path, None)
        try:
            data = tree.read(path)
            return Header(path, data, decode(data))
        except WavescopeError:
            return Header(path, b"")

    def include(self, first_use: Site, header: Header) -> Replacement | None:
        """The `#include` for a file, unless it has one in time."""
        file, tree = first_use.file, self._request.context.tree
        includes = zip(file.facts.includes, file.included, strict=True)
        earlier = _unconditional_includes(first_use)
        if any(found and found.path == header.path and include in earlier for include, found in includes):
            return None
        path = os.path.relpath(tree.file(header.path), tree.file(file.path).parent)
        return include_before(first_use, self._request.sources[file].text, f'#include "{path}"')


def include_before(use: Site, text: str, line: str, among_angled: bool = False) -> Replacement:
    """After the includes at the top of the file, or else after its guard, or else after its opening comment."""
    file = use.file
    includes = [each for each in _unconditional_includes(use) if not _is_enclosed(file, each.start)]
    leading = [each for each in includes if not _has_code_before(file, each.start)] or includes[:1]
    leading = [each for each in leading if each.angled and among_angled] or leading
    if leading:
        return Replacement(file, leading[-1].end, leading[-1].end, f"\n{line}")
    if guards := [end for end in _guard_ends(file) if end <= use.start]:
        return Replacement(file, max(guards), max(guards), f"\n\n{line}")
    start = licence.end() if (licence := _LICENCE.match(text)) and not file.code[: licence.end()].strip() else 0
    return Replacement(file, start, start, f"{line}\n\n")


def _unconditional_includes(use: Site) -> list[Include]:
    """Those before a use, which hold whenever it does."""
    file = use.file
    outermost = (NO_BRANCH, 0) if _has_include_guard(file) else (NO_BRANCH,)
    return [each for each in file.facts.includes if each.end < use.start and each.branch in outermost]


def _outside_directives(file: SourceFile, end: int) -> str:
    spans = [span for span in file.facts.directive_spans if span[0] < end]
    starts = [0, *(finish for _, finish in spans)]
    return "".join(file.code[a:b] for a, b in zip(starts, [*(start for start, _ in spans), end], strict=True))


def _is_enclosed(file: SourceFile, offset: int) -> bool:
    code = _outside_directives(file, offset)
    return code.count("{") > code.count("}")


def _has_code_before(file: SourceFile, offset: int) -> bool:
    return bool(_outside_directives(file, offset).strip())


def _has_include_guard(file: SourceFile) -> bool:
    first = next(iter(file.facts.branches), None)
    return bool(
        first
        and not file.code[first.end :].partition("\n")[2].strip()
        and any(
            first.condition.replace(" ", "") == f"!defined({each.name})"
            for each in file.facts.macros
            if not each.branch
        )
    )


def _guard_ends(file: SourceFile) -> Iterator[int]:
    if _has_include_guard(file):
        yield next(macro.end for macro in file.facts.macros if macro.branch == 0)
    for start, end in file.facts.directive_spans[:3]:
        if _ONCE.match(file.code, start) and file.branch_at(start) == NO_BRANCH:
            yield end
