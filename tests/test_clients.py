"""What a guest's own ROS programs can do."""

import json
import math
import shutil

import bags
import pytest
from graph import ROOT, TWO_ROBOTS

MOVE = 3
STOP = 0
IDLE = 1
PLAN = 5
SUCCEEDED = 4
CANCELED = 5
ABORTED = 6


def at(x, y=0):
    return [x, y, 5, 0, 0, 0, 1]


def test_a_client_that_knows_only_geometry_msgs_sees_the_robot_arrive(graph):
    graph.up(graph.scenario(TWO_ROBOTS), "--speed=10")
    assert "arrived" in graph.run(shutil.which("python3"), ROOT / "tests/clients/guest.py")
    assert "goal_id: mob/goal" in graph.run("lodestone", "echo", "honey/mob/result", "--once")


def test_bad_goals_are_refused_and_the_simulation_is_unharmed(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS), "--speed=10")
    goals = [[at(math.nan)], [[1, 0, 5, 0, 0, 0, 0]], [at(1e300)], [at(1), "map"], [at(0.2), "world"]]
    results = graph.client("publish_goals", "honey", goals)
    assert [response for response, _ in results] == [-14, -14, -14, -39, 1]
    assert "NaN" in results[0][1] and "zero quaternion" in results[1][1]
    assert up.press_ctrl_c() == 0
    assert math.dist(graph.summary()["bodies"][0]["position_m"], [0.2, 0, 5]) < 0.005


def plan_to(x):
    def station(x):
        coordinate = {"x": x, "y": 0, "z": 5, "roll": 0, "pitch": 0, "yaw": 0}
        return {"type": "ModuleBayStation", "coordinate": coordinate, "sequence": []}

    limits = {"flightMode": "nominal", "targetLinearVelocity": 0.03}
    return json.dumps({"operatingLimits": limits, "sequence": [station(0), station(x)]})


def test_a_motion_goal_takes_a_partial_pose_a_plan_and_options_for_itself_alone(graph):
    graph.up(graph.scenario(TWO_ROBOTS), "--speed=max", "--no-record")
    goals = [
        {"command": PLAN, "plan": plan_to(0.4)},
        {"command": MOVE, "position": [0.0, 0.3], "options": "{velocity_m_s: 0.02}"},
        {"command": MOVE, "attitude": [1.0]},
        {"command": MOVE, "position": [0.5], "attitude": [0.0, 0.0, 0.0, 1.0]},
    ]
    responses, _, speeds, ends = zip(*graph.client("astrobee.motions", goals), strict=True)
    assert responses == (1, 1, 1, 1)
    assert speeds[:2] == pytest.approx([0.03, 0.02], rel=1e-3) and speeds[3] > 0.035
    turned = [0, 0.3, 5, math.sin(0.5), math.cos(0.5)]
    for end, wanted in zip(ends, [[0.4, 0, 5, 0, 1], [0, 0.3, 5, 0, 1], turned, [0.5, 0.3, 5, 0, 1]], strict=True):
        assert end == pytest.approx(wanted, abs=0.02)


def test_a_motion_goal_with_bad_or_contradictory_fields_says_why_it_is_refused(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS), "--speed=10")
    move = {"command": MOVE, "position": [1.0]}
    cases = [
        (move | {"states": [at(1)]}, -14, "`position` is only for a MOVE"),
        ({"command": STOP, "attitude": [1.0]}, -14, "`attitude` is only for a MOVE"),
        ({"command": MOVE, "plan": plan_to(1)}, -14, "`plan` is only for a PLAN"),
        (move | {"position": [1.0] * 4}, -14, "got 4 numbers"),
        (move | {"position": [math.nan]}, -14, "NaN"),
        (move | {"attitude": [1.0, 0.0]}, -14, "got 2 numbers"),
        (move | {"attitude": [math.inf]}, -14, "a heading must be a finite number"),
        (move | {"attitude": [0.0] * 4}, -14, "zero quaternion"),
        (move | {"reference_frame": "honey/body"}, -39, "the world's frame"),
        (move | {"options": "{planer: grid}"}, -14, "planner"),
        (move | {"options": "{wait_s: -1}"}, -14, "wait_s"),
        (move | {"options": "{velocity_m_s: .nan}"}, -14, "options"),
        (move | {"options": "[1"}, -14, "options"),
        (move | {"options": "{velocity_m_s: 9}"}, -17, "Refused"),
        ({"command": PLAN}, -14, "plan"),
        ({"command": PLAN, "plan": plan_to(1), "flight_mode": "warp"}, -10, "warp"),
    ]
    answers = graph.client("astrobee.motions", [goal for goal, _, _ in cases])
    for (goal, code, cause), (response, text, _) in zip(cases, answers, strict=True):
        assert response == code and cause in text, (goal, text)
    assert up.press_ctrl_c() == 0
    assert graph.summary()["bodies"][0]["position_m"] == [0, 0, 5]


