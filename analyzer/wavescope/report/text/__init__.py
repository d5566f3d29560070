"""The terminal format: findings as a compiler shows them, then a summary, which stays on screen."""

from wavescope.report.text.shown_findings import render_text

__all__ = ["render_text"]
