//! Disjoint sets of small integers (union-find).

/// A partition of the integers below some count. Each set is named by its least member.
#[derive(Clone, Debug, Default)]
pub struct UnionFind {
    /// For each integer, another of its set, or itself if it names that set.
    parents: Vec<usize>,
}

impl UnionFind {
    /// Puts each integer below `count` in a set of its own.
    pub fn new(count: usize) -> Self {
        let parents = (0..count).collect();
        Self { parents }
    }

    /// Starts again with each integer below `count` in a set of its own.
    #[inline]
    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count);
    }

    /// Allocates ahead for that many integers.
    pub fn reserve(&mut self, count: usize) {
        self.parents.reserve(count);
    }

    /// Returns the least member of the set that holds `member`, and halves the path to it.
    #[inline]
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    /// Returns the least member of the set that holds `member`, and changes nothing.
    pub fn peek(&self, mut member: usize) -> usize {
        while self.parents[member] != member {
            member = self.parents[member];
        }
        member
    }

    /// Merges the sets of two integers, and returns whether they were apart.
    #[inline]
    pub fn unite(&mut self, a: usize, b: usize) -> bool {
        let [a, b] = [self.find(a), self.find(b)];
        self.parents[a.max(b)] = a.min(b);
        a != b
    }
}
