//! `hw/imu` and `hw/range`, and their frames.

use super::convert::{body_frame, header, transform, vector};
use super::{Kind, Out, Sink};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::TransformStamped;
use lodestone_messages::sensor_msgs::{Imu, Range};
use lodestone_model::{Body, World};
use lodestone_physics::{BodyId, Vec3, turn_to, turned};
use lodestone_sim::{Readings, Tick};

const INFRARED: u8 = 1;

/// It gives way to a link of that name.
pub fn frame_id(body: &Body, name: &str) -> String {
    let is_taken = body.frames.iter().any(|frame| frame.name == name);
    [
        body.name.as_str(),
        "/",
        name,
        if is_taken { "_sensor" } else { "" },
    ]
    .concat()
}

pub fn imu_frame(body: &Body, now: &Time) -> Option<TransformStamped> {
    let imu = body.devices.imu.as_ref()?;
    let parent = body
        .mount(imu.link.as_deref(), imu.link_from_sensor)
        .ok()?
        .part;
    Some(transform(
        header(now, body.frame_id(parent)),
        frame_id(body, "imu"),
        &imu.link_from_sensor,
    ))
}

/// Its x is where the range sensor looks.
pub fn beam_frame(
    world: &World,
    tick: &Tick,
    readings: &Readings,
    now: &Time,
) -> Option<TransformStamped> {
    let (body, beam) = (
        &world.bodies[readings.body],
        tick.states[readings.body].pose.rotation.inverse() * readings.beam?,
    );
    let rotation = turn_to(Vec3::x(), beam, Vec3::z());
    Some(transform(
        header(now, body_frame(body)),
        frame_id(body, "range"),
        &turned(rotation),
    ))
}

pub(super) fn write(out: &mut Out<impl Sink>, tick: &Tick, index: BodyId, now: &Time) {
    let world = out.world;
    let Some(sensors) = world.bodies[index]
        .devices
        .imu
        .as_ref()
        .map(|imu| imu.errors)
    else {
        return;
    };
    let Some(readings) = tick.readings_of(index) else {
        return;
    };
    out.one(("hw/imu", Some(index)), || Imu {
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
        out.each(("hw/range", Some(index)), Kind::Samples, || {
            readings.beam.map(|_| Range {
                header: header(now, frame_id(&world.bodies[index], "range")),
                radiation_type: INFRARED,
                max_range: sensors.range_m as f32,
                range: readings
                    .echo
                    .map_or(f32::INFINITY, |echo| echo.range_m as f32),
                ..Range::default()
            })
        });
    }
}

pub fn diagonal(variance: f64) -> [f64; 9] {
    std::array::from_fn(|entry| if entry % 4 == 0 { variance } else { 0.0 })
}
