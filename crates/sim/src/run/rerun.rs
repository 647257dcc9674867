//! Simulates a recorded run again, and sets its states beside the bag's.

use super::recorded::{self, bag_error};
use crate::topics::{self, CLOCK_TOPIC, FANS_TOPIC, JOINT_STATES_TOPIC, MODEL_STATES_TOPIC, Sink, TF_TOPIC, Topic};
use crate::{Finished, Summary};
use lodestone_bag::BagReader;
use lodestone_messages::Message;
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_model::{Clock, InputError, Recording, World};
use lodestone_physics::{Vec3, angle_between};
use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Display, Formatter};
use std::path::Path;

/// Between them they show every body, link, joint, fan and wheel.
const STATE_TOPICS: [&str; 5] = [MODEL_STATES_TOPIC, TF_TOPIC, JOINT_STATES_TOPIC, FANS_TOPIC, topics::WHEELS_TOPIC];
const SHOWN_BODIES: usize = 12;
/// In metres and radians. Another version may do its arithmetic in another order.
const ROUNDING: f64 = 1e-9;

pub struct Original {
    pub recording: Recording,
    /// Of the last whole tick.
    pub end_ns: u64,
    pub summary: Option<Summary>,
    reader: BagReader,
}

impl Original {
    pub fn read(bag: &Path) -> Result<Self, InputError> {
        let mut reader = BagReader::open(bag).map_err(bag_error)?;
        let (mut world, mut commands, mut end_ns, mut has_states) = (None, Vec::new(), None, false);
        while let Some(entry) = reader.next_entry().map_err(bag_error)? {
            if world.is_none() {
                world = recorded::world(bag, &entry)?.map(|world| (entry.time_ns, world));
            }
            commands.extend(recorded::command(bag, &entry)?);
            has_states |= entry.topic.name == MODEL_STATES_TOPIC;
            end_ns = if entry.topic.name == CLOCK_TOPIC { Some(entry.time_ns) } else { end_ns };
        }
        reader.warn_if_cut_short();
        let (start_ns, world) = world.ok_or_else(|| recorded::not_ours(bag))?;
        let (0, Some(end_ns), true) = (start_ns, end_ns, has_states) else {
            let cause = format!(
                "a rerun needs {CLOCK_TOPIC} and {MODEL_STATES_TOPIC} from the first tick on, as Lodestone records them"
            );
            return Err(InputError::new(bag.display(), cause));
        };
        let summary = recorded::summary(&reader);
        reader.go_to(Default::default());
        Ok(Self { recording: Recording { world, commands }, end_ns, summary, reader })
    }

    /// Why a rerun with nothing changed might still differ.
    pub fn caveats(&self) -> Vec<String> {
        let (world, own_version) = (&self.recording.world, env!("CARGO_PKG_VERSION"));
        let mut caveats = Vec::new();
        if world.clock == Clock::Realtime {
            let late = self.summary.as_ref().and_then(|summary| summary.realtime);
            let late = late.map_or("any".into(), |timing| timing.late_answers.to_string());
            caveats.push(format!(
                "it ran on the real-time clock, where {late} late answers were held over; a rerun has none"
            ));
        }
        if world.origin.version != own_version {
            let version = Some(&*world.origin.version).filter(|version| !version.is_empty());
            caveats.push(format!(
                "it was recorded by Lodestone {}, and this is {own_version}",
                version.unwrap_or("of an earlier build")
            ));
        }
        caveats
    }

    pub fn into_comparison(self) -> Comparison {
        let Self { reader, end_ns, recording, .. } = self;
        Comparison {
            is_of_another_version: recording.world.origin.version != env!("CARGO_PKG_VERSION"),
            reader,
            end_ns,
            ahead: None,
            ticks: 0,
            reached_ns: 0,
            first_difference: None,
            gaps: Vec::new(),
            lacking: BTreeSet::new(),
        }
    }
}

pub struct Comparison {
    is_of_another_version: bool,
    reader: BagReader,
    end_ns: u64,
    /// A message of a later tick, which has been read already: its time, topic and bytes.
    ahead: Option<(u64, String, Vec<u8>)>,
    ticks: u64,
    reached_ns: u64,
    /// Its time, and the topic that shows it.
    first_difference: Option<(f64, String)>,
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

/// A tick's states as their topics have them.
#[derive(Default)]
struct States(HashMap<String, Vec<u8>>);

impl Sink for States {
    fn wants(&mut self, _: &World, topic: &Topic) -> bool {
        STATE_TOPICS.contains(&topic.key().0)
    }

