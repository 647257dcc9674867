//! Rigid bodies whose loads keep their direction in the world, eight at a time.
//!
//! Their centres of mass follow parabolas and their angular momenta straight lines, so only the attitude is integrated. No lane
//! affects another, and so a body's flight does not depend on its company.

use super::loads::{Axes, Loads};
use super::track::REACH_MARGIN;
use crate::lanes::{Lanes, Lanes3, Quaternions, WIDTH};
use crate::{BodyState, Mat3, Mechanism, Vec3, VectorPath, Wrench};

/// Of the fastest motion that a body can have, nutation included. At this angle the method loses under 1e-12 rad a step.
const MAX_TURN_RAD: f64 = 0.025;
/// A body that would need more steps in a tick is left to its mover. That measures its error, where a lane has only a bound.
const MAX_STEPS: f64 = 32.0;

/// Butcher's Runge-Kutta method of order five. For each later stage: its time, and the weights of those before it.
const STAGES: [(f64, [f64; 5]); 5] = [
    (0.25, [0.25, 0.0, 0.0, 0.0, 0.0]),
    (0.25, [0.125, 0.125, 0.0, 0.0, 0.0]),
    (0.5, [0.0, -0.5, 1.0, 0.0, 0.0]),
    (0.75, [3.0 / 16.0, 0.0, 0.0, 9.0 / 16.0, 0.0]),
    (
        1.0,
        [-3.0 / 7.0, 2.0 / 7.0, 12.0 / 7.0, -12.0 / 7.0, 8.0 / 7.0],
    ),
];
const WEIGHTS: [f64; 6] = [
    7.0 / 90.0,
    0.0,
    32.0 / 90.0,
    12.0 / 90.0,
    32.0 / 90.0,
    7.0 / 90.0,
];

/// Eight bodies as a tick finds them. A lane that is not boarded is at rest.
pub struct Start {
    attitude: Quaternions,
    /// These four are in world axes. The velocity is that of the link's origin.
    velocity: Lanes3,
    omega: Lanes3,
    accel: Lanes3,
    torque: Lanes3,
    rotor_momentum: [Lanes3; 2],
}

/// Eight bodies, and where their last flight ended.
#[derive(Clone, Default)]
pub struct Coasters {
    /// By rows.
    inertia: [Lanes3; 3],
    inverse_inertia: [Lanes3; 3],
    /// The norm of the inverse inertia.
    nimbleness: Lanes,
    inverse_mass: Lanes,
    com_m: Lanes3,
    sweep_m: Lanes,
    attitude: Quaternions,
    /// Of the link's origin.
    shift: Lanes3,
    velocity: Lanes3,
    omega: Lanes3,
    /// A bound on how far any surface has moved. It is not finite for a body that is left to its mover.
    reach_m: Lanes,
}

impl Coasters {
    /// `sweep_m` is how far its surfaces move per radian.
    pub fn admit(&mut self, lane: usize, mechanism: &Mechanism, sweep_m: f64) {
        let mass = &mechanism.root().mass;
        let inverse: Mat3 = mass.inertia_kg_m2.try_inverse().unwrap_or_default();
        for row in 0..3 {
            self.inertia[row].set_lane(lane, mass.inertia_kg_m2.row(row).transpose());
            self.inverse_inertia[row].set_lane(lane, inverse.row(row).transpose());
        }
        self.com_m.set_lane(lane, mass.com_m);
        (self.nimbleness.0[lane], self.inverse_mass.0[lane]) = (inverse.norm(), 1.0 / mass.mass_kg);
        self.sweep_m.0[lane] = sweep_m;
    }

