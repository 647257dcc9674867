//! How the points at which two shapes touch share one material's force.
//!
//! A face touches with the material's figures however many points stand for it, and so does a corner. So a point's share
//! falls as others come level with it, whether they touch yet or not.

use super::{ContactPoint, Material};
use crate::{Vec3, Wrench};

/// One less the cosine of 30°. Points whose normals lie further apart are separate contacts, and share nothing.
const SEPARATE: f64 = 0.134;

/// A point that touches, or nearly does.
#[derive(Clone, Copy, Debug)]
struct Level {
    /// Its share is its weight, before the others are counted.
    point: ContactPoint,
    /// Of that weight, with its own depth; and of the common depth, with its own.
    weight_slope: f64,
    common_slope: f64,
    /// The weights of the points like it, its own included. Zero unless it touches.
    crowd: f64,
}

#[derive(Clone, Debug)]
pub struct Sharing(Vec<Level>);

fn fade(share: f64) -> f64 {
    (1.0 - (share * share).min(1.0)).powi(2)
}

fn likeness(a: &ContactPoint, b: &ContactPoint) -> f64 {
    fade((1.0 - a.normal.dot(&b.normal)) / SEPARATE)
}

impl Sharing {
    pub fn with_room(points: usize) -> Self {
        Self(Vec::with_capacity(points))
    }

    /// Leaves those that touch, each with its share. Points count as level within `level_m` of the common depth.
    pub fn share_out(&mut self, points: &mut Vec<ContactPoint>, level_m: f64) {
        self.0.clear();
        // It stands for the greatest depth, but passes smoothly from one point to another.
        let moment = |power: i32| {
            points
                .iter()
                .map(|own| own.share * own.depth_m.max(0.0).powi(power))
                .sum::<f64>()
        };
        let (total, common_m) = (moment(4), moment(5) / moment(4));
        for &point in points.iter().filter(|_| total > 0.0) {
            let (short, depth_m) = (
                (common_m - point.depth_m).max(0.0) / level_m,
                point.depth_m.max(0.0),
            );
            self.0
                .extend((point.share > 0.0 && short < 1.0).then_some(Level {
                    point: ContactPoint {
                        share: point.share * fade(short),
                        ..point
                    },
                    weight_slope: point.share * 4.0 * short * (1.0 - short * short) / level_m,
                    common_slope: point.share * depth_m.powi(3) * (5.0 * depth_m - 4.0 * common_m)
                        / total,
                    crowd: 0.0,
                }));
        }
        points.clear();
        for index in 0..self.0.len() {
            let point = self.0[index].point;
            if point.depth_m > 0.0 {
                self.0[index].crowd = self
                    .0
                    .iter()
                    .map(|other| other.point.share * likeness(&point, &other.point))
                    .sum();
                points.push(ContactPoint {
                    share: point.share / self.0[index].crowd.max(1.0),
                    ..point
                });
            }
        }
    }

    /// The energy in the contact is each point's share of its spring's. Shares change as the shapes tilt, so the springs'
    /// own forces are not all of that energy's slope, and a rocking face would gain some. This is the rest, on the second
    /// shape and about `pivot`: nearly a pure torque, as small beside theirs as the depth is beside the level.
    pub fn rocking_load(&self, material: &Material, pivot: Vec3) -> Option<Wrench> {
        if self.0.iter().all(|own| own.weight_slope == 0.0) {
            return None;
        }
        let along = |own: &Level, force_n: f64| {
            Wrench::of_force(own.point.normal * force_n, own.point.position - pivot)
        };
        let (mut load, mut total_n) = (Wrench::default(), 0.0);
        for touching in self.0.iter().filter(|own| own.crowd > 0.0) {
            let per_weight_j = material.stored_j(touching.point.depth_m) / touching.crowd.max(1.0);
            let crowding = if touching.crowd > 1.0 {
                touching.point.share / touching.crowd
            } else {
                0.0
            };
            for other in self.0.iter().filter(|own| own.weight_slope > 0.0) {
                let own_part = f64::from(u8::from(std::ptr::eq(touching, other)));
                let force_n = per_weight_j
                    * other.weight_slope
                    * (own_part - crowding * likeness(&touching.point, &other.point));
                (load, total_n) = (load + along(other, force_n), total_n + force_n);
            }
        }
        Some(self.0.iter().fold(load, |sum, own| {
            sum + along(own, -total_n * own.common_slope)
        }))
    }
}
