//! Sub-steps a group of bodies that may touch, with the contact forces inside the integrator.

use super::StepError;
use super::broad_phase::NearPair;
use super::dormand_prince::{DormandPrince, Integrand, step_factor};
use super::motion::{Kinematics, Motion, Mover};
use super::touch::{ContactReport, LATE, Reading, Touch};
use crate::Wrench;
use crate::contact::Manifold;

// Error allowed in one sub-step.
const POSITION_TOLERANCE_M: f64 = 1e-9;
const ATTITUDE_TOLERANCE: f64 = 1e-10;
const SPEED_TOLERANCE_M_S: f64 = 1e-8;
const RELATIVE_TOLERANCE: f64 = 1e-6;

/// In one sub-step two shapes close by their gap and at most this share of the thinner one.
const TRAVEL_SHARE: f64 = 0.25;

/// Ends the search for a peak at a jump in force.
const FINEST_PEAK_S: f64 = 1e-8;

pub struct Member {
    pub body: usize,
    pub end: Motion,
    /// The furthest any of its surfaces strayed from the start.
    pub travel_m: f64,
}

#[derive(Clone, Copy, Default)]
struct Track {
    motion: Motion,
    contact_impulse: Wrench,
}

impl Integrand for Track {
    fn plus(&self, rate: &Self, factor: f64) -> Self {
        Self {
            motion: self.motion.plus(&rate.motion, factor),
            contact_impulse: self.contact_impulse + rate.contact_impulse * factor,
        }
    }
}

struct Island<'a> {
    movers: Vec<&'a Mover<'a>>,
    /// Each pair, with the places of its bodies in `movers`.
    pairs: Vec<(&'a NearPair<'a>, [usize; 2])>,
    manifold: Manifold,
    /// These two describe the state last evaluated.
    kinematics: Vec<Kinematics>,
    readings: Vec<Reading>,
}

pub fn advance(
    movers: &[Mover],
    pairs: &[NearPair],
    max_substeps: u32,
    tick_s: f64,
    report: &mut ContactReport,
) -> Result<Vec<Member>, StepError> {
    let mut bodies: Vec<usize> = pairs.iter().flat_map(|pair| pair.bodies).collect();
    bodies.sort_unstable();
    bodies.dedup();
    let mut island = Island::new(movers, &bodies, pairs);
    let start: Vec<Track> =
        island.movers.iter().map(|mover| Track { motion: mover.start, ..Track::default() }).collect();
    let mut rates = start.clone();
    island.evaluate(0.0, &start, &mut rates);
    let mut solver = DormandPrince::new(start, rates.clone());

    let mut touches: Vec<Touch> = pairs.iter().map(|pair| Touch::between(pair.bodies)).collect();
    let mut travels = vec![0.0_f64; bodies.len()];
    let mut before = island.readings.clone();
    let (mut time_s, mut safe_s) = (0.0, island.safe_step());
    let mut step_s = tick_s;
    for _ in 0..max_substeps {
        let left_s = tick_s - time_s;
        step_s = step_s.min(safe_s).min(left_s);
        solver.attempt(time_s, step_s, |time_s, state, rates| island.evaluate(time_s, state, rates));
        let error = island.error(&solver, step_s);
        if error > 1.0 || error.is_nan() {
            step_s *= step_factor(error);
            continue;
        }
        let (after, next_safe_s) = (island.readings.clone(), island.safe_step());
        if before.iter().chain(&after).any(|reading| reading.depth_m > 0.0) {
            let [middle, late] = [0.5, LATE].map(|u| {
                island.evaluate(time_s + u * step_s, &solver.within(u, step_s), &mut rates);
                island.readings.clone()
            });
            let readings = |pair: usize| [before[pair], middle[pair], after[pair]];
            let coarse =
                touches.iter().enumerate().any(|(pair, touch)| touch.may_miss_peak(readings(pair), late[pair]));
            if coarse && step_s > FINEST_PEAK_S {
                step_s *= 0.5;
                continue;
            }
            touches.iter_mut().enumerate().for_each(|(pair, touch)| touch.add_step(readings(pair), step_s));
        }
        solver.accept();
        for ((travel, mover), track) in travels.iter_mut().zip(&island.movers).zip(&solver.state) {
            *travel = travel.max(mover.travel(&track.motion));
        }
        if step_s == left_s {
            let impulses = bodies.iter().zip(&solver.state).map(|(&body, track)| (body, track.contact_impulse));
            report.add(touches, impulses, tick_s);
            let ends = bodies.iter().zip(&solver.state).zip(travels);
            return Ok(ends.map(|((&body, track), travel_m)| Member { body, end: track.motion, travel_m }).collect());
        }
        (before, safe_s) = (after, next_safe_s);
        time_s += step_s;
        step_s *= step_factor(error);
    }
    let deepest = pairs.iter().zip(&before).max_by(|a, b| a.1.depth_m.total_cmp(&b.1.depth_m));
    Err(StepError::TooStiff { bodies: deepest.map_or(pairs[0].bodies, |(pair, _)| pair.bodies) })
}

