//! One rigid body's equations of motion, in centre-of-mass and momentum form.
//!
//! With world angular momentum as a state, any Runge-Kutta method conserves it to rounding.

use super::mover::{Context, Deviation, Mover, NUDGE};
use super::{Bearing, Loads};
use crate::checkpoint::checkpoint_at;
use crate::integrate::{Flight, Merson, step_budget};
use crate::multibody::Frame;
use crate::orbit::Orbiter;
use crate::{BodyState, LinkState, Mat3, Mechanism, Pose, Quat, Vec3, Wrench};
use nalgebra::{Quaternion, SVector};

/// The error of a step of free flight in a velocity, a rate or a shift, relative to its size.
const TOLERANCE: f64 = 1e-10;
/// And in each part of the attitude's quaternion.
const ATTITUDE_TOLERANCE: f64 = 1e-11;
/// In metres, radians and their rates. An error below this passes, however small the motion.
const NEGLIGIBLE: f64 = 1e-15;

/// How far the centre of mass has moved since the tick began; its velocity; the angular momentum
/// about it, rotors included; and the attitude. Vectors are in world axes.
type Motion = SVector<f64, 13>;

#[inline(always)]
fn parts(motion: &[f64]) -> (Vec3, Vec3, Vec3, Quaternion<f64>) {
    let three = |first: usize| Vec3::new(motion[first], motion[first + 1], motion[first + 2]);
    (
        three(0),
        three(3),
        three(6),
        Quaternion::from_parts(motion[12], three(9)),
    )
}

#[inline(always)]
fn whole(shift: Vec3, velocity: Vec3, spin: Vec3, attitude: Quaternion<f64>) -> Motion {
    let [a, b, c, q] = [shift, velocity, spin, attitude.imag()];
    Motion::from([
        a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z, q.x, q.y, q.z, attitude.w,
    ])
}

/// The rotation of a quaternion of any length. Unlike normalising, its division can be done while other work goes on.
#[derive(Clone, Copy)]
struct Turn {
    vector: Vec3,
    scalar: f64,
    scale: f64,
}

impl Turn {
    #[inline(always)]
    fn of(attitude: Quaternion<f64>) -> Self {
        let (vector, scalar) = (Vec3::new(attitude.i, attitude.j, attitude.k), attitude.w);
        Self {
            vector,
            scalar,
            scale: 2.0 / (vector.dot(&vector) + scalar * scalar),
        }
    }

    #[inline(always)]
    fn inverse(self) -> Self {
        Self {
            scalar: -self.scalar,
            ..self
        }
    }

    #[inline(always)]
    fn apply(self, to: Vec3) -> Vec3 {
        let across = self.vector.cross(&to);
        to + (self.vector.cross(&across) + across * self.scalar) * self.scale
    }
}

#[derive(Clone)]
pub struct Rigid {
    /// Both are zero for a fixed body.
    inverse_mass: f64,
    inverse_inertia: Mat3,
    inertia: Mat3,
    /// The norm of the inverse inertia.
    nimbleness: f64,
    nutation_per_momentum: f64,
    /// Turns errors in attitude into errors at the surface.
    radius_m: f64,
    start_com: Vec3,
    /// The length to try for its next step of free flight.
    next_step_s: f64,
    link: [Frame; 1],
}

impl Rigid {
    pub fn new(mechanism: &Mechanism) -> Self {
        let (root, movable) = (mechanism.root(), !mechanism.fixed);
        let inverse_inertia: Mat3 = root
            .mass
            .inertia_kg_m2
            .try_inverse()
            .filter(|_| movable)
            .unwrap_or_default();
        Self {
            inverse_mass: if movable {
                1.0 / root.mass.mass_kg
            } else {
                0.0
            },
            inverse_inertia,
            nimbleness: inverse_inertia.norm(),
            nutation_per_momentum: if movable {
                root.mass.nutation_per_momentum()
            } else {
                0.0
            },
            inertia: root.mass.inertia_kg_m2,
            radius_m: root.reach_m().unwrap_or(0.0),
            start_com: Vec3::zeros(),
            next_step_s: f64::INFINITY,
            link: [Frame::default()],
        }
    }

    /// In body axes. `progress` is the share of the tick that has passed.
    #[inline(always)]
    fn body_rate(&self, loads: &Loads, progress: f64, turn: Turn, spin: Vec3) -> Vec3 {
        let rotors = loads.rotors(progress);
        match loads.bearing {
            None => self.inverse_inertia * (turn.inverse().apply(spin) - rotors),
            // It takes up the rest of the angular momentum.
            Some(Bearing {
                normal_link: normal,
                ..
            }) => normal * ((spin.z - rotors.dot(&normal)) / normal.dot(&(self.inertia * normal))),
        }
    }

