//! A joint, and how it carries a frame from parent to child.

use super::Coupling;
use crate::frame::Frame;
use crate::link::JointState;
use crate::{LinkId, Pose, Vec3};
use nalgebra::Rotation3;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    pub name: String,
    pub parent: LinkId,
    /// Parent from child, with every freedom at zero.
    pub origin: Pose,
    pub kind: JointKind,
    pub first_axis: usize,
    /// Makes the child a free body, held by a bushing in the directions that the joint blocks.
    pub coupling: Option<Coupling>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JointKind {
    /// Each freedom is in the frame that the one before it leaves.
    Series(Vec<Freedom>),
    /// Positions are a rotation vector, and velocities are in the child's axes.
    Ball,
    /// The child is free, and `origin` is only where it starts.
    Floating,
}

/// Per unit of its coordinate: a move along `slide`, then a turn about `turn`. Only a mode has both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Freedom {
    pub slide: Vec3,
    pub turn: Vec3,
}

impl Joint {
    pub fn axes(&self) -> Range<usize> {
        let count = match &self.kind {
            JointKind::Series(freedoms) => freedoms.len(),
            JointKind::Ball => 3,
            JointKind::Floating => 0,
        };
        self.first_axis..self.first_axis + count
    }

    /// Whether the child is the free root of a tree of its own.
    pub fn is_loose(&self) -> bool {
        self.coupling.is_some() || self.kind == JointKind::Floating
    }
}

impl Frame {
    /// The child's frame. `found` is told of each freedom in world axes, and of the point that it turns about.
    #[inline(always)]
    pub(super) fn through(
        self,
        joint: &Joint,
        states: &[JointState],
        mut found: impl FnMut(usize, Freedom, Vec3),
    ) -> Self {
        let mut frame = self.carried(&joint.origin);
        match &joint.kind {
            JointKind::Series(freedoms) => {
                for (index, (freedom, state)) in freedoms.iter().zip(states).enumerate() {
                    found(index, frame.advance(freedom, state), frame.origin);
                }
            }
            JointKind::Ball => {
                frame.axes *=
                    Rotation3::new(Vec3::from_fn(|index, _| states[index].position)).into_inner();
                frame.spin(frame.axes * Vec3::from_fn(|index, _| states[index].velocity));
                (0..3).for_each(|index| {
                    found(
                        index,
                        Freedom {
                            slide: Vec3::zeros(),
                            turn: frame.axis(index),
                        },
                        frame.origin,
                    )
                });
            }
            JointKind::Floating => {}
        }
        frame
    }

    #[inline(always)]
    fn advance(&mut self, freedom: &Freedom, state: &JointState) -> Freedom {
        let mut in_world = Freedom::default();
        if freedom.slide != Vec3::zeros() {
            in_world.slide = self.axes * freedom.slide;
            self.shift(in_world.slide * state.position);
            self.bias += self.omega.cross(&in_world.slide) * (2.0 * state.velocity);
            self.velocity += in_world.slide * state.velocity;
        }
        if freedom.turn != Vec3::zeros() {
            in_world.turn = self.axes * freedom.turn;
            self.turn(freedom.turn, state.position);
            self.spin(in_world.turn * state.velocity);
        }
        in_world
    }

    #[inline]
    fn turn(&mut self, about: Vec3, position: f64) {
        // Most joints turn about one of the frame's own axes, which only mixes the other two.
        let (first, second, angle) = match [about.x, about.y, about.z] {
            [along, 0.0, 0.0] => (1, 2, along * position),
            [0.0, along, 0.0] => (2, 0, along * position),
            [0.0, 0.0, along] => (0, 1, along * position),
            _ => return self.axes *= Rotation3::new(about * position).into_inner(),
        };
        let ((sine, cosine), u, v) = (angle.sin_cos(), self.axis(first), self.axis(second));
        self.axes.set_column(first, &(u * cosine + v * sine));
        self.axes.set_column(second, &(v * cosine - u * sine));
    }

    #[inline]
    fn spin(&mut self, relative_omega: Vec3) {
        self.angular_bias += self.omega.cross(&relative_omega);
        self.omega += relative_omega;
    }
}
