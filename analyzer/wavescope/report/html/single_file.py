"""Fills a template and inlines its style sheets and scripts."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from wavescope.data import TEMPLATES_DIR
from wavescope.model import IMPACTS, LANGUAGE_NAMES
from wavescope.report.html import wording
from wavescope.report.html.links import public_url
from wavescope.report.wording import MEANINGS, figure, headline, some_of

if TYPE_CHECKING:
    from jinja2 import Environment

_STYLES = ("theme", "base", "shell", "components", "summary", "plan", "findings", "kernels", "print")
_BLOCKING = ",".join(impact for impact in IMPACTS if impact != "performance")  # as the filter of findings takes them


def render_document(template: str, scripts: Sequence[str], **context: object) -> str:
    """The scripts are joined in order into one module, so each sees the names of those before it."""
    script = _joined("js", scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _environment().get_template(template)
    return page.render(style=_joined("css", _STYLES), script=script, script_digest=digest, **context)


def _joined(kind: str, names: Sequence[str]) -> str:
    return "\n".join((TEMPLATES_DIR / kind / f"{name}.{kind}").read_text(encoding="utf-8") for name in names)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES_DIR),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=figure,
        span=wording.span,
        exact=wording.exact,
        distance=wording.distance,
        movement=wording.movement,
        counted=wording.counted,
        percent=wording.percent,
        name_pieces=wording.name_pieces,
        headline=headline,
        url=public_url,
        some_of=some_of,
    )
    environment.globals.update(
        labels=wording.LABELS,
        work_names=wording.WORK_NAMES,
        meanings=MEANINGS,
        language_names=LANGUAGE_NAMES,
        blocking=_BLOCKING,
    )
    return environment
