//! Force models from outside the engine, against closed forms.

#[allow(dead_code)]
mod common;

use lodestone_model::{Command, World, WorldCommand};
use lodestone_physics::step::Axes;
use lodestone_physics::{BodyId, BodyState, Vec3, Wrench};
use lodestone_sim::Evaluation::{Held, SubStepped};
use lodestone_sim::{
    Evaluation, ForceContext, ForceError, ForceModel, LinearFrame, LinkSelection, LoadedLink,
    Lockstep, linearize,
};
use std::f64::consts::{PI, TAU};

/// A force model with one group of links, whose law is a closure.
#[derive(Clone)]
struct Law<F> {
    evaluation: Evaluation,
    links: &'static [&'static str],
    law: F,
}

impl<F: Fn(&ForceContext, &mut [LoadedLink]) + Clone + Send + Sync> ForceModel for Law<F> {
    fn name(&self) -> &str {
        "law"
    }

    fn evaluation(&self) -> Evaluation {
        self.evaluation
    }

    fn select(&self, _: &World, selection: &mut LinkSelection) {
        selection.add_group(self.links);
    }

    fn apply(&self, context: &ForceContext, links: &mut [LoadedLink]) {
        (self.law)(context, links);
    }
}

fn law(
    evaluation: Evaluation,
    links: &'static [&'static str],
    law: impl Fn(&ForceContext, &mut [LoadedLink]) + Clone + Send + Sync + 'static,
) -> impl ForceModel + 'static {
    Law {
        evaluation,
        links,
        law,
    }
}

/// Returns a constant force on one link.
fn constant(
    evaluation: Evaluation,
    link: &'static [&'static str],
    force: Vec3,
    axes: Axes,
) -> impl ForceModel + 'static {
    let torque = Vec3::zeros();
    law(evaluation, link, move |_, links| {
        links[0].add_wrench(Wrench { force, torque }, axes)
    })
}

/// Returns a spring of no length from one link to the world's origin.
fn anchor(link: &'static [&'static str], stiffness_n_m: f64) -> impl ForceModel + 'static {
    law(SubStepped, link, move |_, links| {
        links[0].add_force(links[0].position() * -stiffness_n_m)
    })
}

/// Returns a spring and a damper between two links. At rest the second is 1 m along x of the first.
fn spring(
    ends: &'static [&'static str],
    stiffness_n_m: f64,
    damping_n_s_m: f64,
) -> impl ForceModel + 'static {
    law(SubStepped, ends, move |_, links| {
        let stretch = links[1].position() - links[0].position() - Vec3::x();
        let rate = links[1].velocity() - links[0].velocity();
        let pull = stretch * stiffness_n_m + rate * damping_n_s_m;
        links[0].add_force(pull);
        links[1].add_force(-pull);
    })
}

fn simulation_with(text: &str, model: impl ForceModel + 'static) -> Lockstep {
    let mut simulation = Lockstep::new(&common::load(text)).unwrap();
    simulation.add_force_model(model).unwrap();
    simulation
}

fn try_run(simulation: &mut Lockstep, duration_s: f64) -> Result<(), String> {
    for _ in 0..simulation.world().ticks_in(duration_s) {
        simulation.answer().map_err(|error| error.to_string())?;
        simulation.advance().map_err(|error| error.to_string())?;
    }
    Ok(())
}

fn run(simulation: &mut Lockstep, duration_s: f64) {
    try_run(simulation, duration_s).unwrap();
}

fn state(simulation: &Lockstep, body: usize) -> &BodyState {
    &simulation.tick().states[body]
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}

const BALL: &str = "shape: {sphere: 0.05}, mass_kg: 2";

/// Two balls of 2 kg, which stretch a [`spring`] by 1 cm.
fn two_balls(keys: &str) -> String {
    format!("{keys}\nbodies: {{a: {{{BALL}}}, b: {{{BALL}, position_m: [1.01, 0, 0]}}}}")
}

