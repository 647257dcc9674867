//! What a body is made of, and the state that moves it.

use super::{Frame, Linkage, LinkageState};
use crate::contact::{Collider, Fittings, Manifold, Placed, Shape};
use crate::fans::FanState;
use crate::{LinkId, LinkState, MassProperties, Pose, Vec3, WheelState};
use serde::{Deserialize, Serialize};

/// The constant part of one body. Loads, coils and shapes attach to its links.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mechanism {
    /// The root link is welded to the world.
    pub fixed: bool,
    /// The root comes first, and a parent before its children. Links welded together are merged.
    pub links: Vec<Link>,
    /// Empty for a single rigid body.
    pub linkage: Linkage,
    pub fittings: Fittings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub mass: MassProperties,
    pub colliders: Vec<Collider>,
}

/// Positions, velocities and actuator states of one body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BodyState {
    /// World from root link.
    pub pose: Pose,
    /// Of the root link's origin, in world axes.
    pub velocity_world: Vec3,
    pub angular_velocity_world: Vec3,
    /// Of the root link's origin: the mean over the tick that led here.
    pub accel_world: Vec3,
    pub linkage: LinkageState,
    pub fans: FanState,
    pub wheels: Vec<WheelState>,
}

impl Link {
    /// A bound on how far its shapes reach from its centre of mass; `None` if it has none.
    pub fn reach_m(&self) -> Option<f64> {
        let reach = |shape: &Collider| {
            (shape.link_from_shape.translation.vector - self.mass.com_m).norm()
                + shape.shape.bounding_radius()
        };
        self.colliders
            .iter()
            .filter(|own| own.shape != Shape::Plane)
            .map(reach)
            .reduce(f64::max)
    }
}

impl BodyState {
    /// Like `clone_from`, but it keeps its own room.
    pub fn copy_from(&mut self, other: &Self) {
        let Self {
            pose,
            velocity_world,
            angular_velocity_world,
            accel_world,
            linkage,
            fans,
            wheels,
        } = other;
        let (
            LinkageState {
                joints,
                drives,
                loose,
                inputs,
                strains,
            },
            FanState {
                speeds_rad_s,
                openings,
            },
        ) = (linkage, fans);
        (self.pose, self.velocity_world) = (*pose, *velocity_world);
        (self.angular_velocity_world, self.accel_world) = (*angular_velocity_world, *accel_world);
        self.linkage.joints.clone_from(joints);
        self.linkage.drives.clone_from(drives);
        self.linkage.loose.clone_from(loose);
        self.linkage.inputs.clone_from(inputs);
        self.linkage.strains.clone_from(strains);
        self.fans.speeds_rad_s.clone_from(speeds_rad_s);
        self.fans.openings.clone_from(openings);
        self.wheels.clone_from(wheels);
    }

    #[inline]
    pub fn has_rotors(&self) -> bool {
        !self.wheels.is_empty() || !self.fans.speeds_rad_s.is_empty()
    }

    #[inline]
    pub fn position(&self) -> Vec3 {
        self.pose.translation.vector
    }

    #[inline]
    pub fn body_rate(&self) -> Vec3 {
        self.pose
            .rotation
            .inverse_transform_vector(&self.angular_velocity_world)
    }

    /// Puts the root link there, and carries the loose links along.
    pub fn place(&mut self, root: LinkState) {
        let (before, turn) = (
            self.root(),
            root.pose.rotation * self.pose.rotation.inverse(),
        );
        for link in &mut self.linkage.loose {
            let root_from_link = before.pose.inverse() * link.pose;
            let (was, is) = (
                before.carried(&root_from_link),
                root.carried(&root_from_link),
            );
            let (velocity, omega) = (
                turn * (link.velocity - was.velocity),
                turn * (link.omega - was.omega),
            );
            *link = LinkState {
                pose: is.pose,
                velocity: is.velocity + velocity,
                omega: is.omega + omega,
            };
        }
        (self.pose, self.velocity_world, self.angular_velocity_world) =
            (root.pose, root.velocity, root.omega);
    }

    #[inline]
    pub fn root(&self) -> LinkState {
        LinkState {
            pose: self.pose,
            velocity: self.velocity_world,
            omega: self.angular_velocity_world,
        }
    }
}

