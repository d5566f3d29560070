"""One fix for the `asm` statements of each function or macro, which are translated all or not at all."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import networkx

from wavescope.detectors.ptx.analysis import Statement, ptx_statements
from wavescope.detectors.ptx.assembly import HOLE
from wavescope.detectors.ptx.template import KEYWORDS
from wavescope.fixes.branching import for_amd, indentation_step, on_amd_only
from wavescope.fixes.encoding import edited_text
from wavescope.fixes.fix import Fix, Replacement, Request
from wavescope.fixes.ptx.mnemonic import Untranslatable
from wavescope.fixes.ptx.translation import CARRY, Operand, Translation, translate
from wavescope.fixes.warp.width_uses import Use
from wavescope.model import Finding
from wavescope.program import Node, Site, SourceFile
from wavescope.syntax.brackets import closing
from wavescope.syntax.masking import without_comments

_RULES = ("ptx/inline-assembly", "ptx/register-constraint", "ptx/unknown-instruction")
_HEAD = re.compile(r"(\w+)((?:\s+\w+)*)\s*\(")
_TOKEN = re.compile(r'[\s\\]*+(?:(?P<string>"[^"]*")(?P<opening>[\s\\]*\()?|(?P<mark>[:,)])|\[|\w+|#)')
_SEMICOLON = re.compile(r"\s*;")
_TOUCHES_CARRY = re.compile(r"\.cc\b|\b(?:add|sub|mad)c\.")
_READS_CARRY_FIRST = re.compile(r"(?s)(?:(?!\.cc\b).)*?\b(?:add|sub|mad)c\.")


class _Written(NamedTuple):
    constraint: Site  # without its quotes
    expression: Site


def translate_ptx(request: Request, uses: Sequence[Use]) -> tuple[list[Fix], list[Fix]]:
    """The fixes that stand alone, and those that need their kernels confined to 32 lanes."""
    findings: dict[tuple[SourceFile, int], list[Finding]] = {}
    for finding in request.open(*_RULES):
        for site in request.sites(finding):
            findings.setdefault((site.file, site.line), []).append(finding)
    if not findings:
        return [], []
    failing = [each for each in request.context.shared(ptx_statements) if not all(each.guards.values())]
    renamed: dict[SourceFile, list[Replacement]] = {}
    for each in (each for use in uses for each in use.replacements):
        renamed.setdefault(each.file, []).append(each)
    carries = _Carries(failing)
    alone: list[Fix] = []
    on_lanes: list[Fix] = []
    for unit in _units(failing, carries):
        statements = [each for each in unit if (each.asm.site.file, each.asm.site.line) in findings]
        at_lines = (findings[each.asm.site.file, each.asm.site.line] for each in statements)
        mended = list({id(finding): finding for found in at_lines for finding in found}.values())
        try:
            replacements, lanes = _Unit(request, renamed, carries).replacements(statements)
        except Untranslatable as reason:
            alone.append(Fix(findings=mended, obstacle=str(reason)))
        else:
            (on_lanes if lanes else alone).extend([Fix(findings=mended, replacements=replacements)] if mended else [])
    return alone, on_lanes


class _Carries:
    """PTX keeps the carry flag from one statement to the next. In C++ it is a variable of the function."""

    def __init__(self, statements: list[Statement]) -> None:
        chains: dict[Node | None, list[Statement]] = {}
        for each in sorted(statements, key=lambda each: [site.start for site in (*each.asm.uses, each.asm.site)]):
            if _TOUCHES_CARRY.search(each.asm.template.text):
                chains.setdefault(each.asm.place.owner, []).append(each)
        self.chains = {owner: chain for owner, chain in chains.items() if any(map(self._inherits, chain))}
        # A function that starts by reading the flag gets it from its caller, which may call any other function first.
        self.crosses_calls = any(
            owner is None or (owner.kind != "macro" and self._inherits(chain[0]))
            for owner, chain in self.chains.items()
        )
        self.shared = {each.asm.site for chain in self.chains.values() for each in chain}
        self.functions = {
            site: [owner for owner, chain in chains.items() if any(each.asm.site == site for each in chain)]
            for site in self.shared
        }

    @staticmethod
    def _inherits(statement: Statement) -> bool:
        return bool(_READS_CARRY_FIRST.match(statement.asm.template.text))


def _units(statements: list[Statement], carries: _Carries) -> Iterator[list[Statement]]:
    def home(statement: Statement) -> object:
        return statement.asm.site.owner or statement.asm.site

    graph: networkx.Graph[object] = networkx.Graph()
    by_home: dict[object, list[Statement]] = {}
    for each in statements:
        by_home.setdefault(home(each), []).append(each)
    graph.add_nodes_from(by_home)
    for chain in carries.chains.values():
        networkx.add_path(graph, map(home, chain))
    for homes in networkx.connected_components(graph):
        found = (each for holder in homes for each in by_home[holder])
        yield sorted(found, key=lambda each: (each.asm.site.file.path, each.asm.site.start))


class _Unit:
    def __init__(self, request: Request, renamed: dict[SourceFile, list[Replacement]], carries: _Carries) -> None:
        self._request, self._renamed, self._carries = request, renamed, carries

    def replacements(self, statements: list[Statement]) -> tuple[list[Replacement], bool]:
        """And whether they depend on the width."""
        by_site: dict[Site, list[Statement]] = {}
        for each in statements:
            by_site.setdefault(each.asm.site, []).append(each)
        found: list[Replacement] = []
        lanes = False
        for site, uses in by_site.items():
            translation = self._translation(site, uses)
            lanes |= translation.lanes
            found += self._branch(site, self._with_carry(site, translation))
        holders = dict.fromkeys(owner for site in by_site for owner in self._carries.functions.get(site, ()))
        for owner in (each for each in holders if each and each.kind != "macro"):
            opening = Site(owner.file, owner.facts.body_start, owner.facts.body_start + 1)
            if owner.generated or opening.code != "{":
                raise Untranslatable(f"{owner.name} has no place for the carry flag")
            found.append(on_amd_only(opening, self._request.sources[owner.file].text, f"bool {CARRY} = false;"))
        return found, lanes

    def _translation(self, site: Site, uses: list[Statement]) -> Translation:
        texts, head = {each.asm.template.text for each in uses}, _HEAD.match(site.code)
        if len(texts) > 1 or HOLE in min(texts) or not head or head[1] not in KEYWORDS:
            raise Untranslatable("macros put its text together")
        if re.search(r"(?m)^\s*#\s*(?:if|el|endif)", site.code):
            raise Untranslatable("an `#if` cuts through the statement")
        written = list(_operands(site, head.end()))
        operands = [Operand(self._copy(each.constraint), self._copy(each.expression)) for each in written]
        if "".join(each.constraint for each in operands) != uses[0].asm.template.constraints:
            raise Untranslatable("macros put its operands together")
        if not uses[0].instructions:
            return Translation([self._on_vector_registers(site, written)])
        translation = translate(min(texts), operands, "volatile" in head[2])
        is_confined = any(re.search("(?i)warp32_", each.code) for each in operands)
        return translation._replace(lanes=translation.lanes or is_confined)

    def _copy(self, site: Site, more: Sequence[Replacement] = ()) -> str:
        """On one line, and with its warp operations confined."""
        inside = [each for each in self._renamed.get(site.file, ()) if site.start <= each.start <= each.end <= site.end]
        changes = sorted([*inside, *more], key=lambda each: each.start)
        text = edited_text(self._request.sources[site.file].text, changes, site.start, site.end)
        return re.sub(r"\s*\\?\n\s*", " ", without_comments(text)).strip()

    def _on_vector_registers(self, site: Site, written: list[_Written]) -> str:
        """An empty statement only hides its operands from the optimizer, which it does on AMD with "v" too."""
        constraints = (each.constraint for each in written)
        swaps = [Replacement.of(each, re.sub("[fdlhqr]", "v", self._copy(each))) for each in constraints]
        return f"{self._copy(site, swaps)};"

    def _with_carry(self, site: Site, translation: Translation) -> list[str]:
        if self._carries.crosses_calls and (translation.inherits_carry or translation.leaves_carry):
            raise Untranslatable("the carry flag passes from one function to another")
        is_local = translation.sets_carry and site not in self._carries.shared
        return [f"bool {CARRY} = false;"] * is_local + translation.lines

    def _branch(self, site: Site, lines: list[str]) -> list[Replacement]:
        text = self._request.sources[site.file].text
        is_one = len(lines) == 1 and not lines[0].startswith("if ")
        if not is_one and not (lines[:1] == ["{"] and lines.count("}") == 1 and lines[-1] == "}"):
            lines = ["{", *(f"\t{line}" for line in lines), "}"]
        if site.file.directive_at(site.start):
            code = " ".join(line.strip() for line in lines)
            code = code.removesuffix(";") if is_one else f"do {code} while (0)"
            return [Replacement.before(site, f"ON_AMD({code}) ON_NVIDIA("), Replacement.after(site, ")")]
        if not (semicolon := _SEMICOLON.match(site.file.code, site.end)):
            raise Untranslatable("it is part of a macro's argument")
        step = indentation_step(text, site)
        return for_amd(site.spanning(site.start, semicolon.end()), text, [line.replace("\t", step) for line in lines])


def _operands(site: Site, opened: int) -> Iterator[_Written]:
    code, position, section = site.file.code, site.start + opened, 0
    while position < site.end:
        token = _TOKEN.match(code, position, site.end)
        if token and token[0].endswith("["):
            raise Untranslatable("its operands have names")
        position = token.end() if token else position + 1
        if token and token["mark"] == ":":
            section += 1
        elif token and token["opening"] and section in (1, 2):
            end = closing(code, position - 1, site.end)
            if end < 0:
                raise Untranslatable("its brackets do not match")
            yield _Written(
                site.spanning(token.start("string") + 1, token.end("string") - 1), site.spanning(position, end - 1)
            )
            position = end
