//! The commands that read a bag: `view`, `report`, `plot`, `info`, `echo`, `export` and `play`.

use crate::flag_values::{plot_size, rate, time_offset};
use crate::handover;
use crate::outcome::finish_output;
use clap::{Args, Subcommand, ValueEnum};
use lodestone_console::{BAG_HELP, BrowserArgs, EchoArgs, Failure, PlayArgs, SpanArgs, print};
use lodestone_record::poses::{BodyChoice, Overlay};
use lodestone_record::{REPORT_FILE, is_report};
use lodestone_report::{Export, Plot, TableFormat, save, write_report};
use lodestone_sim::SUMMARY_FILE;
use lodestone_view::{Replay, ViewServer, ViewSource};
use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

const FIELD_HELP: &str = "\
A field is a topic and a path in its messages, or a body's state:
  /honey/emff/wrench.wrench.force.x   one number
  /honey/emff/wrench.wrench.force     all the numbers below it
  honey.x, or x for every body        x y z, qx qy qz qw, vx vy vz, wx wy wz, roll pitch yaw";

/// A command that reads a bag.
#[derive(Subcommand)]
pub enum BagCommand {
    /// Watch a bag in 3D, in a browser, with any others over it as ghosts; with no bag, the running simulation
    View {
        #[arg(value_name = "BAG", help = BAG_HELP)]
        bags: Vec<PathBuf>,
        #[command(flatten)]
        overlay: OverlayArgs,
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

/// The arguments that say how bags are laid over one another.
#[derive(Args)]
pub struct OverlayArgs {
    /// Show this body of another program's bag, as in honey=/gnc/ekf or honey=/tf:base_link
    /// [default: each body, from its best source]
    #[arg(long = "body", value_name = "NAME=SOURCE", requires = "bags")]
    bodies: Vec<BodyChoice>,

    /// Start the second bag this much later than the first. Repeat it for the third, and so on
    #[arg(long = "offset", value_name = "SECONDS", value_parser = time_offset, requires = "bags")]
    #[arg(allow_negative_numbers = true)]
    offsets_s: Vec<f64>,
}

impl OverlayArgs {
    fn overlay(self, bags: Vec<PathBuf>) -> Result<Overlay, Failure> {
        if self.offsets_s.len() >= bags.len() {
            return Err(Failure::BadInput(format!(
                "--offset: it shifts a bag after the first, and there are {} offset(s) for {} bag(s)",
                self.offsets_s.len(),
                bags.len()
            )));
        }
        Ok(Overlay {
            bags,
            bodies: self.bodies,
            offsets_s: self.offsets_s,
        })
    }
}

/// The arguments of `lodestone report`.
#[derive(Args)]
pub struct ReportArgs {
    #[arg(required = true, value_name = "BAG", help = BAG_HELP)]
    bags: Vec<PathBuf>,

    #[command(flatten)]
    overlay: OverlayArgs,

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

/// The arguments of `lodestone plot`.
#[derive(Args)]
pub struct PlotArgs {
    #[arg(help = BAG_HELP)]
    bag: PathBuf,

    #[arg(required = true, value_name = "FIELD")]
    fields: Vec<String>,

    /// Give a body this name, and take its state from this source, as in honey=/gnc/ekf
    #[arg(long = "body", value_name = "NAME=SOURCE")]
    bodies: Vec<BodyChoice>,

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
    #[arg(long, value_name = "WxH", value_parser = plot_size)]
    size: Option<[u32; 2]>,
}

/// The arguments of `lodestone export`.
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
    format: Option<TableFormatArg>,
}

#[derive(Clone, Copy, ValueEnum)]
enum TableFormatArg {
    Csv,
    Parquet,
}

impl BagCommand {
    /// Runs the command, or hands it over to a ROS program if it needs the live graph.
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::View { bags, .. } if bags.is_empty() => handover::to("view"),
            Self::View {
                bags,
                overlay,
                browser,
            } => view(&overlay.overlay(bags)?, &browser),
            Self::Report(args) => report(args),
            Self::Plot(args) => plot(args),
            Self::Info { bag } => finish_output(lodestone_report::info(&bag, stdout().lock())),
            Self::Echo {
                echo,
                bag: Some(bag),
                span,
            } => finish_output(lodestone_report::echo(
                &bag,
                &echo.topic,
                &span.window(None)?,
                echo.once,
                stdout().lock(),
            )),
            Self::Export(args) => export(args),
            Self::Echo { bag: None, .. } => handover::to("echo"),
            Self::Play(_) => handover::to("play"),
        }
    }
}

