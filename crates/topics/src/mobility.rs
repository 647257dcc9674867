//! The topics of `mobility`.

use super::convert::{
    body_frame, header, inertia, pose, stamped_pose, stamped_twist, twist, vector, wrench,
};
use super::{Kind, Out, PROGRESS_TOPIC, Sink, WORLD_FRAME};
use lodestone_flight::{
    Activity, ArmState, Demand, DockReport, DockState, Estimate, Outcome, Progress, Setpoint,
    Vehicle,
};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::{InertiaStamped, PoseWithCovariance, TwistWithCovariance};
use lodestone_messages::lodestone_msgs as msg;
use lodestone_messages::nav_msgs::Odometry;
use lodestone_model::Body;
use lodestone_physics::fans::FanCommand;
use lodestone_physics::{LinkState, Pose, Vec3};
use lodestone_sim::{MobilityAnswer, Tick};

// Guests may publish on these two as well. The frame tells ours from theirs.
pub const FAM_COMMAND_TOPIC: &str = "gnc/ctl/command";
pub const PMC_COMMAND_TOPIC: &str = "hw/pmc/command";
pub const OWN_COMMAND_FRAME: &str = "lodestone";
/// Of a `PmcGoal`'s motor speed.
pub const COUNTS_PER_RAD_S: f64 = 0.792095;

pub(super) fn write(out: &mut Out<impl Sink>, tick: &Tick, answer: &MobilityAnswer, now: &Time) {
    let (
        world,
        index,
        MobilityAnswer {
            decision,
            estimate,
            arm,
            previous_activity,
            previous_arm_state,
            ..
        },
    ) = (out.world, Some(answer.body), answer);
    let (body, progress) = (&world.bodies[answer.body], &decision.progress);
    let Some(vehicle) = &body.vehicle else { return };
    out.one(("loc/pose", index), || stamped_pose(now, &estimate.root));
    out.one(("loc/twist", index), || stamped_twist(now, &estimate.root));
    out.one(("odom", index), || odometry(body, estimate, now));
    out.one(("gnc/ekf", index), || ekf_state(body, estimate, now));
    out.one(("gnc/ctl/traj", index), || {
        control_state(&progress.setpoint, now)
    });
    out.each((FAM_COMMAND_TOPIC, index), Kind::Samples, || {
        decision
            .demand
            .map(|demand| fam_command(&demand, progress, now))
    });
    out.one((PMC_COMMAND_TOPIC, index), || {
        pmc_command(vehicle, &decision.fans, now)
    });
    out.one((PROGRESS_TOPIC, index), || motion_progress(progress, now));
    out.each(("mob/result", index), Kind::Latched, || {
        decision.outcomes.iter().map(|outcome| result(outcome, now))
    });

    let was = *previous_activity;
    out.each(("mob/state", index), Kind::Latched, || {
        (was != Some(progress.activity)).then(|| motion_state(was, progress.activity, now))
    });
    out.each(("mob/flight_mode", index), Kind::Latched, || {
        (answer.mode_has_changed || tick.revised).then(|| flight_mode(vehicle, &progress.mode, now))
    });
    out.each(("mob/inertia", index), Kind::Latched, || {
        let is_due =
            previous_activity.is_none() || tick.revised || world.is_due(tick.index, 1_000_000_000);
        is_due.then(|| InertiaStamped {
            header: header(now, body_frame(body)),
            inertia: inertia(&answer.mass),
        })
    });
    if !body.mechanism.fittings.ports.is_empty() {
        let dock = &answer.dock;
        out.each(("beh/dock/state", index), Kind::Latched, || {
            (dock.was != Some(dock.state)).then(|| dock_state(dock, now))
        });
        out.each(("beh/dock/result", index), Kind::Latched, || {
            dock.outcomes.iter().map(|outcome| result(outcome, now))
        });
    }
    if let Some(arm) = arm {
        let was = *previous_arm_state;
        out.each(("beh/arm/state", index), Kind::Latched, || {
            (was != Some(arm.state)).then(|| arm_state(was, arm.state, now))
        });
        out.each(("beh/arm/result", index), Kind::Latched, || {
            arm.outcomes.iter().map(|outcome| result(outcome, now))
        });
    }
}

