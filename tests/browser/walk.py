"""Walks an open report and gives what it says that the audit's JSON or a kernel's brief does not."""

import json
from pathlib import Path
from urllib.parse import urlencode

from wavescope.report import render
from wavescope.report.brief.contents import briefs_for
from wavescope.report.wording import figure

_COUNTING_VIEWS = ("summary", "changes", "targets", "plan", "kernels", "findings", "libraries", "routes", "coverage")


def _read(page, what, argument):
    page.evaluate(Path(__file__).with_suffix(".js").read_text(encoding="utf-8"))
    return page.evaluate(f"argument => walk.{what}(argument)", argument)


def _place(item):
    return f"{item['path']}:{item['line']}"


def _unequal(subject, **pairs):
    return [f"{subject}, {what}: {shown} for {due}" for what, (shown, due) in pairs.items() if shown != due]


def wrong_kernels(page, audit):
    saved = json.loads(render(audit, "json"))
    impacts = {finding["fingerprint"]: finding["impact"] for finding in saved["findings"]}
    for kernel in saved["kernels"]:
        addresses = [f"#kernel?{urlencode({'id': kernel['id'], 'target': target})}" for target in kernel["targets"]]
        views = _read(page, "kernels", addresses)
        for (target, effort), shown in zip(kernel["targets"].items(), views, strict=True):
            yield from _wrong_figures(f"{kernel['id']} on {target}", shown, kernel, effort)
            if effort["tier"] in ("ready", "unknown") and {impacts[id_] for id_ in shown["findings"]} - {"performance"}:
                yield f"{kernel['id']} is {effort['tier']} on {target}, but lists work"
        listed = {id_: quotes for shown in views for id_, quotes in shown["findings"].items()}
        yield from _wrong_findings(kernel["id"], listed, audit)


def _wrong_figures(subject, shown, kernel, effort):
    tier, lines, _, share, _ = shown["figures"]
    rows = [[item["name"], figure(item["lines"])] for item in effort["breakdown"]]
    return _unequal(
        subject,
        name=(shown["name"], kernel["name"]),
        place=(shown["place"], _place(kernel)),
        tier=(tier.lower(), effort["tier"]),
        lines=([lines, share], [figure(effort["standalone_lines"]), figure(effort["share_lines"])]),
        gaps=(shown["gaps"], list(map(_place, effort["gaps"]))),
        launches=(shown["launches"], list(map(_place, kernel["launches"]))),
        breakdown=(sorted(shown["breakdown"]), sorted(rows)),
    )


def _wrong_findings(kernel, listed, audit):
    """A brief covers every GPU, so `listed` does too."""
    brief = next(each for each in briefs_for(kernel, audit).briefs if each.kernel.id == kernel)
    yield from _unequal(kernel, findings=(sorted(listed), sorted(each.fingerprint for each in brief.findings)))
    for finding in brief.findings:
        if quotes := listed.get(finding.fingerprint):
            due = {f"{place.path}:{place.line}" for place in finding.locations}
            heads = {quote["place"] for quote in quotes}
            lines = {f"{quote['place'].rpartition(':')[0]}:{line}" for quote in quotes for line in quote["lines"]}
            if wrong := (heads - due) | (due - heads - lines):
                yield f"{kernel}, places of {finding.fingerprint}: the page and the brief differ at {sorted(wrong)}"


def wrong_steps(page, audit):
    saved = json.loads(render(audit, "json"))
    kernels = {kernel["id"]: kernel for kernel in saved["kernels"]}
    for target, effort in saved["effort"].items():
        rows = _read(page, "steps", target)
        for number, (step, shown) in enumerate(zip(effort["plan"], rows, strict=True), 1):
            subject, links = f"step {number} on {target}", shown["links"]
            yield from _unequal(
                subject,
                title=(shown["title"], f"{number}. {step['title'].replace('`', '')}"),
                lines=(shown["lines"].split()[0], figure(step["effort"]["lines"])),
                files=(shown["files"], step["paths"] or shown["files"]),
                findings=(sorted(links.get("findings", [])), sorted(step["findings"])),
                frees=(sorted(links.get("frees", [])), sorted(step["frees"])),
                unknown=(sorted(links.get("leavesUnknown", [])), sorted(step["leaves_unknown"])),
            )
            named = [kernels[id_] for id_ in step["frees"] if f"`{kernels[id_]['name']}`" in step["title"]]
            if named and not any(kernel["path"] in shown["files"] for kernel in named):
                yield f"{subject} names {named[0]['name']}, which is in none of {shown['files']}"


def wrong_counts(page, audit, targets):
    """Each count has to lead to a list of that many, or to one that says that it is cut short."""
    counts = _read(page, "counts", [f"#{view}?target={target}" for target in targets for view in _COUNTING_VIEWS])
    if len(counts) < len(audit.effort[targets[0]].plan):
        yield "the report has hardly a count"
    for address, printed, listed, is_cut_short in counts:
        if printed != listed and not is_cut_short:
            yield f"{address} is given as {printed}, but lists {listed}"
