//! The dotted paths that name a message's fields.

/// Of a table that has a column for each path.
pub const MAX_COLUMNS: usize = 10_000;

/// Whether `path` is `wanted` or lies below it.
pub fn is_within(path: &str, wanted: &str) -> bool {
    wanted.is_empty()
        || path
            .strip_prefix(wanted)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// `pose[0]/position` and `pose.0.position` are the same field.
pub fn dotted(field: &str) -> String {
    field
        .split(['.', '/', ':', '[', ']'])
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(".")
}