    /// Returns false for loads that turn with the body, or depend on its motion.
    #[inline(always)]
    pub fn board(&self, lane: usize, loads: &Loads, state: &BodyState, start: &mut Start) -> bool {
        let is_steady =
            loads.drag_kg_m == 0.0 && loads.bearing.is_none() && loads.orbit_rad_s.is_none();
        if !is_steady
            || !loads.rotor_stops.is_empty()
            || loads
                .on_links
                .iter()
                .any(|own| own.axes == Axes::Body || own.offset != Vec3::zeros())
        {
            return false;
        }
        let total = loads
            .on_links
            .iter()
            .fold(Wrench::default(), |sum, own| sum + own.wrench);
        start.attitude.set_lane(lane, &state.pose.rotation);
        start.velocity.set_lane(lane, state.velocity_world);
        start.omega.set_lane(lane, state.angular_velocity_world);
        start.accel.set_lane(
            lane,
            total.force * self.inverse_mass.0[lane] + loads.gravity_m_s2,
        );
        start.torque.set_lane(lane, total.torque);
        start.rotor_momentum[0].set_lane(lane, loads.rotor_momentum[0]);
        start.rotor_momentum[1].set_lane(lane, loads.rotor_momentum[1]);
        true
    }

    pub fn fly(&mut self, start: &Start, tick_s: f64) {
        VectorPath::chosen().run(
            #[inline(always)]
            || {
                let before = start.attitude;
                let spin = before.rotate(
                    times(&self.inertia, before.inverse().rotate(start.omega))
                        + start.rotor_momentum[0],
                );
                let turns = self.fastest_rad_s(start, spin, tick_s) * (tick_s / MAX_TURN_RAD);
                let (mut steps, mut margin) = (Lanes::splat(1.0), Lanes::splat(REACH_MARGIN));
                if turns.has_any_above(steps) {
                    let too_fast = turns.0.map(|own| own > MAX_STEPS);
                    steps = Lanes::from_fn(|lane| {
                        if too_fast[lane] {
                            1.0
                        } else {
                            turns.0[lane].ceil().max(1.0)
                        }
                    });
                    margin = Lanes::from_fn(|lane| {
                        if too_fast[lane] {
                            f64::NAN
                        } else {
                            REACH_MARGIN
                        }
                    });
                }
                self.attitude = before;
                let (share, mut done) = (Lanes::splat(1.0) / steps, 0.0);
                while steps.has_any_above(Lanes::splat(done)) {
                    // A lane that has taken all its steps takes ones of no length.
                    let length = share.unless_zero((steps - done).max(Lanes::ZERO));
                    self.turn(start, spin, tick_s, share * done, length);
                    done += 1.0;
                }
                self.finish(start, spin, tick_s);
                self.reach_m = self.reach_m * margin;
            },
        );
    }

    /// A bound on how far any of its surfaces has moved. `None` if the lane could not follow it, and its mover must.
    #[inline(always)]
    pub fn reach_m(&self, lane: usize) -> Option<f64> {
        Some(self.reach_m.0[lane]).filter(|reach_m| *reach_m < 1e140)
    }

    #[inline(always)]
    pub fn land(&self, lane: usize, state: &mut BodyState) {
        // Adding the change keeps a body at rest exactly where it is.
        state.pose.translation.vector += self.shift.lane(lane);
        state.pose.rotation = self.attitude.lane(lane);
        (state.velocity_world, state.angular_velocity_world) =
            (self.velocity.lane(lane), self.omega.lane(lane));
    }

    /// A bound through the tick on how fast the body turns, and on how fast its rate of turn swings. The second goes by
    /// the whole angular momentum over the least inertia, and is far the greater with a wheel or a slender body.
    #[inline(always)]
    fn fastest_rad_s(&self, start: &Start, spin: Lanes3, tick_s: f64) -> Lanes {
        let nutation_squared = spin.dot(spin) * self.nimbleness * self.nimbleness;
        let rotor_change = start.rotor_momentum[1] - start.rotor_momentum[0];
        let added_squared = (start.torque.dot(start.torque) * (tick_s * tick_s)
            + rotor_change.dot(rotor_change))
            * 2.0;
        nutation_squared.max(start.omega.dot(start.omega)).sqrt()
            + self.nimbleness * added_squared.sqrt()
    }

