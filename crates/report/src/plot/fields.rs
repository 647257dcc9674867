//! Finds the numbers that a field's name stands for, and reads them as curves.

use super::units::Measure;
use crate::ReportError;
use crate::bags::{Decoders, dotted, is_within};
use crate::envelope::{Envelope, Point};
use crate::export::{STATE_COLUMNS, state_numbers};
use crate::motion::Angles;
use indexmap::{IndexMap, IndexSet};
use lodestone_bag::{BagReader, Window};
use lodestone_input::{InputError, printable, unknown};
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_messages::{Leaf, Place, Step};
use lodestone_record::recorded::{decode, unknown_topic};
use lodestone_topics::MODEL_STATES_TOPIC;
use std::collections::HashMap;
use std::path::Path;

const MAX_CURVES: usize = 40;
/// Of the names that are kept to suggest the nearest.
const MAX_KNOWN: usize = 5000;
pub const ANGLES: [&str; 3] = ["roll", "pitch", "yaw"];

pub struct Curve {
    pub label: String,
    pub measure: Measure,
    /// Times are from the bag's first message.
    pub points: Vec<Point>,
}

/// What one of the user's fields asks for.
struct Request<'a> {
    as_given: &'a str,
    /// `None` for a body's state, named as `honey.x`, or as `x` for every body.
    topic: Option<String>,
    path: String,
    found: IndexMap<String, (Measure, Envelope)>,
    known: IndexSet<String>,
}

/// In the order of `fields`, each of which may stand for several. A curve has about `room` points at most.
pub fn read_curves(
    bag: &Path,
    fields: &[String],
    window: &Window,
    room: usize,
) -> Result<Vec<Curve>, ReportError> {
    let mut reader = BagReader::open_with_topics(bag)?;
    let mut requests = fields
        .iter()
        .map(|field| Request::new(field, &mut reader))
        .collect::<Result<Vec<_>, _>>()?;
    let (mut window, mut decoders, mut angles) = (
        window.clone(),
        Decoders::new(bag),
        HashMap::<String, Angles>::new(),
    );
    while let Some(entry) = reader.next_entry()? {
        if !window.keeps(&entry) {
            if window.is_over(&entry) {
                break;
            }
            continue;
        }
        let (time_s, topic) = (window.elapsed_s(entry.time_ns), entry.topic.name.as_str());
        for request in requests
            .iter_mut()
            .filter(|request| request.topic.as_deref() == Some(topic))
        {
            let mut names = Names::default();
            decoders.walk(&entry, |place, leaf| {
                let named = names.path_by_name(place, leaf);
                let Some(value) = leaf.number() else { return };
                let path = named.as_ref().unwrap_or(&place.path);
                let is_wanted =
                    is_within(&place.path, &request.path) || is_within(path, &request.path);
                request.offer(path, is_wanted, [time_s, value], room, || {
                    Measure::of(topic, &place.steps)
                });
            })?;
        }
        if topic == MODEL_STATES_TOPIC && requests.iter().any(|request| request.topic.is_none()) {
            let states: ModelStates = decode(bag, &entry)?;
            for ((body, pose), twist) in states.name.iter().zip(&states.pose).zip(&states.twist) {
                let values = state_numbers(pose, twist)
                    .into_iter()
                    .chain(angles.entry(body.clone()).or_default().follow(pose));
                for (column, value) in STATE_COLUMNS.iter().chain(&ANGLES).zip(values) {
                    let path = [body, ".", column].concat();
                    for request in requests
                        .iter_mut()
                        .filter(|request| request.topic.is_none())
                    {
                        let is_wanted = [&path, *column].contains(&request.path.as_str());
                        request.offer(&path, is_wanted, [time_s, value], room, || {
                            state_measure(column)
                        });
                    }
                }
            }
        }
        if requests
            .iter()
            .map(|request| request.found.len())
            .sum::<usize>()
            > MAX_CURVES
        {
            let cause = format!(
                "these fields stand for more than the limit of {MAX_CURVES} curves; name fewer, or single ones"
            );
            return Err(InputError::new(bag.display(), cause).into());
        }
    }
    reader.warn_if_cut_short();
    let mut curves = Vec::new();
    for request in requests {
        let place = format!("{}: {}", bag.display(), request.as_given);
        curves.extend(
            request
                .curves(room)
                .map_err(|cause| InputError::new(place, cause))?,
        );
    }
    Ok(curves)
}

