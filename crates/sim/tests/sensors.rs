//! Sensors on moving links against closed forms, and sensors that are added from outside.

use lodestone_model::{Command, Scenario, World, WorldCommand};
use lodestone_physics::{Quat, Vec3};
use lodestone_scenario::ScenarioSource;
use lodestone_sim::{
    Lockstep, Measurement, Noise, Sensor, SensorContext, SensorError, SensorMount, SensorReading,
};
use lodestone_topics::{Topic, TopicSink, write_plant};
use std::f64::consts::PI;

/// A balanced table that turns freely about z, with a bracket welded on at x = 0.2 m and turned by
/// a right angle. A post is welded to the base.
const TURNTABLE: &str = r#"<robot name="turntable">
  <link name="base">
    <inertial><mass value="10"/><inertia ixx="1" ixy="0" ixz="0" iyy="1" iyz="0" izz="1"/></inertial>
    <collision><geometry><sphere radius="0.1"/></geometry></collision>
  </link>
  <link name="table">
    <inertial><mass value="1"/><inertia ixx="0.1" ixy="0" ixz="0" iyy="0.1" iyz="0" izz="0.1"/></inertial>
  </link>
  <link name="bracket"/>
  <link name="post"/>
  <joint name="spin" type="continuous">
    <parent link="base"/><child link="table"/><origin xyz="0 0 0.5"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="weld" type="fixed">
    <parent link="table"/><child link="bracket"/><origin xyz="0.2 0 0" rpy="0 0 1.5707963267948966"/>
  </joint>
  <joint name="foot" type="fixed">
    <parent link="base"/><child link="post"/><origin xyz="0 0.3 0"/>
  </joint>
</robot>"#;

const PERFECT_IMU: &str = "mobility: {sensors: {gyro_noise: 0, accel_noise: 0, \
    gyro_bias_rad_s: 0, accel_bias_m_s2: 0, gyro_bias_walk: 0, accel_bias_walk: 0}}\n";

const MU_0: f64 = 4e-7 * PI;

/// Loads a scenario that may use `turntable.urdf`. The error is the message to the user.
fn load(text: &str) -> Result<Scenario, String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("scenario.yaml");
    std::fs::write(&file, format!("tick_s: 0.01\n{text}")).unwrap();
    std::fs::write(folder.path().join("turntable.urdf"), TURNTABLE).unwrap();
    let source = ScenarioSource {
        scenario: Some(file.display().to_string()),
        ..Default::default()
    };
    source.load().map_err(|error| error.to_string())
}

fn start(text: &str) -> Lockstep {
    Lockstep::new(&load(text).unwrap()).unwrap()
}

/// Returns the bodies of a scenario with one fixed turntable, `rig`, that has further `keys`.
fn turntable(rate_rad_s: f64, keys: &str) -> String {
    format!(
        "bodies: {{rig: {{model: turntable.urdf, fixed: true, \
         joints: {{spin: {{velocity: {rate_rad_s}}}}}, {keys}}}}}\n"
    )
}

/// Runs some ticks, and returns a sensor's reading in each.
fn read(simulation: &mut Lockstep, body: &str, sensor: &str, ticks: u64) -> Vec<SensorReading> {
    let mut readings = Vec::new();
    for _ in 0..ticks {
        readings.push(simulation.answer().unwrap().sensor(body, sensor).unwrap());
        simulation.advance().unwrap();
    }
    readings
}

fn vector(values: &[f64]) -> Vec3 {
    Vec3::from_column_slice(values)
}

/// Gives its position and velocity along the world's y, and one draw of its noise.
#[derive(Clone)]
struct Tracker {
    name: &'static str,
    mount: SensorMount,
    rate_hz: f64,
}

impl Tracker {
    fn on_bracket(name: &'static str) -> Self {
        Self {
            name,
            mount: SensorMount::on_link("rig", "bracket"),
            rate_hz: 20.0,
        }
    }
}

impl Sensor for Tracker {
    fn name(&self) -> &str {
        self.name
    }

    fn mount(&self) -> SensorMount {
        self.mount.clone()
    }

    fn rate_hz(&self) -> Option<f64> {
        Some(self.rate_hz)
    }

