//! Cuts polygons, strips and fans into triangles.

use super::surface::Corner;
use earcut::Earcut;
use lodestone_physics::Vec3;

/// Appends the triangles of a polygon, which may be concave, and keeps its winding. `hole_starts`
/// gives the index in `corners` at which each hole begins, after the outline.
pub fn triangulate(corners: &[Corner], hole_starts: &[usize], triangles: &mut Vec<[Corner; 3]>) {
    if let &[a, b, c] = corners {
        triangles.push([a, b, c]);
        return;
    }
    let outline = &corners[..hole_starts.first().copied().unwrap_or(corners.len())];
    let normal: Vec3 = fan(outline).map(area_vector).sum();
    let is_fan = fan(outline).all(|triangle| area_vector(triangle).dot(&normal) >= 0.0);
    let is_finite = corners
        .iter()
        .all(|corner| corner.position.norm().is_finite());
    if (is_fan && hole_starts.is_empty()) || !is_finite {
        triangles.extend(fan(corners));
        return;
    }
    let across = normal.iamax();
    let flatten = |corner: &Corner| [1, 2].map(|step| corner.position[(across + step) % 3]);
    let mut indices: Vec<usize> = Vec::new();
    Earcut::new().earcut(corners.iter().map(flatten), hole_starts, &mut indices);
    for triangle in indices.as_chunks::<3>().0 {
        let mut triangle = triangle.map(|index| corners[index]);
        if area_vector(triangle).dot(&normal) < 0.0 {
            triangle.swap(1, 2);
        }
        triangles.push(triangle);
    }
}

/// Returns the triangles that share the first corner.
pub fn fan(corners: &[Corner]) -> impl Iterator<Item = [Corner; 3]> {
    (2..corners.len()).map(|last| [corners[0], corners[last - 1], corners[last]])
}

/// Returns the triangles of a strip, all wound as its first is.
pub fn strip(corners: &[Corner]) -> impl Iterator<Item = [Corner; 3]> {
    (2..corners.len()).map(|last| {
        let swap = last % 2;
        [
            corners[last - 2 + swap],
            corners[last - 1 - swap],
            corners[last],
        ]
    })
}

/// Returns a triangle's normal, as long as twice its area.
fn area_vector([a, b, c]: [Corner; 3]) -> Vec3 {
    (b.position - a.position).cross(&(c.position - a.position))
}
