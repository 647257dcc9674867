//! Puts the page together as one file that asks for nothing else.

use super::chart::{Chart, Line, Section};
use super::digest::Run;
use super::tables::{clipped, number, outcome, table};
use lodestone_web::{UPLOT_LICENCE, UPLOT_SCRIPT, UPLOT_STYLE};
use serde::Serialize;
use std::io::{self, Write};

const POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

/// A line as the script takes it. Single precision is finer than any screen.
#[derive(Serialize)]
struct Drawn<'a> {
    label: &'a str,
    colour: usize,
    dashes: usize,
    times: Vec<f64>,
    values: Vec<f32>,
}

pub fn write(
    out: &mut dyn Write,
    title: Option<&str>,
    runs: &[Run],
    sections: &[Section],
) -> io::Result<()> {
    let names = runs
        .iter()
        .map(|run| run.name.as_str())
        .collect::<Vec<_>>()
        .join(", ");
    let heading = clipped(title.unwrap_or(&names), 200);
    write_head(out, &heading)?;
    write!(out, "<nav><a href=\"#outcome\">Outcome</a>")?;
    for (index, section) in sections.iter().enumerate() {
        write!(
            out,
            " <a href=\"#section-{index}\">{}</a>",
            clipped(&section.title, 200)
        )?;
    }
    writeln!(out, "</nav></header>\n<main>")?;
    let outcomes = format!(
        "<section id=\"outcome\"><h2>Outcome</h2><div class=\"runs\">\n{}</div></section>\n",
        runs.iter().map(outcome).collect::<String>()
    );
    // Figures that were asked for by name are what the reader came for.
    let (before, after) = if title.is_some() {
        ("", &*outcomes)
    } else {
        (&*outcomes, "")
    };
    out.write_all(before.as_bytes())?;
    for (index, section) in sections.iter().enumerate() {
        writeln!(
            out,
            "<section id=\"section-{index}\"><h2>{}</h2>{}<div class=\"charts\">",
            clipped(&section.title, 200),
            note(&section.note)
        )?;
        section
            .charts
            .iter()
            .try_for_each(|chart| write_chart(out, chart))?;
        writeln!(out, "</div></section>")?;
    }
    writeln!(
        out,
        "{after}</main>\n<footer>Drag across a plot to zoom, double-click to go back, and click a name in a legend to \
         hide its line. A long run is thinned to the least and greatest value of each stretch, so every peak is there.</footer>"
    )?;
    writeln!(
        out,
        "<script>/* uPlot\n{UPLOT_LICENCE} */\n{UPLOT_SCRIPT}</script>\n<script>{SCRIPT}</script>"
    )?;
    writeln!(out, "</html>")
}

/// One with no script. Each section has a title, and HTML.
pub fn write_plain_page(
    out: &mut dyn Write,
    title: &str,
    sections: &[(&str, String)],
) -> io::Result<()> {
    write_head(out, &clipped(title, 200))?;
    writeln!(out, "</header>\n<main>")?;
    for (title, html) in sections.iter().filter(|own| !own.1.is_empty()) {
        writeln!(
            out,
            "<section><h2>{}</h2><div class=\"run\">{html}</div></section>",
            clipped(title, 200)
        )?;
    }
    writeln!(out, "</main>\n<footer></footer></html>")
}

fn write_head(out: &mut dyn Write, heading: &str) -> io::Result<()> {
    write!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{heading} · Lodestone</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>{UPLOT_STYLE}\n{STYLE}</style>\n\
         <header><p class=\"brand\">Lodestone report</p><h1>{heading}</h1>"
    )
}

pub fn note(text: &str) -> String {
    if text.is_empty() {
        String::new()
    } else {
        format!("<p class=\"note\">{}</p>", clipped(text, 4000))
    }
}

fn write_chart(out: &mut dyn Write, chart: &Chart) -> io::Result<()> {
    let lines: Vec<Drawn> = chart.lines.iter().map(drawn).collect();
    // No text in the data can then close its element.
    let data = serde_json::to_string(&lines)?.replace('<', "\\u003c");
    let extremes = table(
        ["", "Least", "at (s)", "Greatest", "at (s)"],
        chart.lines.iter().map(extremes),
    );
    writeln!(
        out,
        "<figure data-axis=\"{}\"><figcaption>{}</figcaption><div class=\"plot\"></div>{}\
         <details><summary>Least and greatest</summary>{extremes}</details><script type=\"application/json\">{data}</script></figure>",
        clipped(&chart.axis, 200),
        clipped(&chart.title, 200),
        note(&chart.note)
    )
}

fn drawn(line: &Line) -> Drawn<'_> {
    let (times, values) = line
        .points
        .iter()
        .map(|point| (point[0], point[1] as f32))
        .unzip();
    Drawn {
        label: &line.label,
        colour: line.colour,
        dashes: line.dashes,
        times,
        values,
    }
}

fn extremes(line: &Line) -> (&'static str, [String; 5]) {
    let first_extreme = |sign: f64| {
        line.points
            .iter()
            .min_by(|a, b| (sign * a[1]).total_cmp(&(sign * b[1])))
            .copied()
    };
    let [[least_s, least], [most_s, most]] =
        [1.0, -1.0].map(|sign| first_extreme(sign).unwrap_or([f64::NAN; 2]));
    (
        "",
        [
            line.label.clone(),
            number(least),
            least_s.to_string(),
            number(most),
            most_s.to_string(),
        ],
    )
}
