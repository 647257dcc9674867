//! The syntax of formulas. Operators bind as they do in mathematics and in Python.

use super::FormulaError;
use super::expression::{Binary, Expression, Unary, and, are_equal, is_true, or};

pub use parser::formula;

/// The text may be well formed and still name a signal or a function that does not exist.
type Parsed = Result<Expression, FormulaError>;

peg::parser! {
    grammar parser(names: &[&str]) for str {
        pub rule formula() -> Parsed = _ whole:disjunction() _ { whole }

        rule disjunction() -> Parsed
            = first:conjunction() rest:(_ ("||" / keyword(<"or">)) _ next:conjunction() { next })* {
                join(or, first, rest)
            }

        rule conjunction() -> Parsed
            = first:negation() rest:(_ ("&&" / keyword(<"and">)) _ next:negation() { next })* {
                join(and, first, rest)
            }

        rule negation() -> Parsed
            = keyword(<"not">) _ operand:comparison() { apply(|x| (!is_true(x)).into(), operand) }
            / comparison()

        rule comparison() -> Parsed
            = first:sum() rest:(_ compare:comparator() _ next:sum() { (compare, next) })* { chain(first, rest) }

        rule comparator() -> Binary
            = "<=" { (|a, b| (a <= b).into()) as Binary }
            / ">=" { (|a, b| (a >= b).into()) as Binary }
            / "<" { (|a, b| (a < b).into()) as Binary }
            / ">" { (|a, b| (a > b).into()) as Binary }
            / "==" { (|a, b| are_equal(a, b).into()) as Binary }
            / "!=" { (|a, b| (!are_equal(a, b)).into()) as Binary }

        rule sum() -> Parsed
            = first:product() rest:(_ add:plus_or_minus() _ next:product() { (add, next) })* { fold(first, rest) }

        rule plus_or_minus() -> Binary
            = "+" { (|a, b| a + b) as Binary }
            / "-" { (|a, b| a - b) as Binary }

        rule product() -> Parsed
            = first:signed() rest:(_ times:times_or_over() _ next:signed() { (times, next) })* { fold(first, rest) }

        rule times_or_over() -> Binary
            = "*" { (|a, b| a * b) as Binary }
            / "/" { (|a, b| a / b) as Binary }
            / "%" { (|a, b| a % b) as Binary }

        /// A sign binds less tightly than a power, so -x^2 is -(x^2).
        rule signed() -> Parsed
            = signs:(sign:sign() _ { sign })* operand:power() {
                signs.into_iter().rev().fold(operand, |operand, sign| apply(sign, operand))
            }

        rule sign() -> Unary
            = "-" { (|x| -x) as Unary }
            / "+" { (|x| x) as Unary }
            / "!" { (|x| (!is_true(x)).into()) as Unary }

        /// Powers group from the right, so 2^3^2 is 2^9.
        rule power() -> Parsed
            = base:atom() exponent:(_ ("^" / "**") _ exponent:signed() { exponent })? {
                fold(base, exponent.map(|exponent| (f64::powf as Binary, exponent)))
            }

        rule atom() -> Parsed
            = number:number() { Ok(Expression::Number(number)) }
            / name:name() _ "(" _ arguments:disjunction() ** (_ "," _) _ ")" {
                arguments.into_iter().collect::<Result<_, _>>().and_then(|arguments| Expression::call(name, arguments))
            }
            / name:name() { Expression::named(name, names) }
            / "(" _ inner:disjunction() _ ")" { inner }

        rule number() -> f64
            = text:$((digit()+ ("." digit()*)? / "." digit()+) (['e' | 'E'] ['+' | '-']? digit()+)?) {?
                text.parse().or(Err("a number"))
            }

        rule name() -> &'input str = $(['a'..='z' | 'A'..='Z'] letter()*)
        rule keyword(word: rule<()>) = word() !letter()
        rule letter() = ['a'..='z' | 'A'..='Z' | '0'..='9' | '_']
        rule digit() = ['0'..='9']
        rule _ = [space if space.is_whitespace()]*
    }
}

fn apply(function: Unary, operand: Parsed) -> Parsed {
    Ok(Expression::Unary(function, Box::new(operand?)))
}

/// Groups from the left, so a - b - c is (a - b) - c.
fn fold(first: Parsed, rest: impl IntoIterator<Item = (Binary, Parsed)>) -> Parsed {
    let mut whole = first?;
    for (function, operand) in rest {
        whole = Expression::binary(function, whole, operand?);
    }
    Ok(whole)
}

fn join(function: Binary, first: Parsed, rest: Vec<Parsed>) -> Parsed {
    fold(first, rest.into_iter().map(|term| (function, term)))
}

/// Builds a chain of comparisons, such as 0 < x < 1.
fn chain(first: Parsed, rest: Vec<(Binary, Parsed)>) -> Parsed {
    if rest.is_empty() {
        return first;
    }
    let first = Box::new(first?);
    let mut comparisons = Vec::new();
    for (compare, operand) in rest {
        comparisons.push((compare, operand?));
    }
    Ok(Expression::Comparisons(first, comparisons))
}
