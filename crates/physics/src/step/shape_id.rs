//! Names a shape of a mechanism.

use crate::Mechanism;
use crate::contact::Collider;

/// A shape, by its link and its place among that link's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShapeId {
    pub link: usize,
    index: usize,
}

impl ShapeId {
    pub fn of(self, mechanism: &Mechanism) -> &Collider {
        &mechanism.links[self.link].colliders[self.index]
    }

    /// Its mesh's first piece, or else itself.
    pub fn whole(self, mechanism: &Mechanism) -> Self {
        Self {
            index: self.index - self.of(mechanism).piece.map_or(0, |own| own.0),
            ..self
        }
    }
}

pub fn shapes_of(mechanism: &Mechanism) -> impl Iterator<Item = ShapeId> {
    let links = mechanism.links.iter().enumerate();
    links.flat_map(|(link, own)| (0..own.colliders.len()).map(move |index| ShapeId { link, index }))
}
