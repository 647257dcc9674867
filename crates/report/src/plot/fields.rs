//! Finds the numbers that a field's name stands for, and reads them as curves.

use super::units::FieldQuantity;
use crate::ReportError;
use crate::envelope::{Envelope, PlotPoint};
use crate::motion::UnwrappedAngles;
use indexmap::{IndexMap, IndexSet};
use lodestone_bag::{BagEntry, BagReader, TimeWindow};
use lodestone_input::{InputError, UnknownName, printable};
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_messages::geometry_msgs::{Pose, Twist};
use lodestone_messages::{Leaf, PathStep, ValuePath, dotted, is_within};
use lodestone_record::Decoders;
use lodestone_record::poses::{BagSurvey, BagTracks, BodyChoice, MAX_SAMPLES, has_poses};
use lodestone_record::recorded::{decode, unknown_topic};
use lodestone_topics::convert::{self, STATE_COLUMNS, state_numbers};
use lodestone_topics::{MODEL_STATES_TOPIC, WORLD_TOPIC};
use std::collections::HashMap;
use std::path::Path;

/// The most curves that are read in one pass.
pub const MAX_CURVES: usize = 40;
/// The most paths that are kept to suggest the nearest to a misspelt one.
const MAX_SUGGESTIONS: usize = 5000;
/// The fields that a body's state has besides [`STATE_COLUMNS`].
pub const ANGLES: [&str; 3] = ["roll", "pitch", "yaw"];

/// The values of one numeric field against time.
pub struct FieldCurve {
    /// The field's full name, with its topic or its body.
    pub label: String,
    /// What the field measures.
    pub quantity: FieldQuantity,
    /// The times and the values. Times are in seconds from the bag's first message.
    pub points: Vec<PlotPoint>,
}

/// The reason why a field's name gives no curve.
#[derive(Debug, thiserror::Error)]
enum NoCurve {
    #[error("its topic has no numbers in that time")]
    NoNumbers,
    #[error(transparent)]
    UnknownField(UnknownName),
    #[error("it has no finite value")]
    NotFinite,
}

/// One field as the user named it, and the curves that it has matched so far.
struct FieldQuery {
    /// The topic, or `None` for a body's state: `honey.x`, or `x` for every body.
    topic: Option<String>,
    path: String,
    max_points: usize,
    matches: IndexMap<String, (FieldQuantity, Envelope)>,
    /// The paths that did not match, which are kept only until one does.
    other_paths: IndexSet<String>,
}

/// Reads fields of a bag as curves of about `max_points` points at most. The curves are in the
/// order of `fields`, each of which stands for one or more. If `bodies` is not empty, it names the
/// bodies whose states are fields.
pub fn read_curves(
    bag: &Path,
    fields: &[String],
    bodies: &[BodyChoice],
    window: &TimeWindow,
    max_points: usize,
) -> Result<Vec<FieldCurve>, ReportError> {
    let by_field = read_curves_by_field(bag, fields, bodies, window, max_points)?;
    Ok(by_field.into_iter().flatten().collect())
}

/// Reads fields as [`read_curves`] does, and returns the curves of each field apart.
pub fn read_curves_by_field(
    bag: &Path,
    fields: &[String],
    bodies: &[BodyChoice],
    window: &TimeWindow,
    max_points: usize,
) -> Result<Vec<Vec<FieldCurve>>, ReportError> {
    let mut reader = BagReader::open_with_topics(bag)?;
    let mut queries = Vec::new();
    for field in fields {
        queries.push(FieldQuery::new(field, &mut reader, max_points)?);
    }
    let wants_states = queries.iter().any(|query| query.topic.is_none());
    let has_topic = |name| reader.topics().iter().any(|topic| topic.name == name);
    let reads_model_states = wants_states && bodies.is_empty() && has_topic(MODEL_STATES_TOPIC);
    // The model states of a run have all its bodies. Those of another program may lack some.
    let mut tracked_bodies = Vec::new();
    if wants_states && !(reads_model_states && has_topic(WORLD_TOPIC)) {
        let tracks = BagSurvey::new(bag)?.read_tracks(bodies, MAX_SAMPLES)?;
        if !reads_model_states {
            tracks.check_has_bodies()?;
        }
        if bodies.is_empty() {
            tracks.log_sources();
        }
        add_tracks(&mut queries, &tracks, window);
        check_curve_count(bag, &queries)?;
        tracked_bodies.extend(tracks.bodies.into_iter().map(|body| body.name));
    }
    let mut window = window.clone();
    let mut decoders = Decoders::new(bag);
    let mut angles = HashMap::new();
    while let Some(entry) = reader.next_entry()? {
        if !window.keeps(&entry) {
            if window.is_over(&entry) {
                break;
            }
            continue;
        }
        let time_s = window.elapsed_s(entry.time_ns);
        for query in &mut queries {
            if query.topic.as_ref() == Some(&entry.topic.name) {
                query.add_message(&mut decoders, &entry, time_s)?;
            }
        }
        if reads_model_states && entry.topic.name == MODEL_STATES_TOPIC {
            let states = decode(bag, &entry)?;
            add_states(&mut queries, &states, &tracked_bodies, &mut angles, time_s);
        }
        check_curve_count(bag, &queries)?;
    }
    reader.warn_if_cut_short();
    let mut curves = Vec::new();
    for (field, query) in fields.iter().zip(queries) {
        let refuse = |cause| InputError::new(format!("{}: {field}", bag.display()), cause);
        curves.push(query.into_curves().map_err(refuse)?);
    }
    Ok(curves)
}

