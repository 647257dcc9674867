//! The patterns of current on a conductor's surface, at its quadrature nodes.
//!
//! Each pattern is J = n × ∇ψ for a stream function ψ, so no charge gathers anywhere. Along a side
//! or a profile, ψ is an integrated Legendre polynomial, which is zero at the edges. Round an axis
//! it is a sine or a cosine.

use super::{Conductor, ConductorShape};
use crate::Vec3;
use crate::magnetics::kernels::gauss::{self, legendre};
use nalgebra::{DMatrix, Vector2};
use std::f64::consts::{PI, TAU};

/// Tells a pattern apart from all others of a link's conductors, at any resolution.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PatternId {
    sheet: usize,
    along: usize,
    across: usize,
}

/// The rectangle of a sheet that one node stands for, in the link's frame.
#[derive(Clone, Copy)]
pub struct SheetCell {
    /// The position of the node.
    pub centre_m: Vec3,
    /// The rectangle's two sides.
    pub sides_m: [Vec3; 2],
    /// The index of the sheet, among the layers of all the link's conductors.
    pub sheet: usize,
    /// The thickness of the wall that the sheet stands for.
    pub thickness_m: f64,
    /// The sheet's conductivity times its thickness.
    pub conductance_s: f64,
}

impl SheetCell {
    pub fn area_m2(&self) -> f64 {
        self.sides_m[0].norm() * self.sides_m[1].norm()
    }
}

/// The patterns of some conductors at one resolution.
pub struct Patterns {
    pub cells: Vec<SheetCell>,
    /// The patterns, in rising order.
    pub ids: Vec<PatternId>,
    /// The elements of current J·dS. It has a column for each pattern, and three rows for each cell.
    pub elements: DMatrix<f64>,
}

/// One node along a side or a profile.
struct LineNode {
    /// The place along the whole line, from −1 to 1.
    place: f64,
    /// The length that the node stands for.
    length_m: f64,
    /// The position: along the axis, and from the axis.
    position_m: Vector2<f64>,
    tangent: Vector2<f64>,
}

/// The stream functions along a line, at one node.
struct LineFunctions {
    /// The Legendre polynomials from degree 0, each over the line's half-length.
    slopes: Vec<f64>,
    /// The integral along the line of each but the first of `slopes`.
    values: Vec<f64>,
}

impl LineFunctions {
    fn new(place: f64, count: usize, length_m: f64) -> Self {
        let polynomials: Vec<f64> = legendre(place).take(count + 2).collect();
        let value = |degree: usize| {
            (polynomials[degree + 1] - polynomials[degree - 1]) / (2 * degree + 1) as f64
        };
        Self {
            slopes: polynomials[..=count]
                .iter()
                .map(|value| 2.0 * value / length_m)
                .collect(),
            values: (1..=count).map(value).collect(),
        }
    }
}

/// Returns enough nodes to integrate the products of that many patterns with a field as fine.
fn node_count(patterns: f64) -> usize {
    (1.4 * patterns).ceil() as usize + 2
}

/// Returns Gauss nodes along straight pieces that join `points`.
fn nodes_along(points: &[[f64; 2]], patterns: usize) -> Vec<LineNode> {
    let pieces = || {
        points
            .windows(2)
            .map(|ends| [ends[0], ends[1]].map(Vector2::from))
    };
    let whole_m: f64 = pieces().map(|[from, to]| (to - from).norm()).sum();
    let mut nodes = Vec::new();
    let mut before_m = 0.0;
    for [from, to] in pieces() {
        let piece_m = (to - from).norm();
        // Polynomials wave faster near the ends of the line, in proportion to the arc cosine.
        let [first_rad, last_rad] = [before_m, before_m + piece_m]
            .map(|at_m| (1.0 - 2.0 * at_m / whole_m).max(-1.0).acos());
        for node in gauss::compute_rule(node_count(patterns as f64 * (last_rad - first_rad) / PI)) {
            let progress = 0.5 * (node.place + 1.0);
            nodes.push(LineNode {
                place: 2.0 * (before_m + progress * piece_m) / whole_m - 1.0,
                length_m: node.share * piece_m,
                position_m: from.lerp(&to, progress),
                tangent: (to - from) / piece_m,
            });
        }
        before_m += piece_m;
    }
    nodes
}

