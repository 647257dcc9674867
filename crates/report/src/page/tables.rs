//! A run's outcome, as HTML.

use super::digest::Run;
use lodestone_input::escape;
use lodestone_model::{Command, Origin, WorldCommand};
use lodestone_sim::{Summary, Verdict};

/// `summary.json` has them all.
const MAX_ROWS: usize = 100;
const MAX_CELL_LETTERS: usize = 300;

/// Six digits.
pub fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e7).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

pub fn clipped(text: &str, letters: usize) -> String {
    let end = text.char_indices().nth(letters).map(|(at, _)| at);
    escape(&end.map_or_else(|| text.into(), |end| format!("{}…", &text[..end])))
}

/// Each row has a class and its cells. It is empty if there are no rows.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl ExactSizeIterator<Item = (&'static str, [String; N])>,
) -> String {
    let more = rows.len().saturating_sub(MAX_ROWS);
    let row = |(class, cells): (&str, [String; N])| {
        let class = if class.is_empty() {
            String::new()
        } else {
            format!(" class=\"{class}\"")
        };
        format!(
            "<tr{class}><td>{}",
            cells
                .map(|cell| clipped(&cell, MAX_CELL_LETTERS))
                .join("<td>")
        )
    };
    let mut body: String = rows.take(MAX_ROWS).map(row).collect();
    if more > 0 {
        body += &format!("<tr><td colspan=\"{N}\">and {more} more");
    }
    if body.is_empty() {
        body
    } else {
        format!(
            "<table><thead><tr><th>{}<tbody>{body}</table>\n",
            headings.join("<th>")
        )
    }
}

pub fn outcome(run: &Run) -> String {
    let status = match &run.summary {
        Some(summary) => summary.status.word(),
        None if run.was_cut_short => "cut short",
        None => "unknown",
    };
    let class = status.replace(' ', "-");
    let mut html = format!(
        "<article class=\"run\"><h3>{} <span class=\"status {class}\">{status}</span></h3>\n",
        clipped(&run.name, 200)
    );
    let mut paragraph = |class: &str, text: &str| {
        html += &format!("<p class=\"{class}\">{}</p>\n", clipped(text, 4000))
    };
    let origin = run.world.as_ref().map(|world| &*world.origin);
    origin
        .iter()
        .filter(|origin| !origin.description.is_empty())
        .for_each(|origin| paragraph("description", &origin.description));
    paragraph("note", &facts(run).join(" · "));
    if run.was_cut_short {
        paragraph(
            "problem",
            "The bag was cut short: it was not closed, or a part of it is missing. This is what it holds.",
        );
    } else if run.world.is_none() {
        paragraph(
            "note",
            "This run was not recorded, so there is nothing to plot.",
        );
    }
    run.summary
        .iter()
        .flat_map(|summary| &summary.failures)
        .take(MAX_ROWS)
        .for_each(|failure| paragraph("problem", failure));
    let warnings = run
        .summary
        .as_ref()
        .map_or(&[][..], |summary| &summary.warnings);
    warnings
        .iter()
        .for_each(|warning| paragraph("warning", &format!("Warning: {warning}")));
    match &run.summary {
        Some(summary) => html += &(expectations(&summary.expectations) + &events(summary)),
        None => html += &expectations(&origin.map(open_expectations).unwrap_or_default()),
    }
    html + &commands(run) + "</article>\n"
}

fn facts(run: &Run) -> Vec<String> {
    let mut facts = vec![format!("{} s", run.duration_s)];
    if let Some(summary) = &run.summary {
        facts.extend(
            summary
                .logic
                .outcome
                .iter()
                .map(|own| format!("outcome {own}")),
        );
        facts.extend(
            summary
                .logic
                .stopped_by
                .iter()
                .map(|own| format!("stopped by {own}")),
        );
    }
    if let Some(world) = &run.world {
        let origin = &world.origin;
        facts.extend((!origin.name.is_empty()).then(|| format!("scenario {}", origin.name)));
        facts.extend([
            format!("tick {} s", world.tick_s()),
            format!("seed {}", world.seed),
        ]);
        facts.extend((!origin.version.is_empty()).then(|| format!("Lodestone {}", origin.version)));
        facts.extend(
            origin
                .settings
                .iter()
                .map(|setting| format!("--set {setting}")),
        );
    }
    facts
}