fn check_curve_count(bag: &Path, queries: &[FieldQuery]) -> Result<(), InputError> {
    let curve_count: usize = queries.iter().map(|query| query.matches.len()).sum();
    if curve_count > MAX_CURVES {
        let cause = format!(
            "these fields stand for more than the limit of {MAX_CURVES} curves; name fewer, or \
             single ones"
        );
        return Err(InputError::new(bag.display(), cause));
    }
    Ok(())
}

/// Offers the state of every body in a message, but for the `tracked_bodies`, to the queries.
fn add_states(
    queries: &mut [FieldQuery],
    states: &ModelStates,
    tracked_bodies: &[String],
    angles_by_body: &mut HashMap<String, UnwrappedAngles>,
    time_s: f64,
) {
    for ((body, pose), twist) in states.name.iter().zip(&states.pose).zip(&states.twist) {
        if !tracked_bodies.contains(body) {
            let angles = angles_by_body.entry(body.clone()).or_default();
            add_state(queries, body, pose, twist, angles, time_s);
        }
    }
}

/// Offers every state of every track that lies within `window` to the queries.
fn add_tracks(queries: &mut [FieldQuery], tracks: &BagTracks, window: &TimeWindow) {
    let span_s = window.span_s(tracks.facts.clock.start_ns);
    for body in &tracks.bodies {
        let mut angles = UnwrappedAngles::default();
        let samples = body.track.samples().iter();
        for sample in samples.filter(|sample| span_s.contains(&sample.time_s)) {
            let pose = convert::pose(&sample.state.pose);
            let twist = convert::twist(sample.state.velocity, sample.state.omega);
            add_state(
                queries,
                &body.name,
                &pose,
                &twist,
                &mut angles,
                sample.time_s,
            );
        }
    }
}

/// Offers every number of a body's state to the queries that name no topic.
fn add_state(
    queries: &mut [FieldQuery],
    body: &str,
    pose: &Pose,
    twist: &Twist,
    angles: &mut UnwrappedAngles,
    time_s: f64,
) {
    let values = state_numbers(pose, twist)
        .into_iter()
        .chain(angles.update(pose));
    for (&column, value) in STATE_COLUMNS.iter().chain(&ANGLES).zip(values) {
        let path = [body, ".", column].concat();
        for query in queries.iter_mut().filter(|query| query.topic.is_none()) {
            if query.path == path || query.path == column {
                query.add_match(&path, [time_s, value], || state_quantity(column));
            } else {
                query.add_other_path(&path);
            }
        }
    }
}

fn is_state_column(name: &str) -> bool {
    STATE_COLUMNS.contains(&name) || ANGLES.contains(&name)
}

fn state_quantity(column: &str) -> FieldQuantity {
    match column.as_bytes() {
        [_] => FieldQuantity::new("position", "m"),
        [b'q', _] => FieldQuantity::new("quaternion", ""),
        [b'v', _] => FieldQuantity::new("velocity", "m/s"),
        [b'w', _] => FieldQuantity::new("angular velocity", "rad/s"),
        _ => FieldQuantity::new("angle", "rad"),
    }
}

/// The list `name` of one message, which names the items of its other lists, as in `JointState`.
#[derive(Default)]
pub struct ItemNames(Vec<String>);

impl ItemNames {
    /// Returns a value's path with its item's name in place of the index, as `position.elbow` for
    /// `position.1`. Call it with every value of the message in turn, so that it learns the names.
    pub fn path_by_name(&mut self, place: &ValuePath, leaf: Leaf) -> Option<String> {
        let [
            PathStep::Field { name: list, .. },
            PathStep::Item(index),
            ..,
        ] = place.steps[..]
        else {
            return None;
        };
        if let ("name", 2, Leaf::Text(name)) = (list, place.steps.len(), leaf) {
            self.0.push(dotted(name));
            return None;
        }
        let by_name = format!("{list}.{}", self.0.get(index)?);
        Some(place.path.replacen(&format!("{list}.{index}"), &by_name, 1))
    }
}

