//! Services, some of whose replies wait for `dynamics` to take a command.

use super::{Incoming, failure};
use lodestone_console::Failure;
use r2r::{Node, QosProfile, ServiceRequest, WrappedServiceTypeSupport};

pub use lodestone_lockstep::wire::{Ticket, Verdict};

pub type Requests<S> = Incoming<ServiceRequest<S>>;

pub fn service<S: WrappedServiceTypeSupport + 'static>(
    node: &mut Node,
    name: &str,
) -> Result<Requests<S>, Failure> {
    Ok(Box::new(
        node.create_service::<S>(name, QosProfile::parameters())
            .map_err(failure)?,
    ))
}

pub fn reply<S: WrappedServiceTypeSupport + 'static>(
    request: ServiceRequest<S>,
    response: S::Response,
) {
    request.respond(response).unwrap_or_else(|cause| {
        tracing::warn!("a service's client did not get its reply: {cause}")
    });
}

type Replier = Box<dyn FnOnce(Verdict)>;

#[derive(Default)]
pub struct Awaiting(Vec<(Ticket, Replier)>);

impl Awaiting {
    pub fn add<S: WrappedServiceTypeSupport + 'static>(
        &mut self,
        ticket: Ticket,
        request: ServiceRequest<S>,
        response: impl FnOnce(Verdict) -> S::Response + 'static,
    ) {
        self.0.push((
            ticket,
            Box::new(|verdict| reply(request, response(verdict))),
        ));
    }

    /// Returns whether the ticket was one of these.
    pub fn settle(&mut self, ticket: Ticket, verdict: &Verdict) -> bool {
        self.0
            .extract_if(.., |own| own.0 == ticket)
            .map(|own| own.1(verdict.clone()))
            .count()
            > 0
    }

    pub fn refuse_all(&mut self, reason: &str) {
        self.0.drain(..).for_each(|own| own.1(Err(reason.into())));
    }
}
