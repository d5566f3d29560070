"""The report of one audit."""

from collections import Counter

from wavescope.model import Audit, Confidence
from wavescope.report.html.differences import differences
from wavescope.report.html.links import project_name, source_links
from wavescope.report.html.payload import embedded_json
from wavescope.report.html.redaction import without_source
from wavescope.report.html.selections import MOST_GAPS, kernel_selections, place_selections
from wavescope.report.html.single_file import render_document
from wavescope.report.html.summary import summarise_target

_SCRIPTS = (
    *("dom", "original", "theme", "switch", "format", "data", "progress", "route", "whereabouts", "widgets", "source"),
    *("witness", "finding", "findings", "places", "kernels", "layout", "graph", "kernel"),
    *("whatif", "curve", "saving", "plan", "main"),
)


def render_html(audit: Audit, *, excerpts: bool = True, min_confidence: Confidence = "medium") -> str:
    """Findings less sure than `min_confidence` are not counted, and are listed only on request."""
    if not excerpts:
        audit = without_source(audit)
    targets = [summarise_target(audit, target, min_confidence) for target in audit.targets]
    kernel_sets, place_sets = kernel_selections(audit, targets), place_selections(audit)
    names = Counter(kernel.name for kernel in audit.kernels)
    return render_document(
        "report.html",
        _SCRIPTS,
        audit=audit,
        project=project_name(audit.scope),
        targets=targets,
        differences=differences(audit, targets),
        languages=dict(Counter(kernel.language for kernel in audit.kernels).most_common()),
        namesakes={name for name, count in names.items() if count > 1},
        kernel_sets=kernel_sets,
        place_sets=place_sets,
        most_gaps=MOST_GAPS,
        rates=audit.rates,
        repository=source_links(audit.scope),
        excerpts=excerpts,
        min_confidence=min_confidence,
        payload=embedded_json(audit, targets, kernel_sets, place_sets, min_confidence),
    )
