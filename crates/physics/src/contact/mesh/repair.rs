//! Turns the loose triangles of a file into a surface: it joins their corners, drops triangles that
//! add nothing, and makes those of each part face outward.

use super::MeshSurface;
use super::adjacency::{HalfEdge, sorted_half_edges};
use crate::Vec3;
use crate::contact::Bounds;
use crate::union_find::UnionFind;
use std::collections::HashMap;

/// Borders that are closer than this fraction of a mesh's reach were meant to be joined.
const CRACK_FRACTION: f64 = 2e-5;

/// Returns the surface of some triangles about the centre of their bounding box, and that centre.
pub fn clean_surface(triangles: &[[Vec3; 3]]) -> (MeshSurface, Vec3) {
    let bounds = Bounds::around(triangles.as_flattened());
    let centre = (bounds.min + bounds.max) / 2.0;
    let reach_m = (bounds.max - centre).max();
    let mut surface = weld(triangles, centre, reach_m);
    close_cracks(&mut surface, CRACK_FRACTION * reach_m);
    let mut parts = find_parts(&surface);
    drop_repeats(&mut surface, &mut parts);
    wind_alike(&mut surface);
    turn_outward(&mut surface, &mut parts);
    (surface, centre)
}

/// Joins the corners that coincide in single precision, and drops triangles that have no area.
fn weld(triangles: &[[Vec3; 3]], centre: Vec3, reach_m: f64) -> MeshSurface {
    // Every multiple of this spacing that is within reach is a single-precision number.
    let spacing_m = (reach_m.max(1e-12).log2().ceil() - 24.0).exp2();
    let mut index_by_cell = HashMap::with_capacity(triangles.len() / 2);
    let mut surface = MeshSurface {
        vertices: Vec::new(),
        triangles: Vec::with_capacity(triangles.len()),
    };
    for corners in triangles {
        let [a, b, c] = corners.map(|corner| ((corner - centre) / spacing_m).map(f64::round));
        if (b - a).cross(&(c - a)) == Vec3::zeros() {
            continue;
        }
        let indices = [a, b, c].map(|cell| {
            let key: [i32; 3] = cell.map(|x| x as i32).into();
            *index_by_cell.entry(key).or_insert_with(|| {
                surface.vertices.push(cell * spacing_m);
                surface.vertices.len() as u32 - 1
            })
        });
        surface.triangles.push(indices);
    }
    surface
}

/// Joins the vertices of borders that lie within `crack_m` of each other, as they do where an
/// exporter has rounded the corners of each face by itself.
fn close_cracks(surface: &mut MeshSurface, crack_m: f64) {
    let half_edges = sorted_half_edges(surface);
    let borders = half_edges
        .chunk_by(HalfEdge::is_same_edge)
        .filter(|around| around.len() == 1);
    // No face is likely to lie square to this direction.
    let sweep = Vec3::new(0.531_274, 0.619_853, 0.577_519);
    let vertices = &surface.vertices;
    let along_m = |vertex: u32| vertices[vertex as usize].dot(&sweep);
    let mut on_borders: Vec<u32> = borders.flat_map(|around| around[0].ends).collect();
    on_borders.sort_unstable_by(|a, b| along_m(*a).total_cmp(&along_m(*b)).then(a.cmp(b)));
    on_borders.dedup();

    let mut joined = UnionFind::new(vertices.len());
    for (place, &vertex) in on_borders.iter().enumerate() {
        let later = on_borders[place + 1..].iter();
        for &other in later.take_while(|other| along_m(**other) - along_m(vertex) < crack_m) {
            if (vertices[other as usize] - vertices[vertex as usize]).norm() < crack_m {
                joined.unite(vertex as usize, other as usize);
            }
        }
    }
    surface.triangles.retain_mut(|triangle| {
        *triangle = triangle.map(|vertex| joined.find(vertex as usize) as u32);
        let [a, b, c] = triangle.map(|vertex| vertices[vertex as usize]);
        (b - a).cross(&(c - a)) != Vec3::zeros()
    });
}

/// Groups the vertices into parts, each of which its triangles connect.
fn find_parts(surface: &MeshSurface) -> UnionFind {
    let mut parts = UnionFind::new(surface.vertices.len());
    for &[a, b, c] in &surface.triangles {
        parts.unite(a as usize, b as usize);
        parts.unite(a as usize, c as usize);
    }
    parts
}

