//! One rigid body's equations of motion, in centre-of-mass and momentum form.
//!
//! With world angular momentum as a state, any Runge-Kutta method conserves it to rounding.

use super::{Axes, Loads};
use crate::contact::Collider;
use crate::{BodyState, Mat3, Mechanism, Pose, Quat, Vec3, Wrench};
use nalgebra::{Quaternion, Vector4};

/// At this turn per step, Runge-Kutta loses about 1e-12 rad a step.
const MAX_TURN_RAD: f64 = 0.01;
/// 62,500 rad/s at the default tick.
const MAX_FREE_STEPS: f64 = 1e5;

/// The integrated quantities, or their rates. Vectors are in world axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Motion {
    /// How far the centre of mass has moved since the tick began.
    pub shift: Vec3,
    pub velocity: Vec3,
    pub attitude: Vector4<f64>,
    /// About the centre of mass, rotors included.
    pub angular_momentum: Vec3,
}

impl Motion {
    pub fn plus(&self, rate: &Self, factor: f64) -> Self {
        Self {
            shift: self.shift + rate.shift * factor,
            velocity: self.velocity + rate.velocity * factor,
            attitude: self.attitude + rate.attitude * factor,
            angular_momentum: self.angular_momentum + rate.angular_momentum * factor,
        }
    }

    fn is_finite(&self) -> bool {
        (self.shift.norm_squared() + self.velocity.norm_squared() + self.angular_momentum.norm_squared()).is_finite()
            && self.attitude.norm_squared().is_normal()
    }
}

/// Where a body is and how it moves, at one instant.
#[derive(Clone, Copy, Debug)]
pub struct Kinematics {
    pub com: Vec3,
    pub velocity: Vec3,
    pub rotation: Quat,
    pub body_rate: Vec3,
}

impl Kinematics {
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + (self.rotation * self.body_rate).cross(&(point - self.com))
    }
}

/// A body with its loads, for one tick.
pub struct Mover<'a> {
    mechanism: &'a Mechanism,
    loads: &'a Loads,
    step_s: f64,
    inverse_mass: f64,
    inverse_inertia: Mat3,
    held_in_world: Wrench,
    held_in_body: Wrench,
    pub start_com: Vec3,
    pub start: Motion,
}

impl<'a> Mover<'a> {
    pub fn new(mechanism: &'a Mechanism, loads: &'a Loads, state: &BodyState, step_s: f64) -> Self {
        let mass = &mechanism.root().mass;
        let (start_com, velocity) = state.point(mass.com_m);
        let momentum_body = mass.inertia_kg_m2 * state.body_rate() + loads.rotor_momentum[0];
        let held = |axes: Axes| {
            let matching = loads.on_links.iter().filter(|load| load.axes == axes);
            matching.fold(Wrench::default(), |sum, load| sum + load.wrench)
        };
        let movable = !mechanism.fixed;
        Self {
            mechanism,
            loads,
            step_s,
            inverse_mass: if movable { 1.0 / mass.mass_kg } else { 0.0 },
            inverse_inertia: mass.inertia_kg_m2.try_inverse().filter(|_| movable).unwrap_or_default(),
            held_in_world: held(Axes::World),
            held_in_body: held(Axes::Body),
            start_com,
            start: Motion {
                shift: Vec3::zeros(),
                velocity,
                attitude: state.pose.rotation.coords,
                angular_momentum: state.pose.rotation * momentum_body,
            },
        }
    }

    pub fn is_fixed(&self) -> bool {
        self.mechanism.fixed
    }

