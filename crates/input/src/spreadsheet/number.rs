//! Reads a cell's number, whichever marks it has for fractions and thousands.

/// Marks that only ever group digits.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

/// What a cell means with a point as the decimal mark, and what it means with a comma.
#[derive(Clone, Copy)]
pub struct CellNumber {
    /// The number, if the cell is one when a point is the decimal mark.
    pub with_point: Option<f64>,
    /// The number, if the cell is one when a comma is the decimal mark.
    pub with_comma: Option<f64>,
}

impl CellNumber {
    /// Reads a cell with each of the two decimal marks.
    pub fn parse(cell: &str) -> Self {
        let cell = cell.trim_matches('"').replace('−', "-");
        Self {
            with_point: parse_with_marks(&cell, '.', ','),
            with_comma: parse_with_marks(&cell, ',', '.'),
        }
    }

    /// Returns whether the cell is a finite number with either decimal mark.
    pub fn is_number(self) -> bool {
        self.with_point.is_some() || self.with_comma.is_some()
    }

    /// Returns the decimal mark that this cell proves, as `0,35` does and `1,000` does not.
    pub fn decimal_mark(self) -> Option<char> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some('.'),
            (None, Some(_)) => Some(','),
            _ => None,
        }
    }
}

fn parse_with_marks(cell: &str, decimal_mark: char, thousands_mark: char) -> Option<f64> {
    let is_group_mark =
        |character: char| character == thousands_mark || GROUP_MARKS.contains(&character);
    let (whole, fraction) = cell.split_once(decimal_mark).unwrap_or((cell, ""));
    if whole.contains(is_group_mark) {
        let mut groups = whole.trim_start_matches(['-', '+']).split(is_group_mark);
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let first = groups.next()?;
        let starts_well =
            (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
        if !starts_well || !groups.all(|group| group.len() == 3 && is_digits(group)) {
            return None;
        }
    }
    let mut plain = whole.replace(is_group_mark, "");
    if !fraction.is_empty() {
        plain.extend([".", fraction]);
    }
    plain.parse().ok().filter(|value: &f64| value.is_finite())
}