/// Drops the triangles that repeat another.
///
/// Two that face opposite ways are both kept where solids touch. If a whole part is made of such
/// pairs, it is a surface that was doubled to be seen from both sides, and one side is kept.
fn drop_repeats(surface: &mut MeshSurface, parts: &mut UnionFind) {
    let sorted = |mut triangle: [u32; 3]| {
        triangle.sort_unstable();
        triangle
    };
    let is_ascending =
        |&[a, b, c]: &[u32; 3]| u8::from(a < b) + u8::from(b < c) + u8::from(c < a) == 2;
    let triangles = &mut surface.triangles;
    // The sort is stable, so the side that the file gives first is the one kept.
    triangles.sort_by_key(|triangle| sorted(*triangle));
    let repeats = || triangles.chunk_by(|a, b| sorted(*a) == sorted(*b));
    let opposite_of = |same: &[[u32; 3]]| {
        let mut others = same.iter().copied();
        others.find(|other| is_ascending(other) != is_ascending(&same[0]))
    };
    let mut has_single_side = vec![false; surface.vertices.len()];
    for same in repeats() {
        has_single_side[parts.find(same[0][0] as usize)] |= opposite_of(same).is_none();
    }
    let mut kept = Vec::with_capacity(triangles.len());
    for same in repeats() {
        kept.push(same[0]);
        if let Some(opposite) = opposite_of(same)
            && has_single_side[parts.find(same[0][0] as usize)]
        {
            kept.push(opposite);
        }
    }
    *triangles = kept;
}

/// Makes the triangles on the two sides of every edge face the same way, as most of them did.
fn wind_alike(surface: &mut MeshSurface) {
    let count = surface.triangles.len();
    // Each triangle's neighbours, and whether they face the other way.
    let mut neighbours = vec![[None; 3]; count];
    let half_edges = sorted_half_edges(surface);
    for around in half_edges.chunk_by(HalfEdge::is_same_edge) {
        if let [a, b] = around {
            let disagrees = a.is_forward == b.is_forward;
            neighbours[a.triangle as usize][a.side()] = Some((b.triangle, disagrees));
            neighbours[b.triangle as usize][b.side()] = Some((a.triangle, disagrees));
        }
    }
    let mut is_reversed = vec![None; count];
    let mut sheet = Vec::new();
    for seed in 0..count {
        if is_reversed[seed].is_some() {
            continue;
        }
        is_reversed[seed] = Some(false);
        sheet.clear();
        sheet.push((seed, false));
        let mut next = 0;
        while let Some(&(triangle, reversed)) = sheet.get(next) {
            next += 1;
            for (neighbour, disagrees) in neighbours[triangle].into_iter().flatten() {
                if is_reversed[neighbour as usize].is_none() {
                    is_reversed[neighbour as usize] = Some(reversed != disagrees);
                    sheet.push((neighbour as usize, reversed != disagrees));
                }
            }
        }
        let reversed_count = sheet.iter().filter(|(_, reversed)| *reversed).count();
        let are_most_reversed = 2 * reversed_count > sheet.len();
        for &(triangle, reversed) in &sheet {
            if reversed != are_most_reversed {
                surface.triangles[triangle].swap(1, 2);
            }
        }
    }
}

/// What tells whether a connected part of a surface is inside out.
#[derive(Clone, Copy)]
struct PartExtent {
    bounds: Bounds,
    volume_m3: f64,
    is_closed: bool,
}

/// Turns every closed part that is inside out, as mirroring leaves it. One that lies within a solid
/// part is a cavity, and stays as it is.
fn turn_outward(surface: &mut MeshSurface, parts: &mut UnionFind) {
    let mut extents: HashMap<usize, PartExtent> = HashMap::new();
    for (triangle, corners) in surface.triangles.iter().zip(surface.all_corners()) {
        let bounds = Bounds::around(&corners);
        let extent = extents
            .entry(parts.find(triangle[0] as usize))
            .or_insert(PartExtent {
                bounds,
                volume_m3: 0.0,
                is_closed: true,
            });
        extent.bounds = extent.bounds.union(bounds);
        extent.volume_m3 += corners[0].dot(&corners[1].cross(&corners[2])) / 6.0;
    }
    for around in sorted_half_edges(surface).chunk_by(HalfEdge::is_same_edge) {
        if !HalfEdge::are_balanced(around)
            && let Some(extent) = extents.get_mut(&parts.find(around[0].ends[0] as usize))
        {
            extent.is_closed = false;
        }
    }
    extents.retain(|_, extent| extent.is_closed);
    let solids = extents.values().filter(|extent| extent.volume_m3 > 0.0);
    let solids: Vec<Bounds> = solids.map(|extent| extent.bounds).collect();
    extents.retain(|_, extent| {
        extent.volume_m3 < 0.0 && !solids.iter().any(|solid| solid.contains(&extent.bounds))
    });
    for triangle in &mut surface.triangles {
        if extents.contains_key(&parts.find(triangle[0] as usize)) {
            triangle.swap(1, 2);
        }
    }
}
