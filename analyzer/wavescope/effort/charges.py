"""Turns findings into charges: which lines change, and what each costs."""

from collections.abc import Iterable
from functools import cache

from wavescope.effort.hidden import HiddenWork
from wavescope.effort.ledger import Cause, Goal, Ledger
from wavescope.effort.redesign import Redesigns
from wavescope.effort.waiting import Kernels, Waiting, places_to_edit, site_of
from wavescope.effort.width import WidthLines
from wavescope.knowledge.effort import EffortModel, Weight
from wavescope.knowledge.rules import load_rule
from wavescope.model import Finding, Impact, Location
from wavescope.program import Program, Site

_GOALS: dict[Impact, Goal] = {
    "build-error": "build",
    "runtime-error": "correct",
    "wrong-result": "correct",
    "performance": "fast",
}
_FURTHER_LINE = Weight(lines=1.0)
_ENABLING = Cause("The AMD build leaves the kernel's code out", "arch", "build", "mechanical")

_Edit = tuple[Location, Site | None, Kernels]


class Charges:
    """Fills a ledger for one target. `kernels` are those that the audit covers."""

    def __init__(self, program: Program, model: EffortModel, target: str, kernels: Kernels) -> None:
        self._program = program
        self._model = model
        self._target = target
        self._covered = cache(kernels.intersection)  # so that many lines share one set
        self.ledger = Ledger(model.redesign_share)

    def add_open(self, findings: Iterable[Finding], waiting: Waiting, width: WidthLines | None = None) -> None:
        redesigns = Redesigns(waiting)
        for finding in findings:
            named = self._covered(frozenset(finding.kernels))
            places = places_to_edit(finding)
            sites = [site_of(place, self._program) for place in places]
            kernels = [self._covered(waiting.for_edit(site, finding, named)) for site in sites]
            if forgotten := named.difference(*kernels):  # no kernel that a finding names may come out ready
                kernels[0] |= forgotten
            edits = list(zip(places, sites, kernels, strict=True))
            weight, cause = self._price(finding)
            self._add(weight, cause, edits, redesigns)
            if width and weight.touches_width:
                for holder, through in dict.fromkeys((site.owner if site else None, each) for _, site, each in edits):
                    width.charge(self.ledger, holder, cause, through, waiting)
        redesigns.charge(self.ledger)

    def add_hidden(self, guarded: Iterable[Finding], hidden: HiddenWork, waiting: Waiting) -> None:
        redesigns = Redesigns(waiting)
        for finding in guarded:
            self._add(*self._price(finding), self._hidden_edits(finding, hidden, waiting), redesigns)
        redesigns.charge(self.ledger)
        weight = Weight(lines=self._model.enabling_lines)
        for kernel in hidden.to_enable:
            self.ledger.edit(kernel.file.path, kernel.line, kernel, weight, _ENABLING, frozenset([kernel.id]))
        self.ledger.share_fate(hidden.stand_ins)

    def _hidden_edits(self, finding: Finding, hidden: HiddenWork, waiting: Waiting) -> Iterable[_Edit]:
        named = hidden.unported.intersection(finding.kernels)
        for place in places_to_edit(finding):
            if site := site_of(place, self._program):
                kernels = hidden.unported & waiting.for_edit(site, finding, named)
                if (kernels or hidden.is_left_out(site.file)) and hidden.has_to_be_ported(site):
                    yield place, site, kernels

    def _price(self, finding: Finding) -> tuple[Weight, Cause]:
        rule = load_rule(finding.rule)
        work = finding.work.get(self._target, rule.work)
        weight = self._model.weight_of(finding, work)
        topic = f"{rule.title} ({finding.subject})" if _names_its_subject(finding) else rule.title
        return weight, Cause(topic, finding.category, _GOALS[finding.impact], work, finding.fingerprint)

    def _add(self, weight: Weight, cause: Cause, edits: Iterable[_Edit], redesigns: Redesigns) -> None:
        is_redone = cause.work == "rewrite" or (cause.work == "rework" and not weight.id)
        is_replaced_whole = cause.category == "ptx" or is_redone
        for place, site, kernels in edits:
            owner = self._program.nodes.get(place.function)
            self.ledger.edit(place.path, place.line, owner, weight, cause, kernels)
            for line in range(place.line + 1, place.end_line + 1) if is_replaced_whole else ():
                self.ledger.edit(place.path, line, owner, _FURTHER_LINE, cause, kernels)
            if site and cause.work == "rewrite":
                redesigns.add(site, cause, kernels)


def _names_its_subject(finding: Finding) -> bool:
    """The titles of these rules are too general to plan by."""
    return bool(finding.subject) and finding.category in ("ptx", "library")
