"""Users' xacro files, which ROS's own xacro expands. The Rust tests need no Python, so these are here."""

import csv
import json
import re
import shutil
import subprocess

import bags
import lodestone
import pytest
from graph import ROOT, TWO_ROBOTS

CASES = ROOT / "tests/cases"
INERTIA = '<inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/>'
TWO_CALLS = '<xacro:m n="${n - 1}"/>' * 2
OK = 1
RESOURCE_PARSE_ERROR = 106


def robot(inside):
    return f'<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{inside}</robot>'


def link(mass):
    return f'<link name="a"><inertial><mass value="{mass}"/>{INERTIA}</inertial></link>'


def define(name, value, more=""):
    return f'<xacro:property name="{name}" value="{value}" {more}/>'


def macro(name, params, inside):
    return f'<xacro:macro name="{name}" params="{params}">{inside}</xacro:macro>'


def write(graph, files):
    for name, text in files.items():
        (graph.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (graph.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)


def mass_kg(graph, *words):
    return float(re.search(r"freedom, (\S+) kg", graph.run("lodestone", "check", *words))[1])


def write_pushed_body(graph):
    """A body of `kg` times 2 kg, which 1 N pushes for 1 s."""
    inside = '<xacro:arg name="kg" default="1"/><xacro:include filename="sizes.xacro"/>' + link("${$(arg kg) * two}")
    scenario = "{duration_s: 0.992, bodies: {a: {model: r.xacro}}, script: [{push: {body: a, force_n: [1, 0, 0]}}]}"
    write(graph, {"r.xacro": robot(inside), "sizes.xacro": robot(define("two", 2)), "s.yaml": scenario})


def count_python_starts(graph):
    """Returns the file that gains a line whenever the program starts Python."""
    starts = graph.folder / "starts"
    write(graph, {"starts": "", "python": f'#!/bin/sh\necho >>{starts}\nexec {shutil.which("python3")} "$@"\n'})
    (graph.folder / "python").chmod(0o755)
    graph.env["LODESTONE_PYTHON"] = str(graph.folder / "python")
    return starts


@pytest.mark.parametrize("case, kg", [("xacro_local_scope", 6), ("xacro_expressions", 2), ("xacro_load_yaml", 4.5)])
def test_a_model_has_the_mass_that_ros_gives_it(graph, case, kg):
    assert mass_kg(graph, CASES / case / "r.urdf.xacro") == kg


@pytest.mark.parametrize(
    "inside, kg",
    [
        (define("r", 2) + macro("m", "r:=5 d:=${2*r}", link("${d}")) + "<xacro:m/>", 4),
        (
            macro("inner", "l mm:=^", link("${mm}"))
            + macro("outer", "l", define("mm", "${5*l}") + '<xacro:inner l="1"/>')
            + '<xacro:outer l="2"/>',
            10,
        ),
        (define("a", 1) + define("b", "${a}", 'lazy_eval="false"') + define("a", 2) + link("${b}"), 1),
        (define("r", 2) + link("${10 + (-r**2 if 'a'=='a' else 0)}"), 6),
        (link("${round(2.5)}"), 2),
        (link("${round(fabs(-1.256), 2) + log10(100) + [1, 2][-1] + dict(a=1)['a']}"), 6.26),
        ('<xacro:arg name="s" default="1 7"/>' + link("${xacro.arg('s').split()[1]}"), 7),
        ('<xacro:include filename="no.xacro" optional="true"/><xacro:include filename="p*.xacro"/>' + link("${p}"), 3),
    ],
)
def test_scopes_arithmetic_and_includes_are_those_of_ros(graph, inside, kg):
    write(graph, {"r.xacro": robot(inside), "part.xacro": robot(define("p", 3))})
    assert mass_kg(graph, "r.xacro") == kg


def test_packages_are_found_in_an_unbuilt_workspace_and_in_an_installed_one(graph):
    includes = "".join(f'<xacro:include filename="$(find {name})/{name}.xacro"/>' for name in ("near", "far"))
    write(
        graph,
        {
            "my ws/src/bot/urdf/r.xacro": robot(includes + link("${near + far}")),
            "my ws/src/near-main/package.xml": "<package><name>near</name></package>",
            "my ws/src/near-main/near.xacro": robot(define("near", 1)).encode("utf-16"),
            "opt/ros/share/far/far.xacro": robot("<!-- Größe -->" + define("far", 2)).encode("latin-1"),
            "yaml.py": "raise SystemExit('a file in the working folder was imported')",
        },
    )
    assert "no package 'far'" in graph.run("lodestone", "check", "my ws/src/bot/urdf/r.xacro", code=2)
    graph.env["AMENT_PREFIX_PATH"] += f":{graph.folder}/opt/ros"
    assert mass_kg(graph, "my ws/src/bot/urdf/r.xacro") == 3


@pytest.mark.parametrize(
    "model, arguments",
    [(model.name, []) for model in sorted(ROOT.glob("models/*.xacro"))]
    + [("chain.urdf.xacro", ["links=12"]), ("handrail.urdf.xacro", ["inches=8.5"])]
    + [("soft_latch.urdf.xacro", ["latches=3", "fingers=0", "screen=1"])],
)
def test_a_shipped_model_is_the_same_through_ros_as_built_in(graph, model, arguments):
    starts = count_python_starts(graph)
    xacro_args = dict(argument.split("=") for argument in arguments)
    scenario = {"duration_s": 0, "bodies": {"a": {"model": f"copy/{model}", "fixed": True, "xacro_args": xacro_args}}}
    write(graph, {"s.yaml": json.dumps(scenario)})
    shutil.copytree(ROOT / "models", graph.folder / "copy")

    def bodies(run):
        graph.run("lodestone", "run", "s.yaml", f"--out={run}")
        [(_, world)] = bags.decoded(graph.folder / run)["/lodestone/world"]
        return json.loads(world.json, parse_float=lambda text: float(f"{round(float(text), 12):.10g}"))["bodies"]

    built_in = bodies("built_in")
    assert starts.read_text() == ""
    write(graph, {f"copy/{model}": (ROOT / "models" / model).read_text() + "<!-- Changed. -->"})
    assert bodies("through_ros") == built_in
    assert starts.read_text() == "\n"


def test_a_shipped_model_can_be_included(graph):
    write(graph, {"r.xacro": robot('<xacro:include filename="$(find lodestone)/models/chain.urdf.xacro"/>')})
    assert mass_kg(graph, "r.xacro", "--set=xacro_args.links=7") == 7


@pytest.mark.parametrize(
    "inside, cause",
    [
        (macro("m", "", link("${gone}")) + "<xacro:m/>", "r.xacro: in macro 'm': name 'gone' is not defined"),
        ('<xacro:include filename="broken.xacro"/>', "broken.xacro: mismatched tag: line 2"),
        ('<xacro:include filename="gone.xacro"/>', "there is no such file: ./gone.xacro"),
        ('<xacro:include filename="r.xacro"/>', "without end"),
        (macro("m", "", "<xacro:m/>") + "<xacro:m/>", "without end"),
        (link("${'a' * 10**7}"), "limit of 8 MiB"),
        (link("${'a' * 10**10}"), "r.xacro"),
        (macro("m", "n", f'<xacro:if value="${{n}}">{TWO_CALLS}</xacro:if>') + '<xacro:m n="40"/>', "limit of 10 s"),
    ],
)
def test_a_mistake_is_refused_in_one_line(graph, inside, cause):
    write(graph, {"r.xacro": robot(inside), "broken.xacro": "<robot>\n<link></robot>"})
    [line] = graph.run("lodestone", "check", "r.xacro", code=2).splitlines()
    assert cause in line


def test_an_argument_that_has_no_effect_and_xacros_own_warnings_are_suspect(graph):
    inside = '<xacro:arg name="mass" default="1"/><xacro:include filename="none*.xacro"/>' + link("$(arg mass)")
    write(graph, {"r.xacro": robot(inside)})
    printed = graph.run("lodestone", "check", "r.xacro", "--set=xacro_args.mas=2")
    assert "xacro_args.mas has no effect" in printed and "matched no files" in printed


def test_a_rerun_needs_no_file_and_no_python_unless_the_user_gives_other_arguments(graph):
    write_pushed_body(graph)
    graph.run("lodestone", "run", "s.yaml", "--out=first")
    graph.run("lodestone", "rerun", "first", "--set=bodies.a.xacro_args.kg=4", "--out=heavy")
    [first, heavy] = (
        float(list(csv.DictReader(graph.export(run).splitlines()))[-1]["vx"]) for run in ("first", "heavy")
    )
    assert (first, heavy) == pytest.approx((0.992 / 2, 0.992 / 8))

    rerun = ["lodestone", "rerun", "first", "--out=other"]
    assert "only letters, digits" in graph.run(*rerun, "--set=bodies.a.xacro_args.kg=min(1, 2)", code=2)
    write(graph, {"sizes.xacro": robot(define("two", 3))})
    assert "sizes.xacro: it has changed" in graph.run(*rerun, "--set=bodies.a.xacro_args.kg=4", code=2)

    starts = count_python_starts(graph)
    for name in ("r.xacro", "sizes.xacro", "s.yaml"):
        (graph.folder / name).unlink()
    graph.run("lodestone", "rerun", "first")
    graph.run(*rerun, "--set=duration_s=0.5")
    assert starts.read_text() == ""


def test_a_sweep_expands_each_set_of_arguments_once_and_notices_a_changed_include(graph):
    write_pushed_body(graph)
    variables = {"bodies.a.xacro_args.kg": {"grid": [2, 4]}, "bodies.a.position_m.1": {"grid": list(range(10))}}
    write(graph, {"study.yaml": json.dumps({"scenario": "s.yaml", "variables": variables})})
    starts = count_python_starts(graph)
    sweep = ["lodestone", "sweep", "study.yaml", "--threads=1", "--out=o"]
    graph.run(*sweep)
    assert starts.read_text() == "\n" * 3
    write(graph, {"sizes.xacro": robot(define("two", 3))})
    assert "--force" in graph.run(*sweep, code=2)


def test_over_the_graph_xacro_is_taken_by_path_and_never_as_text(graph):
    write_pushed_body(graph)
    starts = count_python_starts(graph)
    graph.up(graph.scenario(TWO_ROBOTS))
    path = graph.folder / "r.xacro"
    pose = [9, 9, 9, 0, 0, 0, 1]
    texts = [robot(define("m", 1) + link("${m}")), f"{{model: {path}, xacro_args: {{kg: 2}}}}"]
    refusals = graph.client("simulator.spawn_each", [["a", pose, {"resource_string": text}] for text in texts])
    assert [code for code, _ in refusals] == [RESOURCE_PARSE_ERROR] * 2
    assert all("xacro FILE" in words for _, words in refusals) and starts.read_text() == ""
    assert graph.client("simulator.spawn_each", [["a", pose, {"uri": str(path)}]]) == [[OK, "a"]]


def test_the_python_module_and_the_shell_have_xacro(graph, monkeypatch):
    write_pushed_body(graph)
    printed = subprocess.run(["xacro", "r.xacro"], cwd=graph.folder, capture_output=True, text=True, check=True)
    assert '<mass value="2"/>' in printed.stdout
    monkeypatch.setenv("PATH", "")
    simulation = lodestone.Simulation(str(graph.folder / "s.yaml"))
    simulation.run()
    assert simulation.summary()["status"] == "done"
