"""Looks at device code: what it calls from outside the tree, and with which arguments."""

import ast
import math
import re
from collections.abc import Iterator

from wavescope.knowledge.python import libdevice_table, python_table
from wavescope.python.kernels import DeviceFunction, written_sites
from wavescope.python.modules import Cursor, Module, Scope, name_of
from wavescope.python.notes import Notes, key_of, keyword_or_call, place_of
from wavescope.python.operators import NotPlain, as_text, plain, text_of
from wavescope.python.schema import Doubt
from wavescope.python.strings import HOLE, Text
from wavescope.python.usage import Presence
from wavescope.python.values import EVERYWHERE, Alternative, External, names_of
from wavescope.syntax.text import Span

_LIBDEVICE = re.compile(r"triton\.language\.extra\.(?:hip\.)?libdevice\.(\w+)")
_NVIDIA_SYMBOL = re.compile(r"__nv_\w+")
_NVIDIA_TYPE = "float8e4b15"
_LAYOUTS = ("BlockedLayout",)


def observe_function(function: DeviceFunction, notes: Notes) -> None:
    table, scope = python_table(), function.scope
    for written, values in function.foreign.items():
        names = names_of(values)
        last = names[0].rpartition(".")[2]
        if any(table.name_fact(name) or _is_missing(name) for name in names):
            for site in written_sites(scope, written):
                _names(site, notes)
        elif last == "inline_asm_elementwise" or (last == "dot" and _may_set_precision(scope)):
            for call in filter(None, map(Cursor.call, written_sites(scope, written))):
                (_precision if last == "dot" else _assembly)(call, notes)
        elif last == "extern_elementwise":
            for call in filter(None, map(Cursor.call, written_sites(scope, written))):
                for symbol in _NVIDIA_SYMBOL.findall(scope.module.source(call.node))[:1]:
                    notes.add_in_device_code("name", symbol, call, EVERYWHERE)
        elif reason := next(filter(None, map(table.unchecked_reason, names)), ""):
            for site in list(written_sites(scope, written))[:1]:
                notes.doubt("unreached", site, f"`{written}` {reason}")
        elif len(names) == len(values) and not any(map(table.is_known_on_device, names)):
            for call in list(filter(None, map(Cursor.call, written_sites(scope, written))))[:1]:
                reason = f"`{written}` is called, but is in neither the code that was read nor a known library"
                notes.doubt("unknown-call", call, reason)
    for site in scope.decorators if function.language.id == "tilelang" else ():
        _fixed_target(site, scope, notes)


def _is_missing(name: str) -> bool:
    return bool((found := _LIBDEVICE.fullmatch(name)) and found[1] in libdevice_table().nvidia_only)


def _names(site: Cursor, notes: Notes) -> None:
    for value, on, origin, _ in notes.evaluator.value_at(site):
        if isinstance(value, External) and (_is_missing(value.name) or python_table().name_fact(value.name)):
            is_import = origin and isinstance(origin.node, ast.alias) and origin.module is site.scope.module
            imports = [place_of(origin, label="imported here")] if origin and is_import else []
            kind = "libdevice" if _is_missing(value.name) else "name"
            notes.add_in_device_code(kind, value.name, site, notes.platforms.surely(on), *imports)  # type: ignore[arg-type]


def _assembly(call: Cursor, notes: Notes) -> None:
    given = notes.evaluator.arguments_at(call)
    for each in given.get("asm", 0):
        constraints = text_of(tuple(x for x in given.get("constraints", 1) if x.on & each.on), "")
        text = HOLE.sub("\0", as_text(each.value, ""))
        use = notes.add_in_device_code("assembly", text, call, each.on, *_written_elsewhere(each, call))
        use.detail = HOLE.sub("", constraints)


def _written_elsewhere(value: Alternative, call: Cursor) -> Iterator[Span]:
    if value.origin and value.origin.module is call.scope.module:
        start, end = value.origin.module.span(value.origin.node)
        is_inside = call.span[0] <= start and end <= call.span[1]
        yield place_of(value.origin, "use" if is_inside else "evidence", "" if is_inside else "written here")


def _may_set_precision(scope: Scope) -> bool:
    return any(word in scope.module.text for word in ("input_precision", "tf32"))


def _precision(call: Cursor, notes: Notes) -> None:
    site = keyword_or_call(call, "input_precision")
    for each in notes.evaluator.arguments_at(call).get("input_precision", 3):
        if (
            isinstance(each.value, Text)
            and each.value.lower() in python_table().precisions
            and each.on & notes.platforms.amd
        ):
            chosen = [place_of(each.origin, label="chosen here")] if each.origin else []
            notes.add_in_device_code("precision", each.value.lower(), site, each.on, *chosen)


def _fixed_target(decorator: Cursor, kernel: Scope, notes: Notes) -> None:
    for site in (decorator, *(kernel.parent.decorators if kernel.parent and kernel.parent.is_function else ())):
        for each in notes.evaluator.arguments_at(site).get("target") if isinstance(site.node, ast.Call) else ():
            if isinstance(each.value, Text) and each.value.startswith(("cuda", "cutedsl")):
                presence = notes.evaluator.runs(kernel).within(
                    notes.evaluator.only_on(each.on, "AMD GPUs get another target")
                )
                place = place_of(keyword_or_call(site, "target"))
                notes.add("name", "tilelang.jit.target", [place], presence, {kernel: presence.on})


