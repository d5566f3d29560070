"""Reads a git repository through plumbing commands, which run no hook, filter, pager or monitor that it configures."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from wavescope.errors import WavescopeError

# Set while a git hook runs; they would point git at another repository than the one asked for.
_REPOSITORY_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}
# A partial clone fetches missing objects on demand, through whatever transport command it configures.
_NO_TRANSPORT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0"}


class TreeEntry(NamedTuple):
    mode: str
    object_id: str
    path: str

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def around(cls, folder: Path) -> "Repository | None":
        """The work tree that holds a resolved folder. Needs no git."""
        return next((cls(root) for root in (folder, *folder.parents) if os.path.exists(root / ".git")), None)

    def run(self, *arguments: str, variables: Mapping[str, str] = _NO_TRANSPORT) -> str:
        command, environment = self._command(*arguments), _environment(variables)
        try:
            result = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError as error:
            raise WavescopeError(f"cannot run git ({error.strerror}); install it and put it on PATH") from error
        if result.returncode:
            cause = " ".join(result.stderr.decode(errors="replace").split())
            raise WavescopeError(f"{self.root}: git {arguments[0]} failed: {cause}")
        return os.fsdecode(result.stdout).removesuffix("\n")

    def ask(self, *arguments: str) -> str:
        """As `run`, but a failure is the empty answer."""
        try:
            return self.run(*arguments)
        except WavescopeError:
            return ""

    def commit(self, ref: str) -> str:
        """The id of the commit that `ref` names; empty if this clone does not have it."""
        name = "" if ref.startswith(("-", "^")) else self.ask("rev-parse", "--verify", "--quiet", ref)
        return name and self.ask("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")

    def fetch_commit(self, commit: str, settings: Sequence[tuple[str, str]]) -> None:
        """From `origin`, without history or refs. Only the Action does this, in a checkout that its job has made.

        The `settings` go through the environment, since a command line can be read by other processes.
        """
        variables = {"GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_COUNT": str(len(settings))}
        for number, (key, value) in enumerate(settings):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        options = "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"
        self.run("fetch", *options, "origin", commit, variables=variables)

    def parents(self, commit: str) -> list[str]:
        """As the commit records them, even where a shallow clone lacks them."""
        header = self.run("cat-file", "commit", commit).partition("\n\n")[0]
        return [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]

    def is_shallow(self) -> bool:
        return self.run("rev-parse", "--is-shallow-repository") == "true"

    def tracked(self) -> set[str]:
        """The files and submodules in the index."""
        return set(self.run("ls-files", "-z").split("\0")[:-1])

    def ignored(self) -> set[Path]:
        """The untracked files and folders that a `.gitignore` matches."""
        listing = self.ask(
            "ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-per-directory=.gitignore"
        )
        return {self.root / path for path in listing.split("\0")[:-1]}

    def tree(self, commit: str) -> list[TreeEntry]:
        entries = []
        for record in self.run("ls-tree", "-r", "-z", "--full-tree", commit).split("\0")[:-1]:
            details, _, path = record.partition("\t")
            mode, _, object_id = details.split()
            entries.append(TreeEntry(mode, object_id, path))
        return entries

    def contents(self, entries: Iterable[TreeEntry]) -> Iterator[tuple[TreeEntry, bytes]]:
        """Each file as it was committed, one at a time."""
        entries = list(entries)
        with TemporaryFile() as requests:
            requests.write("".join(f"{entry.object_id}\n" for entry in entries).encode())
            requests.seek(0)
            command = self._command("cat-file", "--batch")
            with subprocess.Popen(
                command,
                env=_environment(_NO_TRANSPORT),
                stdin=requests,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            ) as process:
                assert process.stdout is not None
                for entry in entries:
                    header = process.stdout.readline().split()
                    if len(header) != 3:
                        raise WavescopeError(
                            f"{self.root}: this clone lacks the earlier content of {entry.path!r}; "
                            "clone it without --filter, or run `git fetch --refetch --no-filter`"
                        )
                    yield entry, process.stdout.read(int(header[2]))
                    process.stdout.readline()

    def _command(self, *arguments: str) -> list[str]:
        return ["git", "--no-pager", "-c", "core.fsmonitor=false", "-C", str(self.root), *arguments]


def _environment(variables: Mapping[str, str]) -> dict[str, str]:
    return {**{name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}, **variables}
