//! Carries the events of an unused answer, such as warnings and commands, into the next answer.

/// Moves the `earlier` events to the front of `events`.
pub(super) fn prepend<T>(events: &mut Vec<T>, earlier: &mut Vec<T>) {
    events.splice(..0, earlier.drain(..));
}
