//! Messages and states as dicts of arrays.

use crate::convert::refused;
use crate::patience;
use indexmap::IndexMap;
use lodestone_bag::{BagReader, Window};
use lodestone_input::unknown;
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_messages::{Decoder, Leaf, MAX_COLUMNS, dotted, is_within};
use lodestone_model::World;
use lodestone_physics::BodyState;
use lodestone_record::recorded::{blame, decode, find_topic};
use lodestone_sim::{Finished, Tick};
use lodestone_topics as topics;
use lodestone_topics::convert::{STATE_COLUMNS, pose, state_numbers, twist};
use lodestone_topics::{MODEL_STATES_TOPIC, Sink, Topic};
use numpy::PyArray1;
use pyo3::exceptions::{PyFileNotFoundError, PyKeyError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::collections::BTreeSet;
use std::path::PathBuf;

pub fn state_of(state: &BodyState) -> [f64; 13] {
    state_numbers(
        &pose(&state.pose),
        &twist(state.velocity_world, state.angular_velocity_world),
    )
}

/// By body: the time, and then each of the state's columns.
#[derive(Default)]
pub struct Tracks(IndexMap<String, [Vec<f64>; 14]>);

impl Tracks {
    pub fn add_tick(&mut self, world: &World, tick: &Tick) {
        world.present().for_each(|(index, body)| {
            self.add(
                &body.name,
                world.time_s(tick.index),
                state_of(&tick.states[index]),
            )
        });
    }

    fn add(&mut self, body: &str, time_s: f64, state: [f64; 13]) {
        let index = self
            .0
            .get_index_of(body)
            .unwrap_or_else(|| self.0.insert_full(body.into(), Default::default()).0);
        self.0[index]
            .iter_mut()
            .zip([time_s].into_iter().chain(state))
            .for_each(|(column, value)| column.push(value));
    }

    pub fn into_dict(self, py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let all = PyDict::new(py);
        for (body, columns) in self.0 {
            let own = PyDict::new(py);
            let mut named = ["t"].into_iter().chain(STATE_COLUMNS).zip(columns);
            named.try_for_each(|(name, column)| {
                own.set_item(name, PyArray1::from_vec(py, column))
            })?;
            all.set_item(body, own)?;
        }
        Ok(all)
    }
}

/// A column may be short, where the last messages lacked its field.
enum Column {
    Numbers(Vec<f64>),
    Text(Vec<String>),
}

/// One topic's messages.
#[derive(Default)]
pub struct Columns {
    /// The fields to keep, or whole branches of them. Empty keeps all.
    wanted: Vec<String>,
    others: BTreeSet<String>,
    times_s: Vec<f64>,
    columns: IndexMap<String, Column>,
}

impl Columns {
    fn add(&mut self, decoder: &Decoder, time_s: f64, payload: &[u8]) -> Result<(), String> {
        let mut is_too_wide = false;
        let walked = decoder.walk(payload, |place, leaf| {
            is_too_wide |= !self.fill(&place.path, leaf)
        });
        self.times_s.push(time_s);
        if is_too_wide {
            return Err(format!(
                "it passes the limit of {MAX_COLUMNS} columns; choose some with `fields`"
            ));
        }
        walked.map_err(|cause| cause.to_string())
    }

    /// Returns whether there was room.
    fn fill(&mut self, path: &str, leaf: Leaf) -> bool {
        if !self.wanted.is_empty() && !self.wanted.iter().any(|own| is_within(path, own)) {
            self.others.extend(
                (self.times_s.is_empty() && self.others.len() < MAX_COLUMNS).then(|| path.into()),
            );
            return true;
        }
        let (row, path) = (self.times_s.len(), if path == "t" { "msg.t" } else { path });
        let index = match (self.columns.get_index_of(path), leaf) {
            (_, Leaf::Empty(_)) => return true,
            (Some(index), _) => index,
            _ if self.columns.len() == MAX_COLUMNS => return false,
            (None, Leaf::Text(_)) => {
                self.columns
                    .insert_full(path.into(), Column::Text(Vec::new()))
                    .0
            }
            (None, _) => {
                self.columns
                    .insert_full(path.into(), Column::Numbers(Vec::new()))
                    .0
            }
        };
        match (&mut self.columns[index], leaf) {
            (Column::Numbers(all), _) => {
                all.resize(row, f64::NAN);
                all.push(leaf.number().unwrap_or(f64::NAN));
            }
            (Column::Text(all), _) => {
                all.resize(row, String::new());
                all.push(if let Leaf::Text(text) = leaf {
                    text.into()
                } else {
                    leaf.number().unwrap_or_default().to_string()
                });
            }
        }
        true
    }

    pub fn into_dict(self, py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let (all, rows) = (PyDict::new(py), self.times_s.len());
        let is_unknown = |own: &&String| {
            rows > 0 && *own != "t" && !self.columns.keys().any(|path| is_within(path, own))
        };
        if let Some(field) = self.wanted.iter().find(is_unknown) {
            return Err(PyKeyError::new_err(unknown(
                "field",
                field,
                self.others.iter().map(String::as_str),
            )));
        }
        all.set_item("t", PyArray1::from_vec(py, self.times_s))?;
        for (path, column) in self.columns {
            match column {
                Column::Numbers(mut own) => {
                    own.resize(rows, f64::NAN);
                    all.set_item(path, PyArray1::from_vec(py, own))?
                }
                Column::Text(mut own) => {
                    own.resize(rows, String::new());
                    all.set_item(
                        path,
                        py.import("numpy")?.call_method1("array", (own, "object"))?,
                    )?
                }
            }
        }
        Ok(all)
    }
}

struct Listener<'a> {
    wanted: &'a str,
    known: BTreeSet<String>,
    heard: Vec<(Topic, Vec<u8>)>,
}

