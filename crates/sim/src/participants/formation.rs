//! The `formation` participant, which runs a controller for each of the world's formations.
//!
//! It answers with commands for the members' coils, wheels and fans, which the next tick delivers.

use super::events::prepend;
use crate::Tick;
use lodestone_flight::formation::{
    Actuation, Formation, FormationContext, FormationMember, FormationProgress, FormationTarget,
    LatchRequest, MemberCoil,
};
use lodestone_flight::{
    GoalOutcome, GuestInput, Hull, LatchName, MotionAction, MotionGoal, MotionResponse,
};
use lodestone_model::{
    CoilCommand, Command, FormationCommand, LatchCommand, MobilityCommand, MountedCoil,
    PlantCommand, World, WorldCommand, WorldError,
};
use serde::{Deserialize, Serialize};

/// What results call the default formation. It is also the id of the goal that stops a robot which
/// a formation lets go.
pub const FORMATION: &str = "formation";
/// The controller uses this share of a supply's voltage. The rest is for what other coils induce.
const VOLTAGE_SHARE: f64 = 0.8;

/// What the controller of one formation has decided in a tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FormationAnswer {
    /// The formation's name. The default formation's is empty.
    pub name: String,
    /// The commands for its members, which the next tick delivers.
    pub commands: Vec<Command>,
    /// Its members, and how well they follow the plan.
    pub progress: FormationProgress,
    /// The outcome of each goal that ended in this tick.
    pub outcomes: Vec<GoalOutcome>,
    /// Each time that the formation was lost in this tick, with the id of the goal that made it.
    pub losses: Vec<GoalOutcome>,
    /// What the user should be warned of.
    pub warnings: Vec<String>,
}

impl FormationAnswer {
    /// Returns what results call the formation: `formation`, or `formation/NAME`.
    pub fn label(&self) -> String {
        label(&self.name)
    }

    pub(super) fn clear_events(&mut self) {
        self.commands.clear();
        self.outcomes.clear();
        self.losses.clear();
        self.warnings.clear();
    }

    pub(super) fn take_events(&mut self, earlier: &mut Self) {
        prepend(&mut self.commands, &mut earlier.commands);
        prepend(&mut self.outcomes, &mut earlier.outcomes);
        prepend(&mut self.losses, &mut earlier.losses);
        prepend(&mut self.warnings, &mut earlier.warnings);
    }
}

fn label(name: &str) -> String {
    match name {
        "" => FORMATION.into(),
        name => format!("{FORMATION}/{name}"),
    }
}

/// Answers a tick that comes `ticks` after the one last answered. The controllers and their answers
/// are in the order of `world.formations`.
pub fn answer(
    world: &World,
    controllers: &mut Vec<Formation>,
    tick: &Tick,
    ticks: u64,
) -> Vec<FormationAnswer> {
    controllers.resize_with(world.formations.len(), Formation::default);
    let now = Now { world, tick, ticks };
    let members_before: Vec<Vec<String>> = controllers
        .iter()
        .map(|controller| controller.members().to_vec())
        .collect();
    for command in now.outside_commands() {
        now.take_command(controllers, command);
    }
    let mut answers = Vec::new();
    for (controller, name) in controllers.iter_mut().zip(&world.formations) {
        answers.push(now.step_controller(controller, name));
    }
    for (answer, members) in answers.iter_mut().zip(&members_before) {
        for member in members {
            if !controllers
                .iter()
                .any(|controller| controller.members().contains(member))
            {
                now.switch_off(member, &mut answer.commands);
            }
        }
    }
    for (answer, controller) in answers.iter_mut().zip(controllers) {
        for request in controller.latches.drain(..) {
            let (LatchName { body, latch }, order) = match request {
                LatchRequest::Arm(latch) => (latch, LatchCommand::Arm),
                LatchRequest::Release(latch) => (latch, LatchCommand::Release),
            };
            answer.commands.push(Command::Latch { body, latch, order });
        }
    }
    answers
}

/// The tick that is being answered.
struct Now<'a> {
    world: &'a World,
    tick: &'a Tick,
    /// How many ticks have passed since the one last answered.
    ticks: u64,
}

impl<'a> Now<'a> {
    /// Returns the tick's commands, without those that the participants gave themselves.
    fn outside_commands(&self) -> impl Iterator<Item = &'a Command> + use<'a> {
        let issued = self.tick.issued.iter();
        let direct = issued.filter(|issued| !issued.is_relayed);
        direct.map(|issued| &issued.command)
    }

