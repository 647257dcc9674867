//! A moving frame, and how a joint carries it from parent to child.

use super::{Freedom, Joint, JointKind, JointState, Linkage};
use crate::{BodyState, LinkState, Mat3, Pose, Quat, Vec3};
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
    pub(super) bias: Vec3,
    pub(super) angular_bias: Vec3,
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
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.omega.cross(&(point - self.origin))
    }

    #[inline]
    pub fn point(&self, point_in_frame: Vec3) -> Vec3 {
        self.origin + self.axes * point_in_frame
    }

    pub fn axis(&self, index: usize) -> Vec3 {
        self.axes.column(index).into()
    }

    pub fn state(&self) -> LinkState {
        let rotation = Quat::new_normalize(*Quat::from_rotation_matrix(&Rotation3::from_matrix_unchecked(self.axes)));
        LinkState { pose: Pose::from_parts(self.origin.into(), rotation), velocity: self.velocity, omega: self.omega }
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
    pub(super) fn shift(&mut self, arm: Vec3) {
        let swept = self.omega.cross(&arm);
        self.origin += arm;
        self.velocity += swept;
        self.bias += self.angular_bias.cross(&arm) + self.omega.cross(&swept);
    }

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
                frame.axes *= Rotation3::new(Vec3::from_fn(|index, _| states[index].position)).into_inner();
                frame.spin(frame.axes * Vec3::from_fn(|index, _| states[index].velocity));
                (0..3).for_each(|index| {
                    found(index, Freedom { slide: Vec3::zeros(), turn: frame.axis(index) }, frame.origin)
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

/// Loose links are where the state says. Those that it lacks are where their joints would put them.
pub(crate) fn link_states(linkage: &Linkage, state: &BodyState) -> Vec<LinkState> {
    let mut links = vec![state.root()];
    let mut loose = state.linkage.loose.iter();
    for joint in &linkage.joints {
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

/// The rate of a rotation vector, for an angular velocity in the axes that it turns away from.
/// For one in the turned axes, negate `rotation`.
pub(super) fn rotation_vector_rate(rotation: Vec3, omega: Vec3) -> Vec3 {
    let squared = rotation.norm_squared();
    let half = 0.5 * squared.sqrt();
    let factor = if squared < 1e-4 { 1.0 / 12.0 + squared / 720.0 } else { (1.0 - half / half.tan()) / squared };
    let cross = rotation.cross(&omega);
    omega - cross * 0.5 + rotation.cross(&cross) * factor
}

/// The same attitude by a turn of at most π. Its rate is singular at 2π.
pub(super) fn shorten(rotation: &mut [f64]) {
    use std::f64::consts::{PI, TAU};
    let angle = Vec3::from_column_slice(rotation).norm();
    if angle > PI {
        let scale = 1.0 - TAU * (angle / TAU).round() / angle;
        rotation.iter_mut().for_each(|part| *part *= scale);
    }
}
