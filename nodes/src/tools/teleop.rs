//! Sends one goal, and follows it to its end.

use super::session::Session;
use crate::lockstep::Event;
use crate::lockstep::wire::GoalNews;
use crate::ros::{self, Every};
use lodestone_console::Failure;
use lodestone_flight::{Outcome, Progress};
use lodestone_model::{Command, TELEOP_HELP, Teleop};
use std::time::{Duration, Instant};

/// A robot whose launch file has only just been started is not there yet.
const SPAWN_GRACE: Duration = Duration::from_secs(3);
const CANCEL_WAIT: Duration = Duration::from_secs(2);

pub fn main() -> Result<(), Failure> {
    let words = &ros::own_arguments()[1..];
    if Teleop::asks_for_help(words) {
        lodestone_console::print(format_args!("{TELEOP_HELP}\n"));
        return Ok(());
    }
    let teleop = Teleop::parse(words).map_err(Failure::BadInput)?;
    let (mut session, mut world) = Session::connect(Duration::from_secs_f64(teleop.connect_s))?;
    let connected = Instant::now();
    while teleop.lacks_robot(&world) && connected.elapsed() < SPAWN_GRACE && !session.is_interrupted() {
        session.spin()?;
        world = session.link.world.clone().unwrap_or(world);
    }
    let goal_id = format!("teleop.{:08x}", session.link.request.sender as u32);
    let (robot, command) = teleop.command(&world, goal_id.clone()).map_err(Failure::BadInput)?;
    session.link.request.watch = Some((robot.clone(), goal_id.clone()));
    session.link.submit(command);

    let outcome = follow(&mut session, Command::Cancel { body: robot, goal_id })?;
    lodestone_console::print(format_args!("Result: {} (response: {})\n", outcome.text, outcome.response as i32));
    if outcome.response as i32 > 0 { Ok(()) } else { Err(Failure::Status(1)) }
}

fn follow(session: &mut Session, cancel: Command) -> Result<Outcome, Failure> {
    let (line, mut log) = (lodestone_console::status_line(), Every::new(Duration::from_secs(1)));
    let mut cancelled_at = None;
    loop {
        for event in session.spin()? {
            match event {
                Event::Verdict(_, verdict) => verdict.map_err(Failure::BadInput)?,
                Event::Goal(GoalNews::Over(outcome)) => return Ok(outcome),
                Event::Goal(GoalNews::UnderWay(progress)) if !line.is_hidden() => line.set_message(describe(&progress)),
                Event::Goal(GoalNews::UnderWay(progress)) if log.is_due() => tracing::info!("{}", describe(&progress)),
                _ => {}
            }
        }
        if session.is_interrupted() {
            let since = cancelled_at.get_or_insert_with(|| {
                session.link.submit(cancel.clone());
                Instant::now()
            });
            if since.elapsed() > CANCEL_WAIT {
                return Err(Failure::run("interrupted, and the simulation did not confirm the cancel"));
            }
        }
    }
}

fn describe(Progress { error, activity, completed, .. }: &Progress) -> String {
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
