//! The client of an action, for one goal.
//!
//! DDS discovery is not symmetric: a client can see a server that does not see it yet, and the
//! server's response can then be lost. A goal must not be sent twice, so the client first repeats a
//! harmless request, to cancel a goal that does not exist. The endpoints for that are made last,
//! and a process's endpoints are discovered in order, so a response shows that the server knows
//! all those before them too.

use crate::{Incoming, ros_failure, take};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use lodestone_console::Failure;
use lodestone_lockstep::RateLimiter;
use r2r::action_msgs::srv::CancelGoal;
use r2r::{ActionClientGoal, Node, QosProfile, WrappedActionTypeSupport};
use std::time::Duration;

/// A server blocks for a while on each request whose client has gone, so probes must not pile up.
const PROBE_PERIOD: Duration = Duration::from_secs(4);
/// No goal has this id, which is not a valid UUID. All zeros would cancel every goal.
const NO_GOAL: [u8; 16] = [0xff; 16];

/// A response that has yet to come.
pub type PendingResponse<T> = Option<LocalBoxFuture<'static, r2r::Result<T>>>;

/// Returns a response if it has come, and then leaves `None` in its place.
pub fn poll<T>(pending: &mut PendingResponse<T>) -> Result<Option<T>, Failure> {
    let Some(response) = pending.as_mut().and_then(FutureExt::now_or_never) else {
        return Ok(None);
    };
    *pending = None;
    response.map(Some).map_err(ros_failure)
}

/// What a client hears of its goal.
pub enum ActionEvent<A: WrappedActionTypeSupport> {
    /// The server has accepted the goal.
    Accepted,
    /// The goal is under way.
    Feedback(A::Feedback),
    /// The goal is over.
    Finished(A::Result),
}

struct AcceptedGoal<A: WrappedActionTypeSupport> {
    handle: ActionClientGoal<A>,
    feedback: Incoming<A::Feedback>,
    result: PendingResponse<A::Result>,
}

/// The client of an action, which is polled after each spin of its node.
pub struct ActionClient<A: WrappedActionTypeSupport> {
    client: r2r::ActionClient<A>,
    server_found: PendingResponse<()>,
    probe_client: r2r::Client<CancelGoal::Service>,
    probes: Vec<PendingResponse<CancelGoal::Response>>,
    probe_timer: RateLimiter,
    acceptance: PendingResponse<AcceptedGoal<A>>,
    goal: Option<AcceptedGoal<A>>,
    must_cancel: bool,
}

impl<A: WrappedActionTypeSupport + 'static> ActionClient<A> {
    /// Makes a client. Make any other clients of the same server before it.
    pub fn new(node: &mut Node, name: &str) -> Result<Self, Failure> {
        let client = node.create_action_client(name).map_err(ros_failure)?;
        let server_found = Node::is_available(&client).map_err(ros_failure)?;
        let cancel_service = format!("{name}/_action/cancel_goal");
        let probe_client = node.create_client(&cancel_service, QosProfile::services_default());
        let probe_client = probe_client.map_err(ros_failure)?;
        let probe_server_found = Node::is_available(&probe_client).map_err(ros_failure)?;
        let both_found = async move {
            server_found.await?;
            probe_server_found.await
        };
        Ok(Self {
            server_found: Some(both_found.boxed_local()),
            client,
            probe_client,
            probes: Vec::new(),
            probe_timer: RateLimiter::new(PROBE_PERIOD),
            acceptance: None,
            goal: None,
            must_cancel: false,
        })
    }

    /// Returns whether the client and the server have found each other. Call it until they have.
    pub fn try_connect(&mut self) -> Result<bool, Failure> {
        poll(&mut self.server_found)?;
        if self.server_found.is_none() && self.probe_timer.is_due() {
            let mut request = CancelGoal::Request::default();
            request.goal_info.goal_id.uuid = NO_GOAL.into();
            let response = self.probe_client.request(&request).map_err(ros_failure)?;
            self.probes.push(Some(response.boxed_local()));
        }
        for probe in &mut self.probes {
            if poll(probe)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Sends the goal.
    pub fn send(&mut self, goal: A::Goal) -> Result<(), Failure> {
        let response = self.client.send_goal_request(goal).map_err(ros_failure)?;
        let acceptance = async move {
            let (handle, result, feedback) = response.await?;
            let result = async move { result.await.map(|(_status, result)| result) };
            Ok(AcceptedGoal {
                handle,
                feedback: Box::new(feedback),
                result: Some(result.boxed_local()),
            })
        };
        self.acceptance = Some(acceptance.boxed_local());
        Ok(())
    }

    /// Returns the goal's UUID, once it has been accepted.
    pub fn goal_id(&self) -> Option<String> {
        Some(self.goal.as_ref()?.handle.uuid.to_string())
    }

    /// Cancels the goal as soon as it has been accepted. Its result is the confirmation.
    pub fn cancel(&mut self) {
        self.must_cancel = true;
    }

    /// Returns the next event that has come. A goal that the server rejects is an error.
    pub fn next_event(&mut self) -> Result<Option<ActionEvent<A>>, Failure> {
        let Some(goal) = &mut self.goal else {
            self.goal = poll(&mut self.acceptance)?;
            return Ok(self.goal.is_some().then_some(ActionEvent::Accepted));
        };
        if std::mem::take(&mut self.must_cancel) {
            drop(goal.handle.cancel().map_err(ros_failure)?);
        }
        if let Some(feedback) = take(&mut goal.feedback) {
            return Ok(Some(ActionEvent::Feedback(feedback)));
        }
        Ok(poll(&mut goal.result)?.map(ActionEvent::Finished))
    }
}
