"""The bodies in other programs' bags: in reports, in the 3D view, and as the measurements of a fit."""

import html
import json
import math
import re

import pytest
from browser import address, middle_of
from flights import ekf, header, pose, pose_stamped, stamp, times, transform, write_bag
from graph import HOSTILE, ROOT, wait_until
from test_report import charts
from test_view import bare_picture, scrub

RADIUS_M = 2
RATE_RAD_S = 0.5
CLIMB_M_S = 0.1
CHART = re.compile(r'<figcaption>(.*?)</figcaption>.*?application/json">(.*?)</script>', re.DOTALL)
DRIFTER = """
duration_s: 4
bodies:
  honey: {shape: {box: [0.3, 0.3, 0.3]}, mass_kg: 1, velocity_m_s: [0.25, 0, 0]}
"""


def helix(time_s):
    """Return the pose, the velocity in world axes and the rates of a body that climbs with its x outward."""
    angle = RATE_RAD_S * time_s
    cos, sin = RADIUS_M * math.cos(angle), RADIUS_M * math.sin(angle)
    velocity = (-RATE_RAD_S * sin, RATE_RAD_S * cos, CLIMB_M_S)
    return pose((cos, sin, CLIMB_M_S * time_s), angle), velocity, (0, 0, RATE_RAD_S)


def helix_in_every_format(time_s, tf_type):
    """Return a message of each type for one moment of the helix. Each is of a body of its own."""
    placed, velocity, omega = helix(time_s)
    head = header(time_s)
    twist_in_body_axes = ((0, RATE_RAD_S * RADIUS_M, CLIMB_M_S), omega)
    odometry = {"header": head, "pose": {"pose": placed}, "twist": {"twist": twist_in_body_axes}}
    models = {"name": ["floor", "model"], "pose": [pose((0, 0, 0)), placed], "twist": [{}, (velocity, omega)]}
    messages = [
        ("/plain/pose", "geometry_msgs/PoseStamped", {"header": head, "pose": placed}),
        ("/unstamped/pose", "geometry_msgs/PoseStamped", {"pose": placed}),
        ("/stuck/pose", "geometry_msgs/PoseStamped", {"header": header(0), "pose": placed}),
        ("/bare/pose", "geometry_msgs/Pose", placed),
        ("/amcl/amcl_pose", "geometry_msgs/PoseWithCovarianceStamped", {"header": head, "pose": {"pose": placed}}),
        ("/wheeled/odom", "nav_msgs/Odometry", odometry),
        ("/twistless/odom", "nav_msgs/Odometry", odometry | {"twist": {}}),
        ("/vicon/marker", "geometry_msgs/TransformStamped", transform(time_s, "/world", "marker", placed)),
        ("/tf", tf_type, {"transforms": [transform(time_s, "world", "framed/base_link", placed)]}),
        ("/gazebo/model_states", "gazebo_msgs/ModelStates", models),
        ("/goal_pose", "geometry_msgs/PoseStamped", {"header": head, "pose": placed}),
    ]
    return [(time_s, *message) for message in messages]


def report(graph, *words):
    """Write a report, and return what was printed and the lines of each chart, by section, title and label."""
    printed = graph.run("lodestone", "report", *words, "-o", "page.html")
    found = {}
    for section in (graph.folder / "page.html").read_text().split("<h2>")[1:]:
        for title, data in re.findall(CHART, section):
            lines = {line["label"]: line for line in json.loads(data)}
            found.setdefault(html.unescape(section.partition("</h2>")[0]), {})[title] = lines
    return printed, found


def assert_follows(line, expected, tolerance, inner_s=(-math.inf, math.inf)):
    """Assert that each point of a chart's line, within a span of time, is where a function of time has it."""
    assert len(line["times"]) >= 2
    for time_s, value in zip(line["times"], line["values"], strict=True):
        if inner_s[0] < time_s < inner_s[1]:
            assert value == pytest.approx(expected(time_s), abs=tolerance), time_s


