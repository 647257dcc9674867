//! Replays: fly the commands of a recorded flight on our model, and measure how far the two part.
//!
//! The recorded commands become the scenario's commands from outside, and the recorded start becomes
//! its settings. So a replay is an ordinary run, whose bag can be rerun.

mod command_topic;
mod orders;
mod result;
mod schedule;
mod setup;

pub use result::ReplayResult;

use command_topic::CommandTopic;
use lodestone_bag::TimeWindow;
use lodestone_input::InputError;
use lodestone_model::{Scenario, World};
use lodestone_physics::BodyId;
use lodestone_record::poses::{
    BagFacts, BagSurvey, BagTracks, BodyChoice, BodyTrack, MAX_SAMPLES, TrackSample,
};
use lodestone_record::{REPLAY_CSV_FILE, REPLAY_JSON_FILE, RunFolder};
use lodestone_sim::FinishedTick;
use std::path::{Path, PathBuf};

/// What to take from a bag for a replay.
pub struct ReplayRequest {
    /// The bag of the flight.
    pub bag: PathBuf,
    /// The source of each robot's poses. If it is empty, robots are matched to bodies by name.
    pub bodies: Vec<BodyChoice>,
    /// The topic of the commands, in full or within each robot's namespace. With `None` it is the
    /// first of the usual ones that the bag has.
    pub commands: Option<String>,
    /// The part of the bag to fly.
    pub window: TimeWindow,
}

/// The reason why a bag and a scenario make no replay.
#[derive(Debug, thiserror::Error)]
enum Mismatch {
    #[error("the scenario has no robot to give the commands to")]
    NoRobot,
    #[error(
        "none of its bodies ({bodies}) has the name of one of the scenario's robots ({robots}); \
         match them with --body ROBOT=SOURCE"
    )]
    DifferentNames { bodies: String, robots: String },
    #[error("there is no span of time to replay: the poses go from {start_s} s to {end_s} s")]
    EmptySpan { start_s: f64, end_s: f64 },
}

/// A robot of the scenario that flies a recorded body's commands.
struct ReplayedRobot {
    id: BodyId,
    /// The recorded body, under the robot's name and at the scenario's times.
    recorded: BodyTrack,
    commands: CommandTopic,
    simulated: Vec<TrackSample>,
}

/// The comparison of a run with the recorded flight whose commands it flies.
pub struct FlightReplay {
    bag: BagFacts,
    /// The time in the bag at which the scenario starts.
    start_s: f64,
    robots: Vec<ReplayedRobot>,
}

impl FlightReplay {
    /// Reads a flight, and returns its replay with the scenario to run: `base`, with the flight's
    /// start, length and commands.
    pub fn load(request: &ReplayRequest, base: &Scenario) -> Result<(Self, Scenario), InputError> {
        let mismatch = |cause| InputError::new(request.bag.display(), cause);
        for BodyChoice { name, source } in &request.bodies {
            let refuse = |cause| InputError::new(format!("--body {name}={source}"), cause);
            base.world.robot(Some(name)).map_err(refuse)?;
        }
        let tracks = BagSurvey::new(&request.bag)?.read_tracks(&request.bodies, MAX_SAMPLES)?;
        tracks.check_has_bodies()?;
        let BagTracks { facts, bodies, .. } = tracks;
        let matched = match_robots(&base.world, bodies).map_err(mismatch)?;
        let [start_s, end_s] =
            common_span_s(&matched, &request.window, &facts).map_err(mismatch)?;

        let is_alone = matched.len() == 1;
        let mut robots = Vec::new();
        for (id, mut recorded) in matched {
            let wanted = request.commands.as_deref();
            let commands = CommandTopic::find(&facts, &recorded, wanted, is_alone)?;
            recorded.track.shift(-start_s);
            robots.push(ReplayedRobot {
                id,
                recorded,
                commands,
                simulated: Vec::new(),
            });
        }
        let replay = Self {
            bag: facts,
            start_s,
            robots,
        };
        let mut scenario = setup::scenario(&replay, base, end_s - start_s)?;
        let all_orders = orders::read(&replay, &scenario.world, end_s - start_s)?;
        for (robot, orders) in replay.robots.iter().zip(all_orders) {
            schedule::add_orders(&mut scenario, robot, &orders);
        }
        // The sort is stable, and in each tick the scenario's own script goes first.
        scenario.script.sort_by_key(|line| line.tick);
        Ok((replay, scenario))
    }