/// A boom of 1 m that turns about z, with a mass welded to its tip.
const BOOM: &str = r#"<robot name="boom">
  <link name="post"/>
  <link name="boom"><inertial><origin xyz="0.5 0 0"/><mass value="2"/><inertia ixx="0.01" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <joint name="hinge" type="continuous"><parent link="post"/><child link="boom"/><axis xyz="0 0 1"/></joint>
  <link name="tip"><inertial><mass value="1"/><inertia ixx="0.4" iyy="0.4" izz="0.4" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <joint name="weld" type="fixed"><parent link="boom"/><child link="tip"/><origin xyz="1 0 0" rpy="0 0 1.5707963267948966"/></joint>
</robot>
"#;
const BOOM_INERTIA_KG_M2: f64 = 0.1 + 2.0 * 0.25 + 0.4 + 1.0;

#[test]
fn a_held_force_is_taken_at_the_start_of_each_tick_and_a_sub_stepped_one_throughout() {
    // Under F = t, the sums of the held values fall short of the integral by half a tick.
    for (evaluation, impulse_n_s) in [(Held, 0.5 * 2.0 * 1.75), (SubStepped, 0.5 * 2.0 * 2.0)] {
        let ramp = law(evaluation, &["a"], |context, links| {
            links[0].add_force(Vec3::x() * context.time_s)
        });
        let mut simulation = simulation_with(&two_balls("tick_s: 0.25"), ramp);
        run(&mut simulation, 2.0);
        assert_near(
            2.0 * state(&simulation, 0).velocity_world.x,
            impulse_n_s,
            1e-12,
        );
        assert_eq!(state(&simulation, 1).velocity_world, Vec3::zeros());
    }
}

#[test]
fn a_body_that_would_coast_swings_on_a_stiff_spring_at_any_tick() {
    for tick_s in [0.016, 0.25] {
        let text = format!("tick_s: {tick_s}\nbodies: {{a: {{{BALL}, position_m: [0.01, 0, 0]}}}}");
        let mut simulation = simulation_with(&text, anchor(&["a"], 2e4));
        run(&mut simulation, 2.0);
        let ball = state(&simulation, 0);
        assert_near(ball.position().x, 0.01 * 200_f64.cos(), 1e-8);
        assert_near(ball.velocity_world.x, -(200_f64.sin()), 1e-6);
    }
}

#[test]
fn a_stiff_spring_between_two_bodies_has_its_period_and_keeps_energy_and_momentum() {
    for tick_s in [0.016, 0.25] {
        let text = two_balls(&format!("tick_s: {tick_s}"));
        let mut simulation = simulation_with(&text, spring(&["a", "b"], 1e4, 0.0));
        run(&mut simulation, 2.0);
        let [a, b] = [0, 1].map(|body| state(&simulation, body));
        // The reduced mass is 1 kg, so this is 32 periods at 100 rad/s.
        let stretch_m = b.position().x - a.position().x - 1.0;
        let speed_m_s = b.velocity_world.x - a.velocity_world.x;
        assert_near(stretch_m, 0.01 * 200_f64.cos(), 1e-6);
        assert_near(
            0.5 * 1e4 * stretch_m.powi(2) + 0.5 * speed_m_s.powi(2),
            0.5,
            5e-5,
        );
        assert_near(a.velocity_world.x + b.velocity_world.x, 0.0, 1e-12);
    }
}

#[test]
fn the_implicit_method_sees_the_stiffness_of_a_coupling() {
    // The damper's time constant is 1 µs, so an explicit method needs 5,000 steps in a tick.
    let mut simulation = simulation_with(&two_balls(""), spring(&["a", "b"], 1e6, 1e6));
    run(&mut simulation, 0.96);
    let stretch_m = state(&simulation, 1).position().x - state(&simulation, 0).position().x - 1.0;
    assert_near(stretch_m, 0.01 * (-0.96_f64).exp(), 1e-7);
    assert!(simulation.tick().last_step.attempts < 20);
}