fn in_body_axes(root: &LinkState, world: Vec3) -> Vec3 {
    root.pose.rotation.inverse_transform_vector(&world)
}

/// Its covariances are the filter's variances. Those of attitude and velocity are near enough the same on any axes.
fn odometry(
    body: &Body,
    Estimate {
        root, variances, ..
    }: &Estimate,
    now: &Time,
) -> Odometry {
    let diagonal = |parts: [&[f64]; 2]| {
        std::array::from_fn(|entry| {
            if entry % 7 == 0 {
                parts[entry / 21][entry / 7 % 3]
            } else {
                0.0
            }
        })
    };
    Odometry {
        header: header(now, WORLD_FRAME),
        child_frame_id: body_frame(body),
        pose: PoseWithCovariance {
            pose: pose(&root.pose),
            covariance: diagonal([&variances[12..], variances]),
        },
        twist: TwistWithCovariance {
            twist: twist(
                in_body_axes(root, root.velocity),
                in_body_axes(root, root.omega),
            ),
            covariance: diagonal([&variances[6..], &variances[3..]]),
        },
    }
}

fn ekf_state(body: &Body, estimate: &Estimate, now: &Time) -> msg::EkfState {
    msg::EkfState {
        header: header(now, WORLD_FRAME),
        child_frame_id: body_frame(body),
        pose: pose(&estimate.root.pose),
        velocity: vector(estimate.root.velocity),
        omega: vector(in_body_axes(&estimate.root, estimate.root.omega)),
        gyro_bias: vector(estimate.bias.omega),
        accel: vector(estimate.accel),
        accel_bias: vector(estimate.bias.specific_force),
        cov_diag: estimate.variances.map(|variance| variance as f32),
        confidence: estimate.confidence as u8,
        ml_count: estimate.took_a_fix.into(),
        hr_global_pose: pose(&Pose::identity()),
        estimating_bias: estimate.is_estimating_bias,
        ..Default::default()
    }
}

pub fn control_state(setpoint: &Setpoint, when: &Time) -> msg::ControlState {
    let (twist, accel) = (
        twist(setpoint.velocity, setpoint.omega),
        twist(setpoint.accel, setpoint.alpha),
    );
    msg::ControlState {
        when: when.clone(),
        pose: pose(&setpoint.pose),
        twist,
        accel,
    }
}

fn fam_command(demand: &Demand, progress: &Progress, now: &Time) -> msg::FamCommand {
    let control_mode = match progress.activity {
        Activity::Idle => 0,
        Activity::Stopping => 1,
        Activity::Controlling | Activity::Bootstrapping => 2,
        _ => 3,
    };
    msg::FamCommand {
        header: header(now, OWN_COMMAND_FRAME),
        wrench: wrench(demand.wrench),
        accel: vector(demand.accel),
        alpha: vector(demand.alpha),
        status: control_mode,
        position_error: vector(demand.position_error),
        position_error_integrated: vector(demand.position_integral),
        attitude_error: vector(demand.attitude_error),
        attitude_error_integrated: vector(demand.attitude_integral),
        attitude_error_mag: progress.error.attitude_rad as f32,
        control_mode,
    }
}

fn pmc_command(vehicle: &Vehicle, command: &FanCommand, now: &Time) -> msg::PmcCommand {
    let modules = vehicle
        .fans
        .modules
        .iter()
        .zip(&command.speeds_rad_s)
        .map(|(module, speed)| (module.nozzles.len(), *speed));
    let mut flaps = command.flaps.iter().copied();
    let goal = |(count, speed_rad_s): (usize, f64)| msg::PmcGoal {
        motor_speed: (speed_rad_s * COUNTS_PER_RAD_S).round() as u8,
        nozzle_positions: flaps.by_ref().take(count).collect(),
    };
    let thrusters = Some((vehicle.thrusters.len(), 0.0)).filter(|own| own.0 > 0);
    msg::PmcCommand {
        header: header(now, OWN_COMMAND_FRAME),
        goals: modules.chain(thrusters).map(goal).collect(),
    }
}

