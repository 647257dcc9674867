//! Reads what a report shows of one run, in one pass through its bag and in bounded memory.

use super::chart::Section;
use super::foreign::{ForeignBag, body_sections};
use super::standard_charts::StandardCharts;
use crate::ReportError;
use lodestone_bag::BagReader;
use lodestone_model::{ScriptLine, World};
use lodestone_physics::checkpoint::checkpoint;
use lodestone_record::poses::BagTracks;
use lodestone_record::recorded;
use lodestone_sim::Summary;
use std::path::{Path, PathBuf};

const MAX_LISTED_COMMANDS: usize = 100;

/// Everything that a report shows of one run.
#[derive(Default)]
pub struct ReportedRun {
    /// The name that tells the run from the others in the report.
    pub name: String,
    /// The path of the run's folder or bag.
    pub bag: PathBuf,
    /// How much later than the report's first run this one starts.
    pub offset_s: f64,
    /// What is shown of a bag that another program recorded.
    pub foreign: Option<ForeignBag>,
    /// The world at the end of the run, or `None` if Lodestone did not record the run.
    pub world: Option<World>,
    /// The run's `summary.json`, if it has one.
    pub summary: Option<Summary>,
    /// Whether the bag was not closed, or lacks a part.
    pub was_cut_short: bool,
    /// The time from the bag's first message to its last.
    pub duration_s: f64,
    /// The first of the commands that came from outside the scenario.
    pub commands: Vec<ScriptLine>,
    /// The number of all commands that came from outside the scenario.
    pub command_count: usize,
    /// The standard charts of each body, and then those of the whole world.
    pub sections: Vec<Section>,
}

impl ReportedRun {
    /// Takes in another program's bag, with charts of up to `max_bodies` bodies in about
    /// `point_budget` points.
    pub fn add_foreign(&mut self, tracks: &BagTracks, max_bodies: usize, point_budget: usize) {
        self.duration_s = tracks.facts.duration_s;
        self.was_cut_short = tracks.facts.was_cut_short;
        self.sections = body_sections(tracks, max_bodies, point_budget);
        self.foreign = Some(ForeignBag::new(tracks));
    }

    /// Reads a run of Lodestone, with charts of up to `max_bodies` bodies in about `point_budget`
    /// points.
    pub fn read(&mut self, max_bodies: usize, point_budget: usize) -> Result<(), ReportError> {
        let bag = &self.bag;
        if let Some(summary) = recorded::unrecorded_summary(bag) {
            self.duration_s = summary.time_s;
            self.summary = Some(summary);
            return Ok(());
        }
        let mut charts = StandardCharts::new(bag, max_bodies, point_budget);
        let mut reader = BagReader::open(bag)?;
        // A body's first messages come before the world that has it, so that is read ahead.
        charts.add_bodies(&first_world(bag, &mut reader)?);
        let mut first_time_ns = None;
        while let Some(entry) = reader.next_entry()? {
            checkpoint();
            let start_ns = *first_time_ns.get_or_insert(entry.time_ns);
            self.duration_s = entry.time_ns.saturating_sub(start_ns) as f64 / 1e9;
            if let Some(world) = recorded::world(bag, &entry)? {
                charts.add_bodies(&world);
                self.world = Some(world);
            } else if let Some(line) = recorded::command(bag, &entry)?
                && !line.scripted
            {
                if self.command_count < MAX_LISTED_COMMANDS {
                    self.commands.push(line);
                }
                self.command_count += 1;
            } else if max_bodies > 0 {
                charts.add_message(&entry, self.duration_s + self.offset_s)?;
            }
        }
        reader.warn_if_cut_short();
        let body_count = self.world.as_ref().map_or(0, |world| world.bodies.len());
        self.sections = charts.into_sections(body_count);
        self.summary = recorded::summary(&reader);
        self.was_cut_short = reader.was_cut_short();
        Ok(())
    }
}

/// Returns the first world in a bag, and rewinds the bag.
fn first_world(bag: &Path, reader: &mut BagReader) -> Result<World, ReportError> {
    while let Some(entry) = reader.next_entry()? {
        if let Some(world) = recorded::world(bag, &entry)? {
            reader.go_to(Default::default());
            return Ok(world);
        }
    }
    Err(recorded::no_world_error(bag).into())
}
