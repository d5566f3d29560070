"""`__shared__` objects whose constructor does something. nvcc never runs it, and clang refuses the variable."""

from collections.abc import Iterator

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.screening import declared_type
from wavescope.detectors.compile.selection import Reader, name_site
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.strictness import strictness
from wavescope.program import Site, View
from wavescope.program.typing import Type
from wavescope.syntax import ir

RULE = "arch/shared-constructor"


@detector(RULE)
def shared_constructors(context: Context) -> Iterator[Detection]:
    return detections(RULE, _faults(context.shared(Reader)))


def _faults(reader: Reader) -> Iterator[Fault]:
    sites = (site for file in reader.files for site in file.find("__shared__"))
    for scope in reader.around(site for site in sites if _may_be_constructed(site.statement().code)):
        for variable in scope.all(ir.Variable):
            if "__shared__" in variable.specifiers and "extern" not in variable.specifiers:
                types = reader.typing.instances(reader.typing.type_of(variable, scope))
                for of in sorted(filter(None, types), key=lambda each: each.name):
                    if (causes := _work_of_constructor(of, scope.view, reader)) is not None:
                        message = f"clang refuses a `__shared__` object of `{of.name}`, which must be initialized"
                        evidence = [site.as_role("evidence", "initializes it") for site in causes]
                        yield Fault([*reader.site(variable), *evidence], of.name, message)


def _may_be_constructed(declaration: str) -> bool:
    builtin = declared_type(declaration)
    return not declaration.startswith("extern") and (not builtin or builtin in strictness().constructed_types)


def _work_of_constructor(of: Type, view: View, reader: Reader) -> list[Site] | None:
    """Where making an object does something; None if it does nothing, or if that is not known."""
    types = [of]
    for each in types:
        if "*" in each.levels:
            continue
        if each.declared is None and each.name in strictness().constructed_types:
            return []
        if each.declared is None or type(record := each.declared.syntax) is not ir.Class:
            continue
        if sites := _own_work(record, each, view, reader):
            return sites
        bases = [reader.typing.type_of(base, each.declared.scope) for base in record.bases]
        parts = [] if record.is_union else [*bases, *reader.typing.fields(each).values()]
        types += [part for part in parts if part and part not in types]
    return None


def _own_work(record: ir.Class, of: Type, view: View, reader: Reader) -> list[Site]:
    assert of.declared is not None
    fields = [each for each in record.members if type(each) is ir.Variable and "static" not in each.specifiers]
    if initialized := [each for each in fields if each.value]:
        return reader.site(initialized[0])
    home = of.declared.scope
    methods = reader.scopes.resolver.methods
    for node in (*methods(of.name, of.name, home.file, view), *methods(of.name, f"~{of.name}", home.file, view)):
        scope = reader.scopes.function(node, view) if reader.program.symbols.takes(node, 0) else None
        if scope and type(function := scope.root) is ir.Function and reader.scopes.class_around(scope) == of.declared:
            sets_field = any(each.callee.text == field.name for each in function.initializers for field in fields)
            statements = [each for each in (function.body.body if function.body else ()) if each.text.strip("; \n")]
            if sets_field or any(type(each) is not ir.StaticAssert for each in statements):
                return [name_site(node)]
    return []
