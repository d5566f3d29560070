"""Where a command's results go."""

from __future__ import annotations

import gc
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from wavescope.cli.streams import tell, terminal_for, write_result
from wavescope.errors import WavescopeError
from wavescope.report import RenderOptions, render, render_in_parts

if TYPE_CHECKING:
    from wavescope.model import Audit, Confidence

_LINES_WORTH_COLLECTING = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """The flags of `options.output_options`."""

    format: str
    output: Path | None
    html: Path | None
    no_excerpts: bool
    show_all: bool

    def check(self, reading: Path) -> None:
        check_outputs(self.output, self.html, reading=reading)

    def write(self, audit: Audit, min_confidence: Confidence) -> None:
        options = RenderOptions(
            min_confidence=min_confidence,
            excerpts=not self.no_excerpts,
            show_all=self.show_all,
            terminal=terminal_for(self.output),
        )
        if audit.coverage.lines > _LINES_WORTH_COLLECTING:
            gc.collect()  # the linked program is garbage by now, and rendering needs the room
        # The report comes first, so that trouble with stdout cannot cost it.
        if self.html:
            write_result(render(audit, "html", options), self.html)
        write_result(render_in_parts(audit, self.format, options), self.output, for_people=self.format == "text")
        if self.format == "csv":  # which has no summary
            tell_unread(audit)
        tell_warnings(audit)
        tell_written(self.output, self.html)


def tell_warnings(audit: Audit) -> None:
    for warning in audit.warnings:
        tell(warning, "warning")


def tell_unread(audit: Audit) -> None:
    from wavescope.report.unchecked import named_files, unread_files

    for title, notes in unread_files(audit):
        tell(f"{title.lower()}, {named_files(notes)}", "warning")


def tell_written(*outputs: Path | None) -> None:
    if files := [str(output) for output in outputs if output and output.is_file()]:
        tell(f"wrote {' and '.join(files)}")


def check_outputs(*outputs: Path | None, reading: Path | None = None) -> None:
    """Refuse, before the long work, outputs that cannot be written or that would overwrite something needed."""
    taken = {os.path.realpath(reading): "it is the input"} if reading else {}
    for output in filter(None, outputs):
        file = os.path.realpath(output)
        if os.path.isdir(output):
            raise WavescopeError(f"cannot write {output}: it is a folder")
        if os.path.exists(output) and not os.path.isfile(output):
            continue  # a device or a pipe
        if reason := taken.get(file) or _obstacle(file):
            raise WavescopeError(f"cannot write {output}: {reason}")
        taken[file] = "it is named for two outputs"


def _obstacle(file: str) -> str:
    import tempfile

    try:
        tempfile.TemporaryFile(dir=os.path.dirname(file)).close()
        os.stat(file)
    except FileNotFoundError:
        return "" if os.path.isdir(os.path.dirname(file)) else "its folder does not exist"
    except OSError as error:
        return error.strerror or str(error)
    return ""
