//! Writes a run's outcome as HTML: its status, its expectations, and tables of what happened.

use super::markup::{MAX_CELL_CHARS, MAX_ROWS, MAX_TITLE_CHARS, clipped, number, paragraph, table};
use super::run::ReportedRun;
use lodestone_model::{Command, Origin, WorldCommand};
use lodestone_sim::{ExpectationResult, Summary};

/// Returns the HTML article that tells how a run went.
pub fn outcome(run: &ReportedRun) -> String {
    let status = match &run.summary {
        Some(summary) => summary.status.word(),
        None if run.was_cut_short => "cut short",
        None if run.foreign.is_some() => "recording",
        None => "unknown",
    };
    let class = status.replace(' ', "-");
    let name = clipped(&run.name, MAX_TITLE_CHARS);
    let mut html = format!(
        "<article class=\"run\"><h3>{name} <span class=\"status {class}\">{status}</span></h3>\n"
    );
    html += &remarks(run);
    if let Some(summary) = &run.summary {
        html += &expectations(&summary.expectations);
        html += &goals(summary);
        html += &contacts(summary);
        html += &events(summary);
        html += &loads(summary);
    } else if let Some(world) = &run.world {
        html += &expectations(&open_expectations(&world.origin));
    } else if let Some(foreign) = &run.foreign {
        html += &foreign.tables;
    }
    html + &commands(run) + "</article>\n"
}

/// Returns the paragraphs above the tables: description, facts, failures and warnings.
fn remarks(run: &ReportedRun) -> String {
    const CUT_SHORT: &str = "The bag was cut short: it was not closed, or a part of it is \
                             missing. This is what it holds.";
    const NOT_RECORDED: &str = "This run was not recorded, so there is nothing to plot.";
    let mut paragraphs = Vec::new();
    if let Some(world) = &run.world
        && !world.origin.description.is_empty()
    {
        paragraphs.push(paragraph("description", &world.origin.description));
    }
    paragraphs.push(paragraph("note", &facts(run).join(" · ")));
    if run.was_cut_short {
        paragraphs.push(paragraph("problem", CUT_SHORT));
    } else if run.world.is_none() && run.foreign.is_none() {
        paragraphs.push(paragraph("note", NOT_RECORDED));
    }
    if let Some(summary) = &run.summary {
        for failure in summary.failures.iter().take(MAX_ROWS) {
            paragraphs.push(paragraph("problem", failure));
        }
        for warning in &summary.warnings {
            paragraphs.push(paragraph("warning", &format!("Warning: {warning}")));
        }
    }
    paragraphs.join("\n") + "\n"
}

fn facts(run: &ReportedRun) -> Vec<String> {
    let mut facts = vec![format!("{} s", run.duration_s)];
    if run.offset_s != 0.0 {
        facts.push(format!("shifted by {} s", run.offset_s));
    }
    if let Some(summary) = &run.summary {
        if let Some(outcome) = &summary.logic.outcome {
            facts.push(format!("outcome {outcome}"));
        }
        if let Some(condition) = &summary.logic.stopped_by {
            facts.push(format!("stopped by {condition}"));
        }
    }
    if let Some(world) = &run.world {
        let origin = &world.origin;
        if !origin.name.is_empty() {
            facts.push(format!("scenario {}", origin.name));
        }
        facts.push(format!("tick {} s", world.tick_s()));
        facts.push(format!("seed {}", world.seed));
        if !origin.version.is_empty() {
            facts.push(format!("Lodestone {}", origin.version));
        }
        for setting in &origin.settings {
            facts.push(format!("--set {setting}"));
        }
    }
    facts
}

/// Returns what a scenario expected, with no verdicts, for a run that has no summary.
fn open_expectations(origin: &Origin) -> Vec<ExpectationResult> {
    let Ok(scenario) = lodestone_scenario::load(origin.clone()) else {
        return Vec::new();
    };
    let verdicts = scenario
        .expectations
        .into_iter()
        .map(|expected| ExpectationResult {
            what: expected.label,
            value: None,
            wanted: expected.bounds_text,
            met: None,
        });
    verdicts.collect()
}

