//! Makes text from users safe to put in HTML, in XML or on a terminal.

/// Escapes text for use between the tags or quotes of HTML or XML.
pub fn escape_markup(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\'' => out.push_str("&#39;"),
            _ => out.push(letter),
        }
    }
    out
}

/// Replaces with spaces the control characters that would act on a terminal or spoil XML.
pub fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() || "\u{fffe}\u{ffff}".contains(letter),
        " ",
    )
}
