//! What ROS's urdfdom accepts loads, and moves as its figures say.

mod common;

use common::Sandbox;
use serde_json::Value;

const ONE_NEWTON_METRE: &str = r#"{"floating_base": false, "gravity": [0, 0, 0], "cases": [{"joints": {"j": {"effort": 1}}}]}"#;
const TETRAHEDRON: &str =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

/// Returns a case's sandbox, with one change made to its `r.urdf`.
fn changed_case(name: &str, from: &str, to: &str) -> Sandbox {
    let sandbox = Sandbox::with_case(name);
    let urdf = sandbox.read("r.urdf");
    assert!(urdf.contains(from), "{from}");
    sandbox.write("r.urdf", urdf.replace(from, to));
    sandbox
}

/// Asserts the acceleration of a joint of `r.urdf` when 1 N·m acts on the joint `j`.
#[track_caller]
fn assert_acceleration(sandbox: &Sandbox, joint: &str, expected: f64) {
    sandbox.write("case.json", ONE_NEWTON_METRE);
    let printed: Value = sandbox.ok("accel r.urdf case.json").parse().unwrap();
    let found = printed[0]["joints"][joint].as_f64();
    let error = found.unwrap_or_else(|| panic!("{printed}")) - expected;
    assert!(error.abs() < 1e-9 * expected.abs().max(1.0), "{printed}");
}

/// Asserts that `check r.urdf` passes, and says all of `texts`.
#[track_caller]
fn assert_loads(sandbox: &Sandbox, texts: &[&str]) -> String {
    let output = sandbox.run("check r.urdf");
    output.assert_exit(0, &[]);
    let said = output.stdout + &output.stderr;
    for text in texts {
        assert!(said.contains(text), "expected {text:?} in: {said}");
    }
    said
}

/// Runs `r.urdf` with these further keys, and asserts where its joint `j` ends.
#[track_caller]
fn assert_ends_at(
    sandbox: &Sandbox,
    body_keys: &str,
    scenario_keys: &str,
    position: f64,
    within: f64,
) {
    let expectation = format!(
        "{{body: r, joint: j, measure: joint_position, equals: {position:e}, within: {within:e}}}"
    );
    let body = format!("{{model: r.urdf, {body_keys}}}");
    sandbox.write(
        "s.yaml",
        format!(
            "{{duration_s: 0.8, bodies: {{r: {body}}}, expect: [{expectation}], {scenario_keys}}}"
        ),
    );
    sandbox.ok("run s.yaml --no-record");
}

#[test]
fn inertia_is_judged_after_fixed_links_are_merged() {
    let said = assert_loads(&Sandbox::with_case("inertia_placeholder"), &["8.000010 kg"]);
    assert!(!said.contains("no body can have"), "{said}");
}

#[test]
fn an_impossible_inertia_is_moved_to_the_nearest_possible_with_a_warning() {
    let sandbox = Sandbox::with_case("inertia_triangle");
    assert_loads(
        &sandbox,
        &["9.000000 kg", "r.urdf:3: link 'panel': no body can have"],
    );
    // The greatest moment is 0.0003 over, and the three moments share that equally.
    assert_acceleration(&sandbox, "j", 1.0 / 0.0302);
}