def assert_is_helix(body_charts):
    for axis, label in enumerate("xyz"):
        assert_follows(body_charts["Position"][label], lambda t, axis=axis: helix(t)[0][0][axis], 1e-6)
        # A central difference over ±0.05 s is short by (0.05 ω)² / 6 of the speed, and is one-sided at the ends.
        velocity = body_charts["Velocity, world axes"][label]
        assert_follows(velocity, lambda t, axis=axis: helix(t)[1][axis], 1.1e-4, inner_s=(0.01, 7.99))
    assert_follows(body_charts["Attitude"]["yaw"], lambda time_s: RATE_RAD_S * time_s, 1e-6)
    assert_follows(body_charts["Angular rates, body axes"]["z"], lambda _: RATE_RAD_S, 1e-6)
    assert body_charts["Position"]["x"]["times"][-1] == pytest.approx(8)


@pytest.mark.parametrize(("bag", "tf_type"), [("a.bag", "tf/tfMessage"), ("b", "tf2_msgs/TFMessage")])
def test_every_type_of_pose_gives_the_same_helix(graph, bag, tf_type):
    write_bag(graph.folder / bag, [each for time_s in times(8) for each in helix_in_every_format(time_s, tf_type)])
    printed, found = report(graph, bag)
    assert " ".join(found) == "amcl bare framed model plain stuck twistless unstamped vicon_marker wheeled"
    for body_charts in found.values():
        assert_is_helix(body_charts)
    assert "framed is /tf:framed/base_link, with 161 poses in the frame 'world'" in printed
    assert "can also choose /goal_pose, /gazebo/model_states:floor" in printed
    graph.run("lodestone", "plot", bag, "vicon_marker.x", "model.x", "floor.z", "--from=1", "-o", "x.svg")


def test_an_astrobee_is_taken_from_its_filter_unless_another_source_is_chosen(graph):
    messages = []
    for time_s in times(8):
        messages += [ekf(time_s, *helix(time_s)), ekf(time_s, pose((0, time_s, 0)), namespace="/bumble")]
        messages += [pose_stamped(time_s, topic, pose((time_s, 0, 0))) for topic in ("/loc/pose", "/ar/pose")]
    write_bag(graph.folder / "a.bag", messages)
    printed, found = report(graph, "a.bag")
    assert list(found) == ["bumble", "robot"] and "robot is /gnc/ekf" in printed
    assert_is_helix(found["robot"])
    _, found = report(graph, "a.bag", "--body=honey=robot", "--body=other=loc/pose")
    assert list(found) == ["honey", "other"]
    assert_is_helix(found["honey"])
    assert_follows(found["other"]["Position"]["x"], lambda time_s: time_s, 1e-6)


def test_frames_are_composed_to_the_root_whatever_their_order_and_faults(graph):
    def tf(recorded_s, topic, *transforms):
        return recorded_s, topic, "tf2_msgs/TFMessage", {"transforms": transforms}

    # The odometry's frame turns and climbs, and comes at 1 Hz. The body is at rest in it, away from the axis.
    messages = [tf(0, "/tf", transform(0, "/map", "/odom", pose((0, 0, 0))))]
    for time_s in times(8, rate_hz=1)[1:]:
        odom = pose((0, 0, CLIMB_M_S * time_s), RATE_RAD_S * time_s, quaternion_length=3)
        messages.append(tf(time_s, "/tf", transform(time_s, "map", "odom", odom)))
    for index, time_s in enumerate(times(8)):
        base = transform(time_s, "odom", "/base_link", pose((RADIUS_M, 1e-9 * time_s, 0)))
        wheel = transform(time_s, "base_link", "wheel", pose((0, 0, 0), time_s))
        messages.append(tf(time_s + 0.3 * (index % 2), "/tf", base, wheel))
    for placed in (((0, 0, 0), (math.nan, 0, 0, 1)), ((0, 0, 0), (0, 0, 0, 0)), pose((math.inf, 0, 0))):
        messages.append(tf(3.01, "/tf", transform(3.01, "odom", "base_link", placed)))
    messages.append(tf(7, "/tf_static", transform(-5000, "base_link", "mast", pose((-RADIUS_M, 0, 1)))))
    write_bag(graph.folder / "b", messages)

    printed, found = report(graph, "b")
    assert list(found) == ["robot"] and "in the frame 'map'" in printed and "3 pose(s) are left out" in printed
    assert_is_helix(found["robot"])
    position = report(graph, "b", "--body=top=/tf:mast")[1]["top"]["Position"]
    assert_follows(position["x"], lambda _: 0, 1e-6)
    assert_follows(position["z"], lambda time_s: 1 + CLIMB_M_S * time_s, 1e-6)


