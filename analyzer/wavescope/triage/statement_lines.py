"""Tells one statement that is spread over several lines from several statements that read the same."""

from wavescope.model import Finding
from wavescope.program import Program


def mark_statement_lines(findings: list[Finding], program: Program) -> None:
    for finding in findings:
        for place in finding.locations:
            place.statement_line = place.line
            if file := program.by_path.get(place.path):
                offset = file.line_starts[place.line - 1] + place.column - 1
                place.statement_line = file.line_of(file.statement_start(offset))
