//! The server's side of the ROS 2 action protocol, on plain services and topics.
//!
//! r2r's own server leaves a cancelled goal `CANCELING`, cannot cancel all goals, reads freed memory
//! for an unknown goal's result, and never forgets a goal.

use crate::{Requests, reply, ros_failure, service, take};
use lodestone_console::Failure;
use r2r::action_msgs::msg::{GoalInfo, GoalStatus, GoalStatusArray};
use r2r::action_msgs::srv::CancelGoal;
use r2r::builtin_interfaces::msg::Time;
use r2r::unique_identifier_msgs::msg::UUID;
use r2r::uuid::Uuid;
use r2r::{Node, Publisher, QosProfile, ServiceRequest, WrappedActionTypeSupport};
use std::collections::HashMap;
use std::collections::VecDeque;
use std::time::{Duration, Instant, SystemTime};

/// How long a goal that has ended is on the status topic, and how long its result is kept once it
/// has been fetched. It is the default of ROS's own servers.
const EXPIRY: Duration = Duration::from_secs(10);
/// How long a result is kept that nobody has fetched.
const UNFETCHED_EXPIRY: Duration = Duration::from_secs(900);
/// The most goals that have ended which the status topic lists. Every client decodes the whole list
/// at each change, so a longer one would make each goal cost more than the one before.
const MAX_LISTED: usize = 10;
/// The most results that are kept. The oldest goes first.
const MAX_RESULTS: usize = 10_000;
const SWEEP_PERIOD: Duration = Duration::from_millis(500);

/// How a goal has ended.
#[derive(Clone, Copy)]
pub enum GoalEnd {
    /// It was reached.
    Succeeded,
    /// It was given up, at a client's request.
    Canceled,
    /// It failed, or the server gave it up.
    Aborted,
}

/// A goal that a client has sent, which must be accepted or rejected.
pub struct GoalRequest<A: WrappedActionTypeSupport> {
    /// The id that the client chose.
    pub id: Uuid,
    /// What the client asks for.
    pub goal: A::Goal,
    request: ServiceRequest<A::SendGoal>,
}

struct ActiveGoal<A: WrappedActionTypeSupport> {
    id: Uuid,
    status: GoalStatus,
    /// The requests for its result, which are answered when it ends.
    result_requests: Vec<ServiceRequest<A::GetResult>>,
}

struct EndedGoal<A: WrappedActionTypeSupport> {
    status: i8,
    result: A::Result,
    ended_at: Instant,
    expires_at: Instant,
}

/// The services and topics of one action, with the goals that its clients know of.
pub struct ActionEndpoints<A: WrappedActionTypeSupport + 'static> {
    goal_requests: Requests<A::SendGoal>,
    cancel_requests: Requests<CancelGoal::Service>,
    result_requests: Requests<A::GetResult>,
    feedback: Publisher<A::FeedbackMessage>,
    status: Publisher<GoalStatusArray>,
    active: Vec<ActiveGoal<A>>,
    ended: HashMap<Uuid, EndedGoal<A>>,
    /// The goals that have ended and are still on the status topic, each with the time of its end.
    listed: VecDeque<(GoalStatus, Instant)>,
    last_sweep: Instant,
}

fn id_message(id: Uuid) -> UUID {
    UUID {
        uuid: id.as_bytes().to_vec(),
    }
}

fn id_from(message: &UUID) -> Uuid {
    Uuid::from_slice(&message.uuid).unwrap_or_default()
}

/// Returns the wall time, with which ROS stamps logs and goals.
pub(crate) fn wall_time() -> Time {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Time {
        sec: now.as_secs() as i32,
        nanosec: now.subsec_nanos(),
    }
}

