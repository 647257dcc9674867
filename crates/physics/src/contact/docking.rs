//! The hardware that a body carries for docking: latches, the ports that they capture, and load
//! sensors.

use crate::frame::MovingFrame;
use crate::{BodyId, LinkId, MassProperties, Pose, Vec3, Wrench};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The ports, latches and load sensors of one body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DockingHardware {
    /// The ports, which other bodies' latches may capture.
    pub ports: Vec<DockingPort>,
    /// The latches, which may capture other bodies' ports.
    pub latches: Vec<Latch>,
    /// The load sensors.
    pub load_sensors: Vec<LoadSensor>,
}

/// A frame that is fixed on a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    /// The link that carries the frame.
    pub link: LinkId,
    /// The pose of the frame in the link's frame.
    pub link_from_frame: Pose,
    /// The index of the model's link that the frame came with, as in [`super::Collider::part`].
    pub part: usize,
}

/// The passive half of a docking interface, which a latch captures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DockingPort {
    /// The name of the port on its body.
    pub name: String,
    /// The frame of the port.
    pub mount: Mount,
    /// The kind of interface. Only a latch of the same kind captures the port.
    pub fits: String,
}

/// The active half of a docking interface. It is mated when a port's frame lies on its frame. The
/// port comes from its +x side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Latch {
    /// The name of the latch on its body.
    pub name: String,
    /// The frame of the latch.
    pub mount: Mount,
    /// The kind of interface. The latch captures only ports of the same kind.
    pub fits: String,
    /// The greatest distance between the two frames at which the latch closes.
    pub max_offset_m: f64,
    /// The greatest angle between the two frames at which the latch closes.
    pub max_angle_rad: f64,
    /// The greatest relative speed at which the latch closes.
    pub max_speed_m_s: f64,
    /// Whether a rotation about x is left out of the angle between the frames.
    pub any_roll: bool,
    /// Whether the latch closes only while the two bodies touch.
    pub needs_touch: bool,
    /// The magnet that draws a port in, if the latch has one.
    pub magnet: Option<LatchMagnet>,
    /// The stiffness of the spring with which the closed latch holds the port.
    pub stiffness_n_m: f64,
    /// The stiffness of that spring against rotation.
    pub angular_stiffness_n_m_rad: f64,
    /// The damping of the closed latch, as a fraction of critical damping.
    pub damping_ratio: f64,
    /// The force at which the latch breaks open, if there is one.
    pub break_force_n: Option<f64>,
    /// The torque at which the latch breaks open, if there is one.
    pub break_torque_n_m: Option<f64>,
    /// Whether the latch is ready to capture when the run starts.
    pub starts_armed: bool,
    /// How long after a release the latch arms itself again, if it does.
    pub rearm_s: Option<f64>,
    /// The number of the berth, if the latch is a berth of a dock.
    pub berth: Option<u8>,
}

/// Identifies one latch in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LatchId {
    /// The body that carries the latch.
    pub body: BodyId,
    /// The index of the latch among those of its body.
    pub latch: usize,
}

/// The magnet of a latch, which draws a port toward the mated pose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LatchMagnet {
    /// The total pull of all the poles on a port that is mated.
    pub pull_n: f64,
    /// The gap beyond which there is no pull.
    pub range_m: f64,
    /// The positions of the poles in the latch's frame. Each draws the same point of the port's
    /// frame, so that several poles also align the port.
    pub poles_m: Vec<Vec3>,
}

/// A six-axis sensor of force and torque.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoadSensor {
    /// The name of the sensor on its body.
    pub name: String,
    /// The sensor's frame. It reads about this frame's origin, in its axes.
    pub mount: Mount,
    /// Which load the sensor reads.
    pub kind: LoadSensorKind,
}

/// Which load a load sensor reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LoadSensorKind {
    /// The load that contacts and latches put on some parts of the body.
    Touch {
        /// The parts that are sensed, numbered as in [`Mount::part`].
        parts: Range<usize>,
    },
    /// The load that some parts of the body put on the rest of it.
    Joint {
        /// The parts beyond the sensor, numbered as in [`Mount::part`].
        parts: Range<usize>,
        /// The links that lie wholly among those parts.
        links: Vec<LinkId>,
        /// The mass that those parts have of the sensor's own link, if that is not all of it.
        welded: MassProperties,
    },
    /// The load that a port puts on the latch with this index, by its spring and its magnet.
    Latch(usize),
}

impl DockingHardware {
    /// Returns whether the body can be latched to another.
    pub(crate) fn can_mate(&self) -> bool {
        !self.ports.is_empty() || !self.latches.is_empty()
    }

    /// Returns the mounts of the ports, and then those of the latches.
    pub(crate) fn mating_mounts(&self) -> impl Iterator<Item = &Mount> {
        let ports = self.ports.iter().map(|port| &port.mount);
        ports.chain(self.latches.iter().map(|latch| &latch.mount))
    }
}

impl Mount {
    /// Returns the mount's frame in the world, given the frames of its body's links.
    pub fn frame(&self, links: &[MovingFrame]) -> MovingFrame {
        links[self.link.0].attached_frame(&self.link_from_frame)
    }
}

impl Latch {
    /// Returns the gap within which the latch pulls or closes.
    pub fn reach_m(&self) -> f64 {
        let Some(magnet) = &self.magnet else {
            return self.max_offset_m.max(0.0);
        };
        let pole_radius_m = magnet.poles_m.iter().map(Vec3::norm).fold(0.0, f64::max);
        (3.0 * magnet.range_m + 2.0 * pole_radius_m).max(self.max_offset_m)
    }

    /// Returns the angle between the frames of the latch and a port.
    pub(crate) fn angle_rad(&self, [latch, port]: &[MovingFrame; 2]) -> f64 {
        let cosine = if self.any_roll {
            latch.axis(0).dot(&port.axis(0))
        } else {
            0.5 * (latch.axes.dot(&port.axes) - 1.0)
        };
        cosine.clamp(-1.0, 1.0).acos()
    }
}

impl LatchMagnet {
    /// Returns the magnet's wrench on a port, about the port's origin.
    ///
    /// Each pole is a smooth potential well of radius R. Its force at a distance d goes as d·(1 −
    /// d²/R²)², which peaks at R/√5. The well is set back that far behind the seat, so that it
    /// pulls hardest on a mated port.
    pub(crate) fn pull(&self, [latch, port]: &[MovingFrame; 2]) -> Wrench {
        let well_radius_m = self.range_m / (1.0 - 0.2_f64.sqrt());
        let setback_m = well_radius_m - self.range_m;
        let stiffness = self.pull_n / (0.64 * setback_m * self.poles_m.len() as f64);
        let mut wrench = Wrench::default();
        for &pole in &self.poles_m {
            let toward = latch.point(pole - Vec3::x() * setback_m) - port.point(pole);
            let fade = (1.0 - toward.norm_squared() / (well_radius_m * well_radius_m)).max(0.0);
            wrench += Wrench::from_force(toward * (stiffness * fade * fade), port.axes * pole);
        }
        wrench
    }
}
