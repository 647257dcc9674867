//! The error for a misspelt name, which suggests the names that were probably meant.

/// With more known names than this, only the nearest few are listed.
const MAX_CHOICES_LISTED: usize = 8;

/// A name that is not among those known.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {what} '{name}'; {}", self.advice())]
pub struct UnknownName {
    /// What the name should have named, such as `body` or `key`.
    pub what: String,
    /// The name as it was typed, cut to 80 characters.
    pub name: String,
    /// The most similar known name by the Jaro-Winkler measure, unless none is known.
    pub nearest: Option<String>,
    /// Every known name, in the order given.
    pub known: Vec<String>,
}

impl UnknownName {
    /// Creates the error for `name`, which should have been one of `known`.
    pub fn new<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let name: String = name.chars().take(80).collect();
        let known: Vec<String> = known.into_iter().map(String::from).collect();
        let nearest = known
            .iter()
            .max_by(|a, b| similarity(&name, a).total_cmp(&similarity(&name, b)));
        Self {
            what: what.into(),
            nearest: nearest.cloned(),
            name,
            known,
        }
    }

    fn advice(&self) -> String {
        let Some(nearest) = &self.nearest else {
            return "there are none".into();
        };
        let question = format!("did you mean '{nearest}'?");
        if self.known.len() == 1 {
            return question;
        }
        if self.known.len() <= MAX_CHOICES_LISTED {
            return format!("{question} The choices are {}", self.known.join(", "));
        }
        let mut others = self.known.clone();
        others.retain(|other| other != nearest);
        others.sort_by(|a, b| similarity(&self.name, b).total_cmp(&similarity(&self.name, a)));
        others.truncate(3);
        format!("{question} The next nearest are {}", others.join(", "))
    }
}

fn similarity(typed: &str, known: &str) -> f64 {
    strsim::jaro_winkler(&typed.to_lowercase(), known)
}
