"""Building, and being told what is missing."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from graph import ROOT

CMAKE = ROOT / "build/tools/bin/cmake"


def test_a_distribution_that_r2r_cannot_build_on_is_refused_at_once(graph):
    graph.env["ROS_DISTRO"] = "kilted"
    assert "r2r builds only on" in graph.run(ROOT / "scripts/build-ros", code=2)
    for package in ("msgs", "nodes"):
        assert "Source ROS 2 Jazzy" in " ".join(graph.run(CMAKE, "-S", ROOT / package, "-B", package, code=1).split())


def test_everything_that_is_missing_is_named_with_how_to_get_it(tmp_path):
    for tool in ("bash", "dirname", "sed", "sort", "uname"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    done = subprocess.run(
        ROOT / "scripts/check-prerequisites", env={"PATH": str(tmp_path)}, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert all(advice in done.stderr for advice in ("rustup.rs", "build-essential", "python3-venv"))


def colcon_environment():
    """ROS alone, without what `make` installed."""
    own = str(ROOT / "install")
    paths = ["PATH", "AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH", "PYTHONPATH"]
    cleaned = {
        name: ":".join(part for part in os.environ[name].split(":") if not part.startswith(own)) for name in paths
    }
    return os.environ | cleaned | {"PATH": f"{cleaned['PATH']}:{CMAKE.parent}", "MAKEFLAGS": ""}


def colcon(workspace, *words, **variables):
    command = [Path(sys.executable).with_name("colcon"), *words]
    done = subprocess.run(command, cwd=workspace, env=colcon_environment() | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("blocked", ["", "colcon_core.package_identification.cargo"], ids=["colcon-cargo", "plain"])
def test_colcon_finds_the_two_packages_and_nothing_that_make_left(tmp_path, blocked):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/lodestone").symlink_to(ROOT)
    listed = colcon(tmp_path, "list", COLCON_EXTENSION_BLOCKLIST=blocked and f"{blocked}:{blocked}_workspace")
    assert sorted(line.split()[0] for line in listed.splitlines()) == ["lodestone", "lodestone_msgs"]


@pytest.mark.skipif("CI" not in os.environ, reason="NOT RUN: it builds the packages again; `CI=true make test` runs it")
@pytest.mark.timeout(1800)
def test_colcon_builds_a_workspace_that_flies_the_thesis(graph):
    made = shutil.ignore_patterns(".git", "build", "install", "log", "runs", "target")
    shutil.copytree(ROOT, graph.folder / "src/lodestone", ignore=made)
    # What cargo has compiled already saves minutes. It still makes ROS's bindings, and all that rests on them, again.
    shutil.copytree(ROOT / "target/release", graph.folder / "build/lodestone/target/release")
    # Optimising those would only take minutes longer.
    names = [re.findall(r'name = "(.*)"', own.read_text())[0] for own in ROOT.glob("crates/*/Cargo.toml")]
    (graph.folder / ".cargo").mkdir()
    (graph.folder / ".cargo/config.toml").write_text(
        "".join(
            f"profile.release.package.{name}.opt-level = 0\n"
            for name in [*names, "lodestone-nodes", "r2r", "r2r_msg_gen"]
        )
    )
    colcon(graph.folder, "build", "--cmake-args", f"-DPython3_EXECUTABLE={shutil.which('python3')}")
    shutil.rmtree(graph.folder / "src")
    shutil.rmtree(graph.folder / "build")
    graph.env |= {name: value for name, value in colcon_environment().items() if name.endswith("PATH")}
    fly = ". install/local_setup.sh && command -v lodestone && lodestone up in_home_rings --speed max"
    fly += " && python3 -c 'import lodestone; print(lodestone.__file__)'"
    printed = graph.run("bash", "-c", fly)
    assert printed.startswith(str(graph.folder)) and "in_home_rings: done" in printed
    assert printed.splitlines()[-1].startswith(str(graph.folder / "install"))
