//! The topics of `emff`, `contact` and `mobility`.

use super::convert::{
    body_frame, header, point, pose, stamp, stamped_pose, stamped_twist, stamped_wrench, twist, vector,
};
use super::{
    COIL_CURRENT_TOPIC, COIL_WRENCH_TOPIC, CONTACT_POINTS_TOPIC, CONTACT_WRENCH_TOPIC, CONTACTS_TOPIC, Out,
    PROGRESS_TOPIC, Sink, WORLD_FRAME, markers,
};
use crate::{Answer, EmffAnswer, MobilityAnswer, Tick};
use lodestone_flight::{Outcome, Progress};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::{PoseWithCovariance, TwistWithCovariance};
use lodestone_messages::lodestone_msgs as msg;
use lodestone_messages::nav_msgs::Odometry;
use lodestone_messages::std_msgs::Float64MultiArray;
use lodestone_model::{Body, World};
use lodestone_physics::step::{Touch, TouchPoint};
use lodestone_physics::{BodyState, Wrench};

/// The topics of whichever participant gave `answer`.
pub fn write_answer(sink: &mut impl Sink, world: &World, tick: &Tick, answer: &Answer) {
    let (mut out, now) = (Out::new(sink, world), stamp(world, tick.index));
    match answer {
        Answer::Emff(answer) => emff(&mut out, tick, answer, &now),
        Answer::Contact(_) => contact(&mut out, tick, &now),
        Answer::Mobility(answer) => mobility(&mut out, tick, answer, &now),
    }
}

fn emff(out: &mut Out<impl Sink>, tick: &Tick, answer: &EmffAnswer, now: &Time) {
    let world = out.world;
    for (index, currents) in answer.currents_a.iter().enumerate().filter(|(_, currents)| !currents.is_empty()) {
        out.one((COIL_WRENCH_TOPIC, Some(index)), || stamped_wrench(now, coil_load(world, tick, answer, index)));
        out.one((COIL_CURRENT_TOPIC, Some(index)), || Float64MultiArray {
            data: currents.clone(),
            ..Default::default()
        });
    }
}

/// In world axes, about the root link's centre of mass.
pub(super) fn coil_load(world: &World, tick: &Tick, answer: &EmffAnswer, body: usize) -> Wrench {
    let mechanism = &world.bodies[body].mechanism;
    let links = mechanism.link_states(&tick.states[body]);
    let com = |link: usize| links[link].point(mechanism.links[link].mass.com_m).0;
    let own = answer.loads.iter().filter(|load| load.0 == body);
    own.fold(Wrench::default(), |sum, (_, link, load)| sum + load.shifted(com(0) - com(link.0)))
}

fn contact(out: &mut Out<impl Sink>, tick: &Tick, now: &Time) {
    let bodies = &out.world.bodies;
    let contact = |touch: &Touch| msg::Contact {
        bodies: touch.bodies.map(|body| bodies[body].name.clone()),
        peak_force_n: touch.peak_force_n,
        max_penetration_m: touch.max_penetration_m,
        time_in_contact_s: touch.time_in_contact_s,
    };
    out.one((CONTACTS_TOPIC, None), || msg::Contacts {
        header: header(now, WORLD_FRAME),
        contacts: tick.contacts.touches.iter().map(contact).collect(),
    });
    let contact_point = |touch: &TouchPoint| msg::ContactPoint {
        bodies: touch.bodies.map(|body| bodies[body].name.clone()),
        position: point(touch.position),
        force: vector(touch.force),
    };
    let points = &tick.contacts.points;
    out.each((CONTACT_POINTS_TOPIC, None), false, || {
        (!points.is_empty()).then(|| msg::ContactPoints {
            header: header(now, WORLD_FRAME),
            points: points.iter().map(contact_point).collect(),
        })
    });
    out.each(("/markers/contacts", None), false, || (!points.is_empty()).then(|| markers::contacts(tick, now)));
    for index in 0..bodies.len() {
        out.one((CONTACT_WRENCH_TOPIC, Some(index)), || stamped_wrench(now, tick.contacts.mean_load(index)));
    }
}

fn mobility(out: &mut Out<impl Sink>, tick: &Tick, answer: &MobilityAnswer, now: &Time) {
    let (index, body) = (Some(answer.body), &out.world.bodies[answer.body]);
    // There is no filter, so the estimate is the truth.
    let estimate = &tick.states[answer.body];
    out.one(("loc/pose", index), || stamped_pose(now, estimate));
    out.one(("loc/twist", index), || stamped_twist(now, estimate));
    out.one(("odom", index), || odometry(body, estimate, now));
    out.one((PROGRESS_TOPIC, index), || motion_progress(&answer.progress, now));
    out.each(("mob/result", index), true, || answer.outcomes.iter().map(|outcome| motion_result(outcome, now)));
}

fn odometry(body: &Body, state: &BodyState, now: &Time) -> Odometry {
    let velocity_body = state.pose.rotation.inverse_transform_vector(&state.velocity_world);
    Odometry {
        header: header(now, WORLD_FRAME),
        child_frame_id: body_frame(body),
        pose: PoseWithCovariance { pose: pose(&state.pose), ..Default::default() },
        twist: TwistWithCovariance { twist: twist(velocity_body, state.body_rate()), ..Default::default() },
    }
}

pub fn motion_progress(progress: &Progress, now: &Time) -> msg::MotionProgress {
    let Progress { setpoint, error, activity, .. } = progress;
    msg::MotionProgress {
        header: header(now, WORLD_FRAME),
        goal_id: progress.goal_id.clone().unwrap_or_default(),
        flight_mode: progress.mode.clone(),
        state: msg::MotionState { header: header(now, ""), state: *activity as i8, fsm_state: activity.name().into() },
        progress: msg::ControlFeedback {
            index: progress.waypoint as u32,
            setpoint: msg::ControlState {
                when: now.clone(),
                pose: pose(&setpoint.pose),
                twist: twist(setpoint.velocity, setpoint.omega),
                accel: twist(setpoint.accel, setpoint.alpha),
            },
            error_position: error.position_m,
            error_attitude: error.attitude_rad,
            error_velocity: error.velocity_m_s,
            error_omega: error.omega_rad_s,
        },
        perc_complete: 100.0 * progress.completed,
        secs_remaining: progress.remaining_s,
    }
}

fn motion_result(outcome: &Outcome, now: &Time) -> msg::MotionResult {
    msg::MotionResult {
        header: header(now, ""),
        goal_id: outcome.goal_id.clone(),
        response: outcome.response as i32,
        fsm_result: outcome.text.clone(),
    }
}
