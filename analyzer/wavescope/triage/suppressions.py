"""Applies suppression comments, rule selection and per-path overrides to the findings."""

from wavescope.detectors import Context
from wavescope.discover.ignore import exclusions, is_ignored
from wavescope.knowledge.rules import load_rule
from wavescope.model import Finding, Location, severity_order
from wavescope.program import Program, Site
from wavescope.settings import Settings
from wavescope.triage.comments import Comments, Suppression, read_comments
from wavescope.triage.splitting import Cover, split


def apply_suppressions(findings: list[Finding], context: Context) -> tuple[list[Finding], list[str]]:
    """The findings, with those that are partly suppressed split in two; and warnings about the comments."""
    settings = context.settings
    comments = read_comments(context.program, context.tree)
    if comments.by_path or settings.ignored_rules or settings.overrides:
        covers = Covers(comments, settings)
        parts = (part for finding in findings for part in _parts(finding, covers, context.program))
        findings = sorted(parts, key=severity_order)
    unused = [
        f"{each.path}:{each.line}: unused suppression of {each.selector!r}; there is no such finding here"
        for suppressions in comments.by_path.values()
        for each in suppressions
        if not each.used and _could_apply(each, settings) and _covers_live_code(each, context)
    ]
    return findings, comments.warnings + unused


def _could_apply(suppression: Suppression, settings: Settings) -> bool:
    rules = map(load_rule, suppression.rules)
    return any(rule.holds_for(target, settings.rocm) for rule in rules for target in settings.targets)


def _covers_live_code(suppression: Suppression, context: Context) -> bool:
    """Values are not followed in code that no target's build sees, so a comment there may still be needed."""
    file = context.program.by_path.get(suppression.path)
    if file is None or not suppression.lines:
        return True
    start = file.line_starts[suppression.lines.stop - 1] - 2
    return any(context.program.is_live(Site(file, start, start + 1), target) for target in context.targets)


class Covers:
    def __init__(self, comments: Comments, settings: Settings) -> None:
        self._comments = comments
        self._ignored = dict.fromkeys(settings.ignored_rules, "the configuration switches this rule off")
        self._overrides = [(exclusions(override.paths), override) for override in settings.overrides]
        self._ignored_by_path: dict[str, dict[str, str]] = {}

    def at(self, rule: str, place: Location) -> Cover | None:
        suppressions = self.comments_at(rule, place)
        if suppressions:
            narrowest = min(suppressions, key=lambda each: (each.lines is None, len(each.lines or ())))
            return Cover(narrowest.reason, narrowest.lines is not None)
        reason = self._ignored_in(self._comments.written(place).path).get(rule)
        return Cover(reason, False) if reason else None

    def comments_at(self, rule: str, place: Location) -> list[Suppression]:
        return self._comments.at(rule, place)

    def _ignored_in(self, path: str) -> dict[str, str]:
        if path not in self._ignored_by_path:
            ignored = self._ignored
            for patterns, override in self._overrides:
                if is_ignored(patterns, path):
                    reason = "the configuration switches this rule off for this path"
                    ignored = ignored | dict.fromkeys(override.ignored_rules, reason)
                    ignored = {rule: why for rule, why in ignored.items() if rule not in override.enabled_rules}
            self._ignored_by_path[path] = ignored
        return self._ignored_by_path[path]


def _parts(finding: Finding, covers: Covers, program: Program) -> list[Finding]:
    cover_of = {id(place): cover for place in finding.locations if (cover := covers.at(finding.rule, place))}
    parts = list(split(finding, cover_of, program)) if cover_of else [finding]
    if parts[-1] is not finding:
        for place in finding.locations:
            for suppression in covers.comments_at(finding.rule, place):
                suppression.used = True
    return parts if finding.status == "open" else [finding]
