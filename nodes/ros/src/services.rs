//! Services, some of whose replies wait for `dynamics` to take a command.

use crate::{Incoming, note_reply, ros_failure, track_requests};
use lodestone_console::Failure;
use lodestone_lockstep::wire::{CommandId, CommandResult, Rejection};
use r2r::{Node, QosProfile, ServiceRequest, WrappedServiceTypeSupport};
use std::collections::BTreeMap;

/// The requests to a service.
pub type Requests<S> = Incoming<ServiceRequest<S>>;

/// Offers a service.
pub fn service<S: WrappedServiceTypeSupport + 'static>(
    node: &mut Node,
    name: &str,
) -> Result<Requests<S>, Failure> {
    let requests = node.create_service::<S>(name, QosProfile::parameters());
    track_requests(node, name, requests.map_err(ros_failure)?)
}

/// Sends a service's response, and warns if that fails. It blocks while DDS has not discovered the
/// client, for as long as the `service` profile in `fastdds.xml` allows.
pub fn reply<S: WrappedServiceTypeSupport + 'static>(
    request: ServiceRequest<S>,
    response: S::Response,
) {
    if let Err(cause) = request.respond(response) {
        tracing::warn!("a service's client did not get its reply: {cause}");
    }
    note_reply();
}

/// Returns the text for a response's message: the error's, or none.
pub fn error_text<T>(result: &Result<T, impl ToString>) -> String {
    match result {
        Ok(_) => String::new(),
        Err(error) => error.to_string(),
    }
}

/// The requests whose replies wait for a command's result.
#[derive(Default)]
pub struct PendingReplies(BTreeMap<CommandId, Box<dyn FnOnce(CommandResult)>>);

impl PendingReplies {
    /// Keeps a request until the command `id` has a result, from which `response` makes the reply.
    pub fn add<S: WrappedServiceTypeSupport + 'static>(
        &mut self,
        id: CommandId,
        request: ServiceRequest<S>,
        response: impl FnOnce(CommandResult) -> S::Response + 'static,
    ) {
        let send = |result| reply(request, response(result));
        self.0.insert(id, Box::new(send));
    }

    /// Sends the reply that waits for a command. Returns whether there was one.
    pub fn resolve(&mut self, id: CommandId, result: &CommandResult) -> bool {
        let Some(send) = self.0.remove(&id) else {
            return false;
        };
        send(result.clone());
        true
    }

    /// Tells every caller that the simulation has ended.
    pub fn reject_all(&mut self) {
        for send in std::mem::take(&mut self.0).into_values() {
            send(Err(Rejection::Ended));
        }
    }
}
