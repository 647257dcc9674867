//! Coils, their circuits and starting currents, and permanent magnets.

use super::{BodyDraft, Part};
use crate::body::shapes::ring;
use crate::checks::{optional, refuse};
use lodestone_input::{AtKey, KeyError};
use lodestone_model::MountedCoil;
use lodestone_model::check::{self, between, direction, length, positive};
use lodestone_physics::contact::Collider;
use lodestone_physics::magnetics::circuit::Circuit;
use lodestone_physics::magnetics::{Coil, CoilDrive};
use lodestone_physics::{LinkId, Pose, Quat, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_COILS: usize = 100;

/// The coils and permanent magnets of a body, of which it may have 100 in all.
#[derive(Deserialize, JsonSchema)]
pub struct CoilKeys {
    /// The body's circular coils.
    coils: Vec<CoilSpec>,
    /// The body's permanent magnets, each of which is a point dipole.
    magnets: Vec<MagnetSpec>,
    /// The direct current in each coil at the start, in A. The default is none.
    coil_current_a: Option<Vec<f64>>,
    /// An alternating current or a load for each coil at the start, in place of `coil_current_a`.
    coil_drive: Option<Vec<DriveSpec>>,
}

/// A circular coil.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CoilSpec {
    /// The radius of the loop, in m.
    radius_m: f64,
    /// The number of turns.
    turns: f64,
    /// The link that carries the coil. The default is the root.
    link: Option<String>,
    /// The centre of the loop in its link's frame, in m.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    position_m: Vec3,
    /// The axis of the loop, in its link's frame.
    #[serde(default = "Vec3::x")]
    #[schemars(with = "[f64; 3]")]
    axis: Vec3,
    /// The radius, in m, of a solid tube around the winding. Without one the coil touches nothing.
    housing_radius_m: Option<f64>,
    /// The radius of the cross-section that the turns fill, in m. With 0 the coil is a filament.
    #[serde(default)]
    winding_radius_m: f64,
    /// The current, in A, at which commands are clipped. By default there is no limit.
    max_current_a: Option<f64>,
    /// The coil's circuit. Its resistance and supply always act; its inductance and induction need
    /// `emff.circuits`.
    circuit: Option<CircuitSpec>,
}

/// The electric circuit of a coil.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CircuitSpec {
    /// The resistance of the winding, in Ω.
    resistance_ohm: f64,
    /// The self-inductance, in H. By default it is derived from the coil's `winding_radius_m`.
    inductance_h: Option<f64>,
    /// The tuning capacitors, in F. Alternating current passes through the one that tunes it best.
    #[serde(default)]
    capacitors_f: Vec<f64>,
    /// The peak voltage of the supply, in V. By default there is no limit.
    max_voltage_v: Option<f64>,
}

/// What one coil carries: a current, or a load.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DriveSpec {
    /// The current, in A. It is the RMS value if there is a frequency.
    current_a: f64,
    /// The frequency of the current, in Hz, or 0 for direct current.
    frequency_hz: f64,
    /// The phase of the current on the simulation's clock, in rad.
    phase_rad: f64,
    /// A load, in Ω, that the coil feeds instead of being driven. With 0 it is short-circuited.
    load_ohm: Option<f64>,
}

/// A permanent magnet, as a point dipole.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MagnetSpec {
    /// The dipole moment in its link's axes, in A·m².
    #[schemars(with = "[f64; 3]")]
    moment_a_m2: Vec3,
    /// The link that carries the magnet. The default is the root.
    link: Option<String>,
    /// The magnet's position in its link's frame, in m.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    position_m: Vec3,
}

impl Part for CoilKeys {
    fn defaults() -> Value {
        json!({"coils": [], "magnets": []})
    }

    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        if self.coils.len() + self.magnets.len() > MAX_COILS {
            let cause = format!("a body has at most {MAX_COILS} coils and magnets");
            return refuse("coils", cause);
        }
        for (index, coil) in self.coils.iter().enumerate() {
            coil.add_to(draft).at_key(&format!("coils.{index}"))?;
        }
        self.set_starting_currents(draft)?;
        for (index, magnet) in self.magnets.iter().enumerate() {
            magnet.add_to(draft).at_key(&format!("magnets.{index}"))?;
        }
        Ok(())
    }
}

