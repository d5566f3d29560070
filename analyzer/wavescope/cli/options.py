"""Options that several commands share.

`@analysis_options` hands a command one `analysis: Analysis` argument, and `@output_options` one `outputs: Outputs`.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wavescope.cli.outputs import Outputs
from wavescope.cli.streams import tell
from wavescope.model import CONFIDENCES, Rates
from wavescope.report import FORMATS

if TYPE_CHECKING:
    from wavescope.triage.config import Config

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

# Not checked by click: the code that opens a path knows better what is wrong with it.
PATH = click.Path(path_type=Path, readable=False)


def choice(values: Sequence[str]) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """The flags that decide an audit's result. An empty one leaves the choice to the configuration."""

    targets: tuple[str, ...] = ()
    rocm: str | None = None
    entries: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    undefines: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    rates: Rates | None = None
    config_file: Path | None = None
    jobs: int | None = None
    no_cache: bool = False

    def load(self, path: Path, **more_flags: Any) -> Config:
        """These flags, and any that set the gate or the baseline, over the configuration for `path`."""
        from wavescope.triage.config import load_settings

        return load_settings(path, self.config_file, **self.flags(path), **more_flags)

    def flags(self, *paths: Path) -> dict[str, Any]:
        """The keyword arguments of `load_settings`, for an audit of `paths`."""
        flags = {field.name: getattr(self, field.name) for field in fields(self)}
        del flags["config_file"], flags["no_cache"]
        flags["include_dirs"] = tuple(_include_dir(folder, paths) for folder in self.include_dirs)
        return flags | {"cache": not self.no_cache}


def _include_dir(folder: str, audited: Sequence[Path]) -> str:
    """As for a compiler, -I starts from the working directory; failing that, from the audited folder."""
    if os.path.isdir(folder):
        return os.path.abspath(folder)
    if not any(os.path.isdir((path.parent if os.path.isfile(path) else path) / folder) for path in audited):
        tell(f"-I {folder}: no such folder", "warning")
    return folder


def _parse_rates(_context: click.Context, _option: click.Parameter, text: str | None) -> Rates | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d{1,6}(?:\.\d{1,6})?)(?:-(\d{1,6}(?:\.\d{1,6})?))?", text.strip())
    slow, fast = (float(match[1]), float(match[2] or match[1])) if match else (0.0, 0.0)
    if not 0 < slow <= fast:
        raise click.BadParameter(f"{text!r} is not a rate above 0, like 30, or a rising range, like 20-45.")
    return Rates(slow_lines_per_day=slow, fast_lines_per_day=fast)


def _bundle(argument: str, shape: type[Any], *options: Decorator) -> Decorator:
    """Adds `options` to a command, and passes their values to it as one dataclass."""

    def decorate(function: Command) -> Command:
        @wraps(function)
        def run(**values: Any) -> Any:
            bundled = {field.name: values.pop(field.name) for field in fields(shape) if field.name in values}
            return function(**values, **{argument: shape(**bundled)})

        decorated: Command = run
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def _repeatable(*names: str, metavar: str, help: str) -> Decorator:
    return click.option(*names, multiple=True, metavar=metavar, help=f"{help} Repeatable.")


def format_option(formats: Sequence[str]) -> Decorator:
    names = ", ".join([f"{formats[0]} (default)", *formats[1:]])
    return click.option("--format", type=choice(formats), default=formats[0], metavar="FORMAT", help=f"{names}.")


_DEFAULT_RATES = f"{Rates().slow_lines_per_day:g}-{Rates().fast_lines_per_day:g}"

target_option = _repeatable(
    "--target", "targets", metavar="GPU", help="A gfx or product name; 'wavescope targets' lists them and the defaults."
)
rocm_option = click.option("--rocm", metavar="VERSION", help="The ROCm release to port to. Default: the newest known.")
output_option = click.option("--output", type=PATH, metavar="FILE", help="Write to this file instead of stdout.")
html_option = click.option("--html", type=PATH, metavar="FILE", help="Also write the HTML report.")
no_excerpts_option = click.option("--no-excerpts", is_flag=True, help="Leave source lines out, for a report to share.")
min_confidence_option = click.option(
    "--min-confidence",
    type=choice(CONFIDENCES),
    metavar="LEVEL",
    help="Hide less certain findings: high, medium (default) or low. JSON always holds them all.",
)

_TREE_OPTIONS = (
    _repeatable("-D", "defines", metavar="NAME[=VALUE]", help="A macro that the AMD build defines."),
    _repeatable("-U", "undefines", metavar="NAME", help="A macro that it does not define."),
    _repeatable("-I", "include_dirs", metavar="DIR", help="A folder to search for includes."),
    _repeatable("--exclude", "excludes", metavar="GLOB", help="Files to leave out, written as in .gitignore."),
    click.option(
        "--lines-per-day",
        "rates",
        callback=_parse_rates,
        metavar="SLOW-FAST",
        help=f"The pace that turns lines into days. Default: {_DEFAULT_RATES}.",
    ),
    click.option(
        "--config",
        "config_file",
        type=PATH,
        metavar="FILE",
        help="Default: the tree's wavescope.toml, or [tool.wavescope] in its pyproject.toml.",
    ),
    click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Worker processes. Default: one per core."),
    click.option("--no-cache", is_flag=True, help="Neither read nor write the cache."),
)
_entry_option = _repeatable(
    "--entry", "entries", metavar="NAME", help="Only what this function, kernel or PyTorch op reaches."
)

analysis_options = _bundle("analysis", Analysis, target_option, rocm_option, _entry_option, *_TREE_OPTIONS)
whole_tree_options = _bundle("analysis", Analysis, target_option, rocm_option, *_TREE_OPTIONS)  # without --entry
output_options = _bundle(
    "outputs",
    Outputs,
    format_option(FORMATS),
    output_option,
    html_option,
    click.option("--all", "show_all", is_flag=True, help="In text, show every finding and place, however many."),
    no_excerpts_option,
)
