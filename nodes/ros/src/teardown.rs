//! Puts a time limit on teardown. Taking a DDS participant down can, rarely, never return, and a
//! program that has finished must still end.

use r2r::Node;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// Teardown takes some milliseconds when it works.
const TEARDOWN_TIMEOUT: Duration = Duration::from_secs(3);

/// Whether a teardown has timed out, so that its thread may still be inside DDS.
static IS_TEARDOWN_UNFINISHED: AtomicBool = AtomicBool::new(false);

/// A node whose drop waits at most three seconds.
pub struct OwnedNode(Option<Node>);

impl From<Node> for OwnedNode {
    fn from(node: Node) -> Self {
        Self(Some(node))
    }
}

impl Deref for OwnedNode {
    type Target = Node;

    fn deref(&self) -> &Node {
        self.0.as_ref().expect("it is taken only when dropped")
    }
}

impl DerefMut for OwnedNode {
    fn deref_mut(&mut self) -> &mut Node {
        self.0.as_mut().expect("it is taken only when dropped")
    }
}

impl Drop for OwnedNode {
    fn drop(&mut self) {
        if let Some(node) = self.0.take() {
            drop_within(node, TEARDOWN_TIMEOUT);
        }
    }
}

/// Drops many nodes, within the time that is allowed for one.
pub fn drop_together(nodes: impl IntoIterator<Item = OwnedNode>) {
    let nodes = Vec::from_iter(nodes.into_iter().map(|mut node| node.0.take()));
    drop_within(nodes, TEARDOWN_TIMEOUT);
}

fn drop_within(value: impl Send + 'static, timeout: Duration) {
    let (done, wait) = mpsc::channel::<()>();
    // A tuple's parts are dropped in order, so the channel closes last.
    drop(std::thread::Builder::new().spawn(move || drop((value, done))));
    if wait.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
        IS_TEARDOWN_UNFINISHED.store(true, Ordering::Relaxed);
    }
}

/// Ends the process with `status` in three seconds, unless it has ended by then. DDS has more to
/// take down after `main` returns.
pub fn limit_exit(status: u8) {
    // The destructors of DDS's globals would crash a thread that is still taking a node down.
    if IS_TEARDOWN_UNFINISHED.load(Ordering::Relaxed) {
        exit_at_once(status);
    }
    drop(std::thread::Builder::new().spawn(move || {
        std::thread::sleep(TEARDOWN_TIMEOUT);
        exit_at_once(status)
    }));
}

#[allow(unsafe_code)]
fn exit_at_once(status: u8) -> ! {
    // SAFETY: it runs none of the process's code, and all that we write has been flushed.
    unsafe { nix::libc::_exit(status.into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct BlockingDrop {
        blocked: mpsc::Receiver<()>,
        finish: mpsc::Sender<()>,
    }

    impl Drop for BlockingDrop {
        fn drop(&mut self) {
            let _ = self.blocked.recv();
            let _ = self.finish.send(());
        }
    }

    #[test]
    fn a_teardown_is_waited_for_unless_it_hangs() {
        for hangs in [false, true] {
            let (release, blocked) = mpsc::channel();
            let (finish, finished) = mpsc::channel();
            let _held = hangs.then_some(release);
            let timeout = Duration::from_millis(if hangs { 10 } else { 60_000 });
            drop_within(BlockingDrop { blocked, finish }, timeout);
            assert_eq!(finished.try_recv().is_err(), hangs);
        }
    }
}
