//! One robot's flight software. It answers with commands for its propulsion and its arm, never a wrench.

use super::events::prepend;
use super::mating;
use crate::noise::{Noise, Purpose};
use crate::{Readings, Tick};
use lodestone_flight::{
    Action, Activity, ArmDriver, ArmReport, ArmState, Decision, DockReport, DockSite, Docker,
    Estimate, Hull, Map, Navigation, Navigator, Neighbour, Outcome, Pilot, PlanRequest, Progress,
    Situation, Vehicle, Zones,
};
use lodestone_model::{
    Body, Command, LatchOrder, Malfunction, MobilityCommand, PlantCommand, Upkeep, World,
    WorldCommand,
};
use lodestone_physics::{BodyId, BodyState, MassProperties};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MobilityAnswer {
    pub body: BodyId,
    pub decision: Decision,
    pub estimate: Estimate,
    /// What the controller takes it to be.
    pub mass: MassProperties,
    pub arm: Option<ArmReport>,
    pub dock: DockReport,
    /// For the next tick to deliver.
    pub commands: Vec<Command>,
    /// What they were in the tick before. In the robot's first tick there is none.
    pub before: Option<(Activity, Option<ArmState>)>,
    pub mode_has_changed: bool,
}

/// The memory of one robot's flight software.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Robot {
    pilot: Pilot,
    /// `None` on true state, and until the filter has started.
    pub navigator: Option<Navigator>,
    arm: ArmDriver,
    docker: Docker,
    assumed_mass: Option<MassProperties>,
    /// As last answered.
    told: Option<(Activity, Option<ArmState>, String)>,
    /// Only room, for the state as the filter has it.
    #[serde(skip)]
    believed: BodyState,
}

impl MobilityAnswer {
    /// Of the goals that ended in this tick, the arm's and the dock's included.
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.decision
            .outcomes
            .iter()
            .chain(self.arm.iter().flat_map(|arm| &arm.outcomes))
            .chain(&self.dock.outcomes)
    }

    pub(super) fn clear_events(&mut self) {
        (
            self.decision.outcomes,
            self.decision.warnings,
            self.decision.departure,
        ) = Default::default();
        (self.dock.outcomes, self.commands) = Default::default();
        self.arm
            .iter_mut()
            .for_each(|arm| (arm.outcomes, arm.drives) = Default::default());
    }

    pub(super) fn take_events(&mut self, earlier: &mut Self) {
        prepend(&mut self.decision.outcomes, &mut earlier.decision.outcomes);
        prepend(&mut self.decision.warnings, &mut earlier.decision.warnings);
        prepend(
            &mut self.decision.departure,
            &mut earlier.decision.departure,
        );
        prepend(&mut self.dock.outcomes, &mut earlier.dock.outcomes);
        prepend(&mut self.commands, &mut earlier.commands);
        if let (Some(own), Some(earlier)) = (&mut self.arm, &mut earlier.arm) {
            prepend(&mut own.outcomes, &mut earlier.outcomes);
            prepend(&mut own.drives, &mut earlier.drives);
        }
    }
}

impl Robot {
    pub fn new(body: &Body) -> Self {
        let pilot = Pilot::new(
            body.start.flight_mode.clone(),
            body.start.holding.then_some(body.start.state.pose),
        );
        Self {
            pilot,
            navigator: None,
            arm: ArmDriver::default(),
            docker: Docker::default(),
            assumed_mass: None,
            told: None,
            believed: BodyState::default(),
        }
    }

