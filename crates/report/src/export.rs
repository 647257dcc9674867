//! A bag as CSV.

use crate::{ReportError, number_cell, text_cell};
use lodestone_bag::{BagReader, Entry};
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_messages::{DecodeError, Decoder, Message, Value};
use lodestone_model::{InputError, unknown};
use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

const STATES_TOPIC: &str = "/gazebo/model_states";
const STATE_COLUMNS: &str = "t,body,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz";

/// A row per body per tick, for the root link's origin, in world axes.
pub fn export_states(bag: &Path, out: impl Write) -> Result<(), ReportError> {
    let mut out = csv::Writer::from_writer(out);
    let mut header = Some(STATE_COLUMNS.split(','));
    let cut_short = each_message(bag, STATES_TOPIC, |entry| {
        header.take().map(|header| out.write_record(header)).transpose()?;
        let states = ModelStates::decode(&entry.payload).map_err(|cause| undecodable(bag, entry, cause))?;
        for ((name, pose), twist) in states.name.iter().zip(&states.pose).zip(&states.twist) {
            let (p, q, v, w) = (&pose.position, &pose.orientation, &twist.linear, &twist.angular);
            let numbers = [p.x, p.y, p.z, q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z];
            out.write_record([time_cell(entry), text_cell(name)].into_iter().chain(numbers.map(number_cell)))?;
        }
        Ok(())
    })?;
    out.flush()?;
    warn_if(cut_short, bag);
    Ok(())
}

/// A row per message and a column per field, named by its dotted path.
pub fn export_topic(bag: &Path, topic: &str, out: impl Write) -> Result<(), ReportError> {
    let topic = format!("/{}", topic.trim_start_matches('/'));
    let mut decoder = None;
    let mut decode = |entry: &Entry| {
        let decoder = decoder.get_or_insert_with(|| Decoder::new(&entry.topic.type_name, &entry.topic.schema_text));
        decoder.decode(&entry.payload).map_err(|cause| undecodable(bag, entry, cause))
    };
    // Lists change in length, so a first pass finds every column.
    let mut columns = HashMap::from([("t".to_owned(), 0)]);
    each_message(bag, &topic, |entry| {
        flatten(&decode(entry)?, "", &mut |path, _| {
            let next = columns.len();
            columns.entry(path.into()).or_insert(next);
        });
        Ok(())
    })?;

    let mut out = csv::Writer::from_writer(out);
    let mut row = vec![String::new(); columns.len()];
    columns.iter().for_each(|(path, &index)| row[index] = text_cell(path));
    out.write_record(&row)?;
    let cut_short = each_message(bag, &topic, |entry| {
        row.iter_mut().for_each(String::clear);
        row[0] = time_cell(entry);
        // A bag that is still being written may have gained a column since the first pass.
        flatten(&decode(entry)?, "", &mut |path, cell| {
            columns.get(path).into_iter().for_each(|&index| row[index] = cell.clone())
        });
        Ok(out.write_record(&row)?)
    })?;
    out.flush()?;
    warn_if(cut_short, bag);
    Ok(())
}

/// Returns whether the bag was cut short.
fn each_message(
    bag: &Path,
    topic: &str,
    mut visit: impl FnMut(&Entry) -> Result<(), ReportError>,
) -> Result<bool, ReportError> {
    let mut reader = BagReader::open(bag)?;
    while let Some(entry) = reader.next_entry()? {
        if entry.topic.name == topic {
            visit(&entry)?;
        }
    }
    let mut names: Vec<&str> = reader.topics().map(|topic| topic.name.as_str()).collect();
    names.sort_unstable();
    if !names.contains(&topic) {
        return Err(InputError::new(bag.display(), unknown("topic", topic, names)).into());
    }
    Ok(reader.was_cut_short())
}

fn flatten(value: &Value, path: &str, visit: &mut impl FnMut(&str, String)) {
    let below = |key: &dyn std::fmt::Display| if path.is_empty() { key.to_string() } else { format!("{path}.{key}") };
    match value {
        Value::Bool(value) => visit(path, value.to_string()),
        Value::Integer(value) => visit(path, value.to_string()),
        Value::Float(value) => visit(path, number_cell(*value)),
        Value::Text(text) => visit(path, text_cell(text)),
        Value::List(items) => items.iter().enumerate().for_each(|(index, item)| flatten(item, &below(&index), visit)),
        Value::Record(fields) => fields.iter().for_each(|(name, field)| flatten(field, &below(name), visit)),
    }
}

fn time_cell(entry: &Entry) -> String {
    number_cell(entry.time_ns as f64 / 1e9)
}

fn undecodable(bag: &Path, entry: &Entry, cause: DecodeError) -> InputError {
    InputError::new(format!("{}: {} at {} s", bag.display(), entry.topic.name, time_cell(entry)), cause)
}

fn warn_if(cut_short: bool, bag: &Path) {
    if cut_short {
        tracing::warn!("{}: the bag was not closed, so this is what had been saved of it", bag.display());
    }
}
