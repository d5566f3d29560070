"""The labelled ports, with what wavescope makes of the tree before each."""

import csv
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import sqrt
from pathlib import Path

import msgspec

import wavescope
from benchmarks.effort.clones import export, files_at
from benchmarks.effort.labelling import edited_lines, is_build
from wavescope.knowledge.effort import effort_model
from wavescope.model import TargetEffort

PORTS = Path(__file__).with_name("ports.csv")
ROCM = "7.2"  # what most of the ports were made for

_MANY = 1e6
_GPU_CODE = re.compile(rb"__global__|__device__|\bcuda[A-Z]\w+\s*\(|triton\.jit")


class Port(msgspec.Struct, kw_only=True):
    name: str
    edited_lines: int
    build_lines: int
    gpu_lines: int  # of the files with GPU code, before the port
    renaming: str  # which back end it needs: a key of [backend] in rules/effort.toml, or empty
    unseen: str  # a key of [unseen], or empty
    script_lines: float  # the most that its back end can cost
    header: float
    ptx: float  # in required code, at the price of other statements
    findings: float  # the other required lines that findings show
    parity: float  # the estimate for full parity
    left: float | None = None  # of a validated port: the required lines after it

    def estimate(self, weights: dict[str, float]) -> float:
        found = self.findings + self.ptx * weights["ptx"]
        unseen = weights.get(f"unseen.{self.unseen}", 0) * sqrt(found)
        return min(weights.get(f"backend.{self.renaming}", 0), self.script_lines) + self.header + found + unseen


def shipped_weights() -> dict[str, float]:
    model = effort_model()
    tables = {"backend": model.backend.items(), "unseen": model.unseen.items()}
    return {f"{name}.{key}": each.lines for name, table in tables.items() for key, each in table} | {
        "ptx": model.ptx.lines
    }


def load_ports(clones: str, store: Path, set_name: str, jobs: int | None) -> Iterator[Port]:
    """A port that is in `store` is not audited again."""
    store.mkdir(parents=True, exist_ok=True)
    with PORTS.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["set"] == set_name]
    for row in rows:
        owner, name = row["repo"].split("/")
        stored = store / f"{name}-{row['before'][:7]}.json"
        if not stored.exists():
            stored.write_bytes(msgspec.json.encode(_measure(row, Path(clones.format(owner=owner, name=name)), jobs)))
        yield msgspec.json.decode(stored.read_bytes(), type=Port)


def _measure(row: dict[str, str], clone: Path, jobs: int | None) -> Port:
    def effort_at(commit: str) -> TargetEffort:
        with tempfile.TemporaryDirectory() as tree:
            export(clone, commit, row["paths"], Path(tree))
            audit = wavescope.audit(tree, row["target"], rocm=ROCM, entries=row["entries"].split(), jobs=jobs)
        return audit.effort[row["target"]]

    effort, edited = effort_at(row["before"]), edited_lines(clone, row["before"], row["after"], row["paths"])
    texts = (text for _, text in files_at(clone, row["before"], row["paths"]) if _GPU_CODE.search(text))
    lines = sum(bool(line.strip()) for text in texts for line in text.splitlines())
    left = effort_at(row["after"]).required.lines if row["validated"] == "yes" else None
    return port_of(row, effort, edited, lines, left)


def port_of(
    row: dict[str, str], effort: TargetEffort, edited: Counter[str], gpu_lines: int, left: float | None
) -> Port:
    kinds, weights = defaultdict(float, effort.required_by_kind), shipped_weights()
    renaming = "own" if kinds["header"] else "pytorch" if kinds["backend"] else ""
    is_capped = kinds["backend"] < weights.get(f"backend.{renaming}", 0)
    port = Port(
        name=f"{row['repo']}@{row['before'][:7]}",
        edited_lines=int(row["edited_lines"] or edited.total()),
        build_lines=sum(count for path, count in edited.items() if is_build(path)),
        gpu_lines=gpu_lines,
        renaming=renaming,
        unseen="with_amd_build" if effort.amd_backend else "first_port" if kinds["unseen"] else "",
        script_lines=kinds["backend"] if is_capped else _MANY,
        header=kinds["header"],
        ptx=kinds["ptx"] / weights["ptx"],
        findings=kinds["edits"] + kinds["guards"] + kinds["redesign"],
        parity=effort.total.lines,
        left=left,
    )
    assert abs(port.estimate(weights) - effort.required.lines) < 0.5, "`Port.estimate` no longer follows the product"
    return port