def test_the_motion_action_flies_waypoints_and_can_be_cancelled_or_preempted(graph):
    graph.up(graph.scenario(TWO_ROBOTS), "--speed=15")
    goals = [
        {"command": MOVE, "states": [at(0.3), at(0.3, 0.3)]},
        {"command": MOVE, "states": [at(-30)], "then": "cancel"},
        {"command": MOVE, "states": [at(-30)], "then": "leave"},
        {"command": STOP},
        {"command": MOVE},
        {"command": MOVE, "states": [at(1)], "flight_mode": "warp"},
        {"command": 9},
        {"command": IDLE},
    ]
    results = graph.client("act", "honey", goals)
    assert [(result["status"], result["response"]) for result in results] == [
        (SUCCEEDED, 1),
        (CANCELED, -38),
        (ABORTED, 0),
        (SUCCEEDED, 1),
        (ABORTED, -13),
        (ABORTED, -10),
        (ABORTED, -14),
        (SUCCEEDED, 1),
    ]
    assert results[0]["waypoints"] == [0, 1]


def test_currents_come_from_the_topic_or_a_parameter_and_are_recorded(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS), "--speed=5")
    assert graph.client("currents", "honey", [[math.nan], [1.0, 2.0], [13.7]]) == [[0.0], [13.7]]
    assert graph.client("set_each", "/emff", [["coil_current_a.bumble", [13.7]]]) == [True]
    assert graph.client("get", "/emff", "coil_current_a.honey") == [13.7]
    assert up.press_ctrl_c() == 0
    assert "honey has 1 coil(s), but 2" in up.output()

    topics = bags.decoded(graph.folder / "live")
    assert [json.loads(message.json)["current"]["body"] for _, message in topics["/lodestone/commands"]] == [
        "honey",
        "bumble",
    ]
    # Ten radii and more apart, the dipole law is within 3%.
    assert math.isclose(topics["/honey/emff/wrench"][-1][1].wrench.force.x, 0.166788 / 5**4, rel_tol=0.03)


def test_parameters_are_checked_and_read_back(graph):
    up = graph.up(graph.scenario(TWO_ROBOTS))
    values = [["gains.pos_kp", 2], ["gains.pos_kd", 1.0], ["gains.vel_kd", -1.0], ["gains.att_kp", math.nan]]
    good, misspelt, negative, not_a_number = graph.client("set_each", "/honey/mobility", values)
    assert good is True and "did you mean" in misspelt and "negative" in negative and "finite" in not_a_number
    assert graph.client("get", "/honey/mobility", "gains.pos_kp") == 2.0
    assert graph.client("get", "/bumble/mobility", "gains.pos_kp") == 0.6
    assert graph.client("set_each", "/contact", [["materials.pad.friction", 0.5]]) == [True]
    assert graph.client("names", "/recorder") == ["bag", "use_sim_time"]

    speed, tick = graph.client("set_each", "/dynamics", [["speed", "max"], ["tick_s", 0.001]])
    assert speed is True and "cannot be changed" in tick
    assert graph.client("set_each", "/dynamics", [["speed", 1], ["environment.air_density_kg_m3", 1.2]]) == [True] * 2
    assert graph.client("set_each", "/emff", [["model", "thesis_printed"]]) == [True]
    up.wait_for("thesis_printed coil model is wrong")