    fn sample(
        &mut self,
        context: &SensorContext,
        noise: &mut Noise,
    ) -> Result<Measurement, SensorError> {
        let state = context.state();
        Ok(Measurement::new([
            ("y_m", state.pose.translation.y),
            ("speed_m_s", state.velocity.y),
            ("noise", noise.standard_normal()),
        ]))
    }
}

/// Gives the magnetic field along the world's x.
#[derive(Clone)]
struct HallProbe(SensorMount);

impl Sensor for HallProbe {
    fn name(&self) -> &str {
        "hall"
    }

    fn mount(&self) -> SensorMount {
        self.0.clone()
    }

    fn sample(
        &mut self,
        context: &SensorContext,
        _: &mut Noise,
    ) -> Result<Measurement, SensorError> {
        let field_t = context.magnetic_field_t(context.state().pose.translation.vector)?;
        Ok(Measurement::new([("field_t", field_t.x)]))
    }
}

/// Keeps the name and the bytes of every message.
#[derive(Default)]
struct Messages(Vec<(String, Vec<u8>)>);

impl TopicSink for Messages {
    fn wants(&mut self, _: &World, _: &Topic) -> bool {
        true
    }

    fn write(&mut self, world: &World, topic: &Topic, payload: &[u8]) {
        self.0.push((topic.full_name(world), payload.into()));
    }
}

impl Messages {
    fn decoded<M: lodestone_messages::Message>(&self, topic: &str) -> Vec<M> {
        let on_topic = self.0.iter().filter(|(name, _)| name == topic);
        on_topic
            .map(|(_, bytes)| M::decode(bytes).unwrap())
            .collect()
    }
}

#[test]
fn an_imu_on_a_turning_link_reads_its_rate_the_centripetal_pull_and_gravity() {
    // The faster table turns too far in a tick for a chord.
    for rate_rad_s in [2.0, 60.0] {
        let bodies = turntable(rate_rad_s, "imu: {link: bracket, position_m: [0, -0.1, 0]}");
        let gravity = "environment: {gravity_m_s2: [0, 0, -9.8]}";
        let mut simulation = start(&format!("{bodies}{PERFECT_IMU}{gravity}"));
        // The IMU is 0.3 m from the axis, towards which the bracket's y points.
        let pull_m_s2 = rate_rad_s * rate_rad_s * 0.3;
        for reading in read(&mut simulation, "rig", "imu", 20) {
            let gyro_error = vector(&reading.values[..3]) - Vec3::z() * rate_rad_s;
            let accel_error = vector(&reading.values[3..]) - Vec3::new(0.0, pull_m_s2, 9.8);
            assert!(gyro_error.norm() < 1e-8, "{reading:?}");
            // The chord is short of the arc by θ²/24, which is 1.7e-5 on the slower table.
            assert!(accel_error.norm() < 2e-5 * pull_m_s2, "{reading:?}");
        }
    }
}

#[test]
fn a_magnetometer_on_a_turning_link_reads_the_field_in_its_axes_at_mid_tick() {
    let bodies = turntable(2.0, "magnetometer: {link: bracket}");
    let field = "environment: {magnetic_field_t: [3.0e-5, 0, 1.0e-5]}";
    let mut simulation = start(&format!("{bodies}{field}"));
    for reading in read(&mut simulation, "rig", "magnetometer", 50) {
        let angle_rad = 0.5 * PI + 2.0 * 0.01 * (reading.tick as f64 + 0.5);
        let expected_t = Quat::new(Vec3::z() * -angle_rad) * Vec3::new(3e-5, 0.0, 1e-5);
        assert!((vector(&reading.values) - expected_t).norm() < 1e-13);
    }
}

