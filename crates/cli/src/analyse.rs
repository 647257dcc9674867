//! The commands that read bags.

use crate::handover;
use crate::outcome::reported;
use clap::{Args, Subcommand, ValueEnum};
use lodestone_console::{BAG_HELP, BrowserArgs, EchoArgs, Failure, PlayArgs, SpanArgs, print};
use lodestone_record::{REPORT_FILE, is_report};
use lodestone_report::{Export, Plot, TableFormat, save, write_report};
use lodestone_sim::SUMMARY_FILE;
use lodestone_view::{Port, Replay, Source};
use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

const FIELD_HELP: &str = "\
A field is a topic and a path in its messages, or a body's state:
  /honey/emff/wrench.wrench.force.x   one number
  /honey/emff/wrench.wrench.force     all the numbers below it
  honey.x, or x for every body        x y z, qx qy qz qw, vx vy vz, wx wy wz, roll pitch yaw";

/// Of a plot's sides, in pixels.
const SIDES: std::ops::RangeInclusive<u32> = 200..=4000;

#[derive(Subcommand)]
pub enum BagCommand {
    /// Watch a bag in 3D, in a browser; with no bag, the running simulation
    View {
        #[arg(help = BAG_HELP)]
        bag: Option<PathBuf>,
        #[command(flatten)]
        browser: BrowserArgs,
    },
    /// Write a page with the outcome and the plots of a run, or of several laid over one another
    Report(ReportArgs),
    /// Draw fields of a bag against time, as SVG or PNG
    #[command(after_help = FIELD_HELP)]
    Plot(PlotArgs),
    /// Print what a bag holds, and check it for damage
    Info {
        #[arg(help = BAG_HELP)]
        bag: PathBuf,
    },
    /// Print a topic of a running simulation, or of a bag, as YAML
    Echo {
        #[command(flatten)]
        echo: EchoArgs,
        #[arg(long, help = BAG_HELP)]
        bag: Option<PathBuf>,
        #[command(flatten)]
        span: SpanArgs,
    },
    /// Write a bag as CSV or Parquet: every body's state at every tick, or one topic
    Export(ExportArgs),
    /// Publish a bag on the ROS graph
    Play(PlayArgs),
}

#[derive(Args)]
pub struct ReportArgs {
    #[arg(required = true, value_name = "BAG", help = BAG_HELP)]
    bags: Vec<PathBuf>,

    /// The page [default: report.html, in the run's folder if there is one run]
    #[arg(short, long, visible_alias = "output", value_name = "FILE")]
    out: Option<PathBuf>,

    /// A YAML file that chooses the plots
    #[arg(long, value_name = "FILE")]
    figures: Option<PathBuf>,

    /// Replace a report.html in the working folder, or one in the run's folder that Lodestone did not write
    #[arg(long)]
    force: bool,
}

#[derive(Args)]
pub struct PlotArgs {
    #[arg(help = BAG_HELP)]
    bag: PathBuf,

    #[arg(required = true, value_name = "FIELD")]
    fields: Vec<String>,

    /// Draw them against this field, in place of time
    #[arg(long, value_name = "FIELD")]
    against: Option<String>,

    /// A file that ends in .svg or .png
    #[arg(short, long, visible_alias = "output", value_name = "FILE")]
    out: PathBuf,

    #[command(flatten)]
    span: SpanArgs,

    /// A line above the figure
    #[arg(long)]
    title: Option<String>,

    /// The next curve's name in the legend
    #[arg(long = "label", value_name = "TEXT")]
    labels: Vec<String>,

    /// In pixels at 96 to the inch, as in 720x400. A PNG has three dots to each
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
}

#[derive(Args)]
pub struct ExportArgs {
    #[arg(help = BAG_HELP)]
    bag: PathBuf,

    /// This topic's messages instead, a column per field
    #[arg(long)]
    topic: Option<String>,

    /// Keep only this column, or those below it
    #[arg(long = "field", value_name = "FIELD", value_delimiter = ',')]
    fields: Vec<String>,

    #[command(flatten)]
    span: SpanArgs,

    /// Keep the first message of each period of this rate
    #[arg(long, value_name = "HZ", value_parser = rate, allow_negative_numbers = true)]
    rate: Option<f64>,

    /// [default: standard output]
    #[arg(short, long, visible_alias = "output", value_name = "FILE")]
    out: Option<PathBuf>,

