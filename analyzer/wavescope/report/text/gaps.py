"""Why kernels are unknown, laid out like the findings above it."""

from collections.abc import Iterator

from wavescope.model import Audit
from wavescope.report.terminal import Terminal
from wavescope.report.unchecked import SharedGap, reported_gaps
from wavescope.report.wording import counted, headline, some_of

_MOST_GAPS = 5
_MOST_KERNELS = 3


def gap_blocks(audit: Audit, terminal: Terminal, show_all: bool) -> Iterator[list[str]]:
    gaps = reported_gaps(audit)
    shown = gaps if show_all else gaps[:_MOST_GAPS]
    yield from (_block(each, terminal, show_all) for each in shown)
    if rest := len(gaps) - len(shown):
        yield terminal.wrap(f"There {'is' if rest == 1 else 'are'} {counted(rest, 'more gap')}; --all shows every one.")


def _block(shared: SharedGap, terminal: Terminal, show_all: bool) -> list[str]:
    gap, names = shared.gap, shared.kernel_names
    listed = some_of(names, len(names) if show_all else _MOST_KERNELS)
    count = f"{len(shared.kernels):,} kernels: " if shared.kernels[1:] else ""
    return [
        *terminal.wrap(headline(gap.reason), f"unknown[{gap.kind}]: ", style="strong", lead_style="strong", hang=4),
        f"  {terminal.paint('-->', 'frame')} {terminal.paint(f'{gap.path}:{gap.line}')}",
        *terminal.wrap(", ".join(shared.targets), "   = on: ", lead_style="frame"),
        *terminal.wrap(count + listed, "   = reaches: ", lead_style="frame"),
    ]