#[test]
fn a_filter_needs_its_imu_to_keep_its_place_on_the_root() {
    let robot = |navigation: &str, link: &str| {
        let mut thrusters = Vec::new();
        for (along, across) in [(0, 1), (1, 2), (2, 0)] {
            for [sense, side] in [[1.0, 0.2], [1.0, -0.2], [-1.0, 0.2], [-1.0, -0.2]] {
                let direction: [f64; 3] = Vec3::ith(along, sense).into();
                let position: [f64; 3] = Vec3::ith(across, side).into();
                thrusters.push(format!(
                    "{{position_m: {position:?}, exhaust: {direction:?}, thrust_n: 1}}"
                ));
            }
        }
        load(&format!(
            "bodies: {{bot: {{model: turntable.urdf, thrusters: [{}], \
             navigation: {navigation}, imu: {{link: {link}}}}}}}",
            thrusters.join(", ")
        ))
    };
    let refusal = robot("filter", "bracket").err().unwrap();
    assert!(refusal.contains("moves against the root"), "{refusal}");
    robot("truth", "bracket").unwrap();

    let world = robot("filter", "post").unwrap().world;
    let body_from_imu = world.bodies[0].vehicle().unwrap().body_from_imu;
    assert_eq!(body_from_imu.translation.vector, Vec3::new(0.0, 0.3, 0.0));
}

#[test]
fn an_added_sensor_follows_its_link_at_its_rate_and_holds_its_reading_between() {
    let mut simulation = start(&turntable(2.0, ""));
    simulation.add_sensor(Tracker::on_bracket("a")).unwrap();
    for (tick, reading) in (0..).zip(read(&mut simulation, "rig", "a", 30)) {
        assert_eq!(reading.tick, tick - tick % 5);
        let angle_rad = 2.0 * 0.01 * reading.tick as f64;
        assert!((reading.value("y_m").unwrap() - 0.2 * angle_rad.sin()).abs() < 1e-9);
        assert!((reading.value("speed_m_s").unwrap() - 0.4 * angle_rad.cos()).abs() < 1e-9);
    }
}

#[test]
fn noise_depends_on_the_seed_and_the_name_and_not_on_other_sensors() {
    let run = |seed: u64, names: &[&'static str], wanted: &str| {
        let mut simulation = start(&format!("{}seed: {seed}", turntable(2.0, "imu: {}")));
        for name in names {
            simulation.add_sensor(Tracker::on_bracket(name)).unwrap();
        }
        // The clone must carry the sensors on.
        let readings = read(&mut simulation.clone(), "rig", wanted, 12);
        Vec::from_iter(readings.into_iter().map(|reading| reading.values))
    };
    let alone = run(1, &["a"], "a");
    assert_eq!(alone, run(1, &["b", "a"], "a"));
    assert_ne!(alone, run(1, &["b", "a"], "b"));
    assert_ne!(alone, run(2, &["a"], "a"));
    assert_ne!(alone[0][2], alone[5][2]);
    assert_eq!(run(1, &[], "imu"), run(1, &["a"], "imu"));
}

#[test]
fn an_added_sensor_can_ask_for_the_field_of_coils() {
    let mut simulation = start(
        "bodies: {sat: {shape: {sphere: 0.1}, mass_kg: 1, coil_current_a: [2], \
         coils: [{radius_m: 0.3, turns: 100}]}}",
    );
    let mount = SensorMount::on_body("sat").at(Vec3::x() * 0.4);
    simulation.add_sensor(HallProbe(mount)).unwrap();
    // On a loop's axis B = μ0 N I R² / (2 (R² + x²)^1.5).
    let expected_t = MU_0 * 200.0 * 0.09 / (2.0 * 0.125);
    let field_t = read(&mut simulation, "sat", "hall", 2)[1].values[0];
    assert!((field_t / expected_t - 1.0).abs() < 1e-8, "{field_t}");
}

#[test]
fn a_sensor_that_does_not_fit_is_refused_and_changes_nothing() {
    let mut simulation = start(&turntable(2.0, "load_sensors: {cell: {}}"));
    simulation.add_sensor(Tracker::on_bracket("a")).unwrap();
    let mut refusal = |name, mount: &SensorMount, rate_hz| {
        let mount = mount.clone();
        let sensor = Tracker {
            name,
            mount,
            rate_hz,
        };
        simulation.add_sensor(sensor).unwrap_err()
    };
    let root = SensorMount::on_body("rig");

    let error = refusal("b", &SensorMount::on_body("rag"), 1.0);
    assert!(matches!(error, SensorError::UnknownBody(_)));
    let error = refusal("b", &SensorMount::on_link("rig", "tabel"), 1.0);
    assert!(matches!(error, SensorError::UnknownLink(_)));
    assert!(error.to_string().contains("'table'"));
    let error = refusal("b", &root.clone().at(Vec3::x() * f64::NAN), 1.0);
    assert!(matches!(error, SensorError::InvalidPose { .. }));
    for name in ["a", "imu", "cell"] {
        let error = refusal(name, &root, 1.0);
        assert!(matches!(error, SensorError::DuplicateName { .. }));
    }
    for name in ["", "a/b", "2nd"] {
        let error = refusal(name, &root, 1.0);
        assert!(matches!(error, SensorError::InvalidName(_)));
    }
    for rate_hz in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let error = refusal("b", &root, rate_hz);
        assert!(matches!(error, SensorError::InvalidRate { .. }));
    }

    let finished = simulation.answer().unwrap();
    let readings = finished.sensor_readings(finished.world.find("rig").unwrap());
    let names = Vec::from_iter(readings.iter().map(|reading| &reading.name));
    assert_eq!(names, ["load/cell", "a"]);
    let error = finished.sensor("rig", "b").unwrap_err();
    assert!(matches!(error, SensorError::UnknownSensor(_)));
}

