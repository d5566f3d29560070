"""Pairs the faulty statements of two audits, across moves, renames and small edits.

Findings are not paired: they group statements by root cause, and a group's members and primary location come and go.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice

from wavescope.model import Audit, Finding, Location
from wavescope.triage.fingerprints import function_name

_TOKEN = re.compile(r"\w+|\S")
_COMMENT = re.compile(r"//.*|/\*.*?(?:\*/|$)")
_LAYOUT = re.compile(r'[\s{}"\\]')  # formatters add braces, break strings and continue macros
_NAMED_NUMBER = re.compile(r"(?:# define \w+|[\w :]+ =)(?: (?:\d\w*|[-+*/<>~()]))+(?: ;)?")  # of spaced tokens
_OPENING_CHARACTERS = 24  # enough to recognise a piece of a line, wherever that line was wrapped
_MIN_LIKENESS = 0.6  # share of its tokens that an edited statement keeps
# One fault may show as any of these, depending on which of its effects is seen first.
_SIBLING_RULES = ("warp/mixed-width", "warp/cross-group", "warp/launch-mismatch", "warp/ballot-truncated")
_MAX_CANDIDATES = 20  # compared with one edited statement, which keeps the search linear


@dataclass(eq=False)
class Flagged:
    """A statement that one rule, or its siblings, object to, with every finding that lists it."""

    rule: str
    subject: str
    location: Location
    function: str
    statement: str
    findings: list[Finding] = field(default_factory=list)
    twin: "Flagged | None" = None  # the same statement in the other audit

    @property
    def path(self) -> str:
        return self.location.path

    @property
    def kernels(self) -> Hashable:
        """Its kernels' names, or only their number if they are many: they tell apart equal statements."""
        kernels = self.findings[0].kernels
        return len(kernels) if len(kernels) > _MAX_CANDIDATES else frozenset(map(function_name, kernels))

    @cached_property
    def tokens(self) -> list[str]:
        return _tokens(self.location)

    @cached_property
    def bare_line(self) -> str:
        return _LAYOUT.sub("", "".join(self.tokens))

    @property
    def live(self) -> bool:
        return any(is_live(finding) for finding in self.findings)


class FlaggedIndex:
    """The sites of one audit."""

    def __init__(self, audit: Audit) -> None:
        self._by_place: dict[Hashable, Flagged] = {}
        for finding in audit.findings:
            for location in fault_locations(finding):
                place = _place(finding, location)
                if place not in self._by_place:
                    identity = function_name(location.function), location.digest
                    self._by_place[place] = Flagged(rule_family(finding.rule), finding.subject, location, *identity)
                self._by_place[place].findings.append(finding)

    def at(self, finding: Finding, location: Location) -> Flagged:
        return self._by_place[_place(finding, location)]

    def in_source_order(self) -> list[Flagged]:
        return sorted(self._by_place.values(), key=lambda site: (site.path, site.location.line, site.location.column))


def rule_family(rule: str) -> str:
    return _SIBLING_RULES[0] if rule in _SIBLING_RULES else rule


def is_live(finding: Finding) -> bool:
    """Whether it is a problem still to be solved, be it new or known."""
    return finding.status in ("open", "baselined")


def fault_locations(finding: Finding) -> list[Location]:
    """The places that are at fault, as opposed to those that explain why."""
    return [location for location in finding.locations if location.role != "evidence"] or finding.locations[:1]


def names_a_number(location: Location) -> bool:
    """Whether the line is a definition such as `#define LANES 32`, which is at fault only through its users."""
    return bool(_NAMED_NUMBER.fullmatch(" ".join(_tokens(location))))


def _tokens(location: Location) -> list[str]:
    return _TOKEN.findall(_COMMENT.sub("", location.excerpt))


def _place(finding: Finding, location: Location) -> Hashable:
    return rule_family(finding.rule), finding.subject, statement_place(location)


def statement_place(location: Location) -> Hashable:
    """The same for the locations of one statement, however many lines it is spread over."""
    return location.path, location.statement_line or location.line, location.digest


def pair_sites(current: list[Flagged], earlier: list[Flagged], functions_now: set[str]) -> None:
    """Set `twin` on both sides, surest evidence first. Among equals, the first of `current` are paired."""
    _pair(current, earlier, lambda site: (site.subject, site.path, site.function, site.statement, site.live))
    _pair(current, earlier, lambda site: (site.path, site.function, site.statement))
    all_earlier = earlier
    # What is left of the guarded and suppressed ones must not take the twin of a live one.
    current, earlier = ([site for site in sites if site.live and not site.twin] for sites in (current, earlier))
    _pair(current, earlier, lambda site: (site.subject, site.path, site.function), _most_alike)
    _pair(current, earlier, lambda site: (site.function, site.statement, site.kernels))  # its file was renamed
    _pair(current, earlier, lambda site: (site.function, site.statement))
    _pair(current, earlier, lambda site: (site.path, site.statement))  # its function was renamed, or split
    _pair(current, earlier, lambda site: site.statement)
    homeless = [site for site in earlier if site.location.function not in functions_now]
    _pair(current, homeless, lambda site: (site.subject, site.function), _most_alike)
    _pair(current, homeless, lambda site: (site.subject, site.path), _most_alike)
    _pair_split_lines(current, all_earlier)


def _pair_split_lines(current: list[Flagged], earlier: list[Flagged]) -> None:
    """A finding lists a line once, so a line that is split, such as a loop and its body, becomes several sites."""
    unclaimed: dict[Hashable, dict[Flagged, str]] = defaultdict(dict)  # the text of earlier lines, by today's function
    for old in earlier:
        if twin := old.twin:
            rest = old.bare_line.replace(twin.bare_line[:_OPENING_CHARACTERS], " ", 1)
            unclaimed[twin.rule, twin.subject, twin.path, twin.function][old] = rest
    for site in current:
        if site.twin or not (opening := site.bare_line[:_OPENING_CHARACTERS]):
            continue
        lines = unclaimed[site.rule, site.subject, site.path, site.function]
        for old, rest in lines.items():
            if opening in rest and old.twin and opening not in old.twin.bare_line:
                site.twin, lines[old] = old, rest.replace(opening, " ", 1)
                break


def _first(site: Flagged, candidates: deque[Flagged]) -> Flagged | None:
    return candidates[0]


def _most_alike(site: Flagged, candidates: deque[Flagged]) -> Flagged | None:
    best = max(islice(candidates, _MAX_CANDIDATES), key=lambda candidate: _likeness(site, candidate))
    return best if _likeness(site, best) >= _MIN_LIKENESS else None


def _likeness(one: Flagged, other: Flagged) -> float:
    shorter, longer = sorted((one.bare_line, other.bare_line), key=len)
    rewrapped = _MIN_LIKENESS if shorter and shorter in longer else 0
    return max(rewrapped, SequenceMatcher(None, one.tokens, other.tokens).ratio())


def _pair(
    current: Iterable[Flagged],
    earlier: Iterable[Flagged],
    key: Callable[[Flagged], Hashable],
    choose: Callable[[Flagged, deque[Flagged]], Flagged | None] = _first,
) -> None:
    unpaired: dict[Hashable, deque[Flagged]] = defaultdict(deque)
    for site in earlier:
        if not site.twin:
            unpaired[site.rule, key(site)].append(site)
    for site in current:
        candidates = None if site.twin else unpaired.get((site.rule, key(site)))
        if candidates and (twin := choose(site, candidates)):
            candidates.remove(twin)
            site.twin, twin.twin = twin, site
