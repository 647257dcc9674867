//! A recorded run, read so that it can be simulated again.

use super::recorded;
use super::recorded::bag_error;
use crate::{Comparison, RunFolder};
use lodestone_bag::BagReader;
use lodestone_input::InputError;
use lodestone_model::{Clock, Command, MobilityCommand, PlantCommand};
use lodestone_scenario::Recording;
use lodestone_sim::Summary;
use lodestone_topics::{CLOCK_TOPIC, MODEL_STATES_TOPIC};
use std::collections::BTreeSet;
use std::path::Path;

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
            end_ns = if entry.topic.name == CLOCK_TOPIC {
                Some(entry.time_ns)
            } else {
                end_ns
            };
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
        Ok(Self {
            recording: Recording { world, commands },
            end_ns,
            summary,
            reader,
        })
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

    /// For a rerun in a changed world, if anything outside the simulation drove a body directly.
    ///
    /// A goal is flown again by flight software that sees the new states, but a guest's commands answered the old ones.
    pub fn replay_warning(&self) -> Option<String> {
        let outside = self
            .recording
            .commands
            .iter()
            .filter(|line| !line.scripted)
            .map(|line| &line.command);
        let replayed: Vec<&Command> = outside.filter(|command| drives_directly(command)).collect();
        let bodies: BTreeSet<&str> = replayed
            .iter()
            .map(|command| command.body().unwrap_or("the facility"))
            .collect();
        (!replayed.is_empty()).then(|| {
            format!(
                "{} command(s) that a guest gave to {} are replayed as recorded, with no feedback from the changed \
                 world; to see what a controller would do there, run it again with these values",
                replayed.len(),
                Vec::from_iter(bodies).join(", ")
            )
        })
    }

    /// Whether a new run in this folder would remove the bag.
    pub fn lies_in(&self, folder: &RunFolder) -> bool {
        folder
            .earlier_run
            .as_ref()
            .is_some_and(|run| self.reader.files().iter().any(|file| run.includes(file)))
    }

    pub fn into_comparison(self) -> Comparison {
        let is_of_another_version =
            self.recording.world.origin.version != env!("CARGO_PKG_VERSION");
        Comparison::new(self.reader, self.end_ns, is_of_another_version)
    }
}

/// Whether it is a command of the kind that a controller gives in answer to the states that it sees.
fn drives_directly(command: &Command) -> bool {
    match command {
        Command::Plant { command, .. } => !matches!(command, PlantCommand::Fail(_)),
        Command::Mobility { command, .. } => matches!(command, MobilityCommand::Guide(_)),
        Command::Coils { .. } | Command::Facility(_) => true,
        Command::World(_) | Command::Latch { .. } | Command::Formation(_) => false,
    }
}