#[test]
fn a_sensor_goes_with_its_body_and_leaves_the_others_their_readings() {
    let mut simulation = start(
        "bodies: {rig: {model: turntable.urdf, fixed: true}, \
         ball: {shape: {sphere: 0.1}, mass_kg: 1, position_m: [0, 2, 0]}}",
    );
    let on_ball = Tracker {
        mount: SensorMount::on_body("ball"),
        ..Tracker::on_bracket("a")
    };
    simulation.add_sensor(Tracker::on_bracket("a")).unwrap();
    simulation.add_sensor(on_ball).unwrap();
    let body = "rig".into();
    let delete = Command::World(WorldCommand::Delete { body });
    simulation.submit(delete).unwrap();

    let last = read(&mut simulation, "ball", "a", 6).pop().unwrap();
    assert_eq!((last.tick, last.value("y_m")), (5, Some(2.0)));
    assert_eq!(simulation.tick().sensors.len(), 1);
}

#[test]
fn each_reading_is_published_once_and_each_sensor_has_a_frame_under_its_link() {
    use lodestone_messages::{lodestone_msgs::Signals, tf2_msgs::TFMessage};

    let keys = "imu: {link: table, position_m: [0.1, 0, 0]}, magnetometer: {link: bracket}";
    let mut simulation = start(&turntable(2.0, keys));
    let mut messages = Messages::default();
    for tick in 0..12 {
        if tick == 2 {
            simulation.add_sensor(Tracker::on_bracket("a")).unwrap();
        }
        write_plant(&mut messages, simulation.answer().unwrap());
        simulation.advance().unwrap();
    }

    let signals: Vec<Signals> = messages.decoded("/rig/sensors/a");
    let stamps_ns = Vec::from_iter(signals.iter().map(|signal| signal.header.stamp.nanosec));
    assert_eq!(stamps_ns, [20_000_000, 50_000_000, 100_000_000]);
    assert_eq!(signals[2].header.frame_id, "rig/sensors/a");
    assert_eq!(signals[2].name, ["y_m", "speed_m_s", "noise"]);
    assert!((signals[2].value[0] - 0.2 * 0.2_f64.sin()).abs() < 1e-9);

    let frames: TFMessage = messages.decoded("/tf_static").pop().unwrap();
    for (child, parent, x_m) in [
        ("rig/imu", "rig/table", 0.1),
        ("rig/mag", "rig/bracket", 0.0),
        ("rig/sensors/a", "rig/bracket", 0.0),
    ] {
        let mut frames = frames.transforms.iter();
        let frame = frames.find(|frame| frame.child_frame_id == child).unwrap();
        assert_eq!(frame.header.frame_id, parent);
        assert!((frame.transform.translation.x - x_m).abs() < 1e-12);
    }
}

#[test]
fn sensors_on_a_moving_link_allocate_nothing_in_a_warm_tick() {
    let keys = "imu: {link: bracket}, magnetometer: {link: table}";
    let mut simulation = start(&turntable(2.0, keys));
    simulation.add_sensor(Tracker::on_bracket("a")).unwrap();
    let mut run = || {
        for _ in 0..10 {
            simulation.answer().unwrap();
            simulation.advance().unwrap();
        }
    };
    run();
    assert_eq!(allocation_counter::measure(run).count_total, 0);
}
