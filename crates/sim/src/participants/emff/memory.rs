//! What `emff` remembers of each body from tick to tick, and how a tick's commands change it.

use crate::Tick;
use lodestone_model::{Body, CoilCommand, Command, World, WorldCommand};
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::CoilDrive;
use lodestone_physics::magnetics::circuit::{
    BatteryState, CircuitState, CoilEnergies, EnergyAccount, Network,
};
use serde::{Deserialize, Serialize};

/// What is remembered of one body's coils.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CoilMemory {
    /// What each coil was last asked to carry.
    pub(super) drives: Vec<CoilDrive>,
    /// The state of each coil's circuit, while circuits are on.
    pub(super) circuits: Vec<CircuitState>,
    /// How each coil and magnet moved in the tick before, while circuits are on.
    pub(super) last_motions: Vec<SourceMotion>,
    pub(super) account: EnergyAccount,
    /// The totals of that account as the tick before began.
    pub(super) last_totals: CoilEnergies,
    /// What the solar cells gave in the last interval, less the battery's steady load.
    pub(super) income_j: f64,
    /// Each two coils that are on one link, with their mutual inductance, once it has been needed.
    pub(super) fixed_mutuals_h: Option<Vec<([usize; 2], f64)>>,
    pub(super) has_warned_of_dipole: bool,
    pub(super) has_warned_of_resolution: bool,
    pub(super) has_warned_of_skin_depth: bool,
    pub(super) has_warned_of_clipping: bool,
    pub(super) has_warned_of_battery: bool,
}

/// The velocity and the angular velocity of a coil or a magnet, in world axes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct SourceMotion {
    pub velocity: Vec3,
    pub omega: Vec3,
}

impl CoilMemory {
    fn new(body: &Body) -> Self {
        let battery = body.battery.map(|battery| BatteryState {
            capacity_j: battery.capacity_j,
            charge_j: battery.charge_j,
        });
        Self {
            drives: body.start.coil_drive.clone(),
            account: EnergyAccount {
                battery,
                ..EnergyAccount::default()
            },
            ..Self::default()
        }
    }
}

/// Brings the memory up to a tick: its new and deleted bodies, its commands, and the state of the
/// circuits if the plant sub-stepped them in the step before.
pub fn update(world: &World, memory: &mut Vec<CoilMemory>, tick: &Tick) {
    memory.extend(world.bodies[memory.len()..].iter().map(CoilMemory::new));
    if let Some(network) = &tick.last_step.network {
        store_network(network, memory);
    }
    let mut was_placed = false;
    for command in tick.commands() {
        match command {
            Command::Coils { body, command } => set_drives(world, memory, body, command),
            Command::World(WorldCommand::Place { .. } | WorldCommand::Restore) => was_placed = true,
            _ => {}
        }
    }
    let has_circuits = world.settings.emff.circuits;
    // A velocity that changed fast, or by a jump, says nothing of how it will go on.
    let keeps_motions = has_circuits && tick.last_step.network.is_none() && !was_placed;
    for (memory, body) in memory.iter_mut().zip(&world.bodies) {
        memory.drives.truncate(body.coils.len());
        let circuits = if has_circuits { body.coils.len() } else { 0 };
        memory.circuits.resize(circuits, CircuitState::default());
        if !keeps_motions {
            memory.last_motions.clear();
        }
        if body.is_deleted {
            memory.account.battery = None;
            memory.fixed_mutuals_h = None;
        }
    }
}

fn set_drives(world: &World, memory: &mut [CoilMemory], body: &str, command: &CoilCommand) {
    let drives: Vec<CoilDrive> = match command {
        CoilCommand::Currents(amperes) => amperes.iter().copied().map(CoilDrive::dc).collect(),
        CoilCommand::Drives(drives) => drives.clone(),
    };
    // The body may have been deleted since, and its name taken by another.
    if let Ok(body) = world.find(body)
        && memory[body].drives.len() == drives.len()
    {
        memory[body].drives = drives;
    }
}

/// Remembers the currents and the energies of a network, as those of the next tick's start.
pub fn store_network(network: &Network, memory: &mut [CoilMemory]) {
    for (memory, account) in memory.iter_mut().zip(&network.accounts) {
        memory.account = *account;
    }
    for branches in network.branches.chunk_by(|a, b| a.body == b.body) {
        let states = branches.iter().map(|branch| branch.state.clone());
        memory[branches[0].body].circuits = states.collect();
    }
}