/// Returns Gauss nodes along half of a circle, from pole to pole.
fn nodes_over_sphere(radius_m: f64, patterns: usize) -> Vec<LineNode> {
    let line_node = |node: gauss::GaussNode| {
        let (sin, cos) = (0.5 * PI * node.place).sin_cos();
        LineNode {
            place: node.place,
            length_m: node.share * PI * radius_m,
            position_m: Vector2::new(sin, cos) * radius_m,
            tangent: Vector2::new(cos, -sin),
        }
    };
    gauss::compute_rule(node_count(patterns as f64))
        .into_iter()
        .map(line_node)
        .collect()
}

/// A node of one sheet in the conductor's frame, with each pattern's density of current there.
struct SheetNode {
    centre_m: Vec3,
    sides_m: [Vec3; 2],
    densities: Vec<([usize; 2], Vec3)>,
}

/// Returns the nodes of the sheet that lies `offset_m` outside the middle of a wall. They are
/// enough for `along` and `across` patterns, but have the densities of only `counts`.
fn sheet_nodes(
    shape: ConductorShape,
    offset_m: f64,
    [along, across]: [usize; 2],
    counts: [usize; 2],
) -> Vec<SheetNode> {
    let profile = match shape {
        ConductorShape::Plate { size_m } => {
            return plate_nodes(size_m, offset_m, [along, across], counts);
        }
        ConductorShape::Sphere { radius_m } => nodes_over_sphere(radius_m + offset_m, along),
        ConductorShape::Tube { radius_m, length_m } => nodes_along(
            &[-0.5, 0.5].map(|end| [end * length_m, radius_m + offset_m]),
            along,
        ),
        ConductorShape::Cylinder { radius_m, length_m } => {
            let [end_m, rim_m] = [0.5 * length_m + offset_m, radius_m + offset_m];
            nodes_along(
                &[[-end_m, 0.0], [-end_m, rim_m], [end_m, rim_m], [end_m, 0.0]],
                along,
            )
        }
        ConductorShape::Disc {
            radius_m,
            hole_radius_m,
        } => nodes_along(&[[offset_m, hole_radius_m], [offset_m, radius_m]], along),
    };
    revolved_nodes(&profile, across, counts)
}

fn revolved_nodes(
    profile: &[LineNode],
    resolved_waves: usize,
    [along, max_waves]: [usize; 2],
) -> Vec<SheetNode> {
    let profile_m = profile.iter().map(|node| node.length_m).sum();
    // A multiple of four keeps the symmetries of the frame's axes.
    let count_round = node_count(2.0 * resolved_waves as f64).next_multiple_of(4);
    let spacing_rad = TAU / count_round as f64;
    let mut nodes = Vec::new();
    for node in profile {
        let functions = LineFunctions::new(node.place, along, profile_m);
        let radius_m = node.position_m.y;
        for step in 0..count_round {
            let angle_rad = step as f64 * spacing_rad;
            let outward = Vec3::new(0.0, angle_rad.cos(), angle_rad.sin());
            let round = Vec3::x().cross(&outward);
            let tangent = Vec3::x() * node.tangent.x + outward * node.tangent.y;
            let mut densities = Vec::new();
            for (index, slope) in functions.slopes.iter().enumerate() {
                // Rings of current need not add up to nothing, so they have one pattern more.
                densities.push(([index, 0], round * *slope));
                let Some(value) = index.checked_sub(1).map(|below| functions.values[below]) else {
                    continue;
                };
                for waves in 1..=max_waves {
                    let (sin, cos) = (waves as f64 * angle_rad).sin_cos();
                    let crosswise = tangent * (value * waves as f64 / radius_m);
                    densities.push((
                        [index, 2 * waves - 1],
                        round * (slope * cos) + crosswise * sin,
                    ));
                    densities.push(([index, 2 * waves], round * (slope * sin) - crosswise * cos));
                }
            }
            nodes.push(SheetNode {
                centre_m: Vec3::x() * node.position_m.x + outward * radius_m,
                sides_m: [tangent * node.length_m, round * (radius_m * spacing_rad)],
                densities,
            });
        }
    }
    nodes
}