impl CoilKeys {
    fn set_starting_currents(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let name = &draft.body.name;
        let start = &mut draft.body.start;
        let count = self.coils.len();
        let currents_a = self.coil_current_a.clone().unwrap_or(vec![0.0; count]);
        check::coil_currents(name, count, &currents_a).at_key("coil_current_a")?;
        start.coil_drive = currents_a.into_iter().map(CoilDrive::dc).collect();
        if let Some(specs) = &self.coil_drive {
            if self.coil_current_a.is_some() {
                return refuse("coil_drive", "give this or coil_current_a, not both");
            }
            start.coil_drive = specs.iter().map(DriveSpec::drive).collect();
            let has_circuits = draft.world.settings.emff.circuits;
            check::coil_drives(name, count, &start.coil_drive, has_circuits)
                .at_key("coil_drive")?;
        }
        Ok(())
    }
}

impl CoilSpec {
    fn add_to(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let max_winding_m = 0.5 * self.radius_m;
        let coil = Coil {
            centre_m: check::position("position_m", self.position_m)?,
            axis: direction("axis", self.axis)?,
            radius_m: length("radius_m", self.radius_m)?,
            turns: positive("turns", self.turns)?,
            winding_radius_m: between(
                "winding_radius_m",
                self.winding_radius_m,
                0.0,
                max_winding_m,
            )?,
        };
        let (link, coil) = on_rigid_link(coil, &self.link, draft)?;
        if let Some(tube_radius_m) = self.housing_radius_m {
            let shape = ring(coil.radius_m, tube_radius_m).at_key("housing_radius_m")?;
            // There is no one rotation from x to −x, but a ring looks the same from both sides.
            let rotation = Quat::rotation_between(&Vec3::x(), &coil.axis).unwrap_or_default();
            let housing = Collider::new(shape, Pose::from_parts(coil.centre_m.into(), rotation));
            draft.body.mechanism.links[link.0].colliders.push(housing);
        }
        draft.body.coils.push(MountedCoil {
            link,
            coil,
            max_current_a: optional("max_current_a", self.max_current_a, |key, amperes| {
                between(key, amperes, 1e-9, 1e6)
            })?,
            circuit: optional("circuit", self.circuit.as_ref(), |key, spec| {
                spec.circuit(&coil).at_key(key)
            })?,
        });
        Ok(())
    }
}

impl CircuitSpec {
    fn circuit(&self, coil: &Coil) -> Result<Circuit, KeyError> {
        let Some(inductance_h) = self.inductance_h.or(coil.self_inductance_h()) else {
            let cause = "give inductance_h, or the coil's winding_radius_m to derive it from";
            return refuse("", cause);
        };
        for &farads in &self.capacitors_f {
            between("capacitors_f", farads, 1e-15, 1e3)?;
        }
        Ok(Circuit {
            resistance_ohm: between("resistance_ohm", self.resistance_ohm, 1e-9, 1e9)?,
            inductance_h: between("inductance_h", inductance_h, 1e-12, 1e6)?,
            capacitors_f: self.capacitors_f.clone(),
            max_voltage_v: optional("max_voltage_v", self.max_voltage_v, positive)?,
        })
    }
}

impl DriveSpec {
    /// Returns the drive that these keys ask for. It is not checked yet.
    pub fn drive(&self) -> CoilDrive {
        CoilDrive {
            current_a: self.current_a,
            frequency_hz: self.frequency_hz,
            phase_rad: self.phase_rad,
            load_ohm: CoilDrive::load_from_input(self.load_ohm, self.current_a),
        }
    }
}

impl MagnetSpec {
    fn add_to(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        between("moment_a_m2", self.moment_a_m2.norm(), 1e-12, 1e12)?;
        let position_m = check::position("position_m", self.position_m)?;
        let magnet = Coil::from_magnet(position_m, self.moment_a_m2);
        let mounted = on_rigid_link(magnet, &self.link, draft)?;
        draft.body.magnets.push(mounted);
        Ok(())
    }
}

/// Carries a coil from the frame of a URDF link into that of the rigid link it was merged into.
fn on_rigid_link(
    coil: Coil,
    urdf_link: &Option<String>,
    draft: &BodyDraft,
) -> Result<(LinkId, Coil), KeyError> {
    let frame = &draft.body.frames[draft.frame_index(urdf_link)?];
    Ok((frame.link, coil.transformed(&frame.link_from_frame)))
}
