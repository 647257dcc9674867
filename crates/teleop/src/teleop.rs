//! The flags of `teleop`.

use super::{Flags, Orders};
use lodestone_files::{Equipment, Plan, ReadFiles};
use lodestone_flight::{
    Action, Attitude, Goal, MoveOptions, Navigation, Planner, Vehicle, Waypoint,
};
use lodestone_input::{Source, degrees_warning, looks_like_degrees, unknown};
use lodestone_model::{Archive, Command, MobilityCommand, Upkeep, check};
use lodestone_physics::{Quat, Vec3};
use std::path::{Path, PathBuf};

pub const TELEOP_HELP: &str = r#"Move, stop or idle a robot in a running simulation

Usage: teleop [-ns ROBOT] (-move | -exec FILE | -stop | -idle | -prep) [FLAGS]

  -move               Fly to -pos, -att or both
  -exec FILE          Fly a plan in NASA's .fplan format
  -stop               Come to rest and hold that pose
  -idle               Shut the nozzles and drift
  -prep               Bring the impellers to the flight mode's speed
  -ns ROBOT           Which robot; not needed if there is only one
  -pos "x [y [z]]"    World position in metres; what is left out stays as it is
  -att "yaw"          Heading about world z in radians; tilt is kept
  -att "angle x y z"  Attitude, as an angle in radians and its axis
  -mode MODE          quiet, nominal, difficult, precision or off [default: a plan's own, or nominal]

How to fly:
  -planner NAME       trapezoidal flies straight; grid, or qp, goes round keep-outs and robots
  -ff                 Face forward: turn, fly, and turn again
  -vel, -accel, -omega, -alpha X
                      Limits below the mode's, in SI units; a negative one is the mode's
  -tolerance_pos M    How near is already there
  -replan             Go round an obstacle, and do not just stop
  -novalidate         Do not check limits and zones
  -nocollision        Do not look out for obstacles
  -nobootstrap        Do not fly to a segment's start
  -noimmediate        Keep a segment's time stamps; with -wait S, start S seconds later
  -rec FILE           Save what was flown as a plan, with -rate HZ setpoints a second [1]

Navigation, at most one, and done first:
  -loc no|ml|ar|hr    Fly without pose fixes, or with them
  -bias               Estimate the IMU's biases afresh
  -reset              Reset the filter

  -connect, -active, -response, -deadline SECONDS
                      How long to wait for the simulation [30], for it to take the goal [30], between its
                      reports [30], and for the whole goal [no limit]

Exit status: 0 done, 1 the goal failed, 2 bad input. Ctrl-C cancels the goal.

Examples:
  teleop -ns honey -move -pos "3 0 5"
  teleop -ns bumble -move -att "-1.5 0 0 1""#;

pub const SWITCHES: &[&str] = &[
    "-move",
    "-stop",
    "-idle",
    "-prep",
    "-bias",
    "-reset",
    "-ff",
    "-novalidate",
    "-nocollision",
    "-nobootstrap",
    "-noimmediate",
    "-replan",
];
pub const VALUED: &[&str] = &[
    "-exec",
    "-loc",
    "-pos",
    "-att",
    "-mode",
    "-planner",
    "-vel",
    "-accel",
    "-omega",
    "-alpha",
    "-rate",
    "-tolerance_pos",
    "-wait",
    "-rec",
];

#[derive(Debug)]
pub struct Teleop {
    upkeep: Option<Upkeep>,
    notice: Option<String>,
    /// The angle of `-att`, as it was given.
    angle_rad: Option<f64>,
    mode: Option<String>,
    /// With neither of these two, there is only the upkeep.
    action: Option<Action>,
    plan: Option<PathBuf>,
    planner: Option<Planner>,
    /// Of `-vel`, `-accel`, `-omega`, `-alpha`, `-rate`, `-tolerance_pos` and `-wait`.
    numbers: [Option<f64>; 7],
    /// Whether `-ff`, `-replan`, `-novalidate`, `-nocollision`, `-nobootstrap` and `-noimmediate` are given.
    switches: [bool; 6],
}

impl Teleop {
    pub fn parse(flags: &Flags) -> Result<Self, String> {
        let (position, attitude) = (flags.numbers("-pos")?, flags.numbers("-att")?);
        let (has_target, (upkeep, notice)) =
            (position.is_some() || attitude.is_some(), upkeep(flags)?);
        let angle_rad = attitude
            .as_ref()
            .and_then(|numbers| numbers.first().copied());
        let chosen = flags.at_most_one_of(&["-move", "-stop", "-idle", "-prep", "-exec"])?;
        let action = match chosen {
            Some("-move") if has_target => Some(Action::Move(vec![waypoint(position, attitude)?])),
            Some("-move") => return Err("-move needs -pos or -att".into()),
            _ if has_target => return Err("-pos and -att need -move".into()),
            Some("-exec") => flags
                .text("-exec")
                .map(|_| None)
                .ok_or("-exec needs a file")?,
            Some("-stop") => Some(Action::Stop),
            Some("-idle") => Some(Action::Idle),
            Some(_) => Some(Action::Prep),
            None if flags.has("-mode") => Some(Action::Prep),
            None if upkeep.is_some() => None,
            None => return Err("give one of -move, -exec, -stop, -idle or -prep".into()),
        };
        let mut numbers = [None; 7];
        for (number, flag) in numbers.iter_mut().zip([
            "-vel",
            "-accel",
            "-omega",
            "-alpha",
            "-rate",
            "-tolerance_pos",
            "-wait",
        ]) {
            *number = flags.number(flag)?;
        }
        let wait_s = check::time("", flags.number("-wait")?.unwrap_or(0.0))
            .map_err(|fault| format!("-wait {}", fault.cause))?;
        if wait_s > 0.0 && !flags.has("-noimmediate") {
            return Err("-wait needs -noimmediate".into());
        } else if flags.has("-rec") && !matches!(chosen, Some("-move" | "-exec")) {
            return Err("-rec needs -move or -exec".into());
        }
        let planner = flags.text("-planner").map(|name| {
            serde_json::from_value(name.into())
                .map_err(|_| unknown("planner", name, ["trapezoidal", "grid", "qp"]))
        });
        Ok(Self {
            upkeep,
            notice,
            angle_rad,
            mode: flags.text("-mode").map(Into::into),
            action,
            plan: flags.text("-exec").map(Into::into),
            planner: planner.transpose()?,
            numbers,
            switches: [
                "-ff",
                "-replan",
                "-novalidate",
                "-nocollision",
                "-nobootstrap",
                "-noimmediate",
            ]
            .map(|flag| flags.has(flag)),
        })
    }

    pub fn add_to(
        &self,
        orders: &mut Orders,
        (vehicle, has_dock): (&Vehicle, bool),
        goal_id: &str,
        folder: &Path,
        archive: &mut Archive,
    ) -> Result<(), String> {
        let body = orders.robot.clone();
        if self.upkeep.is_some() && vehicle.navigation == Navigation::Truth {
            orders.notices.push(format!(
                "-loc, -bias and -reset have no meaning for {body}, which has `navigation: truth`"
            ));
        } else {
            orders.notices.extend(self.notice.clone());
        }
        if let Some(angle_rad) = self.angle_rad.filter(|angle| looks_like_degrees(*angle)) {
            orders.notices.push(degrees_warning(
                &format!("{body}: the angle of -att"),
                angle_rad,
            ));
        }
        orders.commands.extend(
            self.upkeep
                .map(|upkeep| Command::mobility(body.clone(), MobilityCommand::Upkeep(upkeep))),
        );

        let (mut action, mut mode, mut options) =
            (self.action.clone(), self.mode.clone(), vehicle.params.moves);
        if let Some(source) = self
            .plan
            .as_ref()
            .map(|path| Source::Disk(folder.join(path)))
        {
            let has_filter = vehicle.navigation == Navigation::Filter;
            let equipment = Equipment {
                has_dock,
                has_arm: vehicle.arm.is_some(),
                has_filter,
            };
            let plan = archive
                .text(&source)
                .and_then(|text| Plan::read(&source, &text, equipment))
                .map_err(|error| error.to_string())?;
            let other_mass_kg = plan
                .mass_kg
                .filter(|mass_kg| (mass_kg / vehicle.mass.mass_kg - 1.0).abs() > 0.01);
            let notice = |mass_kg| {
                format!(
                    "{source} was made for {mass_kg} kg; {body} keeps its own {:.3} kg",
                    vehicle.mass.mass_kg
                )
            };
            orders
                .notices
                .extend(plan.notices.into_iter().chain(other_mass_kg.map(notice)));
            (action, mode) = (Some(Action::Exec(plan.steps)), mode.or(plan.mode));
            let hard = vehicle
                .params
                .mode(mode.as_ref().unwrap_or(&vehicle.params.default_mode))?
                .limits();
            let soft = [
                &mut options.velocity_m_s,
                &mut options.accel_m_s2,
                &mut options.omega_rad_s,
                &mut options.alpha_rad_s2,
            ];
            for ((soft, hard), planned) in soft.into_iter().zip(hard).zip(plan.limits) {
                *soft = planned
                    .filter(|planned| *planned > 0.0 && *planned < hard)
                    .unwrap_or(*soft);
            }
            let notice = "-vel, -accel, -omega and -alpha slow only the way to a plan's rows, and not the rows";
            orders.notices.extend(
                self.numbers[..4]
                    .iter()
                    .any(Option::is_some)
                    .then(|| notice.into()),
            );
        }
        let Some(action) = action else { return Ok(()) };
        let flies = !matches!(action, Action::Stop | Action::Idle);
        let mode = mode.or_else(|| flies.then(|| vehicle.params.default_mode.clone()));
        mode.iter()
            .try_for_each(|mode| vehicle.params.mode(mode).map(drop))?;
        let options = Some(self.options(options));
        orders.commands.push(Command::mobility(
            body,
            MobilityCommand::Goal(Goal {
                id: goal_id.into(),
                mode,
                action,
                options,
            }),
        ));
        Ok(())
    }

    /// The flags, laid over the robot's parameters.
    fn options(&self, own: MoveOptions) -> MoveOptions {
        let [velocity, accel, omega, alpha, rate, tolerance, wait] = self.numbers;
        let [
            face_forward,
            replan,
            no_validate,
            no_collision,
            no_bootstrap,
            no_immediate,
        ] = self.switches;
        MoveOptions {
            planner: self.planner.unwrap_or(own.planner),
            face_forward: own.face_forward || face_forward,
            velocity_m_s: velocity.unwrap_or(own.velocity_m_s),
            accel_m_s2: accel.unwrap_or(own.accel_m_s2),
            omega_rad_s: omega.unwrap_or(own.omega_rad_s),
            alpha_rad_s2: alpha.unwrap_or(own.alpha_rad_s2),
            rate_hz: rate.unwrap_or(own.rate_hz),
            already_there_m: tolerance.unwrap_or(own.already_there_m),
            validate: own.validate && !no_validate,
            check_collisions: own.check_collisions && !no_collision,
            replan: own.replan || replan,
            bootstrap: own.bootstrap && !no_bootstrap,
            immediate: own.immediate && !no_immediate,
            wait_s: wait.unwrap_or(own.wait_s),
        }
    }
}

/// With a notice, if it means less here than on the robot.
fn upkeep(flags: &Flags) -> Result<(Option<Upkeep>, Option<String>), String> {
    Ok(
        match (
            flags.at_most_one_of(&["-loc", "-bias", "-reset"])?,
            flags.text("-loc"),
        ) {
            (Some("-bias"), _) => (Some(Upkeep::EstimateBias), None),
            (Some("-reset"), _) => (Some(Upkeep::ResetFilter), None),
            (_, None) => (None, None),
            (_, Some(name @ ("no" | "ml"))) => (Some(Upkeep::UseFixes(name == "ml")), None),
            (_, Some(name @ ("ar" | "hr"))) => (
                Some(Upkeep::UseFixes(true)),
                Some(format!(
                    "-loc {name} has no meaning of its own here: there is one kind of pose fix"
                )),
            ),
            (_, Some(name)) => return Err(unknown("localisation", name, ["no", "ml", "ar", "hr"])),
        },
    )
}

fn waypoint(position: Option<Vec<f64>>, attitude: Option<Vec<f64>>) -> Result<Waypoint, String> {
    if let Some(position) = position
        .as_ref()
        .filter(|position| !(1..=3).contains(&position.len()))
    {
        return Err(format!(
            "-pos takes \"x [y [z]]\", got {} numbers",
            position.len()
        ));
    }
    let mut position_m = [None; 3];
    for (place, value) in position_m.iter_mut().zip(position.unwrap_or_default()) {
        *place = Some(Waypoint::check_coordinate(value).map_err(|cause| format!("-pos: {cause}"))?);
    }
    let attitude = match attitude.as_deref() {
        None => Attitude::Keep,
        Some(&[yaw]) => Attitude::Heading(yaw % std::f64::consts::TAU),
        Some(&[0.0, _, _, _]) => Attitude::Absolute(Quat::identity()),
        Some(&[angle, x, y, z]) => {
            let axis = check::direction("", Vec3::new(x, y, z))
                .map_err(|fault| format!("-att: the axis {}", fault.cause))?;
            Attitude::Absolute(Quat::new(axis * (angle % std::f64::consts::TAU)))
        }
        Some(other) => {
            return Err(format!(
                "-att takes \"yaw\" or \"angle x y z\", got {} numbers",
                other.len()
            ));
        }
    };
    Ok(Waypoint {
        position_m,
        attitude,
    })
}