    /// `ticks` have passed since the `last` answer, whose room it takes.
    pub fn step(
        &mut self,
        world: &World,
        index: BodyId,
        tick: &Tick,
        ticks: u64,
        last: Option<&mut MobilityAnswer>,
    ) -> Result<MobilityAnswer, String> {
        let (body, truth, environment) = (
            &world.bodies[index],
            &tick.states[index],
            &world.settings.environment,
        );
        let (Some(vehicle), Some(readings)) = (&body.vehicle, tick.readings_of(index)) else {
            return Err(format!("{} is not a robot", body.name));
        };
        let commands = || own_commands(tick, &body.name);
        let (time_s, step_s) = (world.time_s(tick.index), world.time_s(ticks));
        let is_placed = commands().any(|command| {
            matches!(
                command,
                Command::World(WorldCommand::Place { .. }) | Command::World(WorldCommand::Restore)
            )
        });
        if vehicle.navigation == Navigation::Filter && (self.navigator.is_none() || is_placed) {
            self.navigator = Some(start_navigator(world, tick, vehicle, readings));
        }
        commands().for_each(|command| self.keep_up(vehicle, command, time_s));
        let mut believed = std::mem::take(&mut self.believed);
        let (estimate, state) = match &mut self.navigator {
            None => (Estimate::of_truth(truth), truth),
            Some(navigator) => {
                let estimate = navigator.step(
                    vehicle,
                    &environment.frame(),
                    time_s,
                    &readings.imu,
                    readings.fix.as_ref(),
                );
                believed.copy_from(truth);
                believed.place(estimate.root);
                (estimate, &believed)
            }
        };

        let partners = mating::partners(world, tick, index);
        let now = Situation {
            vehicle,
            mass: self
                .assumed_mass
                .unwrap_or_else(|| mating::joint_mass(world, tick, index, &partners)),
            state,
            confidence: estimate.confidence,
            time_s,
            step_s,
            is_planar: environment.air_bearing,
            senses_range: environment.range_sensing,
            echo: readings.echo,
            may_plan: &|| planning_robot(world, tick) == Some(index),
            map: &|| map(world, tick, index, vehicle, state, &partners),
        };
        let site = DockSite {
            held_at: mating::berth_of(world, tick, index),
            berths: &|| mating::berths(world, tick, index),
        };
        commands().for_each(|command| self.obey(body, &now, &site, command));
        if let Some(partner) = leading_partner(world, tick, &body.name, &partners) {
            self.pilot.give_way(partner);
        }
        self.docker.step(&mut self.pilot, &now, &site);
        let mut decision = self.pilot.step(&now, last.map(|own| &mut own.decision));
        let mut dock = self.docker.report(&mut decision, &site);
        let release = |[body, latch]: [String; 2]| Command::Latch {
            body,
            latch,
            order: LatchOrder::Release,
        };
        let commands = dock.releases.drain(..).map(release).collect();
        let is_touching = tick
            .contacts
            .touches
            .iter()
            .any(|touch| touch.bodies.contains(&index));
        for request in self.docker.take_requests() {
            self.serve_plan(body, &now, &request);
        }
        let mut arm = vehicle.arm.map(|arm| {
            self.arm
                .step(&arm, &body.mechanism, truth, is_touching, step_s)
        });
        if let Some(report) = &mut arm {
            self.docker.hear_arm(report);
        }
        let (before, mode_has_changed) =
            self.note_changes(&decision.progress, arm.as_ref().map(|arm| arm.state));
        let mass = now.mass;
        self.believed = believed;
        Ok(MobilityAnswer {
            body: index,
            decision,
            estimate,
            mass,
            arm,
            dock,
            commands,
            before,
            mode_has_changed,
        })
    }

    /// Keeps what is told now. Returns what was told before, and whether the mode differs from it.
    fn note_changes(
        &mut self,
        progress: &Progress,
        arm: Option<ArmState>,
    ) -> (Option<(Activity, Option<ArmState>)>, bool) {
        let (before, mode) = self
            .told
            .take()
            .map(|told| ((told.0, told.1), told.2))
            .unzip();
        let mode = mode.filter(|own| *own == progress.mode);
        let mode_has_changed = mode.is_none();
        self.told = Some((
            progress.activity,
            arm,
            mode.unwrap_or_else(|| progress.mode.clone()),
        ));
        (before, mode_has_changed)
    }

    /// What must be done before the estimate is made.
    fn keep_up(&mut self, vehicle: &Vehicle, command: &Command, time_s: f64) {
        let Command::Mobility {
            command: MobilityCommand::Upkeep(upkeep),
            ..
        } = command
        else {
            return;
        };
        match (*upkeep, &mut self.navigator) {
            (Upkeep::AssumeMass(mass), _) => self.assumed_mass = Some(mass),
            (Upkeep::UseFixes(uses), Some(navigator)) => navigator.use_fixes(vehicle, uses, time_s),
            (Upkeep::EstimateBias, Some(navigator)) => navigator.estimate_bias(vehicle, time_s),
            (Upkeep::ResetFilter, Some(navigator)) => navigator.reset(),
            _ => {}
        }
    }

    /// A plan is read for one robot, and has no steps for an arm or a filter that the robot lacks.
    fn serve_plan(&mut self, body: &Body, now: &Situation, request: &PlanRequest) {
        match (request, &now.vehicle.arm, &mut self.navigator) {
            (PlanRequest::Arm(goal), Some(arm), _) => {
                self.arm.accept(arm, &body.mechanism, now.state, goal)
            }
            (PlanRequest::WithdrawArmGoal(goal_id), Some(arm), _) => {
                self.arm.withdraw(arm, now.state, goal_id)
            }
            (PlanRequest::EstimateBias, _, Some(navigator)) => {
                navigator.estimate_bias(now.vehicle, now.time_s)
            }
            _ => {}
        }
    }

