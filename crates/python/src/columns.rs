//! Turns messages and the bodies' states into dicts of NumPy arrays.

use crate::error::value_error;
use crate::interrupt;
use indexmap::IndexMap;
use lodestone_bag::{BagReader, TimeWindow};
use lodestone_input::UnknownName;
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_messages::{Columns, Decoder, Leaf, MAX_COLUMNS, Schema, TooManyColumns};
use lodestone_model::World;
use lodestone_physics::BodyState;
use lodestone_record::Decoders;
use lodestone_record::recorded::{decode, find_topic, message_error};
use lodestone_sim::{FinishedTick, Tick};
use lodestone_topics as topics;
use lodestone_topics::convert::{STATE_COLUMNS, pose, state_numbers, twist};
use lodestone_topics::{MODEL_STATES_TOPIC, Topic, TopicSink};
use numpy::PyArray1;
use pyo3::exceptions::{PyFileNotFoundError, PyKeyError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Returns a body's state as the numbers of [`STATE_COLUMNS`].
pub fn state_of(state: &BodyState) -> [f64; 13] {
    state_numbers(
        &pose(&state.pose),
        &twist(state.velocity_world, state.angular_velocity_world),
    )
}

/// The states of bodies over time. Each body has a column of times, and then [`STATE_COLUMNS`].
#[derive(Default)]
pub struct StateHistory(IndexMap<String, [Vec<f64>; 14]>);

impl StateHistory {
    /// Appends the state of each body that is present in a tick.
    pub fn add_tick(&mut self, world: &World, tick: &Tick) {
        for (id, body) in world.present() {
            self.add(
                &body.name,
                world.time_s(tick.index),
                state_of(&tick.states[id]),
            );
        }
    }

    fn add(&mut self, body: &str, time_s: f64, state: [f64; 13]) {
        let [times_s, columns @ ..] = match self.0.get_mut(body) {
            Some(track) => track,
            None => self.0.entry(body.into()).or_default(),
        };
        times_s.push(time_s);
        for (column, value) in columns.iter_mut().zip(state) {
            column.push(value);
        }
    }

    /// Returns a dict that has, for each body, a dict of its columns.
    pub fn into_dict(self, py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let by_body = PyDict::new(py);
        for (body, columns) in self.0 {
            let by_name = PyDict::new(py);
            for (name, column) in ["t"].into_iter().chain(STATE_COLUMNS).zip(columns) {
                by_name.set_item(name, PyArray1::from_vec(py, column))?;
            }
            by_body.set_item(body, by_name)?;
        }
        Ok(by_body)
    }
}

/// The values of one column, whose first value sets the type. It is short if the last messages
/// lacked its field.
enum ColumnArray {
    Numbers(Vec<f64>),
    Text(Vec<String>),
}

#[derive(Debug, thiserror::Error)]
#[error("{0}; choose some with `fields`")]
struct TooManyFields(TooManyColumns);

/// The messages of one topic, as an array for each of their [`Columns`].
#[derive(Default)]
pub struct TopicArrays {
    columns: Columns,
    arrays: Vec<ColumnArray>,
    times_s: Vec<f64>,
    /// The first message's fields that were not selected, from which an error suggests a name.
    skipped: BTreeSet<String>,
    overflow: Option<TooManyColumns>,
}

impl TopicArrays {
    /// Adds a value to the row of the present message.
    fn add_value(&mut self, path: &str, leaf: Leaf) {
        let row = self.times_s.len();
        if !self.columns.selects(path) {
            if row == 0 && self.skipped.len() < MAX_COLUMNS {
                self.skipped.insert(path.into());
            }
            return;
        }
        let index = match self.columns.insert(path, leaf) {
            Ok(Some(index)) => index,
            Ok(None) => return,
            Err(overflow) => {
                self.overflow = Some(overflow);
                return;
            }
        };
        if index == self.arrays.len() {
            self.arrays.push(match leaf {
                Leaf::Text(_) => ColumnArray::Text(Vec::new()),
                _ => ColumnArray::Numbers(Vec::new()),
            });
        }
        match &mut self.arrays[index] {
            ColumnArray::Numbers(numbers) => {
                numbers.resize(row, f64::NAN);
                numbers.push(leaf.number().unwrap_or(f64::NAN));
            }
            ColumnArray::Text(texts) => {
                texts.resize(row, String::new());
                texts.push(match leaf {
                    Leaf::Text(text) => text.into(),
                    _ => leaf.number().unwrap_or_default().to_string(),
                });
            }
        }
    }

    /// Ends the row of the present message, and fails if any of its values did not fit.
    fn end_row(&mut self, time_s: f64) -> Result<(), TooManyFields> {
        self.times_s.push(time_s);
        match self.overflow.take() {
            Some(overflow) => Err(TooManyFields(overflow)),
            None => Ok(()),
        }
    }

    /// Returns a dict of `t` and each column. A selected field that no message had is a `KeyError`.
    pub fn into_dict(self, py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let rows = self.times_s.len();
        if rows > 0
            && let Some(field) = self.columns.unmatched_field()
        {
            let known = self.skipped.iter().map(String::as_str);
            return Err(PyKeyError::new_err(
                UnknownName::new("field", field, known).to_string(),
            ));
        }
        let dict = PyDict::new(py);
        dict.set_item("t", PyArray1::from_vec(py, self.times_s))?;
        for (column, array) in self.columns.iter().zip(self.arrays) {
            let array = match array {
                ColumnArray::Numbers(mut numbers) => {
                    numbers.resize(rows, f64::NAN);
                    PyArray1::from_vec(py, numbers).into_any()
                }
                ColumnArray::Text(mut texts) => {
                    texts.resize(rows, String::new());
                    py.import("numpy")?
                        .call_method1("array", (texts, "object"))?
                }
            };
            dict.set_item(column.name(), array)?;
        }
        Ok(dict)
    }
}

/// A sink that keeps the messages of one topic, and the names of all topics.
#[derive(Default)]
struct TopicCapture {
    wanted: String,
    known: BTreeSet<String>,
    messages: Vec<(Schema, Vec<u8>)>,
}

impl TopicSink for TopicCapture {
    fn wants(&mut self, world: &World, topic: &Topic) -> bool {
        let name = topic.full_name(world);
        self.known.insert(name.clone());
        name == self.wanted
    }

    fn write(&mut self, _: &World, topic: &Topic, payload: &[u8]) {
        self.messages.push((topic.schema, payload.into()));
    }
}

/// Returns the messages that a finished tick has on the topic with this name.
pub fn topic_of_tick(finished: FinishedTick, name: &str) -> PyResult<TopicArrays> {
    let mut capture = TopicCapture {
        wanted: format!("/{}", name.trim_matches('/')),
        ..TopicCapture::default()
    };
    topics::write_answers(&mut capture, finished);
    topics::write_plant(&mut capture, finished);
    if !capture.known.contains(&capture.wanted) {
        let known = capture.known.iter().map(String::as_str);
        return Err(PyKeyError::new_err(
            UnknownName::new("topic", &capture.wanted, known).to_string(),
        ));
    }
    let time_s = finished.world.time_s(finished.tick.index);
    let mut arrays = TopicArrays::default();
    for (schema, payload) in capture.messages {
        let decoder =
            Decoder::new("cdr", schema.name, "ros2msg", schema.text).map_err(value_error)?;
        let walked = decoder.walk(&payload, |place, leaf| arrays.add_value(&place.path, leaf));
        walked.map_err(value_error)?;
        arrays.end_row(time_s).map_err(value_error)?;
    }
    Ok(arrays)
}

/// Reads a bag into arrays. `bag` is a run's folder, a rosbag2 folder or an MCAP file, ours or
/// another program's.
///
/// With no topic it returns, for each body, a dict of the columns of `lodestone export`: t, x, y,
/// z, qx and so on. With one it returns a dict of t and each field, such as "angular_velocity.x".
/// Numbers are floats, and NaN where a message lacks the field. `fields` keeps only those, or those
/// branches; the times and the rate are those of `--from`, `--to` and `--rate`.
#[pyfunction]
#[pyo3(signature = (bag, topic=None, *, fields=None, from_s=None, to_s=None, rate_hz=None))]
pub fn read_bag<'py>(
    py: Python<'py>,
    bag: PathBuf,
    topic: Option<&str>,
    fields: Option<Vec<String>>,
    from_s: Option<f64>,
    to_s: Option<f64>,
    rate_hz: Option<f64>,
) -> PyResult<Bound<'py, PyDict>> {
    let has_finite_times = from_s.is_none_or(f64::is_finite) && to_s.is_none_or(f64::is_finite);
    if !has_finite_times || rate_hz.is_some_and(|rate| !(rate.is_finite() && rate > 0.0)) {
        return Err(value_error(
            "from_s and to_s must be finite, and rate_hz above 0",
        ));
    } else if fields.is_some() && topic.is_none() {
        return Err(value_error("`fields` needs a topic"));
    } else if !bag.exists() {
        return Err(PyFileNotFoundError::new_err(format!(
            "{}: there is no such file or folder",
            bag.display()
        )));
    }
    let mut window = TimeWindow::new(from_s, to_s, rate_hz).map_err(value_error)?;
    let mut reader = BagReader::open_with_topics(&bag).map_err(value_error)?;
    let name = find_topic(&mut reader, topic.unwrap_or(MODEL_STATES_TOPIC)).map_err(value_error)?;
    let mut tracks = StateHistory::default();
    let mut arrays = TopicArrays {
        columns: Columns::selecting(&fields.unwrap_or_default()),
        ..TopicArrays::default()
    };
    let mut decoders = Decoders::new(&bag);
    reader.go_to(Default::default());
    interrupt::repeat(py, || {
        let Some(entry) = reader.next_entry().map_err(value_error)? else {
            reader.warn_if_cut_short();
            return Ok(false);
        };
        let time_s = entry.time_ns as f64 / 1e9;
        let is_wanted = window.keeps(&entry) && entry.topic.name == name;
        if is_wanted && topic.is_none() {
            let states: ModelStates = decode(&bag, &entry).map_err(value_error)?;
            for ((body, pose), twist) in states.name.iter().zip(&states.pose).zip(&states.twist) {
                tracks.add(body, time_s, state_numbers(pose, twist));
            }
        } else if is_wanted {
            let walked = decoders.walk(&entry, |place, leaf| arrays.add_value(&place.path, leaf));
            walked.map_err(value_error)?;
            let ended = arrays.end_row(time_s);
            ended.map_err(|cause| value_error(message_error(&bag, &entry, cause)))?;
        }
        Ok(!window.is_over(&entry))
    })?;
    if topic.is_none() {
        tracks.into_dict(py)
    } else {
        arrays.into_dict(py)
    }
}
