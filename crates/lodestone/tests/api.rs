//! The public API, used as a program outside the workspace would use it.

use lodestone::{
    Axes, Command, Error, Evaluation, ForceContext, ForceModel, IfRunExists, LinkSelection,
    LoadedLink, Measurement, Noise, PlantCommand, Push, Sensor, SensorContext, SensorError,
    SensorMount, SimError, Simulation, Status, Vec3, World, json,
};
use lodestone_record::RecordedRun;
use std::ops::ControlFlow;

fn ball() -> Simulation {
    let scenario = "bodies: {ball: {shape: {sphere: 0.1}, mass_kg: 2}}";
    Simulation::from_yaml(scenario, &["duration_s=0.16"]).unwrap()
}

/// A steady force along x on the ball.
#[derive(Clone)]
struct Wind(f64);

impl ForceModel for Wind {
    fn name(&self) -> &str {
        "wind"
    }

    fn evaluation(&self) -> Evaluation {
        Evaluation::Held
    }

    fn select(&self, _: &World, selection: &mut LinkSelection) {
        selection.add_group(["ball"]);
    }

    fn apply(&self, _: &ForceContext, links: &mut [LoadedLink]) {
        links[0].add_force(Vec3::x() * self.0);
    }
}

#[derive(Clone)]
struct Stopwatch;

impl Sensor for Stopwatch {
    fn name(&self) -> &str {
        "stopwatch"
    }

    fn mount(&self) -> SensorMount {
        SensorMount::on_body("ball")
    }

    fn sample(
        &mut self,
        context: &SensorContext,
        _: &mut Noise,
    ) -> Result<Measurement, SensorError> {
        Ok(Measurement::new([("time_s", context.time_s())]))
    }
}

#[test]
fn stepping_and_reading_give_the_bits_and_the_summary_of_a_whole_run() {
    let mut simulation = Simulation::load("one_newton", &["duration_s=0.5"]).unwrap();
    let scenario = simulation.scenario().clone();
    let summary = lodestone::run(&scenario, None, |finished| {
        assert_eq!(simulation.tick().states, finished.tick.states);
        simulation.inspect(|_| ()).unwrap();
        simulation.summary();
        if !simulation.is_at_end() {
            simulation.step().unwrap();
        }
        ControlFlow::Continue(())
    });
    assert_eq!(simulation.summary().to_json(), summary.to_json());
    assert!(matches!(simulation.step(), Err(Error::Ended { .. })));
}

#[test]
fn links_and_joints_are_read_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let urdf = folder.path().join("arm.urdf");
    let inertial = r#"<inertial><mass value="1"/>
        <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>"#;
    let robot = format!(
        r#"<robot name="arm"><link name="base">{inertial}</link><link name="boom">{inertial}</link>
        <link name="tip"/>
        <joint name="hinge" type="continuous"><parent link="base"/><child link="boom"/>
          <origin xyz="1 0 0"/><axis xyz="0 0 1"/></joint>
        <joint name="weld" type="fixed"><parent link="boom"/><child link="tip"/>
          <origin xyz="2 0 0"/></joint></robot>"#
    );
    std::fs::write(&urdf, robot).unwrap();
    let scenario =
        format!("bodies: {{arm: {{model: {urdf:?}, joints: {{hinge: {{position: 0.5}}}}}}}}");
    let simulation = Simulation::from_yaml(&scenario, &[]).unwrap();

    assert_eq!(
        simulation.joint_state("arm", "hinge").unwrap().position,
        0.5
    );
    let tip = simulation.link_state("arm", "tip").unwrap().pose;
    let expected = Vec3::new(1.0 + 2.0 * 0.5_f64.cos(), 2.0 * 0.5_f64.sin(), 0.0);
    assert!((tip.translation.vector - expected).norm() < 1e-12);
    assert!(matches!(
        simulation.link_state("arm", "top"),
        Err(Error::NotFound(_))
    ));
    assert!(matches!(
        simulation.joint_state("arm", "knee"),
        Err(Error::NotFound(_))
    ));
}

