//! Coils and their circuits, magnets, the magnetometer and the battery.

use super::hardware::MountSpec;
use super::shapes::ring;
use lodestone_input::{Fault, Under};
use lodestone_model::check::{between, direction, length, positive};
use lodestone_model::{Battery, Frame, Magnetometer, MountedCoil, check, find_frame};
use lodestone_physics::contact::Collider;
use lodestone_physics::magnetics::circuit::Circuit;
use lodestone_physics::magnetics::{Coil, Drive};
use lodestone_physics::{LinkId, Pose, Quat, Vec3};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CoilSpec {
    radius_m: f64,
    turns: f64,
    /// A URDF link; the root if left out.
    link: Option<String>,
    #[serde(default)]
    position_m: Vec3,
    #[serde(default = "Vec3::x")]
    axis: Vec3,
    /// Gives the coil a solid tube.
    housing_radius_m: Option<f64>,
    #[serde(default)]
    winding_radius_m: f64,
    max_current_a: Option<f64>,
    circuit: Option<CircuitSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CircuitSpec {
    resistance_ohm: f64,
    inductance_h: Option<f64>,
    #[serde(default)]
    capacitors_f: Vec<f64>,
    max_voltage_v: Option<f64>,
}

/// What one coil is to carry, as users write it.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DriveSpec {
    current_a: f64,
    frequency_hz: f64,
    phase_rad: f64,
    /// The coil is not driven but feeds this load. Zero is a short circuit.
    load_ohm: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MagnetSpec {
    moment_a_m2: Vec3,
    link: Option<String>,
    #[serde(default)]
    position_m: Vec3,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MagnetometerSpec {
    #[serde(default)]
    position_m: Vec3,
    orientation: Option<[f64; 4]>,
    #[serde(default)]
    noise_t: f64,
}

/// In the frame of the link that the named one is part of.
fn on_link(coil: Coil, name: Option<&String>, frames: &[Frame]) -> Result<(LinkId, Coil), Fault> {
    let frame = name
        .map(|name| find_frame(frames, name).map(|index| &frames[index]))
        .transpose()
        .under("link")?;
    let (link, link_from_frame) = frame.map_or((LinkId::ROOT, Pose::identity()), |own| {
        (own.link, own.link_from_frame)
    });
    Ok((link, coil.transformed(&link_from_frame)))
}

impl CoilSpec {
    pub fn mount(&self, frames: &[Frame]) -> Result<(MountedCoil, Option<Collider>), Fault> {
        let coil = Coil {
            centre_m: check::position("position_m", self.position_m)?,
            axis: direction("axis", self.axis)?,
            radius_m: length("radius_m", self.radius_m)?,
            turns: positive("turns", self.turns)?,
            winding_radius_m: between(
                "winding_radius_m",
                self.winding_radius_m,
                0.0,
                0.5 * self.radius_m,
            )?,
        };
        let (link, coil) = on_link(coil, self.link.as_ref(), frames)?;
        // There is no one rotation from x to −x, but a ring looks the same from both sides.
        let rotation = Quat::rotation_between(&Vec3::x(), &coil.axis).unwrap_or_default();
        let link_from_shape = Pose::from_parts(coil.centre_m.into(), rotation);
        let housing = self
            .housing_radius_m
            .map(|tube| ring(coil.radius_m, tube))
            .transpose()
            .under("housing_radius_m")?;
        let mounted = MountedCoil {
            link,
            coil,
            max_current_a: self
                .max_current_a
                .map(|most| between("max_current_a", most, 1e-9, 1e6))
                .transpose()?,
            circuit: self
                .circuit
                .as_ref()
                .map(|own| own.circuit(&coil))
                .transpose()
                .under("circuit")?,
        };
        Ok((
            mounted,
            housing.map(|shape| Collider::new(shape, link_from_shape)),
        ))
    }
}

impl CircuitSpec {
    fn circuit(&self, coil: &Coil) -> Result<Circuit, Fault> {
        let henries = self.inductance_h.or(coil.self_inductance_h());
        let henries = henries.ok_or_else(|| {
            Fault::new(
                "",
                "give inductance_h, or the coil's winding_radius_m to derive it from",
            )
        })?;
        Ok(Circuit {
            resistance_ohm: between("resistance_ohm", self.resistance_ohm, 1e-9, 1e9)?,
            inductance_h: between("inductance_h", henries, 1e-12, 1e6)?,
            capacitors_f: self
                .capacitors_f
                .iter()
                .map(|farads| between("capacitors_f", *farads, 1e-15, 1e3))
                .collect::<Result<_, _>>()?,
            max_voltage_v: self
                .max_voltage_v
                .map(|most| positive("max_voltage_v", most))
                .transpose()?,
        })
    }
}

impl DriveSpec {
    pub fn drives(specs: &[Self]) -> Vec<Drive> {
        let drive = |&Self {
                         current_a,
                         frequency_hz,
                         phase_rad,
                         load_ohm,
                     }: &Self| Drive {
            current_a,
            frequency_hz,
            phase_rad,
            load_ohm: Drive::load_from_input(load_ohm, current_a),
        };
        specs.iter().map(drive).collect()
    }
}

impl MagnetSpec {
    pub fn mount(&self, frames: &[Frame]) -> Result<(LinkId, Coil), Fault> {
        between("moment_a_m2", self.moment_a_m2.norm(), 1e-12, 1e12)?;
        on_link(
            Coil::of_magnet(
                check::position("position_m", self.position_m)?,
                self.moment_a_m2,
            ),
            self.link.as_ref(),
            frames,
        )
    }
}

impl MagnetometerSpec {
    pub fn mount(&self) -> Result<Magnetometer, Fault> {
        let root_from_sensor = MountSpec {
            position_m: self.position_m,
            orientation: self.orientation,
        }
        .pose()?;
        Ok(Magnetometer {
            root_from_sensor,
            noise_t: between("noise_t", self.noise_t, 0.0, 1.0)?,
        })
    }
}

/// For a body with those coils.
pub fn checked_battery(battery: Battery, coils: &[CoilSpec]) -> Result<Battery, Fault> {
    if coils.is_empty() {
        return Err(Fault::new(
            "",
            "only coils draw on a battery or charge it, and this body has none",
        ));
    }
    if let Some(index) = coils.iter().position(|coil| coil.circuit.is_none()) {
        return Err(Fault::new(
            "",
            format!(
                "coil {index} needs its `circuit`, whose resistance says how fast it drains the battery"
            ),
        ));
    }
    between(
        "charge_j",
        battery.charge_j,
        0.0,
        positive("capacity_j", battery.capacity_j)?,
    )
    .map(|_| battery)
}