    fn write(&mut self, world: &World, topic: &Topic, payload: &[u8]) {
        self.0.insert(topic.full_name(world), payload.into());
    }
}

impl Comparison {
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
        let Some((topic, _)) = recorded.iter().find(|(topic, bytes)| states.0.get(topic) != Some(bytes)) else {
            return Ok(());
        };
        self.first_difference.get_or_insert_with(|| (finished.world.time_s(finished.tick.index), topic.clone()));
        let bodies = recorded.iter().find(|(topic, _)| topic == MODEL_STATES_TOPIC);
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
        let is_near = |own: &Gap| own.position_m.max(own.attitude_rad) < ROUNDING;
        let is_rounding = self.is_of_another_version && self.lacking.is_empty() && self.gaps.iter().all(is_near);
        (self.first_difference.is_none() || is_rounding) && self.is_at_end()
    }

    fn recorded_at(&mut self, time_ns: u64) -> Result<Vec<(String, Vec<u8>)>, InputError> {
        let mut found = Vec::new();
        loop {
            match self.ahead.take_if(|ahead| ahead.0 <= time_ns) {
                Some((own_ns, topic, bytes)) => found.extend((own_ns == time_ns).then_some((topic, bytes))),
                None if self.ahead.is_some() => return Ok(found),
                None => {}
            }
            let Some(entry) = self.reader.next_entry().map_err(bag_error)? else { return Ok(found) };
            let name = &entry.topic.name;
            if STATE_TOPICS.contains(&name.as_str()) || STATE_TOPICS.contains(&topics::in_namespace(name).1) {
                self.ahead = Some((entry.time_ns, name.clone(), entry.payload.into()));
            }
        }
    }

    fn measure(&mut self, Finished { world, tick, .. }: Finished, recorded: &ModelStates) {
        let new = world.bodies[self.gaps.len()..].iter();
        self.gaps.extend(new.map(|body| Gap { body: body.name.clone(), position_m: 0.0, attitude_rad: 0.0 }));
        let present: BTreeSet<&String> = world.present().map(|(_, body)| &body.name).collect();
        self.lacking.extend(recorded.name.iter().filter(|name| !present.contains(name)).cloned());
        let poses: HashMap<&String, _> = recorded.name.iter().zip(&recorded.pose).collect();
        for (gap, state) in self.gaps.iter_mut().zip(&tick.states) {
            let Some(pose) = poses.get(&gap.body) else { continue };
            let (p, rotation) = (&pose.position, topics::inputs::recorded_rotation(pose));
            gap.position_m = gap.position_m.max((state.position() - Vec3::new(p.x, p.y, p.z)).norm());
            gap.attitude_rad = gap.attitude_rad.max(angle_between(&rotation, &state.pose.rotation));
        }
    }
}

impl Display for Comparison {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (ticks, [reached_s, end_s]) = (self.ticks, [self.reached_ns, self.end_ns].map(|ns| ns as f64 / 1e9));
        match &self.first_difference {
            None if self.is_at_end() => {
                writeln!(out, "identical: every state of all {ticks} ticks ({end_s} s) matches the bag bit for bit")
            }
            None => writeln!(
                out,
                "incomplete: {ticks} ticks match the bag, but the rerun ended at {reached_s} s of {end_s} s"
            ),
            Some(_) if self.is_the_same() => {
                writeln!(
                    out,
                    "the same to rounding: every pose of all {ticks} ticks is within {ROUNDING:e} of another version's bag"
                )
            }
            Some((time_s, topic)) => {
                writeln!(out, "different: the states leave the bag's at {time_s} s, first on {topic}")?;
                self.lacking
                    .iter()
                    .take(SHOWN_BODIES)
                    .try_for_each(|body| writeln!(out, "  {body} is missing from the rerun"))?;
                let mut gaps: Vec<&Gap> = self.gaps.iter().collect();
                gaps.sort_by(|a, b| b.position_m.total_cmp(&a.position_m));
                gaps.iter().take(SHOWN_BODIES).try_for_each(|Gap { body, position_m, attitude_rad }| {
                    writeln!(out, "  {body} by up to {position_m:.3e} m and {attitude_rad:.3e} rad")
                })
            }
        }
    }
}