impl FieldQuery {
    /// Splits a field's name into a topic and a path. The longest topic that the name starts with
    /// is its topic.
    fn new(field: &str, reader: &mut BagReader, max_points: usize) -> Result<Self, ReportError> {
        let mut path = dotted(field);
        let has_states = reader.topics().iter().any(has_poses);
        // A body may be named after its topic of poses, whose messages have no field such as `x`.
        let is_state = path
            .split_once('.')
            .is_some_and(|(_, rest)| is_state_column(rest));
        let topics = reader.topics().iter();
        let topics = topics.filter(|topic| !(is_state && has_poses(topic)));
        let names = topics.map(|topic| &topic.name);
        let prefixes = names.filter(|name| is_within(&path, &dotted(name)));
        let topic = prefixes.max_by_key(|name| name.len()).cloned();
        if let Some(topic) = &topic {
            path = path[dotted(topic).len()..].trim_start_matches('.').into();
        } else if !(has_states && could_name_state(field, &path)) {
            let topic = field.split(['.', ':']).next().unwrap_or(field);
            return Err(unknown_topic(reader, topic).into());
        }
        Ok(Self {
            topic,
            path,
            max_points,
            matches: IndexMap::new(),
            other_paths: IndexSet::new(),
        })
    }

    fn add_message(
        &mut self,
        decoders: &mut Decoders,
        entry: &BagEntry,
        time_s: f64,
    ) -> Result<(), InputError> {
        let mut names = ItemNames::default();
        decoders.walk(entry, |place, leaf| {
            let path_by_name = names.path_by_name(place, leaf);
            let Some(value) = leaf.number() else { return };
            let path = path_by_name.as_ref().unwrap_or(&place.path);
            if is_within(&place.path, &self.path) || is_within(path, &self.path) {
                let quantity = || FieldQuantity::of_field(&entry.topic.name, &place.steps);
                self.add_match(path, [time_s, value], quantity);
            } else {
                self.add_other_path(path);
            }
        })
    }

    fn add_match(&mut self, path: &str, point: PlotPoint, quantity: impl Fn() -> FieldQuantity) {
        if let Some((_, envelope)) = self.matches.get_mut(path) {
            envelope.push(point, self.max_points);
        } else if self.matches.len() <= MAX_CURVES {
            let mut envelope = Envelope::default();
            envelope.push(point, self.max_points);
            self.matches.insert(path.into(), (quantity(), envelope));
        }
    }

    fn add_other_path(&mut self, path: &str) {
        let paths = &mut self.other_paths;
        if self.matches.is_empty() && paths.len() < MAX_SUGGESTIONS && !paths.contains(path) {
            paths.insert(path.into());
        }
    }

    fn into_curves(mut self) -> Result<Vec<FieldCurve>, NoCurve> {
        if self.matches.is_empty() && self.other_paths.is_empty() {
            return Err(NoCurve::NoNumbers);
        } else if self.matches.is_empty() {
            let known: Vec<_> = self
                .other_paths
                .iter()
                .map(|path| printable(path))
                .collect();
            let known = known.iter().map(String::as_str);
            let unknown = UnknownName::new("numeric field", &self.path, known);
            return Err(NoCurve::UnknownField(unknown));
        }
        // Whoever names a whole message does not mean its time stamp.
        if self.path.is_empty() && self.matches.keys().any(|path| !path.starts_with("header.")) {
            self.matches
                .retain(|path, _| !path.starts_with("header.") && !path.starts_with("layout."));
        }
        let prefix = self.topic.map(|topic| topic + ".").unwrap_or_default();
        let mut curves = Vec::new();
        for (path, (quantity, envelope)) in self.matches {
            curves.push(FieldCurve {
                label: format!("{prefix}{path}"),
                quantity,
                points: envelope.finish(self.max_points),
            });
        }
        if curves.iter().all(|curve| curve.points.is_empty()) {
            return Err(NoCurve::NotFinite);
        }
        Ok(curves)
    }
}

/// Returns whether a field, whose dotted form is `path`, looks like a body's state and not a topic.
fn could_name_state(field: &str, path: &str) -> bool {
    let last_part = path.rsplit('.').next().unwrap_or(path);
    path.matches('.').count() < 2 && (is_state_column(last_part) || !field.contains('/'))
}