impl<'a> Island<'a> {
    fn new(movers: &'a [Mover<'a>], bodies: &[usize], pairs: &'a [NearPair<'a>]) -> Self {
        let place = |body: usize| bodies.partition_point(|&other| other < body);
        Self {
            movers: bodies.iter().map(|&body| &movers[body]).collect(),
            pairs: pairs.iter().map(|pair| (pair, pair.bodies.map(place))).collect(),
            manifold: Manifold::default(),
            kinematics: Vec::new(),
            readings: vec![Reading::default(); pairs.len()],
        }
    }

    fn evaluate(&mut self, time_s: f64, state: &[Track], rates: &mut [Track]) {
        self.kinematics.clear();
        let tracks = self.movers.iter().zip(state);
        self.kinematics.extend(tracks.map(|(mover, track)| mover.kinematics(&track.motion, time_s)));
        rates.fill(Track::default());
        for (&(pair, [a, b]), reading) in self.pairs.iter().zip(&mut self.readings) {
            let (now_a, now_b) = (&self.kinematics[a], &self.kinematics[b]);
            let (pose_a, pose_b) = (self.movers[a].world_from_link(now_a), self.movers[b].world_from_link(now_b));
            *reading = Reading { depth_m: f64::NEG_INFINITY, force_n: 0.0 };
            for [on_a, on_b] in &pair.colliders {
                let depth_m = self.manifold.find(&on_a.placed(&pose_a), &on_b.placed(&pose_b));
                reading.depth_m = reading.depth_m.max(depth_m);
                for point in &self.manifold.points {
                    let relative = now_b.velocity_at(point.position) - now_a.velocity_at(point.position);
                    let parting = relative.dot(&point.normal);
                    let push = point.share * pair.material.normal_force(point.depth_m, -parting);
                    let friction = pair.material.friction_force(push, relative - point.normal * parting);
                    let on_b = point.normal * push + friction;
                    rates[b].contact_impulse += Wrench::of_force(on_b, point.position - now_b.com);
                    rates[a].contact_impulse += Wrench::of_force(-on_b, point.position - now_a.com);
                    reading.force_n += push;
                }
            }
        }
        for (index, rate) in rates.iter_mut().enumerate() {
            rate.motion = self.movers[index].rate(&state[index].motion, &self.kinematics[index], rate.contact_impulse);
        }
    }

    /// The worst error of the step just attempted, as a multiple of its tolerance.
    fn error(&self, solver: &DormandPrince<Track>, step_s: f64) -> f64 {
        let mut worst: f64 = 0.0;
        for (index, (mover, now)) in self.movers.iter().zip(&self.kinematics).enumerate() {
            let error = solver.error(index, step_s).motion;
            let radius = mover.bounding_radius();
            let speed = now.velocity.norm() + now.body_rate.norm() * radius;
            let speed_error = error.velocity.norm() + mover.spin_of(error.angular_momentum.norm()) * radius;
            let ratio = speed_error / (SPEED_TOLERANCE_M_S + RELATIVE_TOLERANCE * speed)
                + error.shift.norm() / POSITION_TOLERANCE_M
                + error.attitude.norm() / ATTITUDE_TOLERANCE;
            if ratio.is_nan() {
                return ratio;
            }
            worst = worst.max(ratio);
        }
        worst
    }

    /// The longest step from the state last evaluated in which no shape can pass through another.
    fn safe_step(&self) -> f64 {
        let limits = self.pairs.iter().zip(&self.readings).map(|(&(pair, [a, b]), reading)| {
            let sweep = |body: usize| self.kinematics[body].body_rate.norm() * self.movers[body].sweep_per_rad();
            let closing = (self.kinematics[b].velocity - self.kinematics[a].velocity).norm() + sweep(a) + sweep(b);
            let shapes = pair.colliders.iter().flatten();
            let thinnest = shapes.map(|collider| collider.shape.half_thickness()).fold(f64::INFINITY, f64::min);
            ((-reading.depth_m).max(0.0) + TRAVEL_SHARE * thinnest) / closing
        });
        limits.fold(f64::INFINITY, f64::min)
    }
}
