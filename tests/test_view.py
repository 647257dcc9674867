"""The 3D view of a bag and of a live run, in a real browser."""

import http.client
import json
import math
from pathlib import Path
from urllib.parse import urlsplit

import bags
import pytest
from browser import address, middle_of
from graph import HOSTILE, TWO_ROBOTS, wait_until
from PIL import Image

TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
# A green mesh on a slide, which no code of ours can know.
CRANE = """<robot name="crane">
  <link name="foot">
    <inertial><mass value="1"/><inertia ixx=".001" iyy=".001" izz=".001" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <link name="hook"><inertial><mass value="1"/><inertia ixx=".1" iyy=".1" izz=".1" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="hook.obj" scale=".4 .4 .4"/></geometry>
      <material name="green"><color rgba="0 1 0 1"/></material></visual></link>
  <joint name="slide" type="prismatic"><parent link="foot"/><child link="hook"/><axis xyz="1 0 0"/>
    <limit lower="-9" upper="9" effort="9" velocity="9"/></joint>
</robot>"""
# An upright flag with a texture, above a blue panel.
FLAG = """mtllib flag.mtl
v 0 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 0 0 0\nv 1 0 0
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
usemtl flag\nf 1/1 2/2 3/3 4/4
usemtl panel\nf 5 6 2 1
"""
FLAG_MATERIALS = "newmtl flag\nmap_Kd flag.png\nnewmtl panel\nKd 0 0 1\n"


def is_yellow(red, green, blue):
    return red > 110 and 0.72 * red < green < 0.86 * red and blue < 0.3 * red


def is_blue(red, green, blue):
    return blue > 110 and red < 0.4 * blue and 0.55 * blue < green < 0.7 * blue


def xyz(vector):
    return [vector.x, vector.y, vector.z]


def view(graph, open_page, run):
    page = open_page(address(graph.start("lodestone", "view", run, "--port=0")))
    wait_until(page.drawn, "the first frame")
    return page


def scrub(page, time_s):
    page.tab.locator("#scrub").evaluate(
        "(bar, to) => { bar.value = to; bar.dispatchEvent(new Event('input')) }", time_s
    )
    return wait_until(lambda: (drawn := page.drawn())["time_s"] == pytest.approx(time_s) and drawn, f"{time_s} s")


def bare_picture(page):
    """Return a screenshot without the panels, whose colours would be counted."""
    panels = page.tab.locator("header, aside, footer, #labels, #compass")
    panels.evaluate_all("(panels) => panels.forEach((panel) => panel.style.visibility = 'hidden')")
    picture = page.picture()
    panels.evaluate_all("(panels) => panels.forEach((panel) => panel.style.visibility = '')")
    return picture


def assert_where_the_bag_says(drawn, topics):
    states = dict(topics["/gazebo/model_states"])[round(drawn["time_s"] * 1e9)]
    assert [body["name"] for body in drawn["bodies"]] == states.name
    for body, pose in zip(drawn["bodies"], states.pose, strict=True):
        assert math.dist(body["frames"][0], xyz(pose.position)) < 1e-9
        assert math.dist(body["orientation"], [*xyz(pose.orientation), pose.orientation.w]) < 1e-9


def test_a_replay_draws_bodies_forces_and_contacts_where_the_bag_says(graph, open_page):
    graph.run("lodestone", "run", "rendezvous", "--out=live", f"--set=description={json.dumps(HOSTILE)}")
    topics = bags.decoded(graph.folder / "live")
    page = view(graph, open_page, "live")
    assert page.tab.locator("#description").inner_text() == HOSTILE
    for time_s in (40, 0, 24, 8):
        assert_where_the_bag_says(drawn := scrub(page, time_s), topics)
    picture = bare_picture(page)
    for body, colour in zip(drawn["bodies"], (is_yellow, is_blue), strict=True):
        assert math.dist(middle_of(picture, colour), body["pixel"]) < 15
    assert drawn["contacts"] == [] and drawn["bodies"][0]["trailPoints"] > 400

    force = xyz(dict(topics["/honey/emff/wrench"])[8_000_000_000].wrench.force)
    start, tip = drawn["coilArrows"][0]
    size = math.hypot(*force)
    assert [b - a for a, b in zip(start, tip, strict=True)] == pytest.approx(
        [part / size * 0.1 * math.log10(size / 1e-5) for part in force]
    )
    start, tip = drawn["fanArrows"][0]
    assert tip[0] - start[0] > 0.4
    points = [xyz(point.position) for point in topics["/contact_points"][-1][1].points]
    assert max(map(math.dist, scrub(page, 40)["contacts"], points), default=1) < 1e-9


