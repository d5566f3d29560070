"""Puts together the CUDA that Python holds in strings, so that it can be audited as a source."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from wavescope import limits
from wavescope.discover.embedded import KERNEL, Embedded
from wavescope.knowledge.python import Compiler, python_table
from wavescope.python.cuda_launches import launchers
from wavescope.python.modules import Cursor, Module, name_of, targets_of
from wavescope.python.notes import Notes
from wavescope.python.operators import text_of
from wavescope.python.strings import HOLE, NOWHERE, Text, file_and_offset, hole, joined, place, written_at
from wavescope.python.usage import Presence
from wavescope.python.values import Arguments, Items, elements, names_of, only

_READS_A_FILE = re.compile(r"""\.(?:cuh?|ptx|cubin|fatbin|h|hpp)["']""")
_CUPY_PARAMETER = re.compile(r"\s*(raw\s+)?(\w+)\s+(\w+)\s*")
_DEFINE = re.compile(r"(?:-D|--define-macro=)\s*(\w+)(?:=(.*))?")
_GLOBAL = re.compile("__global__")


class Source(NamedTuple):
    text: Text
    site: Cursor  # that hands it to a compiler
    presence: Presence
    is_launched: bool = False


def compiled_sources(module: Module, notes: Notes) -> Iterator[Source]:
    table = python_table()
    for site in (site for word in table.compiler_words if word in module.text for site in module.mentions(word)):
        if call := site.call():
            for compiler in filter(None, map(table.compiler_of, names_of(notes.evaluator.value_at(site))[:1])):
                yield from _compiled(call, compiler, notes)


def _compiled(call: Cursor, compiler: Compiler, notes: Notes) -> Iterator[Source]:
    given, module = notes.evaluator.arguments_at(call), call.scope.module
    here = place(module.number, call.span[0])
    if compiler.form == "source":
        values = given.get(compiler.keyword, compiler.position)
        variants = [(_text(each.value, each.on), each.on) for each in values if each.value is not None]
    else:
        variants = [(_wrapped(compiler.form, given, here), notes.platforms.all)]
    chosen = [each for each in variants if each[1] & notes.platforms.amd] or variants[:1]
    if chosen[limits.MAX_STRING_VARIANTS :]:
        chosen[limits.MAX_STRING_VARIANTS :] = [(Text(hole(f"more than {limits.MAX_STRING_VARIANTS} variants")), -1)]
    presence = notes.evaluator.presence(call)
    for text, on in chosen:
        if KERNEL.search(text) or "__device__" in text or (text.is_whole and text.strip()):
            launches = list(launchers(call, text, notes.evaluator))
            whole = joined([written_at(_defines(given), here), text, *launches])
            yield Source(
                whole, call, presence.within(notes.evaluator.only_on(on, "AMD GPUs get another source")), bool(launches)
            )
        elif (unknown := HOLE.search(text)) and not _READS_A_FILE.search(module.text):
            # A kernel that is only a gap, so that a source which is not known does not pass as clean.
            name = text_of(given.get("name", 1 if compiler.keyword == "code" else None), "")
            yield Source(
                written_at(f"__global__ void {_kernel_name(name)}() {{ {unknown[0]}; }}", here), call, presence
            )


def _kernel_name(given: str) -> str:
    return given if given.isidentifier() else "kernel"


def _text(value: object, on: int) -> Text:
    if isinstance(value, Items):
        parts = [text_of(only(item, on), "an item") for item in value.items] + [
            Text(hole("more items"))
        ] * value.is_open
        return joined(piece for part in parts for piece in (part, Text("\n")))
    return value if isinstance(value, Text) else Text(hole("the source"))


def _defines(given: Arguments) -> str:
    options = elements(given.get("options") + given.get("extra_cuda_cflags"))
    found = (_DEFINE.fullmatch(each.value) for each in options if isinstance(each.value, Text))
    return "".join(f"#define {each[1]} {each[2] or 1}\n" for each in found if each)


