//! Segments and arcs, and wires made of them.

use crate::Vec3;
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;

/// Samples round a circle. Between two, the depth in another shape has at most one peak that matters.
pub const NODES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Curve {
    Segment {
        from: Vec3,
        to: Vec3,
    },
    /// From `centre + arms[0]`, toward the second arm, which is square to it.
    Arc {
        centre: Vec3,
        arms: [Vec3; 2],
        angle_rad: f64,
    },
}

/// Curves that follow one another, with a radius.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wire {
    pub curves: Vec<Curve>,
    pub radius_m: f64,
    /// Of its middle line, from its origin.
    pub reach_m: f64,
}

impl Curve {
    /// `None` if the three lie on one line.
    pub fn arc_through(from: Vec3, via: Vec3, to: Vec3) -> Option<Self> {
        let (a, b) = (via - from, to - from);
        let across = a.cross(&b);
        let axis = across.try_normalize(1e-6 * a.norm() * b.norm())?;
        let centre = from
            + (b * a.norm_squared() - a * b.norm_squared()).cross(&across)
                / (2.0 * across.norm_squared());
        let arms = [from - centre, axis.cross(&(from - centre))];
        let angle_rad = (to - centre)
            .dot(&arms[1])
            .atan2((to - centre).dot(&arms[0]))
            .rem_euclid(TAU);
        Some(Self::Arc {
            centre,
            arms,
            angle_rad,
        })
    }

    pub(super) fn circle(height_m: f64, radius_m: f64) -> Self {
        Self::Arc {
            centre: Vec3::z() * height_m,
            arms: [Vec3::x() * radius_m, Vec3::y() * radius_m],
            angle_rad: TAU,
        }
    }

    pub(super) fn along_z(half_length_m: f64) -> Self {
        Self::Segment {
            from: Vec3::z() * -half_length_m,
            to: Vec3::z() * half_length_m,
        }
    }

    /// The point a share of the way along, and its rate with that share.
    pub fn at(&self, share: f64) -> (Vec3, Vec3) {
        match *self {
            Self::Segment { from, to } => (from + (to - from) * share, to - from),
            Self::Arc {
                centre,
                arms,
                angle_rad,
            } => {
                let (sine, cosine) = (share * angle_rad).sin_cos();
                (
                    centre + arms[0] * cosine + arms[1] * sine,
                    (arms[1] * cosine - arms[0] * sine) * angle_rad,
                )
            }
        }
    }

    pub(crate) fn length_m(&self) -> f64 {
        match self {
            Self::Segment { from, to } => (to - from).norm(),
            Self::Arc {
                arms, angle_rad, ..
            } => arms[0].norm() * angle_rad,
        }
    }

    /// Into how many it is cut, to be sampled or drawn.
    pub fn spans(&self) -> usize {
        match self {
            Self::Segment { .. } => 1,
            Self::Arc { angle_rad, .. } => {
                (angle_rad / TAU * NODES as f64 - 1e-9).ceil().max(1.0) as usize
            }
        }
    }

    pub(super) fn nearest(&self, point: Vec3) -> Vec3 {
        let share = match *self {
            Self::Segment { from, to } => {
                (point - from).dot(&(to - from)) / (to - from).norm_squared()
            }
            Self::Arc {
                centre,
                arms,
                angle_rad,
            } => {
                let bearing = (point - centre)
                    .dot(&arms[1])
                    .atan2((point - centre).dot(&arms[0]));
                // Within half a turn of its middle, so that the nearer end is taken.
                ((bearing - 0.5 * angle_rad + 0.5 * TAU).rem_euclid(TAU) - 0.5 * TAU) / angle_rad
                    + 0.5
            }
        };
        self.at(share.clamp(0.0, 1.0)).0
    }
}

impl Wire {
    pub fn new(curves: Vec<Curve>, radius_m: f64) -> Self {
        let reach = |curve: &Curve| {
            let samples = (0..=NODES).map(|node| curve.at(node as f64 / NODES as f64).0.norm());
            samples.fold(0.0, f64::max) + 0.5 * curve.length_m() / NODES as f64
        };
        Self {
            reach_m: curves.iter().map(reach).fold(0.0, f64::max),
            curves,
            radius_m,
        }
    }

    pub(super) fn nearest(&self, point: Vec3) -> Vec3 {
        let points = self.curves.iter().map(|curve| curve.nearest(point));
        points
            .min_by(|a, b| {
                (a - point)
                    .norm_squared()
                    .total_cmp(&(b - point).norm_squared())
            })
            .unwrap_or_default()
    }
}

pub(super) fn from_core(offset: Vec3, radius_m: f64) -> (f64, Vec3) {
    let length = offset.norm();
    (
        length - radius_m,
        if length > 0.0 {
            offset / length
        } else {
            Vec3::x()
        },
    )
}
