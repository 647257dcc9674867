//! What a body carries for docking: latches, the ports that they take, and gauges that read loads.

use crate::frame::Frame;
use crate::{BodyId, LinkId, MassProperties, Pose, Vec3, Wrench};
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fittings {
    pub ports: Vec<Port>,
    pub latches: Vec<Latch>,
    pub gauges: Vec<Gauge>,
}

/// A frame on a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    pub link: LinkId,
    pub link_from_frame: Pose,
    /// As [`super::Collider::part`].
    pub part: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Port {
    pub name: String,
    pub mount: Mount,
    /// It is taken by latches that fit the same.
    pub fits: String,
}

/// It is mated when a port's frame lies on its own. The port comes from its +x side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Latch {
    pub name: String,
    pub mount: Mount,
    pub fits: String,
    pub max_offset_m: f64,
    pub max_angle_rad: f64,
    pub max_speed_m_s: f64,
    /// A turn about x does not count toward the angle.
    pub any_roll: bool,
    /// It closes only while the two bodies touch.
    pub needs_touch: bool,
    pub magnet: Option<Magnet>,
    /// Of its hold.
    pub stiffness_n_m: f64,
    pub angular_stiffness_n_m_rad: f64,
    pub damping_ratio: f64,
    pub break_force_n: Option<f64>,
    pub break_torque_n_m: Option<f64>,
    pub starts_armed: bool,
    /// After a release it arms itself again this much later.
    pub rearm_s: Option<f64>,
    /// Its number, if it is a berth of a dock.
    pub berth: Option<u8>,
}

/// By the index of its body, and its own there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LatchId {
    pub body: BodyId,
    pub latch: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Magnet {
    /// Of all the poles, on a port that is mated.
    pub pull_n: f64,
    /// Beyond this gap there is no pull.
    pub range_m: f64,
    /// In the latch's frame. Each draws the same point of the port's, so that several also turn it.
    pub poles_m: Vec<Vec3>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gauge {
    pub name: String,
    /// It reads about this frame's origin, in its axes.
    pub mount: Mount,
    pub kind: GaugeKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GaugeKind {
    /// What contacts and latches put on these parts.
    Touch { parts: Range<usize> },
    /// What these parts put on the rest of the body. `links` lie wholly among them, and `welded` is what they have
    /// of the gauge's own link, if that is not all of it.
    Joint {
        parts: Range<usize>,
        links: Vec<LinkId>,
        welded: MassProperties,
    },
    /// What a port puts on this latch, by its hold and its magnet.
    Latch(usize),
}

impl Fittings {
    /// Whether it can be latched to another body.
    pub(crate) fn can_mate(&self) -> bool {
        !self.ports.is_empty() || !self.latches.is_empty()
    }

    pub(crate) fn mating_mounts(&self) -> impl Iterator<Item = &Mount> {
        self.ports
            .iter()
            .map(|own| &own.mount)
            .chain(self.latches.iter().map(|own| &own.mount))
    }
}

impl Mount {
    pub fn frame(&self, links: &[Frame]) -> Frame {
        links[self.link.0].carried(&self.link_from_frame)
    }
}

impl Latch {
    /// The gap within which it pulls or closes.
    pub fn reach_m(&self) -> f64 {
        let of_magnet = |own: &Magnet| {
            3.0 * own.range_m + 2.0 * own.poles_m.iter().map(Vec3::norm).fold(0.0, f64::max)
        };
        self.magnet
            .as_ref()
            .map_or(0.0, of_magnet)
            .max(self.max_offset_m)
    }

    pub(crate) fn angle_rad(&self, [own, port]: &[Frame; 2]) -> f64 {
        let cosine = if self.any_roll {
            own.axis(0).dot(&port.axis(0))
        } else {
            0.5 * (own.axes.dot(&port.axes) - 1.0)
        };
        cosine.clamp(-1.0, 1.0).acos()
    }
}

impl Magnet {
    /// On the port, about its origin. Each pole is a smooth well of potential, sunk behind the seat so that it pulls
    /// hardest there: the force is d·(1 − d²/R²)² at a distance d, which peaks at R/√5.
    pub(crate) fn pull(&self, [latch, port]: &[Frame; 2]) -> Wrench {
        let radius_m = self.range_m / (1.0 - 0.2_f64.sqrt());
        let sunk_m = radius_m - self.range_m;
        let stiffness = self.pull_n / (0.64 * sunk_m * self.poles_m.len() as f64);
        self.poles_m.iter().fold(Wrench::default(), |sum, &pole| {
            let toward = latch.point(pole - Vec3::x() * sunk_m) - port.point(pole);
            let fade = (1.0 - toward.norm_squared() / (radius_m * radius_m)).max(0.0);
            sum + Wrench::of_force(toward * (stiffness * fade * fade), port.axes * pole)
        })
    }
}