    /// Refuses to put a run in the bag's own folder, where the run's bag would hide it.
    pub fn check_is_outside(&self, folder: &Path) -> Result<(), InputError> {
        let Ok(target) = folder.canonicalize() else {
            return Ok(());
        };
        let is_target = |path: &Path| path.canonicalize().is_ok_and(|path| path == target);
        let holds_a_part = self
            .bag
            .files
            .iter()
            .flat_map(|file| file.parent())
            .any(is_target);
        if is_target(&self.bag.path) || holds_a_part && folder.join("metadata.yaml").exists() {
            return Err(holds_the_bag(folder));
        }
        Ok(())
    }

    /// Refuses a folder in which the replay would remove its bag, or overwrite a file of the user's.
    pub fn check_folder(&self, folder: &RunFolder) -> Result<(), InputError> {
        if folder.would_remove(&self.bag.files) {
            return Err(holds_the_bag(&folder.path));
        }
        folder.check_names_are_free(&[REPLAY_JSON_FILE, REPLAY_CSV_FILE])
    }

    /// Notes where the robots are in a tick of the run.
    pub fn observe(&mut self, finished: FinishedTick) {
        let time_s = finished.world.time_s(finished.tick.index);
        for robot in &mut self.robots {
            let state = finished.tick.states[robot.id].root();
            robot.simulated.push(TrackSample { time_s, state });
        }
    }
}

fn holds_the_bag(folder: &Path) -> InputError {
    let cause = "the bag to replay lies in this folder; choose another";
    InputError::new(folder.display(), cause)
}

/// Returns each robot that has a recorded body of its name. A lone robot takes a lone body.
fn match_robots(
    world: &World,
    mut bodies: Vec<BodyTrack>,
) -> Result<Vec<(BodyId, BodyTrack)>, Mismatch> {
    let robots: Vec<&str> = world.robots().map(|(_, body, _)| &*body.name).collect();
    match (&robots[..], &mut bodies[..]) {
        ([], _) => return Err(Mismatch::NoRobot),
        (&[robot], [body]) => body.name = robot.into(),
        _ => {}
    }
    let body_names: Vec<String> = bodies.iter().map(|body| body.name.clone()).collect();
    let mut matched = Vec::new();
    for body in bodies {
        if let Ok((id, ..)) = world.robot(Some(&body.name)) {
            matched.push((id, body));
        }
    }
    if matched.is_empty() {
        return Err(Mismatch::DifferentNames {
            bodies: body_names.join(", "),
            robots: robots.join(", "),
        });
    }
    Ok(matched)
}

/// Returns the start and the end of the time, within `window`, in which every body has poses.
fn common_span_s(
    matched: &[(BodyId, BodyTrack)],
    window: &TimeWindow,
    bag: &BagFacts,
) -> Result<[f64; 2], Mismatch> {
    let mut start_s = f64::NEG_INFINITY;
    let mut end_s = f64::INFINITY;
    for (_, body) in matched {
        start_s = start_s.max(body.track.start_s());
        end_s = end_s.min(body.track.end_s());
    }
    let wanted_s = window.span_s(bag.clock.start_ns);
    let span_s = [start_s.max(*wanted_s.start()), end_s.min(*wanted_s.end())];
    if span_s[0] < span_s[1] {
        Ok(span_s)
    } else {
        Err(Mismatch::EmptySpan { start_s, end_s })
    }
}
