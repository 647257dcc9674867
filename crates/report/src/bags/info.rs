//! What a bag holds. It reads every message, and so finds any damage.

use crate::ReportError;
use crate::cells::seconds_text;
use lodestone_bag::BagReader;
use lodestone_input::printable;
use lodestone_model::World;
use lodestone_record::recorded;
use std::io::Write;
use std::path::Path;

const SHOWN_BODIES: usize = 12;

/// How many messages, and the times of the first and the last.
#[derive(Clone, Copy, Default)]
struct Count(u64, Option<(u64, u64)>);

impl Count {
    fn add(&mut self, time_ns: u64) {
        let (first, last) = self.1.unwrap_or((time_ns, time_ns));
        *self = Self(self.0 + 1, Some((first.min(time_ns), last.max(time_ns))));
    }

    fn rate(self) -> String {
        let span_ns = self
            .1
            .map(|(first, last)| last - first)
            .filter(|span_ns| *span_ns > 0);
        span_ns.map_or(String::new(), |span_ns| {
            format!("{:.1} Hz", (self.0 - 1) as f64 * 1e9 / span_ns as f64)
        })
    }
}

pub fn info(bag: &Path, mut out: impl Write) -> Result<(), ReportError> {
    let mut reader = BagReader::open(bag)?;
    let (mut all, mut counts, mut world, mut outside_commands) =
        (Count::default(), Vec::new(), None, 0);
    while let Some(entry) = reader.next_entry()? {
        counts.resize(counts.len().max(entry.topic_index + 1), Count::default());
        counts[entry.topic_index].add(entry.time_ns);
        all.add(entry.time_ns);
        // A world of a later format is no reason to withhold the rest.
        world = recorded::world(bag, &entry).ok().flatten().or(world);
        outside_commands +=
            u64::from(matches!(recorded::command(bag, &entry), Ok(Some(line)) if !line.scripted));
    }

    let files = reader.files().iter();
    let bytes: u64 = files
        .clone()
        .filter_map(|file| file.metadata().ok())
        .map(|file| file.len())
        .sum();
    let (first_ns, last_ns) = all.1.unwrap_or_default();
    let mut lines = vec![
        (
            "Files",
            files
                .map(|file| file.display().to_string())
                .collect::<Vec<_>>()
                .join(", "),
        ),
        (
            "Size",
            format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
        ),
        ("State", state(&reader)),
        (
            "Duration",
            format!("{} s", seconds_text(last_ns - first_ns)),
        ),
        ("Start", format!("{} s", seconds_text(first_ns))),
        ("End", format!("{} s", seconds_text(last_ns))),
        ("Messages", all.0.to_string()),
    ];
    if let Some(world) = &world {
        lines.extend(run_lines(world));
        lines.push(("Commands", format!("{outside_commands} from outside")));
        lines.extend(
            recorded::summary(&reader).map(|summary| ("Outcome", summary.status.word().into())),
        );
    }
    for (label, text) in lines.iter().filter(|line| !line.1.is_empty()) {
        writeln!(out, "{:<13}{}", format!("{label}:"), printable(text))?;
    }

    counts.resize(reader.topics().len(), Count::default());
    let mut topics: Vec<_> = reader
        .topics()
        .iter()
        .zip(counts)
        .map(|(topic, count)| {
            (
                [&topic.name, &topic.type_name].map(|text| printable(text)),
                count,
            )
        })
        .collect();
    topics.sort_by(|a, b| a.0.cmp(&b.0));
    let [name_width, type_width] = [0, 1].map(|column| {
        topics
            .iter()
            .map(|topic| topic.0[column].chars().count().min(80))
            .max()
            .unwrap_or(0)
    });
    writeln!(out, "Topics:      {}", topics.len())?;
    for ([name, type_name], count) in topics {
        let line = format!(
            "  {name:name_width$}  {type_name:type_width$}  {:>9}  {:>10}",
            count.0,
            count.rate()
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    reader.warn_if_cut_short();
    Ok(())
}

fn state(reader: &BagReader) -> String {
    if !reader.missing_parts().is_empty() {
        format!("incomplete: it lacks {}", reader.missing_parts().join(", "))
    } else if reader.was_cut_short() {
        "cut short".into()
    } else {
        "whole".into()
    }
}

fn run_lines(world: &World) -> [(&'static str, String); 7] {
    let (origin, names) = (
        &world.origin,
        world.bodies.iter().map(|body| body.name.clone()),
    );
    let more = (world.bodies.len() > SHOWN_BODIES)
        .then(|| format!("and {} more", world.bodies.len() - SHOWN_BODIES));
    [
        ("Scenario", origin.name.clone()),
        ("Description", origin.description.clone()),
        ("Set", origin.settings.join(" ")),
        ("Lodestone", origin.version.clone()),
        ("Seed", world.seed.to_string()),
        ("Tick", format!("{} s", world.tick_s())),
        (
            "Bodies",
            names
                .take(SHOWN_BODIES)
                .chain(more)
                .collect::<Vec<_>>()
                .join(", "),
        ),
    ]
}