#[test]
fn a_force_in_the_axes_of_a_welded_link_turns_a_jointed_body() {
    for evaluation in [Held, SubStepped] {
        // The tip's x axis is the boom's y axis, so the force keeps a lever of 1 m.
        let text = format!("{BOOM}bodies: {{arm: {{model: robot.urdf, fixed: true}}}}");
        let thrust = constant(evaluation, &["arm/tip"], Vec3::x() * 3.0, Axes::Body);
        let mut simulation = simulation_with(&text, thrust);
        run(&mut simulation, 0.8);
        let angle_rad = state(&simulation, 0).linkage.joints[0].position;
        assert_near(angle_rad, 0.5 * 3.0 / BOOM_INERTIA_KG_M2 * 0.64, 1e-8);
    }
}

#[test]
fn a_torsion_spring_swings_a_link_alone_or_against_another_link_of_its_body() {
    for links in [&["arm/boom"][..], &["arm/boom", "arm/post"]] {
        let torsion = law(SubStepped, links, |_, links| {
            let angle_rad = links[0].orientation().euler_angles().2;
            links[0].add_torque(Vec3::z() * 200.0 * (0.1 - angle_rad));
        });
        let text =
            format!("{BOOM}tick_s: 0.25\nbodies: {{arm: {{model: robot.urdf, fixed: true}}}}");
        let mut simulation = simulation_with(&text, torsion);
        run(&mut simulation, 1.0);
        let angle_rad = state(&simulation, 0).linkage.joints[0].position;
        assert_near(angle_rad, 0.1 * (1.0 - 10_f64.cos()), 1e-5);
    }
}

#[test]
fn load_sensors_in_a_hinge_and_in_a_weld_feel_every_kind_of_model() {
    let text = format!(
        "{BOOM}bodies:
  arm: {{model: robot.urdf, fixed: true, load_sensors: {{a: {{joint: hinge}}, b: {{joint: weld}}}}}}
  wall: {{shape: {{sphere: 0.1}}, fixed: true, position_m: [5, 0, 0]}}"
    );
    for (evaluation, links) in [
        (Held, &["arm/tip"][..]),
        (SubStepped, &["arm/tip"]),
        (SubStepped, &["arm/tip", "wall"]),
    ] {
        let pull = constant(evaluation, links, Vec3::x() * 7.0, Axes::World);
        let mut simulation = simulation_with(&text, pull);
        run(&mut simulation, 0.032);
        let readings = &simulation.tick().last_step.load_sensors;
        assert_eq!(readings.len(), 2);
        for reading in readings {
            assert_near(Wrench::from(reading.last.load).force.norm(), 7.0, 1e-6);
        }
    }
}

#[test]
fn a_spring_presses_a_ball_into_a_wall_as_two_springs_in_series() {
    let text = format!(
        "materials: {{m: {{stiffness: 1.0e5, exponent: 1}}}}
bodies:
  a: {{{BALL}, material: m}}
  b: {{shape: {{sphere: 0.05}}, fixed: true, position_m: [1.1, 0, 0]}}
  wall: {{shape: {{box: [0.2, 1, 1]}}, fixed: true, material: m, position_m: [0.15, 0, 0]}}"
    );
    let mut simulation = simulation_with(&text, spring(&["a", "b"], 1e3, 400.0));
    run(&mut simulation, 1.0);
    let force_n = simulation.tick().last_step.mean_load(BodyId(2)).force.x;
    assert_near(force_n, 0.1 / (1.0 / 1e3 + 1.0 / 1e5), 1e-3);
}

