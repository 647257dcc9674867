//! Reads back what the recorder wrote of a run: its world, its commands and its summary.

use crate::run_folder::BAG_FOLDER;
use lodestone_bag::{BagEntry, BagError, BagReader};
use lodestone_input::{InputError, UnknownName, printable};
use lodestone_messages::{Message, lodestone_msgs as msg};
use lodestone_model::{ScriptLine, World};
use lodestone_sim::{SUMMARY_FILE, Summary};
use lodestone_stored::{FormatError, command_from_json, format_1_summary_folder, world_from_json};
use lodestone_topics::{COMMANDS_TOPIC, WORLD_TOPIC};
use std::path::Path;

/// Turns the error of a bag that cannot be read into an input error that names its file.
pub fn bag_error(error: BagError) -> InputError {
    InputError::new(error.path.display(), error.cause)
}

/// Returns the error for a message that cannot be used. It names the bag, the topic and the time.
pub fn message_error(bag: &Path, entry: &BagEntry, cause: impl ToString) -> InputError {
    let time_s = entry.time_ns as f64 / 1e9;
    let place = format!("{}: {} at {time_s} s", bag.display(), entry.topic.name);
    InputError::new(place, cause)
}

/// Returns the error for a bag that holds no world, for a tool that needs one.
pub fn no_world_error(bag: &Path) -> InputError {
    let cause = format!(
        "this is not a bag of a Lodestone run, or it was cut short before its first tick: it has \
         no {WORLD_TOPIC}"
    );
    InputError::new(bag.display(), cause)
}

/// Returns whether a bag has topics, and no world. It reads only the bag's index.
pub fn is_foreign(bag: &Path) -> Result<bool, InputError> {
    // A file of our own recorder lists no topics until it is read.
    let reader = BagReader::open(bag).map_err(bag_error)?;
    let topics = reader.topics();
    Ok(!topics.is_empty() && topics.iter().all(|topic| topic.name != WORLD_TOPIC))
}

/// Returns the name that a topic has in the bag. `wanted` may lack the leading slash.
pub fn find_topic(reader: &mut BagReader, wanted: &str) -> Result<String, InputError> {
    for topic in reader.topics() {
        if topic.name.trim_matches('/') == wanted.trim_matches('/') {
            return Ok(topic.name.clone());
        }
    }
    Err(unknown_topic(reader, wanted))
}

/// Returns the error for a topic that the bag lacks. A fault in the file, which may be why the
/// topic was not found, is reported in its place.
pub fn unknown_topic(reader: &mut BagReader, wanted: &str) -> InputError {
    if let Err(error) = reader.check_end() {
        return bag_error(error);
    }
    reader.warn_if_cut_short();
    let topics = reader.topics().iter();
    let mut names: Vec<String> = topics.map(|topic| printable(&topic.name)).collect();
    names.sort_unstable();
    let wanted = format!("/{}", wanted.trim_matches('/'));
    let cause = UnknownName::new("topic", &wanted, names.iter().map(String::as_str));
    InputError::new(reader.path().display(), cause)
}

/// Decodes an entry of a bag as a message of type `M`.
pub fn decode<M: Message>(bag: &Path, entry: &BagEntry) -> Result<M, InputError> {
    M::decode(entry.payload).map_err(|cause| message_error(bag, entry, cause))
}

/// Returns the world that an entry holds, or `None` if the entry is on another topic.
pub fn world(bag: &Path, entry: &BagEntry) -> Result<Option<World>, InputError> {
    if entry.topic.name != WORLD_TOPIC {
        return Ok(None);
    }
    let world = world_from_message(&decode(bag, entry)?)
        .map_err(|cause| message_error(bag, entry, cause))?;
    Ok(Some(world))
}

/// Returns the world that a message on `/lodestone/world` holds.
pub fn world_from_message(message: &msg::World) -> Result<World, FormatError> {
    world_from_json(message.format_version, &message.json)
}

/// Returns the command that an entry holds, or `None` if the entry is on another topic.
pub fn command(bag: &Path, entry: &BagEntry) -> Result<Option<ScriptLine>, InputError> {
    if entry.topic.name != COMMANDS_TOPIC {
        return Ok(None);
    }
    let message: msg::Command = decode(bag, entry)?;
    let command = command_from_json(message.format_version, &message.json)
        .map_err(|cause| message_error(bag, entry, cause))?;
    Ok(Some(ScriptLine {
        tick: message.tick,
        command,
        may_fail: true,
        scripted: message.scripted,
    }))
}

/// Returns the summary of a bag's run, if it has one. The bag must have been read to its end.
pub fn summary(reader: &BagReader) -> Option<Summary> {
    match reader.summary_json() {
        Some(json) => serde_json::from_str(json).ok(),
        None if reader.was_cut_short() => None,
        None => summary_in(&format_1_summary_folder(reader.files().first()?)?),
    }
}

/// Returns the summary that a run's folder holds, if it holds one that can be read.
pub fn summary_in(run_folder: &Path) -> Option<Summary> {
    let json = std::fs::read(run_folder.join(SUMMARY_FILE)).ok()?;
    serde_json::from_slice(&json).ok()
}

/// Returns the summary in the folder of a run that has no bag, or `None` for any other path.
pub fn unrecorded_summary(run_folder: &Path) -> Option<Summary> {
    summary_in(run_folder).filter(|_| !run_folder.join(BAG_FOLDER).exists())
}