    /// [default: parquet if the file ends in .parquet, or else csv]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Parquet,
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| SIDES.contains(side));
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| {
        format!(
            "expected a width and a height from {} to {}, as in 720x400",
            SIDES.start(),
            SIDES.end()
        )
    })
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| *rate > 0.0 && *rate <= 1e9)
        .ok_or("expected a rate above 0, up to 1e9")
}

impl BagCommand {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::View {
                bag: Some(bag),
                browser,
            } => view(&bag, &browser),
            Self::Report(args) => report(args),
            Self::Plot(PlotArgs {
                bag,
                fields,
                against,
                out,
                span,
                title,
                labels,
                size,
            }) => reported(
                Plot {
                    bag,
                    fields,
                    against,
                    window: span.window(None)?,
                    title,
                    labels,
                    size,
                }
                .save(&out),
            ),
            Self::Info { bag } => reported(lodestone_report::info(&bag, stdout().lock())),
            Self::Echo {
                echo,
                bag: Some(bag),
                span,
            } => reported(lodestone_report::echo(
                &bag,
                &echo.topic,
                &span.window(None)?,
                echo.once,
                stdout().lock(),
            )),
            Self::Export(args) => export(args),
            Self::View { bag: None, .. } => handover::to("view"),
            Self::Echo { bag: None, .. } => handover::to("echo"),
            Self::Play(_) => handover::to("play"),
        }
    }
}

fn view(bag: &Path, browser: &BrowserArgs) -> Result<(), Failure> {
    let replay = Replay::open(bag)?;
    let (port, stop) = (
        Port::open(browser.port).map_err(Failure::run)?,
        lodestone_console::stop_flag()?,
    );
    browser.invite(
        &port
            .serve(Source::Replay(replay.into()))
            .map_err(Failure::run)?,
    );
    tracing::info!("Ctrl-C ends it");
    while !stop.load(Ordering::Relaxed) {
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

fn report(
    ReportArgs {
        bags,
        out,
        figures,
        force,
    }: ReportArgs,
) -> Result<(), Failure> {
    let is_run_folder =
        |path: &PathBuf| path.join("bag").is_dir() || path.join(SUMMARY_FILE).is_file();
    let out = match (out, &bags[..]) {
        (Some(out), _) => out,
        (None, [run]) if figures.is_none() && is_run_folder(run) => {
            let page = run.join(REPORT_FILE);
            if page.exists() && !is_report(&page) && !force {
                return Err(Failure::BadInput(format!(
                    "{} is no report of Lodestone's; name the page with -o, or replace it with --force",
                    page.display()
                )));
            }
            page
        }
        // It may be of other runs.
        (None, _) if Path::new(REPORT_FILE).exists() && !force => {
            return Err(Failure::BadInput(format!(
                "{REPORT_FILE} is there already; name the page with -o, or replace it with --force"
            )));
        }
        (None, _) => REPORT_FILE.into(),
    };
    if figures
        .as_ref()
        .is_some_and(|figures| lodestone_console::is_same_file(figures, &out))
    {
        return Err(Failure::BadInput(format!(
            "{}: that is the file of figures; choose another name",
            out.display()
        )));
    }
    reported(save(&out, |page| {
        write_report(&bags, figures.as_deref(), page)
    }))?;
    if out.is_file() {
        print(format_args!("{}\n", out.display()));
    }
    Ok(())
}

fn export(
    ExportArgs {
        bag,
        topic,
        fields,
        span,
        rate,
        out,
        format,
    }: ExportArgs,
) -> Result<(), Failure> {
    let ending = out
        .as_ref()
        .and_then(|out| out.extension())
        .unwrap_or_default();
    let format = match format {
        Some(Format::Parquet) => TableFormat::Parquet,
        None if ending.eq_ignore_ascii_case("parquet") => TableFormat::Parquet,
        Some(Format::Csv) | None => TableFormat::Csv,
    };
    let export = Export {
        bag,
        topic,
        fields,
        window: span.window(rate)?,
        format,
    };
    match out {
        Some(path) => reported(save(&path, |file| export.write(file))),
        None if format == TableFormat::Parquet && stdout().is_terminal() => Err(Failure::BadInput(
            "Parquet is not text; name a file with -o".into(),
        )),
        None => reported(export.write(&mut stdout())),
    }
}
