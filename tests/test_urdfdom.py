"""ROS's own parser, urdfdom, accepts the shipped models."""

import shutil
import subprocess

import pytest
from graph import ROOT

MODELS = sorted([*ROOT.glob("models/*.urdf"), *ROOT.glob("models/*.urdf.xacro")])


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.name)
def test_a_shipped_model_passes_check_urdf(model, tmp_path):
    if shutil.which("check_urdf") is None:
        pytest.skip("NOT RUN: check_urdf is not on the PATH (apt install liburdfdom-tools)")
    urdf = tmp_path / "model.urdf"
    subprocess.run(["xacro", model, "-o", urdf], check=True)
    checked = subprocess.run(["check_urdf", urdf], capture_output=True, text=True, check=False)
    # urdfdom only logs a fault inside a link, and still exits with 0.
    assert (checked.returncode, checked.stderr) == (0, "")
    assert "Successfully Parsed XML" in checked.stdout
