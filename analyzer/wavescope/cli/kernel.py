"""`wavescope kernel`."""

from pathlib import Path

import click

from wavescope.cli import options
from wavescope.cli.outputs import check_outputs, tell_unread, tell_warnings, tell_written
from wavescope.cli.progress import progress_bar
from wavescope.cli.streams import terminal_for, write_result
from wavescope.model import Confidence


@click.command("kernel")
@click.argument("name")
@click.argument("path", type=options.PATH, default=".")
@options.format_option(["text", "markdown", "json"])
@options.output_option
@options.min_confidence_option
@options.whole_tree_options
def command(
    name: str,
    path: Path,
    format: str,
    output: Path | None,
    min_confidence: Confidence | None,
    analysis: options.Analysis,
) -> None:
    """Give the porting brief of the kernel NAME in PATH (default: .).

    The brief has its launchers, its call tree, every line to edit with its fix, the targets' facts and what to test.
    NAME may have a namespace, or be an id from the JSON or CSV format.
    """
    from msgspec.structs import replace

    from wavescope.pipeline import run_audit
    from wavescope.report.brief import briefs_for, render_briefs

    config = analysis.load(path, min_confidence=min_confidence)
    check_outputs(output, reading=path)
    with progress_bar() as progress:
        audit = run_audit(path, replace(config.settings, entries=()), progress)
    briefs = briefs_for(name, audit, config.min_confidence)
    write_result(render_briefs(briefs, format, terminal_for(output)), output, for_people=format == "text")
    tell_unread(audit)
    tell_warnings(audit)
    tell_written(output)
