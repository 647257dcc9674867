//! A moving frame, in the form that contact and joints compute with.

use crate::{LinkState, MassProperties, Mat3, Pose, Quat, Vec3};
use nalgebra::Rotation3;

/// Everything is in world axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    /// Columns are the frame's axes.
    pub axes: Mat3,
    pub origin: Vec3,
    pub velocity: Vec3,
    pub omega: Vec3,
    /// The accelerations that it would have if no joint accelerated.
    pub(crate) bias: Vec3,
    pub(crate) angular_bias: Vec3,
}

impl From<&LinkState> for Frame {
    fn from(state: &LinkState) -> Self {
        let axes = state.pose.rotation.to_rotation_matrix().into_inner();
        Self {
            axes,
            origin: state.pose.translation.vector,
            velocity: state.velocity,
            omega: state.omega,
            ..Self::default()
        }
    }
}

impl Frame {
    #[inline]
    pub(crate) fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.omega.cross(&(point - self.origin))
    }

    #[inline]
    pub fn point(&self, point_in_frame: Vec3) -> Vec3 {
        self.origin + self.axes * point_in_frame
    }

    /// A mass that is given in this frame.
    pub(crate) fn mass_in_world(&self, mass: &MassProperties) -> MassProperties {
        let turned = mass.turned(&self.axes);
        MassProperties {
            com_m: self.origin + turned.com_m,
            ..turned
        }
    }

    pub fn axis(&self, index: usize) -> Vec3 {
        self.axes.column(index).into()
    }

    pub fn state(&self) -> LinkState {
        let rotation = Quat::new_normalize(*Quat::from_rotation_matrix(
            &Rotation3::from_matrix_unchecked(self.axes),
        ));
        LinkState {
            pose: Pose::from_parts(self.origin.into(), rotation),
            velocity: self.velocity,
            omega: self.omega,
        }
    }

    /// A frame that is fixed in this one.
    #[inline(always)]
    pub fn carried(mut self, pose: &Pose) -> Self {
        self.shift(self.axes * pose.translation.vector);
        if pose.rotation.imag() != Vec3::zeros() {
            self.axes *= pose.rotation.to_rotation_matrix().into_inner();
        }
        self
    }

    #[inline(always)]
    pub(crate) fn shift(&mut self, arm: Vec3) {
        let swept = self.omega.cross(&arm);
        self.origin += arm;
        self.velocity += swept;
        self.bias += self.angular_bias.cross(&arm) + self.omega.cross(&swept);
    }
}
