//! The loop of an island's sub-steps.
//!
//! Besides the integrator's own error control, a sub-step is shortened if a shape could have
//! tunnelled in it, if two bodies touch or part inside it, or if it is too long to show a peak.

use super::contact_monitor::{ContactMonitor, END, INSTANTS, MIDDLE, NEAR_END, START};
use super::island_equations::{IslandEquations, PairPoint};
use super::latch_pair::LatchPair;
use super::load_sensors::{LoadSensorReader, has_joint_sensor};
use super::time_stepping::{TimeStepper, WorkBudget, evaluation_work};
use super::{ContactEventKind, ForceId, StepError, StepReport, SubstepPoint};
use crate::integrate::{Integrator, StepControl};

/// The phase that a bound on a nutation may advance in one sub-step. At this, the nutation loses
/// under 1e-8 of its size in each radian.
const NUTATION_STEP_RAD: f64 = 0.12;
/// The sub-step that ends the search for a peak at a jump in force.
const MIN_PEAK_STEP_S: f64 = 1e-8;
/// If a sub-step this short is rejected, as where a force has no value, no shorter one will help.
const HOPELESS_STEP_S: f64 = 1e-17;
/// A tick's record of the contact points in its sub-steps stops at this many.
const MAX_RECORDED_POINTS: usize = 20_000;
/// An island with only magnetic loads and couplings may take this many sub-steps in a tick, or as
/// many as contact may if that is more.
const MAX_CONTACTLESS_SUBSTEPS: u32 = 100_000;

/// One island on its way through the tick.
pub struct IslandIntegration<'a> {
    /// The equations of motion of the island's bodies, contacts and circuits.
    pub equations: IslandEquations<'a>,
    /// The adaptive integrator, which holds the state vector.
    pub integrator: &'a mut Integrator,
    /// The reader of the island's load sensors, if it has any.
    pub load_sensors: Option<&'a mut LoadSensorReader>,
    /// Each pair's contact points, from the sub-step in which it pressed hardest.
    pub peak_points: &'a mut Vec<PairPoint>,
    /// The contact points of a fast step, until that is accepted.
    pub step_points: &'a mut Vec<PairPoint>,
    /// The work that the island has taken of late, which chooses its integrator.
    pub budget: &'a mut WorkBudget,
    /// The tick's report, to which the sub-steps add their events and points.
    pub report: &'a mut StepReport,
}

