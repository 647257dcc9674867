//! How far a replay parted from the recorded flight, as text, JSON and CSV.

use super::FlightReplay;
use super::command_topic::CommandTopic;
use lodestone_input::printable;
use lodestone_record::poses::{BodyTrack, Separation, SeparationSummary, Track, separations};
use lodestone_record::{REPLAY_CSV_FILE, REPLAY_JSON_FILE};
use lodestone_report::html::number;
use lodestone_report::{ReportError, number_cell, save, text_cell};
use serde_json::{Value, json};
use std::fmt::{self, Display, Formatter};
use std::io::Write;
use std::path::{Path, PathBuf};

/// The version of the format of `replay.json`.
const REPLAY_VERSION: u32 = 1;
const CSV_HEADINGS: [&str; 10] = [
    "t",
    "body",
    "distance_m",
    "angle_rad",
    "recorded_x",
    "recorded_y",
    "recorded_z",
    "simulated_x",
    "simulated_y",
    "simulated_z",
];

/// The outcome of a replay. It displays as a summary for the terminal.
pub struct ReplayResult {
    bag: PathBuf,
    is_foreign: bool,
    /// The time in the bag at which the run starts. All other times are the run's.
    start_s: f64,
    robots: Vec<RobotResult>,
}

struct RobotResult {
    recorded: BodyTrack,
    commands: CommandTopic,
    simulated: Track,
    /// The separation at each recorded pose.
    separations: Vec<Separation>,
    summary: SeparationSummary,
}

impl FlightReplay {
    /// Compares the run with the recording, as far as the run came. Returns `None` if that was not
    /// as far as any recorded pose.
    pub fn finish(self) -> Option<ReplayResult> {
        let mut robots = Vec::new();
        for robot in self.robots {
            let simulated = Track::new(robot.simulated)?;
            let separations = separations(&robot.recorded.track, &simulated);
            if let Some(summary) = SeparationSummary::of(&separations) {
                robots.push(RobotResult {
                    recorded: robot.recorded,
                    commands: robot.commands,
                    simulated,
                    separations,
                    summary,
                });
            }
        }
        (!robots.is_empty()).then_some(ReplayResult {
            bag: self.bag.path,
            is_foreign: self.bag.world.is_none(),
            start_s: self.start_s,
            robots,
        })
    }
}

impl ReplayResult {
    /// Writes `replay.json` and `replay.csv` in the run's folder, and returns their paths.
    pub fn save(&self, folder: &Path) -> Result<[PathBuf; 2], ReportError> {
        let json_path = folder.join(REPLAY_JSON_FILE);
        let csv_path = folder.join(REPLAY_CSV_FILE);
        save(&json_path, |out| Ok(writeln!(out, "{:#}", self.json())?))?;
        save(&csv_path, |out| self.write_csv(out))?;
        Ok([json_path, csv_path])
    }

    /// Returns the arguments with which `view` and `report` lay the flight over the run in `folder`.
    pub fn overlay_arguments(&self, folder: &Path) -> String {
        let mut words = vec![folder.display().to_string(), self.bag.display().to_string()];
        if self.start_s != 0.0 {
            words.extend(["--offset".into(), (-self.start_s).to_string()]);
        }
        if self.is_foreign {
            for RobotResult { recorded, .. } in &self.robots {
                let choice = format!("{}={}", recorded.name, recorded.source);
                words.extend(["--body".into(), choice]);
            }
        }
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }

    fn json(&self) -> Value {
        let robot_json = |robot: &RobotResult| {
            json!({
                "name": robot.recorded.name,
                "poses": robot.recorded.source.to_string(),
                "frame": robot.recorded.frame,
                "commands": robot.commands.name,
                "separation": robot.summary,
            })
        };
        json!({
            "replay_version": REPLAY_VERSION,
            "bag": self.bag.to_string_lossy(),
            "start_s": self.start_s,
            "bodies": Vec::from_iter(self.robots.iter().map(robot_json)),
        })
    }

    fn write_csv(&self, out: &mut dyn Write) -> Result<(), ReportError> {
        let mut table = csv::Writer::from_writer(out);
        table.write_record(CSV_HEADINGS)?;
        for robot in &self.robots {
            for separation in &robot.separations {
                let time_s = separation.time_s;
                let mut cells = vec![number_cell(time_s), text_cell(&robot.recorded.name)];
                cells.extend([separation.distance_m, separation.angle_rad].map(number_cell));
                for track in [&robot.recorded.track, &robot.simulated] {
                    let position_m = track.state_at(time_s).pose.translation.vector;
                    cells.extend(position_m.iter().copied().map(number_cell));
                }
                table.write_record(cells)?;
            }
        }
        Ok(table.flush()?)
    }
}

impl Display for ReplayResult {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let start_s = number(self.start_s);
        writeln!(out, "replay of {}, from {start_s} s on", self.bag.display())?;
        for robot in &self.robots {
            let BodyTrack { name, source, .. } = &robot.recorded;
            let noun = robot.commands.format.noun();
            let topic = printable(&robot.commands.name);
            let summary = &robot.summary;
            let count = summary.samples;
            writeln!(
                out,
                "  {name} flew the {noun} of {topic}, and is compared with {count} poses of {source}"
            )?;
            let distances = [
                summary.rms_distance_m,
                summary.max_distance_m,
                summary.final_distance_m,
            ];
            write_sizes(out, "position", "m", distances, summary.max_distance_at_s)?;
            let angles = [
                summary.rms_angle_rad,
                summary.max_angle_rad,
                summary.final_angle_rad,
            ];
            write_sizes(out, "attitude", "rad", angles, summary.max_angle_at_s)?;
        }
        Ok(())
    }
}

/// Writes one line with the RMS, the greatest and the last size of a separation.
fn write_sizes(
    out: &mut Formatter,
    label: &str,
    unit: &str,
    sizes: [f64; 3],
    greatest_at_s: f64,
) -> fmt::Result {
    let [rms, greatest, last] = sizes.map(|size| format!("{} {unit}", number(size)));
    let at_s = number(greatest_at_s);
    writeln!(
        out,
        "    {label}: RMS {rms}, greatest {greatest} at {at_s} s, at the end {last}"
    )
}
