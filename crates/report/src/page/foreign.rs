//! What a report shows of a bag that another program recorded: its topics, and its bodies' motion.

use super::chart::Section;
use super::collector::ChartCollector;
use super::markup::{note, number, table};
use super::motion_charts::MotionCharts;
use lodestone_record::poses::{BagTracks, BodyChoice};
use lodestone_topics::convert::{pose, twist};

/// What stands for a run's outcome in the report of another program's bag.
pub struct ForeignBag {
    /// The bodies' names and sources.
    pub bodies: Vec<BodyChoice>,
    /// The HTML of the tables of bodies and of topics.
    pub tables: String,
}

impl ForeignBag {
    /// Describes a bag whose bodies have been read.
    pub fn new(tracks: &BagTracks) -> Self {
        let bodies = tracks.bodies.iter().map(|body| {
            let cells = [
                body.name.clone(),
                body.source.to_string(),
                body.frame.clone(),
                body.track.samples().len().to_string(),
                number(body.track.start_s()),
                number(body.track.end_s()),
            ];
            ("", cells)
        });
        let headings = ["Body", "Source", "Frame", "Poses", "From (s)", "To (s)"];
        let mut tables = table(headings, bodies);
        if !tracks.other_sources.is_empty() {
            let others = tracks.other_sources_text();
            tables += &note(&format!("--body NAME=SOURCE can also choose {others}."));
        }
        Self {
            bodies: tracks.choices(),
            tables: tables + &topics(tracks),
        }
    }
}

fn topics(tracks: &BagTracks) -> String {
    let mut topics: Vec<_> = tracks.facts.topics.iter().collect();
    topics.sort_by_key(|(topic, _)| &topic.name);
    let rows = topics.iter().map(|(topic, count)| {
        let cells = [
            topic.name.clone(),
            topic.type_name.clone(),
            count.to_string(),
        ];
        ("", cells)
    });
    let table = table(["Topic", "Type", "Messages"], rows);
    let count = topics.len();
    format!("<details><summary>{count} topic(s)</summary>{table}</details>\n")
}

/// Returns a section for each of up to `max_bodies` bodies, in about `point_budget` points.
pub fn body_sections(tracks: &BagTracks, max_bodies: usize, point_budget: usize) -> Vec<Section> {
    let body_count = tracks.bodies.len().min(max_bodies);
    let mut sections = Vec::new();
    for body in &tracks.bodies[..body_count] {
        let mut charts = ChartCollector::new(point_budget / body_count);
        let group = charts.add_group();
        let mut motion = MotionCharts::default();
        for sample in body.track.samples() {
            let state = &sample.state;
            let twist = twist(state.velocity, state.omega);
            charts.time_s = sample.time_s;
            motion.add(&mut charts, group, &pose(&state.pose), &twist);
        }
        sections.push(Section {
            title: body.name.clone(),
            charts: charts.take_charts(group),
            ..Section::default()
        });
    }
    sections
}
