import os
import shutil

import pytest

from compiler.hipcc import missing_tool


@pytest.fixture(scope="session")
def hip_compiler():
    if reason := missing_tool():
        (pytest.fail if os.environ.get("WAVESCOPE_REQUIRE_TOOLS") == "1" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def nvcc():
    if not (found := shutil.which("nvcc")):
        (pytest.fail if os.environ.get("WAVESCOPE_REQUIRE_TOOLS") == "1" else pytest.skip)("nvcc is not on PATH")
    return found
