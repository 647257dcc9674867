//! Small pieces of HTML: numbers, escaped text, notes and tables.

use lodestone_input::escape_markup;

/// The most rows that a table shows. `summary.json` has them all.
pub const MAX_ROWS: usize = 100;
/// The most characters that a title or a name shows.
pub const MAX_TITLE_CHARS: usize = 200;
/// The most characters that a table's cell shows.
pub const MAX_CELL_CHARS: usize = 300;
const MAX_PARAGRAPH_CHARS: usize = 4000;

/// Returns a number as text, rounded to six significant digits.
pub fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e7).contains(&rounded.abs()) {
        // Adding zero turns −0 into 0.
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// Returns text escaped for HTML, and cut off with an ellipsis after `max_chars` characters.
pub fn clipped(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => escape_markup(&format!("{}…", &text[..end])),
        None => escape_markup(text),
    }
}

/// Returns text as an HTML paragraph of a CSS class.
pub fn paragraph(class: &str, text: &str) -> String {
    let text = clipped(text, MAX_PARAGRAPH_CHARS);
    format!("<p class=\"{class}\">{text}</p>")
}

/// Returns text as an HTML paragraph in small print, or nothing if the text is empty.
pub fn note(text: &str) -> String {
    match text {
        "" => String::new(),
        _ => paragraph("note", text),
    }
}

/// Returns an HTML table, or nothing if it has no rows. Each row is a CSS class, which may be
/// empty, and the text of its cells. The headings are HTML already.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl ExactSizeIterator<Item = (&'static str, [String; N])>,
) -> String {
    let row_count = rows.len();
    if row_count == 0 {
        return String::new();
    }
    let mut html = format!("<table><thead><tr><th>{}<tbody>", headings.join("<th>"));
    for (class, cells) in rows.take(MAX_ROWS) {
        let cells = cells
            .map(|cell| clipped(&cell, MAX_CELL_CHARS))
            .join("<td>");
        html += &match class {
            "" => format!("<tr><td>{cells}"),
            _ => format!("<tr class=\"{class}\"><td>{cells}"),
        };
    }
    if row_count > MAX_ROWS {
        html += &format!("<tr><td colspan=\"{N}\">and {} more", row_count - MAX_ROWS);
    }
    html + "</table>\n"
}
