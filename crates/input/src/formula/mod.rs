//! Arithmetic on named numbers, for a scenario's signals and rules.

mod expression;
mod grammar;
#[cfg(test)]
mod tests;

use crate::UnknownName;
use expression::{Expression, is_true};
use std::sync::Arc;

// These limits bound the recursion of the parser and of the evaluation.
const MAX_BYTES: usize = 4096;
const MAX_NESTING: usize = 32;
const MAX_POWERS: usize = 100;

/// Why a formula was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FormulaError {
    /// The formula exceeds a limit on its length, its nesting or its number of powers.
    #[error("cannot read the formula \"{text:.200}\": it is too long, or nested too deep")]
    TooLarge { text: String },
    /// The formula is not well formed from the byte at `offset` on.
    #[error(
        "cannot read the formula \"{text:.200}\": {}; \
         it takes + - * / % ^ < <= == != >= > and or not ! ( )",
        describe_unparsed(&text[*offset..])
    )]
    Syntax { text: String, offset: usize },
    /// The formula names a signal or a function that does not exist.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// A function is called with the wrong number of arguments.
    #[error("{function}() takes {expected}, got {count}")]
    ArgumentCount {
        function: String,
        expected: &'static str,
        count: usize,
    },
}

fn describe_unparsed(rest: &str) -> String {
    match rest {
        "" => "it ends too soon".into(),
        _ => format!("it makes no sense from \"{rest:.40}\" on"),
    }
}

/// A checked formula. A comparison in it gives 1 or 0. Evaluating it does not allocate.
#[derive(Clone)]
pub struct Formula {
    text: Arc<str>,
    expression: Arc<Expression>,
}

/// Shows only the text, since the expression holds addresses that differ between processes.
impl std::fmt::Debug for Formula {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Formula").field(&self.text).finish()
    }
}

impl Formula {
    /// Parses `text`, in which each of `names` may stand for a value.
    pub fn parse<'a>(
        text: &str,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<Self, FormulaError> {
        let text = text.trim();
        let powers = text.matches('^').count() + text.matches("**").count();
        if text.len() > MAX_BYTES || nesting(text) > MAX_NESTING || powers > MAX_POWERS {
            return Err(FormulaError::TooLarge { text: text.into() });
        }
        let names: Vec<&str> = names.collect();
        match grammar::formula(text, &names) {
            Ok(expression) => Ok(Self {
                text: text.into(),
                expression: Arc::new(expression?),
            }),
            Err(error) => Err(FormulaError::Syntax {
                text: text.into(),
                offset: error.location.offset,
            }),
        }
    }

    /// Evaluates the formula. `values` maps the index of a name in [`Self::parse`] to its value.
    pub fn value(&self, values: impl Fn(usize) -> f64) -> f64 {
        self.expression.evaluate(&values)
    }

    /// Evaluates the formula as a condition, in which zero and NaN are false.
    pub fn holds(&self, values: impl Fn(usize) -> f64) -> bool {
        is_true(self.value(values))
    }
}

/// Returns the greatest depth of brackets.
fn nesting(text: &str) -> usize {
    let mut depth: usize = 0;
    let mut deepest = 0;
    for letter in text.chars() {
        match letter {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
