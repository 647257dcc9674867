//! A world with its script, its rules and what is expected of it.

use crate::{Command, Expectation, Logic, RecordSettings, ScriptLine, World, WorldCommand};
use lodestone_physics::BodyState;

/// Everything that a run is made from.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// The scenario's name, for reports and run folders.
    pub name: String,
    /// The world as it is at the first tick.
    pub world: World,
    /// The tick at which the run ends. With `None`, it runs until it is stopped.
    pub last_tick: Option<u64>,
    /// The commands that are given at fixed times, in order of time.
    pub script: Vec<ScriptLine>,
    /// The signals, stop rules, outcomes and state machine.
    pub logic: Logic,
    /// The checks that decide whether the run passes.
    pub expectations: Vec<Expectation>,
    /// The names of the outside controllers that must join the lockstep before the first tick.
    pub guests: Vec<String>,
    /// What the run's bag holds.
    pub record: RecordSettings,
    /// What looked like a mistake when the scenario was loaded.
    pub warnings: Vec<String>,
}

impl Scenario {
    /// Returns a scenario that starts `world` from `states`, with no script, logic or expectations.
    ///
    /// It comes from no file, so its world says that it has none.
    pub fn resumed(&self, world: &World, states: &[BodyState]) -> Self {
        let mut world = world.clone();
        for (body, state) in world.bodies.iter_mut().zip(states) {
            body.start.state = state.clone();
        }
        world.bodies.retain(|body| !body.is_deleted);
        world.forget_files();
        world.logic_names = Default::default();
        world.facility = None;
        Self {
            world,
            script: Vec::new(),
            logic: Logic::default(),
            expectations: Vec::new(),
            ..self.clone()
        }
    }

    /// Returns a copy with another seed, as `--set seed=N` would give, without building it again.
    pub fn reseeded(&self, seed: u64) -> Self {
        let mut scenario = self.clone();
        scenario.world.seed = seed;
        let origin = std::sync::Arc::make_mut(&mut scenario.world.origin);
        origin.settings.push(format!("seed={seed}"));
        scenario
    }

    /// Returns the name of each robot, including those that the script spawns.
    pub fn robot_names(&self) -> impl Iterator<Item = &str> {
        let spawned = self.script.iter().filter_map(|line| match &line.command {
            Command::World(WorldCommand::Spawn(body)) => Some(&**body),
            _ => None,
        });
        let bodies = self.world.bodies.iter().chain(spawned);
        bodies
            .filter(|body| body.is_robot())
            .map(|body| body.name.as_str())
    }
}
