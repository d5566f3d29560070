"""The commit that a GitHub event is to be compared with."""

import base64
import json
import os
import re
from pathlib import Path
from typing import Any

from wavescope.errors import WavescopeError
from wavescope.pipeline.diff import repository_of
from wavescope.pipeline.git import Repository


def base_of_event(path: Path) -> str:
    """The commit that a pull request or a merge group is to be merged into; empty for other events."""
    event = os.environ.get("GITHUB_EVENT_NAME", "")
    if event == "merge_group":
        return _base_of_merge_group(repository_of(path))
    return _base_of_pull_request(repository_of(path), event) if event.startswith("pull_request") else ""


def _base_of_merge_group(repository: Repository) -> str:
    """A queue that rebases puts any number of commits on its base, so no fixed depth of checkout is sure to hold it."""
    base = _event_field("merge_group", "base_sha")
    if re.fullmatch("[0-9a-f]{40,}", base) and repository.is_shallow() and not repository.commit(base):
        try:
            repository.fetch_commit(base, _authorization())
        except WavescopeError as error:
            raise WavescopeError(
                f"this shallow clone lacks the merge queue's base commit, and it could not be fetched ({error}); "
                "set `fetch-depth: 0` on actions/checkout"
            ) from error
    return base


def _authorization() -> list[tuple[str, str]]:
    """Git settings that send the job's token to GitHub's server alone. The empty value drops a stored header."""
    token, server = os.environ.get("WAVESCOPE_FETCH_TOKEN"), os.environ.get("GITHUB_SERVER_URL")
    if not token or not server:
        return []
    key, credentials = f"http.{server}/.extraheader", base64.b64encode(f"x-access-token:{token}".encode()).decode()
    return [(key, ""), (key, f"Authorization: Basic {credentials}")]


def _base_of_pull_request(repository: Repository, event: str) -> str:
    """The event's own `base.sha` can be stale, which would blame the pull request for other people's commits."""
    head = repository.run("rev-parse", "--verify", "HEAD")
    parents, proposed = repository.parents(head), _event_field("pull_request", "head", "sha")
    is_default_checkout = head == os.environ.get("GITHUB_SHA") and head != proposed
    is_merge = len(parents) == 2 and (proposed in ("", parents[1]) or (is_default_checkout and event == "pull_request"))
    if not is_merge and event == "pull_request_target" and head != proposed:
        raise WavescopeError(
            "on pull_request_target, actions/checkout checks out the base branch, so the pull request's code is not "
            "here; run on pull_request instead, since this action needs no secret or write permission"
        )
    if not is_merge:
        undo = "" if event == "pull_request_target" else "remove `ref:` from actions/checkout, or "
        raise WavescopeError(
            f"the checkout is not the pull request's merge commit; {undo}"
            "set `fetch-depth: 0` on the checkout and give this action a base, such as `diff: origin/main`"
        )
    if not repository.commit(parents[0]):
        raise WavescopeError(
            "this shallow clone lacks the pull request's base commit; set `fetch-depth: 2` on actions/checkout"
        )
    return parents[0]


def _event_field(*keys: str) -> str:
    try:
        value: Any = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        for key in keys:
            value = value[key]
    except (OSError, ValueError, KeyError, TypeError):
        return ""
    return str(value)
