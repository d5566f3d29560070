import os
import shutil

import pytest

from tests.compiler import hipcc
from tests.oracle import executor


@pytest.fixture(scope="session")
def toolchains():
    """The executor, clang with HIP's headers, and nvcc."""
    if reason := executor.missing_tool() or hipcc.missing_tool() or (not shutil.which("nvcc") and "nvcc is missing"):
        (pytest.fail if os.environ.get("WAVESCOPE_REQUIRE_TOOLS") == "1" else pytest.skip)(reason)
