"""A plain audit says which findings are fixable, and shows the edits."""

from tests.ci.readers import sarif_run
from tests.fix.proving import fixed
from tests.fix.test_warps import OTHER
from tests.support import audit_sources
from wavescope.report import RenderOptions, render
from wavescope.report.brief import briefs_for, render_briefs
from wavescope.report.terminal import Terminal

SOURCE = f"""#include <cstdio>
{OTHER}__global__ void k(unsigned* x) {{
  asm("not.b32 %0, %0;" : "+r"(*x));
  *x += __isShared(x);
}}
"""


def test_findings_say_whether_they_are_fixable():
    assert {each.rule: each.fixable for each in audit_sources(SOURCE).findings} == {
        "warp/ballot-truncated": True,
        "warp/narrow-mask": True,
        "ptx/inline-assembly": True,
        "arch/missing-intrinsic": False,
    }


def test_the_fixes_in_sarif_add_up_to_the_patch():
    results = sarif_run(render(audit_sources(SOURCE), "sarif"))["results"]
    changes = [change for result in results for fix in result.get("fixes", ()) for change in fix["artifactChanges"]]
    lines = SOURCE.split("\n")
    for each in (each for change in changes for each in change["replacements"]):
        region = each["deletedRegion"]
        assert region["startLine"] == region["endLine"]
        assert region["endColumn"] == len(SOURCE.split("\n")[region["startLine"] - 1]) + 1
        lines[region["startLine"] - 1] = each["insertedContent"]["text"]
    assert "\n".join(lines) == fixed(SOURCE)


def test_the_brief_shows_the_diff_and_the_text_names_the_command():
    audit = audit_sources(SOURCE)
    brief = render_briefs(briefs_for("k", audit), "markdown", Terminal())
    assert "@@ a.cu:4\n+#ifdef __HIP__\n+  *x = ~uint32_t(*x);\n+#else\n   asm(" in brief
    assert render(audit, "text").count("or run: `wavescope fix`") == 3


def test_a_report_without_excerpts_has_no_edits():
    audit = audit_sources(SOURCE)
    for form in ("json", "sarif"):
        assert "~uint32_t(*x)" in render(audit, form)
        assert "~uint32_t(*x)" not in render(audit, form, RenderOptions(excerpts=False))
