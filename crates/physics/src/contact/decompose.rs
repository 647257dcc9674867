//! Cuts a closed mesh into convex pieces that fill it exactly, along the planes of its own triangles.

use super::faces::Outline;
use super::polytope::{Polygon, middle};
use super::{Bounds, Collider, Polytope, Shape};
use crate::{Pose, Vec3};
use std::f64::consts::TAU;

const MAX_TRIANGLES: usize = 5000;
const MAX_CONCAVE_TRIANGLES: usize = 2000;
const MAX_PIECES: usize = 256;
/// Of the mesh's size. Mesh files hold about seven digits.
const FLATNESS: f64 = 1e-5;
/// How many planes are weighed for each cut.
const CANDIDATES: usize = 24;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum MeshError {
    #[error(
        "it has {0} triangles, and the most is {MAX_TRIANGLES}, or {MAX_CONCAVE_TRIANGLES} if it is concave"
    )]
    TooFine(usize),
    #[error("it is concave, and would take more than {MAX_PIECES} convex pieces")]
    TooIntricate,
    #[error("it is not closed, or its triangles do not all face the same way")]
    Open,
    #[error("it has no volume")]
    Flat,
}

/// `corners` has three for each triangle.
pub fn convex_pieces(corners: &[Vec3]) -> Result<Vec<Collider>, MeshError> {
    let count = corners.len() / 3;
    let bounds = corners
        .iter()
        .map(|&at| Bounds::between(at, at))
        .reduce(Bounds::union)
        .ok_or(MeshError::Flat)?;
    let margin_m = FLATNESS * (bounds.most - bounds.least).norm();
    if count > MAX_TRIANGLES {
        return Err(MeshError::TooFine(count));
    } else if (bounds.most - bounds.least).min() <= 10.0 * margin_m {
        return Err(MeshError::Flat);
    }
    let triangle = |[a, b, c]: &[Vec3; 3]| {
        Some(Polygon {
            normal: (b - a).cross(&(c - a)).try_normalize(margin_m * margin_m)?,
            corners: vec![*a, *b, *c],
        })
    };
    let triangles = Vec::from_iter(corners.as_chunks().0.iter().filter_map(triangle));
    let (room, cutter) = (
        box_faces(bounds.grown(1e3 * margin_m)),
        Cutter {
            triangles: &triangles,
            margin_m,
        },
    );
    let cells = match cutter.as_one_piece(&room, corners)? {
        Some(whole) => vec![whole],
        None if count > MAX_CONCAVE_TRIANGLES => return Err(MeshError::TooFine(count)),
        None => cutter.cut(room)?,
    };
    let pieces = cells.iter().map(|cell| Polytope::new(cell, 0.1 * margin_m));
    let solid =
        pieces.filter(|(piece, _)| piece.faces.len() >= 4 && piece.inner_radius_m > margin_m);
    let mut pieces = Vec::from_iter(
        solid.map(|(piece, at)| Collider::new(Shape::Polytope(piece.into()), Pose::from(at))),
    );
    if pieces.len() > 1 {
        let radius_m = 0.5 * (bounds.most - bounds.least).norm();
        pieces
            .iter_mut()
            .enumerate()
            .for_each(|(index, own)| own.piece = Some((index, radius_m)));
    }
    if pieces.is_empty() {
        Err(MeshError::Flat)
    } else {
        Ok(pieces)
    }
}

/// A convex part of space, by its faces.
type Cell = Vec<Polygon>;

struct Cutter<'a> {
    triangles: &'a [Polygon],
    margin_m: f64,
}

fn box_faces(bounds: Bounds) -> Cell {
    let (centre, half_m) = (
        (bounds.least + bounds.most) / 2.0,
        (bounds.most - bounds.least) / 2.0,
    );
    let face = |(axis, sign): (usize, f64)| {
        let arm = |turn: usize| Vec3::ith((axis + turn) % 3, half_m[(axis + turn) % 3]);
        let corners = [
            arm(1) + arm(2) * sign,
            arm(2) * sign - arm(1),
            -arm(1) - arm(2) * sign,
            arm(1) - arm(2) * sign,
        ];
        Polygon {
            normal: Vec3::ith(axis, sign),
            corners: corners.map(|own| centre + arm(0) * sign + own).into(),
        }
    };
    (0..6)
        .map(|index| (index / 2, [1.0, -1.0][index % 2]))
        .map(face)
        .collect()
}