    pub fn colliders(&self) -> &'a [Collider] {
        &self.mechanism.root().colliders
    }

    fn com_link(&self) -> Vec3 {
        self.mechanism.root().mass.com_m
    }

    pub fn kinematics(&self, motion: &Motion, time_s: f64) -> Kinematics {
        let rotation = Quat::new_normalize(motion.attitude.into());
        let rotors = self.loads.rotor_momentum[0].lerp(&self.loads.rotor_momentum[1], time_s / self.step_s);
        let body_rate = self.inverse_inertia * (rotation.inverse_transform_vector(&motion.angular_momentum) - rotors);
        Kinematics { com: self.start_com + motion.shift, velocity: motion.velocity, rotation, body_rate }
    }

    pub fn world_from_link(&self, now: &Kinematics) -> Pose {
        Pose::from_parts((now.com - now.rotation * self.com_link()).into(), now.rotation)
    }

    /// `contact` is in world axes, about the centre of mass.
    pub fn rate(&self, motion: &Motion, now: &Kinematics, contact: Wrench) -> Motion {
        if self.is_fixed() {
            return Motion::default();
        }
        let total = self.held_in_world + self.held_in_body.rotated(&now.rotation) + contact;
        let drag = now.velocity * (self.loads.drag_kg_m * now.velocity.norm());
        Motion {
            shift: now.velocity,
            velocity: (total.force - drag) * self.inverse_mass + self.loads.gravity_m_s2,
            attitude: (Quaternion::from(motion.attitude) * Quaternion::from_imag(now.body_rate * 0.5)).coords,
            angular_momentum: total.torque,
        }
    }

    /// A bound on the angular speed that this much angular momentum gives.
    pub fn spin_of(&self, angular_momentum: f64) -> f64 {
        self.inverse_inertia.norm() * angular_momentum
    }

    /// The end of the tick if nothing is touched; `None` if the motion cannot be followed.
    pub fn fly(&self) -> Option<Motion> {
        if self.is_fixed() {
            return Some(self.start);
        }
        let rate = |motion: &Motion, time_s| self.rate(motion, &self.kinematics(motion, time_s), Wrench::default());
        let steps = (self.free_turn() / MAX_TURN_RAD).max(self.drag_decay() / MAX_TURN_RAD).ceil().max(1.0);
        if steps > MAX_FREE_STEPS {
            return None;
        }
        let step_s = self.step_s / steps;
        let mut motion = self.start;
        for index in 0..steps as u32 {
            let time_s = f64::from(index) * step_s;
            let first = rate(&motion, time_s);
            let second = rate(&motion.plus(&first, 0.5 * step_s), time_s + 0.5 * step_s);
            let third = rate(&motion.plus(&second, 0.5 * step_s), time_s + 0.5 * step_s);
            let fourth = rate(&motion.plus(&third, step_s), time_s + step_s);
            motion = motion.plus(&first.plus(&second, 2.0).plus(&third, 2.0).plus(&fourth, 1.0), step_s / 6.0);
        }
        motion.is_finite().then_some(motion)
    }

    /// About how far the body turns in free flight, in radians.
    fn free_turn(&self) -> f64 {
        let torque = self.held_in_world.torque.norm() + self.held_in_body.torque.norm();
        (self.kinematics(&self.start, 0.0).body_rate.norm() + self.spin_of(torque * self.step_s)) * self.step_s
    }

    /// The share of its speed that drag would take from the body in this tick.
    fn drag_decay(&self) -> f64 {
        self.loads.drag_kg_m * self.inverse_mass * self.start.velocity.norm() * self.step_s
    }

    /// How far any surface moves per radian of turn, at most.
    pub fn sweep_per_rad(&self) -> f64 {
        self.colliders().iter().map(|collider| collider.sweep_per_rad(self.com_link())).fold(0.0, f64::max)
    }

    pub fn bounding_radius(&self) -> f64 {
        let reach = |collider: &Collider| {
            (collider.link_from_shape.translation.vector - self.com_link()).norm() + collider.shape.bounding_radius()
        };
        self.colliders().iter().map(reach).fold(0.0, f64::max)
    }

    /// A generous bound on how far any surface moves in the free flight that ends at `end`.
    pub fn free_reach(&self, end: &Motion) -> f64 {
        let speed = self.start.velocity.norm().max(end.velocity.norm());
        1.5 * (speed * self.step_s + self.free_turn().min(2.0) * self.sweep_per_rad())
    }

    /// How far any surface lies from where the tick found it, at most.
    pub fn travel(&self, motion: &Motion) -> f64 {
        let turn = 2.0 * (motion.attitude - self.start.attitude).norm();
        motion.shift.norm() + turn.min(2.0) * self.sweep_per_rad()
    }

    pub fn store(&self, end: &Motion, state: &mut BodyState) {
        if self.is_fixed() {
            return;
        }
        let now = self.kinematics(end, self.step_s);
        let arm = now.rotation * self.com_link();
        // Adding the change keeps a body at rest exactly where it is.
        state.pose.translation.vector += end.shift - (arm - state.pose.rotation * self.com_link());
        state.pose.rotation = now.rotation;
        state.angular_velocity_world = now.rotation * now.body_rate;
        state.velocity_world = now.velocity - state.angular_velocity_world.cross(&arm);
    }
}
