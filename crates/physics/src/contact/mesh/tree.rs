//! A bounding volume hierarchy of oriented boxes over a mesh's triangles, as in Gottschalk, Lin and
//! Manocha's OBBTree. Boxes that lie along the surface fit the long, thin triangles of CAD files.

use super::MeshSurface;
use super::crossings::RelativePose;
use super::oriented_box::{BoxPose, OrientedBox, fitted_axes};
use crate::contact::Bounds;
use crate::{Mat3, Vec3};
use arrayvec::ArrayVec;
use std::ops::Range;

const MAX_LEAF_TRIANGLES: usize = 2;
/// A split is chosen on no more than this many of a node's triangles.
const MAX_SPLIT_SAMPLES: usize = 32;
/// Each child has at least this fraction of its parent's triangles.
const MIN_CHILD_FRACTION: f64 = 0.15;
/// With that fraction, the tree of the largest mesh has fewer levels than this.
const MAX_LEVELS: usize = 100;
/// Each box is grown by this fraction of the mesh's radius, which covers the rounding in its tests.
const MARGIN_FRACTION: f64 = 1e-6;

/// A box, and the triangles that it holds.
#[derive(Clone, Debug)]
struct BoxNode {
    bounds: OrientedBox,
    /// The range of the node's triangles in the tree's order.
    triangles: Range<u32>,
    /// The index of the second child, or zero for a leaf. The first child follows its parent.
    second_child: u32,
}

/// The hierarchy of one mesh. Its root is the first node.
#[derive(Clone, Debug)]
pub struct BoxTree {
    nodes: Vec<BoxNode>,
    /// The indices of the triangles, with those of each node next to each other.
    order: Vec<u32>,
    /// The room that each box has to spare.
    margin_m: f64,
}

impl BoxNode {
    #[inline]
    fn is_leaf(&self) -> bool {
        self.second_child == 0
    }
}

impl BoxTree {
    /// Builds the tree of a surface that has at least one triangle, within `radius_m` of its origin.
    pub fn new(surface: &MeshSurface, radius_m: f64) -> Self {
        let keys = surface.all_corners().map(|[a, b, c]| TriangleKeys {
            centre: (a + b + c) / 3.0,
            length_m: (a - b).norm().max((b - c).norm()).max((c - a).norm()),
        });
        let keys: Vec<TriangleKeys> = keys.collect();
        let mut tree = Self {
            nodes: Vec::new(),
            order: (0..keys.len() as u32).collect(),
            margin_m: MARGIN_FRACTION * radius_m,
        };
        tree.add_node(surface, &keys, 0..keys.len() as u32);
        tree
    }

    /// Adds the node of a range of triangles, and all the nodes below it.
    fn add_node(&mut self, surface: &MeshSurface, keys: &[TriangleKeys], range: Range<u32>) {
        let triangles = &mut self.order[range.start as usize..range.end as usize];
        let axes = fitted_axes(surface, triangles);
        let index = self.nodes.len();
        self.nodes.push(BoxNode {
            bounds: OrientedBox::around(surface, triangles, &axes, self.margin_m),
            triangles: range.clone(),
            second_child: 0,
        });
        if triangles.len() <= MAX_LEAF_TRIANGLES {
            return;
        }
        let (order, fraction) = choose_split(surface, keys, triangles, &axes);
        let position = |triangle: &u32| order.key(&keys[*triangle as usize]);
        let middle = (fraction * triangles.len() as f64).round() as usize;
        triangles.select_nth_unstable_by(middle, |a, b| {
            position(a).total_cmp(&position(b)).then(a.cmp(b))
        });
        let middle = range.start + middle as u32;
        self.add_node(surface, keys, range.start..middle);
        self.nodes[index].second_child = self.nodes.len() as u32;
        self.add_node(surface, keys, middle..range.end);
    }

    /// Returns the box that holds the whole mesh.
    pub fn root(&self) -> &OrientedBox {
        &self.nodes[0].bounds
    }

    #[inline]
    fn triangles(&self, node: &BoxNode) -> &[u32] {
        &self.order[node.triangles.start as usize..node.triangles.end as usize]
    }

    /// Visits the triangles of every box whose `cost` is below a limit, the cheapest first (branch
    /// and bound). `visit` returns the new limit. Returns the least cost of a box that was left out.
    #[inline]
    pub fn search(
        &self,
        cost: impl Fn(&OrientedBox) -> f64,
        mut limit: f64,
        mut visit: impl FnMut(u32) -> f64,
    ) -> f64 {
        let mut waiting = ArrayVec::<(usize, f64), MAX_LEVELS>::new();
        waiting.push((0, cost(self.root())));
        let mut least_left_out = f64::MAX;
        while let Some((index, node_cost)) = waiting.pop() {
            let node = &self.nodes[index];
            if node_cost >= limit {
                least_left_out = least_left_out.min(node_cost);
            } else if node.is_leaf() {
                for &triangle in self.triangles(node) {
                    limit = visit(triangle);
                }
            } else {
                let children = [index + 1, node.second_child as usize];
                let [first, second] =
                    children.map(|child| (child, cost(&self.nodes[child].bounds)));
                let is_first_cheaper = first.1 <= second.1;
                waiting.push(if is_first_cheaper { second } else { first });
                waiting.push(if is_first_cheaper { first } else { second });
            }
        }
        least_left_out
    }

