//! The keys of a body that describe its joints and what acts on them.

use indexmap::IndexMap;
use lodestone_physics::Vec3;
use lodestone_physics::multibody::LoopKind;
use serde::Deserialize;

/// Borrowed from a body's keys, since serde cannot both flatten a struct and refuse unknown fields.
#[derive(Clone, Copy)]
pub struct LinkageKeys<'a> {
    pub mass_kg: Option<f64>,
    pub formalism: FormalismSpec,
    pub subsystems: &'a IndexMap<String, FormalismSpec>,
    pub coupling: CouplingSpec,
    pub joints: &'a IndexMap<String, JointSpec>,
    pub springs: &'a IndexMap<String, SpringSpec>,
    pub bushings: &'a IndexMap<String, BushingSpec>,
    pub loops: &'a IndexMap<String, LoopSpec>,
    pub gears: &'a IndexMap<String, GearSpec>,
    pub tyres: &'a IndexMap<String, TyreSpec>,
    pub flexible: &'a IndexMap<String, FlexibleSpec>,
    pub inputs: &'a IndexMap<String, f64>,
    pub max_step_s: Option<f64>,
    pub max_turn_rad: Option<f64>,
    pub step_tolerance: Option<f64>,
    pub adaptive_steps: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FormalismSpec {
    #[default]
    Auto,
    Recursive,
    Minimal,
    MinimalWithoutVelocityTerms,
    Couplings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JointSpec {
    #[serde(rename = "type")]
    pub(super) shape: Option<JointShape>,
    pub(super) second_axis: Option<Vec3>,
    pub(super) coupling: Option<CouplingSpec>,
    pub(super) position: Option<f64>,
    pub(super) velocity: Option<f64>,
    /// The servo that holds the starting value.
    pub(super) drive: Option<StartDrive>,
    pub(super) limits: Option<[f64; 2]>,
    pub(super) stop_stiffness: Option<f64>,
    pub(super) damping: Option<f64>,
    pub(super) friction: Option<f64>,
    pub(super) stiffness: Option<f64>,
    pub(super) rest: Option<f64>,
    pub(super) servo_stiffness: Option<f64>,
    pub(super) servo_damping: Option<f64>,
    pub(super) compliant: Option<bool>,
    pub(super) max_effort: Option<f64>,
    pub(super) max_velocity: Option<f64>,
    pub(super) motor: Option<MotorSpec>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum JointShape {
    Cardan,
    Ball,
    Fixed,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StartDrive {
    Free,
    Position,
    Velocity,
}

/// What is left out is filled in from the inertia that it acts on.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CouplingSpec {
    pub(super) stiffness: Option<f64>,
    pub(super) damping: Option<f64>,
    pub(super) angular_stiffness: Option<f64>,
    pub(super) angular_damping: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MotorSpec {
    pub(super) resistance_ohm: f64,
    pub(super) torque_constant_n_m_a: f64,
    pub(super) max_voltage_v: f64,
    pub(super) max_current_a: Option<f64>,
    pub(super) gear_ratio: Option<f64>,
    #[serde(default)]
    pub(super) rotor_inertia_kg_m2: f64,
}

/// A frame on a link, with its x along `axis`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EndSpec {
    pub(super) link: String,
    pub(super) position_m: Option<Vec3>,
    pub(super) axis: Option<Vec3>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpringSpec {
    pub(super) from: EndSpec,
    pub(super) to: EndSpec,
    #[serde(default)]
    pub(super) stiffness: f64,
    #[serde(default)]
    pub(super) damping: f64,
    pub(super) rest_length_m: Option<f64>,
    /// How hard it pushes with every joint at zero, in place of a rest length.
    pub(super) preload_n: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BushingSpec {
    pub(super) from: EndSpec,
    pub(super) to: EndSpec,
    #[serde(default)]
    pub(super) stiffness: [f64; 3],
    #[serde(default)]
    pub(super) damping: [f64; 3],
    #[serde(default)]
    pub(super) twist_stiffness: f64,
    #[serde(default)]
    pub(super) twist_damping: f64,
    #[serde(default)]
    pub(super) swing_stiffness: f64,
    #[serde(default)]
    pub(super) swing_damping: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LoopSpec {
    #[serde(rename = "type")]
    pub(super) kind: LoopKind,
    pub(super) from: EndSpec,
    pub(super) to: EndSpec,
    pub(super) coupling: Option<CouplingSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GearSpec {
    /// Each joint's factor in the sum that is held constant.
    pub(super) joints: IndexMap<String, f64>,
    pub(super) offset: Option<f64>,
    pub(super) stiffness: Option<f64>,
    pub(super) damping: Option<f64>,
    pub(super) capacity: Option<f64>,
    pub(super) engaged_by: Option<String>,
    pub(super) shifted_by: Option<String>,
    #[serde(default)]
    pub(super) ratios: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TyreSpec {
    #[serde(default = "Vec3::y")]
    pub(super) axis: Vec3,
    pub(super) radius_m: f64,
    pub(super) stiffness: f64,
    pub(super) damping: f64,
    pub(super) slip_stiffness_n: f64,
    pub(super) cornering_stiffness_n_rad: f64,
    pub(super) relaxation_m: f64,
    pub(super) friction: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlexibleSpec {
    pub(super) modes: Vec<ModeSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ModeSpec {
    pub(super) frequency_hz: f64,
    #[serde(default)]
    pub(super) damping_ratio: f64,
    #[serde(default)]
    pub(super) momentum: Vec3,
    #[serde(default)]
    pub(super) angular_momentum: Vec3,
    /// By link: three of displacement, then three of rotation.
    pub(super) shapes: IndexMap<String, [f64; 6]>,
}
