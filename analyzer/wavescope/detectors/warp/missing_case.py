"""A dispatch that lacks the case that 64 lanes produce."""

from collections.abc import Iterator

import numpy as np

from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.interp.values import DATA, OPAQUE, Vector
from wavescope.lanes.inputs import CHOICES
from wavescope.lanes.marks import WIDTH
from wavescope.lanes.records import Run
from wavescope.syntax import ir

RULE = "warp/missing-case"


@emulated(RULE)
def missing_case(case: Case) -> Iterator[Observation]:
    for survey in case.evidence.surveys if case.is_wave64 else ():
        if not survey.reference or not survey.run.is_finished:
            continue
        has_fewer = _launches_by_choice(survey.run) < _launches_by_choice(survey.reference)
        for launch in survey.reference.launches:
            choosers = [
                at for at, tags in launch.guards if tags & WIDTH and not tags & (OPAQUE | DATA) and _picks_a_case(at)
            ]
            if (
                launch.is_speculative
                or not choosers
                or any((kind, choosers[0]) in survey.run.events for kind in ("stop", "gives-up"))
            ):
                continue
            if (launch.threads & has_fewer).any():
                subject = (
                    choosers[0] if type(choosers[0]) is ir.Switch else getattr(choosers[0], "condition", choosers[0])
                )
                sites = [
                    *case.at(subject, "edit", "has no case for what 64 lanes give"),
                    *case.at(launch.at, "evidence", "launched with 32 lanes"),
                ]
                message = "No case takes the value that 64 lanes give here, so nothing is launched"
                yield observe(RULE, case.cause(subject), message, sites, launch.kernel)


def _picks_a_case(branch: ir.Syntax) -> bool:
    test = branch.condition if type(branch) is ir.If else None
    is_equality = type(test) is ir.Binary and test.operator == "==" and "0" not in (test.left.text, test.right.text)
    return type(branch) is ir.Switch or is_equality


def _launches_by_choice(run: Run) -> Vector:
    return sum((each.threads for each in run.launches if not each.is_speculative), np.zeros(CHOICES, int))
