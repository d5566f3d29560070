"""What the builtins and the libraries that matter here return, on each platform."""

import ast
import math
import re
from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import Any

from wavescope.knowledge.python import python_table
from wavescope.knowledge.targets import Target
from wavescope.python.operators import NotPlain, as_text, compare, item_of, plain, text_of, truth
from wavescope.python.strings import BRACES, DOLLAR, JINJA, Text, dedented, filled, hole, joined, replaced
from wavescope.python.values import (
    EVERYWHERE,
    FREE,
    MOST_ITEMS,
    OPAQUE,
    Alternative,
    Arguments,
    Compiled,
    Entries,
    External,
    Items,
    Mark,
    Origin,
    Platforms,
    Template,
    Unknown,
    Values,
    combinations,
    derived,
    elements,
    flag,
    names_of,
    one,
    only,
    sequence,
    union,
    unknown_from,
    where,
)

_IDENTITY = External("builtins.identity")
_ARCHITECTURE = re.compile(r"gfx\d\w*|mi\d\w*")
_PURE: dict[str, Callable[..., Any]] = {
    "builtins.int": int,
    "builtins.float": float,
    "builtins.abs": abs,
    "builtins.len": len,
    "builtins.range": lambda *bounds: tuple(islice(range(*bounds), MOST_ITEMS + 1)),
    "math.ceil": math.ceil,
    "math.floor": math.floor,
    "math.log2": math.log2,
    "triton.cdiv": lambda size, step: -(-size // step),
    "triton.next_power_of_2": lambda size: 1 << (size - 1).bit_length(),
}
_PURE_METHODS = frozenset({"startswith", "endswith", "lower", "upper", "split", "partition", "isdigit", "bit_length"})
_CONFIG_FIELDS = ("num_warps", "num_stages", "num_ctas", "maxnreg")
_CAPABILITY_TESTS: dict[str, ast.cmpop] = {
    "has_device_capability": ast.GtE(),
    "is_device_capability": ast.Eq(),
    "is_device_capability_family": ast.Eq(),
}


def wrapped(value: object) -> object:
    if isinstance(value, tuple | list):
        return Items(tuple(one(wrapped(each)) for each in value[:MOST_ITEMS]), len(value) > MOST_ITEMS)
    return Text(value) if type(value) is str else value


class Library:
    def __init__(self, platforms: Platforms) -> None:
        self._platforms, self._table = platforms, python_table()

    def by_platform(self, on_nvidia: object, on_amd: Callable[[Target], object], mark: Mark = Mark.NONE) -> Values:
        found = [(on_nvidia, self._platforms.nvidia), *((on_amd(t), on) for t, on in self._platforms.targets.items())]
        return union(Alternative(wrapped(value), on, None, mark) for value, on in found)

    def external(self, name: str, origin: Origin | None = None) -> Values:
        match name:
            case "torch.version.hip" | "torch.utils.cpp_extension.ROCM_HOME":
                return self.by_platform(None, lambda _: hole("the ROCm version") + ".")
            case "torch.version.cuda" | "torch.utils.cpp_extension.CUDA_HOME":
                return self.by_platform(hole("the CUDA version") + ".", lambda _: None)
            case "typing.TYPE_CHECKING":
                return one(False)
        return one(External(self._table.canonical(name)), origin)

    def field(self, name: str) -> Values:
        """Of an object that is not known, by its name alone."""
        match name:
            case "is_cuda":  # of a tensor
                return one(True)
            case "gcnArchName":
                return self.by_platform(Unknown.FREE, lambda target: f"{target.id}:sramecc+:xnack-")
            case "warp_size" | "warpSize":
                return self.by_platform(32, lambda target: target.wave_size)
            case "compute_capability":
                return self._capability(lambda major, minor: f"{major}{minor}")
        return FREE if name in self._table.tensor_fields else ()

    def _capability(self, form: Callable[[int, int], object]) -> Values:
        return self.by_platform(Unknown.FREE, lambda target: form(*target.capability), Mark.CAPABILITY)

    def by_name(self, name: str, arguments: Arguments | None) -> Values:
        """What a function or a flag that could not be followed must mean, to judge by its name."""
        platforms, on = self._platforms, None
        if name.endswith(("get_device_capability", "get_compute_capability")):
            return self._capability(lambda *both: both)
        if name in _CAPABILITY_TESTS and arguments:
            return self._capability_test(name, arguments.get("capability", 0))
        match self._table.meaning_of(name):
            case "amd":
                on = platforms.amd
            case "nvidia":
                on = platforms.nvidia
            case "nvidia-feature":
                return flag(platforms.nvidia, EVERYWHERE)
            case "other":
                on = 0
            case "fnuz":
                on = platforms.those(lambda target: target.fp8 == "FNUZ")
            case "architecture" if found := _ARCHITECTURE.search(name.lower()):
                start = found[0].rstrip("x")
                on = platforms.those(
                    lambda target: any(each.startswith(start) for each in (target.id, *target.aliases))
                )
        return () if on is None else flag(on, ~on)

    def _capability_test(self, name: str, wanted: Values) -> Values:
        def form(major: int, minor: int) -> object:
            if any(isinstance(each.value, Items) for each in wanted):
                return major, minor
            return major * 10 + (0 if name.endswith("family") else minor)

        pairs = combinations([self._capability(form), wanted])
        return union(Alternative(compare(_CAPABILITY_TESTS[name], pair, on), on) for pair, on in pairs)

    def importable(self, name: str) -> tuple[int, int]:
        """Where importing a module from outside the tree may succeed, and where it may fail."""
        if self._table.package_of(name):
            return self._platforms.nvidia, EVERYWHERE
        return EVERYWHERE, 0 if name.partition(".")[0] in self._table.installed else EVERYWHERE

    def call(self, name: str, given: Arguments, origin: Origin) -> Values:
        first = given.positional[0] if given.positional else lambda: OPAQUE
        if name in self._table.transparent or name == _IDENTITY.name:
            return first() if given.positional else one(_IDENTITY)
        if name in self._table.decorator_factories:
            return one(_IDENTITY)
        if self._table.compiler_of(name):
            return one(Compiled(origin.node, text_of(given.get("name", 1), "")))
        if name in _PURE:
            parts = [each() for each in given.positional]
            return union(self._pure(name, chosen, on, origin) for chosen, on in combinations(parts))
        match name.removeprefix("builtins."):
            case "min" | "max":
                parts = [each() for each in given.positional]
                return _extreme(
                    name == "builtins.min", parts if parts[1:] else [*sequence(first()).items] or [OPAQUE], origin
                )
            case "str":
                return union(each._replace(value=as_text(each.value, "text")) for each in first())
            case "list" | "tuple" | "set" | "frozenset" | "sorted" | "reversed":
                return first() if given.positional else one(Items(()))
            case "any" | "all":
                return _quantified(name == "builtins.any", sequence(first()))
            case "dict":
                named = {key: value() for key, value in given.keywords.items()}
                return merged(
                    [
                        *([first()] if given.positional else []),
                        *(s() for s in given.spread),
                        one(Entries(dict(named.items()))),
                    ]
                )
            case "enumerate":
                items = sequence(first())
                return one(
                    Items(tuple(one(Items((one(n), each))) for n, each in enumerate(items.items)), items.is_open)
                )
            case "zip" | "itertools.product":
                lists = [sequence(each()) for each in given.positional]
                rows = list(islice((zip if name == "builtins.zip" else product)(*(x.items for x in lists)), MOST_ITEMS))
                is_open = any(each.is_open for each in lists) or len(rows) == MOST_ITEMS
                return one(Items(tuple(only(one(Items(row)), _shared(row)) for row in rows), is_open))
            case "typing.cast":
                return given.get("val", 1, OPAQUE)
            case "functools.partial":
                return first() if names_of(first()) else OPAQUE
            case "os.getenv" | "os.environ.get":
                return given.get("default", 1, one(None))  # as with a macro that nothing defines
            case "importlib.util.find_spec":
                outcomes = [self.importable(str(each.value)) for each in first() if isinstance(each.value, Text)]
                spec = one(Entries({"origin": OPAQUE}, True))
                return (
                    union(x for found, missing in outcomes for x in only(spec, found) + only(one(None), missing))
                    or OPAQUE
                )
            case "textwrap.dedent" | "inspect.cleandoc":
                return _each_text(first(), dedented)
            case "string.Template" | "jinja2.Template":
                return _each_text(first(), lambda text: Template(text, name == "jinja2.Template"))
            case "triton.Config":
                fields = {key: given.get(key, position) for position, key in enumerate(_CONFIG_FIELDS, 1)}
                options = Entries({key: value for key, value in fields.items() if value})
                return tuple(
                    each._replace(origin=origin) for each in merged([given.get("kwargs", 0, OPAQUE), one(options)])
                )
        return self._device_query(name) or (
            FREE if name.startswith(("torch.", "math.", "numpy.", "builtins.")) else OPAQUE
        )

    def _device_query(self, name: str) -> Values:
        if name.endswith((".get_device_properties", ".getDeviceProperties")):
            fields = {
                "major": self._capability(lambda major, _: major),
                "minor": self._capability(lambda _, minor: minor),
            }
            fields |= {key: self.field(key) for key in ("gcnArchName", "warp_size", "warpSize")}
            return one(Entries(dict(fields.items()), True))
        if name.endswith(".get_current_target"):
            backend = self.by_platform("cuda", lambda _: "hip")
            arch = self.by_platform(Unknown.FREE, lambda target: target.id)
            return one(Entries({"backend": backend, "arch": arch, "warp_size": self.field("warp_size")}, True))
        if name == "torch.cuda.get_device_name":
            return self.by_platform(Unknown.FREE, lambda target: f"AMD Instinct {target.product}")
        return (
            one(True) if name == "torch.cuda.is_available" else one(False) if name in self._table.other_devices else ()
        )

    def _pure(self, name: str, chosen: tuple[Alternative, ...], on: int, origin: Origin) -> Alternative:
        if name == "triton.cdiv" and chosen[1:] and isinstance(chosen[0].value, Unknown) and chosen[1].value == 32:
            return Alternative(chosen[0].value, on, origin, Mark.PER_WARP)
        if name == "builtins.len" and chosen and isinstance(items := chosen[0].value, Items) and not items.is_open:
            return Alternative(sum(bool(only(item, on)) for item in items.items), on, origin)
        return derived(_applied(_PURE[name], chosen, on), on, chosen, origin)

    def method(self, holder: Alternative, name: str, given: Arguments, origin: Origin) -> Values:
        """Of a value that is not the tree's own object."""
        value = holder.value

        def argument(key: str | int) -> Text:
            if isinstance(key, int):
                return text_of(given.get("", key), f"argument {key}")
            mapping = given.positional[0]() if isinstance(value, Template) and given.positional else ()
            return text_of(given.get(key) or union(x for each in mapping for x in item_of(each, key)), key)

        result: object
        match value, name:
            case Text(), "format":
                result = filled(value, BRACES, argument)
            case Template(text, is_jinja), _:
                result = filled(text, JINJA if is_jinja else DOLLAR, argument)
            case Text(), "replace":
                result = replaced(value, argument(0), argument(1))
            case Text(), "strip" | "lstrip" | "rstrip" | "encode" | "decode":
                result = value
            case Text(), "join":
                parts = sequence(given.get("", 0, OPAQUE))
                texts = [text_of(item, "an item") for item in parts.items] + [Text(hole("more items"))] * parts.is_open
                result = joined([piece for text in texts for piece in (value, text)][1:])
            case Compiled(call), "get_function":
                result = Compiled(call, argument(0))
            case Entries(), "get" | "pop":
                default = given.get("", 1, one(None))
                return union(x for key in given.get("", 0) for x in only(item_of(holder, key.value, default), key.on))
            case Entries(entries, is_open), "items" | "values":
                rows = (one(Items((one(key), each))) if name == "items" else each for key, each in entries.items())
                result = Items(tuple(rows), is_open)
            case Entries() | Items(), "copy" | "keys":
                result = value
            case Items(items), "to_int" if holder.mark is Mark.CAPABILITY:
                result = _applied(lambda major, minor: major * 10 + minor, tuple(item[0] for item in items), holder.on)
            case Text() | int(), _ if name in _PURE_METHODS:
                choices = combinations([(holder,), *(each() for each in given.positional)])
                apply = lambda first, *rest: getattr(first, name)(*rest)  # noqa: E731
                return union(derived(_applied(apply, chosen, on), on, chosen, origin) for chosen, on in choices)
            case _:
                return self._of_a_tensor(holder, name, given)
        return (holder._replace(value=result),)

    def _of_a_tensor(self, holder: Alternative, name: str, given: Arguments) -> Values:
        if name in ("to", "view", "type") and any(names_of(types := given.get("dtype", 0))):
            return only(self.tensor(types), holder.on)
        is_free = name in self._table.tensor_fields or holder.mark is Mark.OCP_TENSOR
        keeps = holder.mark is not Mark.OCP_TENSOR or name in self._table.views
        return (derived(Unknown.FREE if is_free else Unknown.OPAQUE, holder.on, [holder] * keeps),)

    def tensor(self, types: Values) -> Values:
        return union(
            Alternative(Unknown.FREE, each.on, each.origin, Mark.OCP_TENSOR)
            if isinstance(each.value, External) and each.value.name in self._table.ocp_types
            else Alternative(Unknown.FREE, each.on)
            for each in types
        )


def merged(parts: list[Values]) -> Values:
    """Dicts, the later ones winning."""
    found = one(Entries({}))
    for part in parts:
        found = union(_merged(combinations([found, part])))
    return found


def _merged(pairs: list[tuple[tuple[Alternative, ...], int]]) -> Iterator[Alternative]:
    for pair, on in pairs:
        first, second = (each.value if isinstance(each.value, Entries) else Entries({}, True) for each in pair)
        yield Alternative(Entries(first.entries | second.entries, first.is_open or second.is_open), on)


def _applied(function: Callable[..., Any], chosen: tuple[Alternative, ...], on: int) -> object:
    try:
        return wrapped(function(*(plain(each.value, on) for each in chosen)))
    except (NotPlain, ArithmeticError, AttributeError, TypeError, ValueError):
        return unknown_from(chosen)


def _each_text(values: Values, change: Callable[[Text], object]) -> Values:
    return tuple(each._replace(value=change(each.value)) if isinstance(each.value, Text) else each for each in values)


def _shared(row: tuple[Values, ...]) -> int:
    on = EVERYWHERE
    for each in row:
        on &= where(each)
    return on


def _extreme(is_least: bool, parts: list[Values], origin: Origin) -> Values:
    found = []
    for chosen, on in combinations(parts):
        numbers = [(each.value, each) for each in chosen if isinstance(each.value, int | float)]
        others = [each for each in chosen if not isinstance(each.value, int | float)]
        if numbers:
            best = (min if is_least else max)(numbers, key=lambda pair: pair[0])[1]._replace(on=on)
            found.append(best._replace(mark=Mark.LIMIT) if others and is_least else best)
        if others:
            unknown = derived(unknown_from(others), on, others)
            if is_least and numbers:
                unknown = unknown._replace(mark=Mark.LIMIT, origin=origin._replace(ceiling=min(n for n, _ in numbers)))
            found.append(unknown)
    return union(found)


def _quantified(is_any: bool, items: Items) -> Values:
    if items.is_open or any(truth(each.value) is None for each in elements(one(items))):
        return OPAQUE
    decided, undecided = 0, EVERYWHERE
    for item in items.items:
        decided |= where(each for each in item if truth(each.value) == is_any)
        undecided &= where(each for each in item if truth(each.value) != is_any) | ~where(item)
    return flag(decided, undecided) if is_any else flag(undecided, decided)
