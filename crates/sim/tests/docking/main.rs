//! Contact, latches and docking, as scenarios flown in one process.

mod berths;
#[allow(dead_code)]
#[path = "../common/mod.rs"]
mod common;
mod facility;
mod grips;
mod impacts;
mod latches;
mod mechanisms;
mod pairs;
mod perching;
mod sensors;

use common::summary_of;
use lodestone_physics::step::ContactEventKind;
use lodestone_sim::Summary;

fn run(text: &str) -> Summary {
    summary_of(&common::load(text))
}

fn latch_events(summary: &Summary) -> Vec<ContactEventKind> {
    summary.latches.iter().map(|record| record.event).collect()
}

/// One extreme of a load sensor's readings.
struct PeakLoad {
    time_s: f64,
    /// The force and then the torque at that time, in the sensor's axes.
    load: [f64; 6],
}

/// Returns a sensor's extreme of that name, such as `fx_max`.
#[track_caller]
fn extreme(summary: &Summary, sensor: &str, name: &str) -> PeakLoad {
    let Some(record) = summary.loads.iter().find(|record| record.sensor == sensor) else {
        panic!("{summary}")
    };
    let peak = record.extremes.iter().find(|peak| peak.of == name).unwrap();
    PeakLoad {
        time_s: peak.time_s,
        load: std::array::from_fn(|part| [peak.force_n, peak.torque_n_m][part / 3][part % 3]),
    }
}
