//! The topics `hw/imu`, `hw/range` and `sensors/<name>`, and the frames of all sensors.

use super::convert::{body_frame, header, stamp, transform, vector};
use super::{TopicKind, TopicSink, TopicWriter, on_body};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::TransformStamped;
use lodestone_messages::lodestone_msgs::Signals;
use lodestone_messages::sensor_msgs::{Imu, Range};
use lodestone_model::{Body, World};
use lodestone_physics::contact::Mount;
use lodestone_physics::{BodyId, Vec3, pose_from_rotation, shortest_rotation};
use lodestone_sim::{NavigationReadings, Tick};

const INFRARED: u8 = 1;
/// The name of a magnetometer's frame in its body's namespace.
pub const MAGNETOMETER_FRAME: &str = "mag";

/// Returns a sensor's frame in its body's namespace. It gets a suffix if a link has that name.
pub fn frame_id(body: &Body, name: &str) -> String {
    let is_taken = body.frames.iter().any(|frame| frame.name == name);
    let suffix = if is_taken { "_sensor" } else { "" };
    [&body.name, "/", name, suffix].concat()
}

/// Returns the frame of a load sensor, or of a sensor that is published under `sensors/`.
pub fn named_frame_id(body: &Body, sensor: &str) -> String {
    format!("{}/sensors/{sensor}", body.name)
}

/// Returns the name and the mount of each sensor's frame that is fixed on a link of the body `id`.
pub fn mounts(body: &Body, id: BodyId, tick: &Tick) -> Vec<(String, Mount)> {
    let mut mounts = Vec::new();
    if let Some(imu) = &body.imu
        && let Ok(mount) = body.mount(imu.link.as_deref(), imu.link_from_sensor)
    {
        mounts.push((frame_id(body, "imu"), mount));
    }
    if let Some(magnetometer) = &body.sensors.magnetometer
        && let Ok(pose) = magnetometer.pose()
        && let Ok(mount) = body.mount(magnetometer.link.as_deref(), pose)
    {
        mounts.push((frame_id(body, MAGNETOMETER_FRAME), mount));
    }
    for sensor in &body.mechanism.docking.load_sensors {
        mounts.push((named_frame_id(body, &sensor.name), sensor.mount));
    }
    for output in tick.sensors.iter().filter(|output| output.body == id) {
        mounts.push((named_frame_id(body, &output.reading.name), output.mount));
    }
    mounts
}

/// Writes each new reading of the sensors that have no message type of their own.
pub(super) fn write_outputs(out: &mut TopicWriter<impl TopicSink>, tick: &Tick) {
    let world = out.world;
    for (position, output) in tick.sensors.iter().enumerate() {
        let reading = &output.reading;
        // A sensor's place on its body stays the same when another body is deleted.
        let earlier = tick.sensors[..position].iter();
        let index = earlier.filter(|other| other.body == output.body).count();
        let name = &reading.name;
        let topic = on_body(output.body, "sensors/{}").with_part(index, name);
        let is_new = tick.index - reading.tick < out.sink.ticks_covered();
        let message = || Signals {
            header: header(
                &stamp(world, reading.tick),
                named_frame_id(&world.bodies[output.body], name),
            ),
            name: reading.channels.iter().map(ToString::to_string).collect(),
            value: reading.values.clone(),
            state: String::new(),
        };
        out.write(topic, TopicKind::Samples, || {
            (is_new && !reading.values.is_empty()).then(message)
        });
    }
}

/// Returns the range sensor's frame, whose x is where the sensor looks.
pub fn beam_frame(
    world: &World,
    tick: &Tick,
    readings: &NavigationReadings,
    now: &Time,
) -> Option<TransformStamped> {
    let body = &world.bodies[readings.body];
    let beam = tick.states[readings.body].pose.rotation.inverse() * readings.range_direction?;
    let rotation = shortest_rotation(Vec3::x(), beam, Vec3::z());
    Some(transform(
        header(now, body_frame(body)),
        frame_id(body, "range"),
        &pose_from_rotation(rotation),
    ))
}

/// Writes the readings of a body's IMU and range sensor.
pub(super) fn write(out: &mut TopicWriter<impl TopicSink>, tick: &Tick, index: BodyId, now: &Time) {
    let world = out.world;
    let Some(imu) = &world.bodies[index].imu else {
        return;
    };
    let sensors = &imu.errors;
    let Some(readings) = tick.readings_of(index) else {
        return;
    };
    out.sample(on_body(index, "hw/imu"), || Imu {
        header: header(now, frame_id(&world.bodies[index], "imu")),
        // ROS's way to say that there is no orientation.
        orientation_covariance: diagonal(-1.0),
        angular_velocity: vector(readings.imu.omega),
        angular_velocity_covariance: diagonal(sensors.gyro_noise.powi(2) / world.tick_s()),
        linear_acceleration: vector(readings.imu.specific_force),
        linear_acceleration_covariance: diagonal(sensors.accel_noise.powi(2) / world.tick_s()),
        ..Imu::default()
    });
    if world.has_range_sensor(index) {
        out.write(on_body(index, "hw/range"), TopicKind::Samples, || {
            readings.range_direction.map(|_| Range {
                header: header(now, frame_id(&world.bodies[index], "range")),
                radiation_type: INFRARED,
                max_range: sensors.range_m as f32,
                range: readings
                    .range
                    .map_or(f32::INFINITY, |hit| hit.range_m as f32),
                ..Range::default()
            })
        });
    }
}

/// Returns a 3 × 3 covariance, row by row, with the same variance on each axis.
pub fn diagonal(variance: f64) -> [f64; 9] {
    std::array::from_fn(|entry| if entry % 4 == 0 { variance } else { 0.0 })
}