    /// The attitude, and the angular velocity in body axes.
    #[inline(always)]
    fn turning(&self, loads: &Loads, progress: f64, motion: &[f64]) -> (Quat, Vec3) {
        let (_, _, spin, attitude) = parts(motion);
        (
            Quat::new_normalize(attitude),
            self.body_rate(loads, progress, Turn::of(attitude), spin),
        )
    }

    #[inline(always)]
    fn rate(&self, context: &Context, progress: f64, motion: &[f64], contact: Wrench) -> Motion {
        let (loads, (shift, velocity, spin, attitude)) = (context.loads, parts(motion));
        let turn = Turn::of(attitude);
        let body_rate = self.body_rate(loads, progress, turn, spin);
        let mut total = contact;
        for load in &loads.on_links {
            total += load.in_world(
                #[inline(always)]
                |vector| turn.apply(vector),
            );
        }
        if loads.orbit_rad_s.is_some() {
            total += self.orbital_load(context, progress, (shift, velocity, attitude, body_rate));
        }
        if loads.drag_kg_m != 0.0 {
            total.force -= velocity * (loads.drag_kg_m * velocity.norm());
        }
        let mut accel = total.force * self.inverse_mass + loads.gravity_m_s2;
        if loads.bearing.is_some() {
            accel.z = 0.0;
        }
        let half = body_rate * 0.5;
        let turning = Quaternion::from_parts(
            -turn.vector.dot(&half),
            half * turn.scalar + turn.vector.cross(&half),
        );
        whole(velocity, accel, total.torque, turning)
    }

    #[inline(never)]
    fn orbital_load(
        &self,
        Context {
            mechanism, loads, ..
        }: &Context,
        progress: f64,
        (shift, velocity, attitude, body_rate): (Vec3, Vec3, Quaternion<f64>, Vec3),
    ) -> Wrench {
        let rotation = Quat::new_normalize(attitude);
        let mass = mechanism
            .root()
            .mass
            .turned(rotation.to_rotation_matrix().matrix());
        let orbiter = Orbiter {
            mass_kg: mass.mass_kg,
            inertia: mass.inertia_kg_m2,
            position: self.start_com + shift,
            velocity,
            omega: rotation * body_rate,
            rotor_momentum: rotation * loads.rotors(progress),
        };
        orbiter.load(loads.orbit_rad_s.unwrap_or_default())
    }
}

/// A rigid body that touches nothing, as its integrator sees it.
struct RigidFlight<'a> {
    body: &'a Rigid,
    context: &'a Context<'a>,
    ticks_per_s: f64,
}

impl Flight for RigidFlight<'_> {
    #[inline(always)]
    fn rates(&mut self, time_s: f64, state: &[f64], rates: &mut [f64]) {
        let progress = time_s * self.ticks_per_s;
        rates.copy_from_slice(
            self.body
                .rate(self.context, progress, state, Wrench::default())
                .as_slice(),
        );
    }

    /// The body rate is judged as well as the attitude. Beside a wheel's momentum, or about a slender body's length, a
    /// tiny error in the one is a great error in the other.
    #[inline(always)]
    fn error_ratio(&self, end_s: f64, before: &[f64], after: &[f64], error: &[f64]) -> f64 {
        let (_, velocity_before, spin_before, _) = parts(before);
        let (shift, velocity, spin, attitude) = parts(after);
        let (shift_error, velocity_error, spin_error, attitude_error) = parts(error);
        let body_rate = |attitude: Quaternion<f64>, spin: Vec3| {
            self.body.body_rate(
                self.context.loads,
                end_s * self.ticks_per_s,
                Turn::of(attitude),
                spin,
            )
        };
        let rate = body_rate(attitude, spin);
        let rate_error = body_rate(attitude + attitude_error, spin + spin_error) - rate;
        let rate_rounding =
            16.0 * f64::EPSILON * (self.body.nimbleness * (size(spin) + size(spin_before)));

        let of_shift = size(shift_error) / (TOLERANCE * size(shift) + NEGLIGIBLE);
        let of_velocity = size(velocity_error)
            / (TOLERANCE * (size(velocity) + size(velocity_before)) + NEGLIGIBLE);
        let of_rate = size(rate_error) / (TOLERANCE * size(rate) + rate_rounding + NEGLIGIBLE);
        let of_attitude =
            (size(attitude_error.imag()) + attitude_error.w.abs()) * (1.0 / ATTITUDE_TOLERANCE);
        of_shift.max(of_velocity).max(of_rate).max(of_attitude)
    }
}

