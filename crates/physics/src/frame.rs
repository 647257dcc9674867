//! A moving frame, in the form that contact and joints compute with.

use crate::{LinkState, MassProperties, Mat3, Pose, Quat, Vec3};
use nalgebra::Rotation3;

/// The pose and the velocity of a frame, all in world axes. Unlike [`LinkState`] it holds a
/// rotation matrix, which is quicker to apply.
#[derive(Clone, Copy, Debug, Default)]
pub struct MovingFrame {
    /// The rotation from the frame to the world: its columns are the frame's axes.
    pub axes: Mat3,
    /// The position of the frame's origin.
    pub origin: Vec3,
    /// The velocity of the frame's origin.
    pub velocity: Vec3,
    /// The frame's angular velocity.
    pub omega: Vec3,
    /// The bias acceleration: that which the origin would have if no joint accelerated.
    pub(crate) bias: Vec3,
    /// The angular acceleration that the frame would have if no joint accelerated.
    pub(crate) angular_bias: Vec3,
}

impl From<&LinkState> for MovingFrame {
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

impl MovingFrame {
    /// Returns the velocity of the point of the frame that is at the world position `point`.
    #[inline]
    pub(crate) fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.omega.cross(&(point - self.origin))
    }

    /// Returns the world position of a point that is given in this frame.
    #[inline]
    pub fn point(&self, point_in_frame: Vec3) -> Vec3 {
        self.origin + self.axes * point_in_frame
    }

    /// Returns mass properties that are given in this frame as they are seen from the world.
    pub(crate) fn mass_in_world(&self, mass: &MassProperties) -> MassProperties {
        let rotated = mass.rotated(&self.axes);
        MassProperties {
            com_m: self.origin + rotated.com_m,
            ..rotated
        }
    }

    /// Returns the pose and the motion of this frame as an `observer` frame sees them.
    #[inline]
    pub(crate) fn seen_from(&self, observer: &Self) -> Self {
        let to_observer = observer.axes.transpose();
        Self {
            axes: to_observer * self.axes,
            origin: to_observer * (self.origin - observer.origin),
            velocity: to_observer * (self.velocity - observer.velocity_at(self.origin)),
            omega: to_observer * (self.omega - observer.omega),
            ..Self::default()
        }
    }

    /// Returns the frame's x, y or z axis, for an `index` of 0, 1 or 2.
    pub fn axis(&self, index: usize) -> Vec3 {
        self.axes.column(index).into()
    }

    /// Returns the frame's pose and velocity as a [`LinkState`].
    pub fn state(&self) -> LinkState {
        let matrix = Rotation3::from_matrix_unchecked(self.axes);
        let rotation = Quat::new_normalize(*Quat::from_rotation_matrix(&matrix));
        LinkState {
            pose: Pose::from_parts(self.origin.into(), rotation),
            velocity: self.velocity,
            omega: self.omega,
        }
    }

    /// Returns the frame that is rigidly attached to this one at `pose`.
    #[inline(always)]
    pub fn attached_frame(mut self, pose: &Pose) -> Self {
        self.shift(self.axes * pose.translation.vector);
        if pose.rotation.imag() != Vec3::zeros() {
            self.axes *= pose.rotation.to_rotation_matrix().into_inner();
        }
        self
    }

    /// Moves the origin to another point of the same rigid body, `offset` away in world axes.
    #[inline(always)]
    pub(crate) fn shift(&mut self, offset: Vec3) {
        let relative_velocity = self.omega.cross(&offset);
        self.origin += offset;
        self.velocity += relative_velocity;
        self.bias += self.angular_bias.cross(&offset) + self.omega.cross(&relative_velocity);
    }
}