fn plate_nodes(
    size_m: [f64; 2],
    offset_m: f64,
    resolved: [usize; 2],
    counts: [usize; 2],
) -> Vec<SheetNode> {
    let [along_y, along_z] = [0, 1].map(|side| {
        let nodes = nodes_along(
            &[-0.5, 0.5].map(|end| [end * size_m[side], 0.0]),
            resolved[side],
        );
        let with_functions = |node: LineNode| {
            (
                LineFunctions::new(node.place, counts[side], size_m[side]),
                node,
            )
        };
        Vec::from_iter(nodes.into_iter().map(with_functions))
    });
    let mut nodes = Vec::new();
    for (of_y, y) in &along_y {
        for (of_z, z) in &along_z {
            let mut densities = Vec::new();
            for first in 0..counts[0] {
                for second in 0..counts[1] {
                    let by_y = of_y.slopes[first + 1] * of_z.values[second];
                    let by_z = of_y.values[first] * of_z.slopes[second + 1];
                    densities.push(([first, second], Vec3::new(0.0, -by_z, by_y)));
                }
            }
            nodes.push(SheetNode {
                centre_m: Vec3::new(offset_m, y.position_m.x, z.position_m.x),
                sides_m: [Vec3::y() * y.length_m, Vec3::z() * z.length_m],
                densities,
            });
        }
    }
    nodes
}

impl Patterns {
    /// Returns the patterns of some conductors, leaving out those that are finer than `resolution_m`.
    /// A wall's layers lie at the Gauss nodes of its thickness.
    pub fn new(conductors: &[Conductor], resolution_m: f64) -> Self {
        Self::with_counts(conductors, resolution_m, |counts| [counts, counts])
    }

    /// Returns the cells of the same sheets, smaller by about `factor` each way.
    pub fn finer_cells(
        conductors: &[Conductor],
        resolution_m: f64,
        factor: usize,
    ) -> Vec<SheetCell> {
        let finer = |counts: [usize; 2]| [counts.map(|count| factor * (count + 1)), [1, 1]];
        Self::with_counts(conductors, resolution_m, finer).cells
    }

    /// `choose` is given a sheet's numbers of patterns each way. It returns the numbers that its
    /// nodes are to resolve, and those that it is to have.
    fn with_counts(
        conductors: &[Conductor],
        resolution_m: f64,
        choose: impl Fn([usize; 2]) -> [[usize; 2]; 2],
    ) -> Self {
        let mut cells = Vec::new();
        let mut ids = Vec::new();
        // For each cell, the index of its sheet's first pattern and the elements of that sheet's.
        let mut cell_elements = Vec::new();
        let layers = conductors.iter().flat_map(|conductor| {
            gauss::compute_rule(conductor.layers)
                .into_iter()
                .map(move |layer| (conductor, layer))
        });
        for (sheet, (conductor, layer)) in layers.enumerate() {
            let counts = conductor
                .shape
                .pattern_counts(conductor.resolution_m.max(resolution_m));
            let offset_m = 0.5 * conductor.thickness_m * layer.place;
            let [resolved, counts] = choose(counts);
            let nodes = sheet_nodes(conductor.shape, offset_m, resolved, counts);
            let first_pattern = ids.len();
            for &([along, across], _) in &nodes[0].densities {
                ids.push(PatternId {
                    sheet,
                    along,
                    across,
                });
            }
            let pose = conductor.link_from_shape;
            let thickness_m = conductor.thickness_m * layer.share;
            for node in nodes {
                let cell = SheetCell {
                    centre_m: pose.translation.vector + pose.rotation * node.centre_m,
                    sides_m: node.sides_m.map(|side_m| pose.rotation * side_m),
                    sheet,
                    thickness_m,
                    conductance_s: conductor.conductivity_s_m * thickness_m,
                };
                let axes = pose.rotation.to_rotation_matrix().into_inner() * cell.area_m2();
                let elements = node.densities.iter().map(|(_, density)| axes * density);
                cell_elements.push((first_pattern, Vec::from_iter(elements)));
                cells.push(cell);
            }
        }
        let mut elements = DMatrix::zeros(3 * cells.len(), ids.len());
        for (cell, (first_pattern, of_cell)) in cell_elements.iter().enumerate() {
            for (pattern, element) in (*first_pattern..).zip(of_cell) {
                elements
                    .fixed_view_mut::<3, 1>(3 * cell, pattern)
                    .copy_from(element);
            }
        }
        Self {
            cells,
            ids,
            elements,
        }
    }
}
