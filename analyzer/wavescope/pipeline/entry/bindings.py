"""Finds the functions behind the names that Python calls: PyTorch ops, pybind11 and TVM FFI exports."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wavescope.facts.schema import Call
from wavescope.program import Node, Program, Site
from wavescope.program.symbols import ANY_ARITY
from wavescope.syntax.brackets import LONGEST_SCAN, arguments

_REGISTRARS = ("impl", "def", "def_static", "op")
_EXPORT_MACROS = ("TVM_FFI_DLL_EXPORT_TYPED_FUNC",)
_OPENING = re.compile(r"\s*\(")
_MEMBER = re.compile(r"(?:\.|->)\s*$")
_OP_NAME = re.compile(r'"\s*(?:(\w+)::)?(\w+)')
_LIBRARY = re.compile(r"TORCH_LIBRARY\w*\s*\(\s*(\w+)\s*,\s*(\w+)|PYBIND11_MODULE\s*\(\s*(\w+)")
_PATH = re.compile(r"(?<![\w.>])(?:::)?((?:\w+::)*)([A-Za-z_]\w*)")


class Binding(NamedTuple):
    name: str
    namespace: str
    is_for_cpu: bool
    value: Site  # the arguments after the name


def find_bindings(program: Program) -> Iterator[Binding]:
    for site in program.occurrences([*_REGISTRARS, *_EXPORT_MACROS]):
        file, is_export = site.file, site.code in _EXPORT_MACROS
        opening = _OPENING.match(file.code, site.end)
        if not opening or not (is_export or _MEMBER.search(file.code, max(site.start - 40, 0), site.start)):
            continue
        spans = arguments(file.code, opening.end() - 1, site.end + LONGEST_SCAN)
        if len(spans) < 2:
            continue
        value, written = Site(file, spans[1][0], spans[-1][1]), file.text(*spans[0])
        if is_export:
            yield Binding(written.strip(), "", False, value)
        elif name := _OP_NAME.search(written):
            namespace, dispatch = _library_around(site)
            yield Binding(name[2], name[1] or namespace, dispatch == "CPU" or "kCPU" in value.code, value)


def _library_around(site: Site) -> tuple[str, str]:
    """The namespace and the dispatch key of the block that holds a registration."""
    code = site.file.code
    start = max(code.rfind(word, 0, site.start) for word in ("TORCH_LIBRARY", "PYBIND11_MODULE"))
    library = _LIBRARY.match(code, start) if start >= 0 else None
    return (library[1] or library[3], library[2] or "") if library else ("", "")


def bound_functions(binding: Binding, program: Program) -> list[Node]:
    """The function that is registered, or those that a registered lambda names."""
    symbols, owner = program.symbols, binding.value.owner
    found: list[Node] = []
    for qualifier, name in _PATH.findall(binding.value.code):
        if name in symbols.functions:
            call = Call(name, qualifier.rstrip(":"), "free", ANY_ARITY)
            resolved = symbols.resolve(call, owner).nodes if owner else ()
            namesakes = (node for nodes in symbols.functions[name].values() for node in nodes)
            found += resolved or [node for node in namesakes if _could_be(node, qualifier, binding.value)]
    return found


def _could_be(node: Node, qualifier: str, value: Site) -> bool:
    is_visible = node.file is value.file or not node.facts.is_static
    return node.kind == "host" and is_visible and f"::{node.qualified_name}".endswith(f"::{qualifier}{node.name}")