def test_play_pause_and_the_orbiting_camera(graph, open_page):
    graph.run("lodestone", "run", "rendezvous", "--out=live")
    page = view(graph, open_page, "live")
    before = scrub(page, 4)
    page.tab.mouse.move(500, 450)
    page.tab.mouse.down()
    page.tab.mouse.move(800, 450, steps=3)
    page.tab.mouse.up()
    wait_until(lambda: math.dist(page.drawn()["bodies"][0]["pixel"], before["bodies"][0]["pixel"]) > 100, "an orbit")
    assert page.drawn()["time_s"] == 4
    page.tab.get_by_role("button", name="Play").click()
    wait_until(lambda: page.drawn()["time_s"] > 4.5, "it to play")
    page.tab.get_by_role("button", name="Pause").click()
    page.tab.select_option("#speed", "100")
    assert page.drawn()["time_s"] < 40
    page.tab.get_by_role("button", name="Play").click()
    wait_until(lambda: page.drawn()["time_s"] == 40, "the end")
    assert page.tab.locator("#play").inner_text() == "Play"


@pytest.mark.parametrize(("world", "zones", "is_z_down"), [("iss", 4, True), ("free", 0, False)])
def test_up_is_up(graph, open_page, world, zones, is_z_down):
    bodies = "{a: {model: astrobee, position_m: [11, -6, 4.2]}, b: {model: astrobee, position_m: [11, -6, 5.4]}}"
    graph.run("lodestone", "run", graph.scenario(f"{{world: {world}, duration_s: 0, bodies: {bodies}}}"), "--out=live")
    page = view(graph, open_page, "live")
    picture = bare_picture(page)
    _, lesser_z = middle_of(picture, is_yellow)
    _, greater_z = middle_of(picture, is_blue)
    assert (greater_z - lesser_z) * (1 if is_z_down else -1) > 200
    assert len(page.drawn()["zones"]) == zones


def test_a_users_own_mesh_is_drawn_on_its_moving_link_from_the_bag_alone(graph, open_page):
    for name, text in [("crane.urdf", CRANE), ("hook.obj", TETRAHEDRON)]:
        (graph.folder / name).write_text(text)
    crane = "{model: crane.urdf, fixed: true, position_m: [0, 0, 1], joints: {slide: {velocity: 0.5}}}"
    graph.run("lodestone", "run", graph.scenario(f"{{duration_s: 2, bodies: {{crane: {crane}}}}}"), "--out=live")
    for name in ("crane.urdf", "hook.obj"):
        (graph.folder / name).unlink()
    page = view(graph, open_page, "live")
    gaps = []
    for time_s in (2, 0):
        (body,) = scrub(page, time_s)["bodies"]
        assert body["frames"][1] == pytest.approx([0.5 * time_s, 0, 1])
        gaps.append(
            middle_of(bare_picture(page), lambda red, green, blue: green > 90 and red + blue < 40)[0] - body["pixel"][0]
        )
    assert gaps[0] > gaps[1] + 150


def test_a_mesh_is_drawn_in_its_own_colours_and_its_texture_is_the_right_way_up(graph, open_page):
    image = Image.new("RGB", (8, 8), "lime")
    image.paste("red", (0, 0, 8, 4))
    image.save(graph.folder / "flag.png")
    for name, text in [("crane.urdf", CRANE), ("hook.obj", FLAG), ("flag.mtl", FLAG_MATERIALS)]:
        (graph.folder / name).write_text(text)
    world = "{duration_s: 1, environment: {up: [0, 0, 1]}, bodies: {crane: {model: crane.urdf}}}"
    graph.run("lodestone", "run", graph.scenario(world), "--out=live")
    for name in ("hook.obj", "flag.mtl", "flag.png"):
        (graph.folder / name).unlink()
    page = view(graph, open_page, "live")
    scrub(page, 0)

    def height_of(channel):
        middle = middle_of(bare_picture(page), lambda *rgb: rgb[channel] > 90 and sum(rgb) - rgb[channel] < 40)
        return middle and -middle[1]

    wait_until(lambda: height_of(0), "the texture")
    assert height_of(0) > height_of(1) > height_of(2)


