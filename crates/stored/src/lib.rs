//! The format in which bags hold the world and its commands: the JSON of `/lodestone/world` and
//! `/lodestone/commands`.
//!
//! The format has types of its own, which are converted to and from the engine's. A field of the
//! engine can therefore be renamed or moved without changing what a bag holds, and a new field
//! does not compile until it has been given a place here.
//!
//! # Shared types
//!
//! Vectors, matrices, quaternions and poses are stored as nalgebra writes them. These types of the
//! engine are stored as they are too, because their fields and variants are the keys and words
//! that users type, which the scenario format versions already:
//!
//! - `Settings` and `FacilitySettings`, with all that they hold;
//! - `Material`, `FlightParams`, `MoveOptions`, `Sensors` and `Planner`;
//! - `Fans`, `Thruster`, `Wheel`, `Battery`, `ForceSpecs`, `SensorSpecs` and `Sine`;
//! - `Clock`, `Axes`, `Navigation`, `LatchCommand` and `ManipulatorMode`.
//!
//! # Changing the format
//!
//! Add the field to its stored type, and add a line to the `migrate` module that says what earlier
//! bags get in its place. Raise [`BAG_FORMAT`] if the present format has been released.

mod body;
mod collision_mesh;
mod command;
mod convert;
mod goal;
mod magnetics;
mod mechanism;
mod migrate;
mod shape;
mod world;

pub use migrate::{FORMAT_1_MCAP_LIBRARY, format_1_summary_folder};

use collision_mesh::in_one_message;
use command::StoredCommand;
use convert::Stores;
use lodestone_model::{Command, World};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use world::StoredWorld;

/// The version of the format that this build writes. It reads this one and every earlier one.
pub const BAG_FORMAT: u32 = 2;

/// The reason why a stored world or command cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// A later release wrote the message.
    #[error("it has format {format}, and this Lodestone reads up to {BAG_FORMAT}; use a later one")]
    LaterFormat {
        /// The version of the format that the message names.
        format: u32,
    },
    /// The text is not JSON, or does not have the layout of its format.
    #[error("its JSON cannot be read: {0}")]
    Json(#[from] serde_json::Error),
    /// The world's tick is zero nanoseconds long.
    #[error("its tick has no length")]
    ZeroTick,
}

/// Returns a world as JSON in [`BAG_FORMAT`], which reads back the same to the last bit.
pub fn world_to_json(world: &World) -> String {
    to_json(&StoredWorld::store(world))
}

/// Returns a command as JSON in [`BAG_FORMAT`], which reads back the same to the last bit.
pub fn command_to_json(command: &Command) -> String {
    to_json(&StoredCommand::store(command))
}

/// Reads a world from JSON that was written in version `format` of the format.
pub fn world_from_json(format: u32, json: &str) -> Result<World, FormatError> {
    let world: World = from_json::<StoredWorld>(format, json, migrate::world)?.load();
    if world.tick_ns == 0 {
        return Err(FormatError::ZeroTick);
    }
    Ok(world)
}

/// Reads a command from JSON that was written in version `format` of the format.
pub fn command_from_json(format: u32, json: &str) -> Result<Command, FormatError> {
    Ok(from_json::<StoredCommand>(format, json, migrate::command)?.load())
}

fn to_json(stored: &impl Serialize) -> String {
    in_one_message(|| serde_json::to_string(stored))
        .expect("every map in the format has strings for keys")
}

fn from_json<T: DeserializeOwned>(
    format: u32,
    json: &str,
    migrate: fn(&mut Value),
) -> Result<T, FormatError> {
    if format > BAG_FORMAT {
        return Err(FormatError::LaterFormat { format });
    }
    if format == BAG_FORMAT {
        return Ok(in_one_message(|| serde_json::from_str(json))?);
    }
    let mut tree = serde_json::from_str(json)?;
    migrate(&mut tree);
    Ok(in_one_message(|| serde_json::from_value(tree))?)
}
