//! Orders the rows of a step's matrix so that its envelope is narrow, by the reverse Cuthill-McKee
//! method on the graph of the bodies that touch.

/// The scratch for ordering the members of an island.
#[derive(Clone, Default)]
pub struct MemberOrder {
    /// Each two members that touch, both ways round, sorted.
    edges: Vec<[usize; 2]>,
    /// The members by how many others they touch, the fewest first.
    by_degree: Vec<(usize, usize)>,
    is_listed: Vec<bool>,
    order: Vec<usize>,
}

/// Returns the entries of a sorted list of edges that lead from `member`.
fn edges_from(edges: &[[usize; 2]], member: usize) -> &[[usize; 2]] {
    let start = edges.partition_point(|edge| edge[0] < member);
    let end = edges.partition_point(|edge| edge[0] <= member);
    &edges[start..end]
}

impl MemberOrder {
    /// Allocates ahead for that many members.
    pub fn reserve(&mut self, members: usize) {
        self.edges.reserve(12 * members);
        self.by_degree.reserve(members);
        self.is_listed.reserve(members);
        self.order.reserve(members);
    }

    /// Returns the order in which to eliminate `count` members, of which the `pairs` touch.
    pub fn find(&mut self, count: usize, pairs: impl Iterator<Item = [usize; 2]>) -> &[usize] {
        self.edges.clear();
        self.edges.extend(pairs.flat_map(|[a, b]| [[a, b], [b, a]]));
        self.edges.sort_unstable();
        self.by_degree.clear();
        let degrees = (0..count).map(|member| (edges_from(&self.edges, member).len(), member));
        self.by_degree.extend(degrees);
        self.by_degree.sort_unstable();

        // Each group of members that touch is searched breadth first, from one at its fringe.
        self.is_listed.clear();
        self.is_listed.resize(count, false);
        self.order.clear();
        for &(_, first) in &self.by_degree {
            let mut next = self.order.len();
            if !std::mem::replace(&mut self.is_listed[first], true) {
                self.order.push(first);
            }
            while let Some(&member) = self.order.get(next) {
                next += 1;
                for &[_, neighbour] in edges_from(&self.edges, member) {
                    if !std::mem::replace(&mut self.is_listed[neighbour], true) {
                        self.order.push(neighbour);
                    }
                }
            }
        }
        self.order.reverse();
        &self.order
    }
}
