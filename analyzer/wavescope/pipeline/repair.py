"""`wavescope fix`: audits a tree, patches it in memory, and audits it again before anything is shown or written."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from wavescope import limits
from wavescope.errors import WavescopeError
from wavescope.fixes.checking import Owner, culprits, harms, mended, places_of
from wavescope.fixes.fix import Fix
from wavescope.fixes.patch_plan import Plan
from wavescope.knowledge.fixes import source_table
from wavescope.knowledge.rules import rule_ids
from wavescope.model import Audit, Finding, open_findings
from wavescope.model.repair import FileChange, Left, Repair, Withheld
from wavescope.pipeline.run import Progress, run_audit
from wavescope.runtime.cache import Cache
from wavescope.settings import Settings


class _State(NamedTuple):
    """The tree with some fixes made."""

    audit: Audit
    plan: Plan
    contents: Mapping[str, tuple[bytes | None, bytes]]  # of each changed file, on disk and now
    made: list[Fix]


def repair(path: Path, settings: Settings, rules: Collection[str], progress: Progress | None = None) -> Repair:
    """Only the findings of `rules` are mended."""
    with ExitStack() as stack:
        # Without the user's cache, one that ends with the run spares the later audits the files that stay the same.
        cache = None if settings.cache else Cache(Path(stack.enter_context(TemporaryDirectory(prefix="wavescope-"))))
        audit = partial(run_audit, path, settings, progress, cache=cache)
        return _Repairer(audit, frozenset(rules)).run()


class _Repairer:
    def __init__(self, run_audit: Callable[..., Audit], rules: frozenset[str]) -> None:
        self._run_audit, self._rules = run_audit, rules
        self._takes_precautions = rules.issuperset(rule for rule in rule_ids() if rule.startswith("warp/"))
        self._banned: dict[tuple[Owner, str], str] = {}  # why the fix for a rule is withheld at a place
        self._withheld: list[Withheld] = []

    def run(self) -> Repair:
        first = self._audit({}, [])
        while self._ban_harmful(first, last := self._patched(first)):
            pass
        for note in set(last.audit.coverage.failed).difference(first.audit.coverage.failed):
            raise WavescopeError(f"the patched tree could not be checked: {note.path}: {note.reason}")
        tree = first.plan.request.context.tree
        changes = [
            FileChange(os.path.relpath(tree.file(path), tree.root), *contents)
            for path, contents in sorted(last.contents.items())
        ]
        return Repair(
            root=str(tree.root),
            before=first.audit,
            after=last.audit,
            changes=changes,
            mended=mended(first.audit.findings, last.audit.findings),
            left=list(self._left(last)),
            withheld=self._withheld,
            precautions=len({kernel for fix in last.made if not fix.findings for kernel in fix.kernels}),
        )

    def _audit(self, contents: Mapping[str, tuple[bytes | None, bytes]], made: list[Fix]) -> _State:
        plans: list[Plan] = []
        overlay = {path: after for path, (_, after) in contents.items()}
        audit = self._run_audit(overlay=overlay, on_plan=plans.append)
        return _State(audit, plans[0], contents, made)

    def _patched(self, state: _State) -> _State:
        """A fix can open a branch that has more to mend, so this goes on until a second run would change nothing."""
        for _ in range(limits.MAX_FIX_ROUNDS):
            fixes = [fix for fix in state.plan.fixes if self._is_wanted(fix) and not self._obstacle(fix)]
            changed = state.plan.contents(fixes)
            if not changed:
                break
            originals = {path: state.contents.get(path, each)[0] for path, each in changed.items()}
            contents = {**state.contents, **{path: (originals[path], each[1]) for path, each in changed.items()}}
            state = self._audit(contents, state.made + fixes)
        return state

    def _is_wanted(self, fix: Fix) -> bool:
        return any(each.rule in self._rules for each in fix.findings) or (fix.precaution and self._takes_precautions)

    def _obstacle(self, fix: Fix) -> str:
        return fix.obstacle or next((self._banned[key] for key in _keys(fix) if key in self._banned), "")

    def _ban_harmful(self, first: _State, last: _State) -> bool:
        """Whether any fix did harm. Each time at least one more is banned, so the attempts come to an end."""
        edited = {place for fix in last.made for place in places_of(fix)}
        found = list(harms(first.plan.request, last.plan.request, edited)) if last.made else []
        for harm in found:
            for fix in culprits(harm, last.made):
                if not self._obstacle(fix):
                    self._banned |= dict.fromkeys(_keys(fix), f"its fix is withheld, since {harm.text}")
                    self._withheld.append(Withheld(fix.sites[0].file.path, fix.sites[0].line, harm.text))
        return bool(found)

    def _left(self, state: _State) -> Iterator[Left]:
        reasons: dict[str, str] = {}
        for fix in state.plan.fixes:
            reason = self._obstacle(fix) or ("" if self._is_wanted(fix) else "its rule is not selected")
            reasons |= {finding.fingerprint: reason for finding in fix.findings if reason}
        for finding in open_findings(state.audit.findings, "medium"):
            yield Left(finding, reasons.get(finding.fingerprint) or _judgement(finding))


def _keys(fix: Fix) -> list[tuple[Owner, str]]:
    kind = "warp" if fix.precaution or fix.kernels or not fix.findings else fix.findings[0].rule
    return [(place, kind) for place in sorted(places_of(fix))]


def _judgement(finding: Finding) -> str:
    reasons = source_table().judgement
    return reasons.get(finding.subject) or reasons.get(finding.rule) or reasons.get(finding.category, reasons["arch"])
