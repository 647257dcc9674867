//! Sub-steps a group of bodies that may touch, with the contact forces inside the integrator.

use super::StepError;
use super::broad_phase::{NearPair, ShapeId};
use super::dormand_prince::{DormandPrince, step_factor};
use super::mover::{Scene, Track};
use super::touch::{ContactReport, LATE, POINTS_PER_PAIR, Reading, Touch, TouchPoint};
use crate::contact::{Manifold, Placed};
use crate::multibody::Frame;
use crate::{Mechanism, Vec3, Wrench};
use std::ops::Range;

// Error allowed in one sub-step.
const POSITION_TOLERANCE_M: f64 = 1e-9;
const SPEED_TOLERANCE_M_S: f64 = 1e-8;
const RELATIVE_TOLERANCE: f64 = 1e-6;

/// In one sub-step two shapes close by their gap and at most this share of the thinner one.
const TRAVEL_SHARE: f64 = 0.25;

/// Ends the search for a peak at a jump in force.
const FINEST_PEAK_S: f64 = 1e-8;

/// Of a [`Watch`]'s readings.
const MIDDLE: usize = 1;

struct Member {
    body: usize,
    /// Its part of the island's state. The six entries after it hold its contact impulse.
    state: Range<usize>,
    /// Its part of the contact loads.
    links: Range<usize>,
    /// The furthest any of its surfaces has strayed from the start.
    travel_m: f64,
}

/// One pair at the start, the middle, [`LATE`] and the end of the sub-step under way.
#[derive(Clone, Copy)]
struct Watch {
    readings: [Reading; 4],
    touch: Touch,
    /// The greatest force yet in the middle of a sub-step, which is where its points were kept.
    kept_force_n: f64,
}

/// Contact points, each with its pair's place in the island.
#[derive(Default)]
struct Points {
    /// In the middle of the sub-step under way.
    sensed: Vec<(usize, TouchPoint)>,
    kept: Vec<(usize, TouchPoint)>,
}

#[derive(Default)]
pub struct Island {
    solver: DormandPrince,
    members: Vec<Member>,
    watches: Vec<Watch>,
    loads: Vec<Wrench>,
    manifold: Manifold,
    points: Points,
}

/// The island's equations of motion.
struct System<'a, B> {
    scene: &'a Scene<'a, B>,
    tracks: &'a mut [Track],
    pairs: &'a [NearPair],
    shapes: &'a [[ShapeId; 2]],
    members: &'a mut [Member],
    watches: &'a mut [Watch],
    loads: &'a mut [Wrench],
    manifold: &'a mut Manifold,
    points: &'a mut Points,
    /// The longest step from the state last sensed in which no shape can pass through another.
    safe_step_s: f64,
    /// A pair that is, in that state, about to pass through each other.
    too_deep: Option<[usize; 2]>,
}

impl Island {
    pub fn reserve(&mut self, tracks: &[Track], pairs: usize) {
        self.solver.reserve(tracks.iter().map(|track| track.start.len() + 6).sum());
        self.loads.reserve(tracks.iter().map(|track| track.start_links.len()).sum());
        self.members.reserve(2 * pairs);
        self.watches.reserve(pairs);
        self.points.sensed.reserve(POINTS_PER_PAIR * pairs);
        self.points.kept.reserve(POINTS_PER_PAIR * pairs);
    }

    /// Sets each member's end. Returns whether one went beyond its reach, which is then made longer.
    pub fn advance<B: AsRef<Mechanism>>(
        &mut self,
        scene: &Scene<B>,
        tracks: &mut [Track],
        pairs: &[NearPair],
        shapes: &[[ShapeId; 2]],
        max_substeps: u32,
        report: &mut ContactReport,
    ) -> Result<bool, StepError> {
        self.gather(tracks, pairs);
        let Self { solver, members, watches, loads, manifold, points } = self;
        System {
            scene,
            tracks,
            pairs,
            shapes,
            members,
            watches,
            loads,
            manifold,
            points,
            safe_step_s: 0.0,
            too_deep: None,
        }
        .integrate(solver, max_substeps)?;

        report.touches.extend(watches.iter().map(|watch| watch.touch).filter(|touch| touch.max_penetration_m > 0.0));
        report.points.extend(points.kept.iter().map(|point| point.1));
        let mut reached_further = false;
        for member in members {
            let (track, impulse) = (&mut tracks[member.body], Wrench::read_from(&solver.state[member.state.end..]));
            track.end.copy_from_slice(&solver.state[member.state.clone()]);
            report.add_load(member.body, impulse * (1.0 / scene.step_s));
            if member.travel_m > track.reach_m {
                (track.reach_m, reached_further) = (2.0 * member.travel_m, true);
            }
        }
        Ok(reached_further)
    }

