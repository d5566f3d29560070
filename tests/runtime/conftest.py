import pytest


@pytest.fixture(autouse=True)
def real_workers(monkeypatch):
    """These tests crash and limit their workers, which must then not be this process."""
    monkeypatch.delenv("WAVESCOPE_DEBUG", raising=False)
