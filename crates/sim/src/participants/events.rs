//! Carries what happens once from an answer that was never used into the next.

/// Moves the `earlier` events to the front of `events`.
pub(super) fn prepend<T>(events: &mut Vec<T>, earlier: &mut Vec<T>) {
    events.splice(..0, earlier.drain(..));
}
