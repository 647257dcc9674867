//! The first pass through a bag, which finds its sources of poses and its tree of frames.

use super::clock::BagClock;
use super::formats::{PoseFormat, RecordedPose};
use super::source::{PoseSource, is_static};
use crate::recorded::{self, bag_error, message_error};
use lodestone_bag::{BagEntry, BagReader, BagTopic};
use lodestone_input::{InputError, printable};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_model::World;
use lodestone_physics::Pose;
use lodestone_topics::WORLD_FRAME;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The most frames between a body and the root of its tree. A longer chain is taken for a loop.
const MAX_CHAIN_LENGTH: usize = 256;

/// What is known of a bag as a whole.
#[derive(Clone, Default)]
pub struct BagFacts {
    /// The path that the bag was opened with.
    pub path: PathBuf,
    /// The bag's files.
    pub files: Vec<PathBuf>,
    /// The clocks of the bag's stamps.
    pub clock: BagClock,
    /// The time from the bag's first message to its last.
    pub duration_s: f64,
    /// Each topic, and the number of its messages.
    pub topics: Vec<(BagTopic, u64)>,
    /// The first world of the run, or `None` if another program recorded the bag.
    pub world: Option<World>,
    /// Whether the bag was not closed, or lacks a part.
    pub was_cut_short: bool,
}

/// The poses that one source gives in one parent frame.
#[derive(Clone)]
pub(super) struct PoseSeries {
    pub source: PoseSource,
    pub format: PoseFormat,
    pub parent_frame: String,
    pub child_frame: String,
    /// The number of poses.
    pub count: usize,
    /// Whether any two of the poses differ.
    pub moves: bool,
    /// Whether all of the poses came from `/tf_static`.
    pub is_static: bool,
    /// Whether any two of the stamps differ. Some publishers set theirs only once.
    pub stamp_advances: bool,
    first_pose: Pose,
    first_stamp: Time,
}

impl PoseSeries {
    /// Returns whether the pose is the same at all times.
    pub fn is_fixed(&self) -> bool {
        self.is_static || !self.moves
    }
}

/// A bag that has been searched for poses, which are yet to be read.
pub struct BagSurvey {
    /// What is known of the bag as a whole.
    pub facts: BagFacts,
    /// The series of each source. One that changes its parent frame has its longest.
    pub(super) series: BTreeMap<PoseSource, PoseSeries>,
    pub(super) reader: BagReader,
}

/// What the pass through the bag has found so far.
#[derive(Default)]
struct Findings {
    facts: BagFacts,
    /// The number of messages of each topic, by the topic's index.
    message_counts: Vec<u64>,
    /// The series by their source and their parent frame.
    series: BTreeMap<(PoseSource, String), PoseSeries>,
    /// The indices of the topics that have had a message that cannot be decoded.
    faulty_topics: BTreeSet<usize>,
}

impl Findings {
    fn add_message(&mut self, entry: &BagEntry) -> Result<(), InputError> {
        let facts = &mut self.facts;
        if self.message_counts.is_empty() {
            facts.clock.start_ns = entry.time_ns;
        }
        facts.duration_s = (entry.time_ns - facts.clock.start_ns) as f64 / 1e9;
        let topic_count = self.message_counts.len().max(entry.topic_index + 1);
        self.message_counts.resize(topic_count, 0);
        self.message_counts[entry.topic_index] += 1;
        if facts.world.is_none() {
            facts.world = recorded::world(&facts.path, entry)?;
        }
        let Some(format) = PoseFormat::of(entry.topic) else {
            return Ok(());
        };
        match format.decode(entry.payload) {
            Ok(poses) => {
                for pose in poses.into_iter().filter(RecordedPose::has_position) {
                    self.add_pose(entry, format, pose);
                }
            }
            Err(cause) if self.faulty_topics.insert(entry.topic_index) => {
                let error = message_error(&facts.path, entry, cause).to_string();
                tracing::warn!("{}; such messages are left out", printable(&error));
            }
            Err(_) => {}
        }
        Ok(())
    }

    fn add_pose(&mut self, entry: &BagEntry, format: PoseFormat, pose: RecordedPose) {
        let is_static = is_static(entry.topic, format);
        if !is_static {
            self.facts.clock.observe(&pose.stamp, entry.time_ns);
        }
        let source = PoseSource::new(entry.topic, format, pose.item);
        let place = self.series.entry((source, pose.parent_frame));
        let series = place.or_insert_with_key(|(source, parent_frame)| PoseSeries {
            source: source.clone(),
            format,
            parent_frame: parent_frame.clone(),
            child_frame: pose.child_frame,
            count: 0,
            moves: false,
            is_static,
            stamp_advances: false,
            first_pose: pose.state.pose,
            first_stamp: pose.stamp.clone(),
        });
        series.count += 1;
        series.moves |= pose.state.pose != series.first_pose;
        series.stamp_advances |= pose.stamp != series.first_stamp;
        series.is_static &= is_static;
    }
}

impl BagSurvey {
    /// Reads all of a bag once.
    pub fn new(bag: &Path) -> Result<Self, InputError> {
        let mut reader = BagReader::open(bag).map_err(bag_error)?;
        let mut findings = Findings::default();
        findings.facts.path = bag.into();
        while let Some(entry) = reader.next_entry().map_err(bag_error)? {
            findings.add_message(&entry)?;
        }
        reader.warn_if_cut_short();

        let mut facts = findings.facts;
        let mut counts = findings.message_counts;
        counts.resize(reader.topics().len(), 0);
        facts.topics = reader.topics().iter().cloned().zip(counts).collect();
        facts.files = reader.files().into();
        facts.was_cut_short = reader.was_cut_short();

        // The longest series of a source comes last, and so takes the place of its others.
        let mut all_series: Vec<_> = findings.series.into_values().collect();
        all_series.sort_by_key(|series| series.count);
        let mut longest = BTreeMap::new();
        for series in all_series {
            longest.insert(series.source.clone(), series);
        }
        Ok(Self {
            facts,
            series: longest,
            reader,
        })
    }

    /// Returns a series, followed by the transforms that lead from its parent frame to the root of
    /// the tree. The frame `world` is always a root.
    pub(super) fn chain<'a>(
        &'a self,
        series: &'a PoseSeries,
    ) -> Result<Vec<&'a PoseSeries>, InputError> {
        let mut chain = vec![series];
        let mut frame = &series.parent_frame;
        while frame != WORLD_FRAME
            && let Some(transform) = self.transform_of(frame, &series.source.topic)
        {
            if chain.len() > MAX_CHAIN_LENGTH {
                let place = format!("{}: {}", self.facts.path.display(), series.source);
                let cause = format!("the frames above '{}' form a loop", printable(frame));
                return Err(InputError::new(place, cause));
            }
            chain.push(transform);
            frame = &transform.parent_frame;
        }
        Ok(chain)
    }

    /// Returns the transform of a frame that is named on `topic`. Robots may have a `tf` each, so it
    /// is sought on that topic, and then on the `tf` of each namespace around it.
    fn transform_of(&self, frame: &str, topic: &str) -> Option<&PoseSeries> {
        let namespaces = topic.rmatch_indices('/').map(|(end, _)| &topic[..end]);
        let trees = namespaces.map(|namespace| format!("{namespace}/tf"));
        std::iter::once(topic.into())
            .chain(trees)
            .find_map(|topic| {
                let item = frame.into();
                let series = self.series.get(&PoseSource { topic, item })?;
                (series.format == PoseFormat::Tf).then_some(series)
            })
    }
}