    fn obey(&mut self, body: &Body, now: &Situation, site: &DockSite, command: &Command) {
        match (command, &now.vehicle.arm) {
            (
                Command::Mobility {
                    command: MobilityCommand::Goal(goal),
                    ..
                },
                _,
            ) => self.docker.pass_on(&mut self.pilot, now, site, goal),
            (
                Command::Mobility {
                    command: MobilityCommand::Dock(goal),
                    ..
                },
                _,
            ) => self.docker.accept(&mut self.pilot, now, site, goal),
            (
                Command::Mobility {
                    command: MobilityCommand::Cancel { goal_id },
                    ..
                },
                arm,
            ) => {
                self.docker.cancel(&mut self.pilot, goal_id);
                self.pilot.cancel(goal_id);
                arm.iter()
                    .for_each(|arm| self.arm.cancel(arm, now.state, goal_id));
            }
            (
                Command::Mobility {
                    command: MobilityCommand::Arm(goal),
                    ..
                },
                Some(arm),
            ) => self.arm.accept(arm, &body.mechanism, now.state, goal),
            (
                Command::Mobility {
                    command: MobilityCommand::Guide(input),
                    ..
                },
                _,
            ) => self.pilot.follow_guest(now, input),
            (
                &Command::Mobility {
                    command: MobilityCommand::Upkeep(Upkeep::EnableControl(is_enabled)),
                    ..
                },
                _,
            ) => self.pilot.enable(now.vehicle, is_enabled),
            (
                &Command::Plant {
                    command:
                        PlantCommand::Fail(Malfunction::Stuck {
                            nozzle,
                            opening,
                            is_known,
                        }),
                    ..
                },
                _,
            ) => self.pilot.note_stuck(nozzle, opening.filter(|_| is_known)),
            (Command::World(WorldCommand::Set(_)), _) => self.pilot.check_way_again(now),
            (
                Command::World(WorldCommand::Place { .. }) | Command::World(WorldCommand::Restore),
                _,
            ) => {
                self.docker
                    .pre_empt(&mut self.pilot, "Pre-empted: the robot was put elsewhere");
                self.pilot.start_over()
            }
            _ => {}
        }
    }
}

/// The robot whose turn it is to plan a route.
fn planning_robot(world: &World, tick: &Tick) -> Option<BodyId> {
    let turn = tick.index % world.robots().count() as u64;
    world.robots().nth(turn as usize).map(|(index, ..)| index)
}

/// Its first estimate is the truth, with noise.
fn start_navigator(
    world: &World,
    tick: &Tick,
    vehicle: &Vehicle,
    readings: &Readings,
) -> Navigator {
    let mut noise = Noise::new(world, readings.body, tick.index, Purpose::FirstEstimate);
    let bias = readings.bias.rotated(&vehicle.body_from_imu.rotation);
    let frame = world.settings.environment.frame();
    Navigator::start(
        vehicle,
        &tick.states[readings.body],
        &bias,
        &frame,
        world.time_s(tick.index),
        || noise.normal(),
    )
}

/// Those from before its spawn were for another body of its name.
fn own_commands<'a>(tick: &'a Tick, name: &'a str) -> impl Iterator<Item = &'a Command> {
    let spawn = tick
        .orders
        .iter()
        .rposition(|order| matches!(&order.command, Command::World(WorldCommand::Spawn(body)) if body.name == name));
    tick.commands()
        .skip(spawn.unwrap_or(0))
        .filter(move |command| command.body().is_none_or(|body| body == name))
}

/// Of robots that are latched together, the one that was last told to fly or to hold flies them all.
fn leading_partner<'a>(
    world: &World,
    tick: &'a Tick,
    name: &str,
    partners: &[BodyId],
) -> Option<&'a str> {
    let takes_charge = |command: &&Command| match command {
        Command::Mobility {
            command: MobilityCommand::Goal(goal),
            ..
        } => !matches!(
            goal.action,
            Action::Idle | Action::Prep | Action::Invalid { .. }
        ),
        Command::Mobility {
            command: MobilityCommand::Dock(_),
            ..
        } => true,
        _ => false,
    };
    let is_partner = |body: &str| {
        partners
            .iter()
            .any(|&other| world.bodies[other].name == body)
    };
    let told = tick
        .commands()
        .filter(takes_charge)
        .filter_map(Command::body);
    told.filter(|body| *body == name || is_partner(body))
        .last()
        .filter(|body| *body != name)
}

/// Other robots are taken to know where they are, and to say so.
fn map<'a>(
    world: &'a World,
    tick: &'a Tick,
    index: BodyId,
    vehicle: &Vehicle,
    state: &BodyState,
    partners: &[BodyId],
) -> Map<'a> {
    let neighbour = |(other, body, _): (BodyId, &'a Body, _)| Neighbour {
        name: &body.name,
        pose: tick.states[other].pose,
        hull: Hull::of(&body.mechanism, &tick.states[other]),
        intent: tick
            .intents
            .iter()
            .find(|told| told.0 == other)
            .map(|told| &told.1),
    };
    Map {
        zones: Zones::new(&world.settings.environment.zones).for_robot_at(state.position()),
        hull: Hull::of(&world.bodies[index].mechanism, state),
        neighbours: world
            .robots()
            .filter(|robot| robot.0 != index && robot.1.collide && !partners.contains(&robot.0))
            .map(neighbour)
            .collect(),
        clearance_m: vehicle.params.safety.clearance_m,
        is_planar: world.settings.environment.air_bearing,
    }
}
