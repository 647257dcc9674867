//! Decides which bodies a bag has, what they are called, and which source gives each one's poses.

use super::formats::PoseFormat;
use super::survey::{BagSurvey, PoseSeries};
use lodestone_input::{InputError, UnknownName, printable};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::str::FromStr;

/// The most bodies that are taken from one bag unasked.
const MAX_BODIES: usize = 200;
/// The name of a body whose topics are in the root namespace.
const UNNAMED_BODY: &str = "robot";
/// The topic of the true pose in Astrobee's simulator.
const TRUTH_TOPIC: &str = "loc/truth/pose";
/// The topics, in a robot's namespace, on which Astrobee gives its pose.
const ASTROBEE_TOPICS: [&str; 3] = [TRUTH_TOPIC, "gnc/ekf", "loc/pose"];
/// The usual topics, in a robot's namespace, on which other robots give theirs.
const OTHER_TOPICS: [&str; 5] = ["odometry/filtered", "odometry", "odom", "amcl_pose", "pose"];
/// The usual names of a robot's own frame.
const BASE_FRAMES: [&str; 4] = ["base_link", "base_footprint", "base", "body"];
/// A topic with one of these in its name says where a robot should be, and not where it is.
const GOAL_WORDS: [&str; 5] = ["goal", "setpoint", "initialpose", "desired", "command"];

/// The user's choice of a body's name and of the source of its poses, typed as `NAME=SOURCE`.
#[derive(Clone, Debug)]
pub struct BodyChoice {
    /// The name that the body is to have.
    pub name: String,
    /// A topic, `TOPIC:FRAME`, `TOPIC:MODEL`, or the name that the body would have had.
    pub source: String,
}

/// The error that a text is not a [`BodyChoice`].
#[derive(Debug, thiserror::Error)]
#[error("expected NAME=SOURCE, as in honey=/gnc/ekf or honey=/tf:base_link")]
pub struct BodyChoiceError;

impl FromStr for BodyChoice {
    type Err = BodyChoiceError;

    fn from_str(text: &str) -> Result<Self, BodyChoiceError> {
        match text.split_once('=') {
            Some((name, source)) if !name.is_empty() && !source.is_empty() => Ok(Self {
                name: name.into(),
                source: source.into(),
            }),
            _ => Err(BodyChoiceError),
        }
    }
}

/// Returns what comes before the last words of a name, if those are one of `endings`.
fn before_ending<'a>(name: &'a str, endings: &[&str]) -> Option<&'a str> {
    endings.iter().find_map(|ending| {
        let rest = name.strip_suffix(ending)?;
        (rest.is_empty() || rest.ends_with('/')).then(|| rest.trim_matches('/'))
    })
}

impl PoseSeries {
    /// Returns the namespace of the body that the poses are of, with no slash at either end.
    pub fn namespace(&self) -> String {
        let topic = self.source.topic.as_str();
        let frame_prefix = before_ending(&self.child_frame, &BASE_FRAMES);
        let namespace = match (self.format, frame_prefix) {
            (PoseFormat::ModelStates, _) => &self.source.item,
            (_, Some(prefix)) if !prefix.is_empty() => prefix,
            (PoseFormat::Tf, Some(_)) => before_ending(topic, &["tf"]).unwrap_or(topic),
            (PoseFormat::Tf, None) => {
                let tree = before_ending(topic, &["tf"]).unwrap_or(topic);
                &format!("{tree}/{}", self.child_frame)
            }
            _ => before_ending(topic, &ASTROBEE_TOPICS)
                .or_else(|| before_ending(topic, &OTHER_TOPICS))
                .unwrap_or(topic),
        };
        namespace.trim_matches('/').into()
    }

    fn body_name(&self) -> String {
        match self.namespace().as_str() {
            "" => UNNAMED_BODY.into(),
            namespace => printable(namespace).replace(['/', '.'], "_"),
        }
    }

    fn is_astrobee_topic(&self) -> bool {
        before_ending(&self.source.topic, &ASTROBEE_TOPICS).is_some()
    }

    /// Returns a key that is least for the best source of a body: the truth, then the estimates
    /// that have velocities, and then whichever has the most poses.
    fn rank(&self) -> (u8, Reverse<usize>) {
        let class = match self.format {
            PoseFormat::ModelStates => 0,
            _ if self.source.topic.ends_with(TRUTH_TOPIC) => 1,
            PoseFormat::EkfState => 2,
            PoseFormat::Odometry => 3,
            PoseFormat::StampedPose
            | PoseFormat::BarePose
            | PoseFormat::Transform
            | PoseFormat::Tf => 4,
        };
        (class, Reverse(self.count))
    }

