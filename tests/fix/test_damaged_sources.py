"""Every audit plans fixes, so no source may stop the planning, however it is cut up."""

import re
from random import Random

from tests.fix.test_edits import BOTH, CALLS_BOTH, DIALECT
from tests.fix.test_equivalence import LANE_PTX, WARPS, lane_program
from tests.support import audit_sources

SOURCES = [
    WARPS,
    lane_program(LANE_PTX),
    "\n".join(code for code, _ in DIALECT.values()),
    BOTH.format(test="#ifdef __CUDA_ARCH__") + CALLS_BOTH,
]


def damaged(seed):
    random = Random(seed)
    tokens = re.findall(r"\w+|\s+|.", random.choice(SOURCES))
    for _ in range(random.randint(1, 8)):
        at = random.randrange(len(tokens))
        tokens[at : at + random.randint(0, 3)] = random.sample(tokens, random.randint(0, 1))
    return "".join(tokens[: random.choice([None, random.randrange(len(tokens))])])


def test_edits_quote_the_lines_of_damaged_sources():
    files = {f"{seed}.cu": damaged(seed) for seed in range(12)}
    edits = [edit for finding in audit_sources(files).findings for edit in finding.edits]
    assert len(edits) > 50
    for edit in edits:
        assert files[edit.path].split("\n")[edit.line - 1 :][: len(edit.before)] == edit.before
