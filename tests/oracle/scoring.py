"""What the audit says of a library, against the executor's label."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import wavescope

TARGET, ROCM = "gfx942", "7.2"


class Verdict(NamedTuple):
    name: str
    differs: bool  # the label
    rules: list[str]  # of the run-time faults that a user is shown by default
    unknown: bool  # whether any kernel is

    @property
    def wrong(self) -> bool:
        return bool(self.rules) != self.differs

    def __str__(self) -> str:
        what = "unknown" if not self.wrong else "missed" if self.differs else "false alarm"
        return " ".join([what, self.name, *self.rules, *["(unknown)"] * (self.wrong and self.unknown)])


def judge(name: str, source: str, differs: bool) -> Verdict:
    """The library is audited alone, without its driver and under a name that tells nothing."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernels.cu").write_text(source, encoding="utf-8")
        audit = wavescope.audit(folder, [TARGET], rocm=ROCM, jobs=1, cache=False)
    shown = [each for each in audit.findings if each.status == "open" and each.confidence != "low"]
    rules = sorted({each.rule for each in shown if each.impact in ("wrong-result", "runtime-error")})
    return Verdict(name, differs, rules, any(each.targets[TARGET].tier == "unknown" for each in audit.kernels))


def _share(flags: list[bool]) -> float | None:
    return round(sum(flags) / len(flags), 3) if flags else None


def figures(verdicts: Sequence[Verdict]) -> dict[str, float | None]:
    return {
        "faulty": sum(each.differs for each in verdicts),
        "harmless": sum(not each.differs for each in verdicts),
        "recall": _share([bool(each.rules) for each in verdicts if each.differs]),
        "false_alarms": _share([bool(each.rules) for each in verdicts if not each.differs]),
        "unknown": _share([each.unknown for each in verdicts]),
    }