impl<A: WrappedActionTypeSupport + 'static> ActionEndpoints<A> {
    /// Offers the action `name`.
    pub fn new(node: &mut Node, name: &str) -> Result<Self, Failure> {
        let hidden = |part: &str| format!("{name}/_action/{part}");
        let latched = QosProfile::default().keep_last(1).transient_local();
        Ok(Self {
            goal_requests: service(node, &hidden("send_goal"))?,
            cancel_requests: service(node, &hidden("cancel_goal"))?,
            result_requests: service(node, &hidden("get_result"))?,
            feedback: node
                .create_publisher(&hidden("feedback"), QosProfile::default())
                .map_err(ros_failure)?,
            status: node
                .create_publisher(&hidden("status"), latched)
                .map_err(ros_failure)?,
            active: Vec::new(),
            ended: HashMap::new(),
            listed: VecDeque::new(),
            last_sweep: Instant::now(),
        })
    }

    /// Returns the goal that the last spin brought.
    pub fn take_goal(&mut self) -> Option<GoalRequest<A>> {
        let request = take(&mut self.goal_requests)?;
        let (id, goal) = A::destructure_goal_request_msg(request.message.clone());
        let id = id_from(&id);
        Some(GoalRequest { id, goal, request })
    }

    /// Returns whether a goal of this id is under way, or has a result.
    pub fn knows(&self, id: Uuid) -> bool {
        self.ended.contains_key(&id) || self.active.iter().any(|goal| goal.id == id)
    }

    /// Tells the client that its goal is not taken.
    pub fn reject(&self, goal: GoalRequest<A>) {
        reply(goal.request, A::make_goal_response_msg(false, wall_time()));
    }

    /// Tells the client that its goal is under way.
    pub fn accept(&mut self, GoalRequest { id, request, .. }: GoalRequest<A>) {
        let stamp = wall_time();
        reply(request, A::make_goal_response_msg(true, stamp.clone()));
        let goal_id = id_message(id);
        self.active.push(ActiveGoal {
            id,
            status: GoalStatus {
                goal_info: GoalInfo { goal_id, stamp },
                status: GoalStatus::STATUS_EXECUTING as i8,
            },
            result_requests: Vec::new(),
        });
        self.publish_status();
    }

    /// Answers the request to cancel that the last spin brought, if any. Returns the goals that the
    /// caller must now bring to an end.
    pub fn take_cancels(&mut self) -> Option<Vec<Uuid>> {
        let request = take(&mut self.cancel_requests)?;
        let GoalInfo { goal_id, stamp } = &request.message.goal_info;
        let id = id_from(goal_id);
        let has_stamp = (stamp.sec, stamp.nanosec) != (0, 0);
        let mut response = CancelGoal::Response::default();
        let mut cancelled = Vec::new();
        for goal in &mut self.active {
            let accepted = &goal.status.goal_info.stamp;
            let is_meant = if has_stamp {
                goal.id == id || (accepted.sec, accepted.nanosec) <= (stamp.sec, stamp.nanosec)
            } else {
                goal.id == id || id.is_nil()
            };
            if is_meant && goal.status.status == GoalStatus::STATUS_EXECUTING as i8 {
                goal.status.status = GoalStatus::STATUS_CANCELING as i8;
                response.goals_canceling.push(goal.status.goal_info.clone());
                cancelled.push(goal.id);
            }
        }
        if !cancelled.is_empty() {
            self.publish_status();
        } else if !has_stamp && !id.is_nil() {
            response.return_code = if self.knows(id) {
                CancelGoal::Response::ERROR_GOAL_TERMINATED as i8
            } else {
                CancelGoal::Response::ERROR_UNKNOWN_GOAL_ID as i8
            };
        }
        reply(request, response);
        Some(cancelled)
    }

    /// Answers the request for a result that the last spin brought, or keeps it until its goal
    /// ends. Returns whether there was one. It also forgets the goals that have expired.
    pub fn serve_results(&mut self) -> bool {
        if self.last_sweep.elapsed() > SWEEP_PERIOD {
            self.forget_expired();
        }
        let Some(request) = take(&mut self.result_requests) else {
            return false;
        };
        let id = id_from(&A::destructure_result_request_msg(request.message.clone()));
        if let Some(goal) = self.active.iter_mut().find(|goal| goal.id == id) {
            goal.result_requests.push(request);
        } else if let Some(goal) = self.ended.get_mut(&id) {
            goal.send_result(request);
        } else {
            let unknown = GoalStatus::STATUS_UNKNOWN as i8;
            reply(
                request,
                A::make_result_response_msg(unknown, Default::default()),
            );
        }
        true
    }

    /// Publishes feedback on a goal.
    pub fn publish_feedback(&self, id: Uuid, feedback: A::Feedback) {
        let message = A::make_feedback_msg(id_message(id), feedback);
        if let Err(cause) = self.feedback.publish(&message) {
            tracing::warn!("an action's feedback was lost: {cause}");
        }
    }

    /// Ends a goal that is under way, and sends its result to the clients that wait for it.
    pub fn finish(&mut self, id: Uuid, end: GoalEnd, result: A::Result) {
        let Some(index) = self.active.iter().position(|goal| goal.id == id) else {
            return;
        };
        let mut goal = self.active.remove(index);
        goal.status.status = match end {
            GoalEnd::Succeeded => GoalStatus::STATUS_SUCCEEDED as i8,
            GoalEnd::Canceled => GoalStatus::STATUS_CANCELED as i8,
            GoalEnd::Aborted => GoalStatus::STATUS_ABORTED as i8,
        };
        let now = Instant::now();
        let mut ended = EndedGoal {
            status: goal.status.status,
            result,
            ended_at: now,
            expires_at: now + UNFETCHED_EXPIRY,
        };
        if self.listed.len() == MAX_LISTED {
            self.listed.pop_front();
        }
        self.listed.push_back((goal.status, now));
        self.publish_status();
        for request in goal.result_requests {
            ended.send_result(request);
        }
        // A client that has yet to ask for the result must be given the time to.
        crate::note_reply();
        self.ended.insert(id, ended);
    }

    fn forget_expired(&mut self) {
        let now = Instant::now();
        self.last_sweep = now;
        self.ended.retain(|_, goal| goal.expires_at > now);
        if let Some(excess) = self.ended.len().checked_sub(MAX_RESULTS + 1) {
            let mut ends = Vec::from_iter(self.ended.values().map(|goal| goal.ended_at));
            let (_, &mut last_to_go, _) = ends.select_nth_unstable(excess);
            self.ended.retain(|_, goal| goal.ended_at > last_to_go);
        }
        let listed_before = self.listed.len();
        self.listed.retain(|(_, ended_at)| now - *ended_at < EXPIRY);
        if self.listed.len() < listed_before {
            self.publish_status();
        }
    }

    fn publish_status(&self) {
        let ended = self.listed.iter().map(|(status, _)| status);
        let active = self.active.iter().map(|goal| &goal.status);
        let status_list = ended.chain(active).cloned().collect();
        if let Err(cause) = self.status.publish(&GoalStatusArray { status_list }) {
            tracing::warn!("an action's status was lost: {cause}");
        }
    }
}

impl<A: WrappedActionTypeSupport + 'static> EndedGoal<A> {
    fn send_result(&mut self, request: ServiceRequest<A::GetResult>) {
        let response = A::make_result_response_msg(self.status, self.result.clone());
        reply(request, response);
        self.expires_at = self.expires_at.min(Instant::now() + EXPIRY);
    }
}
