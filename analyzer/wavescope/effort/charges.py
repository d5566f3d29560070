"""Turns findings into charges: which lines change, and what each costs."""

from collections.abc import Iterable
from functools import cache

from wavescope.effort.hidden import HiddenWork
from wavescope.effort.ledger import Cause, Goal, Ledger, Place
from wavescope.effort.optional import Optional
from wavescope.effort.redesign import Redesigns
from wavescope.effort.waiting import Kernels, Waiting, places_to_edit, site_of
from wavescope.effort.width import WidthLines
from wavescope.knowledge.effort import EffortModel, Weight
from wavescope.knowledge.rules import load_rule
from wavescope.model import Finding, Impact, Location
from wavescope.program import Node, Program, Site

_GOALS: dict[Impact, Goal] = {
    "build-error": "build",
    "runtime-error": "correct",
    "wrong-result": "correct",
    "performance": "fast",
}
_FURTHER_LINE = Weight(lines=1.0)
_ENABLING = Cause("The AMD build leaves the kernel's code out", "enabling", "arch", "build", "mechanical")

_Edit = tuple[Location, Site | None, Kernels]


class Charges:
    """Fills a ledger for one target. `kernels` are those that the audit covers."""

    def __init__(self, program: Program, model: EffortModel, target: str, kernels: Kernels, optional: Optional) -> None:
        self._program = program
        self._model = model
        self._target = target
        self._covered = cache(kernels.intersection)  # so that many lines share one set
        self._optional = optional
        self.ledger = Ledger(model.redesign)

    def add_open(self, findings: Iterable[Finding], waiting: Waiting, width: WidthLines | None = None) -> None:
        redesigns = Redesigns(waiting)
        for finding in findings:
            named = self._covered(frozenset(finding.kernels))
            places = places_to_edit(finding)
            sites = [site_of(place, self._program) for place in places]
            kernels = [self._covered(waiting.for_edit(site, finding, named)) for site in sites]
            if forgotten := named.difference(*kernels):  # no kernel that a finding names may come out ready
                kernels[0] |= forgotten
            weight, cause = self._price(finding)
            holders: dict[tuple[Node | None, Cause, Kernels], None] = {}
            for place, site, through in zip(places, sites, kernels, strict=True):
                here = cause._replace(optional=self._optional.of_place(place.path, site))
                self._add(weight, here, (place, site, through), redesigns)
                holders[site.owner if site else None, here, through] = None
            if width and weight.touches_width:
                for holder, here, through in holders:
                    width.charge(self.ledger, holder, here, through, waiting)
        redesigns.charge(self.ledger)

    def add_hidden(self, guarded: Iterable[Finding], hidden: HiddenWork, waiting: Waiting) -> None:
        redesigns, optional = Redesigns(waiting), self._optional
        for finding in guarded:
            weight, cause = self._price(finding)
            for edit in self._hidden_edits(finding, hidden, waiting):
                reason = optional.of_hidden(edit[0].path)
                self._add(weight, cause._replace(optional=reason, fixable=False), edit, redesigns)
        redesigns.charge(self.ledger)
        weight = Weight(lines=self._model.enabling_lines)
        for kernel in hidden.to_enable:
            cause = _ENABLING._replace(optional=optional.of_hidden(kernel.file.path))
            self.ledger.edit(Place(kernel.file.path, kernel.line, kernel.id), weight, cause, frozenset([kernel.id]))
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
        topic = _topic(finding, rule.title)
        goal = _GOALS[finding.impact]
        cause = Cause(topic, _family(finding), finding.category, goal, work, finding.fingerprint, finding.fixable)
        weight = self._model.weight_of(finding, work)
        is_guarded = not weight.id and work in self._model.guarded.get(finding.category, ())
        return weight, cause._replace(needs_guard=is_guarded)

    def _add(self, weight: Weight, cause: Cause, edit: _Edit, redesigns: Redesigns) -> None:
        place, site, kernels = edit
        is_redone = cause.work == "rewrite" or (cause.work == "rework" and not weight.id)
        self.ledger.edit(Place(place.path, place.line, place.function), weight, cause, kernels)
        for line in range(place.line + 1, place.end_line + 1) if cause.category == "ptx" or is_redone else ():
            self.ledger.edit(Place(place.path, line, place.function), _FURTHER_LINE, cause, kernels)
        if cause.work == "rewrite" and site:
            redesigns.add(site, cause, kernels)


def _topic(finding: Finding, title: str) -> str:
    """The titles of some rules are too general to plan by."""
    if not finding.subject or finding.category not in ("ptx", "library"):
        return title
    return f"{finding.subject} (no drop-in)" if finding.rule == "library/no-drop-in" else f"{title} ({finding.subject})"


def _family(finding: Finding) -> str:
    if finding.category == "library":
        return f"{finding.rule} {finding.subject}"
    return finding.category if finding.category in ("warp", "ptx", "build") else finding.rule
