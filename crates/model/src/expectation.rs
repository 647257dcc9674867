//! What a scenario says should come of it.

use crate::Frame;
use lodestone_physics::{Quat, Vec3};

#[derive(Clone, Debug)]
pub struct Expectation {
    pub label: String,
    pub subject: Subject,
    pub when: When,
    pub at_least: Option<f64>,
    pub at_most: Option<f64>,
    /// The bounds, in words.
    pub wanted: String,
}

/// A number that each tick has.
#[derive(Clone, Debug)]
pub enum Subject {
    /// One of the scenario's, by its index.
    Signal(usize),
    Measured(Box<Measured>),
}

#[derive(Clone, Debug)]
pub struct Measured {
    pub body: String,
    /// `None` measures the root link.
    pub link: Option<Frame>,
    /// The body and the frame of it that stand for the world's.
    pub seen_from: Option<(String, Frame)>,
    pub measure: Measure,
}

#[derive(Clone, Debug)]
pub enum Measure {
    /// Along this world axis.
    Position(usize),
    Yaw,
    Roll,
    Pitch,
    SideSlip,
    YawRate,
    /// Along this level axis: 0 ahead, 1 to the left.
    Accel(usize),
    /// Of the axis with this index.
    JointPosition(usize),
    JointVelocity(usize),
    Speed,
    Omega,
    /// Between origins, from the named body.
    Separation(String),
    PositionError(Vec3),
    /// In degrees.
    AttitudeError(Quat),
    ContactForce,
    /// Of the strongest nozzle.
    NozzleThrust,
    /// From this distance to the named body.
    SeparationError(String, f64),
    /// From this offset from the named body.
    OffsetError(String, Vec3),
    /// Of the coil that carries most, and of the fullest wheel.
    CoilCurrent,
    WheelMomentum,
    BatteryCharge,
    TransferEfficiency,
    /// 1 or 0; to the named body, or to any.
    Latched(Option<String>),
    /// Of the sensor with this index: the size of the three components from this one on.
    SensorLoad(usize, usize),
}

#[derive(Clone, Copy, Debug)]
pub enum When {
    End,
    At(f64),
    /// The greatest value from this time on.
    Peak(f64),
    /// Judges not the measure but the time at which it first passes this value.
    FirstReaches(f64),
}