    /// In body axes. `progress` is the share of the tick that has passed.
    #[inline(always)]
    fn body_rate(
        &self,
        start: &Start,
        spin: Lanes3,
        tick_s: f64,
        progress: Lanes,
        attitude: Quaternions,
    ) -> Lanes3 {
        let [first, last] = start.rotor_momentum;
        let in_body = attitude
            .inverse()
            .rotate(spin + start.torque * (progress * tick_s));
        times(
            &self.inverse_inertia,
            in_body - (first + (last - first) * progress),
        )
    }

    /// One step, from and for those shares of the tick.
    #[inline(always)]
    fn turn(&mut self, start: &Start, spin: Lanes3, tick_s: f64, from: Lanes, length: Lanes) {
        let (before, half_step_s) = (self.attitude, length * (0.5 * tick_s));
        let mut changes = [before
            .times_vector(self.body_rate(start, spin, tick_s, from, before) * half_step_s);
            6];
        macro_rules! stages {
            ($($stage:literal)*) => {$(
                let (at, weights) = STAGES[$stage];
                let trial = weighted(before, &changes, &weights);
                let rate = self.body_rate(start, spin, tick_s, from + length * at, trial);
                changes[$stage + 1] = trial.times_vector(rate * half_step_s);
            )*};
        }
        stages!(0 1 2 3 4);
        self.attitude = before + weighted(Quaternions::default(), &changes, &WEIGHTS);
    }

    #[inline(always)]
    fn finish(&mut self, start: &Start, spin: Lanes3, tick_s: f64) {
        let (turned, tick) = (self.attitude, Lanes::splat(tick_s));
        self.attitude = turned * (Lanes::splat(1.0) / turned.norm_squared().sqrt());
        self.omega = turned.rotate(self.body_rate(start, spin, tick_s, Lanes::splat(1.0), turned));
        let (arm_before, arm) = (
            start.attitude.rotate(self.com_m),
            self.attitude.rotate(self.com_m),
        );
        let first = start.velocity + start.omega.cross(arm_before);
        let last = first + start.accel * tick;
        self.shift = (first + last) * (tick * 0.5) - (arm - arm_before);
        self.velocity = last - self.omega.cross(arm);
        // The later figure goes second, since that is where a NaN is kept.
        let speed = first.dot(first).max(last.dot(last)).sqrt();
        let turn_rad = start
            .omega
            .dot(start.omega)
            .max(self.omega.dot(self.omega))
            .sqrt()
            * tick_s;
        self.reach_m =
            speed * tick_s + (turn_rad - (turn_rad - 2.0).max(Lanes::ZERO)) * self.sweep_m;
    }
}

impl Start {
    pub const AT_REST: Self = {
        let (none, attitude) = (Lanes3([Lanes::ZERO; 3]), Lanes([1.0; WIDTH]));
        let attitude = Quaternions {
            vector: none,
            scalar: attitude,
        };
        Self {
            attitude,
            velocity: none,
            omega: none,
            accel: none,
            torque: none,
            rotor_momentum: [none; 2],
        }
    };
}

#[inline(always)]
fn times(rows: &[Lanes3; 3], vector: Lanes3) -> Lanes3 {
    Lanes3([
        rows[0].dot(vector),
        rows[1].dot(vector),
        rows[2].dot(vector),
    ])
}

#[inline(always)]
fn weighted<const N: usize>(
    mut sum: Quaternions,
    changes: &[Quaternions; 6],
    weights: &[f64; N],
) -> Quaternions {
    macro_rules! add {
        ($($index:literal)*) => {$(
            if let Some(&weight) = weights.get($index).filter(|own| **own != 0.0) {
                sum = sum + changes[$index] * Lanes::splat(weight);
            }
        )*};
    }
    add!(0 1 2 3 4 5);
    sum
}
