//! Measures how far two messages of one type are from each other, field by field.

use lodestone_messages::{Decoder, Leaf};

/// The field in which a rerun's message is furthest from the bag's.
pub struct FieldDifference {
    /// The path of the field. It is empty if the messages cannot be compared field by field.
    pub field: String,
    /// The size of the difference in SI units, or relative to a recorded value that is above 1.
    pub size: f64,
}

impl FieldDifference {
    /// The difference for a message that the rerun lacks, or that has other fields or names.
    pub const INCOMPARABLE: Self = Self {
        field: String::new(),
        size: f64::INFINITY,
    };

    /// Compares two encoded messages of the type that `decoder` reads.
    pub fn between(decoder: &mut Decoder, recorded: &[u8], rerun: &[u8]) -> Self {
        let mut recorded_values = Vec::new();
        let walked = decoder.walk(recorded, |_, leaf| recorded_values.push(leaf.into()));
        if walked.is_err() {
            return Self::INCOMPARABLE;
        }
        let mut recorded_values = recorded_values.into_iter();
        let mut largest = Self {
            field: String::new(),
            size: 0.0,
        };
        let mut has_same_layout = true;
        let walked = decoder.walk(rerun, |place, leaf| {
            match (recorded_values.next(), FieldValue::from(leaf)) {
                (Some(FieldValue::Number(recorded)), FieldValue::Number(rerun)) => {
                    let size = scaled_difference(recorded, rerun);
                    if size > largest.size {
                        largest.field = place.path.clone();
                        largest.size = size;
                    }
                }
                (recorded, rerun) => has_same_layout &= recorded == Some(rerun),
            }
        });
        if walked.is_ok() && has_same_layout && recorded_values.next().is_none() {
            largest
        } else {
            Self::INCOMPARABLE
        }
    }
}

/// The value of one field. Numbers may differ by an amount, and anything else must be equal.
#[derive(PartialEq)]
enum FieldValue {
    Number(f64),
    Text(String),
}

impl From<Leaf<'_>> for FieldValue {
    fn from(leaf: Leaf) -> Self {
        match leaf.number() {
            Some(number) => Self::Number(number),
            None => Self::Text(format!("{leaf:?}")),
        }
    }
}

/// NaN stands for a value that is absent, so it equals only itself.
fn scaled_difference(recorded: f64, rerun: f64) -> f64 {
    if recorded == rerun || recorded.is_nan() && rerun.is_nan() {
        0.0
    } else if recorded.is_finite() && rerun.is_finite() {
        (recorded - rerun).abs() / recorded.abs().max(1.0)
    } else {
        f64::INFINITY
    }
}
