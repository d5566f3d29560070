"""Every rule has a detector, complete metadata and examples that behave as its page says."""

import pytest

from support import ROOT, audit_sources, findings
from wavescope.detectors import all_detectors
from wavescope.knowledge.rules import all_rules, rule_ids
from wavescope.knowledge.targets import all_targets, parse_version, target_table

FILE_NAMES = {"cuda": "a.cu", "cmake": "CMakeLists.txt", "make": "Makefile", "python": "setup.py", "ptx": "a.ptx"}
BESIDE_A_SCRIPT = "#include <thrust/sort.h>\n__global__ void empty() {}\n"


def audit_example(rule, example):
    targets = all_targets()
    releases = ["7.2", *target_table().releases]
    rocm = next(each for each in releases if any(rule.holds_for(target, parse_version(each)) for target in targets))
    files = {"a.cu": BESIDE_A_SCRIPT, FILE_NAMES[example.language]: example.code}
    return audit_sources(files, [target.id for target in targets], rocm)


def test_rules_and_detectors_match():
    assert {rule for rules in all_detectors().values() for rule in rules} == set(rule_ids())


@pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.id)
class TestRule:
    def test_metadata(self, rule):
        assert rule.id.startswith(f"{rule.category}/")
        assert rule.title and rule.why and rule.fix and rule.sources
        assert set(rule.targets) <= {target.id for target in all_targets()}

    def test_before_is_flagged(self, rule):
        assert rule.id in {each.rule for each in findings(audit_example(rule, rule.examples()["before"]))}

    def test_after_is_not(self, rule):
        assert rule.id not in {each.rule for each in findings(audit_example(rule, rule.examples()["after"]))}


@pytest.mark.parametrize("rule", [each for each in rule_ids() if each.startswith(("arch/", "library/", "ptx/"))])
def test_a_rules_id_leads_to_its_file(rule):
    assert f'"{rule}"' in (ROOT / "analyzer/wavescope/detectors" / f"{rule.replace('-', '_')}.py").read_text()
