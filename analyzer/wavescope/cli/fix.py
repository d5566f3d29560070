"""`wavescope fix`."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wavescope.cli import options
from wavescope.cli.outputs import tell_unread, tell_warnings
from wavescope.cli.progress import progress_bar
from wavescope.cli.streams import is_terminal, tell, terminal_for, write_bytes, write_remarks, write_result
from wavescope.errors import WavescopeError

if TYPE_CHECKING:
    from wavescope.model.repair import Repair

_STYLES = {"+": "good", "-": "error", "@": "code", "d": "strong"}


@click.command("fix")
@click.argument("path", type=options.PATH, default=".")
@click.option("--write", is_flag=True, help="Change the files instead of printing a patch.")
@click.option("--select", multiple=True, metavar="RULE", help="Only this rule or category. Repeatable.")
@options.analysis_options
def command(path: Path, write: bool, select: tuple[str, ...], analysis: options.Analysis) -> None:
    """Make the mechanical edits of the port in PATH (default: .), as a patch for `git apply`.

    The result is still CUDA, and NVIDIA's build compiles the same code as before. What was mended, what is left and
    why goes to stderr.
    """
    from wavescope.fixes.writing import write_all
    from wavescope.pipeline.repair import repair
    from wavescope.report.text.repair import render_repair

    rules, config = _selected(select), analysis.load(path)
    with progress_bar() as progress:
        result = repair(path, config.settings, rules, progress)
    if write:
        write_all(Path(result.root), result.changes)
    else:
        _print_patch(result)
    tell_unread(result.before)
    tell_warnings(result.before)
    write_remarks(lambda terminal: render_repair(result, terminal, write))
    if result.changes and not write:
        apply = f"git -C {shlex.quote(result.root)} apply"
        tell(f"to make these changes, run again with --write, or give the patch to `{apply}`")


def _selected(selectors: Iterable[str]) -> set[str]:
    from wavescope.triage.selectors import selected_rules, unknown_rule

    rules: set[str] = set()
    for selector in [word for each in selectors for word in each.split(",")] or ["all"]:
        if (found := selected_rules(selector)) is None:
            raise WavescopeError(f"--select: {unknown_rule(selector)}")
        rules.update(found)
    return rules


def _print_patch(result: Repair) -> None:
    """A terminal gets it as text, so that no source can send it commands; all else gets the exact bytes."""
    from wavescope.report.patch import unified_patch

    lines = unified_patch(result.changes, result.before.scope.subfolder)
    if is_terminal(sys.stdout):
        paint = terminal_for().paint
        texts = (line.decode(errors="replace").rstrip("\r\n").expandtabs(4) for line in lines)
        write_result(f"{paint(text, _STYLES.get(text[:1], ''))}\n" for text in texts)
    else:
        write_bytes(lines)
