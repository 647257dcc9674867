//! Carries what happens once from an answer that was never used into the next.

pub(super) fn prepend<T>(own: &mut Vec<T>, earlier: &mut Vec<T>) {
    own.splice(..0, earlier.drain(..));
}
