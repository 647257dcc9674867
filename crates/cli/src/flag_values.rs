//! Parses the values of flags that are numbers, pairs or vectors.

use lodestone_input::{NumberError, parse_numbers, parse_vector};
use lodestone_model::TOLERANCE_RANGE;
use lodestone_physics::Vec3;

/// The least and the greatest length of a plot's side, in pixels.
const PLOT_SIDE_RANGE: [u32; 2] = [200, 4000];

/// What is wrong with the value of a flag.
#[derive(Debug, thiserror::Error)]
pub enum FlagValueError {
    /// The text is not a list of numbers.
    #[error(transparent)]
    Number(#[from] NumberError),
    /// The list has the wrong length.
    #[error("expected {expected} number(s), got {found}")]
    WrongCount { expected: usize, found: usize },
    /// The list is neither one number for both of a pair, nor one for each.
    #[error("expected 1 or 2 numbers, got {found}")]
    NotAPair { found: usize },
    /// The number is zero or negative.
    #[error("expected a positive number")]
    NotPositive,
    /// A count has a fraction.
    #[error("expected whole numbers")]
    NotWhole,
    /// The value is not a number within the bounds.
    #[error("expected a number from {min:e} to {max}")]
    OutOfRange { min: f64, max: f64 },
    /// The value is not two lengths within the bounds.
    #[error("expected a width and a height from {min} to {max}, as in 720x400")]
    BadPlotSize { min: u32, max: u32 },
    /// The value is not a rate that timestamps in nanoseconds can have.
    #[error("expected a rate above 0, up to 1e9")]
    BadRate,
}

/// Parses exactly `N` numbers.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], FlagValueError> {
    let values = if N == 1 {
        parse_numbers(text)?
    } else {
        parse_vector(text)?
    };
    let found = values.len();
    let wrong_count = FlagValueError::WrongCount { expected: N, found };
    values.try_into().map_err(|_| wrong_count)
}

/// Parses one number.
pub fn number(text: &str) -> Result<f64, FlagValueError> {
    numbers(text).map(|[value]| value)
}

/// Parses one number above zero.
pub fn positive(text: &str) -> Result<f64, FlagValueError> {
    match number(text)? {
        value if value > 0.0 => Ok(value),
        _ => Err(FlagValueError::NotPositive),
    }
}

/// Parses a vector, `x,y,z`.
pub fn vector(text: &str) -> Result<Vec3, FlagValueError> {
    numbers::<3>(text).map(Vec3::from)
}

/// Parses one number for both of a pair, or one for each.
pub fn pair(text: &str) -> Result<[f64; 2], FlagValueError> {
    to_pair(&parse_numbers(text)?)
}

/// Parses a [`pair`] of numbers that are seldom fractions, so that `100,50` is two numbers and not
/// one with a decimal comma.
pub fn count_pair(text: &str) -> Result<[f64; 2], FlagValueError> {
    to_pair(&parse_vector(text)?)
}

fn to_pair(values: &[f64]) -> Result<[f64; 2], FlagValueError> {
    let found = values.len();
    match *values {
        [both] => Ok([both; 2]),
        [a, b] => Ok([a, b]),
        _ => Err(FlagValueError::NotAPair { found }),
    }
}

/// Parses a [`pair`] of whole numbers.
pub fn whole_pair(text: &str) -> Result<[usize; 2], FlagValueError> {
    let counts = count_pair(text)?;
    if counts.iter().any(|count| count.fract() != 0.0) {
        return Err(FlagValueError::NotWhole);
    }
    Ok(counts.map(|count| count as usize))
}

/// Parses the relative error that is allowed in the exact model of coils.
pub fn tolerance(text: &str) -> Result<f64, FlagValueError> {
    let [min, max] = TOLERANCE_RANGE;
    match text.parse() {
        Ok(value) if (min..=max).contains(&value) => Ok(value),
        _ => Err(FlagValueError::OutOfRange { min, max }),
    }
}

/// Parses the width and height of a plot in pixels, as in `720x400`.
pub fn plot_size(text: &str) -> Result<[u32; 2], FlagValueError> {
    let [min, max] = PLOT_SIDE_RANGE;
    let parse_side = |side: &str| match side.trim().parse() {
        Ok(pixels) if (min..=max).contains(&pixels) => Ok(pixels),
        _ => Err(FlagValueError::BadPlotSize { min, max }),
    };
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or_default();
    Ok([parse_side(width)?, parse_side(height)?])
}

/// Parses a rate in hertz.
pub fn rate(text: &str) -> Result<f64, FlagValueError> {
    match text.parse() {
        Ok(rate_hz) if rate_hz > 0.0 && rate_hz <= 1e9 => Ok(rate_hz),
        _ => Err(FlagValueError::BadRate),
    }
}

/// Parses a shift in time, in seconds either way.
pub fn time_offset(text: &str) -> Result<f64, FlagValueError> {
    let [min, max] = [-1e9, 1e9];
    match number(text)? {
        offset_s if (min..=max).contains(&offset_s) => Ok(offset_s),
        _ => Err(FlagValueError::OutOfRange { min, max }),
    }
}
