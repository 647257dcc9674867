//! From ROS's messages to our quantities.

use super::WORLD_FRAME;
use super::mobility::COUNTS_PER_RAD_S;
use lodestone_flight::{GuestInput, Row, Setpoint, Waypoint};
use lodestone_messages::geometry_msgs as msg;
use lodestone_messages::lodestone_msgs::{CoilDrive, ControlState, PmcGoal};
use lodestone_model::unit_quaternion;
use lodestone_physics::magnetics::Drive;
use lodestone_physics::{MassProperties, Mat3, Pose, Quat, Vec3, Wrench};

pub fn is_world_frame(frame: &str) -> bool {
    ["", WORLD_FRAME].contains(&frame.trim_start_matches('/'))
}

pub fn vector(vector: &msg::Vector3) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

pub fn pose(
    msg::Pose {
        position,
        orientation,
    }: &msg::Pose,
) -> Result<Pose, String> {
    let [x, y, z] = [position.x, position.y, position.z].map(Waypoint::check_coordinate);
    let position = Vec3::new(x?, y?, z?);
    Ok(Pose::from_parts(
        position.into(),
        unit_quaternion([orientation.x, orientation.y, orientation.z, orientation.w])?,
    ))
}

/// To the last bit, and unchecked: for a pose that the simulation itself wrote.
pub fn recorded_rotation(
    msg::Pose {
        orientation: own, ..
    }: &msg::Pose,
) -> Quat {
    Quat::new_unchecked([own.x, own.y, own.z, own.w].into())
}

pub fn wrench(wrench: &msg::Wrench) -> Wrench {
    Wrench {
        force: vector(&wrench.force),
        torque: vector(&wrench.torque),
    }
}

pub fn mass(own: &msg::Inertia) -> MassProperties {
    let inertia_kg_m2 = Mat3::new(
        own.ixx, own.ixy, own.ixz, own.ixy, own.iyy, own.iyz, own.ixz, own.iyz, own.izz,
    );
    MassProperties {
        mass_kg: own.m,
        com_m: vector(&own.com),
        inertia_kg_m2,
    }
}

pub fn row(state: &ControlState) -> Result<Row, String> {
    let [velocity, omega, accel, alpha] = [
        &state.twist.linear,
        &state.twist.angular,
        &state.accel.linear,
        &state.accel.angular,
    ]
    .map(vector);
    let time_s = (f64::from(state.when.sec) * 1e9 + f64::from(state.when.nanosec)) / 1e9;
    Ok(Row {
        time_s,
        setpoint: Setpoint {
            pose: pose(&state.pose)?,
            velocity,
            accel,
            omega,
            alpha,
        },
    })
}

pub fn setpoint(state: &ControlState) -> Result<GuestInput, String> {
    row(state).map(|Row { time_s, setpoint }| GuestInput::Setpoint {
        setpoint,
        when_s: (time_s > 0.0).then_some(time_s),
    })
}

/// The goals after the first `impellers` are for thrusters, which have no speed.
pub fn nozzles(goals: &[PmcGoal], impellers: usize) -> GuestInput {
    GuestInput::Nozzles {
        speeds_rad_s: goals
            .iter()
            .take(impellers)
            .map(|goal| f64::from(goal.motor_speed) / COUNTS_PER_RAD_S)
            .collect(),
        flaps: goals
            .iter()
            .flat_map(|goal| goal.nozzle_positions.iter().copied())
            .collect(),
    }
}

pub fn drives(coils: &[CoilDrive]) -> Vec<Drive> {
    let drive = |own: &CoilDrive| Drive {
        current_a: own.current,
        frequency_hz: own.frequency,
        phase_rad: own.phase,
        load_ohm: own.load,
    };
    coils.iter().map(drive).collect()
}
