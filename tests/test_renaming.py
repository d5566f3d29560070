"""No rule's verdict depends on what a user has named something."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelled import CASES, flagged, read_case
from support import audit_sources
from test_rules import audit_example
from wavescope.knowledge.rules import Example, all_rules

# Words that have misled a rule, or that could.
STEMS = [
    "selected",
    "leader",
    "lane",
    "prefetch",
    "unused",
    "assert",
    "check",
    "lock",
    "fnuz",
    "major",
    "warp_size",
    "zq",
]
TYPES = r"int|float|double|bool|unsigned|void|auto|char|size_t|half|u?int\d+_t|T|struct|class|typename"
DECLARED = re.compile(rf"(?:\b(?:{TYPES})\b[ *&]+(?:__restrict__ |const )?|#define )([A-Za-z]\w*)\b(?!::)")
KEYWORDS = set(f"{TYPES}|long|short|const|operator|volatile|main".split("|"))
WORD_OR_STRING = re.compile(r'"[^"\n]*"|\b\w+\b')
MEMBER = re.compile(r"(?:\.|->|::|[<\"/%])([A-Za-z_]\w*)|\b(\w+)##|#(\w+)")
# A tree that defines one of these means to stand in for the toolkit's or a library's.
VENDORS = re.compile(
    r"(?:cuda|cu[A-Z]|hip|atomic|make_|HIP_|CUDA|C10_|USE_)\w*|warpSize|min|max|half|[uf]?(?:int|loat)\d\w*"
)


def renamed(sources, stem):
    """Every variable, function, type and macro that the files declare, unless it is also written as a member."""
    code = re.sub(r"//.*", "", "\n".join(sources.values()))
    kept = KEYWORDS | {name for groups in MEMBER.findall(code) for name in groups}
    own = sorted(name for name in set(DECLARED.findall(code)) - kept if not VENDORS.fullmatch(name))
    new = {name: f"{stem}_{number}" for number, name in enumerate(own)}
    return {path: WORD_OR_STRING.sub(lambda word: new.get(word[0], word[0]), text) for path, text in sources.items()}


RULES = [rule for rule in all_rules() if rule.examples()["before"].language == "cuda"]


@pytest.mark.parametrize(("number", "rule"), list(enumerate(RULES)), ids=[rule.id for rule in RULES])
def test_every_rules_examples(number, rule):
    for side, example in rule.examples().items():
        code = renamed({"": example.code}, STEMS[number % len(STEMS)])[""]
        found = {
            each.rule for each in audit_example(rule, Example(example.language, code)).findings if each.status == "open"
        }
        assert (rule.id in found) == (side == "before"), code


@settings(max_examples=40)
@given(st.sampled_from(CASES), st.sampled_from(STEMS), st.booleans())
def test_the_labelled_cases(case, stem, in_capitals):
    sources, labels = read_case(case)
    assert flagged(audit_sources(renamed(sources, stem.upper() if in_capitals else stem))) == labels
