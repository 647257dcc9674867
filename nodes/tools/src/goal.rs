//! `teleop`, `arm_tool`, `dock_tool` and `formation_tool`: each sends one goal, and follows it to its end.

use super::session::Session;
use lodestone_console::{Failure, FormationArgs, print};
use lodestone_files::plan_text;
use lodestone_flight::{DockResponse, DockState, Outcome, Progress, Row};
use lodestone_lockstep::wire::{GoalNews, Watch};
use lodestone_model::{Command, FormationCommand, MobilityCommand};
use lodestone_ros as ros;
use lodestone_ros::Event;
use lodestone_ros::Every;
use lodestone_teleop::{Orders, Timeouts, Tool};
use std::time::{Duration, Instant};

/// A robot whose launch file has only just been started is not there yet.
const SPAWN_GRACE: Duration = Duration::from_secs(3);
const CANCEL_WAIT: Duration = Duration::from_secs(2);

pub fn main(tool: Tool) -> Result<(), Failure> {
    let words = &ros::own_arguments()[1..];
    if Tool::asks_for_help(words) {
        print(format_args!("{}\n", tool.help()));
        return Ok(());
    }
    let line = tool
        .parse(words)
        .map_err(|error| Failure::BadInput(error.to_string()))?;
    let folder = line.record_to.as_ref().map(|path| path.with_file_name("."));
    if let Some(path) = line
        .record_to
        .as_ref()
        .filter(|path| path.is_dir() || folder.is_some_and(|folder| !folder.is_dir()))
    {
        return Err(Failure::BadInput(format!(
            "-rec: {} cannot be a file",
            path.display()
        )));
    }
    if let Some(path) = &line.record_to {
        lodestone_record::check_not_a_source(path)?;
        // `-rec` itself names it once.
        let paths = words.iter().map(|word| {
            word.strip_prefix('-')
                .and_then(|flag| flag.split_once('='))
                .map_or(&**word, |flag| flag.1)
        });
        if paths
            .filter(|given| lodestone_console::is_same_file(given.as_ref(), path))
            .count()
            > 1
        {
            return Err(Failure::BadInput(format!(
                "-rec: {} is the plan to fly; choose another name",
                path.display()
            )));
        }
    }
    let (mut session, mut world) =
        Session::connect(Duration::from_secs_f64(line.timeouts.connect_s))?;
    let connected = Instant::now();
    while line.lacks_robot(&world) && connected.elapsed() < SPAWN_GRACE && !session.is_interrupted()
    {
        session.spin()?;
        world = session.link.world.clone().unwrap_or(world);
    }
    let goal_id = format!(
        "{}.{:08x}",
        format!("{tool:?}").to_lowercase(),
        session.link.request.sender as u32
    );
    let Orders {
        robot,
        commands,
        notices,
    } = line
        .orders(&world, &goal_id)
        .map_err(|error| Failure::BadInput(error.to_string()))?;
    notices.iter().for_each(|notice| tracing::warn!("{notice}"));
    let mode = commands.iter().find_map(|own| {
        if let Command::Mobility {
            command: MobilityCommand::Goal(goal),
            ..
        } = own
        {
            goal.mode.clone()
        } else {
            None
        }
    });
    let watch = Watch {
        robot: Some(robot.clone()),
        goal_id: goal_id.clone(),
        wants_rows: line.record_to.is_some(),
    };
    session.link.request.watch = commands
        .iter()
        .any(|command| command.goal_id().is_some())
        .then_some(watch);
    for command in commands {
        session.link.submit(command);
    }

    let (outcome, flown) = follow(
        &mut session,
        &line.timeouts,
        Command::mobility(robot, MobilityCommand::Cancel { goal_id }),
    )?;
    let status = if tool == Tool::Dock {
        conclude_docking(&outcome)
    } else {
        conclude(&outcome)
    };
    match &line.record_to {
        Some(path) if flown.is_empty() => {
            tracing::warn!("nothing was flown, so {} was not written", path.display())
        }
        Some(path) => std::fs::write(path, plan_text(&mode.unwrap_or_default(), &flown))
            .map_err(|cause| Failure::Run(format!("{}: {cause}", path.display())))?,
        None => {}
    }
    status
}

/// Fly bodies into a formation in a running simulation
#[derive(clap::Parser)]
#[command(name = "formation", version)]
struct Args {
    #[command(flatten)]
    goal: FormationArgs,
}

pub fn formation() -> Result<(), Failure> {
    let Args { goal } = ros::parse_arguments();
    let (mut session, _) = Session::connect(Duration::from_secs(goal.connect.into()))?;
    let goal_id = format!("formation.{:08x}", session.link.request.sender as u32);
    session.link.submit(goal.command(goal_id.clone())?);
    session.link.request.watch = Some(Watch {
        robot: None,
        goal_id: goal_id.clone(),
        wants_rows: false,
    });
    // Planning for many members takes a while, in which nothing is heard.
    let timeouts = Timeouts {
        connect_s: goal.connect.into(),
        active_s: 30.0,
        response_s: 600.0,
        deadline_s: None,
    };
    conclude(
        &follow(
            &mut session,
            &timeouts,
            Command::Formation(FormationCommand::Cancel { goal_id }),
        )?
        .0,
    )
}

