//! Assembles a page as one HTML file, which holds its own styles, scripts and data.

use super::chart::{Chart, Line, Section};
use super::markup::{MAX_TITLE_CHARS, clipped, note, number, table};
use super::outcome::outcome;
use super::run::ReportedRun;
use lodestone_web::{UPLOT_LICENCE, UPLOT_SCRIPT, UPLOT_STYLE};
use serde::Serialize;
use std::io::{self, Write};

const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

/// A line as `report.js` takes it. Single precision is finer than any screen.
#[derive(Serialize)]
struct LineData<'a> {
    label: &'a str,
    colour: usize,
    dashes: usize,
    times: Vec<f64>,
    values: Vec<f32>,
}

/// Writes a report's page. Without a `title`, the runs' names are its heading.
pub fn write_page(
    out: &mut dyn Write,
    title: Option<&str>,
    runs: &[ReportedRun],
    sections: &[Section],
) -> io::Result<()> {
    let names: Vec<&str> = runs.iter().map(|run| run.name.as_str()).collect();
    write_head(out, title.unwrap_or(&names.join(", ")))?;
    write!(out, "<nav><a href=\"#outcome\">Outcome</a>")?;
    for (index, section) in sections.iter().enumerate() {
        let title = clipped(&section.title, MAX_TITLE_CHARS);
        write!(out, " <a href=\"#section-{index}\">{title}</a>")?;
    }
    writeln!(out, "</nav></header>\n<main>")?;
    // Figures that were asked for by name are what the reader came for, so they go first.
    if title.is_some() {
        write_sections(out, sections)?;
        write_outcomes(out, runs)?;
    } else {
        write_outcomes(out, runs)?;
        write_sections(out, sections)?;
    }
    writeln!(
        out,
        "</main>\n<footer>Drag across a plot to zoom, double-click to go back, and click a name in \
         a legend to hide its line. A long run is thinned to the least and greatest value of each \
         stretch, so every peak is there.</footer>\n\
         <script>/* uPlot\n{UPLOT_LICENCE} */\n{UPLOT_SCRIPT}</script>\n\
         <script>{SCRIPT}</script>\n</html>"
    )
}

/// Writes a page that has no script. Each section is a title and its HTML, and one with no HTML is
/// left out.
pub fn write_plain_page(
    out: &mut dyn Write,
    title: &str,
    sections: &[(&str, String)],
) -> io::Result<()> {
    write_head(out, title)?;
    writeln!(out, "</header>\n<main>")?;
    for (title, html) in sections.iter().filter(|(_, html)| !html.is_empty()) {
        let title = clipped(title, MAX_TITLE_CHARS);
        writeln!(
            out,
            "<section><h2>{title}</h2><div class=\"run\">{html}</div></section>"
        )?;
    }
    writeln!(out, "</main>\n<footer></footer></html>")
}

fn write_head(out: &mut dyn Write, heading: &str) -> io::Result<()> {
    let heading = clipped(heading, MAX_TITLE_CHARS);
    write!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{CONTENT_SECURITY_POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{heading} · Lodestone</title>\n<link rel=\"icon\" href=\"data:,\">\n\
         <style>{UPLOT_STYLE}\n{STYLE}</style>\n\
         <header><p class=\"brand\">Lodestone report</p><h1>{heading}</h1>"
    )
}

fn write_outcomes(out: &mut dyn Write, runs: &[ReportedRun]) -> io::Result<()> {
    let articles: String = runs.iter().map(outcome).collect();
    writeln!(
        out,
        "<section id=\"outcome\"><h2>Outcome</h2><div class=\"runs\">\n{articles}</div></section>"
    )
}

fn write_sections(out: &mut dyn Write, sections: &[Section]) -> io::Result<()> {
    for (index, section) in sections.iter().enumerate() {
        let title = clipped(&section.title, MAX_TITLE_CHARS);
        let note = note(&section.note);
        writeln!(
            out,
            "<section id=\"section-{index}\"><h2>{title}</h2>{note}<div class=\"charts\">"
        )?;
        for panel in &section.panels {
            writeln!(out, "<div class=\"run\">{panel}</div>")?;
        }
        for chart in &section.charts {
            write_chart(out, chart)?;
        }
        writeln!(out, "</div></section>")?;
    }
    Ok(())
}

fn write_chart(out: &mut dyn Write, chart: &Chart) -> io::Result<()> {
    let lines: Vec<LineData> = chart.lines.iter().map(line_data).collect();
    // With `<` escaped, no text in the data can close its element.
    let data = serde_json::to_string(&lines)?.replace('<', "\\u003c");
    let rows = chart.lines.iter().map(|line| ("", extremes(line)));
    let extremes = table(["", "Least", "at (s)", "Greatest", "at (s)"], rows);
    writeln!(
        out,
        "<figure data-axis=\"{}\"><figcaption>{}</figcaption><div class=\"plot\"></div>{}\
         <details><summary>Least and greatest</summary>{extremes}</details>\
         <script type=\"application/json\">{data}</script></figure>",
        clipped(&chart.axis, MAX_TITLE_CHARS),
        clipped(&chart.title, MAX_TITLE_CHARS),
        note(&chart.note)
    )
}

fn line_data(line: &Line) -> LineData<'_> {
    LineData {
        label: &line.label,
        colour: line.colour,
        dashes: line.dashes,
        times: line.points.iter().map(|&[time_s, _]| time_s).collect(),
        values: line.points.iter().map(|&[_, value]| value as f32).collect(),
    }
}

/// Returns a line's label, its minimum and its maximum, each with the time when it first occurs.
fn extremes(line: &Line) -> [String; 5] {
    let points = line.points.iter().copied();
    let min = points.clone().min_by(|a, b| a[1].total_cmp(&b[1]));
    let max = points.min_by(|a, b| b[1].total_cmp(&a[1]));
    let [min_s, min] = min.unwrap_or([f64::NAN; 2]);
    let [max_s, max] = max.unwrap_or([f64::NAN; 2]);
    [
        line.label.clone(),
        number(min),
        min_s.to_string(),
        number(max),
        max_s.to_string(),
    ]
}
