"""What a fixer is given, and what it yields."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct

from wavescope.detectors.detection import DETECTORS, Context, Detection, Detector
from wavescope.fixes.sources import Sources
from wavescope.model import Finding, Location
from wavescope.program import Program, Site, SourceFile
from wavescope.syntax.words import identifiers


class Replacement(Struct, frozen=True):
    """Text in place of a range of a file. Line ends are `\\n`, whatever the file has."""

    file: SourceFile
    start: int
    end: int
    text: str

    @classmethod
    def of(cls, site: Site, text: str) -> "Replacement":
        return cls(site.file, site.start, site.end, text)

    @classmethod
    def before(cls, site: Site, text: str) -> "Replacement":
        return cls(site.file, site.start, site.start, text)

    @classmethod
    def after(cls, site: Site, text: str) -> "Replacement":
        return cls(site.file, site.end, site.end, text)

    @property
    def site(self) -> Site:
        return Site(self.file, self.start, self.end)


class Need(Struct, frozen=True):
    """A piece of the generated header, and a place that must see it."""

    piece: str
    site: Site


Part = Replacement | Need | str  # of the fix for one finding; a string says why some place of it is left


class Fix(Struct, kw_only=True, eq=False):
    """Edits that are made together or not at all."""

    findings: Sequence[Finding]  # a finding is mended once every fix that lists it is made
    replacements: Sequence[Replacement] = ()
    needs: Sequence[Need] = ()  # beside the pieces that the replacements name
    kernels: frozenset[str] = frozenset()  # ids of those whose meaning it could change from afar
    precaution: bool = False  # worth making without a finding: confining warps also mends what the audit misses
    obstacle: str = ""  # why it is not made

    @property
    def sites(self) -> list[Site]:
        return [*(each.site for each in self.replacements), *(each.site for each in self.needs)]


class Request(Struct, kw_only=True):
    context: Context
    findings: Sequence[Finding]  # of any status
    sources: Sources
    is_suppressed: Callable[[str, Location], object]  # for a rule at a place
    in_scope: Callable[[Site], bool]
    _detections: dict[Detector, list[Detection]] = {}

    @property
    def program(self) -> Program:
        return self.context.program

    def open(self, *rules: str) -> Iterator[Finding]:
        """The findings to mend whose rule starts with one of these. A doubtful one is no reason to edit."""
        for finding in self.findings:
            if finding.status == "open" and finding.confidence != "low" and finding.rule.startswith(rules):
                yield finding

    def sites(self, finding: Finding, *roles: str) -> list[Site]:
        """Those in source files; without `roles`, the places to edit."""
        return [
            Site(
                file,
                file.line_starts[place.line - 1] + place.column - 1,
                file.line_starts[place.end_line - 1] + place.end_column - 1,
            )
            for place in finding.locations
            if place.role in (roles or ("edit",)) and (file := self.program.by_path.get(place.path))
        ]

    def detected_sites(self, finding: Finding) -> list[Site]:
        """Every place to edit. A finding names a line once, however often it errs, so its detector is run again."""
        detector = next(function for function, rules in DETECTORS.items() if finding.rule in rules)
        if detector not in self._detections:
            self._detections[detector] = [each for each in detector(self.context) if isinstance(each, Detection)]
        lines = {(site.file, site.line) for site in self.sites(finding)}
        sites = (site for each in self._detections[detector] if each.message == finding.message for site in each.sites)
        return list(dict.fromkeys(site for site in sites if site.role == "edit" and (site.file, site.line) in lines))

    def is_live(self, site: Site) -> bool:
        return any(self.program.is_live(site, target) for target in self.context.targets)

    def suppresses(self, rules: Iterable[str], site: Site) -> bool:
        """Whether the user has switched all of the rules off at a place."""
        place = Location(path=site.file.path, line=site.line, end_line=site.file.line_of(site.end), role="edit")
        return all(self.is_suppressed(rule, place) for rule in rules)


def line_of(site: Site) -> Site:
    """The whole lines of a site, without the last line end."""
    file = site.file
    last = file.line_of(max(site.end - 1, site.start))
    return Site(file, file.line_starts[site.line - 1], file.line_starts[last] - 1)


def place_of(site: Site) -> str:
    return f"{site.file.path}:{site.line}"


def words_at(site: Site, names: Iterable[str]) -> list[Site]:
    """Where the identifiers stand on the lines of a site."""
    lines = line_of(site)
    present = identifiers(lines.code).intersection(names)
    return [each for name in sorted(present) for each in site.file.find(name, lines.start, lines.end)]
