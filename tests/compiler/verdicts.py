"""What the compiler says of each rule's examples, and the table of that in docs/compiled-facts.md.

python -m tests.compiler.verdicts    # rewrites the table
"""

import re
import sys
import tomllib
from functools import cache
from pathlib import Path

from wavescope.knowledge.ptx import ptx_table
from wavescope.knowledge.rules import all_rules
from wavescope.knowledge.targets import all_targets

from .hipcc import HEADERS_ROCM, HOST, compile_for, missing_tool
from .snippets import SNIPPETS

PAGE = Path(__file__).parents[2] / "docs/compiled-facts.md"
TABLES_START = "<!-- Written by tests/compiler/verdicts.py -->\n"
ANY_GPU = "gfx942"  # for the rules about C++ itself, which have snippets
UNJUDGED = tomllib.loads(Path(__file__).with_name("unjudged.toml").read_text(encoding="utf-8"))


def targets_of(rule):
    return [target.id for target in all_targets() if rule.holds_for(target, HEADERS_ROCM)]


def why_unjudged(rule, side):
    """Why the compiler cannot judge the `before` or the `after` example, or None if it can."""
    if (language := rule.examples()[side].language) != "cuda":
        return f"the example is {language}, not C++"
    if not targets_of(rule):
        return f"holds only from ROCm {rule.since}" if rule.since else f"holds only before ROCm {rule.before}"
    listed = UNJUDGED.get(rule.id, {})
    return listed.get(side) or listed.get("both")


@cache
def compiled(rule, side):
    """Results by target. What should build must build for the host as well."""
    host = [] if must_fail(rule, side) else [HOST]
    targets = [ANY_GPU] if rule.id in SNIPPETS else targets_of(rule)
    return compile_for(rule.examples()[side].code, [*targets, *host])


def must_fail(rule, side):
    return side == "before" and rule.impact == "build-error"


def _cell(rule, side):
    if reason := why_unjudged(rule, side):
        return f"not compiled: {reason}"
    errors = [error for result in compiled(rule, side).values() for error in result.errors]
    if not errors:
        return "builds"
    message = re.sub(r"^.*?error: | in '_Z.*| \[-W.*|; did you mean.*", "", errors[0])
    return f"fails: `{message.replace('|', '/')}`"


def _rule_row(rule):
    targets = targets_of(rule)
    where = "all" if len(targets) == len(all_targets()) else ", ".join(targets) or "none"
    return f"| `{rule.id}` | {rule.impact} | {where} | {_cell(rule, 'before')} | {_cell(rule, 'after')} |"


def _family_row(family):
    described = [target.id for target in all_targets() if not family.port_for(target).snippet]
    if described:
        return f"| `{family.id}` | {'all' if len(described) == len(all_targets()) else ', '.join(described)} |"
    return None


def tables():
    families = ptx_table().family
    partly = list(filter(None, map(_family_row, families)))
    return "\n".join(
        [
            "## Rules",
            "",
            "| Rule | Impact | Targets at ROCm 7.2 | Before | After |",
            "|---|---|---|---|---|",
            *map(_rule_row, all_rules()),
            "",
            "## PTX families",
            "",
            f"The example of each of the {len(families)} families fails on every target."
            f" {len(families) - len(partly)} families have a replacement that builds on every target.",
            "The others have one except on the targets below, where the table only describes the redesign.",
            "",
            "| Family | Described, not compiled, on |",
            "|---|---|",
            *partly,
            "",
        ]
    )


def page_with_fresh_tables():
    return PAGE.read_text(encoding="utf-8").partition(TABLES_START)[0] + TABLES_START + tables()


if __name__ == "__main__":
    if missing := missing_tool():
        sys.exit(missing)
    PAGE.write_text(page_with_fresh_tables(), encoding="utf-8")
