//! What touched, what latched and what the load sensors read, over a whole run.

use crate::Tick;
use lodestone_model::World;
use lodestone_physics::step::{EventKind, Extremes, Sample, Touch};
use lodestone_physics::{BodyId, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A latch that chatters must not fill the summary. The bag has them all.
const MAX_LATCH_EVENTS: usize = 1000;
const COMPONENTS: [&str; 6] = ["fx", "fy", "fz", "tx", "ty", "tz"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ContactRecord {
    pub bodies: [String; 2],
    pub peak_force_n: f64,
    pub max_penetration_m: f64,
    pub time_in_contact_s: f64,
    /// On the second body.
    #[serde(default)]
    pub impulse_n_s: Vec3,
    /// These two are absent if the pair never came together, having started so. The speed is the greatest.
    pub first_touch_s: Option<f64>,
    pub touch_speed_m_s: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LatchRecord {
    pub time_s: f64,
    pub event: EventKind,
    /// The latch's, and then the port's.
    pub bodies: [String; 2],
    pub latch: String,
    pub speed_m_s: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoadRecord {
    pub body: String,
    pub sensor: String,
    /// The least and the greatest of each component.
    pub extremes: Vec<ExtremeRecord>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExtremeRecord {
    /// Such as `fx_min`.
    pub of: String,
    pub time_s: f64,
    /// All six at that moment, in the sensor's axes.
    pub force_n: Vec3,
    pub torque_n_m: Vec3,
}

/// The time of a pair's first touch, and the speed of its fastest.
type Meeting = (f64, f64);

#[derive(Clone, Default)]
pub struct LoadTally {
    touches: BTreeMap<[BodyId; 2], (Touch, Option<Meeting>)>,
    pub latches: Vec<LatchRecord>,
    /// By body and gauge, with the gauge's name.
    extremes: BTreeMap<(BodyId, usize), (String, Extremes)>,
}

impl LoadTally {
    pub fn observe(&mut self, world: &World, tick: &Tick) {
        let since_s = world.time_s(tick.index.saturating_sub(1));
        for touch in &tick.contacts.touches {
            self.touches
                .entry(touch.bodies)
                .or_insert((Touch::between(touch.bodies), None))
                .0
                .extend(touch);
        }
        for event in &tick.contacts.events {
            let (time_s, speed_m_s) = (since_s + event.after_s, event.speed_m_s);
            let latches = &world.bodies[event.bodies[0]].mechanism.fittings.latches;
            if let Some(latch) = event
                .latch
                .and_then(|own| latches.get(own))
                .filter(|_| self.latches.len() < MAX_LATCH_EVENTS)
            {
                let bodies = event.bodies.map(|body| world.bodies[body].name.clone());
                self.latches.push(LatchRecord {
                    time_s,
                    event: event.kind,
                    bodies,
                    latch: latch.name.clone(),
                    speed_m_s,
                });
            } else if let Some((_, met)) = self
                .touches
                .get_mut(&event.bodies)
                .filter(|_| event.kind == EventKind::Touch)
            {
                *met = Some(met.map_or((time_s, speed_m_s), |(first_s, fastest)| {
                    (first_s, fastest.max(speed_m_s))
                }));
            }
        }
        for reading in &tick.contacts.gauges {
            let Some(gauge) = world.bodies[reading.body]
                .mechanism
                .fittings
                .gauges
                .get(reading.gauge)
            else {
                continue;
            };
            let first = || (gauge.name.clone(), reading.extremes.later_by(since_s));
            self.extremes
                .entry((reading.body, reading.gauge))
                .or_insert_with(first)
                .1
                .extend(&reading.extremes.later_by(since_s));
        }
    }

    pub fn contacts(&self, name: impl Fn(BodyId) -> String) -> Vec<ContactRecord> {
        let record = |(touch, met): &(Touch, Option<(f64, f64)>)| {
            let Touch {
                bodies,
                peak_force_n,
                max_penetration_m,
                time_in_contact_s,
                impulse_n_s,
            } = *touch;
            let (first_touch_s, touch_speed_m_s) = met.unzip();
            ContactRecord {
                bodies: bodies.map(&name),
                peak_force_n,
                max_penetration_m,
                time_in_contact_s,
                impulse_n_s,
                first_touch_s,
                touch_speed_m_s,
            }
        };
        self.touches.values().map(record).collect()
    }

    /// Of the sensors that bore any load.
    pub fn loads(&self, name: impl Fn(BodyId) -> String) -> Vec<LoadRecord> {
        let record = |of: String, Sample { time_s, load }: Sample| {
            let [force_n, torque_n_m] = [0, 3]
                .map(|first| Vec3::from_column_slice(&load[first..first + 3]).add_scalar(0.0));
            ExtremeRecord {
                of,
                time_s,
                force_n,
                torque_n_m,
            }
        };
        let both = |own: &Extremes, part: usize| {
            [("min", own.least[part]), ("max", own.most[part])]
                .map(|(end, sample)| record(format!("{}_{end}", COMPONENTS[part]), sample))
        };
        let of_sensor =
            |((body, _), (sensor, own)): (&(BodyId, usize), &(String, Extremes))| LoadRecord {
                body: name(*body),
                sensor: sensor.clone(),
                extremes: (0..6).flat_map(|part| both(own, part)).collect(),
            };
        let is_loaded = |own: &LoadRecord| {
            own.extremes
                .iter()
                .any(|own| own.force_n != Vec3::zeros() || own.torque_n_m != Vec3::zeros())
        };
        self.extremes
            .iter()
            .map(of_sensor)
            .filter(is_loaded)
            .collect()
    }
}

impl LoadRecord {
    /// The extreme of force that is greatest in size, and the same of torque, each with its value.
    pub fn worst(&self) -> impl Iterator<Item = (&ExtremeRecord, f64)> {
        self.extremes
            .chunks(6)
            .zip([0, 1])
            .filter_map(|(all, kind)| {
                let valued = all
                    .iter()
                    .enumerate()
                    .map(|(index, own)| (own, [own.force_n, own.torque_n_m][kind][index / 2]));
                valued.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))
            })
    }
}

impl LatchRecord {
    pub fn in_words(&self) -> String {
        let ([own, other], latch) = (&self.bodies, &self.latch);
        match self.event {
            EventKind::Capture => format!(
                "{own}/{latch} captured {other}, at {:.4} m/s",
                self.speed_m_s
            ),
            EventKind::Miss => format!(
                "{own}/{latch} missed {other}, which came too fast or too crooked, at {:.4} m/s",
                self.speed_m_s
            ),
            EventKind::Break => format!("{other} broke away from {own}/{latch}"),
            _ => format!("{own}/{latch} released {other}"),
        }
    }
}