def test_the_stamps_of_a_slow_simulation_give_its_time(graph):
    def stamped(time_s):
        fields = {"header": {"stamp": stamp(time_s, start_s=40)}, "pose": helix(time_s)[0]}
        return 3 * time_s, "/pose", "geometry_msgs/PoseStamped", fields

    write_bag(graph.folder / "b", map(stamped, times(8)))
    assert_is_helix(report(graph, "b")[1]["robot"])


def write_flight_beside_the_drifter(graph, name="flight.bag", topic="/pose"):
    """Run the drifter, and write a flight that starts 1 s earlier, and veers from it by 0.2 m/s and 0.1 rad/s."""
    graph.run("lodestone", "run", graph.scenario(DRIFTER), "--out=live", "--no-report")
    poses = [(t, pose((0.25 * (t - 1), 0.2 * (t - 1), 0), 0.1 * (t - 1))) for t in times(4, rate_hz=10)]
    write_bag(graph.folder / name, [pose_stamped(time_s, topic, placed) for time_s, placed in poses])


def test_a_report_lays_a_flight_over_a_run_and_its_words_stay_text(graph, open_page):
    write_flight_beside_the_drifter(graph, "<b>.bag", f"/{HOSTILE}")
    graph.run("lodestone", "report", "live", "<b>.bag", "--offset", "-1", "-o", "both.html")
    page = open_page("both.html")
    drawn = charts(page)
    assert_follows(drawn["Distance from live", "Distance"]["<b>.bag: honey"], lambda time_s: 0.2 * time_s, 1e-6)
    assert_follows(drawn["Distance from live", "Angle between attitudes"]["<b>.bag: honey"], lambda t: 0.1 * t, 1e-6)
    for label in ("live: x", "<b>.bag: x"):
        assert_follows(drawn["honey", "Position"][label], lambda time_s: 0.25 * time_s, 1e-6)
    cells = page.tab.locator("#section-0 .run td").all_inner_texts()
    rms_m = 0.2 * math.sqrt(sum(time_s**2 for time_s in times(3, rate_hz=10)) / 31)
    assert [float(cell) for cell in cells[1:4]] == pytest.approx([rms_m, 0.6, 3], rel=1e-5)
    assert page.tab.locator("figure canvas").count() == len(drawn) and page.tab.locator("svg").count() == 3
    assert HOSTILE in page.tab.locator("#outcome").inner_text() and page.tab.locator("img, b").count() == 0

    # The other way round, it is the run that is shifted.
    _, found = report(graph, "<b>.bag", "live", "--offset=1")
    assert_follows(found["Distance from <b>.bag"]["Distance"]["live: honey"], lambda t: 0.2 * (t - 1), 1e-6)
    assert_follows(found["honey"]["Position"]["live: x"], lambda time_s: 0.25 * (time_s - 1), 1e-6)
    (graph.folder / "figures.yaml").write_text("figures: [{title: Y, curves: [{field: honey.y}]}]")
    _, found = report(graph, "live", "<b>.bag", "--offset=-1", "--figures=figures.yaml")
    assert_follows(found["Figures"]["Y"]["<b>.bag: honey.y"], lambda time_s: 0.2 * time_s, 1e-6)


def test_the_view_draws_a_flight_as_a_ghost_over_a_run_and_the_other_way_round(graph, open_page):
    def view(*words):
        page = open_page(address(graph.start("lodestone", "view", *words, "--port=0")))
        wait_until(page.drawn, "the first frame")
        return page

    write_flight_beside_the_drifter(graph)
    page = view("live", "flight.bag", "--offset=-1")
    body, ghost = scrub(page, 2.96)["bodies"]
    assert ghost["name"] == "honey (flight.bag)" and ghost["trailPoints"] > 30
    assert body["frames"][0] == pytest.approx([0.74, 0, 0], abs=1e-9)
    assert ghost["frames"][0] == pytest.approx([0.74, 0.592, 0], abs=1e-9)
    assert ghost["orientation"] == pytest.approx(pose((), 0.296)[1], abs=1e-9)
    # Only the ghost is a light grey, which is white seen through.
    grey = middle_of(bare_picture(page), lambda red, green, blue: 50 < red < 140 and red < green < blue < red + 40)
    assert math.dist(grey, ghost["pixel"]) < 0.5 * math.dist(body["pixel"], ghost["pixel"])
    assert [body["name"] for body in scrub(page, 4)["bodies"]] == ["honey"]
    page.tab.close()

    page = view("flight.bag", "live", "--offset=1", "--body=<img src>=/pose")
    body, ghost = scrub(page, 4)["bodies"]
    assert body["frames"][0] == pytest.approx([0.75, 0.6, 0], abs=1e-9)
    assert ghost["frames"][0] == pytest.approx([0.75, 0, 0], abs=1e-9)
    assert page.tab.locator("#labels div").all_text_contents() == ["<img src>", "honey (live)"]
    assert page.tab.locator("img").count() == 0