impl IslandIntegration<'_> {
    /// Integrates the state vector to the end of the tick. `is_adaptive` says that a member is
    /// stiff by itself.
    pub fn run(
        &mut self,
        time_stepper: &mut TimeStepper,
        is_adaptive: bool,
        reuses_jacobian: bool,
    ) -> Result<(), StepError> {
        let tick_s = self.equations.input.conditions.step_s;
        self.integrator.step.time_s = 0.0;
        if self.should_step_fast() {
            self.begin_fast();
        } else {
            self.run_precise(is_adaptive, reuses_jacobian)?;
        }
        while self.integrator.step.time_s < tick_s {
            if self.should_step_fast() {
                self.integrator.control = StepControl::default();
                self.run_fast(time_stepper)?;
            } else {
                self.run_precise(is_adaptive, false)?;
            }
        }
        Ok(())
    }

    fn should_step_fast(&self) -> bool {
        let choice = self.equations.input.conditions.contact.integrator;
        self.budget.wants_fast(choice) && self.can_step_fast()
    }

    /// Begins a tick of fast steps. Their forces come from each step, and not from one state.
    fn begin_fast(&mut self) {
        self.record_joint_peaks();
        if !self.equations.scratch.latches.is_empty() {
            let state = &self.integrator.step.state;
            self.equations
                .evaluate_all_but_contact_forces(0.0, state, END, false);
            self.switch_latches(0.0);
        }
    }

    /// Takes Runge-Kutta steps to the end of the tick, or until they have cost too much.
    fn run_precise(&mut self, is_adaptive: bool, reuses_jacobian: bool) -> Result<(), StepError> {
        let conditions = self.equations.input.conditions;
        let tick_s = conditions.step_s;
        let start_s = self.integrator.step.time_s;
        self.equations.scratch.evaluations = 0;
        self.integrator
            .begin(&mut self.equations, start_s, reuses_jacobian);
        // An impact begins with explicit steps, unless something else may keep the island stiff.
        let may_stay_stiff = is_adaptive
            || !self.equations.scratch.circuits.is_empty()
            || !self.equations.island.couplings.is_empty();
        if !may_stay_stiff && !self.is_loaded(END) {
            self.integrator.control = StepControl::default();
        }
        self.update_latches(0.0);
        self.record_state();
        let mut safe_step = self.equations.scratch.safe_step;
        let step_scale = 0.5_f64.powi(conditions.contact.halvings.into());
        let work = self.evaluation_work();
        for _ in 0..self.max_attempts() {
            let evaluations = std::mem::take(&mut self.equations.scratch.evaluations);
            // Fast steps lose a little energy in each bounce. Only damping hides that loss, so
            // undamped contact never counts towards changing to them.
            if self.is_touching_with_damping() {
                let contact_points = self.equations.scratch.contacts.manifold.points.len();
                self.budget.spend(evaluations, work, contact_points);
            }
            if self.should_step_fast() {
                return Ok(());
            }
            let left_s = tick_s - self.integrator.step.time_s;
            let max_step_s = safe_step.length_s.min(self.max_member_step_s());
            let max_step_s = step_scale * max_step_s.min(1.001 * tick_s);
            self.report.attempts += 1;
            if !self
                .integrator
                .attempt(&mut self.equations, max_step_s, left_s)
            {
                if self.integrator.step.length_s < HOPELESS_STEP_S {
                    break;
                }
                continue;
            }
            // A body that starts slowly and is pushed hard may have gone much further than its
            // first speed said.
            let step = &self.integrator.step;
            let step_s = step.length_s;
            let speed_change_m_s = self.equations.speed_change_m_s(&step.state, &step.trial);
            if !safe_step.allows(step_s, speed_change_m_s) {
                self.integrator.shorten(0.5);
                continue;
            }
            self.check_for_singularity()?;
            self.update_travel();
            let safe_step_at_end = self.equations.scratch.safe_step;
            if let Some(fraction) = self.first_crossing() {
                self.integrator.shorten(fraction);
                continue;
            }
            if !self.sample_inside_step() {
                self.integrator.shorten(0.5);
                continue;
            }
            self.integrator.accept();
            self.accept_eddy_currents();
            self.record_state();
            safe_step = if self.update_latches(step_s) {
                self.equations.scratch.safe_step
            } else {
                safe_step_at_end
            };
            if step_s == left_s {
                self.integrator.step.time_s = tick_s;
                if !self.equations.scratch.circuits.is_empty() {
                    // The energy that the circuits store is found from the state evaluated last.
                    let state = &self.integrator.step.state;
                    self.equations.evaluate_forces(tick_s, state, END, false);
                }
                return Ok(());
            }
        }
        Err(self.explain_too_many_steps())
    }

    /// Moves the conductors' history on to the state that the integrator has reached.
    fn accept_eddy_currents(&mut self) {
        if self.equations.scratch.magnetic.has_history {
            let step = &self.integrator.step;
            self.equations
                .evaluate_forces(step.time_s, &step.state, END, false);
            self.equations.scratch.magnetic.induced.accept();
        }
    }

    fn evaluation_work(&self) -> f64 {
        let members = self.equations.scratch.moving_members();
        let dofs = members.map(|member| self.equations.steppers[member.body].equations.dof_count());
        let island = &self.equations.island;
        let shape_pairs = island.pairs.iter().flat_map(|edge| {
            let mechanisms = edge
                .item
                .bodies
                .map(|body| self.equations.input.mechanism(body));
            let near_shapes = island.shapes[edge.item.shapes.clone()].iter();
            near_shapes.map(move |near| {
                [0, 1].map(|side| &near.ids[side].collider(mechanisms[side]).shape)
            })
        });
        evaluation_work(dofs.sum(), shape_pairs)
    }

    /// Returns whether two bodies touch in the sub-step, and have near shapes of a damped material.
    fn is_touching_with_damping(&self) -> bool {
        let island = &self.equations.island;
        let mut pairs = self.equations.scratch.monitors.iter().zip(island.pairs);
        pairs.any(|(monitor, pair)| {
            let mut near_shapes = island.shapes[pair.item.shapes.clone()].iter();
            let mass_kg = |body| self.equations.input.mechanism(body).mass_kg();
            let [first_kg, second_kg] = pair.item.bodies.map(mass_kg);
            let lighter_kg = first_kg.min(second_kg);
            let depth_m = monitor.summary.max_penetration_m;
            (monitor.is_touching(START) || monitor.is_touching(END))
                && near_shapes.any(|near| near.material.has_damping(depth_m, lighter_kg))
        })
    }

    fn max_attempts(&self) -> u32 {
        let island = &self.equations.island;
        let max_substeps = self.equations.input.conditions.contact.max_substeps;
        if island.has_edges() && island.pairs.is_empty() && island.latches.is_empty() {
            max_substeps.max(MAX_CONTACTLESS_SUBSTEPS)
        } else {
            max_substeps
        }
    }

    /// Returns the longest next step that cannot miss the waves of a member's joint goal, or wear
    /// away its nutation. That is so small a turn that the tolerance of contact would not keep it.
    pub(super) fn max_member_step_s(&self) -> f64 {
        let mut max_step_s = f64::INFINITY;
        for member in &self.equations.scratch.members {
            let context = self.equations.input.context(member.body);
            let equations = &self.equations.steppers[member.body].equations;
            max_step_s = max_step_s
                .min(context.loads.max_step_s(self.integrator.step.time_s))
                .min(NUTATION_STEP_RAD / equations.nutation_rad_s(&context));
        }
        max_step_s
    }

    /// Fails if the step that was just attempted ends where a force has no meaning.
    pub(super) fn check_for_singularity(&self) -> Result<(), StepError> {
        let scratch = &self.equations.scratch;
        if let Some(bodies) = scratch.too_deep {
            Err(StepError::TooDeep { bodies })
        } else if let Some(bodies) = scratch.magnetic.touching {
            Err(StepError::CoilsIntersect { bodies })
        } else {
            Ok(())
        }
    }

    pub(super) fn update_travel(&mut self) {
        for member in &mut self.equations.scratch.members {
            if member.can_move() {
                let travel = self.equations.steppers[member.body].travel();
                member.travel = member.travel.max(travel);
            }
        }
    }

    /// Returns the fraction of the attempted step at which two bodies first touch or part, if the
    /// step should end there.
    fn first_crossing(&self) -> Option<f64> {
        if self.integrator.step.length_s <= MIN_PEAK_STEP_S {
            return None;
        }
        let monitors = self.equations.scratch.monitors.iter();
        let crossings = monitors.filter_map(ContactMonitor::crossing);
        crossings.reduce(f64::min)
    }

    /// Returns whether any contact or latch bears a load at that instant of the sub-step.
    fn is_loaded(&self, instant: usize) -> bool {
        let scratch = &self.equations.scratch;
        let mut monitors = scratch.monitors.iter();
        monitors.any(|monitor| monitor.is_touching(instant))
            || scratch.latches.iter().any(LatchPair::is_loaded)
    }

    /// Samples the loads inside the attempted step, and records them. Returns false, and records
    /// nothing, if the step is too long to show a peak.
    fn sample_inside_step(&mut self) -> bool {
        let input = self.equations.input;
        let mut members = self.equations.scratch.members.iter();
        if !self.is_loaded(START)
            && !self.is_loaded(END)
            && !members.any(|member| has_joint_sensor(input.mechanism(member.body)))
        {
            return true;
        }
        let time_s = self.integrator.step.time_s;
        let step_s = self.integrator.step.length_s;
        for instant in [NEAR_END, MIDDLE] {
            let state = self.integrator.interpolate(INSTANTS[instant]);
            let sample_s = time_s + INSTANTS[instant] * step_s;
            self.equations
                .evaluate_forces(sample_s, state, instant, instant == MIDDLE);
        }
        let scratch = &self.equations.scratch;
        let mut latches = scratch.latches.iter();
        let is_too_long = scratch
            .monitors
            .iter()
            .any(ContactMonitor::is_step_too_long)
            || latches.any(|pair| pair.is_step_too_long(pair.id.latch(input.bodies)));
        if is_too_long && step_s > MIN_PEAK_STEP_S {
            return false;
        }
        self.record_step(time_s, step_s);
        let middle_s = time_s + 0.5 * step_s;
        if let Some(sensors) = &mut self.load_sensors {
            sensors.read(
                &mut self.equations,
                middle_s,
                self.integrator.interpolate(0.5),
            );
        }
        true
    }

    /// Takes the samples of an accepted sub-step into the pairs' records, with the contact points
    /// that were recorded in its middle.
    pub(super) fn record_step(&mut self, time_s: f64, step_s: f64) {
        let scratch = &mut *self.equations.scratch;
        let presses_harder = |point: &PairPoint| {
            let monitor = &scratch.monitors[point.pair];
            monitor.samples[MIDDLE].force_n > monitor.max_middle_force_n
        };
        self.peak_points.retain(|point| !presses_harder(point));
        let points = scratch.points.iter().copied();
        self.peak_points.extend(points.filter(presses_harder));
        for monitor in &mut scratch.monitors {
            monitor.add_step(time_s, step_s);
        }
        self.record_points(time_s + 0.5 * step_s);
    }

    /// Takes the state that the integrator has reached into the peaks of the joints.
    pub(super) fn record_joint_peaks(&mut self) {
        let step = &self.integrator.step;
        for member in &self.equations.scratch.members {
            if self.equations.input.loads[member.body].keeps_joint_peaks {
                let equations = &mut self.equations.steppers[member.body].equations;
                let state = &step.state[member.entries.clone()];
                equations.record_joint_peaks(state, step.time_s == 0.0);
            }
        }
    }

    /// Records the state that the integrator has reached, which is the start of the next sub-step.
    fn record_state(&mut self) {
        self.record_joint_peaks();
        let input = self.equations.input;
        let step = &self.integrator.step;
        if self.load_sensors.is_some()
            || input.conditions.contact.records_substeps
            || !self.equations.scratch.latches.is_empty()
        {
            self.equations
                .evaluate_forces(step.time_s, &step.state, END, true);
        }
        if let Some(sensors) = &mut self.load_sensors {
            sensors.read(&mut self.equations, step.time_s, &step.state);
        }
        for monitor in &mut self.equations.scratch.monitors {
            monitor.samples[START] = monitor.samples[END];
        }
        if step.time_s > 0.0 {
            self.record_points(step.time_s);
        }
    }

    fn record_points(&mut self, after_s: f64) {
        let recorded = &mut self.report.substep_points;
        let law = self.equations.input.conditions.contact;
        if law.records_substeps && recorded.len() < MAX_RECORDED_POINTS {
            for &PairPoint { point, .. } in &self.equations.scratch.points {
                recorded.push(SubstepPoint { after_s, point });
            }
        }
    }

    /// Closes and opens latches after a step of `step_s`. Returns whether that changed the
    /// equations, in which case the integrator begins again.
    fn update_latches(&mut self, step_s: f64) -> bool {
        let has_changed = self.switch_latches(step_s);
        if has_changed {
            let time_s = self.integrator.step.time_s;
            self.integrator.begin(&mut self.equations, time_s, false);
            self.record_state();
        }
        has_changed
    }

    /// Closes and opens latches after a step of `step_s`, and returns whether any did.
    pub(super) fn switch_latches(&mut self, step_s: f64) -> bool {
        let scratch = &mut *self.equations.scratch;
        let time_s = self.integrator.step.time_s;
        let mut has_changed = false;
        for index in 0..scratch.latches.len() {
            let id = scratch.latches[index].id;
            let is_taken = scratch.latches.iter().any(|other| {
                let is_same_port = other.id.port_body == id.port_body && other.id.port == id.port;
                other.is_closed() && (other.id.latch == id.latch || is_same_port)
            });
            let pair = &mut scratch.latches[index];
            let monitor = pair.monitor.map(|index| &scratch.monitors[index]);
            let is_touching = monitor.is_some_and(|monitor| monitor.is_touching(END));
            let latch = id.latch(self.equations.input.bodies);
            if let Some(kind) = pair.update(latch, is_touching, !is_taken, step_s) {
                self.report.events.push(pair.event(kind, time_s));
                has_changed |= kind != ContactEventKind::Miss;
            }
        }
        has_changed
    }

    /// Names the likeliest cause, once the island can take no more sub-steps.
    pub(super) fn explain_too_many_steps(&mut self) -> StepError {
        let leader = self.equations.island.leader;
        let magnetic = &self.equations.scratch.magnetic;
        if magnetic.was_overcoupled {
            return StepError::Overcoupled;
        }
        if !self.is_loaded(START) {
            if magnetic.is_active() {
                let bodies = magnetic.nearest.unwrap_or([leader; 2]);
                return StepError::MagneticTooFast { bodies };
            }
            if let Some(force) = self.strongest_coupling() {
                return StepError::CouplingTooStiff { force };
            }
        }
        let scratch = &self.equations.scratch;
        let depth_m = |monitor: &ContactMonitor| monitor.samples[START].depth_m;
        let monitors = scratch.monitors.iter();
        if let Some(deepest) = monitors.max_by(|a, b| depth_m(a).total_cmp(&depth_m(b))) {
            let bodies = deepest.summary.bodies;
            StepError::TooStiff { bodies }
        } else if let Some(latch) = scratch.latches.first() {
            let bodies = latch.id.bodies();
            StepError::TooStiff { bodies }
        } else {
            StepError::Diverged { body: leader }
        }
    }

    /// Returns the island's coupling whose force was greatest in the state evaluated last.
    fn strongest_coupling(&mut self) -> Option<ForceId> {
        let couplings = self.equations.input.conditions.couplings;
        let time_s = self.integrator.step.time_s;
        let forces = self.equations.island.couplings.iter().map(|edge| {
            self.equations.evaluate_coupling(edge.item, time_s);
            let links = self.equations.scratch.coupled_links.iter();
            let force_n: f64 = links.map(|link| link.wrench_about_com().force.norm()).sum();
            (couplings[edge.item].id, force_n)
        });
        let (id, _) = forces.max_by(|(_, a_n), (_, b_n)| a_n.total_cmp(b_n))?;
        Some(id)
    }
}
