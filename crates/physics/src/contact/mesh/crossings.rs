//! The curve in which the surfaces of two meshes cross, as a segment for each two triangles.

use super::TriangleMesh;
use super::triangle::Triangle;
use crate::contact::PlacedShape;
use crate::{Mat3, Vec3};

/// The second mesh is moved by this fraction of the smaller one's radius, in a direction that
/// nothing lines up with. No edge then meets another exactly, so all tests agree with each other.
const SKEW_FRACTION: f64 = 1e-10;

/// The pose of the second mesh in the frame of the first.
pub struct RelativePose {
    pub rotation: Mat3,
    pub offset: Vec3,
}

/// The segment in which two triangles cross.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    /// The triangle of each mesh.
    pub triangles: [u32; 2],
    /// The ends, in the first mesh's frame. The segments of a contact run anticlockwise about the
    /// direction in which the second mesh is pushed.
    pub ends: [Vec3; 2],
    /// The edge that passes through the other triangle at each end.
    pub cuts: [EdgeCut; 2],
}

/// The place where an edge of one mesh passes through a triangle of the other.
#[derive(Clone, Copy, Debug)]
pub struct EdgeCut {
    /// Which of the two meshes has the edge.
    pub mesh: usize,
    pub edge: u32,
    /// How far along the edge the cut is, as a fraction from its first end.
    pub fraction: f64,
    /// Whether the edge's first end lies behind the triangle.
    pub is_start_behind: bool,
}

impl RelativePose {
    /// Returns the pose of `second` in the frame of `first`.
    pub fn between(first: &PlacedShape, second: &PlacedShape) -> Self {
        Self {
            rotation: first.axes.tr_mul(&second.axes),
            offset: first.local(second.centre),
        }
    }

    /// Converts a point of mesh number `mesh` to the first mesh's frame.
    #[inline]
    pub fn place(&self, mesh: usize, local: Vec3) -> Vec3 {
        match mesh {
            0 => local,
            _ => self.rotation * local + self.offset,
        }
    }
}

/// Shows `visit` each crossing of two meshes until it returns false. If there is none, the result
/// is a lower bound on the gap between the surfaces.
pub fn visit_crossings(
    meshes: [&TriangleMesh; 2],
    pose: &RelativePose,
    mut visit: impl FnMut(Crossing) -> bool,
) -> f64 {
    let skew_m = SKEW_FRACTION * meshes[0].radius_m.min(meshes[1].radius_m);
    let pose = &RelativePose {
        rotation: pose.rotation,
        offset: pose.offset + Vec3::new(0.681_337, 0.417_829, 0.600_913) * skew_m,
    };
    let mut least_gap_m = f64::MAX;
    let visit_leaves = |firsts: &[u32], seconds: &[u32]| {
        for &second in seconds {
            let Triangle { corners, normal } = meshes[1].triangle(second);
            let placed_second = Triangle {
                corners: corners.map(|corner| pose.rotation * corner + pose.offset),
                normal: pose.rotation * normal,
            };
            for &first in firsts {
                let triangles = [&meshes[0].triangle(first), &placed_second];
                match cross(meshes, [first, second], triangles) {
                    Ok(crossing) if !visit(crossing) => return false,
                    Ok(_) => {}
                    Err(gap_m) => least_gap_m = least_gap_m.min(gap_m),
                }
            }
        }
        true
    };
    let tree = &meshes[0].tree;
    let left_out_m = tree.visit_near_leaves(&meshes[1].tree, pose, 0.0, visit_leaves);
    least_gap_m.min(left_out_m)
}

/// A point at which a side of a triangle passes through the plane of another.
#[derive(Clone, Copy)]
struct PlaneCut {
    position: Vec3,
    /// The position along the line in which the two planes meet.
    along_m: f64,
    /// The vector from one end of the side to the other.
    side: Vec3,
    cut: EdgeCut,
}

/// Returns the crossing of two triangles, or else a lower bound on their distance. Each is cut by
/// the other's plane, and they cross where those two segments of one line overlap.
#[inline]
fn cross(
    meshes: [&TriangleMesh; 2],
    indices: [u32; 2],
    triangles: [&Triangle; 2],
) -> Result<Crossing, f64> {
    let mut heights_m = [[0.0; 3]; 2];
    for mesh in 0..2 {
        let corners = triangles[mesh].corners;
        let [a, b, c] = corners.map(|corner| triangles[1 - mesh].height_m(corner));
        if (a < 0.0) == (b < 0.0) && (b < 0.0) == (c < 0.0) {
            return Err(a.abs().min(b.abs()).min(c.abs()));
        }
        heights_m[mesh] = [a, b, c];
    }
    let direction = triangles[0].normal.cross(&triangles[1].normal);
    let [first, second] = [0, 1].map(|mesh| {
        let heights_m = heights_m[mesh];
        let is_behind = heights_m.map(|height_m| height_m < 0.0);
        let uncut = (0..3).position(|side| is_behind[side] == is_behind[(side + 1) % 3]);
        let [low, high] = [1, 2].map(|step| {
            let side = (uncut.unwrap_or(0) + step) % 3;
            let triangle = indices[mesh] as usize;
            let edge = meshes[mesh].adjacency.triangle_edges[triangle][side];
            let mut ends = [side, (side + 1) % 3];
            if meshes[mesh].surface.triangles[triangle][side] != meshes[mesh].edge(edge).ends[0] {
                ends.reverse();
            }
            let fraction = heights_m[ends[0]] / (heights_m[ends[0]] - heights_m[ends[1]]);
            let corners = &triangles[mesh].corners;
            let position = corners[ends[0]].lerp(&corners[ends[1]], fraction);
            PlaneCut {
                position,
                along_m: position.dot(&direction),
                side: corners[ends[1]] - corners[ends[0]],
                cut: EdgeCut {
                    mesh,
                    edge,
                    fraction,
                    is_start_behind: is_behind[ends[0]],
                },
            }
        });
        if low.along_m <= high.along_m {
            [low, high]
        } else {
            [high, low]
        }
    });
    let is_first_later = |end: usize| first[end].along_m > second[end].along_m;
    let start = if is_first_later(0) {
        first[0]
    } else {
        second[0]
    };
    let end = if is_first_later(1) {
        second[1]
    } else {
        first[1]
    };
    if start.along_m > end.along_m {
        let sides = [start, end].map(|cut| cut.side);
        return Err(gap_along_m(triangles, sides[0].cross(&sides[1])));
    }
    Ok(Crossing {
        triangles: indices,
        ends: [start.position, end.position],
        cuts: [start.cut, end.cut],
    })
}

/// Returns the gap between two triangles along a direction, or zero if they overlap that way.
fn gap_along_m(triangles: [&Triangle; 2], direction: Vec3) -> f64 {
    let Some(direction) = direction.try_normalize(0.0) else {
        return 0.0;
    };
    let [first_m, second_m] =
        triangles.map(|triangle| Vec3::from(triangle.corners.map(|corner| corner.dot(&direction))));
    let gap_m = (first_m.min() - second_m.max()).max(second_m.min() - first_m.max());
    gap_m.max(0.0)
}
