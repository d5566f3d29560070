"""Members of a type that depends on a template parameter, without `template` or `typename`. nvcc infers both."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.tokens import by_file, listed
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.program import Node, Site
from wavescope.program.scopes import Declaration, Scope
from wavescope.program.symbols import class_of
from wavescope.syntax import ir
from wavescope.syntax.walking import children, walk

RULE = "arch/dependent-name"

_PLACES = {"template": "member", "typename": "qualified name"}
_CALLED_WITH_ARGUMENTS = re.compile(r"\s*<(?![<=])(?:(?!&&|\|\|)[^;{}])*?>\s*\(")


@detector(RULE)
def dependent_names(context: Context) -> Iterator[Detection]:
    reader, symbols = context.shared(Reader), context.program.symbols
    templates = {
        name
        for name, homes in symbols.functions.items()
        if all(node.facts.is_method and node.facts.is_template for nodes in homes.values() for node in nodes)
    }
    types = symbols.type_names - symbols.functions.keys()
    found = {"template": _lacking_template(templates, reader), "typename": _lacking_typename(types, reader)}
    for keyword, places in found.items():
        for sites in by_file(places):
            names = listed(site.label for site in sites)
            yield Detection(
                rule=RULE,
                message=f"clang needs `{keyword}` to read {names}, which depends on a template parameter",
                sites=[Site(site.file, site.start, site.end) for site in sites],
                fix=f"Write `{keyword}` before the {_PLACES[keyword]}.",
                subject=keyword,
            )


def _lacking_template(names: set[str], reader: Reader) -> Iterator[Site]:
    for scope in _calling(names, r"(?:\.|->|::)\s*(\w+)\s*<", reader):
        for use in scope.parents:
            if not isinstance(use, ir.Name | ir.Member) or use.name not in names:
                continue
            holder = use.object if isinstance(use, ir.Member) else use.qualifier
            if holder is None or _is_own_class(holder, use.name, scope, reader):
                continue
            code = use.source.string
            start = code.find(use.name, holder.end)
            is_bare = "template" not in code[holder.end : start]
            if (
                is_bare
                and _CALLED_WITH_ARGUMENTS.match(code, start + len(use.name))
                and _depends(holder, scope, reader)
            ):
                yield from _name_site(use, start, reader)


def _lacking_typename(names: set[str], reader: Reader) -> Iterator[Site]:
    for scope in _calling(names, r"::\s*(\w+)\s*\(", reader):
        for call in scope.all(ir.Call):
            name = call.callee
            if type(name) is not ir.Name or name.name not in names or not name.qualifier or name.arguments is not None:
                continue
            is_marked = name.source.string[: name.start].rstrip().endswith(("typename", "new"))
            declared = reader.program.symbols.declared(name.name, scope.file)
            kinds = {each.facts.kind for each in declared if each.facts.scope}
            is_type = kinds and kinds <= {"alias", "class"} and not _is_own_class(name.qualifier, "", scope, reader)
            if is_type and not is_marked and _depends(name.qualifier, scope, reader):
                yield from _name_site(name, name.end - len(name.name), reader)


def _calling(names: set[str], pattern: str, reader: Reader) -> Iterator[Scope]:
    """Device code alone, since the host compiler is as strict as clang. The pattern only spares parsing."""

    def may_call(node: Node) -> bool:
        is_generic = node.runs_on_device and (node.facts.is_template or node.facts.is_method)
        if not is_generic or names.isdisjoint(node.names):
            return False
        return not names.isdisjoint(re.findall(pattern, node.file.code[node.facts.body_start : node.end]))

    files = (file for file in reader.files if "template" in file.names and not names.isdisjoint(file.names))
    return (scope for file in files for node in filter(may_call, file.functions) for scope in reader.of(node))


def _is_own_class(holder: ir.Syntax, method: str, scope: Scope, reader: Reader) -> bool:
    """Clang looks into the class that it is reading."""
    own = class_of(scope.node) if scope.node and scope.node.facts.is_method else ""
    if not own or (type(holder) is ir.Name and holder.name == own):
        return bool(own)
    return any(node.name == method for node in reader.program.symbols.methods(own, scope.file))


def _depends(syntax: ir.Syntax, scope: Scope, reader: Reader) -> bool:
    """Whether a type, or the declared type of an object, names a template parameter, also through aliases."""
    while isinstance(syntax, ir.Member | ir.Index | ir.Unary):
        syntax = children(syntax)[0]
    pending: list[tuple[ir.Syntax, Scope]] = [(syntax, scope)] if type(syntax) is ir.Name else []
    seen = set[Declaration]()
    for written, around in pending:
        for name in (each for each in walk(written) if type(each) is ir.Name):
            if (declared := reader.scopes.lookup(name, around)) and declared not in seen:
                seen.add(declared)
                meant, home = declared
                if meant in getattr(home.parents.get(meant), "template", ()):
                    # A parameter of another template is settled by the arguments, which are looked at here.
                    if home is scope or home.root is getattr(reader.scopes.class_around(scope), "syntax", None):
                        return True
                elif isinstance(meant, ir.Alias | ir.Variable) and meant.type:
                    pending.append((meant.type, home))
    return False


def _name_site(use: ir.Name | ir.Member, start: int, reader: Reader) -> list[Site]:
    sites = reader.site(ir.Syntax(use.source, start, start + len(use.name)))
    return [site.as_role("edit", use.name) for site in sites]
