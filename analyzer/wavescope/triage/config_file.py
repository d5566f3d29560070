"""Finds and reads `wavescope.toml`, or `[tool.wavescope]` in `pyproject.toml`."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from wavescope.decoding import read_text
from wavescope.errors import WavescopeError
from wavescope.model import Rates
from wavescope.triage.selectors import nearest

_PYPROJECT = "pyproject.toml"
_OUR_TABLE = re.compile(rb"tool\W+wavescope\b|^\s*wavescope\s*[.=]", re.IGNORECASE | re.MULTILINE)
_DEFAULT_RATES = Rates()


class RatesTable(Struct, rename="kebab"):
    slow_lines_per_day: float = _DEFAULT_RATES.slow_lines_per_day
    fast_lines_per_day: float = _DEFAULT_RATES.fast_lines_per_day


class OverrideTable(Struct):
    paths: list[str]
    ignore: list[str] = []
    enable: list[str] = []


class ConfigFile(Struct, rename="kebab"):
    """The keys as users write them. docs/configuration.md describes each."""

    targets: list[str] = []
    rocm: str | int | None = None
    defines: list[str] = []
    undefines: list[str] = []
    include_dirs: list[str] = []
    exclude: list[str] = []
    entries: list[str] = []
    select: list[str] = msgspec.field(default_factory=lambda: ["all"])
    ignore: list[str] = []
    fail_on: str = "never"
    fail_on_unknown: bool = False
    min_confidence: str = "medium"
    baseline: str | None = None
    rates: RatesTable = msgspec.field(default_factory=RatesTable)
    api: dict[str, str] = {}
    overrides: list[OverrideTable] = []


def find_config(folder: Path) -> Path | None:
    """The nearest configuration in `folder` or above it, looking no further than the root of its repository."""
    for parent in (folder, *folder.parents):
        if own := _file_named(parent, "wavescope.toml"):
            return own
        pyproject = parent / _PYPROJECT
        if _mentions_our_table(pyproject) and _tool_table(_parse(pyproject), pyproject) is not None:
            return pyproject
        if os.path.exists(parent / ".git"):
            break
    return None


def read_config(path: Path) -> ConfigFile:
    document = _parse(path)
    table = _tool_table(document, path)
    if table is None and path.name == _PYPROJECT:
        raise WavescopeError(f"{path}: it has no [tool.wavescope] table")
    if table is None or (path.name != _PYPROJECT and len(document) > 1 and "project" not in document):
        table = document
    _check_keys(table, ConfigFile, path)
    if isinstance(table, dict):
        for symbol in _keys(table.get("api")):
            _check_not_misplaced(symbol, path, "api.")
        _check_keys(table.get("rates"), RatesTable, path, "rates.")
        for override in overrides if isinstance(overrides := table.get("overrides"), list) else ():
            _check_keys(override, OverrideTable, path, "overrides.")
    try:
        return msgspec.convert(table, ConfigFile, strict=False)
    except msgspec.ValidationError as error:
        raise WavescopeError(f"{path}: {str(error).replace('`$.', '`').replace('`object`', '`table`')}") from error


def _file_named(folder: Path, name: str) -> Path | None:
    """In any letter case, since a file that works on Windows and macOS must not be overlooked on Linux."""
    try:
        spellings = [entry for entry in os.listdir(folder) if entry.lower() == name]
    except OSError:
        spellings = [name]
    return next((folder / entry for entry in sorted(spellings, reverse=True) if os.path.isfile(folder / entry)), None)


def _mentions_our_table(pyproject: Path) -> bool:
    """A `pyproject.toml` that is none of our business may be unreadable or invalid without stopping an audit."""
    try:
        return pyproject.is_file() and bool(_OUR_TABLE.search(pyproject.read_bytes().replace(b"\0", b"")))
    except OSError:
        return False


def _parse(path: Path) -> dict[str, Any]:
    try:
        # Floats stay text, so that `rocm = 7.10` is not read as 7.1.
        return tomllib.loads(read_text(path), parse_float=lambda text: text.replace("_", ""))
    except (ValueError, RecursionError) as error:
        raise WavescopeError(f"{path}: not valid TOML: {error}") from error


def _tool_table(document: dict[str, Any], path: Path) -> object:
    for section, tools in document.items():
        for name in _keys(tools) if section.lower() == "tool" else ():
            if (section, name) == ("tool", "wavescope"):
                return tools[name]
            if name.lower() == "wavescope":
                raise WavescopeError(f"{path}: write [{section}.{name}] as [tool.wavescope]")
    return None


def _check_keys(table: object, shape: type[Struct], path: Path, prefix: str = "") -> None:
    valid = shape.__struct_encode_fields__
    for key in _keys(table):
        if key not in valid:
            _check_not_misplaced(key, path, prefix)
            raise WavescopeError(
                f"{path}: unknown key {prefix + key!r}; the nearest is {prefix + nearest(key, valid)!r}"
            )


def _check_not_misplaced(key: str, path: Path, prefix: str) -> None:
    """A key added at the end of the file lands in the last table."""
    if key in ConfigFile.__struct_encode_fields__:
        raise WavescopeError(f"{path}: unknown key {prefix + key!r}; {key!r} belongs above the first sub-table")


def _keys(table: object) -> list[str]:
    return list(table) if isinstance(table, dict) else []