@pytest.mark.parametrize(
    ("bag", "data", "test"),
    [
        ("a.bag", "a.bag", "columns: {robot.x: cart.x, robot.vx: cart.vx}"),
        ("b", "b/b.db3", "columns: {/gnc/ekf.pose.position.x: cart.x}"),
        ("b", "b/metadata.yaml", "bodies: {cart: /gnc/ekf}, columns: {cart.x: cart.x}"),
        ("packed", "packed/packed.db3.zstd", "columns: {x: cart.x}"),
    ],
)
def test_a_fit_finds_the_mass_that_a_bag_was_pushed_with(graph, bag, data, test):
    mass_kg = 7
    motion = [ekf(t, pose((t**2 / 2 / mass_kg, 0, 0)), (t / mass_kg, 0, 0)) for t in times(2, rate_hz=12.5)]
    write_bag(graph.folder / bag, motion, compress=bag == "packed")
    graph.scenario(
        "bodies: {cart: {shape: {sphere: 0.1}, mass_kg: 1}}\nscript: [push: {body: cart, force_n: [1, 0, 0]}]"
    )
    parameters = "{mass: {path: bodies.cart.mass_kg, start: 3}}"
    fit = f"scenario: scenario.yaml\nparameters: {parameters}\ntests: [{{data: {data}, {test}}}]"
    (graph.folder / "mass.yaml").write_text(fit)
    graph.run("lodestone", "fit", "mass.yaml", "--out=fitted", "--threads=1")
    found = json.loads((graph.folder / "fitted/fit.json").read_text())
    assert found["parameters"]["mass"]["value"] == pytest.approx(mass_kg, rel=1e-5)


def test_a_mistake_is_refused_with_its_place_and_cause(graph):
    write_bag(graph.folder / "a.bag", [ekf(time_s, *helix(time_s)) for time_s in times(1)])
    loop = [transform(0, "a", "b", pose((0, 0, 0))), transform(0, "b", "a", pose((0, 0, 0)))]
    write_bag(graph.folder / "loop", [(0, "/tf", "tf2_msgs/TFMessage", {"transforms": loop})])
    (graph.folder / "renamed.html").write_bytes(flight := (graph.folder / "a.bag").read_bytes())
    for words, cause in [
        (["view", ROOT / "tests/cases/bag_ros1/b.bag"], "b.bag: this bag has no poses"),
        (["report", "a.bag", ROOT / "tests/cases/bag_sqlite/b"], "b: this bag has no poses"),
        (["view", "a.bag", "--body=honey=/gnc/efk"], "did you mean '/gnc/ekf'?"),
        (["view", "a.bag", "--body=honey"], "expected NAME=SOURCE"),
        (["view", "a.bag", "--offset=1"], "1 offset(s) for 1 bag(s)"),
        (["view", "a.bag", "a.bag", "--offset=nan"], "--offset"),
        (["report", "loop"], "choose with --body NAME=SOURCE from /tf:a, /tf:b"),
        (["report", "loop", "--body=x=/tf:a"], "loop: /tf:a: the frames above"),
        (["plot", "a.bag", "honey.x", "-o", "x.svg"], "did you mean 'robot.x'?"),
        (["report", "a.bag", "-o", "a.bag"], "recording"),
        (["report", "renamed.html", "-o", "renamed.html"], "recording"),
    ]:
        assert cause in graph.run("lodestone", *words, code=2), words
    assert (graph.folder / "a.bag").read_bytes() == (graph.folder / "renamed.html").read_bytes() == flight