def observe_module(module: Module, notes: Notes) -> None:
    """What breaks a module's kernels from outside their bodies."""
    kernels = [scope for scope, each in notes.kernels.functions.items() if scope.module is module and each.is_kernel]
    for site in (site for name in _LAYOUTS if name in module.text for site in module.mentions(name)):
        if call := site.call():
            _layout(call, kernels, notes)
    for site in module.mentions(_NVIDIA_TYPE):
        _handed_type(site, notes)
    for each in notes.evaluator.project.imports_of(module)[1] if "libdevice" in module.text else ():
        # Triton maps each such global to AMD's before it compiles any kernel of the module.
        if (
            _is_missing(each.name)
            and ".hip." not in each.name
            and (at := module.site_at(each.offset))
            and not at.scope.parent
        ):
            site = at
            presence = notes.evaluator.condition(site)
            running = {kernel: presence.on & notes.evaluator.runs(kernel).on for kernel in kernels}
            notes.add(
                "libdevice", each.name, [place_of(site)], presence.within(notes.evaluator.runs(module.top)), running
            ).detail = "import"


def observe_mlir_assembly(module: Module, notes: Notes) -> None:
    for call in filter(None, map(Cursor.call, module.mentions("inline_asm"))):
        given = notes.evaluator.usage.arguments_at(call)
        text = HOLE.sub("\0", text_of(given.get("asm_string", 2), ""))
        notes.add("mlir-assembly", text, [place_of(call)], notes.evaluator.usage.presence(call), {})


def _handed_type(site: Cursor, notes: Notes) -> None:
    """One that host code picks for a kernel."""
    is_host = site.scope not in notes.kernels.functions and isinstance(site.node, ast.Attribute)
    if is_host and not any(isinstance(each, ast.Compare | ast.Dict) for each in site.path):
        launched = dict.fromkeys(notes.kernels.launched_by(site.scope), EVERYWHERE)
        for name in names_of(notes.evaluator.value_at(site)):
            if python_table().name_fact(name):
                notes.add("name", name, [place_of(site)], notes.evaluator.presence(site), launched)


def _layout(call: Cursor, kernels: list[Scope], notes: Notes) -> None:
    for each in notes.evaluator.arguments_at(call).get("threads_per_warp", 1):
        for bits in notes.platforms.targets.values():
            try:
                lanes = math.prod(plain(each.value, bits)) if each.on & bits else 0
            except (NotPlain, TypeError):
                continue
            if lanes and call.scope in notes.kernels.functions:
                notes.add_in_device_code("layout", name_of(call.node), call, each.on & bits).number = lanes
            elif lanes:
                presence = notes.evaluator.presence(call).within(Presence(each.on & bits))
                notes.add(
                    "layout", name_of(call.node), [place_of(call)], presence, dict.fromkeys(kernels, bits)
                ).number = lanes


def observe_languages(notes: Notes) -> None:
    """One use for the functions of a file that are in a language which AMD lacks, and that run alike."""
    functions, evaluator = notes.kernels.functions, notes.evaluator
    presences: dict[Scope, Presence] = {}
    behind: dict[Scope, dict[Scope, int]] = {}
    for kernel in (scope for scope, each in functions.items() if each.is_kernel and not each.language.is_portable):
        runs = evaluator.runs(kernel)
        on = notes.platforms.surely(runs.on)
        if on != runs.on & notes.platforms.all and evaluator.project.has_amd_backend(kernel.module):
            on = notes.platforms.nvidia  # it is not portable either way, and such a project will have seen to a guard
        runs = runs._replace(on=on)
        for scope in notes.kernels.reached(kernel):
            earlier = presences.get(scope, runs)
            presences[scope] = Presence(earlier.on | runs.on, earlier.guard or runs.guard)
            behind.setdefault(scope, {})[kernel] = runs.on
    groups: dict[tuple[Module, str, int], list[Scope]] = {}
    for scope in sorted(presences, key=lambda each: (not functions[each].is_kernel, each.span)):
        groups.setdefault((scope.module, functions[scope].language.id, presences[scope].on), []).append(scope)
    for (_, language, _), scopes in groups.items():
        heads = [Span(each.module.path, each.span[0], key_of(each).end) for each in scopes]
        kernels = {kernel: on for each in scopes for kernel, on in behind[each].items()}
        use = notes.add("language", language, heads, presences[scopes[0]], kernels)
        use.number = sum(bool(functions[each].is_kernel) for each in scopes)


def observe_problems(function: DeviceFunction, notes: Notes) -> None:
    scope = function.scope
    if function.language.is_portable:
        _ = scope.body  # it must parse to be ready
    for start, problem in scope.module.problems.items():
        if not start or scope.span[0] <= start < scope.span[1]:
            notes.doubts.append(
                Doubt("syntax", key_of(scope), f"{f'`{scope.name}`' if start else 'its file'}: {problem}")
            )
