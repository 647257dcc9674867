//! A mesh against a plane. The contact points are the corners that lie lowest.

use super::oriented_box::OrientedBox;
use super::{GAP_FACTOR, MAX_LEAN, TriangleMesh, lean_factor};
use crate::Vec3;
use crate::contact::{ContactPoint, Manifold, PlacedShape};

/// Adds the points at which a plane pushes a mesh, and the outline of their contact. Returns the
/// greatest depth, or a bound on the gap as a negative depth.
///
/// The plane is solid behind the unit vector `normal`, and passes through `on_plane`.
pub fn collide(
    normal: Vec3,
    on_plane: Vec3,
    mesh: &TriangleMesh,
    placed: &PlacedShape,
    manifold: &mut Manifold,
) -> f64 {
    let down = -placed.axes.tr_mul(&normal);
    let plane_m = placed.local(on_plane).dot(&down);
    let Manifold {
        points,
        outline,
        mesh_scratch: scratch,
        ..
    } = manifold;
    let first = points.len();
    scratch.marks.reset(mesh.surface.vertices.len());
    scratch.lobes.seeds.clear();
    let mut add_vertex = |vertex: u32, depth_m: f64, weight: f64| {
        let position = placed.point(mesh.vertex(vertex)) + normal * (0.5 * depth_m);
        points.push(ContactPoint::new(position, normal, depth_m).with_weight(weight));
        scratch.lobes.seeds.push([0, vertex]);
    };

    let mut deepest_m = f64::MIN;
    let mut deepest_vertex = 0;
    let mut deepest_corner_m = 0.0_f64;
    let visit = |triangle: u32| {
        let vertices = mesh.surface.triangles[triangle as usize];
        let depths_m = vertices.map(|vertex| mesh.vertex(vertex).dot(&down) - plane_m);
        for (vertex, depth_m) in vertices.into_iter().zip(depths_m) {
            if depth_m > deepest_m {
                deepest_m = depth_m;
                deepest_vertex = vertex;
            }
            let weight = mesh.adjacency.corner_weights[vertex as usize];
            if depth_m > 0.0 && weight > 0.0 && scratch.marks.insert(vertex) {
                let lean = mesh.vertex_lean(vertex, down, MAX_LEAN);
                if lean < MAX_LEAN {
                    add_vertex(vertex, depth_m, weight * lean_factor(lean));
                    deepest_corner_m = deepest_corner_m.max(depth_m);
                }
            }
        }
        if let Some(side) = waterline(mesh.surface.corners(triangle), depths_m) {
            outline.push(side.map(|end| placed.point(end)));
        }
        GAP_FACTOR * (-deepest_m).max(0.0)
    };
    let height_m = |bounds: &OrientedBox| plane_m - bounds.reach_m(down);
    let left_out_m = mesh.tree.search(height_m, f64::MAX, visit);
    if deepest_m <= 0.0 {
        return deepest_m.max(-left_out_m);
    }
    if deepest_m > deepest_corner_m + 10.0 * mesh.rounding_m() {
        // The surface is so finely cut here that no vertex counts as a corner.
        add_vertex(deepest_vertex, deepest_m, 1.0);
    }
    scratch
        .lobes
        .separate(mesh, placed, 1, mesh.radius_m, &mut points[first..]);
    deepest_m
}

/// Returns the segment in which a triangle crosses the plane, given the depths of its corners.
/// Those of a closed mesh run anticlockwise about the plane's normal.
fn waterline(corners: [Vec3; 3], depths_m: [f64; 3]) -> Option<[Vec3; 2]> {
    let mut ends = [None; 2];
    for from in 0..3 {
        let to = (from + 1) % 3;
        let is_rising = depths_m[from] > 0.0;
        if is_rising != (depths_m[to] > 0.0) {
            let fraction = depths_m[from] / (depths_m[from] - depths_m[to]);
            ends[usize::from(is_rising)] = Some(corners[from].lerp(&corners[to], fraction));
        }
    }
    Some([ends[0]?, ends[1]?])
}
