"""What scripts for NASA's simulator rely on, beyond plain moves."""

import json
import math

import pytest

HONEY = "{bodies: {honey: {model: astrobee, position_m: [0, 0, 5]}}}"
AT_A_HANDRAIL = "{bodies: {honey: {model: astrobee_arm, position_m: [0.8, 0.1, 0.1]}, rail: {model: handrail}}}"
LEVEL = [0, 0, 0, 1]


def test_a_move_is_given_in_a_berth_or_in_a_frame_of_the_users(graph):
    scenario = "{world: iss, bodies: {honey: {model: astrobee, position_m: [10.6, -9.6, 4.6]}}}"
    up = graph.up(graph.scenario(scenario), "--speed=30", "--no-report")
    # The dock is at 9.5869 -10.0605 4.2956, and NASA's docked robot at 9.7862 -9.8065 4.2956.
    moves = [
        ([[1, 0, 0.3], "", "dock/berth1/complete"], 1, [10.7862, -9.8065, 4.5956]),
        ([[0.5, 0, 0.4], "world", "/dock/berth1/approach"], 1, [10.7862, -9.8065, 4.6956]),
        ([[0, 0, 0], "rack", ""], 1, [10.7869, -9.5605, 4.7956]),
        ([[0.1, 0, 0], "", "tag"], 1, [10.8869, -9.2605, 4.7956]),
        ([[0, 0.1, 0], "", "body"], 1, [10.8869, -9.1605, 4.7956]),
        ([[0, 0, 0], "", "nowhere"], -39, []),
        ([[0, 0, 0], "tag", "rack"], -39, []),
    ]
    results = graph.client("nasa_scripts.move_in_frames", [arguments for arguments, _, _ in moves])
    for (arguments, code, end), result in zip(moves, results, strict=True):
        assert result == [code, pytest.approx(end, abs=0.004)], arguments
    assert up.press_ctrl_c() == 0
    assert "identical" in graph.run("lodestone", "rerun", "live")


def test_zones_read_back_as_they_were_set_and_clutter_does_not_block(graph):
    graph.up(graph.scenario(HONEY), "--speed=20", "--no-report")
    assert graph.client("nasa_scripts.zones_and_a_move_through_them") == [1, -28]


def test_the_grippers_virtual_joint_takes_goals_and_shows_its_opening(graph):
    scenario = "{bodies: {honey: {model: astrobee_arm, joints: {top_aft_arm_proximal_joint: {position: -1.5708}}}}}"
    graph.up(graph.scenario(scenario), "--speed=10", "--no-report")
    angles = graph.client("nasa_scripts.gripper_openings", [[0, 100], [-75, 25], [50, 50], [-100, 0]])
    assert [math.degrees(angle) for angle in angles] == pytest.approx([40, 25, 30, 20], abs=0.1)


def test_the_perch_action_and_its_tool(graph):
    up = graph.up(graph.scenario(AT_A_HANDRAIL), "--speed=30", "--no-report")
    observed = graph.client("nasa_scripts.perch", [7, 2, 1, 1])
    assert observed["codes"] == [-1, 3, 1, 4]
    assert {"PERCHING_DEPLOYING_ARM", "PERCHING_CLOSING_GRIPPER"} <= set(observed["states"])
    assert "Mobility State: Perched" in graph.run("lodestone", "teleop_tool", "-get_state")
    assert "[SUCCESS] Unperched (Code 2)" in graph.run("lodestone", "perch", "-unperch")
    assert up.press_ctrl_c() == 0
    assert "identical" in graph.run("lodestone", "rerun", "live")


def test_teleop_tool_moves_relative_to_the_robot_and_its_settings_last(graph):
    graph.up(graph.scenario(HONEY), "--speed=30", "--no-report")

    def tool(*flags, code=0):
        return graph.run("lodestone", "teleop_tool", *flags, code=code)

    tool("-move", "-att", math.pi / 2)
    tool("-ns", "honey", "-move", "-relative", "-pos", "0.5 0 0.2")
    answers = tool("-get_pose", "-get_state", "-get_faults", "-get_face_forward")
    position = [float(number) for number in answers.partition("Position: ")[2].split()[:3]]
    assert position == pytest.approx([0, 0.5, 5.2], abs=0.01)
    assert all(words in answers for words in ("State: Stopped", "no faults", "is disabled"))

    tool("-set_planner", "qp", "-set_face_forward", "on", "-set_op_limits", "-mode", "quiet", "-vel", "0.01")
    answers = tool("-get_planner", "-get_face_forward", "-get_op_limits")
    assert all(words in answers for words in ("set to grid", "is enabled", "Mode: quiet", "Linear Velocity: 0.01\n"))
    assert "-vel must be above 0 and at most" in tool("-set_op_limits", "-vel", "5", code=2)
    assert "-relative needs -move" in tool("-relative", code=2)
    assert "-vel needs -set_op_limits" in tool("-vel", "0.1", code=2)
    assert "on or off" in tool("-set_check_zones", "maybe", code=2)
    assert "no dock" in tool("-dock", code=1)


def test_a_recorded_plan_has_the_fields_that_nasas_loader_requires(graph):
    graph.up(graph.scenario(HONEY), "--speed=30", "--no-report")
    graph.run("lodestone", "teleop", "-move", "-pos", "0.3", "-rec", "hop.fplan")
    plan = json.loads((graph.folder / "hop.fplan").read_text())
    assert (plan["name"], plan["valid"], plan["site"]["type"], plan["site"]["id"]) == ("hop", True, "Site", "iss")
    assert 0 < plan["defaultSpeed"] <= 2 and plan["defaultTolerance"] > 0
    limits = {f"target{kind}{rate}" for kind in ("Linear", "Angular") for rate in ("Velocity", "Accel")}
    assert set(plan["operatingLimits"]) == {*limits, "flightMode", "profileName", "collisionDistance"}
    start, segment, end = plan["sequence"]
    for station in (start, end):
        assert station["coordinate"]["type"] == "ModuleBayPoint" and {"stopOnArrival", "tolerance"} <= set(station)
    assert segment["waypointType"] == "PoseVelAccel" and 0 < segment["speed"] <= 1
    assert {"tolerance", "faceForward", "stopAtEnd"} <= set(segment)


def test_a_segment_may_be_late_by_the_flight_modes_tolerance_time(graph):
    graph.up(graph.scenario(HONEY), "--speed=0.5", "--no-report")
    assert graph.client("nasa_scripts.late_segments", [1.2, 0.1]) == [1, [-32, 1]]


def test_a_model_whose_collision_mesh_is_missing_has_missing_assets(graph):
    inertial = '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>'
    collision = '<collision><geometry><mesh filename="gone.stl"/></geometry></collision>'
    (graph.folder / "a.urdf").write_text(f'<robot name="a"><link name="a">{inertial}{collision}</link></robot>')
    (graph.folder / "b.yaml").write_text("{shape: {mesh: gone.stl}, mass_kg: 1}")
    graph.up("--no-report")
    requests = [[file[0], [0, 0, 0, *LEVEL], {"uri": str(graph.folder / file)}] for file in ("a.urdf", "b.yaml")]
    assert [code for code, _ in graph.client("simulator.spawn_each", requests)] == [107, 107]
