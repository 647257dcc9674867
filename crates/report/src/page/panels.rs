//! The charts that a run's report has, and the curves that gather in them.

use super::chart::{CURVE_POINTS, Chart, Line};
use crate::envelope::Envelope;
use std::collections::BTreeMap;

/// Of joints or coils in one chart.
const MAX_LINES: usize = 12;
const XYZ: &[&str] = &["x", "y", "z"];

/// In the order of the page.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Panel {
    Position,
    Displacement,
    Attitude,
    Velocity,
    BodyRates,
    PositionError,
    AttitudeError,
    Nozzles,
    Thrust,
    CoilCurrent,
    CoilForce,
    CoilTorque,
    Power,
    Efficiency,
    Charge,
    Wheels,
    ContactLoad,
    Joints,
    Separation,
    SeparationRange,
    FormationError,
    FormationUse,
    Energy,
    EnergyDrift,
    MomentumDrift,
    AngularMomentumDrift,
}

impl Panel {
    /// Its title, its axis and, unless the run names them, its lines.
    fn words(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Position => ("Position", "position (m)", XYZ),
            Self::Displacement => ("Displacement from the start", "displacement (m)", XYZ),
            Self::Attitude => ("Attitude", "angle (rad)", &["roll", "pitch", "yaw"]),
            Self::Velocity => ("Velocity, world axes", "velocity (m/s)", XYZ),
            Self::BodyRates => ("Angular rates, body axes", "rate (rad/s)", XYZ),
            Self::PositionError => ("Tracking error in position", "error (m)", &["error"]),
            Self::AttitudeError => ("Tracking error in attitude", "error (rad)", &["error"]),
            Self::Nozzles => (
                "Fan use: nozzle opening",
                "opening (%)",
                &["widest", "mean"],
            ),
            Self::Thrust => (
                "Fan use: thrust",
                "force (N)",
                &["net force", "strongest nozzle"],
            ),
            Self::CoilCurrent => ("Coil current", "current (A; RMS if AC)", &[]),
            Self::CoilForce => ("Coil force, world axes", "force (N)", XYZ),
            Self::CoilTorque => ("Coil torque, world axes", "torque (N·m)", XYZ),
            Self::Power => ("Power", "power (W)", &["supplied", "heat", "received"]),
            Self::Efficiency => (
                "Efficiency of power transfer",
                "received over all supplied (%)",
                &["efficiency"],
            ),
            Self::Charge => ("Battery", "charge (J)", &["charge"]),
            Self::Wheels => ("Wheel momentum", "momentum (N·m·s)", &[]),
            Self::FormationError => ("Formation error", "from the plan (m)", &["error"]),
            Self::FormationUse => (
                "Formation's use of its limits",
                "share (%)",
                &["coil force", "fullest wheel"],
            ),
            Self::ContactLoad => (
                "Contact load",
                "force (N)",
                &["peak within the tick", "mean of the tick"],
            ),
            Self::Joints => ("Joint positions", "position (rad or m)", &[]),
            Self::Separation => ("Separation", "distance (m)", &[]),
            Self::SeparationRange => (
                "Separation of all pairs",
                "distance (m)",
                &["nearest", "furthest"],
            ),
            Self::Energy => (
                "Energy",
                "energy (J)",
                &["kinetic", "gravity", "magnetic", "springs"],
            ),
            Self::EnergyDrift => ("Drift in energy", "change (J)", &["total"]),
            Self::MomentumDrift => ("Drift in momentum", "change (N·s)", XYZ),
            Self::AngularMomentumDrift => ("Drift in angular momentum", "change (N·m·s)", XYZ),
        }
    }
}

/// Shares a run's points among its curves, however many they turn out to be.
pub struct Room {
    pub points: usize,
    pub curves: usize,
}

impl Room {
    fn per_curve(&self) -> usize {
        (self.points / self.curves.max(1)).clamp(8, CURVE_POINTS)
    }
}

/// Of one body, or of the world.
#[derive(Default)]
pub struct Panels(BTreeMap<Panel, Vec<(String, Envelope)>>);

impl Panels {
    /// A value for each of the panel's own lines, from the one numbered `first`.
    pub fn add<const N: usize>(
        &mut self,
        panel: Panel,
        first: usize,
        time_s: f64,
        values: [f64; N],
        room: &mut Room,
    ) {
        self.add_named(
            panel,
            time_s,
            (first..).zip(values),
            |line| panel.words().2[line].into(),
            room,
        );
    }

    pub fn add_named(
        &mut self,
        panel: Panel,
        time_s: f64,
        values: impl Iterator<Item = (usize, f64)>,
        name: impl Fn(usize) -> String,
        room: &mut Room,
    ) {
        let (lines, points) = (self.0.entry(panel).or_default(), room.per_curve());
        for (line, value) in values.take(MAX_LINES) {
            while lines.len() <= line {
                lines.push((name(lines.len()), Envelope::default()));
                room.curves += 1;
            }
            lines[line].1.push([time_s, value], points);
        }
    }

    pub fn charts(self, room: &Room) -> Vec<Chart> {
        let chart = |(panel, lines): (Panel, Vec<(String, Envelope)>)| {
            let (title, axis, _) = panel.words();
            let note = if lines.len() == MAX_LINES {
                format!("The first {MAX_LINES}; lodestone plot draws any.")
            } else {
                String::new()
            };
            let line = |(colour, (label, envelope)): (usize, (String, Envelope))| Line {
                label,
                colour,
                dashes: 0,
                points: envelope.finish(room.per_curve()),
            };
            let lines = lines
                .into_iter()
                .enumerate()
                .map(line)
                .filter(|line| !line.points.is_empty());
            Chart {
                title: title.into(),
                note,
                axis: axis.into(),
                lines: lines.collect(),
            }
        };
        self.0
            .into_iter()
            .map(chart)
            .filter(|chart| !chart.lines.is_empty())
            .collect()
    }
}
