//! A set of a mesh's vertices, edges or triangles that is emptied in constant time.

/// A set of small integers. Each member holds the number of the generation that added it.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    generations: Vec<u32>,
    generation: u32,
}

impl Marks {
    /// Empties the set, and makes room for the members below `count`.
    #[inline]
    pub fn reset(&mut self, count: usize) {
        if self.generation == u32::MAX {
            self.generations.fill(0);
            self.generation = 0;
        }
        self.generation += 1;
        if self.generations.len() < count {
            self.generations.resize(count, 0);
        }
    }

    /// Adds a member, and returns whether it is new.
    #[inline]
    pub fn insert(&mut self, member: u32) -> bool {
        let before = std::mem::replace(&mut self.generations[member as usize], self.generation);
        before != self.generation
    }

    /// Returns whether the set has a member.
    #[inline]
    pub fn contains(&self, member: u32) -> bool {
        self.generations[member as usize] == self.generation
    }
}