fn expectations(verdicts: &[ExpectationResult]) -> String {
    let rows = verdicts.iter().map(|verdict| {
        let (class, word) = match verdict.met {
            Some(true) => ("met", "met"),
            Some(false) => ("unmet", "not met"),
            None => ("open", "open"),
        };
        let value = match verdict.value {
            Some(value) => number(value),
            None if verdict.met.is_some() => "never reached".into(),
            None => String::new(),
        };
        let ExpectationResult { what, wanted, .. } = verdict;
        (class, [what.clone(), wanted.clone(), value, word.into()])
    });
    table(["Quantity", "Expected", "Result", "Verdict"], rows)
}

fn goals(summary: &Summary) -> String {
    let ended = summary.goals.iter().map(|goal| {
        let class = if goal.response < 0 { "unmet" } else { "" };
        let name = format!("{} of {}", goal.goal_id, goal.body);
        (class, [name, number(goal.ended_s), goal.result.clone()])
    });
    let lost = summary.lost_goals.iter().map(|goal| {
        let name = format!("{} of {}", goal.goal_id, goal.body);
        ("unmet", [name, number(goal.time_s), goal.cause.clone()])
    });
    table(["Goal", "Ended (s)", "Result"], ended) + &table(["Goal", "Lost (s)", "Cause"], lost)
}

fn contacts(summary: &Summary) -> String {
    let headings = [
        "Contact",
        "Peak force (N)",
        "Deepest (m)",
        "Time in contact (s)",
        "First touch (s)",
        "Fastest touch (m/s)",
    ];
    let rows = summary.contacts.iter().map(|contact| {
        let note = if contact.approximate {
            " (approximate)"
        } else {
            ""
        };
        let cells = [
            contact.bodies.join(" and ") + note,
            number(contact.peak_force_n),
            number(contact.max_penetration_m),
            number(contact.time_in_contact_s),
            contact.first_touch_s.map(number).unwrap_or_default(),
            contact.touch_speed_m_s.map(number).unwrap_or_default(),
        ];
        ("", cells)
    });
    table(headings, rows)
}

/// Returns the tables of what the latches did, and of the states that the scenario entered.
fn events(summary: &Summary) -> String {
    let latches = summary.latches.iter();
    let latches = latches.map(|event| ("", [number(event.time_s), event.in_words()]));
    let states = summary.logic.states.iter();
    let states = states.map(|entry| ("", [number(entry.time_s), entry.state.clone()]));
    table(["Time (s)", "Latch"], latches) + &table(["Time (s)", "State"], states)
}

/// Returns a table for each load sensor: every component's extremes, with all six at that moment.
fn loads(summary: &Summary) -> String {
    let mut html = String::new();
    for sensor in summary.loads.iter().take(MAX_ROWS) {
        let rows = sensor.extremes.iter().map(|extreme| {
            let [fx, fy, fz] = <[f64; 3]>::from(extreme.force_n).map(number);
            let [tx, ty, tz] = <[f64; 3]>::from(extreme.torque_n_m).map(number);
            let name = extreme.of.replace('_', " ");
            ("", [name, number(extreme.time_s), fx, fy, fz, tx, ty, tz])
        });
        let name = format!("{}/{}", sensor.body, sensor.sensor);
        let title = format!("Loads at {}", clipped(&name, MAX_CELL_CHARS));
        let headings = [
            &title,
            "Time (s)",
            "fx (N)",
            "fy (N)",
            "fz (N)",
            "tx (N·m)",
            "ty (N·m)",
            "tz (N·m)",
        ];
        html += &table(headings, rows);
    }
    html
}

/// Returns the table of the commands that came from outside, each as the bag stores it.
fn commands(run: &ReportedRun) -> String {
    let Some(world) = run.world.as_ref().filter(|_| run.command_count > 0) else {
        return String::new();
    };
    let rows = run.commands.iter().map(|line| {
        let text = match &line.command {
            Command::World(WorldCommand::Spawn(body)) => format!("spawn {}", body.name),
            command => lodestone_stored::command_to_json(command),
        };
        ("", [number(line.tick as f64 * world.tick_s()), text])
    });
    format!(
        "<details><summary>{} command(s) from outside</summary>{}</details>\n",
        run.command_count,
        table(["Time (s)", "Command"], rows)
    )
}