    fn gather(&mut self, tracks: &[Track], pairs: &[NearPair]) {
        self.members.clear();
        self.members.extend(pairs.iter().flat_map(|pair| pair.bodies).map(|body| Member {
            body,
            state: 0..0,
            links: 0..0,
            travel_m: 0.0,
        }));
        self.members.sort_unstable_by_key(|member| member.body);
        self.members.dedup_by_key(|member| member.body);
        self.solver.state.clear();
        self.loads.clear();
        for member in &mut self.members {
            let (track, first) = (&tracks[member.body], self.solver.state.len());
            member.state = first..first + track.start.len();
            member.links = self.loads.len()..self.loads.len() + track.start_links.len();
            self.solver.state.extend(track.start.iter().chain(&[0.0; 6]));
            self.loads.resize(member.links.end, Wrench::default());
        }
        self.points.kept.clear();
        self.watches.clear();
        self.watches.extend(pairs.iter().map(|pair| Watch {
            readings: Default::default(),
            touch: Touch::between(pair.bodies),
            kept_force_n: 0.0,
        }));
    }
}

impl<B: AsRef<Mechanism>> System<'_, B> {
    fn integrate(&mut self, solver: &mut DormandPrince, max_substeps: u32) -> Result<(), StepError> {
        solver.begin(|time_s, state, rates| self.evaluate(time_s, state, rates));
        self.watches.iter_mut().for_each(|watch| watch.readings[0] = watch.readings[3]);
        let (mut time_s, mut step_s, mut safe_s) = (0.0, self.scene.step_s, self.safe_step_s);
        for _ in 0..max_substeps {
            let left_s = self.scene.step_s - time_s;
            step_s = step_s.min(safe_s).min(left_s);
            solver.attempt(time_s, step_s, |time_s, state, rates| self.evaluate(time_s, state, rates));
            let error = self.error(solver);
            if error > 1.0 || error.is_nan() {
                step_s *= step_factor(error);
                continue;
            }
            if let Some(bodies) = self.too_deep {
                return Err(StepError::TooDeep { bodies });
            }
            let next_safe_s = self.safe_step_s;
            for member in self.members.iter_mut() {
                member.travel_m =
                    member.travel_m.max(self.tracks[member.body].travel(self.scene.bodies[member.body].as_ref()));
            }
            if !self.record_peaks(solver, time_s, step_s) {
                step_s *= 0.5;
                continue;
            }
            solver.accept();
            if step_s == left_s {
                return Ok(());
            }
            self.watches.iter_mut().for_each(|watch| watch.readings[0] = watch.readings[3]);
            (time_s, safe_s) = (time_s + step_s, next_safe_s);
            step_s *= step_factor(error);
        }
        let deepest = self.watches.iter().max_by(|a, b| a.readings[0].depth_m.total_cmp(&b.readings[0].depth_m));
        Err(StepError::TooStiff { bodies: deepest.map_or(self.pairs[0].bodies, |watch| watch.touch.bodies) })
    }

    /// Returns false, and records nothing, if the step is too long to show a peak.
    fn record_peaks(&mut self, solver: &mut DormandPrince, time_s: f64, step_s: f64) -> bool {
        if self.watches.iter().all(|watch| watch.readings[0].depth_m <= 0.0 && watch.readings[3].depth_m <= 0.0) {
            return true;
        }
        self.points.sensed.clear();
        for (slot, u) in [(MIDDLE, 0.5), (2, LATE)] {
            self.sense(time_s + u * step_s, solver.within(u, step_s), slot);
        }
        let is_coarse = |&Watch { readings: [start, middle, late, end], touch, .. }: &Watch| {
            touch.may_miss_peak([start, middle, end], late)
        };
        if step_s > FINEST_PEAK_S && self.watches.iter().any(is_coarse) {
            return false;
        }
        let presses_harder =
            |pair: usize| self.watches[pair].readings[MIDDLE].force_n > self.watches[pair].kept_force_n;
        self.points.kept.retain(|point| !presses_harder(point.0));
        self.points.kept.extend(self.points.sensed.iter().filter(|point| presses_harder(point.0)));
        for Watch { readings: [start, middle, _, end], touch, kept_force_n } in self.watches.iter_mut() {
            touch.add_step([*start, *middle, *end], step_s);
            *kept_force_n = kept_force_n.max(middle.force_n);
        }
        true
    }

    fn evaluate(&mut self, time_s: f64, state: &[f64], rates: &mut [f64]) {
        self.sense(time_s, state, 3);
        for member in self.members.iter() {
            let (context, mover, loads) = (
                self.scene.context(member.body),
                &mut self.tracks[member.body].mover,
                &self.loads[member.links.clone()],
            );
            let com = |link: usize| mover.links()[link].point(context.mechanism.links[link].mass.com_m);
            let total = (1..loads.len()).fold(loads[0], |sum, link| sum + loads[link].shifted(com(0) - com(link)));
            total.write_to(&mut rates[member.state.end..]);
            mover.rates(&context, time_s, &state[member.state.clone()], loads, &mut rates[member.state.clone()]);
        }
    }

    /// Finds the contact loads, and puts each pair's reading in `slot`.
    fn sense(&mut self, time_s: f64, state: &[f64], slot: usize) {
        for member in self.members.iter() {
            self.tracks[member.body].mover.locate(
                &self.scene.context(member.body),
                time_s,
                &state[member.state.clone()],
            );
        }
        self.loads.fill(Wrench::default());
        (self.safe_step_s, self.too_deep) = (f64::INFINITY, None);
        for (index, (pair, watch)) in self.pairs.iter().zip(self.watches.iter_mut()).enumerate() {
            let mut reading = Reading { depth_m: f64::NEG_INFINITY, force_n: 0.0 };
            for shapes in &self.shapes[pair.shapes.clone()] {
                let [a, b] = [0, 1].map(|side| {
                    let (body, shape) = (pair.bodies[side], shapes[side]);
                    let (mechanism, track) = (self.scene.bodies[body].as_ref(), &self.tracks[body]);
                    let frame = &track.mover.links()[shape.link];
                    let first_load =
                        self.members[self.members.partition_point(|member| member.body < body)].links.start;
                    Side {
                        placed: shape.of(mechanism).placed(frame),
                        frame,
                        com: frame.point(mechanism.links[shape.link].mass.com_m),
                        load: first_load + shape.link,
                        sweep_m_s: frame.omega.norm() * track.sweeps_m[shape.link],
                    }
                });
                let depth_m = self.manifold.find(&a.placed, &b.placed);
                reading.depth_m = reading.depth_m.max(depth_m);
                let closing =
                    (b.frame.velocity_at(b.com) - a.frame.velocity_at(a.com)).norm() + a.sweep_m_s + b.sweep_m_s;
                let (half_a, half_b) = (a.placed.shape.half_thickness(), b.placed.shape.half_thickness());
                if depth_m > (1.0 - TRAVEL_SHARE) * (half_a + half_b) {
                    self.too_deep = Some(pair.bodies);
                }
                self.safe_step_s =
                    self.safe_step_s.min(((-depth_m).max(0.0) + TRAVEL_SHARE * half_a.min(half_b)) / closing);
                for point in &self.manifold.points {
                    let relative = b.frame.velocity_at(point.position) - a.frame.velocity_at(point.position);
                    let parting = relative.dot(&point.normal);
                    let push = point.share * pair.material.normal_force(point.depth_m, -parting);
                    let on_b =
                        point.normal * push + pair.material.friction_force(push, relative - point.normal * parting);
                    self.loads[b.load] += Wrench::of_force(on_b, point.position - b.com);
                    self.loads[a.load] += Wrench::of_force(-on_b, point.position - a.com);
                    reading.force_n += push;
                    if slot == MIDDLE && push > 0.0 {
                        let point = TouchPoint { bodies: pair.bodies, position: point.position, force: on_b };
                        self.points.sensed.push((index, point));
                    }
                }
            }
            watch.readings[slot] = reading;
        }
    }

    /// The worst error of the step just attempted, as a multiple of its tolerance.
    fn error(&self, solver: &DormandPrince) -> f64 {
        let ratios = self.members.iter().map(|member| {
            let own = self.tracks[member.body]
                .mover
                .deviation(&solver.trial[member.state.clone()], &solver.error[member.state.clone()]);
            own.speed_error / (SPEED_TOLERANCE_M_S + RELATIVE_TOLERANCE * own.speed)
                + own.position / POSITION_TOLERANCE_M
        });
        ratios.fold(0.0, |worst, ratio| if ratio > worst || ratio.is_nan() { ratio } else { worst })
    }
}

/// One shape of a pair, at one instant.
struct Side<'a> {
    placed: Placed,
    frame: &'a Frame,
    com: Vec3,
    /// Its link's place in the contact loads.
    load: usize,
    /// How fast turning can move its surface.
    sweep_m_s: f64,
}