#[test]
fn a_body_that_swings_out_and_back_within_one_tick_still_meets_a_wall() {
    // Alone it would be back at rest, where it began, as the tick ends.
    let text = format!(
        "tick_s: 0.25
bodies:
  a: {{{BALL}, position_m: [0.2, 0, 0]}}
  wall: {{shape: {{box: [0.2, 1, 1]}}, fixed: true, position_m: [-0.15, 0, 0]}}"
    );
    let omega = TAU / 0.25;
    let mut simulation = simulation_with(&text, anchor(&["a"], 2.0 * omega * omega));
    run(&mut simulation, 0.25);
    let touch = simulation.tick().last_step.events[0];
    assert_near(touch.after_s, 0.5 * PI / omega, 1e-6);
    assert_near(touch.speed_m_s, 0.2 * omega, 0.05);
}

#[test]
fn in_orbit_a_model_that_asks_the_frame_can_hover_and_a_steady_thrust_follows_hills_equations() {
    let text = format!(
        "world: orbit\nenvironment: {{orbit: {{j2: false}}}}\ntick_s: 1\nbodies: {{a: {{{BALL}, position_m: [100, 0, 30]}}, b: {{{BALL}}}}}"
    );
    let hover = law(SubStepped, &["a"], |context, links| {
        let link = &mut links[0];
        let free_fall = context
            .frame
            .free_fall_acceleration(link.position(), link.velocity());
        link.add_force(free_fall * -context.mass(link).mass_kg);
    });
    let mut simulation = simulation_with(&text, hover);
    // Hill's equations are linear, so the thrust must keep the body near the origin.
    let thrust = constant(Held, &["b"], Vec3::x() * 2e-6, Axes::World);
    simulation.add_force_model(thrust).unwrap();
    run(&mut simulation, 1000.0);
    let drift_m = state(&simulation, 0).position() - Vec3::new(100.0, 0.0, 30.0);
    assert_near(drift_m.norm(), 0.0, 1e-9);
    let n = simulation.world().settings.environment.frame(0.0).omega().z;
    let angle = n * 1000.0;
    let expected =
        Vec3::new(1.0 - angle.cos(), 2.0 * (angle.sin() - angle), 0.0) * (1e-6 / (n * n));
    assert_near(
        (state(&simulation, 1).position() - expected).norm(),
        0.0,
        1e-8,
    );
}

#[test]
fn an_imu_reads_a_thrust_in_full_on_a_body_that_spins_fast() {
    let text =
        format!("tick_s: 0.25\nbodies: {{a: {{{BALL}, body_rate_rad_s: [0, 0, 8], imu: {{}}}}}}");
    for evaluation in [Held, SubStepped] {
        let thrust = constant(evaluation, &["a"], Vec3::x() * 20.0, Axes::Body);
        let mut simulation = simulation_with(&text, thrust);
        run(&mut simulation, 0.5);
        // The mean in world axes alone would be 16% short. The IMU's noise is far below that.
        assert_near(
            simulation.tick().navigation_readings[0]
                .imu
                .specific_force
                .x,
            10.0,
            0.1,
        );
    }
}

#[test]
fn a_facility_moves_its_table_as_a_spring_would_move_the_vehicles() {
    let text = two_balls("tick_s: 0.001\nfacility: {on_sensor: a, on_table: b}")
        .replace("mass_kg: 2", "mass_kg: 2000")
        .replace(
            "bodies: {",
            &format!("bodies: {{c: {{{BALL}, position_m: [0, 5, 0]}}, "),
        );
    let mut simulation = simulation_with(&text, spring(&["a", "b"], 1e3, 0.0));
    run(&mut simulation, PI);
    // After half a period at 1 rad/s the motion is at rest, so the table's lag does not show.
    let gap_m = state(&simulation, 2).position().x - state(&simulation, 1).position().x;
    assert_near(gap_m, 0.99, 1e-4);
    let refusal = simulation.add_force_model(spring(&["a", "c"], 1.0, 0.0));
    assert!(matches!(refusal, Err(ForceError::OutsideFacility { .. })));
}

#[test]
fn a_linear_model_has_the_springs_frequency() {
    let simulation = simulation_with(&two_balls(""), spring(&["a", "b"], 1e4, 0.0));
    let linear = linearize(&simulation, LinearFrame::World).unwrap();
    let eigenvalues = linear.eigenvalues().unwrap();
    let fastest_rad_s = eigenvalues.iter().map(|root| root.im).fold(0.0, f64::max);
    assert_near(fastest_rad_s, 100.0, 0.01);
}