/// For a run that has no summary: what its scenario expected.
fn open_expectations(origin: &Origin) -> Vec<Verdict> {
    let expected = lodestone_scenario::load(origin.clone())
        .map(|scenario| scenario.expectations)
        .unwrap_or_default();
    expected
        .into_iter()
        .map(|own| Verdict {
            what: own.label,
            value: None,
            wanted: own.wanted,
            met: None,
        })
        .collect()
}

fn expectations(verdicts: &[Verdict]) -> String {
    let row = |verdict: &Verdict| {
        let (class, word) = verdict.met.map_or(("open", "open"), |met| {
            if met {
                ("met", "met")
            } else {
                ("unmet", "not met")
            }
        });
        let value = verdict.value.map_or(
            if verdict.met.is_some() {
                "never reached"
            } else {
                ""
            }
            .into(),
            number,
        );
        (
            class,
            [
                verdict.what.clone(),
                verdict.wanted.clone(),
                value,
                word.into(),
            ],
        )
    };
    table(
        ["Quantity", "Expected", "Result", "Verdict"],
        verdicts.iter().map(row),
    )
}

fn events(summary: &Summary) -> String {
    let goals = summary.goals.iter().map(|goal| {
        (
            if goal.response < 0 { "unmet" } else { "" },
            [
                format!("{} of {}", goal.goal_id, goal.body),
                number(goal.ended_s),
                goal.result.clone(),
            ],
        )
    });
    let contacts = summary.contacts.iter().map(|contact| {
        let [force, depth, time] = [
            contact.peak_force_n,
            contact.max_penetration_m,
            contact.time_in_contact_s,
        ]
        .map(number);
        let [first, speed] = [contact.first_touch_s, contact.touch_speed_m_s]
            .map(|own| own.map(number).unwrap_or_default());
        (
            "",
            [
                contact.bodies.join(" and "),
                force,
                depth,
                time,
                first,
                speed,
            ],
        )
    });
    let lost_goals = summary.lost_goals.iter().map(|goal| {
        (
            "unmet",
            [
                format!("{} of {}", goal.goal_id, goal.body),
                number(goal.time_s),
                goal.cause.clone(),
            ],
        )
    });
    table(["Goal", "Ended (s)", "Result"], goals)
        + &table(["Goal", "Lost (s)", "Cause"], lost_goals)
        + &table(
            [
                "Contact",
                "Peak force (N)",
                "Deepest (m)",
                "Time in contact (s)",
                "First touch (s)",
                "Fastest touch (m/s)",
            ],
            contacts,
        )
        + &table(
            ["Time (s)", "Latch"],
            summary
                .latches
                .iter()
                .map(|own| ("", [number(own.time_s), own.in_words()])),
        )
        + &table(
            ["Time (s)", "State"],
            summary
                .logic
                .states
                .iter()
                .map(|own| ("", [number(own.time_s), own.state.clone()])),
        )
        + &loads(summary)
}

/// For each sensor, every component's extremes, with all six at that moment.
fn loads(summary: &Summary) -> String {
    let tables = summary.loads.iter().take(MAX_ROWS).map(|sensor| {
        let rows = sensor.extremes.iter().map(|own| {
            let ([fx, fy, fz], [tx, ty, tz]): ([f64; 3], [f64; 3]) =
                (own.force_n.into(), own.torque_n_m.into());
            let [time, fx, fy, fz, tx, ty, tz] = [own.time_s, fx, fy, fz, tx, ty, tz].map(number);
            ("", [own.of.replace('_', " "), time, fx, fy, fz, tx, ty, tz])
        });
        let title = format!(
            "Loads at {}",
            clipped(
                &format!("{}/{}", sensor.body, sensor.sensor),
                MAX_CELL_LETTERS
            )
        );
        table(
            [
                &title,
                "Time (s)",
                "fx (N)",
                "fy (N)",
                "fz (N)",
                "tx (N·m)",
                "ty (N·m)",
                "tz (N·m)",
            ],
            rows,
        )
    });
    tables.collect()
}

fn commands(run: &Run) -> String {
    let Some(world) = run.world.as_ref().filter(|_| run.command_count > 0) else {
        return String::new();
    };
    let rows = run.commands.iter().map(|line| {
        let words = match &line.command {
            Command::World(WorldCommand::Spawn(body)) => format!("spawn {}", body.name),
            other => serde_json::json!(other).to_string(),
        };
        ("", [number(line.tick as f64 * world.tick_s()), words])
    });
    format!(
        "<details><summary>{} command(s) from outside</summary>{}</details>\n",
        run.command_count,
        table(["Time (s)", "Command"], rows)
    )
}
