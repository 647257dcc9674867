//! The dotted paths that name a message's fields.

/// The most columns in a table that has one for each path.
pub const MAX_COLUMNS: usize = 10_000;

/// Returns whether `path` is `wanted` or lies below it. Every path lies below the empty one.
pub fn is_within(path: &str, wanted: &str) -> bool {
    wanted.is_empty()
        || path
            .strip_prefix(wanted)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Returns a field's path in the dotted form: `pose.0.position` for `pose[0]/position`.
pub fn dotted(field: &str) -> String {
    let parts = field.split(['.', '/', ':', '[', ']']);
    let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
    parts.join(".")
}
