//! Logs go to standard error, as `warning: …` and `error: …` lines.

use crate::progress::BARS;
use std::io::Write;
use std::sync::OnceLock;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

/// Sends this process's log to standard error. Call it once, at the start of the program.
pub fn start_logging() {
    tracing_subscriber::fmt()
        .with_max_level(Level::INFO)
        .with_writer(|| StderrAboveBars)
        .event_format(PlainFormat)
        .init();
}

type LogListener = Box<dyn Fn(Level, &str) + Send + Sync>;

static LISTENER: OnceLock<LogListener> = OnceLock::new();

/// Gives every later line of the log to `listener` too. A process has only one listener, which must
/// not log.
pub fn copy_logs_to(listener: impl Fn(Level, &str) + Send + Sync + 'static) {
    LISTENER.get_or_init(|| Box::new(listener));
}

struct PlainFormat;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static>
    FormatEvent<S, N> for PlainFormat
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut out: Writer<'_>,
        event: &Event<'_>,
    ) -> std::fmt::Result {
        let level = *event.metadata().level();
        match level {
            Level::ERROR => out.write_str("error: ")?,
            Level::WARN => out.write_str("warning: ")?,
            _ => {}
        }
        let mut text = String::new();
        context.format_fields(Writer::new(&mut text), event)?;
        if level == Level::WARN {
            crate::keep_warning(&text);
        }
        if let Some(listener) = LISTENER.get() {
            listener(level, &text);
        }
        writeln!(out, "{text}")
    }
}

/// Standard error, written so that a line appears above the progress bars.
struct StderrAboveBars;

impl Write for StderrAboveBars {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        // With the terminal gone there is nowhere to report an error, and a run must still close
        // its bag.
        let _ = BARS.suspend(|| std::io::stderr().write_all(line));
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
