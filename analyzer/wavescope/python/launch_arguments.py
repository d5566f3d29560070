"""Looks at the options of Triton's launches, autotune configurations and heuristics."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from wavescope.knowledge.python import python_table
from wavescope.python.modules import Cursor, Scope
from wavescope.python.notes import Notes, key_of, keyword_or_call, place_of
from wavescope.python.schema import Doubt, UseKind
from wavescope.python.usage import Presence
from wavescope.python.values import Alternative, Entries, Lazy, Mark, Origin, Unknown, Values, only, sequence, where
from wavescope.syntax.text import Span

_SAFE_WARPS = 16  # on every target


def observe_launch(call: Cursor, kernels: list[Scope], notes: Notes) -> None:
    if kernels and not any(notes.kernels.functions[each].language.has_options for each in kernels):
        return
    given = notes.evaluator.arguments_at(call)
    if not notes.evaluator.home(call.scope.module).on & notes.platforms.amd:
        given = replace(given, spread=())  # dear to follow, and only NVIDIA GPUs come here
    for name in ("num_warps", "num_ctas", *python_table().nvidia_options):
        takers = [each for each in kernels if name not in each.parameter_names]
        if name in ("num_warps", "num_ctas") or takers:
            values = given.get(name) if name in given.keywords else tuple(_spread(given.spread, name))
            if values:
                _option(name, values, keyword_or_call(call, name), takers or kernels, notes)


def _spread(spreads: Sequence[Lazy], name: str) -> Iterator[Alternative]:
    """Only what is known to be there."""
    for spread in spreads:
        for value, on, *_ in spread():
            yield from only(value.entries.get(name, ()), on) if isinstance(value, Entries) else ()


def _option(name: str, values: Values, site: Cursor, kernels: list[Scope], notes: Notes) -> None:
    def add(kind: UseKind, value: Alternative, number: int = 0) -> None:
        is_tuning = site not in notes.kernels.launches and site.up not in notes.kernels.launches
        presence = notes.evaluator.runs(kernels[0]) if is_tuning else notes.evaluator.presence(site)
        presence = presence.within(notes.evaluator.only_on(value.on, "AMD GPUs get another value here"))
        if len(kernels) == 1:  # `(fast if on_nvidia else plain)[grid](...)` has two
            presence = presence.within(
                notes.evaluator.only_on(_launched(kernels[0], site, notes), "AMD GPUs get another kernel")
            )
        places = _places(value.origin if kind != "option" or not isinstance(site.node, ast.keyword) else None, site)
        use = notes.add(kind, name, places, presence, {each: _launched(each, site, notes) for each in kernels})
        use.number, use.is_likely = number, value.mark is Mark.NONE

    if name not in ("num_warps", "num_ctas"):
        add("option", values[0]._replace(on=where(values), mark=Mark.NONE))
        return
    for each in only(values, notes.platforms.amd):
        if type(each.value) is int and each.value > (_SAFE_WARPS if name == "num_warps" else 1):
            add("warps" if name == "num_warps" else "clusters", each, each.value)
        elif name == "num_warps" and isinstance(each.value, Unknown) and each.mark is Mark.PER_WARP:
            add("derived-warps", each)
        elif each.mark is Mark.CUT:
            for kernel in kernels:
                notes.doubts.append(Doubt("budget", key_of(kernel), f"a launch's `{name}` is too involved to follow"))


def _launched(kernel: Scope, site: Cursor, notes: Notes) -> int:
    return notes.kernels.chosen.get((site.statement, kernel), notes.platforms.all)


def _places(origin: Origin | None, site: Cursor) -> list[Span]:
    """The value comes first, since one edit there mends every launch that takes it."""
    if origin is None:
        return [place_of(site)]
    start, end = origin.module.span(origin.node)
    if origin.module is site.scope.module and site.span[0] <= start and end <= site.span[1]:
        return [place_of(origin), place_of(site, "use")]
    return [place_of(origin), place_of(site, "use", "used here")]


def observe_tuning(kernel: Scope, notes: Notes) -> None:
    evaluator = notes.evaluator
    for site, configs in evaluator.tuning(kernel, "autotune", "configs"):
        _fewest_warps(site, configs, kernel, notes)
    for site, _ in evaluator.tuning(kernel, "heuristics", "values"):
        if "num_warps" in kernel.module.source(site.node):
            _option("num_warps", evaluator.tuned(kernel, "num_warps"), site, [kernel], notes)
    for site in [each for each, _ in evaluator.tuning(kernel, "autotune", "configs")][:1]:
        for name in ("num_ctas", *python_table().nvidia_options):
            values = tuple(each for each in evaluator.tuned(kernel, name) if each.value is not None)
            if values and (name == "num_ctas" or name not in kernel.parameter_names):
                _option(name, values, site, [kernel], notes)


def _fewest_warps(decorator: Cursor, configs: Values, kernel: Scope, notes: Notes) -> None:
    """The autotuner passes over a configuration that is too large, so it fails only if all are."""
    for bits in notes.platforms.targets.values():
        for choice in only(configs, bits):
            listed = sequence((choice,))
            counts = [count for item in listed.items for config in item for count in _warps(config, bits)]
            large = [(each.value, each) for each in counts if type(each.value) is int and each.value > _SAFE_WARPS]
            if counts and len(large) == len(counts) and not listed.is_open:
                origins = (x.origin for x in (*counts, *(config for item in listed.items for config in item)))
                places = [*(place_of(each) for each in origins if each), place_of(decorator, "use", "tuned here")]
                presence = notes.evaluator.runs(kernel).within(Presence(choice.on))
                notes.add("tuned-warps", "num_warps", places, presence, {kernel: bits}).number = min(
                    n for n, _ in large
                )


def _warps(config: Alternative, bits: int) -> Values:
    entries = config.value.entries if isinstance(config.value, Entries) else {}
    return only(entries.get("num_warps", ()), bits) or (Alternative(Unknown.OPAQUE),)
