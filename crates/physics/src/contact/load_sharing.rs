//! How the points at which two shapes touch share one material's force.
//!
//! A face touches with the material's stiffness however many points stand for it, and so does a
//! corner. So a point's share falls as others come level with it, whether they touch yet or not.

use super::{ContactPoint, Material};
use crate::{Vec3, Wrench};

/// One minus the cosine of 30°. Points whose normals lie further apart are separate contacts, and
/// share nothing.
const SEPARATE_NORMALS: f64 = 0.134;

/// A point inside the sharing band: one that touches, or nearly does.
#[derive(Clone, Copy, Debug)]
struct WeightedPoint {
    /// The point, whose `share` is its weight before the other points are counted.
    point: ContactPoint,
    /// The derivative of that weight with respect to the point's depth.
    weight_derivative: f64,
    /// The derivative of the common depth with respect to the point's depth.
    common_depth_derivative: f64,
    /// The sum of the weights of the points with a like normal, this one included. It is zero
    /// unless this point touches.
    total_weight: f64,
}

/// The weights of a manifold's points, kept so that the rocking load can be found from them.
#[derive(Clone, Debug)]
pub struct LoadSharing {
    weighted: Vec<WeightedPoint>,
}

/// Falls smoothly from 1 at zero to 0 at one and beyond.
fn fade(x: f64) -> f64 {
    (1.0 - (x * x).min(1.0)).powi(2)
}

/// Returns 1 for points with the same normal, falling to 0 for separate contacts.
fn normal_similarity(a: &ContactPoint, b: &ContactPoint) -> f64 {
    fade((1.0 - a.normal.dot(&b.normal)) / SEPARATE_NORMALS)
}

impl LoadSharing {
    /// Allocates for this many points.
    pub fn with_capacity(points: usize) -> Self {
        Self {
            weighted: Vec::with_capacity(points),
        }
    }

    /// Leaves in `points` those that touch, each with its share of the force. Points within
    /// `band_m` of the common depth take part in the sharing.
    pub fn assign_shares(&mut self, points: &mut Vec<ContactPoint>, band_m: f64) {
        self.weigh(points, band_m);
        points.clear();
        for index in 0..self.weighted.len() {
            let point = self.weighted[index].point;
            if point.depth_m > 0.0 {
                let others = self.weighted.iter().map(|other| &other.point);
                let total_weight: f64 = others
                    .map(|other| other.share * normal_similarity(&point, other))
                    .sum();
                self.weighted[index].total_weight = total_weight;
                points.push(point.with_share(point.share / total_weight.max(1.0)));
            }
        }
    }

    /// Weighs each point by how far it falls short of the common depth. That depth stands for the
    /// greatest one, but passes smoothly from one point to another.
    fn weigh(&mut self, points: &[ContactPoint], band_m: f64) {
        self.weighted.clear();
        let moment = |power: i32| {
            let term = |point: &ContactPoint| point.share * point.depth_m.max(0.0).powi(power);
            points.iter().map(term).sum::<f64>()
        };
        let fourth_moment = moment(4);
        let common_m = moment(5) / fourth_moment;
        for point in points {
            let shortfall = (common_m - point.depth_m).max(0.0) / band_m;
            if fourth_moment > 0.0 && point.share > 0.0 && shortfall < 1.0 {
                let weight = point.share;
                let depth_m = point.depth_m.max(0.0);
                let common_change = weight * depth_m.powi(3) * (5.0 * depth_m - 4.0 * common_m);
                let weight_change = weight * 4.0 * shortfall * (1.0 - shortfall * shortfall);
                self.weighted.push(WeightedPoint {
                    point: point.with_share(weight * fade(shortfall)),
                    weight_derivative: weight_change / band_m,
                    common_depth_derivative: common_change / fourth_moment,
                    total_weight: 0.0,
                });
            }
        }
    }

    /// Returns the wrench that keeps a rocking face from gaining energy, on the second shape and
    /// about `pivot`. Returns `None` if no share depends on a depth.
    ///
    /// The energy in the contact is the sum of each point's share of its spring's energy. Shares
    /// change as the shapes tilt, so the springs' forces are not all of that energy's gradient.
    /// This wrench is the rest. It is nearly a pure torque, as small beside the springs' as the
    /// depth is beside the sharing band.
    pub fn rocking_load(&self, material: &Material, pivot: Vec3) -> Option<Wrench> {
        let weighted = &self.weighted;
        if weighted.iter().all(|point| point.weight_derivative == 0.0) {
            return None;
        }
        let along_normal = |point: &ContactPoint, force_n: f64| {
            Wrench::from_force(point.normal * force_n, point.position - pivot)
        };
        let mut load = Wrench::default();
        let mut total_n = 0.0;
        for touching in weighted.iter().filter(|point| point.total_weight > 0.0) {
            let total_weight = touching.total_weight;
            let per_weight_j =
                material.stored_energy_j(touching.point.depth_m) / total_weight.max(1.0);
            let dilution = if total_weight > 1.0 {
                touching.point.share / total_weight
            } else {
                0.0
            };
            for other in weighted
                .iter()
                .filter(|point| point.weight_derivative > 0.0)
            {
                let direct = if std::ptr::eq(touching, other) {
                    1.0
                } else {
                    0.0
                };
                let indirect = dilution * normal_similarity(&touching.point, &other.point);
                let force_n = per_weight_j * other.weight_derivative * (direct - indirect);
                load += along_normal(&other.point, force_n);
                total_n += force_n;
            }
        }
        for other in weighted {
            load += along_normal(&other.point, -total_n * other.common_depth_derivative);
        }
        Some(load)
    }
}
