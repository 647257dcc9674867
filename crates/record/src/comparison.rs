//! Sets the states of a rerun beside those of its bag.

use super::recorded::bag_error;
use lodestone_bag::BagReader;
use lodestone_input::InputError;
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_messages::tf2_msgs::TFMessage;
use lodestone_messages::{Decoder, Leaf, Message, Schema};
use lodestone_model::World;
use lodestone_physics::{Vec3, angle_between};
use lodestone_sim::Finished;
use lodestone_topics as topics;
use lodestone_topics::{MODEL_STATES_TOPIC, Sink, Topic};
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::{self, Display, Formatter};

/// Between them they show every body, link, joint, fan, wheel, coil and battery.
const STATE_TOPICS: [&str; 7] = [
    MODEL_STATES_TOPIC,
    topics::TF_TOPIC,
    topics::JOINT_STATES_TOPIC,
    topics::FANS_TOPIC,
    topics::WHEELS_TOPIC,
    topics::COIL_CURRENT_TOPIC,
    topics::POWER_TOPIC,
];
const SHOWN_LINES: usize = 12;
/// In SI units, and relative for a value above 1. Another version may do its arithmetic in another order.
const ROUNDING: f64 = 1e-9;

pub struct Comparison {
    is_of_another_version: bool,
    reader: BagReader,
    end_ns: u64,
    /// A message of a later tick, which has been read already: its time, topic and bytes.
    ahead: Option<(u64, String, Vec<u8>)>,
    ticks: u64,
    reached_ns: u64,
    has_changed_bits: bool,
    /// Its time, and the topic that shows it. For a bag of another version, rounding does not count.
    first_difference: Option<(f64, String)>,
    /// The greatest on each topic that differs.
    differences: BTreeMap<String, Difference>,
    /// By the names of their types.
    decoders: HashMap<&'static str, Decoder>,
    gaps: Vec<Gap>,
    /// Bodies that the bag has at some tick, and the rerun has not.
    lacking: BTreeSet<String>,
}

/// The furthest that a body has been from where the bag has it.
struct Gap {
    body: String,
    position_m: f64,
    attitude_rad: f64,
}

/// How far a field is from the bag's, in the measure of [`ROUNDING`].
struct Difference {
    field: String,
    size: f64,
}

impl Difference {
    /// Of a message that the rerun lacks, or that has other items.
    fn of_layout() -> Self {
        Self {
            field: String::new(),
            size: f64::INFINITY,
        }
    }
}

#[derive(PartialEq)]
enum Value {
    Number(f64),
    Text(String),
}

impl Value {
    fn of(leaf: Leaf) -> Self {
        leaf.number()
            .map_or_else(|| Self::Text(format!("{leaf:?}")), Self::Number)
    }
}

/// NaN stands for a value that is absent, so it equals only itself.
fn scaled_difference(recorded: f64, rerun: f64) -> f64 {
    if recorded == rerun || recorded.is_nan() && rerun.is_nan() {
        0.0
    } else if recorded.is_finite() && rerun.is_finite() {
        (recorded - rerun).abs() / recorded.abs().max(1.0)
    } else {
        f64::INFINITY
    }
}

/// A tick's states as their topics have them.
#[derive(Default)]
struct States(HashMap<String, (Schema, Vec<u8>)>);

impl States {
    /// A later version may publish more frames, such as a sensor's, which the bag has nothing to compare with.
    fn drop_frames_that_the_bag_lacks(&mut self, recorded: &[(String, Vec<u8>)]) {
        let Some((_, recorded)) = recorded.iter().find(|(topic, _)| topic == topics::TF_TOPIC)
        else {
            return;
        };
        let Some((_, bytes)) = self.0.get_mut(topics::TF_TOPIC) else {
            return;
        };
        let (Ok(recorded), Ok(mut rerun)) = (TFMessage::decode(recorded), TFMessage::decode(bytes))
        else {
            return;
        };
        let known: BTreeSet<&String> = recorded
            .transforms
            .iter()
            .map(|frame| &frame.child_frame_id)
            .collect();
        rerun
            .transforms
            .retain(|frame| known.contains(&frame.child_frame_id));
        *bytes = rerun.encode();
    }
}

