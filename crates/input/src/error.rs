//! Bad input, and where it is.

/// Names the file, the place in it and the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{place}: {cause}{}", advice_on_letters(.cause))]
pub struct InputError {
    place: String,
    cause: String,
    kind: InputErrorKind,
}

/// Explains the letters in a message that look right, or look like nothing, and are the reason for it.
fn advice_on_letters(cause: &str) -> &'static str {
    const STRAY_BYTE: &str = " (\u{fffd} is a byte that is not UTF-8, such as a Windows dash; retype it, or save as UTF-8)";
    const DASH: &str = " (that is a typographic dash; a minus sign is typed as -)";
    // One error may be the cause of another.
    if cause.ends_with(STRAY_BYTE) || cause.ends_with(DASH) {
        ""
    } else if cause.contains(char::REPLACEMENT_CHARACTER) {
        STRAY_BYTE
    } else if cause.contains([
        '\u{2010}', '\u{2011}', '\u{2012}', '\u{2013}', '\u{2014}', '\u{2212}',
    ]) {
        DASH
    } else {
        ""
    }
}

/// The causes that a caller may need to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputErrorKind {
    UnknownKey,
    /// A body would start too far inside another.
    Overlap,
    Other,
}

impl InputError {
    pub fn new(place: impl ToString, cause: impl ToString) -> Self {
        Self {
            place: place.to_string(),
            cause: cause.to_string(),
            kind: InputErrorKind::Other,
        }
    }

    pub fn of_fault(place: String, fault: &Fault) -> Self {
        Self {
            place,
            cause: fault.cause.clone(),
            kind: fault.kind,
        }
    }

    pub fn kind(&self) -> InputErrorKind {
        self.kind
    }
}

/// A wrong value, by its keys. Whoever knows which file gave it makes it an [`InputError`].
#[derive(Debug)]
pub struct Fault {
    pub keys: Vec<String>,
    pub cause: String,
    pub kind: InputErrorKind,
    /// Set if the fault lies in a URDF, whatever keys led to it.
    pub elsewhere: Option<Box<InputError>>,
}

impl From<InputError> for Fault {
    fn from(error: InputError) -> Self {
        Self {
            elsewhere: Some(Box::new(error)),
            ..Self::new("", "")
        }
    }
}

impl Fault {
    /// `path` is dotted, and may be empty.
    pub fn new(path: &str, cause: impl ToString) -> Self {
        Self {
            keys: path
                .split('.')
                .filter(|key| !key.is_empty())
                .map(Into::into)
                .collect(),
            cause: cause.to_string(),
            kind: InputErrorKind::Other,
            elsewhere: None,
        }
    }

    pub fn of_kind(kind: InputErrorKind, cause: impl ToString) -> Self {
        Self {
            kind,
            ..Self::new("", cause)
        }
    }
}

pub trait Under<T> {
    /// Places an error below the dotted `path`.
    fn under(self, path: &str) -> Result<T, Fault>;
}

impl<T> Under<T> for Result<T, Fault> {
    fn under(self, path: &str) -> Self {
        self.map_err(|fault| Fault {
            keys: [Fault::new(path, "").keys, fault.keys].concat(),
            ..fault
        })
    }
}

impl<T> Under<T> for Result<T, String> {
    fn under(self, path: &str) -> Result<T, Fault> {
        self.map_err(|cause| Fault::new(path, cause))
    }
}

/// Words for a name that is not among `known`: the nearest ones, or all of them if they are few.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let name: String = name.chars().take(80).collect();
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), other);
    match known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    {
        None => format!("unknown {what} '{name}'; there are none"),
        Some(nearest) if known.len() == 1 => {
            format!("unknown {what} '{name}'; did you mean '{nearest}'?")
        }
        Some(nearest) if known.len() > 8 => {
            let mut others: Vec<(f64, &str)> = known
                .iter()
                .filter(|other| *other != nearest)
                .map(|other| (likeness(other), *other))
                .collect();
            others.sort_by(|a, b| b.0.total_cmp(&a.0));
            let next: Vec<&str> = others.iter().take(3).map(|other| other.1).collect();
            format!(
                "unknown {what} '{name}'; did you mean '{nearest}'? The next nearest are {}",
                next.join(", ")
            )
        }
        Some(nearest) => {
            format!(
                "unknown {what} '{name}'; did you mean '{nearest}'? The choices are {}",
                known.join(", ")
            )
        }
    }
}
