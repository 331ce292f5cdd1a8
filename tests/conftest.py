import os

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "heavy: slow, so it runs only with FANECU_HEAVY=1")


def pytest_runtest_setup(item):
    heavy = item.get_closest_marker("heavy") is not None
    if heavy and os.environ.get("FANECU_HEAVY") != "1":
        pytest.skip("a heavy check: run scripts/test --heavy")
    if not heavy and os.environ.get("FANECU_ONLY_HEAVY") == "1":
        pytest.skip("only the heavy checks were asked for")