def test_the_live_view_follows_spawns_and_moves_and_says_when_it_is_over(graph, open_page):
    up = graph.up("--view", "--port=0", "--speed=5")
    page = open_page(address(up))
    graph.run("lodestone", "spawn", "honey", "--pose", "0 0 5", "--model", "astrobee_rings")
    graph.run("lodestone", "spawn", "bumble", "--pose", "0 2 5")
    move = graph.start("lodestone", "teleop", "-ns", "honey", "-move", "-pos", "0.5 0 5")
    seen = []
    wait_until(lambda: seen.append(page.drawn()) or move.popen.poll() is not None, "the move")
    wait_until(lambda: abs(page.drawn()["bodies"][0]["frames"][0][0] - 0.5) < 0.01, "the arrival")
    assert page.tab.locator("#state").inner_text() == "Live"
    assert math.dist(middle_of(bare_picture(page), is_blue), page.drawn()["bodies"][1]["pixel"]) < 15
    assert up.press_ctrl_c() == 0 and up.members() == {}
    wait_until(lambda: page.tab.locator("#state").inner_text() == "The simulation has ended", "the farewell")

    topics = bags.decoded(graph.folder / "live")
    seen = [drawn for drawn in seen if drawn]
    assert len({drawn["time_s"] for drawn in seen}) > 3 and any(drawn["fanArrows"] for drawn in seen)
    for drawn in seen:
        assert_where_the_bag_says(drawn, topics)


def test_the_live_view_also_shows_a_bag_that_is_played(graph, open_page):
    graph.run("lodestone", "run", "in_home_coils", "--out=live")
    page = open_page(address(graph.start("lodestone", "view", "--port=0")))
    graph.run("lodestone", "play", "live", "--from=17", "--speed=2")
    drawn = wait_until(lambda: (frame := page.drawn()) and frame["time_s"] == 20 and frame, "the last frame")
    assert_where_the_bag_says(drawn, bags.decoded(graph.folder / "live"))


def test_the_server_is_on_loopback_and_answers_only_its_own_page(graph):
    graph.run("lodestone", "run", graph.scenario(TWO_ROBOTS + "duration_s: 1"), "--out=live")
    server = graph.start("lodestone", "view", "live", "--port=0")
    port = urlsplit(address(server)).port
    sockets = [
        line.split()
        for name in ("tcp", "tcp6")
        if (table := Path("/proc/net", name)).exists()
        for line in table.read_text().splitlines()
    ]
    assert [socket[1] for socket in sockets if socket[1].endswith(f":{port:04X}") and socket[3] == "0A"] == [
        f"0100007F:{port:04X}"
    ]

    def status(path="/scene", method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        return connection.getresponse().status

    assert status() == status(Host=f"localhost:{port}") == status(Origin=f"http://127.0.0.1:{port}") == 200
    for path in ("/", "/scene", "/blocks/0", "/main.js"):
        for host in ("site.example", f"127.0.0.1.site.example:{port}", f"localhost:{port}@site.example"):
            assert status(path, Host=host) == 403
        for origin in ("http://site.example", "null", f"http://127.0.0.1:{port + 1}"):
            assert status(path, Origin=origin) == 403
    assert status(Sec_Fetch_Site="cross-site") == 403 and status(method="POST") == 405
    assert status("/../Cargo.toml") == status("/blocks/99") == 404
    for words in (["view", "live"], ["up", "--view"]):
        assert "choose another with --port" in graph.run("lodestone", *words, f"--port={port}", code=1)
    assert server.press_ctrl_c() == 0
