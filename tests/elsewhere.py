"""A user's machine, as near as a test can make one: a clone of the project, and nothing of the checkout on any path."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from graph import ROOT

INHERITED_VARIABLES = (
    "PIP_",
    "CARGO",
    "RUSTUP",
    "SSL_",
    "REQUESTS_",
    "HOME",
    "HTTP",
    "http",
    "NO_PROXY",
    "no_proxy",
    "npm_",
    "NPM_",
)


def rebuilds(test):
    """Marks a test that compiles the project again. `scripts/test` runs those beside the others."""
    only_in_ci = pytest.mark.skipif(
        "CI" not in os.environ, reason="NOT RUN: it builds again; `CI=true make test` runs it"
    )
    return pytest.mark.rebuilds(only_in_ci(pytest.mark.timeout(3000)(test)))


def copy_sources(destination):
    generated = ("build", "install", "log", "runs", "target", "dist", "corpus")
    shutil.copytree(ROOT, destination, ignore=shutil.ignore_patterns(".git", *generated))


class Elsewhere:
    """Runs commands in a folder, with an environment that knows nothing of this checkout."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {
            name: value
            for name, value in os.environ.items()
            if name.startswith((*INHERITED_VARIABLES, "LODESTONE_NPM"))
        }
        self.env["PATH"] = ":".join(
            directory for directory in os.environ["PATH"].split(":") if not directory.startswith(str(ROOT))
        )

    def run(self, *argv, code=0):
        """Run a command and check its exit status. Return its stdout, or its stderr if it is meant to fail."""
        completed = subprocess.run(argv, cwd=self.folder, env=self.env, capture_output=True, text=True)
        assert completed.returncode == code, completed.stdout + completed.stderr
        return completed.stdout if code == 0 else completed.stderr

    def prepare_to_build(self, shared):
        """Return the URL of a repository. Builds that are given the same folder share their compiled dependencies."""
        source = shared / "source"
        home = shared / "cargo"
        if not source.exists():
            copy_sources(source)
            manifest = source / "Cargo.toml"
            manifest.write_text(manifest.read_text().replace("opt-level = 1", "opt-level = 0"))
            for argv in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All"]):
                self.run("git", "-C", source, *argv)
            # The user's registry and settings, but not the place where cargo keeps its clones.
            home.mkdir()
            for entry in Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")).iterdir():
                if entry.name.startswith(("registry", "config")):
                    (home / entry.name).symlink_to(entry)
        # Optimising would only take minutes longer.
        self.env |= {"CARGO_PROFILE_RELEASE_OPT_LEVEL": "0"}
        self.env |= {"CARGO_HOME": str(home), "CARGO_TARGET_DIR": str(shared / "target")}
        return source.as_uri()
