//! Gathers a run's results as its ticks go by.

use super::judge::Judge;
use super::loads::LoadTally;
use super::lost_goals::{GoalWatch, LostGoal};
use super::summary::{BodyRecord, GoalRecord, Status, Summary};
use crate::Finished;
use crate::participants::FORMATION;
use lodestone_flight::{Outcome, Response};
use lodestone_model::Scenario;
use lodestone_physics::{BodyId, with_body_ids};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// It reached `duration_s`.
    Completed,
    Stopped,
}

#[derive(Clone)]
pub struct Tally {
    summary: Summary,
    loads: LoadTally,
    judges: Vec<Judge>,
    /// Scripted goals whose failure fails the run.
    required_goals: Vec<String>,
    /// Scripted goals that are marked `may_fail`.
    optional_goals: Vec<String>,
    goal_watch: GoalWatch,
    /// The bodies of whose wheels the user has been warned.
    clipped_wheels: BTreeSet<BodyId>,
}

impl Summary {
    /// Logs a participant's warning, and keeps it.
    fn warn(&mut self, who: &str, warning: &str) {
        let text = format!("{who} at {} s: {warning}", self.time_s);
        tracing::warn!("{text}");
        self.warnings.push(text);
    }

    fn note_outcome(
        &mut self,
        who: &str,
        Outcome {
            goal_id,
            response,
            text,
        }: &Outcome,
    ) {
        // A client that goes on publishing its goal after arriving must not fill the list.
        let is_repeat = |last: &GoalRecord| (&last.goal_id, last.response) == (goal_id, *response);
        if *response != Response::AlreadyThere as i32
            || !self
                .goals
                .iter()
                .rfind(|goal| goal.body == who)
                .is_some_and(is_repeat)
        {
            let (body, goal_id, result) = (who.into(), goal_id.clone(), text.clone());
            self.goals.push(GoalRecord {
                body,
                goal_id,
                ended_s: self.time_s,
                response: *response,
                result,
            });
        }
    }
}

impl Tally {
    pub fn new(scenario: &Scenario) -> Self {
        let required_goals = scenario
            .script
            .iter()
            .filter(|line| !line.may_fail)
            .filter_map(|line| line.command.goal_id().map(Into::into));
        let optional_lines = scenario
            .script
            .iter()
            .filter(|line| line.may_fail && line.scripted);
        Self {
            optional_goals: optional_lines
                .filter_map(|line| line.command.goal_id().map(Into::into))
                .collect(),
            goal_watch: GoalWatch::default(),
            summary: Summary::new(scenario),
            loads: LoadTally::default(),
            clipped_wheels: BTreeSet::new(),
            judges: scenario
                .expectations
                .iter()
                .cloned()
                .map(Judge::new)
                .collect(),
            required_goals: required_goals.collect(),
        }
    }

    /// For a warning that comes from outside the tick, and has been logged already.
    pub fn add_warning(&mut self, warning: &str) {
        self.summary.add_warning(warning);
    }

