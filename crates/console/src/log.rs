//! Logs go to standard error, as `warning: …` and `error: …` lines.

use crate::progress::BARS;
use std::io::Write;
use std::sync::OnceLock;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

pub fn start_logging() {
    tracing_subscriber::fmt()
        .with_max_level(Level::INFO)
        .with_writer(|| AboveBars)
        .event_format(Plain)
        .init();
}

type Listener = Box<dyn Fn(Level, &str) + Send + Sync>;

static LISTENER: OnceLock<Listener> = OnceLock::new();

/// It hears every later line too. A process has one, and it must not log.
pub fn copy_logs_to(listener: impl Fn(Level, &str) + Send + Sync + 'static) {
    LISTENER.get_or_init(|| Box::new(listener));
}

struct Plain;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static>
    FormatEvent<S, N> for Plain
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut out: Writer<'_>,
        event: &Event<'_>,
    ) -> std::fmt::Result {
        match *event.metadata().level() {
            Level::ERROR => out.write_str("error: ")?,
            Level::WARN => out.write_str("warning: ")?,
            _ => {}
        }
        let mut text = String::new();
        context.format_fields(Writer::new(&mut text), event)?;
        if *event.metadata().level() == Level::WARN {
            crate::keep_warning(&text);
        }
        LISTENER
            .get()
            .inspect(|listener| listener(*event.metadata().level(), &text));
        writeln!(out, "{text}")
    }
}

struct AboveBars;

impl Write for AboveBars {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        // With the terminal gone there is nowhere to report it, and a run must still close its bag.
        let _ = BARS.suspend(|| std::io::stderr().write_all(line));
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
