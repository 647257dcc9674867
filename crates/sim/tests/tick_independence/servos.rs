//! Servos with default gains are stable under any load, and keep their limits.

use super::{SampledRun, common};
use crate::common::{greatest, load_named, summary_of};
use lodestone_physics::multibody::JointState;
use lodestone_sim::{LinearFrame, Lockstep, Status, linearize};

const SERVICER_URDF: &str = include_str!("../../../../tests/cases/servo_payload/svc.urdf");
const SERVICER_KEYS: &str = include_str!("../../../../tests/cases/servo_payload/svc.yaml");

/// The servicer of seven joints, latched to a target that rolls at 0.06 rad/s.
fn servicer_with_target(mass_kg: f64, duration_s: f64, script: &str) -> String {
    let keys: String = SERVICER_KEYS
        .lines()
        .skip(1)
        .map(|line| format!("\n    {line}"))
        .collect();
    format!(
        "{SERVICER_URDF}duration_s: {duration_s}
script: [{script}]
bodies:
  svc:
    model: robot.urdf
    propulsion: idle{keys}
  target: {{shape: {{box: [0.6, 0.5, 0.4]}}, mass_kg: {mass_kg}, position_m: [2.4404, 0, 0], body_rate_rad_s: [0.06, 0, 0],
    ports: {{ring: {{fits: grapple, position_m: [-0.45, 0, 0]}}}}}}"
    )
}

/// Returns a URDF link with equal moments of inertia, and `shape` among its elements.
fn even_link(name: &str, mass_kg: f64, inertia_kg_m2: f64, shape: &str) -> String {
    let link = common::link(name, mass_kg, "0 0 0", [inertia_kg_m2; 3]);
    link.replace("</link>", &format!("{shape}</link>"))
}

/// Returns a URDF joint that has its child's name, and no position limits.
fn joint(kind: &str, parent: &str, child: &str, axis: &str, effort: f64) -> String {
    format!(
        r#"<joint name="{child}" type="{kind}"><parent link="{parent}"/><child link="{child}"/><axis xyz="{axis}"/>
           <limit lower="0" upper="0" effort="{effort}" velocity="1"/></joint>"#
    )
}

/// Returns the state of one of the first body's joints, at each sample.
fn axis(run: &SampledRun, index: usize) -> impl Iterator<Item = JointState> {
    run.samples
        .iter()
        .map(move |sample| sample.states[0].linkage.joints[index])
}

/// Returns the greatest speed of any of the first body's joints.
fn top_speed(run: &SampledRun) -> f64 {
    let joints = run
        .samples
        .iter()
        .flat_map(|sample| &sample.states[0].linkage.joints);
    greatest(joints.map(|joint| joint.velocity.abs()))
}

#[track_caller]
fn assert_settles(run: &SampledRun, index: usize, goal: f64) {
    let last = axis(run, index).last().unwrap();
    assert!(
        (last.position - goal).abs() < 1e-4 && last.velocity.abs() < 1e-3,
        "{last:?} for a goal of {goal}"
    );
}

#[test]
fn an_arm_that_only_holds_stops_the_roll_of_a_latched_target() {
    let file = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../tests/cases/servo_payload/hold.yaml"
    );
    let summary = summary_of(&load_named(file, &[]));
    assert!(summary.status == Status::Done, "{summary}");
}

#[test]
fn an_arm_that_only_holds_stops_a_far_lighter_or_heavier_target() {
    for mass_kg in [1.0, 10_000.0] {
        let run = SampledRun::new(&servicer_with_target(mass_kg, 12.0, ""), 0.016, 0.016);
        let late = &run.samples[run.samples.len() / 2..];
        let slips = late
            .iter()
            .map(|now| now.states[1].angular_velocity_world - now.states[0].angular_velocity_world);
        let slip_rad_s = greatest(slips.map(|slip| slip.norm()));
        println!(
            "{mass_kg} kg: it rolls at {slip_rad_s:.1e} rad/s on its servicer; joints reach {}",
            top_speed(&run)
        );
        assert!(slip_rad_s < if mass_kg > 100.0 { 0.01 } else { 1e-3 });
        assert!(top_speed(&run) < 0.2);
    }
}

#[test]
fn the_servicers_linear_model_has_no_mode_that_grows() {
    let mut simulation =
        Lockstep::new(&common::load(&servicer_with_target(100.0, 30.0, ""))).unwrap();
    for _ in 0..300 {
        simulation.answer().unwrap();
        simulation.advance().unwrap();
    }
    let model = linearize(&simulation, LinearFrame::World).unwrap();
    let fastest_growing = model.eigenvalues().unwrap()[0];
    // The free drift of the pair has eigenvalues of zero, which the differences blur.
    assert!(fastest_growing.re < 0.05, "{fastest_growing}");
}

#[test]
fn it_moves_a_latched_target_within_its_limits_and_alike_at_any_tick() {
    let script = "{at_s: 0.5, joints: {svc: {j7: {position: 2}, j4: {position: 0.8}, j1: {position: -0.5}}}}";
    let text = servicer_with_target(100.0, 10.0, script);
    let run = SampledRun::new(&text, 0.016, 0.016);
    assert!(top_speed(&run) <= 1.01, "{}", top_speed(&run));
    for (index, goal) in [(0, -0.5), (3, 0.8), (6, 2.0)] {
        assert_settles(&run, index, goal);
    }
    let [short, long] = SampledRun::at_both_ticks(&text);
    let differences = short.differences_from(&long);
    assert!(
        differences.position < 1e-4 && differences.velocity < 1e-4,
        "{differences:?}"
    );
}

