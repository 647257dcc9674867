//! Load sensors against statics and closed forms.

use crate::common::assert_relative;
use crate::{PeakLoad, extreme, run};

#[test]
fn an_extreme_has_its_time_and_the_other_five_components_in_the_sensors_frame() {
    let summary = run("duration_s: 0.1
materials: {m: {stiffness: 1.0e7, exponent: 1}}
bodies:
  wall:
    shape: {box: [0.2, 2, 2]}
    fixed: true
    material: m
    load_sensors: {foot: {position_m: [0, 0, -1], orientation: [0, 0, 1, 1]}}
  ball: {shape: {sphere: 0.05}, mass_kg: 1, material: m, position_m: [0.16, 0.3, 0.5], velocity_m_s: [-0.5, 0, 0]}");
    // The sensor's y is the world's −x, and its x the world's y.
    let PeakLoad { time_s, load } = extreme(&summary, "foot", "fy_max");
    let peak_n = 0.5 * 1e7_f64.sqrt();
    assert!((time_s - 0.02 - std::f64::consts::FRAC_PI_2 / 1e7_f64.sqrt()).abs() < 1e-5);
    for (component, share) in load.iter().zip([0.0, 1.0, 0.0, -1.5, 0.0, 0.3]) {
        assert!(
            (component - share * peak_n).abs() < 2e-4 * peak_n,
            "{load:?}"
        );
    }
}

const BOOM: &str = r#"<robot name="boom">
  <link name="post"/>
  <link name="boom"><inertial><origin xyz="0.5 0 0"/><mass value="2"/><inertia ixx="1e-3" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <joint name="hinge" type="continuous"><parent link="post"/><child link="boom"/><axis xyz="0 1 0"/></joint>
  <link name="tip">
    <inertial><mass value="1"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><sphere radius="0.05"/></geometry></collision>
  </link>
  <joint name="weld" type="fixed"><parent link="boom"/><child link="tip"/><origin xyz="1 0 0"/></joint>
</robot>
environment: {gravity_m_s2: [0, 0, -10]}
"#;
const SENSED: &str = "boom: {model: robot.urdf, fixed: true, load_sensors: {hinge: {joint: hinge}, weld: {joint: weld}, tip: {link: tip}}}";

#[test]
fn a_joint_bears_what_a_swinging_boom_asks_of_it() {
    let summary = run(&format!("{BOOM}duration_s: 0.8\nbodies: {{{SENSED}}}"));
    // Let go level, with 2 kg·m of first moment. At the bottom it pulls with its weight and with
    // m·r·ω².
    let inertia = 0.1 + 0.5 + 1e-3 + 1.0;
    let alpha = 20.0 / inertia;
    let omega_squared = 40.0 / inertia;
    assert_relative(
        extreme(&summary, "hinge", "fx_max").load[0],
        30.0 + 2.0 * omega_squared,
        1e-3,
    );
    assert_relative(
        extreme(&summary, "hinge", "fz_min").load[2],
        -30.0 + 2.0 * alpha,
        1e-6,
    );
    assert!(extreme(&summary, "hinge", "ty_max").load[4].abs() < 1e-6);
    assert_relative(
        extreme(&summary, "weld", "fx_max").load[0],
        10.0 + omega_squared,
        1e-3,
    );
}

#[test]
fn a_boom_that_rests_its_tip_on_a_floor_shares_its_weight_as_a_beam_does() {
    let text = format!(
        "{BOOM}duration_s: 2
bodies: {{{SENSED}, floor: {{shape: {{plane: [0, 0, 1]}}, fixed: true, position_m: [0, 0, -0.05]}}}}
expect:
  - {{body: boom, sensor: tip, measure: sensor_force_n, equals: 20, within: 0.02}}
  - {{body: boom, sensor: hinge, measure: sensor_force_n, equals: 10, within: 0.02}}
  - {{body: boom, sensor: weld, measure: sensor_force_n, equals: 10, within: 0.02}}
  - {{body: boom, sensor: tip, measure: sensor_torque_n_m, at_most: 0.02}}"
    );
    let summary = run(&text);
    assert!(summary.failures.is_empty(), "{summary}");
}

#[test]
fn a_sensor_changes_no_motion() {
    let plain = run(&format!(
        "{BOOM}duration_s: 2\nbodies: {{boom: {{model: robot.urdf, fixed: true}}}}"
    ));
    let sensed = run(&format!("{BOOM}duration_s: 2\nbodies: {{{SENSED}}}"));
    assert_eq!(
        plain.bodies[0].joints[0].state,
        sensed.bodies[0].joints[0].state
    );
}

#[test]
fn a_joint_in_free_fall_bears_only_the_tide() {
    let free_boom = BOOM
        .replace(
            r#"<link name="post"/>"#,
            r#"<link name="post"><inertial><mass value="5"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>"#,
        )
        .replace("environment: {gravity_m_s2: [0, 0, -10]}", "world: orbit");
    // A kilometre off the orbit's centre in each axis, the frame accelerates the boom's 3 kg with
    // about 10 mN. Across its one metre, the tide is a thousandth of that.
    let summary = run(&format!(
        "{free_boom}duration_s: 1
bodies: {{boom: {{model: robot.urdf, position_m: [1000, 1000, 1000], load_sensors: {{hinge: {{joint: hinge}}}}}}}}
expect:
  - {{body: boom, sensor: hinge, measure: sensor_force_n, at_most: 2.0e-5}}"
    ));
    assert!(summary.failures.is_empty(), "{summary}");
}