def _wrapped(form: str, given: Arguments, here: int) -> Text:
    """The kernel that a library writes around a few statements."""

    def argument(name: str, position: int | None = None) -> Text:
        values = given.get(name, position)
        return text_of(values, name) if values else Text("")

    body: list[str]
    if form == "pycuda":
        types, parameters, references = "", str(argument("arguments", 0)), ""
        name, body = argument("name", 2), [argument("operation", 1)]
    else:
        types, parameters, references = _cupy_parameters(f"{argument('in_params', 0)},{argument('out_params', 1)}")
        name, body = argument("name", 3), [argument("operation", 2)]
    if form == "reduction":
        name = argument("name", 6)
        body = ["float a = (", argument("map_expr", 2), "), b = a; a = (", argument("reduce_expr", 3), ");"]
        body.append(argument("post_map_expr", 4))
    head = (
        f"\n__global__ void {_kernel_name(name)}({parameters}, int size_) {{ "
        f"int i = blockIdx.x * blockDim.x + threadIdx.x; {references}\n"
    )
    parts = [types, argument("preamble"), head, *body, ";\n}\n"]
    return joined(part if isinstance(part, Text) else written_at(part, here) for part in parts)


def _cupy_parameters(written: str) -> tuple[str, str, str]:
    """The generic types, the kernel's parameters, and the references to one element of each."""
    matches = filter(None, map(_CUPY_PARAMETER.fullmatch, written.split(",")))
    typed = [(bool(each[1]), python_table().c_types.get(each[2], each[2]), each[3]) for each in matches]
    return (
        "".join(f"typedef float {kind}; " for kind in sorted({kind for _, kind, _ in typed if len(kind) == 1})),
        ", ".join(f"{kind}* {name}{'' if is_raw else '_'}" for is_raw, kind, name in typed) or "int unused_",
        "".join(f"{kind}& {name} = {name}_[i]; " for is_raw, kind, name in typed if not is_raw),
    )


def stray_sources(module: Module, known: Sequence[Source], notes: Notes) -> Iterator[Source]:
    """Kernels in strings that reach no known compiler, such as those that a project's own wrapper compiles."""
    taken = {where for source in known for where in _kernel_places(source.text)}
    tried: set[ast.AST] = set()
    for found in _GLOBAL.finditer(module.text):
        site = None if place(module.number, found.start()) in taken else module.site_at(found.start())
        is_docstring = site and isinstance(site.statement, ast.Expr) and len(site.path) == 1
        if site and isinstance(site.node, ast.Constant | ast.JoinedStr) and not is_docstring:
            for text in list(_grown(site, notes))[-1:] if site.node not in tried else ():
                taken.update(_kernel_places(text))
                yield Source(text, site, notes.evaluator.presence(site))
            tried.add(site.node)


def _kernel_places(text: Text) -> Iterator[int]:
    return (text.places[found.start()] for found in _GLOBAL.finditer(text))


def _grown(literal: Cursor, notes: Notes) -> Iterator[Text]:
    """What a string becomes where it is joined or filled in."""
    sites = [literal]
    for name in filter(None, map(name_of, targets_of(literal.statement))):
        within = literal.scope if literal.scope.is_function else None
        sites += (x for x in literal.scope.module.mentions(name, within) if x.statement is not literal.statement)
    for site in (each for start in sites[: limits.MAX_PYTHON_CALLERS] for each in start.outward()):
        yield from (
            x.value for x in notes.evaluator.value_at(site) if isinstance(x.value, Text) and KERNEL.search(x.value)
        )


def as_embedded(source: Source, notes: Notes) -> Embedded:
    host, modules = source.site.scope.module, notes.evaluator.project.modules
    is_guarded = not source.presence.on & notes.platforms.amd
    embedded = Embedded(host=host.path, guard=(source.presence.guard or "behind a guard") * is_guarded)
    embedded.is_launched_by_host = source.is_launched
    text, last = source.text, place(host.number, source.site.span[0])
    places = [(last := last if each == NOWHERE else each) for each in text.places]

    def add(start: int, end: int) -> None:
        for _, run in groupby(range(start, end), key=lambda index: places[index] - index):
            indices = list(run)
            number, offset = file_and_offset(places[indices[0]])
            embedded.add(text[indices[0] : indices[-1] + 1], modules[number].path, offset)

    number, offset = file_and_offset(places[0])
    # Messages name lines, which are then those of the host for a string that is written in one piece.
    embedded.add("\n" * (modules[number].line_of(offset) - 1), modules[number].path, offset, advances=False)
    copied = 0
    for found in HOLE.finditer(text):
        add(copied, found.start())
        number, offset = file_and_offset(places[found.start()])
        embedded.add_hole(found[1], modules[number].path, offset)
        copied = found.end()
    add(copied, len(text))
    return embedded
