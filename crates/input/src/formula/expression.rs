//! The syntax tree of a formula, the functions that it may call, and its evaluation.

use super::FormulaError;
use crate::UnknownName;
use std::f64::consts::{E, PI};

/// A function or an operator with one operand.
pub type Unary = fn(f64) -> f64;
/// A function or an operator with two operands.
pub type Binary = fn(f64, f64) -> f64;

/// A node of the syntax tree.
pub enum Expression {
    /// A constant number.
    Number(f64),
    /// A named value, by its index among the names.
    Variable(usize),
    /// A function or an operator, with its one operand.
    Unary(Unary, Box<Self>),
    /// A function or an operator, with its two operands.
    Binary(Binary, Box<Self>, Box<Self>),
    /// Each operand is compared with the next, so `0 < x < 1` is `0 < x and x < 1`.
    Comparisons(Box<Self>, Vec<(Binary, Self)>),
}

#[derive(Clone, Copy)]
enum Function {
    /// A constant, which may be written with or without `()`.
    Constant(f64),
    Unary(Unary),
    Binary(Binary),
    /// A function of two or more numbers, which takes them two at a time.
    Variadic(Binary),
}

const FUNCTIONS: &[(&str, Function)] = &[
    ("pi", Function::Constant(PI)),
    ("e", Function::Constant(E)),
    ("true", Function::Constant(1.0)),
    ("false", Function::Constant(0.0)),
    ("abs", Function::Unary(f64::abs)),
    (
        "sign",
        Function::Unary(|x| if x == 0.0 { 0.0 } else { x.signum() }),
    ),
    ("int", Function::Unary(f64::trunc)),
    ("floor", Function::Unary(f64::floor)),
    ("ceil", Function::Unary(f64::ceil)),
    ("round", Function::Unary(f64::round)),
    ("sqrt", Function::Unary(f64::sqrt)),
    ("exp", Function::Unary(f64::exp)),
    ("ln", Function::Unary(f64::ln)),
    ("log", Function::Unary(f64::ln)),
    ("log10", Function::Unary(f64::log10)),
    ("sin", Function::Unary(f64::sin)),
    ("cos", Function::Unary(f64::cos)),
    ("tan", Function::Unary(f64::tan)),
    ("asin", Function::Unary(f64::asin)),
    ("acos", Function::Unary(f64::acos)),
    ("atan", Function::Unary(f64::atan)),
    ("sinh", Function::Unary(f64::sinh)),
    ("cosh", Function::Unary(f64::cosh)),
    ("tanh", Function::Unary(f64::tanh)),
    ("asinh", Function::Unary(f64::asinh)),
    ("acosh", Function::Unary(f64::acosh)),
    ("atanh", Function::Unary(f64::atanh)),
    ("atan2", Function::Binary(f64::atan2)),
    ("hypot", Function::Variadic(f64::hypot)),
    // A signal that has no value is NaN, which f64::min and f64::max would hide.
    (
        "min",
        Function::Variadic(|a, b| if a < b || a.is_nan() { a } else { b }),
    ),
    (
        "max",
        Function::Variadic(|a, b| if a > b || a.is_nan() { a } else { b }),
    ),
];

fn function(name: &str) -> Option<Function> {
    FUNCTIONS
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, function)| *function)
}

/// Returns whether a number counts as true, which zero and NaN do not.
pub fn is_true(value: f64) -> bool {
    value.abs() > 0.0
}

/// Returns the operand that decides `a and b`, as in Python.
pub fn and(a: f64, b: f64) -> f64 {
    if is_true(a) { b } else { a }
}

/// Returns the operand that decides `a or b`, as in Python.
pub fn or(a: f64, b: f64) -> f64 {
    if is_true(a) { a } else { b }
}

/// Compares to within rounding, so that 0.1 + 0.2 equals 0.3.
pub fn are_equal(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 8.0 * f64::EPSILON * a.abs().min(b.abs())
}

impl Expression {
    /// Applies `function` to two operands.
    pub fn binary(function: Binary, left: Self, right: Self) -> Self {
        Self::Binary(function, Box::new(left), Box::new(right))
    }

    /// Resolves a name to one of `names`, or else to a constant.
    pub fn named(name: &str, names: &[&str]) -> Result<Self, FormulaError> {
        if let Some(index) = names.iter().position(|known| *known == name) {
            return Ok(Self::Variable(index));
        }
        match function(name) {
            Some(Function::Constant(value)) => Ok(Self::Number(value)),
            _ => Err(UnknownName::new("signal", name, names.iter().copied()).into()),
        }
    }

    /// Resolves a call of the function `name`, and checks its number of arguments.
    pub fn call(name: &str, arguments: Vec<Self>) -> Result<Self, FormulaError> {
        let known = FUNCTIONS.iter().map(|(known, _)| *known);
        let function = function(name).ok_or_else(|| UnknownName::new("function", name, known))?;
        let count = arguments.len();
        let (fits, expected) = match function {
            Function::Constant(_) => (count == 0, "no number"),
            Function::Unary(_) => (count == 1, "one number"),
            Function::Binary(_) => (count == 2, "two numbers"),
            Function::Variadic(_) => (count >= 2, "two or more numbers"),
        };
        let mut arguments = arguments.into_iter();
        let call = match function {
            Function::Constant(value) => Some(Self::Number(value)),
            Function::Unary(function) => arguments
                .next()
                .map(|operand| Self::Unary(function, Box::new(operand))),
            Function::Binary(function) | Function::Variadic(function) => {
                arguments.reduce(|left, right| Self::binary(function, left, right))
            }
        };
        call.filter(|_| fits)
            .ok_or_else(|| FormulaError::ArgumentCount {
                function: name.into(),
                expected,
                count,
            })
    }

    /// Computes the value of this node. `values` maps the index of a name to its value.
    pub fn evaluate(&self, values: &impl Fn(usize) -> f64) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(index) => values(*index),
            Self::Unary(function, operand) => function(operand.evaluate(values)),
            Self::Binary(function, left, right) => {
                function(left.evaluate(values), right.evaluate(values))
            }
            Self::Comparisons(first, rest) => {
                let mut left = first.evaluate(values);
                for (compare, operand) in rest {
                    let right = operand.evaluate(values);
                    if !is_true(compare(left, right)) {
                        return 0.0;
                    }
                    left = right;
                }
                1.0
            }
        }
    }
}