    fn take_command(&self, controllers: &mut [Formation], command: &Command) {
        let flies_its_body = |controller: &&mut Formation| {
            controller
                .members()
                .iter()
                .any(|member| command.body() == Some(member))
        };
        match command {
            Command::Formation(FormationCommand::Goal { name, goal }) => {
                if let Some(index) = self.world.formations.iter().position(|known| known == name) {
                    match &goal.target {
                        Some(target) => self.start_goal(controllers, index, &goal.id, target),
                        None => self.release(controllers, index, &goal.id),
                    }
                }
            }
            Command::Formation(FormationCommand::Cancel { goal_id }) => {
                for controller in controllers {
                    if let Ok(inputs) = self.inputs(controller.members()) {
                        controller.cancel(&inputs, goal_id);
                    }
                }
            }
            Command::World(WorldCommand::Restore) => {
                for controller in controllers {
                    let reason = "Every body was put back at its start";
                    controller.give_up(MotionResponse::ControlFailed, reason);
                }
            }
            Command::World(WorldCommand::Place { .. } | WorldCommand::Delete { .. }) => {
                if let Some(controller) = controllers.iter_mut().find(flies_its_body) {
                    let reason = "A member was deleted, or put elsewhere";
                    controller.lose(MotionResponse::ControlFailed, reason);
                }
            }
            Command::Plant { body, .. }
            | Command::Coils { body, .. }
            | Command::Mobility { body, .. } => {
                if actuators_of(command).is_some()
                    && let Some(controller) = controllers.iter_mut().find(flies_its_body)
                {
                    let reason = format!("Pre-empted by a command for {body}");
                    controller.give_up(MotionResponse::Preempted, &reason);
                }
            }
            Command::World(WorldCommand::Spawn(_) | WorldCommand::Set(_))
            | Command::Facility(_)
            | Command::Latch { .. } => {}
        }
    }

    fn start_goal(
        &self,
        controllers: &mut [Formation],
        index: usize,
        goal_id: &str,
        target: &FormationTarget,
    ) {
        let controller = &mut controllers[index];
        let accepted = self.world.with_members(target).and_then(|target| {
            controller.accept(&self.inputs(&target.members)?, goal_id, &target);
            Ok(())
        });
        match accepted {
            Ok(()) => self.take_members_from_others(controllers, index),
            Err(reason) => controller.refuse(goal_id, reason),
        }
    }

    /// Releases the formation at `index`. A release without a name is refused while only named
    /// formations fly, since its success would say that their coils were off.
    fn release(&self, controllers: &mut [Formation], index: usize, goal_id: &str) {
        let names = &self.world.formations;
        let mut flying: Vec<&str> = Vec::new();
        for (name, controller) in names.iter().zip(&*controllers) {
            if !controller.members().is_empty() {
                flying.push(name);
            }
        }
        if names[index].is_empty() && !flying.is_empty() && !flying.contains(&"") {
            let reason = format!("name the formation to release: {}", flying.join(", "));
            controllers[index].refuse(goal_id, reason);
        } else {
            controllers[index].release(goal_id);
        }
    }

    /// Ends any other formation that shares a member with the one at `index`.
    fn take_members_from_others(&self, controllers: &mut [Formation], index: usize) {
        let taken = controllers[index].members().to_vec();
        let taker = label(&self.world.formations[index]);
        for (other_index, other) in controllers.iter_mut().enumerate() {
            if other_index != index
                && let Some(member) = taken.iter().find(|member| other.members().contains(member))
            {
                let mut left_out = other.members().to_vec();
                left_out.retain(|name| !taken.contains(name));
                if !left_out.is_empty() {
                    let names = left_out.join(", ");
                    let warning = format!("it lets go of {names}, because {taker} took {member}");
                    other.warnings.push(warning);
                }
                let reason = format!("Pre-empted by {taker}, which took {member}");
                other.give_up(MotionResponse::Preempted, &reason);
            }
        }
    }

    fn step_controller(&self, controller: &mut Formation, name: &str) -> FormationAnswer {
        let mut answer = FormationAnswer {
            name: name.into(),
            ..FormationAnswer::default()
        };
        if let Ok(inputs) = self.inputs(controller.members()) {
            let (actuations, progress) = controller.step(&inputs);
            answer.progress = progress;
            for actuation in actuations {
                add_commands(actuation, &mut answer.commands);
            }
        }
        answer.outcomes = std::mem::take(&mut controller.outcomes);
        answer.losses = std::mem::take(&mut controller.losses);
        answer.warnings = std::mem::take(&mut controller.warnings);
        answer
    }

    /// Switches off a former member's coils and wheels, and stops it if it is a robot. Actuators
    /// that an outside command has just taken over are left alone.
    fn switch_off(&self, name: &str, commands: &mut Vec<Command>) {
        let Ok(body) = self.world.body(name) else {
            return;
        };
        let mut add = |command: Command| {
            let takes_over = |other: &Command| {
                other.body() == Some(name) && actuators_of(other) == actuators_of(&command)
            };
            if !self.outside_commands().any(takes_over) {
                commands.push(command);
            }
        };
        let no_currents = CoilCommand::Currents(vec![0.0; body.coils.len()]);
        add(Command::coils(name, no_currents));
        let no_torques = PlantCommand::WheelTorques(vec![0.0; body.wheels.len()]);
        add(Command::plant(name, no_torques));
        if body.is_robot() {
            let stop = MobilityCommand::Goal(MotionGoal::new(FORMATION, MotionAction::Stop));
            add(Command::mobility(name, stop));
        }
    }