    /// Returns whether a transform places a body or a part of one, and not a frame of reference.
    fn places_a_body(&self) -> bool {
        let frame = self.child_frame.as_str();
        let is_reference = frame.contains("odom") || before_ending(frame, &["map"]).is_some();
        let is_base = before_ending(frame, &BASE_FRAMES).is_some();
        !self.is_static && !is_reference && (self.moves || is_base)
    }
}

impl BagSurvey {
    /// Returns whether the bag has the topics of an Astrobee.
    pub(super) fn is_of_astrobee(&self) -> bool {
        self.series.values().any(PoseSeries::is_astrobee_topic)
    }

    /// Returns the name and the best series of each body, in order of name.
    pub(super) fn default_bodies(&self) -> Vec<(String, &PoseSeries)> {
        let is_of_astrobee = self.is_of_astrobee();
        let mut candidates: Vec<_> = self.series.values().collect();
        candidates.retain(|series| match series.format {
            PoseFormat::ModelStates => self.is_moving_model(series),
            _ if self.facts.world.is_some() => false,
            // An Astrobee's other poses are those of landmarks, and the steps of its localisation.
            _ if is_of_astrobee => series.is_astrobee_topic(),
            PoseFormat::Tf => self.is_root_of_body(series),
            _ => {
                let topic = series.source.topic.to_lowercase();
                !GOAL_WORDS.iter().any(|word| topic.contains(word))
            }
        });
        candidates.sort_by_key(|series| series.rank());
        let mut bodies = BTreeMap::new();
        for series in candidates {
            bodies.entry(series.body_name()).or_insert(series);
        }
        bodies.into_iter().collect()
    }

    /// Returns whether a model is more than scenery.
    fn is_moving_model(&self, series: &PoseSeries) -> bool {
        match &self.facts.world {
            Some(world) => {
                let body = world.find(&series.source.item);
                !body.is_ok_and(|body| world.bodies[body].is_scenery())
            }
            None => series.moves,
        }
    }

    /// Returns whether a transform is the first of a body in its tree, and no odometry says the same.
    fn is_root_of_body(&self, series: &PoseSeries) -> bool {
        let has_no_body_above =
            |chain: Vec<&PoseSeries>| !chain[1..].iter().any(|above| above.places_a_body());
        let is_same_odometry = |other: &PoseSeries| {
            other.format == PoseFormat::Odometry && other.child_frame == series.child_frame
        };
        series.places_a_body()
            && self.chain(series).is_ok_and(has_no_body_above)
            && !self.series.values().any(is_same_odometry)
    }

    /// Returns the series that a user's text names, by its source or by its body's default name.
    pub(super) fn find_series(&self, text: &str) -> Option<&PoseSeries> {
        let mut all_series = self.series.values();
        let by_source = all_series.find(|series| series.source.is_called(text));
        by_source.or_else(|| {
            let mut bodies = self.default_bodies().into_iter();
            bodies.find_map(|(name, series)| (name == text).then_some(series))
        })
    }

    /// Returns the name and the series of each chosen body, or with no choices of each default one.
    pub(super) fn bodies(
        &self,
        choices: &[BodyChoice],
    ) -> Result<Vec<(String, &PoseSeries)>, InputError> {
        let path = self.facts.path.display();
        if choices.is_empty() {
            let mut bodies = self.default_bodies();
            if bodies.len() > MAX_BODIES && self.facts.world.is_none() {
                let count = bodies.len();
                tracing::warn!("{path}: of its {count} bodies, the first {MAX_BODIES} are read");
            }
            bodies.truncate(MAX_BODIES);
            return Ok(bodies);
        }
        let mut bodies = Vec::new();
        for BodyChoice { name, source } in choices {
            let Some(series) = self.find_series(source) else {
                return Err(unknown_source(&path, source, [self]));
            };
            if bodies.iter().any(|(other, _)| other == name) {
                let cause = format!("two of its sources are both given the name '{name}'");
                return Err(InputError::new(path, cause));
            }
            bodies.push((name.clone(), series));
        }
        Ok(bodies)
    }
}

/// Returns the error that none of these bags has a source called `text`.
pub(super) fn unknown_source<'a>(
    place: impl ToString,
    text: &str,
    surveys: impl IntoIterator<Item = &'a BagSurvey>,
) -> InputError {
    let sources = surveys.into_iter().flat_map(|survey| survey.series.keys());
    let known: Vec<String> = sources.map(ToString::to_string).collect();
    let cause = UnknownName::new("source of poses", text, known.iter().map(String::as_str));
    InputError::new(place, cause)
}