#[test]
fn a_model_outlasts_a_clone_a_restore_a_deletion_and_a_spawn() {
    let script = format!(
        "script:
  - {{at_s: 0.16, delete: b}}
  - {{at_s: 0.32, spawn: {{b: {{{BALL}, position_m: [2, 0, 0]}}}}}}"
    );
    let mut simulation = simulation_with(&two_balls(&script), spring(&["a", "b"], 1.0, 0.0));
    run(&mut simulation, 0.08);
    let mut clone = simulation.clone();
    let restore = Command::World(WorldCommand::Restore);
    simulation.submit(restore).unwrap();
    run(&mut simulation, 0.08);
    run(&mut clone, 0.08);
    assert_near(
        state(&simulation, 0).velocity_world.x,
        0.005 * 0.08_f64.sin(),
        1e-9,
    );
    let speed_m_s = state(&clone, 0).velocity_world.x;
    assert_near(speed_m_s, 0.005 * 0.16_f64.sin(), 1e-9);

    // With its other end gone the spring does nothing, and it takes hold of the new body.
    run(&mut clone, 0.16);
    assert_eq!(state(&clone, 0).velocity_world.x, speed_m_s);
    run(&mut clone, 0.16);
    assert_near(
        state(&clone, 2).velocity_world.x,
        -0.5 * 0.16_f64.sin(),
        1e-3,
    );
}

#[test]
fn a_missing_body_or_link_is_refused_by_name() {
    let mut simulation = Lockstep::new(&common::load(&two_balls(""))).unwrap();
    let no_body = simulation.add_force_model(spring(&["a", "c"], 1.0, 0.0));
    assert_eq!(
        no_body.unwrap_err().to_string(),
        "force model 'law': there is no body 'c'; the bodies are a, b"
    );
    let no_link = simulation.add_force_model(anchor(&["b/tip"], 1.0));
    assert!(matches!(no_link, Err(ForceError::UnknownLink { link, .. }) if link == "tip"));
    run(&mut simulation, 0.016);
    assert_eq!(state(&simulation, 1).velocity_world, Vec3::zeros());
}

#[test]
fn a_load_that_is_not_finite_stops_the_run_and_names_its_model() {
    for (evaluation, links) in [
        (Held, &["b"][..]),
        (SubStepped, &["b"]),
        (SubStepped, &["b", "a"]),
    ] {
        let failing = law(evaluation, links, |context, links| {
            links[0].add_force(Vec3::x() * (0.02 - context.time_s).sqrt())
        });
        let mut simulation = simulation_with(&two_balls(""), failing);
        let error = try_run(&mut simulation, 0.1).unwrap_err();
        let expected = "force model 'law' gave a load on b that is not finite";
        assert!(error.contains(expected), "{error}");
        assert!(state(&simulation, 1).position().x.is_finite());
    }
}

#[test]
fn a_coupling_that_cannot_be_followed_is_named() {
    let mut simulation = simulation_with(&two_balls(""), spring(&["a", "b"], 1e40, 0.0));
    let error = try_run(&mut simulation, 0.016).unwrap_err();
    assert!(error.contains("force model 'law' needs more"), "{error}");
}

#[test]
fn a_warm_tick_with_models_allocates_nothing() {
    let mut simulation = simulation_with(&two_balls(""), spring(&["a", "b"], 1e2, 1.0));
    simulation.add_force_model(anchor(&["a"], 1.0)).unwrap();
    let thrust = constant(Held, &["b"], Vec3::y(), Axes::Body);
    simulation.add_force_model(thrust).unwrap();
    run(&mut simulation, 0.16);
    let allocations = allocation_counter::measure(|| run(&mut simulation, 0.16));
    assert_eq!(allocations.count_total, 0);
}
