import os
import shutil

import pytest
from browser import Page, chromium
from elsewhere import Elsewhere
from graph import Graph


def pytest_sessionstart():
    if shutil.which("lodestone") is None or "AMENT_PREFIX_PATH" not in os.environ:
        pytest.exit("These tests need the built nodes: run `make test`.", returncode=2)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Adds what a graph's processes printed to the report of a failed test."""
    report = yield
    if report.failed and report.when == "call" and "graph" in item.funcargs:
        report.sections.append(("The graph's processes", item.funcargs["graph"].logs()))
    return report


@pytest.fixture
def graph(tmp_path):
    with Graph(tmp_path) as ros_graph:
        yield ros_graph


@pytest.fixture
def open_page(graph):
    """Opens an address, or a file in the graph's folder. Every page must stay free of errors and outside requests."""
    pages = []

    def open_one(where):
        pages.append(Page(browser, where if "://" in where else (graph.folder / where).as_uri()))
        return pages[-1]

    with chromium() as browser:
        yield open_one
        for page in pages:
            page.assert_clean()
        browser.close()


@pytest.fixture
def elsewhere(tmp_path):
    return Elsewhere(tmp_path)


@pytest.fixture(scope="session")
def shared_build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    yield folder
    shutil.rmtree(folder)
