"""Plans the fixes in every audit, so that each finding can say whether it is fixable. Nothing is audited twice here."""

from wavescope.detectors import Context
from wavescope.fixes.fix import Request
from wavescope.fixes.marking import mark_fixable
from wavescope.fixes.patch_plan import Plan
from wavescope.fixes.sources import Sources
from wavescope.model import Finding
from wavescope.pipeline.entry import Reach
from wavescope.triage.comments import read_comments
from wavescope.triage.suppressions import Covers


def plan_fixes(findings: list[Finding], context: Context, reach: Reach | None) -> Plan:
    plan = Plan(
        Request(
            context=context,
            findings=findings,
            sources=Sources(context.tree),
            is_suppressed=Covers(read_comments(context.program, context.tree), context.settings).at,
            in_scope=reach.holds if reach else lambda _: True,
        )
    )
    mark_fixable(plan)
    return plan
