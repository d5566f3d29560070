"""`--entry`: limits an audit to what some functions, kernels or PyTorch ops reach."""

from wavescope.pipeline.entry.lookup import resolve_entries
from wavescope.pipeline.entry.reach import Reach
from wavescope.pipeline.entry.untied import check_entries

__all__ = ["Reach", "check_entries", "resolve_entries"]
