"""The output formats. A format's module is imported only when it is asked for."""

from __future__ import annotations

from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING

from wavescope.errors import WavescopeError
from wavescope.report.terminal import Terminal

if TYPE_CHECKING:
    from collections.abc import Iterable

    from wavescope.model import Audit, Confidence

FORMATS = ("text", "json", "html", "sarif", "github", "gitlab", "markdown", "csv")


@dataclass(frozen=True, kw_only=True)
class RenderOptions:
    min_confidence: Confidence = "medium"  # JSON holds every finding regardless
    excerpts: bool = True
    show_all: bool = False  # text: every finding, however many
    terminal: Terminal = field(default_factory=Terminal)


def render(audit: Audit, format: str = "text", options: RenderOptions | None = None) -> str:
    return "".join(render_in_parts(audit, format, options))


def render_in_parts(audit: Audit, format: str = "text", options: RenderOptions | None = None) -> Iterable[str]:
    if format not in FORMATS:
        raise WavescopeError(f"unknown format {format!r}; known formats: {', '.join(FORMATS)}")
    options = options or RenderOptions()
    if not options.excerpts and format != "html":  # which does this itself, and says so on the page
        from wavescope.report.html.redaction import without_source

        audit = without_source(audit)
    if format == "json":
        from wavescope.report.json import json_in_parts

        return json_in_parts(audit)
    renderer = getattr(import_module(f"{__package__}.{format}"), f"render_{format}")
    return [renderer(audit, **_arguments(format, options))]


def _arguments(format: str, options: RenderOptions) -> dict[str, object]:
    arguments: dict[str, object] = {"min_confidence": options.min_confidence}
    if format == "html":
        arguments["excerpts"] = options.excerpts
    if format == "text":
        arguments |= {"show_all": options.show_all, "terminal": options.terminal}
    return arguments
