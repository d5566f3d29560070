"""The comparison of many repositories, for a terminal."""

from urllib.parse import unquote

from wavescope.model import TIERS, Portfolio, Rates, Repository, TargetSummary
from wavescope.report.effort_wording import days, days_with_range
from wavescope.report.terminal import Cell, Terminal, heading_row, page
from wavescope.report.unchecked import MOST_NAMED
from wavescope.report.wording import counted, rates_note, some_of

_TOP_RULES = 5


def render_portfolio_text(portfolio: Portfolio, terminal: Terminal) -> str:
    audited = [repository for repository in portfolio.repositories if not repository.error]
    kernels = counted(sum(repository.kernels for repository in audited), "kernel")
    title = f"{counted(len(audited), 'repository', 'repositories')}, {kernels}; ROCm {portfolio.rocm}"
    return page(
        [terminal.paint(title, "strong")],
        *(_target_table(portfolio, audited, target, terminal) for target in portfolio.targets if audited),
        _common_problems(portfolio, terminal),
        _reports(audited, terminal),
        _unread(portfolio, terminal),
        terminal.wrap(f"Silent: findings that compile and give wrong results. {rates_note(portfolio.rates)}"),
    )


def _target_table(portfolio: Portfolio, audited: list[Repository], target: str, terminal: Terminal) -> list[str]:
    """The costliest repository first."""
    info = portfolio.target_info.get(target)
    titles = *(tier.capitalize() for tier in TIERS), "Silent", "Days (range)", "Full parity"
    rows = [heading_row(f"{target} {info.product}" if info else target, *titles)]
    for repository in sorted(audited, key=lambda each: -each.targets[target].required.lines):
        rows.append([repository.name, *_figures(repository.targets[target], portfolio.rates)])
    if len(audited) > 1:
        rows.append([("Total", "strong"), *_figures(portfolio.totals[target], portfolio.rates)])
    return terminal.table(rows, "l" + "r" * len(titles))


def _figures(summary: TargetSummary, rates: Rates) -> list[Cell]:
    silent = summary.findings["wrong-result"]
    return [
        *(f"{summary.tiers[tier]:,}" for tier in TIERS),
        (f"{silent:,}", "wrong-result" if silent else ""),
        days_with_range(summary.required, rates),
        days(summary.effort, rates),
    ]


def _common_problems(portfolio: Portfolio, terminal: Terminal) -> list[str]:
    rows: list[list[Cell]] = [
        [(spread.impact, spread.impact), spread.rule, f"{spread.findings:,} in {len(spread.repositories)} repositories"]
        for spread in portfolio.rules[:_TOP_RULES]
        if len(spread.repositories) > 1
    ]
    return _section("Most widespread findings", terminal.table(rows, "llr", "  "), terminal)


def _reports(audited: list[Repository], terminal: Terminal) -> list[str]:
    rows = [[repository.name, unquote(repository.report)] for repository in audited if repository.report]
    return _section("Reports", terminal.table(rows, "ll", "  "), terminal)


def _unread(portfolio: Portfolio, terminal: Terminal) -> list[str]:
    lines = []
    for repository in portfolio.repositories:
        lead = f"  {repository.name}: "
        if repository.error:
            lines += terminal.wrap(repository.error, lead, lead_style="error")
        for fate, notes in ("skipped", repository.skipped), ("read in part", repository.partial):
            if notes:
                paths = some_of([note.path for note in notes], MOST_NAMED)
                lines += terminal.wrap(f"{counted(len(notes), 'file')} {fate}: {paths}", lead)
    return _section("Not audited", lines, terminal)


def _section(title: str, lines: list[str], terminal: Terminal) -> list[str]:
    return [terminal.paint(title, "strong"), *lines] if lines else []