    pub fn observe(&mut self, finished: Finished) {
        let Finished {
            world,
            tick,
            answers,
        } = finished;
        let summary = &mut self.summary;
        (summary.ticks, summary.time_s) = (tick.index + 1, world.time_s(tick.index));
        summary.realtime = tick.timing;
        tick.warnings
            .iter()
            .for_each(|warning| summary.add_warning(warning));
        summary
            .logic
            .observe(&world.logic_names, &tick.logic, summary.time_s);
        summary.facility = tick.facility.as_ref().map(|own| own.demand.clone());
        if summary.bodies.len() < world.bodies.len() {
            summary.bodies.extend(
                world.bodies[summary.bodies.len()..]
                    .iter()
                    .map(BodyRecord::new),
            );
        }
        let changed = if tick.revised { &world.bodies[..] } else { &[] };
        for (record, _) in summary
            .bodies
            .iter_mut()
            .zip(changed)
            .filter(|own| own.1.is_deleted)
        {
            (record.deleted, record.goal_under_way) = (true, None);
        }
        self.loads.observe(world, tick);
        for (index, (body, state)) in with_body_ids(world.bodies.iter().zip(&tick.states)) {
            if !summary.bodies[index].deleted {
                summary.bodies[index].update(state);
            }
            if state.wheels.is_empty() {
                continue;
            }
            let mut wheels = body.devices.wheels.iter().zip(&state.wheels);
            let clipped = wheels.position(|(wheel, own)| wheel.is_clipped(own, world.tick_s()));
            if let Some(wheel) = clipped.filter(|_| self.clipped_wheels.insert(index)) {
                let text = format!(
                    "wheel {wheel} is full or at its greatest torque; hw/wheels shows when that happens again"
                );
                summary.warn(&body.name, &text);
            }
        }
        {
            let emff = &answers.emff;
            let reports = if emff.counts_energy {
                &emff.bodies[..]
            } else {
                &[]
            };
            for (record, power) in summary
                .bodies
                .iter_mut()
                .zip(reports)
                .filter_map(|(record, own)| Some((record, own.power?)))
            {
                (record.energy, record.battery_charge_j) = (Some(power.so_far), power.charge_j);
            }
            emff.warnings
                .iter()
                .for_each(|(body, warning)| summary.warn(&world.bodies[*body].name, warning));
        }
        if let Some(formation) = &answers.formation {
            summary
                .formation_under_way
                .clone_from(&formation.progress.goal_id);
            formation
                .warnings
                .iter()
                .for_each(|warning| summary.warn(FORMATION, warning));
            formation
                .outcomes
                .iter()
                .for_each(|outcome| summary.note_outcome(FORMATION, outcome));
        }
        for mobility in &answers.robots {
            summary.bodies[mobility.body]
                .goal_under_way
                .clone_from(&mobility.decision.progress.goal_id);
            let name = &world.bodies[mobility.body].name;
            mobility
                .decision
                .warnings
                .iter()
                .for_each(|warning| summary.warn(name, warning));
            mobility
                .outcomes()
                .for_each(|outcome| summary.note_outcome(name, outcome));
        }
        self.goal_watch
            .observe(finished, |who, warning| summary.warn(who, warning));
        self.judges
            .iter_mut()
            .for_each(|judge| judge.observe(finished));
    }

    /// The error is why the run could not go on.
    pub fn summary(&self, ending: Result<Ending, String>) -> Summary {
        let mut summary = self.summary.clone();
        let name = |body: BodyId| self.summary.bodies[body].name.clone();
        (summary.contacts, summary.loads) = (self.loads.contacts(name), self.loads.loads(name));
        summary.latches.clone_from(&self.loads.latches);
        summary.expectations = self
            .judges
            .iter()
            .map(|judge| judge.verdict(ending == Ok(Ending::Completed)))
            .collect();

        let fault = ending
            .as_ref()
            .err()
            .map(|cause| format!("at {} s: {cause}", summary.time_s));
        summary.lost_goals = self.goal_watch.lost_goals(name);
        summary
            .lost_goals
            .retain(|lost| !self.optional_goals.contains(&lost.goal_id));
        let failed_goals: Vec<&GoalRecord> = summary
            .goals
            .iter()
            .filter(|goal| goal.response < 0 && self.required_goals.contains(&goal.goal_id))
            .collect();
        let goals = failed_goals.iter().map(|goal| {
            format!(
                "goal {} of {} failed: {}",
                goal.goal_id, goal.body, goal.result
            )
        });
        // A formation that is lost on its way also fails its goal, and one line says both.
        let is_listed = |lost: &LostGoal| {
            failed_goals
                .iter()
                .any(|goal| goal.goal_id == lost.goal_id && goal.result == lost.cause)
        };
        let losses = summary
            .lost_goals
            .iter()
            .filter(|lost| !is_listed(lost))
            .map(|lost| {
                format!(
                    "goal {} of {} was lost at {} s: {}",
                    lost.goal_id, lost.body, lost.time_s, lost.cause
                )
            });
        let unmet = summary
            .expectations
            .iter()
            .filter(|verdict| verdict.met == Some(false));
        let unmet = unmet.map(|verdict| {
            format!(
                "{} is {}, not {}",
                verdict.what,
                verdict.shown_value(),
                verdict.wanted
            )
        });
        summary.failures = fault
            .into_iter()
            .chain(goals)
            .chain(losses)
            .chain(unmet)
            .collect();
        summary.status = match ending {
            Ok(Ending::Completed) if summary.failures.is_empty() => Status::Done,
            Ok(Ending::Stopped) if summary.failures.is_empty() => Status::Stopped,
            _ => Status::Failed,
        };
        summary
    }
}