impl Cutter<'_> {
    /// `None` if the mesh is not convex. Which way its triangles face does not matter here.
    fn as_one_piece(&self, room: &Cell, corners: &[Vec3]) -> Result<Option<Cell>, MeshError> {
        let (inside, mut cell, mut seen) = (middle(self.triangles), room.clone(), 0.0);
        for triangle in self.triangles {
            let sign = (triangle.offset_m() - triangle.normal.dot(&inside)).signum();
            let (normal, offset_m) = (triangle.normal * sign, triangle.offset_m() * sign);
            // A small triangle's plane is known only roughly, far from it.
            let size_m = (triangle.corners[1] - triangle.corners[0]).norm();
            let slack_m = |at: &Vec3| {
                self.margin_m * (1.0 + 0.02 * (at - triangle.corners[0]).norm() / size_m)
            };
            if corners.iter().any(|at| {
                at.dot(&normal) - offset_m > self.margin_m
                    && at.dot(&normal) - offset_m > slack_m(at)
            }) {
                return Ok(None);
            }
            (cell, seen) = (
                self.behind(cell, normal, offset_m),
                seen + solid_angle(triangle, inside).abs(),
            );
        }
        if (seen - 1.0).abs() < 1e-3 {
            Ok(Some(cell))
        } else {
            Err(MeshError::Open)
        }
    }

    /// The cells that lie inside, once none has a triangle passing through it.
    fn cut(&self, room: Cell) -> Result<Vec<Cell>, MeshError> {
        let (mut waiting, mut pieces) = (vec![(room, self.triangles.to_vec())], Vec::new());
        while let Some((cell, within)) = waiting.pop() {
            let sample = within
                .iter()
                .step_by(within.len().div_ceil(CANDIDATES).max(1));
            let Some(knife) = sample.min_by_key(|own| self.harm(own, &within)) else {
                // Counting how often the surface wraps a point copes with shells that overlap, and with cavities.
                let at = middle(&cell);
                let wraps: f64 = self
                    .triangles
                    .iter()
                    .map(|triangle| solid_angle(triangle, at))
                    .sum();
                let is_sliver = cell
                    .iter()
                    .any(|face| face.offset_m() - face.normal.dot(&at) < 2.0 * self.margin_m);
                if !is_sliver && (wraps - wraps.round()).abs() > 0.02 {
                    return Err(MeshError::Open);
                }
                pieces.extend((!is_sliver && wraps.abs() > 0.5).then_some(cell));
                if pieces.len() > MAX_PIECES {
                    return Err(MeshError::TooIntricate);
                }
                continue;
            };
            for sign in [1.0, -1.0] {
                let (normal, offset_m) = (knife.normal * sign, knife.offset_m() * sign);
                let part = self.behind(cell.clone(), normal, offset_m);
                let within = within
                    .iter()
                    .filter_map(|polygon| self.part_behind(polygon, normal, offset_m));
                waiting.extend((part.len() >= 4).then(|| (part, within.collect())));
            }
        }
        Ok(pieces)
    }

    /// Nothing for a plane that has all on one side. Otherwise it grows with how many polygons it would split.
    fn harm(&self, knife: &Polygon, polygons: &[Polygon]) -> usize {
        let (mut sides, mut split) = ([0; 2], 0);
        for polygon in polygons {
            let [least, most] = span(polygon, knife.normal, knife.offset_m());
            let reaches = [least < -self.margin_m, most > self.margin_m].map(usize::from);
            (sides, split) = (
                [sides[0] + reaches[0], sides[1] + reaches[1]],
                split + reaches[0] * reaches[1],
            );
        }
        if sides[1] == 0 { 0 } else { 1 + split }
    }

    fn part_behind(&self, polygon: &Polygon, normal: Vec3, offset_m: f64) -> Option<Polygon> {
        let [least, most] = span(polygon, normal, offset_m);
        (least < -self.margin_m).then(|| {
            if most > self.margin_m {
                clipped(polygon, normal, offset_m)
            } else {
                Some(polygon.clone())
            }
        })?
    }

    fn behind(&self, cell: Cell, normal: Vec3, offset_m: f64) -> Cell {
        let spans = || cell.iter().map(|face| span(face, normal, offset_m));
        if spans().all(|own| own[1] <= self.margin_m) {
            return cell;
        } else if spans().all(|own| own[0] >= -self.margin_m) {
            return Vec::new();
        }
        let (centre, reach_m) = (middle(&cell), 4.0 * self.margin_m / FLATNESS);
        let first = normal.cross(&Vec3::ith(normal.iamin(), 1.0)).normalize() * reach_m;
        let (second, on_plane) = (
            normal.cross(&first),
            centre + normal * (offset_m - normal.dot(&centre)),
        );
        let mut lid = Outline::default();
        lid.corners
            .extend([first, second, -first, -second].map(|arm| on_plane + arm));
        cell.iter()
            .for_each(|face| lid.clip(face.normal, face.offset_m()));
        let lid = (lid.corners.len() >= 3).then_some(Polygon {
            normal,
            corners: lid.corners,
        });
        let cut = |face: Polygon| {
            if span(&face, normal, offset_m)[1] > 0.0 {
                clipped(&face, normal, offset_m)
            } else {
                Some(face)
            }
        };
        cell.into_iter().filter_map(cut).chain(lid).collect()
    }
}

fn clipped(polygon: &Polygon, normal: Vec3, offset_m: f64) -> Option<Polygon> {
    let mut outline = Outline::default();
    outline.corners.clone_from(&polygon.corners);
    outline.clip(normal, offset_m);
    (outline.corners.len() >= 3).then_some(Polygon {
        corners: outline.corners,
        ..*polygon
    })
}

/// The least and the most that it lies in front of a plane.
fn span(polygon: &Polygon, normal: Vec3, offset_m: f64) -> [f64; 2] {
    let heights = polygon
        .corners
        .iter()
        .map(|corner| corner.dot(&normal) - offset_m);
    heights.fold([f64::MAX, f64::MIN], |[least, most], own| {
        [least.min(own), most.max(own)]
    })
}

/// As a share of the whole sphere, by van Oosterom and Strackee's formula.
fn solid_angle(triangle: &Polygon, from: Vec3) -> f64 {
    let [a, b, c] = [0, 1, 2].map(|corner| (triangle.corners[corner] - from).normalize());
    a.dot(&b.cross(&c))
        .atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a))
        / TAU
}
