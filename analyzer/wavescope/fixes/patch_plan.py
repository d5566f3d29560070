"""Asks every fixer for its fixes, and turns some of them into changed files."""

import re
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wavescope.errors import WavescopeError
from wavescope.fixes.encoding import edited_bytes
from wavescope.fixes.fix import Fix, Need, Replacement, Request
from wavescope.fixes.header import addition, defines, pieces_named, with_helpers
from wavescope.fixes.local import local_fixes
from wavescope.fixes.placement import Header, Placement, is_generated
from wavescope.fixes.ptx.asm_fixes import translate_ptx
from wavescope.fixes.warp.confinement import confine
from wavescope.fixes.warp.width_uses import find_uses
from wavescope.knowledge.fixes import renames
from wavescope.program import Site, SourceFile

_CUDAS_NAME = re.compile(r"__|atomic[A-Z]|cuda|h2?tanh|u?(?:ll)?m(?:in|ax)$")


class _Append(NamedTuple):
    start: int
    end: int
    text: str


class Layout(NamedTuple):
    """What a set of fixes comes to."""

    replacements: dict[SourceFile, list[Replacement]]  # in order, with those that include the header
    includes: dict[SourceFile, Replacement]
    pieces: dict[Header, set[str]]


def _bounds(replacement: Replacement) -> tuple[int, int]:
    return replacement.start, replacement.end


class Plan:
    def __init__(self, request: Request) -> None:
        self.request = request
        self._placement = Placement(request)
        uses = find_uses(request)
        ptx, ptx_on_lanes = translate_ptx(request, uses)
        self.fixes = [*confine(request, uses, ptx_on_lanes), *ptx]
        self.fixes += local_fixes(request, {each.fingerprint for fix in self.fixes for each in fix.findings})
        self._needs = {fix: list(self._needs_of(fix)) for fix in self.fixes if not fix.obstacle}
        taken: dict[SourceFile, list[Replacement]] = {}
        for fix in self._needs:
            fix.obstacle = next(self._obstacles(fix, taken), "")
            for each in () if fix.obstacle else fix.replacements:
                insort(taken.setdefault(each.file, []), each, key=_bounds)

    def _needs_of(self, fix: Fix) -> Iterator[Need]:
        named = (Need(piece, each.site) for each in fix.replacements for piece in pieces_named(each.text))
        first: dict[tuple[str, SourceFile], Need] = {}
        for need in sorted([*fix.needs, *named], key=lambda need: need.site.start):
            first.setdefault((need.piece, need.site.file), need)
        for need in first.values():
            yield from (Need(need.piece, site) for site in self._placement.includers(need.site))

    def _obstacles(self, fix: Fix, taken: dict[SourceFile, list[Replacement]]) -> Iterator[str]:
        sources, needs = self.request.sources, self._needs[fix]
        for file in dict.fromkeys(site.file for site in (*fix.sites, *(need.site for need in needs))):
            yield from filter(None, [sources[file].obstacle])
        pieces = {each for need in needs for each in with_helpers(need.piece, self.request.context.rocm)}
        for name in sorted(filter(self._is_taken, pieces)):
            yield f"the header would define `{name}`, which is the project's own name"
        for need in needs:
            header = self._placement.seen_header(need.site.file)
            if header and (obstacle := sources.obstacle_at(header.path)) and not defines(header.text, need.piece):
                yield f"it needs more of {header.path}, which {obstacle}"
        for each in fix.replacements:
            others = taken.get(each.file, [])  # in order, and they do not overlap
            first = bisect_right(others, each.start, key=lambda other: other.end)
            last = bisect_left(others, each.end, key=lambda other: other.start)
            if any(other != each for other in others[first:last]):
                yield "another fix edits the same place"

    def _is_taken(self, piece: str) -> bool:
        """CUDA's own names give way to the project's, and the header's others do not."""
        program = self.request.program
        if piece in renames().values() and piece in program.symbols.functions:
            return False  # an overload of the project's, which an earlier run has renamed
        tables = program.preprocessor.macros, program.symbols.declarations, program.symbols.functions
        is_defined = any(not is_generated(home) for table in tables for home in table.get(piece, ()))
        return is_defined and not _CUDAS_NAME.match(piece)

    def layout(self, fixes: Iterable[Fix]) -> Layout:
        replacements: dict[SourceFile, dict[Replacement, None]] = {}
        needs: dict[SourceFile, list[Need]] = {}
        for fix in fixes:
            for each in fix.replacements:
                replacements.setdefault(each.file, {})[each] = None
            for need in self._needs[fix]:
                needs.setdefault(need.site.file, []).append(need)
        layout = Layout({}, {}, {})
        for file, header in self._placement.homes(needs).items():
            layout.pieces.setdefault(header, set()).update(need.piece for need in needs[file])
            first = min(need.site.start for need in needs[file])
            if include := self._placement.include(Site(file, first, first), header):
                layout.includes[file] = include
                replacements.setdefault(file, {})[include] = None
        for file, found in replacements.items():
            layout.replacements[file] = sorted(found, key=_bounds)
        return layout

    def contents(self, fixes: Sequence[Fix]) -> dict[str, tuple[bytes | None, bytes]]:
        """Each file that the fixes change, before and after. Raises a `WavescopeError` that names a file."""
        layout, context = self.layout(fixes), self.request.context
        found: dict[str, tuple[bytes | None, bytes]] = {}
        for file, replacements in layout.replacements.items():
            data = self.request.sources[file].data
            try:
                found[file.path] = data, edited_bytes(data, list(replacements))
            except WavescopeError as error:
                raise WavescopeError(f"{file.path}: {error}") from error
        is_crlf = bool(found) and all(b"\r\n" in after for _, after in found.values())
        own_names = context.program.preprocessor.macros, context.program.symbols.functions
        for header, pieces in layout.pieces.items():
            if text := addition(header.text, pieces, context.rocm, *own_names):
                if header.data is None:
                    found[header.path] = None, text.replace("\n", "\r\n" if is_crlf else "\n").encode()
                else:
                    end = len(header.text)
                    found[header.path] = header.data, edited_bytes(header.data, [_Append(end, end, text)])
        return found
