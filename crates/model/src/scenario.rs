//! A world with its script, its rules and what is expected of it.

use crate::{Command, Expectation, Logic, ScriptLine, World, WorldCommand};
use lodestone_physics::BodyState;

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: String,
    /// As it is at the first tick.
    pub world: World,
    /// `None` runs until stopped.
    pub last_tick: Option<u64>,
    /// In order of time.
    pub script: Vec<ScriptLine>,
    pub logic: Logic,
    pub expectations: Vec<Expectation>,
    /// The names of those who are to join the lockstep before the first tick.
    pub guests: Vec<String>,
    pub warnings: Vec<String>,
}

impl Scenario {
    /// One that starts from these states, with no script. It comes from no file, so its world says that it has none.
    pub fn resumed(&self, world: &World, states: &[BodyState]) -> Self {
        let mut world = world.clone();
        world
            .bodies
            .iter_mut()
            .zip(states)
            .for_each(|(body, state)| body.start.state = state.clone());
        world.bodies.retain(|body| !body.is_deleted);
        world.forget_files();
        (world.logic_names, world.facility) = Default::default();
        Self {
            world,
            script: Vec::new(),
            logic: Logic::default(),
            expectations: Vec::new(),
            ..self.clone()
        }
    }

    /// As `with` would set it, but nothing is built again.
    pub fn reseeded(&self, seed: u64) -> Self {
        let mut scenario = self.clone();
        scenario.world.seed = seed;
        std::sync::Arc::make_mut(&mut scenario.world.origin)
            .settings
            .push(format!("seed={seed}"));
        scenario
    }

    /// Those that the script spawns included.
    pub fn robot_names(&self) -> impl Iterator<Item = &str> {
        let spawned = self.script.iter().filter_map(|line| match &line.command {
            Command::World(WorldCommand::Spawn(body)) => Some(&**body),
            _ => None,
        });
        self.world
            .bodies
            .iter()
            .chain(spawned)
            .filter(|body| body.vehicle.is_some())
            .map(|body| body.name.as_str())
    }
}
