"""C++ that nvcc accepts and clang rejects."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.declarations import aliased, local_variable
from wavescope.detectors.arch.templates import parameter_names
from wavescope.detectors.arch.tokens import by_file, call_arguments, follows, is_code, listed, qualifier, receiver
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.program import Node, Program, Site, SourceFile
from wavescope.program.symbols import class_of
from wavescope.syntax.words import identifiers

_GPU_SOURCES = (".cu", ".cuh", ".hip")
_REGISTER_VARIABLE = re.compile(r"\s+\w(?![^;=]*\b_*asm_*\s*\()")


def _gpu_files(context: Context) -> set[SourceFile]:
    """The files that the HIP compiler reads; the host compiler keeps the others."""
    found = [
        file for file in context.program.files if file.path.lower().endswith(_GPU_SOURCES) or "__global__" in file.names
    ]
    seen = set(found)
    for file in found:
        fresh = {header for header in file.included if header} - seen
        seen |= fresh
        found += fresh
    return seen


@detector("arch/register-keyword")
def register_keywords(context: Context) -> Iterator[Detection]:
    program = context.program
    uses = (site for site in program.occurrences(["register"]) if site.file in context.shared(_gpu_files))
    for sites in by_file(site for site in uses if is_code(site) and _REGISTER_VARIABLE.match(site.file.code, site.end)):
        yield Detection(
            rule="arch/register-keyword",
            message="clang rejects the `register` keyword in C++17",
            sites=sites,
            targets=[target for target in context.targets if not program.defines("register", sites[0].file, target)],
            subject="register",
        )


@detector("arch/dependent-name")
def dependent_names(context: Context) -> Iterator[Detection]:
    program = context.program
    functions = program.symbols.functions
    templates = {
        name
        for name, homes in functions.items()
        if all(node.facts.is_method and node.facts.is_template for nodes in homes.values() for node in nodes)
    }
    types = program.symbols.type_names - functions.keys()
    for file in program.files:
        if "template" in file.names and file in context.shared(_gpu_files):
            for keyword, names, lacks in (
                ("template", templates, _lacks_template),
                ("typename", types, _lacks_typename),
            ):
                if sites := [site for site, owner in _member_calls(file, names) if lacks(site, owner, program)]:
                    yield Detection(
                        rule="arch/dependent-name",
                        message=f"clang needs `{keyword}` to read {listed(site.code for site in sites)}, "
                        "which depends on a template parameter",
                        sites=sites,
                        fix=f"Write `{keyword}` before the {'qualified name' if names is types else 'member'}.",
                        subject=keyword,
                    )


def _member_calls(file: SourceFile, names: set[str]) -> Iterator[tuple[Site, Node]]:
    """Calls of the names as `a::name` or `a.name`, in device code: the host compiler is as strict as clang."""
    for node in file.functions if not names.isdisjoint(file.names) else ():
        if node.runs_on_device and (node.facts.is_template or node.facts.is_method):
            calls = (call for part in node.facts.references for call in part.calls if call.name in names)
            for name in sorted({call.name for call in calls if call.qualifier or call.style == "member"}):
                sites = file.find(name, node.facts.body_start, node.end)
                yield from ((site, node) for site in sites if call_arguments(site) is not None and site.owner is node)


def _lacks_typename(site: Site, owner: Node, program: Program) -> bool:
    scopes = _scopes(site)
    if not scopes or follows(scopes[-1], "typename", "new", ".", "->") or site.file.code.startswith("<", site.end):
        return False
    kinds = {each.facts.kind for each in program.symbols.declared(site.code, site.file) if each.facts.scope}
    return bool(kinds) and kinds <= {"alias", "class"} and _is_dependent_scope(site, owner, program)


def _lacks_template(site: Site, owner: Node, program: Program) -> bool:
    if not site.file.code.startswith("<", site.end):
        return False
    if qualifier(site):
        return _is_dependent_scope(site, owner, program)
    holder = receiver(site)
    found = local_variable(holder.code, holder) if holder and not receiver(holder) else None
    in_own_class = any(node.name == site.code for node in program.symbols.methods(class_of(owner), site.file))
    return bool(
        found and not in_own_class and _depends(found.type, site, _template_parameters(owner, program), program)
    )


def _scopes(site: Site) -> list[Site]:
    """The `b` and `a` of `a::b::name`."""
    found: list[Site] = []
    while scope := qualifier(found[-1] if found else site):
        found.append(scope)
    return found


def _is_dependent_scope(site: Site, owner: Node, program: Program) -> bool:
    scopes = _scopes(site)
    if scopes[0].code == class_of(owner):
        return False
    written = site.file.code[scopes[-1].start : site.start]
    return _depends(written, site, _template_parameters(owner, program), program)


def _template_parameters(owner: Node, program: Program) -> set[str]:
    """Those of a function and of the class that it is defined in."""
    code = owner.file.code
    heads = [(owner.start, owner.facts.name_start)] + [
        (facts.start, facts.body_start)
        for home, facts in program.symbols.declared(class_of(owner), owner.file)
        if home is owner.file and facts.kind == "class" and facts.start < owner.start < facts.end
    ]
    return {name for head in heads for name in parameter_names(code, *head)}


def _depends(written: str, at: Site, parameters: set[str], program: Program) -> bool:
    """Whether a type names a template parameter, itself or through an alias of this function."""
    pending, seen = [(written, at)], set[Site]()
    for code, place in pending:
        words = identifiers(code)
        if not parameters.isdisjoint(words):
            return True
        aliases = {alias for word in words for alias in aliased(word, place, program) if alias.owner is at.owner} - seen
        seen |= aliases
        pending += ((alias.code, alias) for alias in aliases)
    return False
