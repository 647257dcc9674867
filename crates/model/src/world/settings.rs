//! The values that can be changed while a simulation runs. Their fields are keys that users type.

use indexmap::IndexMap;
use lodestone_flight::formation::FormationParams;
use lodestone_flight::{FlightParams, Zone};
use lodestone_physics::Vec3;
use lodestone_physics::contact::{ContactIntegrator, Material, StepTolerance};
use lodestone_physics::magnetics::{AcMode, CoilModel};
use lodestone_physics::multibody::Road;
use lodestone_physics::orbit::Orbit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Everything about a world, besides its bodies, that a command may change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The surroundings of the bodies.
    pub environment: Environment,
    /// How the coils' forces and currents are computed.
    pub emff: EmffSettings,
    /// How contact is resolved.
    pub contact: ContactSettings,
    /// The contact materials that bodies may name.
    pub materials: IndexMap<String, Material>,
    /// The figures for contact between two named materials, in place of those mixed from their own.
    #[serde(default)]
    pub material_pairs: IndexMap<String, IndexMap<String, Material>>,
    /// The flight parameters that each robot's own start from.
    pub mobility: FlightParams,
    /// The parameters of the formation controller.
    #[serde(default)]
    pub formation: FormationParams,
}

/// The surroundings of the bodies: gravity, air, fields, zones and scenery.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Environment {
    /// The acceleration of uniform gravity, in world axes.
    #[schemars(with = "[f64; 3]")]
    pub gravity_m_s2: Vec3,
    /// The density of the air, for drag alone. Fans have their own figure, so that they work in a
    /// world without drag. In orbit, a density above 0 replaces the standard atmosphere.
    pub air_density_kg_m3: f64,
    /// The direction that views and plots show as up.
    #[schemars(with = "[f64; 3]")]
    pub up: Vec3,
    /// The surface that tyres roll on.
    #[serde(default)]
    pub road: Road,
    /// The keep-in and keep-out boxes that robots respect, by name.
    #[serde(default)]
    pub zones: IndexMap<String, Zone>,
    /// The time stamp that `mob/get_zones` gives with the zones, in nanoseconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zones_stamp_ns: Option<i64>,
    /// Models that are added as fixed bodies, separated by spaces.
    #[serde(default)]
    pub scenery: String,
    /// Whether every free body is confined to moving along x and y, and turning about z.
    #[serde(default)]
    pub air_bearing: bool,
    /// Whether robots look ahead with a range sensor, and stop for what they see.
    #[serde(default)]
    pub range_sensing: bool,
    /// A uniform magnetic field in world axes. It adds to the Earth's field in orbit.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    pub magnetic_field_t: Vec3,
    /// The orbit that the world's origin follows, and with which its axes turn.
    #[serde(default)]
    pub orbit: Option<Orbit>,
}

/// How the coils' forces and currents are computed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EmffSettings {
    /// The law of the force between two coils.
    pub model: CoilModel,
    /// The relative error that the exact model and the far-field summation may have.
    pub tolerance: f64,
    /// Whether the coils' circuits are solved. If not, each coil carries the current asked for.
    #[serde(default)]
    pub circuits: bool,
    /// Whether the ripple of alternating currents is averaged or resolved.
    #[serde(default)]
    pub ac: AcMode,
}

/// How contact is resolved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ContactSettings {
    /// The run stops if a group of touching bodies needs more sub-steps than this in one tick.
    pub max_substeps: u32,
    /// The material of a body that names none.
    pub default_material: Material,
    /// Whether contact points and loads are published for every sub-step, and not once a tick.
    #[serde(default)]
    pub record_substeps: bool,
    /// How many times to halve the sub-steps, to check that a result has converged.
    #[serde(default)]
    pub halvings: u8,
    /// The relative error that a sub-step may have.
    #[serde(default)]
    pub tolerance: StepTolerance,
    /// The method that integrates bodies in contact.
    #[serde(default)]
    pub integrator: ContactIntegrator,
}
