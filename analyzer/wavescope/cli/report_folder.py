"""The folder that holds each repository's own report, which a comparison links to."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from wavescope.cli.outputs import check_outputs
from wavescope.cli.streams import write_result
from wavescope.errors import WavescopeError
from wavescope.model import Audit, Confidence, Portfolio, Repository
from wavescope.report import RenderOptions, render_in_parts

_FORMATS = ("html", "json")


class ReportFolder:
    """Does nothing if neither a folder nor an HTML file to put one beside is named."""

    def __init__(self, folder: Path | None, page: Path | None, *, min_confidence: Confidence, excerpts: bool) -> None:
        if not folder and page and (page.is_file() or not page.exists()):
            folder = page.with_name(f"{page.stem}-reports")
        self._folder = folder
        self._options = RenderOptions(min_confidence=min_confidence, excerpts=excerpts)
        self._files: dict[str, dict[str, Path]] = {}  # by repository, then by format

    def prepare(self, names: list[str], *other_outputs: Path | None) -> None:
        if not self._folder:
            return
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WavescopeError(f"cannot make the folder {self._folder}: {error.strerror}") from error
        for name, stem in zip(names, _stems(names), strict=True):
            self._files[name] = {format: self._folder / f"{stem}.{format}" for format in _FORMATS}
        check_outputs(*other_outputs, *(file for files in self._files.values() for file in files.values()))

    def save(self, name: str, audit: Audit) -> None:
        for format, file in self._files.get(name, {}).items():
            write_result(render_in_parts(audit, format, self._options), file)

    def linked(self, portfolio: Portfolio, page: Path | None) -> Portfolio:
        """The portfolio with links that work from the file `page`, or from the working directory."""
        start = page.parent if page else Path()

        def link(repository: Repository) -> Repository:
            if repository.error or repository.name not in self._files:
                return repository
            urls = {format: _url(file, start) for format, file in self._files[repository.name].items()}
            return replace(repository, report=urls["html"], audit=urls["json"])

        return replace(portfolio, repositories=list(map(link, portfolio.repositories)))


def _url(file: Path, start: Path) -> str:
    return quote(os.fsencode(Path(os.path.relpath(file, start)).as_posix()))


def _stems(names: list[str]) -> list[str]:
    """File names that are plain, and distinct even where letter case is not."""
    stems: dict[str, str] = {}
    for name in names:
        plain = stem = re.sub(r"[^A-Za-z0-9_.+-]+", "-", name).strip(".-")[-100:] or "repository"
        copy = 1
        while stem.lower() in stems:
            copy += 1
            stem = f"{plain}-{copy}"
        stems[stem.lower()] = stem
    return list(stems.values())
