import os
import shutil

import pytest
from graph import Graph


def pytest_sessionstart():
    if shutil.which("lodestone") is None or "AMENT_PREFIX_PATH" not in os.environ:
        pytest.exit("These tests need the built nodes: run `make test`.", returncode=2)


@pytest.fixture
def graph(tmp_path):
    with Graph(tmp_path) as own:
        yield own