fn view(overlay: &Overlay, browser: &BrowserArgs) -> Result<(), Failure> {
    let replay = Replay::open(overlay)?;
    let port = ViewServer::open(browser.port).map_err(Failure::run)?;
    let stop = lodestone_console::stop_flag()?;
    let served = port.serve(ViewSource::Replay(replay.into()));
    browser.announce(&served.map_err(Failure::run)?);
    tracing::info!("Ctrl-C ends it");
    while !stop.load(Ordering::Relaxed) {
        std::thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

fn plot(args: PlotArgs) -> Result<(), Failure> {
    let plot = Plot {
        bag: args.bag,
        fields: args.fields,
        bodies: args.bodies,
        against: args.against,
        window: args.span.window(None)?,
        title: args.title,
        labels: args.labels,
        size: args.size,
    };
    finish_output(plot.save(&args.out))
}

fn report(args: ReportArgs) -> Result<(), Failure> {
    let out = report_path(&args)?;
    let figures = args.figures.as_deref();
    if figures.is_some_and(|figures| lodestone_console::is_same_file(figures, &out)) {
        let cause = "that is the file of figures; choose another name";
        return Err(Failure::BadInput(format!("{}: {cause}", out.display())));
    }
    let overlay = args.overlay.overlay(args.bags)?;
    finish_output(save(&out, |page| write_report(&overlay, figures, page)))?;
    if out.is_file() {
        print(format_args!("{}\n", out.display()));
    }
    Ok(())
}

/// Returns where the report goes. Unless it is named or forced, it replaces no file but the
/// earlier report of the same run.
fn report_path(args: &ReportArgs) -> Result<PathBuf, Failure> {
    const ADVICE: &str = "name the page with -o, or replace it with --force";
    if let Some(out) = &args.out {
        return Ok(out.clone());
    }
    if let [run] = &args.bags[..]
        && args.figures.is_none()
        && (run.join("bag").is_dir() || run.join(SUMMARY_FILE).is_file())
    {
        let page = run.join(REPORT_FILE);
        if page.exists() && !is_report(&page) && !args.force {
            let message = format!("{} is no report of Lodestone's; {ADVICE}", page.display());
            return Err(Failure::BadInput(message));
        }
        return Ok(page);
    }
    // A report in the working folder may be of other runs.
    if Path::new(REPORT_FILE).exists() && !args.force {
        let message = format!("{REPORT_FILE} is there already; {ADVICE}");
        return Err(Failure::BadInput(message));
    }
    Ok(REPORT_FILE.into())
}

fn export(args: ExportArgs) -> Result<(), Failure> {
    let ending = args.out.as_deref().and_then(Path::extension);
    let is_named_parquet = ending.is_some_and(|ending| ending.eq_ignore_ascii_case("parquet"));
    let format = match args.format {
        Some(TableFormatArg::Parquet) => TableFormat::Parquet,
        None if is_named_parquet => TableFormat::Parquet,
        Some(TableFormatArg::Csv) | None => TableFormat::Csv,
    };
    let export = Export {
        bag: args.bag,
        topic: args.topic,
        fields: args.fields,
        window: args.span.window(args.rate)?,
        format,
    };
    if let Some(path) = &args.out {
        return finish_output(save(path, |file| export.write(file)));
    }
    if format == TableFormat::Parquet && stdout().is_terminal() {
        let message = "Parquet is not text; name a file with -o";
        return Err(Failure::bad_input(message));
    }
    finish_output(export.write(&mut stdout()))
}
