//! A stored body's coils, magnets, iron rods and conductors.

use crate::convert::{Stores, stored};
use lodestone_model::{MountedCoil, MountedConductor};
use lodestone_physics::magnetics::circuit::Circuit;
use lodestone_physics::magnetics::{
    Coil, CoilDrive, CoilShape, Conductor, ConductorShape, Corner, DriveTone, IronRod,
    MagnetisedSolid, SolidShape, Strip, StripPath, Winding,
};
use lodestone_physics::{Pose, Vec3};

stored! {
    /// A coil on a link, with its limit and its circuit.
    struct StoredMountedCoil for MountedCoil {
        link = link: usize,
        coil = coil: StoredCoil,
        max_current_a = max_current_a: Option<f64>,
        circuit = circuit: Option<StoredCircuit>,
    }

    /// The geometry and turns of a coil, or of the coil that stands for a magnet.
    struct StoredCoil for Coil {
        centre_m = centre_m: Vec3,
        axis = axis: Vec3,
        radius_m = radius_m: f64,
        turns = turns: f64,
        winding_radius_m = winding_radius_m: f64,
        shape = shape: Option<StoredCoilShape>,
    }

    /// The winding of a coil that is not a plain circle.
    struct StoredCoilShape for CoilShape {
        across = across: Vec3,
        winding = winding: Box<StoredWinding>,
    }

    /// The paths of a coil's or a magnet's current.
    struct StoredWinding for Winding {
        strips = strips: Vec<StoredStrip>,
        solid = solid: Option<StoredSolid>,
    }

    /// One closed path of current, with its section.
    struct StoredStrip for Strip {
        path = path: StoredPath,
        width_m = width_m: f64,
        height_m = height_m: f64,
        turns = turns: f64,
    }

    /// The line through the middle of a strip.
    enum StoredPath for StripPath {
        circle = Circle { radius_m = radius_m: f64 },
        polygon = Polygon { corners = corners: Vec<StoredCorner>, normal = normal: Vec3 },
    }

    /// One corner of a polygon.
    struct StoredCorner for Corner {
        position_m = position_m: Vec3,
        mitre = mitre: Vec3,
    }

    /// A magnet's solid.
    struct StoredSolid for MagnetisedSolid {
        shape = shape: StoredSolidShape,
        polarisation_t = polarisation_t: Vec3,
    }

    /// The shape of a magnet.
    enum StoredSolidShape for SolidShape {
        ring = Ring {
            outer_radius_m = outer_radius_m: f64,
            inner_radius_m = inner_radius_m: f64,
            length_m = length_m: f64,
        },
        cuboid = Box { size_m = size_m: Vec3 },
    }

    /// A rod of soft iron.
    struct StoredRod for IronRod {
        coil = coil: StoredCoil,
        susceptibility = susceptibility: f64,
        saturation_t = saturation_t: f64,
        demagnetising_factor = demagnetising_factor: f64,
    }

    /// A conductor on a link.
    struct StoredMountedConductor for MountedConductor {
        name = name: String,
        link = link: usize,
        conductor = conductor: StoredConductor,
    }

    /// A wall of metal.
    struct StoredConductor for Conductor {
        shape = shape: StoredConductorShape,
        link_from_shape = link_from_shape: Pose,
        thickness_m = thickness_m: f64,
        conductivity_s_m = conductivity_s_m: f64,
        resolution_m = resolution_m: f64,
        layers = layers: usize,
    }

    /// The surface through the middle of a wall.
    enum StoredConductorShape for ConductorShape {
        sphere = Sphere { radius_m = radius_m: f64 },
        tube = Tube { radius_m = radius_m: f64, length_m = length_m: f64 },
        cylinder = Cylinder { radius_m = radius_m: f64, length_m = length_m: f64 },
        disc = Disc { radius_m = radius_m: f64, hole_radius_m = hole_radius_m: f64 },
        plate = Plate { size_m = size_m: [f64; 2] },
    }

    /// The electrical circuit of a coil.
    struct StoredCircuit for Circuit {
        resistance_ohm = resistance_ohm: f64,
        inductance_h = inductance_h: f64,
        capacitors_f = capacitors_f: Vec<f64>,
        max_voltage_v = max_voltage_v: Option<f64>,
    }

    /// One frequency of a coil's current.
    struct StoredTone for DriveTone {
        current_a = current_a: f64,
        frequency_hz = frequency_hz: f64,
        phase_rad = phase_rad: f64,
    }
}

/// The currents that are asked of a coil, or the load across it. Most have one tone, whose keys
/// stand beside the load.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct StoredCoilDrive {
    #[serde(flatten)]
    first_tone: StoredTone,
    load_ohm: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    further_tones: Vec<StoredTone>,
}

impl Stores<CoilDrive> for StoredCoilDrive {
    fn store(CoilDrive { tones, load_ohm }: &CoilDrive) -> Self {
        Self {
            first_tone: Stores::store(&tones.first().copied().unwrap_or_default()),
            load_ohm: *load_ohm,
            further_tones: tones.iter().skip(1).map(Stores::store).collect(),
        }
    }

    fn load(&self) -> CoilDrive {
        let tones = std::iter::once(&self.first_tone).chain(&self.further_tones);
        CoilDrive {
            tones: tones.map(Stores::load).collect(),
            load_ohm: self.load_ohm,
        }
    }
}