#[test]
fn a_root_with_an_inertia_but_no_mass_is_a_fixed_base() {
    assert_loads(
        &Sandbox::with_case("massless_root"),
        &["fixed base", "2.000000 kg"],
    );
    let floor = changed_case("visual_order", r#"value="2""#, r#"value="0""#);
    assert_loads(&floor, &["fixed base", "it has no mass"]);
}

#[test]
fn the_inertia_of_a_massless_link_counts() {
    assert_acceleration(&Sandbox::with_case("massless_inertia"), "j", 25.0);
    let rotor_alone = changed_case("massless_inertia", r#"value="1""#, r#"value="0""#);
    assert_acceleration(&rotor_alone, "j", 25.0);
}

#[test]
fn a_massless_link_that_mimics_a_joint_adds_no_inertia() {
    let sandbox = changed_case(
        "massless_mimic",
        r#"joint="j""#,
        r#"joint="j" multiplier="-3""#,
    );
    assert_acceleration(&sandbox, "j", 1000.0);
    assert_acceleration(&sandbox, "k", -3000.0);
}

#[test]
fn a_massless_leader_has_the_inertia_of_its_follower() {
    let sandbox = changed_case("massless_mimic", r#"<mimic joint="j"/>"#, "");
    let swapped = sandbox.read("r.urdf").replace(
        r#"<joint name="j" type="revolute">"#,
        r#"<joint name="f" type="revolute"><mimic joint="j" multiplier="2"/>"#,
    );
    sandbox.write("r.urdf", swapped.replace(r#"name="k""#, r#"name="j""#));
    assert_acceleration(&sandbox, "j", 1.0 / (2.0 * 2.0 * 0.001));
}

#[test]
fn a_massless_link_loads_only_if_something_governs_its_motion() {
    let mimic = r#"<mimic joint="j"/>"#;
    let driven = changed_case("massless_mimic", mimic, "");
    assert_loads(&driven, &["joint 'k': it moves no mass"]);
    driven.write(
        "r.urdf",
        driven
            .read("r.urdf")
            .replace(r#"effort="10""#, r#"effort="0""#),
    );
    driven.assert_refused("check r.urdf", "link 'tip': it can move");
    let damped = changed_case("massless_mimic", mimic, r#"<dynamics damping="1"/>"#);
    assert_loads(&damped, &["joint 'k': it moves no mass"]);
    let hand = changed_case("massless_mimic", "inertial>", "unknown>");
    assert_loads(&hand, &["joint 'j': it moves no mass"]);
}

#[test]
fn a_light_link_with_heavy_damping_creeps_at_its_torque_over_the_damping() {
    let sandbox = Sandbox::with_case("damped_light_link");
    assert_loads(&sandbox, &["5.010000 kg"]);
    // With the reduced inertia J of flap and hull, q = (τ/c)·(t − J/c).
    let script = "script: [{joints: {r: {j: {effort: 0.5}}}}]";
    assert_ends_at(&sandbox, "", script, 0.5 * (0.8 - 1e-6), 1e-8);
}

#[test]
fn equal_limits_lock_a_joint_unless_the_whole_limit_is_zeros() {
    Sandbox::with_case("equal_limits").ok("run scenario.yaml --no-record");
    let gravity = "environment: {gravity_m_s2: [0, 0, -9.81]}";
    let zeros = r#"lower="0" upper="0""#;
    let aside = changed_case("equal_limits", zeros, r#"lower="0.3" upper="0.3""#);
    assert_ends_at(&aside, "", gravity, 0.3, 1e-12);
    assert_ends_at(
        &aside,
        "joints: {j: {limits: [-0.2, -0.2]}}",
        gravity,
        -0.2,
        1e-12,
    );
    let unfilled = changed_case(
        "equal_limits",
        r#"effort="100" velocity="1""#,
        r#"effort="0" velocity="0""#,
    );
    assert_ends_at(&unfilled, "joints: {j: {velocity: 2}}", "", 1.6, 1e-9);
    let wheel = changed_case("equal_limits", zeros, "");
    assert_ends_at(&wheel, "joints: {j: {velocity: 2}}", "", 1.6, 1e-9);
}

#[test]
fn the_children_of_a_link_may_come_in_any_order() {
    let said = assert_loads(&Sandbox::with_case("visual_order"), &["2.000000 kg"]);
    assert!(!said.contains("will not be drawn"), "{said}");
    let shapes = changed_case(
        "visual_order",
        "<visual>",
        "<collision><geometry><box size='1 1 1'/></geometry></collision><visual>",
    );
    assert_loads(&shapes, &["2.000000 kg"]);
}

#[test]
fn slips_that_urdfdom_lets_pass_leave_the_motion_as_it_is() {
    let shaft = r#"<link name="shaft">"#;
    let axis = r#"<axis xyz="0 0 1"/>"#;
    let weld = r#"<child link="rotor"/>"#;
    for (after, added, warning) in [
        (
            shaft,
            "<collision><geometry><plane/></geometry></collision>",
            "<collision> is passed over",
        ),
        (shaft, "<collision/>", "<collision> is passed over"),
        (
            shaft,
            "<collision><geometry><box size='1 -1 0'/></geometry></collision>",
            "-1.0 m is taken as 1.0 m",
        ),
        (
            shaft,
            "<visual name='R&D <1>' material='x'><geometry><box size='1 1 1'/></geometry><material/></visual>",
            "",
        ),
        (
            r#"<robot name="r">"#,
            "<material name='m'><color rgba='1 0'/></material>",
            "<material> is passed over",
        ),
        (axis, "<dynamics damping='-1'/>", "is negative"),
        (axis, "<mimic joint='gone'/>", "unknown joint 'gone'"),
        (
            axis,
            "<limit lower='1' upper='-1' effort='5' velocity='1'/>",
            "",
        ),
        (weld, "<axis xyz=''/><mimic joint='j'/>", ""),
    ] {
        let sandbox = changed_case("massless_inertia", after, &format!("{after}{added}"));
        assert_loads(&sandbox, &[warning]);
        assert_acceleration(&sandbox, "j", 25.0);
    }
    let no_products = changed_case("massless_inertia", r#" ixy="0" ixz="0" iyz="0""#, "");
    assert_loads(&no_products, &["<inertia> has no ixy"]);
    assert_acceleration(&no_products, "j", 25.0);
    let reversed = changed_case("equal_limits", r#"upper="0""#, r#"upper="-1""#);
    assert_loads(&reversed, &["lower limit is above"]);
    assert_acceleration(&reversed, "j", 1.0 / 0.26);
}

#[test]
fn a_mesh_is_found_by_any_address_that_ros_or_gazebo_takes() {
    for uri in ["package:///kit/m.obj", "model://kit/m.obj"] {
        let sandbox = changed_case("collada_collision", "cube.dae", uri);
        sandbox.write("kit/m.obj", TETRAHEDRON);
        let said = assert_loads(&sandbox, &[]);
        assert!(!said.contains("cannot find"), "{said}");
    }
}

#[test]
fn a_collada_cube_rests_on_the_floor_and_again_from_the_bag_alone() {
    let sandbox = Sandbox::with_case("collada_collision");
    sandbox.ok("run scenario.yaml --out first");
    std::fs::remove_file(sandbox.path("cube.dae")).unwrap();
    sandbox.assert_prints("rerun first", "identical");
}
