//! Where two shapes lie flush or overlap, a third must feel them as one surface.

use super::patch::ShapeContact;
use super::{ContactPoint, PlacedShape, Shape};
use crate::Vec3;

/// Contacts whose normals have a greater cosine than this push the same way.
const PARALLEL_COSINE: f64 = 1.0 - 1e-8;
/// A face is probed for a cover this far outside it, as a fraction of the covering contact's depth.
const PROBE_FRACTION: f64 = 0.1;
/// A probe is covered if another shape is nearer to it than this fraction of its own.
const COVERED_FRACTION: f64 = 1.0 - 1e-7;
/// A probe is in a corner between two shapes if the other is nearer than this fraction of its own.
const CORNERED_FRACTION: f64 = 0.5;

/// One of two contacts of the same shape.
struct SeamSide<'a> {
    /// The shape that the common one touches.
    shape: PlacedShape<'a>,
    /// The factor that turns the contact's normals into that shape's outward ones.
    sign: f64,
    deepest: ContactPoint,
}

impl SeamSide<'_> {
    /// Returns how near the `other` shape is to a probe just outside one of this side's points, as
    /// a fraction of how near this shape is.
    fn clearance(&self, point: &ContactPoint, other: &Self) -> f64 {
        let offset_m = PROBE_FRACTION * other.deepest.depth_m;
        let outward = point.normal * self.sign;
        let probe = point.position + outward * (0.5 * point.depth_m + offset_m);
        other.shape.distance_within(probe, offset_m) / offset_m
    }
}

/// Drops the points on faces that another shape covers.
///
/// A block that slides on one plate has sunk a little into it, and so meets the side of the next
/// plate. That side is covered by the first plate, and must not push. In a corner between a floor
/// and a wall each covers a strip of the other, and both push.
pub fn drop_covered_points<'a>(
    points: &mut [ContactPoint],
    contacts: &mut [ShapeContact],
    placed: &impl Fn(usize) -> [PlacedShape<'a>; 2],
) {
    for second in 1..contacts.len() {
        for first in 0..second {
            let indices = [first, second];
            let Some(sides) = find_seam(points, contacts, indices, placed) else {
                continue;
            };
            let least_clearances = [0, 1].map(|side| {
                let points = points[contacts[indices[side]].points.clone()].iter();
                let clearances = points.map(|point| sides[side].clearance(point, &sides[1 - side]));
                clearances.fold(f64::MAX, f64::min)
            });
            let covered = usize::from(least_clearances[1] < least_clearances[0]);
            if least_clearances[covered] >= COVERED_FRACTION
                || least_clearances[1 - covered] < CORNERED_FRACTION
            {
                continue;
            }
            let range = &mut contacts[indices[covered]].points;
            let mut end = range.start;
            for index in range.clone() {
                if sides[covered].clearance(&points[index], &sides[1 - covered]) >= COVERED_FRACTION
                {
                    points[end] = points[index];
                    end += 1;
                }
            }
            range.end = end;
        }
    }
}

/// Returns the two sides of a possible seam, if two contacts have a shape in common and push it in
/// different directions.
#[inline]
fn find_seam<'a>(
    points: &[ContactPoint],
    contacts: &[ShapeContact],
    indices: [usize; 2],
    placed: &impl Fn(usize) -> [PlacedShape<'a>; 2],
) -> Option<[SeamSide<'a>; 2]> {
    let [first, second] = [&contacts[indices[0]], &contacts[indices[1]]];
    let common = [[0, 0], [0, 1], [1, 0], [1, 1]]
        .into_iter()
        .find(|&[a, b]| first.shapes[a] == second.shapes[b])?;
    let deepest = |contact: &ShapeContact| {
        let points = points[contact.points.clone()].iter();
        points.max_by(|a, b| a.depth_m.total_cmp(&b.depth_m))
    };
    let deepest = [deepest(first)?, deepest(second)?];
    let signs = common.map(|side| if side == 1 { 1.0 } else { -1.0 });
    let alignment = deepest[0].normal.dot(&deepest[1].normal) * signs[0] * signs[1];
    if alignment.abs() > PARALLEL_COSINE {
        return None;
    }
    Some([0, 1].map(|side| SeamSide {
        shape: placed(indices[side])[1 - common[side]],
        sign: signs[side],
        deepest: *deepest[side],
    }))
}

/// Returns whether two patches between the same two links are one: whether the links also touch
/// halfway between them. `shapes` has the two shapes of each patch.
pub fn do_patches_adjoin<'a>(
    patches: [impl Iterator<Item = &'a ContactPoint> + Clone; 2],
    shapes: &[[PlacedShape; 2]; 2],
) -> bool {
    let [firsts, seconds] = patches.clone();
    let pairs = firsts.flat_map(|first| seconds.clone().map(move |second| [first, second]));
    let distance_m = |[a, b]: &[&ContactPoint; 2]| (a.position - b.position).norm();
    let Some(nearest) = pairs.min_by(|a, b| distance_m(a).total_cmp(&distance_m(b))) else {
        return false;
    };
    let mut depth_m = 0.0_f64;
    let mut between_centres = Vec3::zeros();
    for patch in patches {
        let count = patch.clone().count() as f64;
        for point in patch {
            depth_m = depth_m.max(point.depth_m);
            between_centres += point.position / (2.0 * count);
        }
    }
    // A curved surface falls away from a chord as far as its normal turns.
    let turn = (nearest[0].normal - nearest[1].normal).norm();
    let margin_m = depth_m + 0.5 * turn * distance_m(&nearest);
    let touches_both_links = |probe: Vec3| {
        (0..2).all(|link| {
            let mut link_shapes = shapes.iter().map(|pair| &pair[link]);
            link_shapes.any(|shape| shape.distance_within(probe, margin_m) < margin_m)
        })
    };
    touches_both_links((nearest[0].position + nearest[1].position) / 2.0)
        || touches_both_links(between_centres)
}

impl PlacedShape<'_> {
    /// Returns the signed distance to `point`, or `limit_m` if a cheap test shows that it is more.
    #[inline]
    fn distance_within(&self, point: Vec3, limit_m: f64) -> f64 {
        let reach_m = self.shape.bounding_radius() + limit_m;
        if (point - self.centre).norm_squared() > reach_m * reach_m {
            limit_m
        } else if let Shape::Mesh(mesh) = self.shape {
            mesh.distance(self.local(point), limit_m).distance_m
        } else {
            self.distance(point).distance_m
        }
    }
}
