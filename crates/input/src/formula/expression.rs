//! A parsed formula, its functions, and its value.

use crate::unknown;
use std::f64::consts::{E, PI};

pub type Unary = fn(f64) -> f64;
pub type Binary = fn(f64, f64) -> f64;

pub enum Expression {
    Number(f64),
    /// By its place among the names.
    Variable(usize),
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<Self>, Box<Self>),
    /// Each operand is compared with the next, so `0 < x < 1` is `0 < x and x < 1`.
    Comparisons(Box<Self>, Vec<(Binary, Self)>),
}

#[derive(Clone, Copy)]
enum Function {
    /// It may be written with or without `()`.
    Constant(f64),
    OfOne(Unary),
    OfTwo(Binary),
    /// Of two or more numbers, taken two at a time.
    OfMany(Binary),
}

const FUNCTIONS: &[(&str, Function)] = &[
    ("pi", Function::Constant(PI)),
    ("e", Function::Constant(E)),
    ("true", Function::Constant(1.0)),
    ("false", Function::Constant(0.0)),
    ("abs", Function::OfOne(f64::abs)),
    (
        "sign",
        Function::OfOne(|x| if x == 0.0 { 0.0 } else { x.signum() }),
    ),
    ("int", Function::OfOne(f64::trunc)),
    ("floor", Function::OfOne(f64::floor)),
    ("ceil", Function::OfOne(f64::ceil)),
    ("round", Function::OfOne(f64::round)),
    ("sqrt", Function::OfOne(f64::sqrt)),
    ("exp", Function::OfOne(f64::exp)),
    ("ln", Function::OfOne(f64::ln)),
    ("log", Function::OfOne(f64::ln)),
    ("log10", Function::OfOne(f64::log10)),
    ("sin", Function::OfOne(f64::sin)),
    ("cos", Function::OfOne(f64::cos)),
    ("tan", Function::OfOne(f64::tan)),
    ("asin", Function::OfOne(f64::asin)),
    ("acos", Function::OfOne(f64::acos)),
    ("atan", Function::OfOne(f64::atan)),
    ("sinh", Function::OfOne(f64::sinh)),
    ("cosh", Function::OfOne(f64::cosh)),
    ("tanh", Function::OfOne(f64::tanh)),
    ("asinh", Function::OfOne(f64::asinh)),
    ("acosh", Function::OfOne(f64::acosh)),
    ("atanh", Function::OfOne(f64::atanh)),
    ("atan2", Function::OfTwo(f64::atan2)),
    ("hypot", Function::OfMany(f64::hypot)),
    // A signal that has no value is NaN, which f64::min and f64::max would hide.
    (
        "min",
        Function::OfMany(|a, b| if a < b || a.is_nan() { a } else { b }),
    ),
    (
        "max",
        Function::OfMany(|a, b| if a > b || a.is_nan() { a } else { b }),
    ),
];

fn function(name: &str) -> Option<Function> {
    FUNCTIONS
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, function)| *function)
}

/// Zero and NaN are false.
pub fn is_true(value: f64) -> bool {
    value.abs() > 0.0
}

/// The operand that decides, as in Python.
pub fn and(a: f64, b: f64) -> f64 {
    if is_true(a) { b } else { a }
}

/// The operand that decides, as in Python.
pub fn or(a: f64, b: f64) -> f64 {
    if is_true(a) { a } else { b }
}

/// To within rounding, so that 0.1 + 0.2 equals 0.3.
pub fn are_equal(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 8.0 * f64::EPSILON * a.abs().min(b.abs())
}

impl Expression {
    pub fn binary(function: Binary, left: Self, right: Self) -> Self {
        Self::Binary(function, Box::new(left), Box::new(right))
    }

    /// One of `names`, or else a constant.
    pub fn named(name: &str, names: &[&str]) -> Result<Self, String> {
        if let Some(place) = names.iter().position(|known| *known == name) {
            return Ok(Self::Variable(place));
        }
        match function(name) {
            Some(Function::Constant(value)) => Ok(Self::Number(value)),
            _ => Err(unknown("signal", name, names.iter().copied())),
        }
    }

    pub fn call(name: &str, arguments: Vec<Self>) -> Result<Self, String> {
        let known = FUNCTIONS.iter().map(|(known, _)| *known);
        let function = function(name).ok_or_else(|| unknown("function", name, known))?;
        let count = arguments.len();
        let (fits, wanted) = match function {
            Function::Constant(_) => (count == 0, "no number"),
            Function::OfOne(_) => (count == 1, "one number"),
            Function::OfTwo(_) => (count == 2, "two numbers"),
            Function::OfMany(_) => (count >= 2, "two or more numbers"),
        };
        let mut arguments = arguments.into_iter();
        let call = match function {
            Function::Constant(value) => Some(Self::Number(value)),
            Function::OfOne(function) => arguments
                .next()
                .map(|operand| Self::Unary(function, Box::new(operand))),
            Function::OfTwo(function) | Function::OfMany(function) => {
                arguments.reduce(|left, right| Self::binary(function, left, right))
            }
        };
        call.filter(|_| fits)
            .ok_or_else(|| format!("{name}() takes {wanted}, got {count}"))
    }

    pub fn evaluate(&self, values: &impl Fn(usize) -> f64) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(place) => values(*place),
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