/// Those of one message. As in JointState, a list of names goes with the other lists.
#[derive(Default)]
pub struct Names(Vec<String>);

impl Names {
    /// It must be shown every leaf in turn.
    pub fn path_by_name(&mut self, place: &Place, leaf: Leaf) -> Option<String> {
        match (&place.steps[..], leaf) {
            ([Step::Field { name: "name", .. }, Step::Item(_)], Leaf::Text(name)) => {
                self.0.push(dotted(name))
            }
            (&[Step::Field { name: list, .. }, Step::Item(index), ..], _)
                if index < self.0.len() =>
            {
                return Some(place.path.replacen(
                    &format!("{list}.{index}"),
                    &format!("{list}.{}", self.0[index]),
                    1,
                ));
            }
            _ => {}
        }
        None
    }
}

fn state_measure(column: &str) -> Measure {
    match column.as_bytes() {
        [_] => Measure::new("position", "m"),
        [b'q', _] => Measure::new("quaternion", ""),
        [b'v', _] => Measure::new("velocity", "m/s"),
        [b'w', _] => Measure::new("angular velocity", "rad/s"),
        _ => Measure::new("angle", "rad"),
    }
}

impl<'a> Request<'a> {
    /// The longest topic that the field starts with is its topic.
    fn new(field: &'a str, reader: &mut BagReader) -> Result<Self, ReportError> {
        let (path, names) = (
            dotted(field),
            reader.topics().iter().map(|topic| &topic.name),
        );
        let has_states = names.clone().any(|name| name == MODEL_STATES_TOPIC);
        let topic = names
            .filter(|name| is_within(&path, &dotted(name)))
            .max_by_key(|name| name.len())
            .cloned();
        let names_a_state = STATE_COLUMNS
            .iter()
            .chain(&ANGLES)
            .any(|column| path.rsplit('.').next() == Some(column));
        let path = match &topic {
            Some(topic) => path[dotted(topic).len()..].trim_start_matches('.').into(),
            None if has_states
                && path.matches('.').count() < 2
                && (names_a_state || !field.contains('/')) =>
            {
                path
            }
            None => {
                return Err(
                    unknown_topic(reader, field.split(['.', ':']).next().unwrap_or(field)).into(),
                );
            }
        };
        Ok(Self {
            as_given: field,
            topic,
            path,
            found: IndexMap::new(),
            known: IndexSet::new(),
        })
    }

    fn offer(
        &mut self,
        path: &str,
        is_wanted: bool,
        point: Point,
        room: usize,
        measure: impl FnOnce() -> Measure,
    ) {
        if !is_wanted {
            if self.found.is_empty() && self.known.len() < MAX_KNOWN && !self.known.contains(path) {
                self.known.insert(path.into());
            }
        } else if let Some((_, envelope)) = self.found.get_mut(path) {
            envelope.push(point, room);
        } else if self.found.len() <= MAX_CURVES {
            self.found
                .entry(path.into())
                .or_insert((measure(), Envelope::default()))
                .1
                .push(point, room);
        }
    }

    fn curves(mut self, room: usize) -> Result<Vec<Curve>, String> {
        if self.found.is_empty() {
            let known: Vec<String> = self.known.iter().map(|path| printable(path)).collect();
            return Err(match known.is_empty() {
                true => "its topic has no numbers in that time".into(),
                false => unknown(
                    "numeric field",
                    &self.path,
                    known.iter().map(String::as_str),
                ),
            });
        }
        // Whoever names a whole message does not mean its time stamp.
        if self.path.is_empty() && self.found.keys().any(|path| !path.starts_with("header.")) {
            self.found
                .retain(|path, _| !path.starts_with("header.") && !path.starts_with("layout."));
        }
        let prefix = self.topic.map(|topic| topic + ".").unwrap_or_default();
        let curve = |(path, (measure, envelope)): (String, (Measure, Envelope))| Curve {
            label: [&*prefix, &path].concat(),
            measure,
            points: envelope.finish(room),
        };
        let curves: Vec<Curve> = self.found.into_iter().map(curve).collect();
        if curves.iter().all(|curve| curve.points.is_empty()) {
            Err("it has no finite value".into())
        } else {
            Ok(curves)
        }
    }
}