impl Sink for States {
    fn wants(&mut self, _: &World, topic: &Topic) -> bool {
        STATE_TOPICS.contains(&topic.key().0)
    }

    fn write(&mut self, world: &World, topic: &Topic, payload: &[u8]) {
        self.0
            .insert(topic.full_name(world), (topic.schema, payload.into()));
    }
}

impl Comparison {
    /// `end_ns` is the time of the bag's last whole tick.
    pub(super) fn new(reader: BagReader, end_ns: u64, is_of_another_version: bool) -> Self {
        Self {
            is_of_another_version,
            reader,
            end_ns,
            ahead: None,
            ticks: 0,
            reached_ns: 0,
            has_changed_bits: false,
            first_difference: None,
            differences: BTreeMap::new(),
            decoders: HashMap::new(),
            gaps: Vec::new(),
            lacking: BTreeSet::new(),
        }
    }

    /// Ticks at times that the bag does not have are passed over.
    pub fn observe(&mut self, finished: Finished) -> Result<(), InputError> {
        self.reached_ns = finished.tick.index * finished.world.tick_ns;
        let recorded = self.recorded_at(self.reached_ns)?;
        if recorded.is_empty() || self.reached_ns > self.end_ns {
            return Ok(());
        }
        self.ticks += 1;
        let mut states = States::default();
        topics::write_plant(&mut states, finished);
        topics::write_answers(&mut states, finished);
        if self.is_of_another_version {
            states.drop_frames_that_the_bag_lacks(&recorded);
        }
        let mut has_changed_bits = false;
        for (topic, bytes) in &recorded {
            let rerun = states.0.get(topic);
            if rerun.is_some_and(|(_, rerun_bytes)| rerun_bytes == bytes) {
                continue;
            }
            has_changed_bits = true;
            let difference =
                rerun.and_then(|(schema, rerun_bytes)| self.difference(schema, bytes, rerun_bytes));
            let difference = difference.unwrap_or_else(Difference::of_layout);
            if self.is_of_another_version && difference.size < ROUNDING {
                continue;
            }
            self.first_difference
                .get_or_insert_with(|| (finished.world.time_s(finished.tick.index), topic.clone()));
            if self
                .differences
                .get(topic)
                .is_none_or(|worst| worst.size < difference.size)
            {
                self.differences.insert(topic.clone(), difference);
            }
        }
        self.has_changed_bits |= has_changed_bits;
        if !has_changed_bits {
            return Ok(());
        }
        let bodies = recorded
            .iter()
            .find(|(topic, _)| topic == MODEL_STATES_TOPIC);
        if let Some(Ok(bodies)) = bodies.map(|(_, bytes)| ModelStates::decode(bytes)) {
            self.measure(finished, &bodies);
        }
        Ok(())
    }

    pub fn is_at_end(&self) -> bool {
        self.reached_ns >= self.end_ns
    }

    /// Bit for bit; or to rounding, if another version recorded it.
    pub fn is_the_same(&self) -> bool {
        self.first_difference.is_none() && self.is_at_end()
    }

