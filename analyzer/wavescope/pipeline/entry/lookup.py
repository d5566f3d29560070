"""Finds the functions that an entry's name means."""

import re
from collections.abc import Sequence

from wavescope.errors import WavescopeError
from wavescope.pipeline.entry.bindings import Binding, bound_functions, find_bindings
from wavescope.program import Node, Program
from wavescope.python.schema import Entry
from wavescope.spelling import did_you_mean_function, is_named


def resolve_entries(entries: Sequence[str], program: Program) -> list[Node]:
    bindings = list(find_bindings(program))
    return [node for entry in entries for node in _resolve(entry, bindings, program)]


def _resolve(entry: str, bindings: Sequence[Binding], program: Program) -> list[Node]:
    """An op's name comes before a host function's, since only the registration says which function is meant."""
    functions = [node for file in program.files for node in file.functions]
    named = [node for node in functions if is_named(entry, node.qualified_name, node.id)]
    matching = _matching(entry, bindings)
    bound = [node for binding in matching for node in bound_functions(binding, program)]
    if found := [*bound, *(node for node in named if node.kind == "kernel" or not bound)]:
        return found
    if python := program.python.facts.entries.get(entry):
        return _behind_python(python, bindings, program)
    if matching:
        place = matching[0].value
        raise WavescopeError(
            f"entry {entry!r} is registered at {place.file.path}:{place.line}, but its function is not in this tree"
        )
    known = {node.name for node in (*functions, *program.python.definitions)} | {binding.name for binding in bindings}
    hint = did_you_mean_function(_parts(entry)[-1], known)
    raise WavescopeError(f"unknown entry {entry!r}: no function, class, kernel or PyTorch op has this name{hint}")


def _behind_python(entry: Entry, bindings: Sequence[Binding], program: Program) -> list[Node]:
    """Its own functions, the C++ behind the ops that it calls, and the CUDA that it compiles."""
    nodes, sources = program.python.nodes, filter(None, map(program.by_path.get, entry.sources))
    called = (binding for op in entry.ops for binding in _matching(op, bindings))
    return [
        *(nodes[key] for key in entry.functions if key in nodes),
        *(node for binding in called for node in bound_functions(binding, program)),
        *(node for file in sources for node in file.functions),
    ]


def missing_ops(entries: Sequence[str], program: Program) -> list[str]:
    """Those that Python entries call through `torch.ops`, and that the tree does not implement."""
    called = {op for name in entries if (entry := program.python.facts.entries.get(name)) for op in entry.ops}
    bindings = list(find_bindings(program)) if called else []
    return sorted(op for op in called if "::" in op and not _matching(op, bindings))


def _parts(entry: str) -> list[str]:
    return re.split(r"::|\.", entry.strip().removeprefix("torch.ops.").removesuffix(".default"))


def _matching(entry: str, bindings: Sequence[Binding]) -> list[Binding]:
    """`op`, `namespace::op` or `torch.ops.namespace.op`. An op's CPU version counts only if it has no other."""
    *qualifiers, name = _parts(entry)
    found = [binding for binding in bindings if binding.name == name]
    if qualifiers:
        exact = [binding for binding in found if binding.namespace == qualifiers[-1]]
        found = exact or [binding for binding in found if _is_set_by_the_build(binding.namespace)]
    return [binding for binding in found if not binding.is_for_cpu] or found


def _is_set_by_the_build(namespace: str) -> bool:
    """As with TORCH_EXTENSION_NAME."""
    return not namespace or (namespace.isupper() and not namespace.startswith("_"))
