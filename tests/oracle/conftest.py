import os

import pytest

from oracle.executor import missing_tool


@pytest.fixture(scope="session", autouse=True)
def executor_tools():
    if reason := missing_tool():
        (pytest.fail if os.environ.get("WAVESCOPE_REQUIRE_TOOLS") == "1" else pytest.skip)(reason)
