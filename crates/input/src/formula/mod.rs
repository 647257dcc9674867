//! Arithmetic on named numbers, for a scenario's signals and rules.

mod expression;
mod grammar;
#[cfg(test)]
mod tests;

use expression::{Expression, is_true};
use std::sync::Arc;

/// These bound the recursion of the parser and of the evaluation.
const MAX_LETTERS: usize = 4096;
const MAX_NESTING: usize = 32;
const MAX_POWERS: usize = 100;

/// A checked formula. A comparison in it gives 1 or 0. Evaluating it does not allocate.
#[derive(Clone)]
pub struct Formula {
    text: Arc<str>,
    expression: Arc<Expression>,
}

/// Shows the text. The expression holds addresses of functions, which differ from one process to the next.
impl std::fmt::Debug for Formula {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Formula").field(&self.text).finish()
    }
}

impl Formula {
    /// Its values will be those of `names`, in order.
    pub fn parse<'a>(text: &str, names: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        let text = text.trim();
        let unreadable =
            |cause: String| format!("cannot read the formula \"{text:.200}\": {cause}");
        let powers = text.matches('^').count() + text.matches("**").count();
        if text.len() > MAX_LETTERS || nesting(text) > MAX_NESTING || powers > MAX_POWERS {
            return Err(unreadable("it is too long, or nested too deep".into()));
        }
        let names: Vec<&str> = names.collect();
        match grammar::formula(text, &names) {
            Ok(expression) => Ok(Self {
                text: text.into(),
                expression: Arc::new(expression?),
            }),
            Err(error) => {
                let cause = match &text[error.location.offset..] {
                    "" => "it ends too soon".into(),
                    rest => format!("it makes no sense from \"{rest:.40}\" on"),
                };
                Err(unreadable(format!(
                    "{cause}; it takes + - * / % ^ < <= == != >= > and or not ! ( )"
                )))
            }
        }
    }

    /// `values` gives the value of each name, by its place among those given to [`Self::parse`].
    pub fn value(&self, values: impl Fn(usize) -> f64) -> f64 {
        self.expression.evaluate(&values)
    }

    pub fn holds(&self, values: impl Fn(usize) -> f64) -> bool {
        is_true(self.value(values))
    }
}

/// The greatest depth of brackets.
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
