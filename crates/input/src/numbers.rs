//! Numbers as people type them on a command line, and angles that seem to be in the wrong unit.

use std::f64::consts::TAU;

/// Why text could not be read as numbers.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    /// The text may be one number with a comma in it, or two numbers.
    #[error(
        "'{0}' is ambiguous: write a fraction with a point and no other mark, \
         and put a space between two numbers"
    )]
    Ambiguous(String),
    /// The word is not a number, or is infinite or NaN.
    #[error("'{0}' is not a finite number")]
    NotFinite(String),
}

/// Parses one or more numbers. Text that could be either one or two, such as `0,5`, is refused.
pub fn parse_numbers(text: &str) -> Result<Vec<f64>, NumberError> {
    let text = text.trim();
    let numbers = parse_vector(text)?;
    if numbers.len() == 2 && text.replace(',', ".").parse::<f64>().is_ok() {
        return Err(NumberError::Ambiguous(text.into()));
    }
    Ok(numbers)
}

/// Parses finite numbers separated by spaces or commas.
///
/// Use it where a single number would not do, so that `0,5` can only be two.
pub fn parse_vector(text: &str) -> Result<Vec<f64>, NumberError> {
    let list = text.trim().trim_start_matches('[').trim_end_matches(']');
    // With spaces about, "1,5" may be a decimal comma, so it is not split.
    let has_spaces = list.contains(char::is_whitespace);
    let is_separator = |letter: char| letter.is_whitespace() || letter == ',' && !has_spaces;
    let words = list
        .split(is_separator)
        .map(|word| word.trim_end_matches(','));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    // Nobody starts a number as the last ones of "1,000" and "0,05" start.
    let has_leading_zero = |word: &&str| matches!(word.as_bytes(), [b'0', b'0'..=b'9', ..]);
    if !has_spaces && words.iter().skip(1).any(has_leading_zero) {
        return Err(NumberError::Ambiguous(list.into()));
    }
    words.into_iter().map(parse_number).collect()
}

fn parse_number(word: &str) -> Result<f64, NumberError> {
    match word.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ if word.contains(',') => Err(NumberError::Ambiguous(word.into())),
        _ => Err(NumberError::NotFinite(word.into())),
    }
}

/// Returns whether an angle that is read as radians was more likely meant as degrees.
///
/// Real joints go a little beyond a turn, and a limit in the thousands means that there is none.
pub fn looks_like_degrees(angle_rad: f64) -> bool {
    let size = angle_rad.abs();
    let threshold = if size.fract() == 0.0 { TAU } else { 2.1 * TAU };
    size > threshold && size <= 720.0
}

/// Returns the warning for an angle, called `what`, that [`looks_like_degrees`].
pub fn degrees_warning(what: &str, angle_rad: f64) -> String {
    let turns = angle_rad.abs() / TAU;
    let meant_rad = angle_rad.to_radians();
    format!(
        "{what} is {angle_rad} rad, or {turns:.1} turns, which looks like degrees; \
         {angle_rad}° is {meant_rad:.4} rad"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_read_with_spaces_or_commas() {
        for text in ["0 5", "0, 5", "[0,5]", "0.0,5", "0,5.0"] {
            assert_eq!(parse_numbers(text), Ok(vec![0.0, 5.0]), "{text}");
        }
        assert_eq!(parse_numbers("100,200,300"), Ok(vec![100.0, 200.0, 300.0]));
        assert_eq!(parse_numbers("1,-5"), Ok(vec![1.0, -5.0]));
    }

    #[test]
    fn what_could_be_one_number_is_refused() {
        for text in [
            "0,5",
            "-1,25",
            "1,5e-3",
            "0,5 0,5 0",
            "1,000",
            "1,000.5",
            "1,000,000",
            "0,05,0",
        ] {
            let message = parse_numbers(text).unwrap_err().to_string();
            assert!(message.contains("is ambiguous"), "{text}");
        }
    }

    #[test]
    fn degrees_are_told_from_the_limits_of_real_joints() {
        for angle in [90.0, -170.0, 10.0, 22.5, 360.0] {
            assert!(looks_like_degrees(angle), "{angle}");
        }
        for angle in [3.0, TAU, 6.981, 12.57, 1e3, 1e16] {
            assert!(!looks_like_degrees(angle), "{angle}");
        }
    }
}
