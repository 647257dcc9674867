//! Keeps a node alive until its last replies have had time to arrive.
//!
//! DDS sends a lost reply again, but only while the server exists, and ROS cannot tell a server
//! whether a reply has been acknowledged. So a node that has just replied waits before it exits,
//! unless its clients leave first.

use crate::{Incoming, ros_failure};
use futures::{Stream, StreamExt};
use lodestone_console::Failure;
use lodestone_lockstep::POLL;
use r2r::Node;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// How long a reply is given to arrive. It spans several heartbeats of the `service` profile in
/// `fastdds.xml`, and is less than the time that a parent gives a node to stop.
const DELIVERY_TIME: Duration = Duration::from_secs(2);

// A process serves all its requests on one thread.
thread_local! {
    /// The full names of the services that have had a request.
    static CALLED_SERVICES: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
    static LAST_REPLY: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Passes on the requests to the service `name`, and makes [`await_delivery`] wait for its clients.
pub fn track_requests<T>(
    node: &Node,
    name: &str,
    requests: impl Stream<Item = T> + Unpin + 'static,
) -> Result<Incoming<T>, Failure> {
    let full_name = full_name(node, name).map_err(ros_failure)?;
    let note_request = move |_: &T| {
        CALLED_SERVICES.with_borrow_mut(|called| called.insert(full_name.clone()));
    };
    Ok(Box::new(requests.inspect(note_request)))
}

/// Notes that a service's response or an action's result has just been sent.
pub fn note_reply() {
    LAST_REPLY.set(Some(Instant::now()));
}

/// Waits until two seconds after the last reply, or until no client is left. Call it before a node
/// exits, while its services still exist. An action's client may not have asked for its result yet,
/// so `serve_results` is called after each spin.
pub fn await_delivery(node: &mut Node, mut serve_results: impl FnMut()) {
    let Some(last_reply) = LAST_REPLY.take() else {
        return;
    };
    let services = CALLED_SERVICES.take();
    while last_reply.elapsed() < DELIVERY_TIME
        && services.iter().any(|name| may_have_client(node, name))
    {
        node.spin_once(Duration::ZERO);
        serve_results();
        std::thread::sleep(POLL);
    }
}

/// Expands a private or a relative name as ROS does, but without remapping.
fn full_name(node: &Node, name: &str) -> r2r::Result<String> {
    if name.starts_with('/') {
        return Ok(name.into());
    }
    if let Some(private_name) = name.strip_prefix('~') {
        return Ok(node.fully_qualified_name()? + private_name);
    }
    let namespace = node.namespace()?;
    Ok(format!("{}/{name}", namespace.trim_end_matches('/')))
}

/// Returns false if a service is known to have no client. Each client is a writer of the service's
/// DDS topic of requests.
fn may_have_client(node: &Node, service: &str) -> bool {
    let has_writer = |dds_topic: String| {
        let writers = node.get_publishers_info_by_topic(&dds_topic, true);
        writers.is_ok_and(|writers| !writers.is_empty())
    };
    // The topics of a service that was remapped have other names, so its clients cannot be seen.
    let is_visible = has_writer(format!("rr{service}Reply"));
    !is_visible || has_writer(format!("rq{service}Request"))
}