/// A norm that needs no root.
#[inline(always)]
fn size(vector: Vec3) -> f64 {
    vector.x.abs() + vector.y.abs() + vector.z.abs()
}

impl Mover for Rigid {
    fn size(&self) -> usize {
        13
    }

    fn begin(
        &mut self,
        Context {
            mechanism,
            loads,
            state,
            ..
        }: &Context,
        y: &mut [f64],
    ) {
        let mass = &mechanism.root().mass;
        let (com, velocity) = state.root().point(mass.com_m);
        let spin = state.pose.rotation
            * (mass.inertia_kg_m2 * state.body_rate() + loads.rotor_momentum[0]);
        self.start_com = com;
        y.copy_from_slice(whole(Vec3::zeros(), velocity, spin, *state.pose.rotation).as_slice());
    }

    fn fly(&mut self, context: &Context, y: &mut [f64]) -> Option<()> {
        if context.mechanism.fixed {
            return Some(());
        }
        let mut motion: [f64; 13] = Motion::from_column_slice(y).into();
        let mut method = Merson::new([0.0; 13]);
        let mut flight = RigidFlight {
            body: self,
            context,
            ticks_per_s: 1.0 / context.step_s,
        };
        let mut next_step_s = self.next_step_s;
        let mut time_s = 0.0;
        for step in 0..step_budget(context.step_s) {
            if step % 64 == 63 {
                checkpoint_at(time_s);
            }
            time_s = method.step(
                &mut flight,
                &mut motion,
                time_s,
                context.step_s,
                &mut next_step_s,
            )?;
            if time_s >= context.step_s {
                y.copy_from_slice(&motion);
                self.next_step_s = next_step_s;
                return Some(());
            }
        }
        None
    }

    fn locate(&mut self, context: &Context, time_s: f64, y: &[f64]) {
        let ((shift, velocity, ..), (rotation, body_rate)) = (
            parts(y),
            self.turning(context.loads, time_s / context.step_s, y),
        );
        let (arm, omega) = (
            rotation * context.mechanism.root().mass.com_m,
            rotation * body_rate,
        );
        let pose = Pose::from_parts((self.start_com + shift - arm).into(), rotation);
        self.link = [Frame::from(&LinkState {
            pose,
            velocity: velocity - omega.cross(&arm),
            omega,
        })];
    }

    fn links(&self) -> &[Frame] {
        &self.link
    }

    fn rates(
        &mut self,
        context: &Context,
        time_s: f64,
        y: &[f64],
        contact: &[Wrench],
        rates: &mut [f64],
    ) {
        rates.copy_from_slice(
            self.rate(context, time_s / context.step_s, y, contact[0])
                .as_slice(),
        );
    }

    fn nutation_rad_s(&self, context: &Context) -> f64 {
        self.nutation_per_momentum * context.loads.most_rotor_momentum()
    }

    fn deviation(&self, y: &[f64], error: &[f64]) -> Deviation {
        let (shift, velocity, spin, attitude) = parts(error);
        Deviation {
            position: shift.norm() + 10.0 * attitude.norm(),
            speed_error: velocity.norm() + self.nimbleness * spin.norm() * self.radius_m,
            speed: parts(y).1.norm() + self.link[0].omega.norm() * self.radius_m,
        }
    }

    fn nudge(&self, index: usize) -> f64 {
        if (6..9).contains(&index) {
            NUDGE / (self.nimbleness * self.radius_m.max(1e-3))
        } else {
            NUDGE
        }
    }

    fn store(
        &mut self,
        mechanism: &Mechanism,
        loads: &Loads,
        _: f64,
        y: &mut [f64],
        state: &mut BodyState,
    ) {
        if mechanism.fixed {
            return;
        }
        let ((shift, velocity, ..), (rotation, body_rate)) =
            (parts(y), self.turning(loads, 1.0, y));
        let com = mechanism.root().mass.com_m;
        // Adding the change keeps a body at rest exactly where it is.
        state.pose.translation.vector += shift - (rotation * com - state.pose.rotation * com);
        state.pose.rotation = rotation;
        state.angular_velocity_world = rotation * body_rate;
        state.velocity_world = velocity - state.angular_velocity_world.cross(&(rotation * com));
    }
}
