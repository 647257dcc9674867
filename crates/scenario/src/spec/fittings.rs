//! The keys `ports`, `latches` and `load_sensors`.

use indexmap::IndexMap;
use lodestone_files::urdf::Urdf;
use lodestone_input::{Fault, Under, unknown};
use lodestone_model::check::{between, each, length, positive};
use lodestone_model::{Frame, check, find_frame};
use lodestone_physics::contact::{Fittings, Gauge, GaugeKind, Latch, Magnet, Mount, Port};
use lodestone_physics::{LinkId, MassProperties, Mechanism, Vec3};
use serde::Deserialize;

/// Of each kind, on one body; and of a magnet's poles.
const MAX_FITTINGS: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PortSpec {
    fits: String,
    link: Option<String>,
    #[serde(default)]
    position_m: Vec3,
    orientation: Option<[f64; 4]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LatchSpec {
    fits: String,
    link: Option<String>,
    #[serde(default)]
    position_m: Vec3,
    orientation: Option<[f64; 4]>,
    max_offset_m: f64,
    max_angle_rad: f64,
    max_speed_m_s: f64,
    #[serde(default)]
    any_roll: bool,
    #[serde(default)]
    needs_touch: bool,
    magnet: Option<MagnetSpec>,
    stiffness_n_m: Option<f64>,
    angular_stiffness_n_m_rad: Option<f64>,
    damping_ratio: Option<f64>,
    break_force_n: Option<f64>,
    break_torque_n_m: Option<f64>,
    armed: Option<bool>,
    rearm_s: Option<f64>,
    berth: Option<u8>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MagnetSpec {
    pull_n: f64,
    range_m: f64,
    poles_m: Option<Vec<Vec3>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SensorSpec {
    link: Option<String>,
    joint: Option<String>,
    latch: Option<String>,
    #[serde(default)]
    position_m: Vec3,
    orientation: Option<[f64; 4]>,
}

/// A body's links, as its model gives them and as they were merged.
pub struct Chassis<'a> {
    pub urdf: &'a Urdf,
    pub frames: &'a [Frame],
    pub mechanism: &'a Mechanism,
}

impl Chassis<'_> {
    pub fn fittings(
        &self,
        ports: &IndexMap<String, PortSpec>,
        latches: &IndexMap<String, LatchSpec>,
        sensors: &IndexMap<String, SensorSpec>,
    ) -> Result<Fittings, Fault> {
        let most = ("a body", MAX_FITTINGS);
        let port = |name: &str, own: &PortSpec| {
            let mount = self.mount(
                self.part(own.link.as_ref())?,
                own.position_m,
                own.orientation,
            )?;
            Ok(Port {
                name: name.into(),
                mount,
                fits: own.fits.clone(),
            })
        };
        let latches = each("latches", latches, most, |name, spec| {
            self.latch(name, spec)
        })?;
        let gauges = each("load_sensors", sensors, most, |name, spec| {
            self.gauge(name, spec, &latches)
        })?;
        Ok(Fittings {
            ports: each("ports", ports, most, port)?,
            latches,
            gauges,
        })
    }

    fn part(&self, link: Option<&String>) -> Result<usize, Fault> {
        link.map_or(Ok(0), |name| find_frame(self.frames, name))
            .under("link")
    }

    fn mount(
        &self,
        part: usize,
        position_m: Vec3,
        orientation: Option<[f64; 4]>,
    ) -> Result<Mount, Fault> {
        let Frame {
            link,
            link_from_frame,
            ..
        } = self.frames[part];
        Ok(Mount {
            link,
            link_from_frame: link_from_frame * check::pose(position_m, orientation)?,
            part,
        })
    }

    fn latch(&self, name: &str, own: &LatchSpec) -> Result<Latch, Fault> {
        let limit =
            |key: &str, given: Option<f64>| given.map(|value| positive(key, value)).transpose();
        let rate = |key: &str, given: Option<f64>, usual: f64| {
            between(key, given.unwrap_or(usual), 1e-3, 1e12)
        };
        Ok(Latch {
            name: name.into(),
            mount: self.mount(
                self.part(own.link.as_ref())?,
                own.position_m,
                own.orientation,
            )?,
            fits: own.fits.clone(),
            max_offset_m: length("max_offset_m", own.max_offset_m)?,
            max_angle_rad: between("max_angle_rad", own.max_angle_rad, 1e-6, 3.15)?,
            max_speed_m_s: positive("max_speed_m_s", own.max_speed_m_s)?,
            any_roll: own.any_roll,
            needs_touch: own.needs_touch,
            magnet: own
                .magnet
                .as_ref()
                .map(MagnetSpec::magnet)
                .transpose()
                .under("magnet")?,
            stiffness_n_m: rate("stiffness_n_m", own.stiffness_n_m, 1e5)?,
            angular_stiffness_n_m_rad: rate(
                "angular_stiffness_n_m_rad",
                own.angular_stiffness_n_m_rad,
                1e3,
            )?,
            damping_ratio: between(
                "damping_ratio",
                own.damping_ratio.unwrap_or(0.5),
                0.0,
                100.0,
            )?,
            break_force_n: limit("break_force_n", own.break_force_n)?,
            break_torque_n_m: limit("break_torque_n_m", own.break_torque_n_m)?,
            starts_armed: own.armed.unwrap_or(true),
            rearm_s: own
                .rearm_s
                .map(|seconds| check::time("rearm_s", seconds))
                .transpose()?,
            berth: own.berth,
        })
    }

    fn gauge(&self, name: &str, own: &SensorSpec, latches: &[Latch]) -> Result<Gauge, Fault> {
        check::name_in_topic(name, "a sensor: it becomes part of a topic's name").under("")?;
        let (mount, kind) = match (&own.link, &own.joint, &own.latch) {
            (link, None, None) => {
                let part = self.part(link.as_ref())?;
                (
                    self.mount(part, own.position_m, own.orientation)?,
                    GaugeKind::Touch {
                        parts: self.urdf.branch(part),
                    },
                )
            }
            (None, Some(joint), None) => {
                let names = || {
                    self.urdf
                        .links
                        .iter()
                        .map(|link| link.joint.as_ref().map_or("", |own| &own.as_written.name))
                };
                let part = names()
                    .position(|own| own == joint)
                    .filter(|part| *part > 0);
                let part = part
                    .ok_or_else(|| unknown("joint", joint, names().skip(1)))
                    .under("joint")?;
                (
                    self.mount(part, own.position_m, own.orientation)?,
                    self.beyond(part).under("joint")?,
                )
            }
            (None, None, Some(latch)) => {
                let names = || latches.iter().map(|own| own.name.as_str());
                let index = names()
                    .position(|own| own == latch)
                    .ok_or_else(|| unknown("latch", latch, names()))
                    .under("latch")?;
                let link_from_frame = latches[index].mount.link_from_frame
                    * check::pose(own.position_m, own.orientation)?;
                (
                    Mount {
                        link_from_frame,
                        ..latches[index].mount
                    },
                    GaugeKind::Latch(index),
                )
            }
            _ => return Err(Fault::new("", "give at most one of link, joint and latch")),
        };
        Ok(Gauge {
            name: name.into(),
            mount,
            kind,
        })
    }

    /// For the joint that carries this part.
    fn beyond(&self, part: usize) -> Result<GaugeKind, String> {
        let (parts, base, linkage) = (
            self.urdf.branch(part),
            self.frames[part].link,
            &self.mechanism.linkage,
        );
        let is_welded = self.frames[..part].iter().any(|frame| frame.link == base);
        let mut links: Vec<LinkId> = Vec::new();
        for link in (1..self.mechanism.links.len())
            .map(LinkId)
            .filter(|link| !is_welded || *link != base)
        {
            if self.frames[parts.clone()]
                .iter()
                .any(|frame| frame.link == link)
                || links.contains(&linkage.joints[link.0 - 1].parent)
            {
                links.push(link);
            }
        }
        let on_base = parts
            .clone()
            .filter(|&own| is_welded && self.frames[own].link == base);
        let masses = on_base.map(|own| {
            self.urdf.links[own]
                .mass
                .transformed(&self.frames[own].link_from_frame)
        });
        let welded = masses.fold(MassProperties::default(), |sum, own| sum.joined(&own));
        if linkage
            .tyres
            .iter()
            .any(|tyre| links.contains(&tyre.hub.link))
        {
            return Err(
                "a tyre lies beyond this joint, and a sensor does not take in the road's load"
                    .into(),
            );
        }
        Ok(GaugeKind::Joint {
            parts,
            links,
            welded,
        })
    }
}

impl MagnetSpec {
    fn magnet(&self) -> Result<Magnet, Fault> {
        let poles_m = self.poles_m.clone().unwrap_or_else(|| vec![Vec3::zeros()]);
        if !(1..=MAX_FITTINGS).contains(&poles_m.len()) {
            return Err(Fault::new(
                "poles_m",
                format!("a magnet has from 1 to {MAX_FITTINGS} poles"),
            ));
        }
        poles_m
            .iter()
            .try_for_each(|pole| check::position("poles_m", *pole).map(drop))?;
        Ok(Magnet {
            pull_n: between("pull_n", self.pull_n, 0.0, 1e9)?,
            range_m: length("range_m", self.range_m)?,
            poles_m,
        })
    }
}
