//! The points of a mesh's surface that are nearer to a sphere's centre than all those beside them.

use super::triangle::TrianglePart;
use super::{GAP_FACTOR, MAX_LEAN, TriangleMesh};
use crate::contact::distance::SignedDistance;
use crate::{Mat3, Vec3, smooth_step};

/// A point whose weight would be less than this lies on the same face as a nearer one.
const MIN_WEIGHT: f64 = 1e-3;

/// A local minimum of the distance from a centre to the surface.
#[derive(Clone, Copy, Debug)]
pub struct NearestPoint {
    position: Vec3,
    /// The distance to the centre, and the direction in which a sphere there is pushed.
    pub to_centre: SignedDistance,
    /// A vertex of the face or the edge that the point lies on.
    pub seed: u32,
    pub weight: f64,
    /// The projection onto the directions across the face, edge or vertex that the point lies on.
    pub across: Mat3,
}

impl TriangleMesh {
    /// Fills `nearest` with the local minima of the distance from `centre` that are within
    /// `radius_m`. Returns the least distance, or a bound on it if there are none.
    pub(super) fn find_nearest_points(
        &self,
        centre: Vec3,
        radius_m: f64,
        nearest: &mut Vec<NearestPoint>,
    ) -> f64 {
        nearest.clear();
        let mut least_m = f64::MAX;
        let mut closest_triangle = 0;
        let visit = |index: u32| {
            let (position, part) = self.triangle(index).closest_point(centre);
            let to_centre = SignedDistance::from_sphere(centre - position, 0.0);
            if to_centre.distance_m < least_m {
                least_m = to_centre.distance_m;
                closest_triangle = index;
            }
            if to_centre.distance_m < radius_m
                && let Some(seed) = self.seed_if_peak(index, part, to_centre.normal)
            {
                nearest.push(NearestPoint {
                    position,
                    to_centre,
                    seed,
                    weight: 1.0,
                    across: self.triangle(index).across(part),
                });
            }
            radius_m + GAP_FACTOR * (least_m - radius_m).max(0.0)
        };
        let left_out_m = self
            .tree
            .search(|node| node.distance_m(centre), f64::MAX, visit);

        if self.triangle(closest_triangle).height_m(centre) < 0.0 && self.contains(centre) {
            // A thin tube in a soft material sinks deeper than its radius.
            let to_centre = self.distance(centre, f64::MAX);
            nearest.clear();
            nearest.push(NearestPoint {
                position: centre - to_centre.normal * to_centre.distance_m,
                to_centre,
                seed: self.surface.triangles[closest_triangle as usize][0],
                weight: 1.0,
                across: to_centre.normal * to_centre.normal.transpose(),
            });
            return to_centre.distance_m;
        }
        weigh_nearest_points(nearest);
        least_m.min(left_out_m)
    }

    /// Returns a vertex of a part of a triangle, if the surface beside that part does not rise
    /// along `direction`.
    fn seed_if_peak(&self, triangle: u32, part: TrianglePart, direction: Vec3) -> Option<u32> {
        let vertices = self.surface.triangles[triangle as usize];
        let (seed, lean) = match part {
            TrianglePart::Face => (vertices[0], 0.0),
            TrianglePart::Side(side) => {
                let edge = self.edge(self.adjacency.triangle_edges[triangle as usize][side]);
                (vertices[side], self.edge_lean(edge, direction))
            }
            TrianglePart::Corner(corner) => {
                let vertex = vertices[corner];
                (vertex, self.vertex_lean(vertex, direction, MAX_LEAN))
            }
        };
        (lean == 0.0).then_some(seed)
    }
}

/// Keeps the points that stand in front of the tangent planes of all nearer ones, as on the two
/// sides of a valley. The others are the far side of a wall, or a seam in the same face.
///
/// A point's weight rises from zero as it comes away from the valley's floor, so that the force
/// turns smoothly while a ball rolls across.
fn weigh_nearest_points(points: &mut Vec<NearestPoint>) {
    points.sort_unstable_by(|a, b| a.to_centre.distance_m.total_cmp(&b.to_centre.distance_m));
    let mut kept = 0;
    for index in 0..points.len() {
        let mut point = points[index];
        for nearer in &points[..kept] {
            let normal = nearer.to_centre.normal;
            let height_m = (point.position - nearer.position).dot(&normal);
            let turn = 0.5 * (point.to_centre.normal - normal).norm_squared();
            // This is the height that the point would have if the two were equally near.
            let level_height_m = point.to_centre.distance_m * turn + 1e-13;
            point.weight = point.weight.min(smooth_step(height_m / level_height_m));
        }
        if point.weight > MIN_WEIGHT {
            points[kept] = point;
            kept += 1;
        }
    }
    points.truncate(kept);
}
