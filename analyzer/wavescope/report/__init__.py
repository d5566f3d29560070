"""Every output format. Each reads only the `Audit`."""

from wavescope.report.formats import FORMATS, RenderOptions, render, render_in_parts

__all__ = ["FORMATS", "RenderOptions", "render", "render_in_parts"]
