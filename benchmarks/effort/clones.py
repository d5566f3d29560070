"""Reads commits of a repository's clone without checking them out."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

_NOT_SOURCE = re.compile(
    r"\.(png|jpe?g|gif|bmp|tiff?|pdf|obj|ply|mat|np[yz]|bin|ipynb|svg|mp4|zip|[gx]z|p[gp]m|dat|csv|json|xyz|pcd|sim"
    r"|pth?|ttf|dll|lib|so|a|exe|md|rst|html|js|xml|stl|off|mtx|log|out|fasta|ya?ml|m)$"
)


def _git(clone: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "--git-dir", clone, *arguments], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def files_at(clone: Path, commit: str, paths: str) -> Iterator[tuple[str, bytes]]:
    """`paths` is a regular expression for the start of those that are wanted. Data files are left out."""
    command = ["git", "--git-dir", str(clone), "cat-file", "--batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as blobs:
        assert blobs.stdin
        assert blobs.stdout
        for entry in filter(None, _git(clone, "ls-tree", "-rz", commit).split("\0")):
            about, path = entry.split("\t", 1)
            mode, _, digest = about.split()
            if mode.startswith("100") and re.match(paths, path) and not _NOT_SOURCE.search(path):
                blobs.stdin.write(f"{digest}\n".encode())
                blobs.stdin.flush()
                if (header := blobs.stdout.readline().split())[1] == b"blob":
                    yield path, blobs.stdout.read(int(header[2]) + 1)[:-1]


def export(clone: Path, commit: str, paths: str, destination: Path) -> None:
    for path, content in files_at(clone, commit, paths):
        (destination / path).parent.mkdir(parents=True, exist_ok=True)
        (destination / path).write_bytes(content)