pub fn motion_progress(progress: &Progress, now: &Time) -> msg::MotionProgress {
    let Progress {
        setpoint,
        error,
        activity,
        ..
    } = progress;
    msg::MotionProgress {
        header: header(now, WORLD_FRAME),
        goal_id: progress.goal_id.clone().unwrap_or_default(),
        flight_mode: progress.mode.clone(),
        state: msg::MotionPhase {
            header: header(now, ""),
            state: *activity as i8,
            fsm_state: activity.name(),
        },
        progress: msg::ControlFeedback {
            index: progress.waypoint as u32,
            setpoint: control_state(setpoint, now),
            error_position: error.position_m,
            error_attitude: error.attitude_rad,
            error_velocity: error.velocity_m_s,
            error_omega: error.omega_rad_s,
        },
        perc_complete: 100.0 * progress.completed,
        secs_remaining: progress.remaining_s,
    }
}

/// Empty if nothing has changed.
fn event(was: Option<String>, is: &str) -> String {
    Some(was.unwrap_or("INITIALIZING".into()))
        .filter(|was| was != is)
        .map_or(String::new(), |was| format!("{was} -> {is}"))
}

pub fn motion_state(was: Option<Activity>, is: Activity, now: &Time) -> msg::MotionState {
    msg::MotionState {
        header: header(now, ""),
        state: is as i8,
        fsm_event: event(was.map(Activity::name), &is.name()),
        fsm_state: is.name(),
    }
}

pub fn dock_state(DockReport { state, was, .. }: &DockReport, now: &Time) -> msg::DockState {
    msg::DockState {
        header: header(now, ""),
        state: *state as i8,
        fsm_event: event(was.map(DockState::name), &state.name()),
        fsm_state: state.name(),
    }
}

pub fn arm_state(was: Option<ArmState>, is: ArmState, now: &Time) -> msg::ArmState {
    msg::ArmState {
        header: header(now, ""),
        state: is as i8,
        fsm_event: event(was.map(ArmState::name), &is.name()),
        fsm_state: is.name(),
    }
}

pub fn flight_mode(vehicle: &Vehicle, name: &str, now: &Time) -> msg::FlightMode {
    let (gains, planning) = (&vehicle.params.gains, &vehicle.params.planner);
    let Ok(mode) = vehicle.params.mode(name) else {
        return msg::FlightMode::default();
    };
    let on_each_axis = |gain: f64| vector(Vec3::repeat(gain));
    msg::FlightMode {
        header: header(now, ""),
        name: name.into(),
        control_enabled: mode.gear > 0,
        tolerance_pos_endpoint: planning.endpoint_tolerance_m as f32,
        tolerance_pos: mode.tolerance_m as f32,
        tolerance_vel: mode.tolerance_m_s as f32,
        tolerance_att: mode.tolerance_rad as f32,
        tolerance_omega: mode.tolerance_rad_s as f32,
        tolerance_time: planning.violation_s as f32,
        att_kp: on_each_axis(gains.att_kp),
        att_ki: on_each_axis(gains.att_ki),
        omega_kd: on_each_axis(gains.omega_kd),
        pos_kp: on_each_axis(gains.pos_kp),
        pos_ki: on_each_axis(gains.pos_ki),
        vel_kd: on_each_axis(gains.vel_kd),
        hard_limit_vel: mode.max_velocity_m_s as f32,
        hard_limit_accel: mode.max_accel_m_s2 as f32,
        hard_limit_omega: mode.max_omega_rad_s as f32,
        hard_limit_alpha: mode.max_alpha_rad_s2 as f32,
        speed: mode.gear,
    }
}

pub(super) fn result(outcome: &Outcome, now: &Time) -> msg::MotionResult {
    msg::MotionResult {
        header: header(now, ""),
        goal_id: outcome.goal_id.clone(),
        response: outcome.response,
        fsm_result: outcome.text.clone(),
    }
}