fn conclude(outcome: &Outcome) -> Result<(), Failure> {
    print(format_args!(
        "Result: {} (response: {})\n",
        outcome.text, outcome.response
    ));
    if outcome.response > 0 {
        Ok(())
    } else {
        Err(Failure::Status(1))
    }
}

/// In the words of NASA's tool.
fn conclude_docking(Outcome { response, text, .. }: &Outcome) -> Result<(), Failure> {
    let is_cut_short = [
        DockResponse::Preempted as i32,
        DockResponse::Cancelled as i32,
    ]
    .contains(response);
    let word = if is_cut_short {
        "PREEMPT"
    } else if *response > 0 {
        "SUCCESS"
    } else {
        "ABORTED"
    };
    print(format_args!("Result: [{word}] {text} (Code {response})\n"));
    if word == "SUCCESS" {
        Ok(())
    } else {
        Err(Failure::Status(1))
    }
}

fn follow(
    session: &mut Session,
    timeouts: &Timeouts,
    cancel: Command,
) -> Result<(Outcome, Vec<Vec<Row>>), Failure> {
    let (line, mut log) = (
        lodestone_console::status_line(),
        Every::new(Duration::from_secs(1)),
    );
    let mut show = |text: String| match line.is_hidden() {
        false => line.set_message(text),
        true if log.is_due() => tracing::info!("{text}"),
        true => {}
    };
    let (began, mut heard, mut cancelled_at) = (Instant::now(), Instant::now(), None);
    let mut dock_state = None::<DockState>;
    loop {
        for event in session.spin()? {
            heard = Instant::now();
            match event {
                Event::Verdict(_, verdict) => verdict.map_err(Failure::BadInput)?,
                Event::Goal(GoalNews::Over(outcome, flown)) => return Ok((outcome, flown)),
                Event::Goal(GoalNews::UnderWay(progress)) => show(describe(&progress)),
                Event::Goal(GoalNews::DockUnderWay(state, progress)) => {
                    let was = dock_state.replace(state);
                    if was != Some(state) {
                        tracing::info!(
                            "FSM: {} -> {}",
                            was.map_or("GOAL".into(), DockState::name),
                            state.name()
                        );
                    }
                    show(format!("{} [{}]", describe(&progress), state.name()))
                }
                Event::Goal(GoalNews::ArmUnderWay(state, [pan, tilt, gripper])) => show(format!(
                    "PAN: {pan:.1} deg TILT: {tilt:.1} deg GRIPPER: {gripper:.1} % [{}]",
                    state.name()
                )),
                Event::Goal(GoalNews::FormationUnderWay(own)) => show(format!(
                    "POS: {:.2} mm ATT: {:.2} deg COILS: {:.0}% WHEELS: {:.0}% [{:.0} s left]",
                    own.position_error_m * 1e3,
                    own.attitude_error_rad.to_degrees(),
                    own.use_of_coils.min(9.99) * 100.0,
                    own.use_of_wheels * 100.0,
                    own.remaining_s,
                )),
                _ => {}
            }
        }
        let (request, is_paused) = (&session.link.request, session.link.paused.is_some());
        if request.watch.is_none() && request.commands.is_empty() {
            return Ok((
                Outcome {
                    goal_id: String::new(),
                    response: 1,
                    text: "Done".into(),
                },
                Vec::new(),
            ));
        }
        // A pause is nobody's delay, but the deadline is the user's own.
        heard = if is_paused { Instant::now() } else { heard };
        let silence = if request.commands.is_empty() {
            ("-response", timeouts.response_s)
        } else {
            ("-active", timeouts.active_s)
        };
        let limits = [
            (silence.0, heard, Some(silence.1)),
            ("-deadline", began, timeouts.deadline_s),
        ];
        let passed = limits.iter().find(|(_, since, seconds)| {
            seconds.is_some_and(|seconds| since.elapsed().as_secs_f64() > seconds)
        });
        if cancelled_at.is_none() && (passed.is_some() || session.is_interrupted()) {
            passed.inspect(|limit| tracing::warn!("the time that {} allows has passed", limit.0));
            session.link.submit(cancel.clone());
            cancelled_at = Some(Instant::now());
        }
        if cancelled_at.is_some_and(|since| since.elapsed() > CANCEL_WAIT) {
            return Err(Failure::run("the simulation did not confirm the cancel"));
        }
    }
}

fn describe(
    Progress {
        error,
        activity,
        completed,
        ..
    }: &Progress,
) -> String {
    format!(
        "POS: {:.2} mm ATT: {:.2} deg VEL: {:.2} mm/s OMEGA: {:.2} deg/s [{}] {:.0}%",
        error.position_m * 1e3,
        error.attitude_rad.to_degrees(),
        error.velocity_m_s * 1e3,
        error.omega_rad_s.to_degrees(),
        activity.name(),
        completed * 100.0,
    )
}
