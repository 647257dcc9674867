"""A user's machine, as near as a test can make one: a clone of the project, and nothing of the checkout on any path."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from graph import ROOT

KEPT = ("PIP_", "CARGO", "RUSTUP", "SSL_", "REQUESTS_", "HOME", "HTTP", "http", "NO_PROXY", "no_proxy", "npm_", "NPM_")


def rebuilds(test):
    """Marks a test that compiles the project again. `scripts/test` runs those beside the others."""
    only_in_ci = pytest.mark.skipif(
        "CI" not in os.environ, reason="NOT RUN: it builds again; `CI=true make test` runs it"
    )
    return pytest.mark.rebuilds(only_in_ci(pytest.mark.timeout(3000)(test)))


def copy_sources(to):
    made = ("build", "install", "log", "runs", "target", "dist", "corpus")
    shutil.copytree(ROOT, to, ignore=shutil.ignore_patterns(".git", *made))


class Elsewhere:
    def __init__(self, folder):
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if name.startswith((*KEPT, "LODESTONE_NPM"))}
        self.env["PATH"] = ":".join(own for own in os.environ["PATH"].split(":") if not own.startswith(str(ROOT)))

    def run(self, *words, code=0):
        done = subprocess.run(words, cwd=self.folder, env=self.env, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout if code == 0 else done.stderr

    def prepare_to_build(self, shared):
        """Return the URL of a repository. Builds that are given the same folder share their compiled dependencies."""
        source, home = shared / "source", shared / "cargo"
        if not source.exists():
            copy_sources(source)
            manifest = source / "Cargo.toml"
            manifest.write_text(manifest.read_text().replace("opt-level = 1", "opt-level = 0"))
            for words in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All"]):
                self.run("git", "-C", source, *words)
            # The user's registry and settings, but not the place where cargo keeps its clones.
            home.mkdir()
            for own in Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")).iterdir():
                if own.name.startswith(("registry", "config")):
                    (home / own.name).symlink_to(own)
        # Optimising would only take minutes longer.
        self.env |= {"CARGO_PROFILE_RELEASE_OPT_LEVEL": "0"}
        self.env |= {"CARGO_HOME": str(home), "CARGO_TARGET_DIR": str(shared / "target")}
        return source.as_uri()