    /// Visits the triangles of every two leaves that may be within `reach_m`, one of this tree and
    /// one of `other`, until `visit` returns false. Returns a lower bound on the distance between
    /// the triangles that were left out.
    #[inline]
    pub fn visit_near_leaves(
        &self,
        other: &Self,
        pose: &RelativePose,
        reach_m: f64,
        mut visit: impl FnMut(&[u32], &[u32]) -> bool,
    ) -> f64 {
        let mut waiting = ArrayVec::<[u32; 2], { 2 * MAX_LEVELS }>::new();
        waiting.push([0, 0]);
        let mut least_gap_m = f32::MAX;
        let pose = BoxPose::new(&pose.rotation, pose.offset);
        let reach_m = reach_m as f32;
        while let Some([first, second]) = waiting.pop() {
            let a = &self.nodes[first as usize];
            let b = &other.nodes[second as usize];
            let gap_m = a.bounds.gap_m(&b.bounds, &pose, reach_m);
            if gap_m > reach_m {
                least_gap_m = least_gap_m.min(gap_m);
            } else if a.is_leaf() && b.is_leaf() {
                if !visit(self.triangles(a), other.triangles(b)) {
                    return 0.0;
                }
            } else if b.is_leaf() || !a.is_leaf() && a.bounds.is_larger_than(&b.bounds) {
                waiting.push([a.second_child, second]);
                waiting.push([first + 1, second]);
            } else {
                waiting.push([first, b.second_child]);
                waiting.push([first, second + 1]);
            }
        }
        least_gap_m.into()
    }
}

/// An order in which a node's triangles can be lined up, to split them in two.
#[derive(Clone, Copy)]
enum SplitOrder {
    /// By the positions of their centres along a direction.
    Along(Vec3),
    /// By their lengths, since one long triangle spoils the box of many short ones.
    ByLength,
}

/// What a triangle is lined up by.
struct TriangleKeys {
    centre: Vec3,
    length_m: f64,
}

impl SplitOrder {
    #[inline]
    fn key(&self, keys: &TriangleKeys) -> f64 {
        match self {
            Self::Along(direction) => keys.centre.dot(direction),
            Self::ByLength => keys.length_m,
        }
    }
}

/// Chooses how to split a node by the surface area heuristic, on a sample of its triangles.
/// Returns their order, and the fraction of them that goes to the first child.
fn choose_split(
    surface: &MeshSurface,
    keys: &[TriangleKeys],
    triangles: &[u32],
    axes: &Mat3,
) -> (SplitOrder, f64) {
    // An odd stride does not pick one triangle of every quadrilateral.
    let stride = triangles.len().div_ceil(MAX_SPLIT_SAMPLES) | 1;
    let mut samples = ArrayVec::<(f64, u32, Bounds), MAX_SPLIT_SAMPLES>::new();
    for &triangle in triangles.iter().step_by(stride) {
        let corners = surface.corners(triangle).map(|corner| axes.tr_mul(&corner));
        samples.push((0.0, triangle, Bounds::around(&corners)));
    }
    let count = samples.len();
    let area_m2 = |bounds: &Bounds| {
        let size = bounds.max - bounds.min;
        // A flat box is met by as much as comes near its border.
        let size = size.add_scalar(0.05 * size.max());
        size.x * size.y + size.y * size.z + size.z * size.x
    };
    let along = |axis: usize| SplitOrder::Along(axes.column(axis).into());
    let mut best = (along(0), 0.5);
    let mut least_cost = f64::MAX;
    for order in [along(0), along(1), along(2), SplitOrder::ByLength] {
        for (key, triangle, _) in &mut samples {
            *key = order.key(&keys[*triangle as usize]);
        }
        samples.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut second_areas_m2 = [0.0; MAX_SPLIT_SAMPLES];
        let mut second = samples[count - 1].2;
        for split in (1..count).rev() {
            second = second.union(samples[split].2);
            second_areas_m2[split] = area_m2(&second);
        }
        let mut first = samples[0].2;
        for split in 1..count {
            first = first.union(samples[split - 1].2);
            let fraction = split as f64 / count as f64;
            let cost = fraction * area_m2(&first) + (1.0 - fraction) * second_areas_m2[split];
            if cost < least_cost && fraction.min(1.0 - fraction) >= MIN_CHILD_FRACTION {
                least_cost = cost;
                best = (order, fraction);
            }
        }
    }
    best
}
