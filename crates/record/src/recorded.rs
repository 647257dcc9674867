//! Reads back what the recorder wrote of a run: its world, its commands and its summary.

use lodestone_bag::{BagError, BagReader, Entry};
use lodestone_input::{FORMAT_VERSION, InputError, printable, unknown};
use lodestone_messages::{Message, lodestone_msgs as msg};
use lodestone_model::{ScriptLine, World};
use lodestone_sim::{SUMMARY_FILE, Summary};
use lodestone_topics::{COMMANDS_TOPIC, WORLD_TOPIC};
use serde::de::DeserializeOwned;
use std::path::Path;

pub fn bag_error(error: BagError) -> InputError {
    InputError::new(error.path.display(), error.cause)
}

/// For a message that cannot be used.
pub fn blame(bag: &Path, entry: &Entry, cause: impl ToString) -> InputError {
    InputError::new(
        format!(
            "{}: {} at {} s",
            bag.display(),
            entry.topic.name,
            entry.time_ns as f64 / 1e9
        ),
        cause,
    )
}

/// For a tool that needs the world.
pub fn not_ours(bag: &Path) -> InputError {
    let cause = format!(
        "this is not a bag of a Lodestone run, or it was cut short before its first tick: it has no {WORLD_TOPIC}"
    );
    InputError::new(bag.display(), cause)
}

/// Its name in the bag. The leading slash may be left out.
pub fn find_topic(reader: &mut BagReader, wanted: &str) -> Result<String, InputError> {
    let is_it = |name: &&String| name.trim_matches('/') == wanted.trim_matches('/');
    match reader.topics().iter().map(|topic| &topic.name).find(is_it) {
        Some(name) => Ok(name.clone()),
        None => Err(unknown_topic(reader, wanted)),
    }
}

/// A fault in the file, which may be why the topic was not found, comes first.
pub fn unknown_topic(reader: &mut BagReader, wanted: &str) -> InputError {
    if let Err(error) = reader.check_end() {
        return bag_error(error);
    }
    reader.warn_if_cut_short();
    let mut names: Vec<String> = reader
        .topics()
        .iter()
        .map(|topic| printable(&topic.name))
        .collect();
    names.sort_unstable();
    let cause = unknown(
        "topic",
        &format!("/{}", wanted.trim_matches('/')),
        names.iter().map(String::as_str),
    );
    InputError::new(reader.path().display(), cause)
}

pub fn decode<M: Message>(bag: &Path, entry: &Entry) -> Result<M, InputError> {
    M::decode(entry.payload).map_err(|cause| blame(bag, entry, cause))
}

/// `None` for a message of another topic.
pub fn world(bag: &Path, entry: &Entry) -> Result<Option<World>, InputError> {
    if entry.topic.name != WORLD_TOPIC {
        return Ok(None);
    }
    world_of(&decode(bag, entry)?)
        .map(Some)
        .map_err(|cause| blame(bag, entry, cause))
}

pub fn world_of(message: &msg::World) -> Result<World, String> {
    let world: World = from_json(message.format_version, &message.json)?;
    if world.tick_ns == 0 {
        Err("its tick has no length".into())
    } else {
        Ok(world)
    }
}

/// `None` for a message of another topic.
pub fn command(bag: &Path, entry: &Entry) -> Result<Option<ScriptLine>, InputError> {
    if entry.topic.name != COMMANDS_TOPIC {
        return Ok(None);
    }
    let msg::Command {
        format_version,
        tick,
        scripted,
        json,
        ..
    } = decode(bag, entry)?;
    let command = from_json(format_version, &json).map_err(|cause| blame(bag, entry, cause))?;
    Ok(Some(ScriptLine {
        tick,
        command,
        may_fail: true,
        scripted,
    }))
}

/// Of a bag that has been read to its end. The first release kept it only beside the bag.
pub fn summary(reader: &BagReader) -> Option<Summary> {
    match reader.summary_json() {
        Some(json) => serde_json::from_str(json).ok(),
        None if reader.was_cut_short() => None,
        None => summary_in(
            std::path::absolute(reader.files().first()?)
                .ok()?
                .parent()
                .filter(|bag| bag.ends_with("bag"))?
                .parent()?,
        ),
    }
}

pub fn summary_in(run_folder: &Path) -> Option<Summary> {
    serde_json::from_slice(&std::fs::read(run_folder.join(SUMMARY_FILE)).ok()?).ok()
}

fn from_json<T: DeserializeOwned>(format_version: u32, json: &str) -> Result<T, String> {
    if format_version > FORMAT_VERSION {
        return Err(format!(
            "it has format {format_version}, and this Lodestone reads up to {FORMAT_VERSION}; use a later one"
        ));
    }
    serde_json::from_str(json).map_err(|cause| format!("its JSON cannot be read: {cause}"))
}