    /// The field in which two messages differ most. `None` if they do not have the same fields and names.
    fn difference(&mut self, schema: &Schema, recorded: &[u8], rerun: &[u8]) -> Option<Difference> {
        let decoder = match self.decoders.entry(schema.name) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(Decoder::new("cdr", schema.name, "ros2msg", schema.text).ok()?)
            }
        };
        let mut recorded_values = Vec::new();
        decoder
            .walk(recorded, |_, leaf| recorded_values.push(Value::of(leaf)))
            .ok()?;
        let mut recorded_values = recorded_values.into_iter();
        let mut worst = Difference {
            field: String::new(),
            size: 0.0,
        };
        let mut has_same_layout = true;
        let walked = decoder.walk(rerun, |place, leaf| {
            match (recorded_values.next(), Value::of(leaf)) {
                (Some(Value::Number(recorded)), Value::Number(rerun)) => {
                    let size = scaled_difference(recorded, rerun);
                    if size > worst.size {
                        worst = Difference {
                            field: place.path.clone(),
                            size,
                        };
                    }
                }
                (recorded, rerun) => has_same_layout &= recorded == Some(rerun),
            }
        });
        (walked.is_ok() && has_same_layout && recorded_values.next().is_none()).then_some(worst)
    }

    fn recorded_at(&mut self, time_ns: u64) -> Result<Vec<(String, Vec<u8>)>, InputError> {
        let mut found = Vec::new();
        loop {
            match self.ahead.take_if(|ahead| ahead.0 <= time_ns) {
                Some((own_ns, topic, bytes)) => {
                    found.extend((own_ns == time_ns).then_some((topic, bytes)))
                }
                None if self.ahead.is_some() => return Ok(found),
                None => {}
            }
            let Some(entry) = self.reader.next_entry().map_err(bag_error)? else {
                return Ok(found);
            };
            let name = &entry.topic.name;
            if STATE_TOPICS.contains(&name.as_str())
                || STATE_TOPICS.contains(&topics::in_namespace(name).1)
            {
                self.ahead = Some((entry.time_ns, name.clone(), entry.payload.into()));
            }
        }
    }

    fn measure(&mut self, Finished { world, tick, .. }: Finished, recorded: &ModelStates) {
        let new = world.bodies[self.gaps.len()..].iter();
        self.gaps.extend(new.map(|body| Gap {
            body: body.name.clone(),
            position_m: 0.0,
            attitude_rad: 0.0,
        }));
        let present: BTreeSet<&String> = world.present().map(|(_, body)| &body.name).collect();
        self.lacking.extend(
            recorded
                .name
                .iter()
                .filter(|name| !present.contains(name))
                .cloned(),
        );
        let poses: HashMap<&String, _> = recorded.name.iter().zip(&recorded.pose).collect();
        for (gap, state) in self.gaps.iter_mut().zip(&tick.states) {
            let Some(pose) = poses.get(&gap.body) else {
                continue;
            };
            let (p, rotation) = (&pose.position, topics::inputs::recorded_rotation(pose));
            gap.position_m = gap
                .position_m
                .max((state.position() - Vec3::new(p.x, p.y, p.z)).norm());
            gap.attitude_rad = gap
                .attitude_rad
                .max(angle_between(&rotation, &state.pose.rotation));
        }
    }
}

impl Display for Comparison {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (ticks, [reached_s, end_s]) = (
            self.ticks,
            [self.reached_ns, self.end_ns].map(|ns| ns as f64 / 1e9),
        );
        match &self.first_difference {
            None if self.is_at_end() && self.has_changed_bits => writeln!(
                out,
                "the same to rounding: every pose of all {ticks} ticks, and every other state, is within {ROUNDING:e} \
                 of another version's bag"
            ),
            None if self.is_at_end() => {
                writeln!(
                    out,
                    "identical: every state of all {ticks} ticks ({end_s} s) matches the bag bit for bit"
                )
            }
            None => writeln!(
                out,
                "incomplete: {ticks} ticks match the bag, but the rerun ended at {reached_s} s of {end_s} s"
            ),
            Some((time_s, topic)) => {
                writeln!(
                    out,
                    "different: the states leave the bag's at {time_s} s, first on {topic}"
                )?;
                self.lacking
                    .iter()
                    .take(SHOWN_LINES)
                    .try_for_each(|body| writeln!(out, "  {body} is missing from the rerun"))?;
                let mut gaps: Vec<&Gap> = self.gaps.iter().collect();
                gaps.sort_by(|a, b| b.position_m.total_cmp(&a.position_m));
                gaps.iter().take(SHOWN_LINES).try_for_each(
                    |Gap {
                         body,
                         position_m,
                         attitude_rad,
                     }| {
                        writeln!(
                            out,
                            "  {body} by up to {position_m:.3e} m and {attitude_rad:.3e} rad"
                        )
                    },
                )?;
                self.differences.iter().take(SHOWN_LINES).try_for_each(
                    |(topic, Difference { field, .. })| {
                        if field.is_empty() {
                            writeln!(out, "  {topic} differs")
                        } else {
                            writeln!(out, "  {topic} differs most in {field}")
                        }
                    },
                )
            }
        }
    }
}