impl Mechanism {
    pub fn rigid(mass: MassProperties, colliders: Vec<Collider>, fixed: bool) -> Self {
        Self {
            fixed,
            links: vec![Link { mass, colliders }],
            linkage: Linkage::default(),
            fittings: Fittings::default(),
        }
    }

    pub fn root(&self) -> &Link {
        &self.links[LinkId::ROOT.0]
    }

    pub fn is_immovable(&self) -> bool {
        self.fixed && self.linkage.joints.is_empty()
    }

    /// Whether that link is welded to the world.
    pub fn is_still(&self, link: LinkId) -> bool {
        self.fixed && link == LinkId::ROOT
    }

    /// Of the links that can move. With none, it is infinite.
    pub fn mass_kg(&self) -> f64 {
        if self.is_immovable() {
            f64::INFINITY
        } else {
            self.links[usize::from(self.fixed)..]
                .iter()
                .map(|link| link.mass.mass_kg)
                .sum()
        }
    }

    /// One per link. Loose links are where the state says. Those that it lacks are where their joints would put them.
    pub fn link_states(&self, state: &BodyState) -> Vec<LinkState> {
        let mut links = vec![state.root()];
        let mut loose = state.linkage.loose.iter();
        for joint in &self.linkage.joints {
            let given = joint.is_loose().then(|| loose.next()).flatten().copied();
            let carried = || {
                Frame::from(&links[joint.parent.0])
                    .through(joint, &state.linkage.joints[joint.axes()], |_, _, _| {})
                    .state()
            };
            links.push(given.unwrap_or_else(carried));
        }
        links
    }

    /// Its collision shapes, in the world.
    pub fn shapes(&self, state: &BodyState) -> Vec<Placed<'_>> {
        let links = self.links.iter().zip(self.link_states(state));
        links
            .flat_map(|(link, now)| {
                link.colliders
                    .iter()
                    .map(move |shape| shape.placed(&Frame::from(&now)))
            })
            .collect()
    }

    /// For each two shapes of which one can move and that overlap as they stand: the depth, and their surfaces.
    pub fn overlaps(
        &self,
        state: &BodyState,
        other: &Self,
        other_state: &BodyState,
    ) -> Vec<(f64, [usize; 2])> {
        let [own, others] = [(self, state), (other, other_state)].map(|(body, state)| {
            let links = body.links.iter().enumerate();
            let facts = links
                .flat_map(|(link, own)| own.colliders.iter().map(move |own| (LinkId(link), own)));
            Vec::from_iter(body.shapes(state).into_iter().zip(facts))
        });
        let (mut manifold, pairs) = (
            Manifold::default(),
            own.iter().flat_map(|a| others.iter().map(move |b| (a, b))),
        );
        let moving = pairs.filter(|(a, b)| {
            !(self.is_still(a.1.0) && other.is_still(b.1.0)) && a.1.1.meets(b.1.1)
        });
        moving
            .map(|(a, b)| (manifold.find(&a.0, &b.0), [a.1.1.surface, b.1.1.surface]))
            .filter(|own| own.0 > 0.0)
            .collect()
    }

    /// Puts each loose link where its joint's values say, moving with its parent.
    pub fn place_loose_links(&self, state: &mut BodyState) {
        state.linkage.loose.clear();
        let links = self
            .link_states(state)
            .into_iter()
            .skip(1)
            .zip(&self.linkage.joints);
        state.linkage.loose = links
            .filter(|(_, joint)| joint.is_loose())
            .map(|(link, _)| link)
            .collect();
    }

    /// Of all the links as they stand, in the root link's frame.
    pub fn locked_mass(&self, state: &BodyState) -> MassProperties {
        if self.links.len() == 1 {
            return self.root().mass;
        }
        let root_from_world = state.pose.inverse();
        let others = self.links.iter().zip(self.link_states(state)).skip(1);
        others.fold(self.root().mass, |sum, (link, now)| {
            sum.joined(&link.mass.transformed(&(root_from_world * now.pose)))
        })
    }
}

impl AsRef<Self> for Mechanism {
    fn as_ref(&self) -> &Self {
        self
    }
}
