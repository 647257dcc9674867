//! Docking hardware: ports, and the latches that capture them.

use super::{BodyDraft, Part};
use crate::checks::{optional, refuse};
use indexmap::IndexMap;
use lodestone_input::{AtKey, KeyError};
use lodestone_model::check::{self, between, length, positive, read_entries};
use lodestone_physics::Vec3;
use lodestone_physics::contact::{DockingPort, Latch, LatchMagnet};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

/// The most ports of a body, the most latches, and the most poles of a latch's magnet.
const MAX_COUNT: usize = 100;

/// The ports and latches by which bodies dock.
#[derive(Deserialize, JsonSchema)]
pub struct DockingKeys {
    /// The ports that another body's latch can capture, by name.
    ports: IndexMap<String, PortSpec>,
    /// The latches that can capture another body's port, by name.
    latches: IndexMap<String, LatchSpec>,
}

/// A port, which a latch can capture.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PortSpec {
    /// The kind of port. Only a latch with the same word captures it.
    fits: String,
    /// The link that carries the port. The default is the root.
    link: Option<String>,
    /// The port's position in its link's frame, in m.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    position_m: Vec3,
    /// The port's orientation in its link's frame, as x, y, z, w. The default is no rotation.
    orientation: Option<[f64; 4]>,
}

/// A latch, which captures a port that comes from its +x side.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LatchSpec {
    /// The kind of port that the latch captures.
    fits: String,
    /// The link that carries the latch. The default is the root.
    link: Option<String>,
    /// The latch's position in its link's frame, in m.
    #[serde(default)]
    #[schemars(with = "[f64; 3]")]
    position_m: Vec3,
    /// The latch's orientation in its link's frame, as x, y, z, w. The default is no rotation.
    orientation: Option<[f64; 4]>,
    /// The latch closes when a port comes this near, in m.
    max_offset_m: f64,
    /// The latch misses a port that is misaligned by more than this, in rad.
    max_angle_rad: f64,
    /// The latch misses a port that is faster than this, in m/s.
    max_speed_m_s: f64,
    /// Whether a turn about x is left out of the misalignment.
    #[serde(default)]
    any_roll: bool,
    /// Whether the latch closes only while the two bodies touch.
    #[serde(default)]
    needs_touch: bool,
    /// A magnet that draws the port in.
    magnet: Option<LatchMagnetSpec>,
    /// The stiffness of the closed latch, in N/m. The default is 1e5.
    stiffness_n_m: Option<f64>,
    /// The angular stiffness of the closed latch, in N·m/rad. The default is 1e3.
    angular_stiffness_n_m_rad: Option<f64>,
    /// The damping ratio of the closed latch. The default is 0.5.
    damping_ratio: Option<f64>,
    /// The force, in N, beyond which the latch lets go. By default it never does.
    break_force_n: Option<f64>,
    /// The torque, in N·m, beyond which the latch lets go. By default it never does.
    break_torque_n_m: Option<f64>,
    /// Whether the latch is armed at the start. The default is true.
    armed: Option<bool>,
    /// The time after a release, in s, at which the latch arms itself again.
    rearm_s: Option<f64>,
    /// The number by which the dock action knows this latch as a berth.
    berth: Option<u8>,
}

/// The magnet of a latch.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LatchMagnetSpec {
    /// The pull on a port that is mated, in N.
    pull_n: f64,
    /// The gap, in m, beyond which there is no pull.
    range_m: f64,
    /// The poles in the latch's frame, in m. Several poles also turn the port. The default is one
    /// pole at the origin.
    #[schemars(with = "Option<Vec<[f64; 3]>>")]
    poles_m: Option<Vec<Vec3>>,
}

impl Part for DockingKeys {
    fn defaults() -> Value {
        json!({"ports": {}, "latches": {}})
    }

    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let latches = read_entries(
            "latches",
            &self.latches,
            "a body",
            MAX_COUNT,
            |name, spec| spec.latch(name, draft),
        )?;
        let ports = read_entries("ports", &self.ports, "a body", MAX_COUNT, |name, spec| {
            spec.port(name, draft)
        })?;
        draft.body.mechanism.docking.latches = latches;
        draft.body.mechanism.docking.ports = ports;
        Ok(())
    }
}

impl PortSpec {
    fn port(&self, name: &str, draft: &BodyDraft) -> Result<DockingPort, KeyError> {
        let frame = draft.frame_index(&self.link)?;
        Ok(DockingPort {
            name: name.into(),
            mount: draft.mount(frame, self.position_m, self.orientation)?,
            fits: self.fits.clone(),
        })
    }
}

impl LatchSpec {
    fn latch(&self, name: &str, draft: &BodyDraft) -> Result<Latch, KeyError> {
        let frame = draft.frame_index(&self.link)?;
        let linear = self.stiffness_n_m.unwrap_or(1e5);
        let angular = self.angular_stiffness_n_m_rad.unwrap_or(1e3);
        let damping_ratio = self.damping_ratio.unwrap_or(0.5);
        Ok(Latch {
            name: name.into(),
            mount: draft.mount(frame, self.position_m, self.orientation)?,
            fits: self.fits.clone(),
            max_offset_m: length("max_offset_m", self.max_offset_m)?,
            max_angle_rad: between("max_angle_rad", self.max_angle_rad, 1e-6, 3.15)?,
            max_speed_m_s: positive("max_speed_m_s", self.max_speed_m_s)?,
            any_roll: self.any_roll,
            needs_touch: self.needs_touch,
            magnet: optional("magnet", self.magnet.as_ref(), |key, spec| {
                spec.magnet().at_key(key)
            })?,
            stiffness_n_m: between("stiffness_n_m", linear, 1e-3, 1e12)?,
            angular_stiffness_n_m_rad: between("angular_stiffness_n_m_rad", angular, 1e-3, 1e12)?,
            damping_ratio: between("damping_ratio", damping_ratio, 0.0, 100.0)?,
            break_force_n: optional("break_force_n", self.break_force_n, positive)?,
            break_torque_n_m: optional("break_torque_n_m", self.break_torque_n_m, positive)?,
            starts_armed: self.armed.unwrap_or(true),
            rearm_s: optional("rearm_s", self.rearm_s, check::time)?,
            berth: self.berth,
        })
    }
}

impl LatchMagnetSpec {
    fn magnet(&self) -> Result<LatchMagnet, KeyError> {
        let poles_m = self.poles_m.clone().unwrap_or(vec![Vec3::zeros()]);
        if !(1..=MAX_COUNT).contains(&poles_m.len()) {
            let cause = format!("a magnet has from 1 to {MAX_COUNT} poles");
            return refuse("poles_m", cause);
        }
        for &pole in &poles_m {
            check::position("poles_m", pole)?;
        }
        Ok(LatchMagnet {
            pull_n: between("pull_n", self.pull_n, 0.0, 1e9)?,
            range_m: length("range_m", self.range_m)?,
            poles_m,
        })
    }
}
