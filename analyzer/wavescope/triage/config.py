"""Merges the configuration file and the flags into the settings of one run."""

import math
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar, get_args

from msgspec import Struct
from msgspec.structs import replace

from wavescope.errors import WavescopeError
from wavescope.knowledge.rules import rule_ids
from wavescope.knowledge.targets import resolve_rocm, resolve_targets
from wavescope.model import CONFIDENCES, IMPACTS, ApiVerdict, Confidence, Impact, Rates
from wavescope.settings import Override, Settings
from wavescope.triage.config_file import ConfigFile, OverrideTable, RatesTable, find_config, read_config
from wavescope.triage.patterns import EVERYTHING, checked_patterns, rebase_patterns
from wavescope.triage.selectors import selected_rules, unknown_rule

Word = TypeVar("Word", bound=str)

_MACRO = re.compile(r"([A-Za-z_$][\w$]*)(?:\([^()]*\))?(?:=.*)?")


class Config(Struct, kw_only=True, frozen=True):
    settings: Settings
    fail_on: Impact | None = None
    fail_on_unknown: bool = False
    min_confidence: Confidence = "medium"
    baseline: Path | None = None
    source: Path | None = None  # the file that was read


def load_settings(
    audited_path: str | Path,
    config_file: str | Path | None = None,
    *,
    targets: Sequence[str] = (),
    rocm: str | None = None,
    defines: Sequence[str] = (),
    undefines: Sequence[str] = (),
    include_dirs: Sequence[str | Path] = (),
    excludes: Sequence[str] = (),
    entries: Sequence[str] = (),
    rates: Rates | None = None,
    jobs: int | None = None,
    cache: bool = True,
    fail_on: str | None = None,
    fail_on_unknown: bool | None = None,
    min_confidence: str | None = None,
    baseline: str | Path | None = None,
) -> Config:
    """A flag that is `None` or empty was not given. Macros, include folders and excludes add to the file's."""
    audited = Path(os.path.realpath(audited_path))
    folder = audited if os.path.isdir(audited) else audited.parent
    source = Path(config_file) if config_file else find_config(folder)
    config = _from_file(source, folder) if source else Config(settings=Settings())
    base = config.settings
    flagged_macros = {_macro_name(macro) for macro in (*defines, *undefines)}
    settings = replace(
        base,
        targets=resolve_targets(targets) if targets else base.targets,
        rocm=resolve_rocm(rocm) if rocm else base.rocm,
        defines=(*_without(base.defines, flagged_macros), *defines),
        undefines=(*_without(base.undefines, flagged_macros), *undefines),
        include_dirs=(*map(str, include_dirs), *base.include_dirs),
        excludes=(*base.excludes, *excludes),
        entries=tuple(entries) or base.entries,
        rates=rates or base.rates,
        jobs=jobs,
        cache=cache,
    )
    return Config(
        settings=settings,
        fail_on=_gate(fail_on) if fail_on else config.fail_on,
        fail_on_unknown=config.fail_on_unknown if fail_on_unknown is None else fail_on_unknown,
        min_confidence=_one_of(min_confidence or config.min_confidence, CONFIDENCES, "min-confidence"),
        baseline=Path(baseline) if baseline else config.baseline,
        source=source,
    )


def _from_file(source: Path, folder: Path) -> Config:
    file = read_config(source)
    try:
        return Config(
            settings=_settings(file, source.parent.resolve(), folder),
            fail_on=_gate(file.fail_on),
            fail_on_unknown=file.fail_on_unknown,
            min_confidence=_one_of(file.min_confidence, CONFIDENCES, "min-confidence"),
            baseline=source.parent / _portable(file.baseline) if file.baseline else None,
        )
    except WavescopeError as error:
        raise WavescopeError(f"{source}: {error}") from error


def _settings(file: ConfigFile, home: Path, folder: Path) -> Settings:
    subfolder = folder.relative_to(home).parts if folder.is_relative_to(home) else ()
    excludes = rebase_patterns(checked_patterns(file.exclude), subfolder)
    if not file.select:
        raise WavescopeError("select is empty, which would switch every rule off; leave it out to keep them all")
    kept = set(_rules(file.select)) - set(_rules(file.ignore))
    for macro in (*file.defines, *file.undefines):
        _macro_name(macro)
    return Settings(
        targets=resolve_targets(file.targets),
        rocm=resolve_rocm(None if file.rocm is None else str(file.rocm)),
        defines=tuple(file.defines),
        undefines=tuple(file.undefines),
        include_dirs=tuple(os.path.normpath(home / _portable(path)) for path in file.include_dirs),
        # Naming an excluded folder on the command line is a wish to audit it.
        excludes=tuple(pattern for pattern in excludes if not subfolder or pattern != EVERYTHING),
        entries=tuple(file.entries),
        ignored_rules=tuple(rule for rule in rule_ids() if rule not in kept),
        overrides=tuple(_override(table, subfolder) for table in file.overrides),
        rates=_rates(file.rates),
        api_verdicts={name: _one_of(word, get_args(ApiVerdict), f"api.{name}") for name, word in file.api.items()},
    )


def _override(table: OverrideTable, subfolder: Sequence[str]) -> Override:
    paths = rebase_patterns(checked_patterns(table.paths), subfolder)
    return Override(paths=paths, ignored_rules=_rules(table.ignore), enabled_rules=_rules(table.enable))


def _rules(selectors: Iterable[str]) -> tuple[str, ...]:
    ids: list[str] = []
    for selector in selectors:
        if (selected := selected_rules(selector)) is None:
            raise WavescopeError(unknown_rule(selector))
        ids += selected
    return tuple(ids)


def _rates(table: RatesTable) -> Rates:
    slow, fast = table.slow_lines_per_day, table.fast_lines_per_day
    if not 0 < slow <= fast < math.inf:
        raise WavescopeError(f"rates need 0 < slow-lines-per-day <= fast-lines-per-day, but are {slow:g} and {fast:g}")
    return Rates(slow_lines_per_day=slow, fast_lines_per_day=fast)


def _gate(word: str) -> Impact | None:
    chosen = _one_of(word, (*IMPACTS, "never"), "fail-on")
    return next((impact for impact in IMPACTS if impact == chosen), None)


def _one_of(word: str, choices: Sequence[Word], key: str) -> Word:
    for choice in choices:
        if choice == word.strip().lower():
            return choice
    raise WavescopeError(f"{key} cannot be {word!r}; choose from {', '.join(choices)}")


def _macro_name(macro: str) -> str:
    if not (match := _MACRO.fullmatch(macro)):
        raise WavescopeError(f"{macro!r} is not a macro; write NAME or NAME=VALUE")
    return match[1]


def _without(macros: Iterable[str], names: set[str]) -> list[str]:
    return [macro for macro in macros if _macro_name(macro) not in names]


def _portable(path: str) -> str:
    return path.replace("\\", "/")
