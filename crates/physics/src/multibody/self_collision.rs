//! Which of a body's own links collide with each other.

use crate::contact::Manifold;
use crate::{BodyState, LinkId, Mechanism};
use serde::{Deserialize, Serialize};

/// The rule by which a body's own links collide: all do, but for the pairs that it lists.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SelfCollision {
    /// The pairs of links that pass through each other, sorted, each with the lower index first.
    pub exempt: Vec<[LinkId; 2]>,
}

impl SelfCollision {
    /// Returns the rule for a body that starts in `state`, or `None` if no two of its links could
    /// collide.
    ///
    /// Two links pass through each other if a joint holds them together, whether that is a joint of
    /// the tree, one that closes a loop, or a bushing. So do two that overlap at the start, since
    /// their shapes were evidently not made to be kept apart.
    pub fn for_start(mechanism: &Mechanism, state: &BodyState) -> Option<Self> {
        let linkage = &mechanism.linkage;
        let mut rule = Self::default();
        for (joint, child) in linkage.joints.iter().zip(1..) {
            rule.add_exempt([joint.parent, LinkId(child)]);
        }
        let loops = linkage.loops.iter().map(|closure| closure.ends);
        for ends in loops.chain(linkage.bushings.iter().map(|bushing| bushing.ends)) {
            rule.add_exempt(ends.map(|end| end.link));
        }

        let shapes: Vec<_> = mechanism.colliders().zip(mechanism.shapes(state)).collect();
        let mut manifold = Manifold::default();
        for (index, ((link_a, a), placed_a)) in shapes.iter().enumerate() {
            for ((link_b, b), placed_b) in &shapes[index + 1..] {
                let links = [*link_a, *link_b];
                let reach_m = a.shape.bounding_radius() + b.shape.bounding_radius();
                if (placed_a.centre - placed_b.centre).norm() <= reach_m
                    && rule.may_collide(links)
                    && a.may_touch(b)
                    && manifold.overlap(placed_a, placed_b)
                {
                    rule.add_exempt(links);
                }
            }
        }

        let mut solid_links: Vec<LinkId> = shapes.iter().map(|((link, _), _)| *link).collect();
        solid_links.dedup();
        let collides_with_another = |link: &LinkId| {
            solid_links
                .iter()
                .any(|other| rule.may_collide([*link, *other]))
        };
        solid_links
            .iter()
            .any(collides_with_another)
            .then_some(rule)
    }

    /// Returns whether two links of the body collide.
    #[inline]
    pub fn may_collide(&self, [a, b]: [LinkId; 2]) -> bool {
        a != b && self.exempt.binary_search(&[a.min(b), a.max(b)]).is_err()
    }

    fn add_exempt(&mut self, [a, b]: [LinkId; 2]) {
        let pair = [a.min(b), a.max(b)];
        if let Err(place) = self.exempt.binary_search(&pair) {
            self.exempt.insert(place, pair);
        }
    }
}