    /// Gathers all that a controller is told about the named members.
    fn inputs(&self, names: &[String]) -> Result<FormationContext<'a>, WorldError> {
        let world = self.world;
        let mut holds = Vec::new();
        for hold in &self.tick.last_step.closed_latches {
            let owner = &world.bodies[hold.latch.body];
            if names.contains(&owner.name)
                && names.contains(&world.bodies[hold.port_body].name)
                && let Some(latch) = owner.mechanism.docking.latches.get(hold.latch.latch)
            {
                holds.push(LatchName {
                    body: owner.name.clone(),
                    latch: latch.name.clone(),
                });
            }
        }
        let members = names.iter().map(|name| self.member(name));
        let environment = &world.settings.environment;
        let time_s = world.time_s(self.tick.index);
        Ok(FormationContext {
            closed_latches: holds,
            members: members.collect::<Result<_, _>>()?,
            params: &world.settings.formation,
            time_s,
            step_s: world.time_s(self.ticks),
            frame: environment.frame(),
            is_planar: environment.air_bearing,
            field_t: environment.field_t(time_s),
        })
    }

    fn member(&self, name: &str) -> Result<FormationMember<'a>, WorldError> {
        let id = self.world.find_member(name)?;
        let body = &self.world.bodies[id];
        let state = &self.tick.states[id];
        let mut coils = Vec::new();
        for (mounted, in_world) in body.coils.iter().zip(body.placed_coils(state)) {
            let circuit = mounted.circuit.as_ref();
            coils.push(MemberCoil {
                coil: in_world.transformed(&state.pose.inverse()),
                resistance_ohm: circuit.map_or(1.0, |circuit| circuit.resistance_ohm),
                max_current_a: self.max_current_a(mounted),
            });
        }
        Ok(FormationMember {
            name: &body.name,
            state: self.tick.estimate(id),
            mass: body.mechanism.locked_mass(state),
            coils,
            wheels: &body.wheels,
            wheel_states: &state.wheels,
            vehicle: body.vehicle(),
            docking: &body.mechanism.docking,
            hull: Box::new(|| Hull::new(&body.mechanism, state)),
        })
    }

    /// Returns the most current that the controller may ask of a coil.
    fn max_current_a(&self, coil: &MountedCoil) -> f64 {
        let params = &self.world.settings.formation;
        let limit_a = coil.max_current_a.unwrap_or(params.max_current_a);
        match &coil.circuit {
            Some(circuit) => {
                limit_a.min(VOLTAGE_SHARE * circuit.max_current_a(params.frequency_hz))
            }
            None => limit_a,
        }
    }
}

/// The groups of a member's actuators that a formation drives.
#[derive(PartialEq)]
enum Actuators {
    Coils,
    Wheels,
    Fans,
}

/// Returns which of those a command takes charge of.
fn actuators_of(command: &Command) -> Option<Actuators> {
    match command {
        Command::Coils { .. } => Some(Actuators::Coils),
        Command::Plant { command, .. } => match command {
            PlantCommand::WheelTorques(_) => Some(Actuators::Wheels),
            PlantCommand::Joints(_)
            | PlantCommand::Manipulate(_)
            | PlantCommand::Push(_)
            | PlantCommand::Fail(_) => None,
        },
        Command::Mobility { command, .. } => match command {
            MobilityCommand::Goal(goal)
                if matches!(
                    goal.action,
                    MotionAction::Invalid { .. } | MotionAction::Prep
                ) =>
            {
                None
            }
            MobilityCommand::Goal(_) | MobilityCommand::Guide(_) | MobilityCommand::Dock(_) => {
                Some(Actuators::Fans)
            }
            MobilityCommand::Arm(_)
            | MobilityCommand::Cancel { .. }
            | MobilityCommand::Upkeep(_) => None,
        },
        Command::World(_)
        | Command::Facility(_)
        | Command::Latch { .. }
        | Command::Formation(_) => None,
    }
}

fn add_commands(actuation: Actuation, commands: &mut Vec<Command>) {
    let member = &actuation.member;
    if let Some(drives) = actuation.drives {
        commands.push(Command::coils(member, CoilCommand::Drives(drives)));
    }
    if let Some(torques_n_m) = actuation.wheel_torques {
        commands.push(Command::plant(
            member,
            PlantCommand::WheelTorques(torques_n_m),
        ));
    }
    if let Some(wrench) = actuation.wrench {
        let guide = MobilityCommand::Guide(GuestInput::Wrench(wrench));
        commands.push(Command::mobility(member, guide));
    }
}
