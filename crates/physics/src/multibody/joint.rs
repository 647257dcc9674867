//! A joint, and the forward kinematics that carry a frame across it from parent to child.

use super::JointCoupling;
use crate::frame::MovingFrame;
use crate::link::JointState;
use crate::{LinkId, Pose, Vec3};
use nalgebra::Rotation3;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The connection of a link to its parent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    /// The joint's name, which is empty for a joint that only carries a flexible link's mass.
    pub name: String,
    /// The link that the joint is mounted on.
    pub parent: LinkId,
    /// The pose of the child link in the parent's frame, with every axis at zero.
    pub origin: Pose,
    /// The motion that the joint allows.
    pub kind: JointKind,
    /// The index of the joint's first axis in [`super::Linkage::axes`]. The others follow it.
    pub first_axis: usize,
    /// If this is set, the child is a free link, held by springs in the directions that the joint
    /// blocks.
    pub coupling: Option<JointCoupling>,
}

/// The motion that a joint allows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JointKind {
    /// A chain of single axes, each in the frame that the one before it leaves. A revolute or a
    /// prismatic joint has one.
    Series(Vec<AxisMotion>),
    /// A spherical joint. Its positions are a rotation vector, and its velocities are in the
    /// child's axes.
    Ball,
    /// No constraint: the child is free, and the joint's origin is only where it starts.
    Floating,
}

/// The motion that one unit of a joint coordinate causes: a translation, then a rotation. Only a
/// flexible mode has both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AxisMotion {
    /// The translation per unit of the coordinate. It is zero for a revolute axis.
    pub slide: Vec3,
    /// The rotation vector per unit of the coordinate. It is zero for a prismatic axis.
    pub turn: Vec3,
}

impl Joint {
    /// Returns the indices of the joint's axes in [`super::Linkage::axes`].
    pub fn axes(&self) -> Range<usize> {
        let count = match &self.kind {
            JointKind::Series(freedoms) => freedoms.len(),
            JointKind::Ball => 3,
            JointKind::Floating => 0,
        };
        self.first_axis..self.first_axis + count
    }

    /// Returns whether the joint's child is a free link, and so the root of a separate tree.
    pub fn has_free_child(&self) -> bool {
        self.coupling.is_some() || self.kind == JointKind::Floating
    }
}

impl MovingFrame {
    /// Returns the frame of the joint's child, given its parent's. `visit_axis` is called with each
    /// axis's index in the joint, its motion in world axes, and the point that it turns about.
    #[inline(always)]
    pub(super) fn across_joint(
        self,
        joint: &Joint,
        states: &[JointState],
        mut visit_axis: impl FnMut(usize, AxisMotion, Vec3),
    ) -> Self {
        let mut frame = self.attached_frame(&joint.origin);
        match &joint.kind {
            JointKind::Series(freedoms) => {
                for (index, (freedom, state)) in freedoms.iter().zip(states).enumerate() {
                    visit_axis(index, frame.advance(freedom, state), frame.origin);
                }
            }
            JointKind::Ball => {
                let rotation_vector = Vec3::from_fn(|index, _| states[index].position);
                frame.axes *= Rotation3::new(rotation_vector).into_inner();
                frame.spin(frame.axes * Vec3::from_fn(|index, _| states[index].velocity));
                for index in 0..3 {
                    let freedom = AxisMotion {
                        slide: Vec3::zeros(),
                        turn: frame.axis(index),
                    };
                    visit_axis(index, freedom, frame.origin);
                }
            }
            JointKind::Floating => {}
        }
        frame
    }

    /// Moves the frame along one axis, and returns that axis's motion in world axes.
    #[inline(always)]
    fn advance(&mut self, freedom: &AxisMotion, state: &JointState) -> AxisMotion {
        let mut in_world = AxisMotion::default();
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

    /// Rotates the frame by `position` times `about`, which is in the frame's axes.
    #[inline]
    fn turn(&mut self, about: Vec3, position: f64) {
        // Most joints turn about one of the frame's own axes, which only mixes the other two.
        let (first, second, angle) = match [about.x, about.y, about.z] {
            [along, 0.0, 0.0] => (1, 2, along * position),
            [0.0, along, 0.0] => (2, 0, along * position),
            [0.0, 0.0, along] => (0, 1, along * position),
            _ => return self.axes *= Rotation3::new(about * position).into_inner(),
        };
        let (sine, cosine) = angle.sin_cos();
        let u = self.axis(first);
        let v = self.axis(second);
        self.axes.set_column(first, &(u * cosine + v * sine));
        self.axes.set_column(second, &(v * cosine - u * sine));
    }

    /// Adds a joint's angular velocity, and the bias acceleration ω × ω_relative that comes with
    /// it.
    #[inline]
    fn spin(&mut self, relative_omega: Vec3) {
        self.angular_bias += self.omega.cross(&relative_omega);
        self.omega += relative_omega;
    }
}
