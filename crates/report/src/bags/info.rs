//! Summarises what a bag holds. It reads every message, and so finds any damage.

use crate::ReportError;
use crate::cells::seconds_text;
use lodestone_bag::BagReader;
use lodestone_input::printable;
use lodestone_model::World;
use lodestone_record::recorded;
use std::io::{self, Write};
use std::path::Path;

const MAX_LISTED_BODIES: usize = 12;
/// The width, in characters, beyond which a long name does not widen its column.
const MAX_COLUMN_WIDTH: usize = 80;

/// The number of messages, and the times of the earliest and the latest.
#[derive(Clone, Copy, Default)]
struct MessageStats {
    count: u64,
    first_ns: u64,
    last_ns: u64,
}

impl MessageStats {
    fn add(&mut self, time_ns: u64) {
        if self.count == 0 || time_ns < self.first_ns {
            self.first_ns = time_ns;
        }
        self.last_ns = self.last_ns.max(time_ns);
        self.count += 1;
    }

    fn rate_text(self) -> String {
        match self.last_ns - self.first_ns {
            0 => String::new(),
            span_ns => format!("{:.1} Hz", (self.count - 1) as f64 * 1e9 / span_ns as f64),
        }
    }
}

/// Writes a summary of a bag: its files, its time span, the run that it recorded and its topics.
pub fn info(bag: &Path, mut out: impl Write) -> Result<(), ReportError> {
    let mut reader = BagReader::open(bag)?;
    let mut total = MessageStats::default();
    let mut by_topic = Vec::new();
    let mut world = None;
    let mut outside_commands = 0_u64;
    while let Some(entry) = reader.next_entry()? {
        if by_topic.len() <= entry.topic_index {
            by_topic.resize(entry.topic_index + 1, MessageStats::default());
        }
        by_topic[entry.topic_index].add(entry.time_ns);
        total.add(entry.time_ns);
        // A world of a later format is no reason to withhold the rest.
        world = recorded::world(bag, &entry).ok().flatten().or(world);
        if matches!(recorded::command(bag, &entry), Ok(Some(line)) if !line.scripted) {
            outside_commands += 1;
        }
    }
    by_topic.resize(reader.topics().len(), MessageStats::default());

    write_files(&mut out, &reader, total)?;
    if let Some(world) = &world {
        write_world(&mut out, world)?;
        write_fact(
            &mut out,
            "Commands",
            format!("{outside_commands} from outside"),
        )?;
        if let Some(summary) = recorded::summary(&reader) {
            write_fact(&mut out, "Outcome", summary.status.word())?;
        }
    }
    write_topics(&mut out, &reader, &by_topic)?;
    reader.warn_if_cut_short();
    Ok(())
}

/// Writes one labelled line, unless its value is empty.
fn write_fact(out: &mut dyn Write, label: &str, value: impl ToString) -> io::Result<()> {
    match printable(&value.to_string()).as_str() {
        "" => Ok(()),
        text => writeln!(out, "{:<13}{text}", format!("{label}:")),
    }
}

fn write_files(out: &mut dyn Write, reader: &BagReader, total: MessageStats) -> io::Result<()> {
    let mut names = Vec::new();
    let mut bytes = 0;
    for file in reader.files() {
        names.push(file.display().to_string());
        bytes += file.metadata().map_or(0, |metadata| metadata.len());
    }
    let size_mib = bytes as f64 / f64::from(1 << 20);
    let state = if !reader.missing_parts().is_empty() {
        format!("incomplete: it lacks {}", reader.missing_parts().join(", "))
    } else if reader.was_cut_short() {
        "cut short".into()
    } else {
        "whole".into()
    };
    let seconds = |time_ns| seconds_text(time_ns) + " s";
    write_fact(out, "Files", names.join(", "))?;
    write_fact(out, "Size", format!("{size_mib:.1} MiB"))?;
    write_fact(out, "State", state)?;
    write_fact(out, "Duration", seconds(total.last_ns - total.first_ns))?;
    write_fact(out, "Start", seconds(total.first_ns))?;
    write_fact(out, "End", seconds(total.last_ns))?;
    write_fact(out, "Messages", total.count)
}

fn write_world(out: &mut dyn Write, world: &World) -> io::Result<()> {
    let mut names: Vec<_> = world.bodies.iter().map(|body| body.name.clone()).collect();
    if names.len() > MAX_LISTED_BODIES {
        let unlisted = names.split_off(MAX_LISTED_BODIES);
        names.push(format!("and {} more", unlisted.len()));
    }
    write_fact(out, "Scenario", &world.origin.name)?;
    write_fact(out, "Description", &world.origin.description)?;
    write_fact(out, "Set", world.origin.settings.join(" "))?;
    write_fact(out, "Lodestone", &world.origin.version)?;
    write_fact(out, "Seed", world.seed)?;
    write_fact(out, "Tick", format!("{} s", world.tick_s()))?;
    write_fact(out, "Bodies", names.join(", "))
}

fn write_topics(out: &mut dyn Write, reader: &BagReader, stats: &[MessageStats]) -> io::Result<()> {
    let mut rows = Vec::new();
    let mut name_width = 0;
    let mut type_width = 0;
    for (topic, stats) in reader.topics().iter().zip(stats) {
        let name = printable(&topic.name);
        let type_name = printable(&topic.type_name);
        name_width = name.chars().count().clamp(name_width, MAX_COLUMN_WIDTH);
        type_width = type_name
            .chars()
            .count()
            .clamp(type_width, MAX_COLUMN_WIDTH);
        rows.push(([name, type_name], stats));
    }
    rows.sort_by(|(a, _), (b, _)| a.cmp(b));
    write_fact(out, "Topics", rows.len())?;
    for ([name, type_name], stats) in rows {
        let count = stats.count;
        let rate = stats.rate_text();
        let line = format!("  {name:name_width$}  {type_name:type_width$}  {count:>9}  {rate:>10}");
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