#[test]
fn bad_input_is_refused_with_its_cause_and_changes_nothing() {
    let error = Simulation::from_yaml("bodies: {}\nduraton_s: 1", &[]).unwrap_err();
    assert!(error.to_string().starts_with("inline.yaml:2"), "{error}");
    let mut endless = Simulation::from_yaml("bodies: {}", &[]).unwrap();
    assert!(matches!(endless.step_to_end(), Err(Error::NeverEnds)));

    let push = |body: &str, force_n: f64| {
        let push = Push {
            link: None,
            force_n: Vec3::x() * force_n,
            torque_n_m: Vec3::zeros(),
            axes: Axes::World,
            for_s: None,
        };
        Command::plant(body, PlantCommand::Push(push))
    };
    let mut simulation = ball();
    for command in [push("bell", 1.0), push("ball", f64::NAN)] {
        assert!(matches!(
            simulation.command(command),
            Err(Error::CommandRefused(_))
        ));
    }
    assert!(matches!(
        simulation.command_by_keys(json!({"posh": 1})),
        Err(Error::Input(_))
    ));
    assert!(matches!(
        simulation.step_until(f64::NAN),
        Err(Error::InvalidTime { .. })
    ));
    assert!(matches!(
        simulation.sensor("ball", "sonar"),
        Err(Error::Sensor(_))
    ));

    simulation.command(push("ball", 1.0)).unwrap();
    simulation.step_to_end().unwrap();
    assert!((simulation.body_state("ball").unwrap().velocity.x - 0.08).abs() < 1e-12);
}

#[test]
fn a_failure_stands_until_a_saved_state_is_restored() {
    let mut simulation = ball();
    let start = simulation.save();
    simulation.add_force_model(Wind(f64::NAN)).unwrap();
    for _ in 0..2 {
        let Err(Error::Failed { cause, .. }) = simulation.step() else {
            panic!("the step should fail");
        };
        assert!(
            matches!(*cause, Error::Engine(SimError::Force(_))),
            "{cause}"
        );
    }
    assert_eq!(simulation.summary().status, Status::Failed);

    simulation.restore(&start).unwrap();
    simulation.step_to_end().unwrap();
    assert_eq!(simulation.summary().status, Status::Done);
}

#[test]
fn a_bag_is_rerun_unless_it_had_a_force_model() {
    let folder = tempfile::tempdir().unwrap();
    let mut simulation = ball();
    simulation.record(&folder, IfRunExists::Refuse).unwrap();
    simulation.add_sensor(Stopwatch).unwrap();
    let keys = json!({"push": {"body": "ball", "force_n": [1, 0, 0]}});
    assert_eq!(simulation.command_by_keys(keys).unwrap(), "api.0");
    simulation.step_to_end().unwrap();
    let too_late = simulation.add_force_model(Wind(1.0));
    assert!(matches!(too_late, Err(Error::AddedWhileRecording { .. })));
    simulation.reset(None).unwrap();

    let recorded = RecordedRun::read(folder.path()).unwrap();
    let scenario = recorded.recording.scenario(&[]).unwrap();
    let mut comparison = recorded.into_comparison();
    lodestone::run(&scenario, None, |finished| {
        comparison.observe(finished).unwrap();
        ControlFlow::Continue(())
    });
    assert!(comparison.is_the_same(), "{comparison}");

    let occupied = simulation.record(&folder, IfRunExists::Refuse);
    assert!(matches!(occupied, Err(Error::RunFolder(_))));
    simulation.record(&folder, IfRunExists::Replace).unwrap();
    simulation.add_force_model(Wind(1.0)).unwrap();
    simulation.step().unwrap();
    drop(simulation);
    let error = RecordedRun::read(folder.path()).err().unwrap().to_string();
    assert!(
        error.contains("force models that the bag does not hold (wind)"),
        "{error}"
    );
}