impl Sink for Listener<'_> {
    fn wants(&mut self, world: &World, topic: &Topic) -> bool {
        let name = topic.full_name(world);
        self.known.insert(name.clone());
        name == self.wanted
    }

    fn write(&mut self, _: &World, topic: &Topic, payload: &[u8]) {
        self.heard.push((*topic, payload.into()));
    }
}

pub fn of_tick(finished: Finished, name: &str) -> PyResult<Columns> {
    let wanted = format!("/{}", name.trim_matches('/'));
    let (mut listener, mut columns) = (
        Listener {
            wanted: &wanted,
            known: BTreeSet::new(),
            heard: Vec::new(),
        },
        Columns::default(),
    );
    topics::write_answers(&mut listener, finished);
    topics::write_plant(&mut listener, finished);
    if !listener.known.contains(&wanted) {
        return Err(PyKeyError::new_err(unknown(
            "topic",
            &wanted,
            listener.known.iter().map(String::as_str),
        )));
    }
    for (Topic { schema, .. }, payload) in listener.heard {
        let decoder = Decoder::new("cdr", schema.name, "ros2msg", schema.text).map_err(refused)?;
        columns
            .add(
                &decoder,
                finished.world.time_s(finished.tick.index),
                &payload,
            )
            .map_err(refused)?;
    }
    Ok(columns)
}

/// Reads a bag into arrays. `bag` is a run's folder, a rosbag2 folder or an MCAP file, ours or another program's.
///
/// With no topic it returns, for each body, a dict of the columns of `lodestone export`: t, x, y, z, qx and so on. With one it
/// returns a dict of t and each field, such as "angular_velocity.x". Numbers are floats, and NaN where a message lacks the field.
/// `fields` keeps only those, or those branches; the times and the rate are those of `--from`, `--to` and `--rate`.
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
    if from_s.iter().chain(&to_s).any(|own| !own.is_finite())
        || rate_hz.is_some_and(|own| !(own.is_finite() && own > 0.0))
    {
        return Err(refused(
            "from_s and to_s must be finite, and rate_hz above 0",
        ));
    } else if fields.is_some() && topic.is_none() {
        return Err(refused("`fields` needs a topic"));
    } else if !bag.exists() {
        return Err(PyFileNotFoundError::new_err(format!(
            "{}: there is no such file or folder",
            bag.display()
        )));
    }
    let mut window = Window::new(from_s, to_s, rate_hz).map_err(refused)?;
    let mut reader = BagReader::open_with_topics(&bag).map_err(refused)?;
    let name = find_topic(&mut reader, topic.unwrap_or(MODEL_STATES_TOPIC)).map_err(refused)?;
    let wanted = fields.iter().flatten().map(|own| dotted(own)).collect();
    let (mut tracks, mut columns, mut decoders) = (
        Tracks::default(),
        Columns {
            wanted,
            ..Columns::default()
        },
        IndexMap::new(),
    );
    reader.go_to(Default::default());
    patience::repeat(py, || {
        let Some(entry) = reader.next_entry().map_err(refused)? else {
            reader.warn_if_cut_short();
            return Ok(false);
        };
        let (own, time_s, fault) = (entry.topic, entry.time_ns as f64 / 1e9, |cause: String| {
            refused(blame(&bag, &entry, cause))
        });
        let is_wanted = window.keeps(&entry) && own.name == name;
        if is_wanted && topic.is_none() {
            let states: ModelStates = decode(&bag, &entry).map_err(refused)?;
            let all = states.name.iter().zip(&states.pose).zip(&states.twist);
            all.for_each(|((body, pose), twist)| {
                tracks.add(body, time_s, state_numbers(pose, twist))
            });
        } else if is_wanted {
            let decoder = decoders.entry(entry.topic_index).or_insert_with(|| {
                Decoder::new(
                    &own.encoding,
                    &own.type_name,
                    &own.schema_encoding,
                    &own.schema_text,
                )
                .map_err(|cause| cause.to_string())
            });
            decoder
                .as_ref()
                .map_err(String::clone)
                .and_then(|own| columns.add(own, time_s, entry.payload))
                .map_err(fault)?;
        }
        Ok(!window.is_over(&entry))
    })?;
    if topic.is_none() {
        tracks.into_dict(py)
    } else {
        columns.into_dict(py)
    }
}