#[test]
fn a_light_turntable_turns_a_heavy_crate_that_only_rests_on_it() {
    let top = r#"<collision><geometry><box size="1 1 0.1"/></geometry></collision>"#;
    let parts =
        even_link("table", 0.1, 1e-3, top) + &joint("continuous", "world", "table", "0 0 1", 30.0);
    let text = format!(
        r#"<robot name="r"><link name="world"/>{parts}</robot>
duration_s: 10
environment: {{gravity_m_s2: [0, 0, -9.81]}}
materials: {{rubber: {{stiffness: 1.0e+7, friction: 1, max_damping: 10000}}}}
script: [{{at_s: 0.5, joints: {{a: {{table: {{position: 1}}}}}}}}]
bodies:
  a: {{model: robot.urdf, material: rubber, joints: {{table: {{drive: position}}}}}}
  crate: {{shape: {{box: [0.6, 0.6, 0.2]}}, material: rubber, mass_kg: 100, position_m: [0, 0, 0.15]}}"#
    );
    let run = SampledRun::new(&text, 0.016, 0.016);
    assert_settles(&run, 0, 1.0);
    assert!(top_speed(&run) <= 1.01, "{}", top_speed(&run));
}

#[test]
fn a_robot_that_is_latched_to_a_wall_turns_its_own_weight() {
    let parts = even_link("body", 100.0, 20.0, "") + &even_link("hand", 0.1, 1e-3, "");
    let text = format!(
        r#"<robot name="r">{parts}{}</robot>
duration_s: 15
script: [{{at_s: 0.5, joints: {{a: {{hand: {{position: 1}}}}}}}}]
bodies:
  a: {{model: robot.urdf, joints: {{hand: {{drive: position}}}}, latches: {{grip: {{fits: rail, link: hand,
    max_offset_m: 0.01, max_angle_rad: 0.1, max_speed_m_s: 0.1, angular_stiffness_n_m_rad: 10000}}}}}}
  wall: {{shape: {{sphere: 0.1}}, fixed: true, ports: {{rail: {{fits: rail}}}}}}"#,
        joint("continuous", "body", "hand", "1 0 0", 10.0)
    );
    let run = SampledRun::new(&text, 0.016, 0.016);
    assert_settles(&run, 0, 1.0);
    assert!(axis(&run, 0).all(|joint| joint.position < 1.02));
    // The rated effort is all that can speed it up.
    let spins = Vec::from_iter(
        run.samples
            .iter()
            .map(|sample| sample.states[0].angular_velocity_world.x),
    );
    assert!(
        spins
            .windows(2)
            .all(|pair| 20.0 * (pair[1] - pair[0]).abs() / 0.016 < 10.0 + 1e-6)
    );
}

#[test]
fn a_servo_is_brisk_with_a_load_of_a_million_times_its_link() {
    let hub = even_link("hub", 0.01, 1e-4, "") + &joint("continuous", "world", "hub", "0 0 1", 0.0);
    let boom = even_link("boom", 4.0, 1e-4, "") + &joint("prismatic", "hub", "boom", "1 0 0", 0.0);
    let flywheel =
        even_link("load", 5.0, 100.0, "") + &joint("continuous", "world", "load", "0 0 1", 0.0);
    for (load, keys) in [
        (&boom, "joints: {boom: {drive: position}}"),
        (
            &flywheel,
            "gears: {g: {joints: {hub: 1, load: -1}, stiffness: 1.0e+3, damping: 0.5}}",
        ),
    ] {
        let extend = if load == &boom {
            "{joints: {a: {boom: {position: 5}}}},"
        } else {
            ""
        };
        let text = format!(
            r#"<robot name="r"><link name="world"/>{hub}{load}</robot>
duration_s: 10
script: [{extend} {{at_s: 6, joints: {{a: {{hub: {{position: 0.2}}}}}}}}]
bodies: {{a: {{model: robot.urdf, {keys}}}}}"#
        );
        let last = axis(&SampledRun::new(&text, 0.016, 2.0), 0).last().unwrap();
        assert!((last.position - 0.2).abs() < 1e-3, "{last:?} with {keys}");
    }
}

#[test]
fn a_servo_that_strains_and_is_let_go_keeps_its_velocity_limit() {
    let parts =
        even_link("finger", 0.1, 1e-3, "") + &joint("continuous", "world", "finger", "0 0 1", 30.0);
    let text = format!(
        r#"<robot name="r"><link name="world"/>{parts}</robot>
duration_s: 6
script: [{{joints: {{a: {{finger: {{position: 2}}}}}}}}, {{at_s: 3, joints: {{a: {{brake: {{value: 0}}}}}}}}]
bodies: {{a: {{model: robot.urdf, inputs: {{brake: 1}}, gears: {{g: {{joints: {{finger: 1}}, capacity: 50, engaged_by: brake}}}}}}}}"#
    );
    let run = SampledRun::new(&text, 0.002, 0.002);
    assert!(
        (0.99..=1.01).contains(&top_speed(&run)),
        "{}",
        top_speed(&run)
    );
    assert_settles(&run, 0, 2.0);
}

#[test]
fn a_manipulator_steers_its_tip_alike_at_any_tick() {
    let script =
        "{manipulator: {body: svc, velocity_m_s: [-0.2, 0.1, 0.05], axes: body, for_s: 1}}";
    // This manipulator refuses ticks over 62 ms.
    let text = servicer_with_target(1.0, 1.5, script);
    let [short, long] = [0.005, 0.05].map(|tick_s| SampledRun::new(&text, tick_s, 0.25));
    let differences = short.differences_from(&long);
    assert!(
        top_speed(&short) > 0.1 && differences.position < 1e-4,
        "{differences:?}"
    );
}
