"""Finds every use of an NVIDIA library, and tells it from the project's own names."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from wavescope.detectors.detection import Context
from wavescope.detectors.library.arguments import judge_call
from wavescope.detectors.library.method_calls import method_calls
from wavescope.detectors.library.namespaces import Form, Namespaces, is_member
from wavescope.detectors.library.own_names import OwnNames
from wavescope.detectors.library.states import SiteStates
from wavescope.detectors.reading import shared_flow, shared_places
from wavescope.knowledge.catalogue import ApiFact, header_fact, symbol_fact
from wavescope.knowledge.libraries import Library, find_library, library_names, namespace_members
from wavescope.program import NVIDIA_HOST, Site, SourceFile, State
from wavescope.program.symbols import Declared
from wavescope.syntax import ir
from wavescope.syntax.directives import NO_BRANCH

_CALL = re.compile(r"\s*\(")
_AFTER_TYPE = re.compile(r"\b(?!return\b|case\b|else\b|const\b|struct\b|enum\b|union\b)\w+(?:\s+\**|[*&]+\s*)$")
_ENDS_DECLARATOR = re.compile(r"\s*(?:[;,)\[]|=(?!=))")


class Use(Struct, frozen=True):
    site: Site
    fact: ApiFact  # as it holds at this place
    form: Form
    state: State  # the best that it has in the build for any target

    @property
    def is_seen(self) -> bool:
        return self.state != State.DEAD


def library_uses(context: Context) -> list[Use]:
    """In file order."""
    finder = _Finder(context)
    uses = [use for file in context.program.files for use in (*finder.includes(file), *finder.plain_names(file))]
    uses += finder.qualified_names()
    probed = probed_libraries(uses)
    uses = [replace(u, state=State.DEAD) if u.state < State.LIVE and u.fact.library in probed else u for u in uses]
    return sorted(uses, key=lambda use: (use.site.file.path, use.site.start))


def probed_libraries(uses: Sequence[Use]) -> set[Library]:
    """Those that ROCm lacks and that the tree includes only after `__has_include`, which fails there."""
    includes = [use for use in uses if use.form == "include" and use.fact.library.kind == "other-api"]
    probed: set[Library] = set()
    required: set[Library] = set()
    for use in includes:
        file, number = use.site.file, use.site.file.branch_at(use.site.start)
        is_probe = number != NO_BRANCH and "__has_include" in file.facts.branches[number].condition
        (probed if is_probe else required).add(use.fact.library)
    return probed - required


class _Finder:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._program = program = context.program
        self._verdicts = context.settings.api_verdicts
        self._facts: dict[str, ApiFact | None] = {}
        self._states = SiteStates(context)
        self._own = OwnNames(context, self._states)
        named = library_names(program.names) - namespace_members().keys()
        self._candidates = named | (self._verdicts.keys() & program.names)

    def includes(self, file: SourceFile) -> Iterator[Use]:
        for include, header in zip(file.facts.includes, file.included, strict=True):
            if (header is None or header.external) and (fact := header_fact(include.header, self._context.rocm)):
                yield self._use(Site(file, include.start, include.end), self._overruled(fact), "include")

    def plain_names(self, file: SourceFile) -> Iterator[Use]:
        for name in self._candidates & file.names:
            fact = self._fact(name)
            # A name that only looks like the library's is the project's own if the tree defines it anywhere.
            if fact is None or (not fact.listed and self._own.defines(name)):
                continue
            found = file.find(name)
            if fact.verdict != "renamed" and name[0].islower() and any(map(self._is_variable, found)):
                continue
            sites = [site for site in found if _is_code(site) and _reads_as_api(site, fact)]
            if sites and self._own.shims(fact, file):
                fact = ApiFact(name=name, library=fact.library, verdict="renamed")
            yield from (self._use(site, judge_call(site, fact, self._context), "use") for site in sites)

    def qualified_names(self) -> Iterator[Use]:
        for site, name, form in Namespaces(self._program, self._states).names():
            fact = self._fact(name)
            if not fact or not _is_code(site) or self._own.has_member(name):
                continue
            if form != "indirect" or _is_lasting(fact):
                use = self._use(site.as_role("use") if form == "indirect" else site, fact, form)
                yield use
                if use.is_seen and fact.verdict == "absent" and form != "namespace" and _is_lasting(fact):
                    yield from (self._use(call, fact, "indirect") for call in method_calls(site, self._context))

    def _is_variable(self, site: Site) -> bool:
        """Whether the place declares one. Only a name that stands like a declarator is worth a parse."""
        code = site.file.code
        if not (
            _ENDS_DECLARATOR.match(code, site.end) and _AFTER_TYPE.search(code[max(site.start - 40, 0) : site.start])
        ):
            return False
        if site.owner is None:
            declaration = site.file.declaration_at(site.start)
            if declaration is None or declaration.kind != "prototype":
                return declaration is not None and declaration.kind == "variable" and site.code in declaration.names
            scopes = self._context.shared(shared_flow).scopes.declared(Declared(site.file, declaration), NVIDIA_HOST)
        else:
            scopes = list(self._context.shared(shared_places).scopes(site))
        return any(each.name == site.code for scope in scopes for each in scope.all(ir.Variable))

    def _use(self, site: Site, fact: ApiFact, form: Form) -> Use:
        return Use(site, fact, form, self._states.of(site))

    def _fact(self, name: str) -> ApiFact | None:
        if name not in self._facts:
            fact = symbol_fact(name, self._context.rocm)
            if fact is None and name in self._verdicts and (runtime := find_library("runtime")):
                fact = ApiFact(name=name, library=runtime, verdict="unknown")
            self._facts[name] = fact and self._overruled(fact)
        return self._facts[name]

    def _overruled(self, fact: ApiFact) -> ApiFact:
        if verdict := self._verdicts.get(fact.name):
            note = f"The configuration gives {fact.name} the verdict {verdict}."
            return ApiFact(name=fact.name, library=fact.library, verdict=verdict, hip=fact.hip, note=note)
        return fact


def _is_code(site: Site) -> bool:
    """False in a directive, but for the body of a macro."""
    if site.file.directive_at(site.start) is None:
        return True
    owner = site.owner
    return owner is not None and owner.kind == "macro" and site.start >= owner.facts.body_start


def _reads_as_api(site: Site, fact: ApiFact) -> bool:
    """Without a table to vouch for a name, its shape and place must: `cudnnCreate(`, `cudnnHandle_t`, `NPP_SUCCESS`."""
    code, name = site.file.code, fact.name
    before = code[max(site.start - 40, 0) : site.start]
    is_called = _CALL.match(code, site.end) is not None
    if is_member(code, site.start):
        return is_called and (fact.listed or not fact.library.catalogued)  # through a table of loaded functions
    if fact.listed:
        return True
    if is_called and name[0].islower():
        return not _AFTER_TYPE.search(before.rpartition("\n")[2])
    return not fact.library.catalogued and (name[0].isupper() or name.endswith("_t"))


def _is_lasting(fact: ApiFact) -> bool:
    """Whether code that uses the type indirectly must change too. A number type is replaced where it is named."""
    return not fact.needs_rocm and not (fact.gap and fact.library.kind == "other-api")


def uses_in_scope(context: Context) -> list[Use]:
    return [use for use in context.shared(library_uses) if context.in_scope(use.site)]
