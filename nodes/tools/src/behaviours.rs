//! Follows a docking or a perching, and prints its states and its result as NASA's tools do.

use crate::goal::{GoalResult, GoalSession, ProgressLine, check_was_flown};
use crate::teleop::describe_motion;
use lodestone_console::{Failure, print};
use lodestone_flight::{DockAction, DockResponse, PerchAction};
use lodestone_messages::lodestone_msgs::MotionProgress;
use lodestone_ros::Subscription;
use lodestone_topics::PROGRESS_TOPIC;
use r2r::lodestone_msgs::action::{Dock, Perch};
use r2r::{QosProfile, WrappedActionTypeSupport};

/// Docks or undocks a robot.
pub fn dock(session: &mut GoalSession, robot: &str, action: &DockAction) -> Result<(), Failure> {
    let mut goal = Dock::Goal::default();
    match *action {
        DockAction::Dock { berth, from_afar } => {
            goal.command = Dock::Goal::DOCK as u8;
            goal.berth = berth;
            goal.return_dock = from_afar;
        }
        DockAction::Undock => goal.command = Dock::Goal::UNDOCK as u8,
    }
    let state_of = |feedback: Dock::Feedback| feedback.state.fsm_state;
    let result = follow::<Dock::Action>(session, robot, "beh/dock", goal, state_of)?;
    conclude(result.response, &result.fsm_result)
}

/// Perches a robot, or takes it off its handrail.
pub fn perch(session: &mut GoalSession, robot: &str, action: PerchAction) -> Result<(), Failure> {
    let command = match action {
        PerchAction::Perch => Perch::Goal::PERCH as u8,
        PerchAction::Unperch => Perch::Goal::UNPERCH as u8,
    };
    let goal = Perch::Goal { command };
    let state_of = |feedback: Perch::Feedback| feedback.state.fsm_state;
    let result = follow::<Perch::Action>(session, robot, "beh/perch", goal, state_of)?;
    conclude(result.response, &result.fsm_result)
}

/// Sends a goal to the robot's `action`, and shows each state with the tracking errors.
fn follow<A: WrappedActionTypeSupport<Result: GoalResult> + 'static>(
    session: &mut GoalSession,
    robot: &str,
    action: &str,
    goal: A::Goal,
    state_of: impl Fn(A::Feedback) -> String,
) -> Result<A::Result, Failure> {
    // The action's feedback has only the state, so the tracking errors come from a topic.
    let topic = format!("/{robot}/{PROGRESS_TOPIC}");
    let qos = QosProfile::default().best_effort().keep_last(1);
    let mut motions = Subscription::new(&mut session.monitor.node, &topic, qos)?;
    let mut motion = MotionProgress::default();
    let mut last_state = String::from("GOAL");
    let describe = |feedback| {
        let state = state_of(feedback);
        if state != last_state {
            tracing::info!("FSM: {last_state} -> {state}");
            last_state.clone_from(&state);
        }
        while let Some(latest) = motions.take() {
            motion = latest;
        }
        let errors = describe_motion(
            &motion.progress,
            &motion.state.fsm_state,
            motion.perc_complete,
        );
        let text = format!("{errors} [{state}]");
        ProgressLine { text, state }
    };
    let name = format!("/{robot}/{action}");
    session.follow::<A>(&name, &format!("{name}/result"), goal, describe)
}

/// Prints the result in the words of NASA's tools.
fn conclude(response: i32, text: &str) -> Result<(), Failure> {
    check_was_flown(text)?;
    // Perching has the same two codes.
    let cut_short = [DockResponse::Preempted, DockResponse::Cancelled];
    let (word, status) = if cut_short.map(|code| code as i32).contains(&response) {
        ("PREEMPT", Err(Failure::Status(1)))
    } else if response > 0 {
        ("SUCCESS", Ok(()))
    } else {
        ("ABORTED", Err(Failure::Status(1)))
    };
    print(format_args!("Result: [{word}] {text} (Code {response})\n"));
    status
}
