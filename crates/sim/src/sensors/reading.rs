//! What sensors give, how the tick holds it, and how any sensor is read by name.

use super::SensorError;
use crate::FinishedTick;
use lodestone_flight::{ImuSample, Navigation, PoseFix, RangeReading};
use lodestone_input::UnknownName;
use lodestone_physics::contact::Mount;
use lodestone_physics::{BodyId, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::borrow::Cow;

/// What one sample of a sensor gives: a few numbers, each with the name of its channel.
pub struct Measurement(pub(super) MeasurementKind);

/// Only the engine's sensors can make the typed kinds, so no other sensor can feed flight software.
pub(super) enum MeasurementKind {
    /// The sensor has nothing new.
    None,
    /// Values with the names of their channels.
    Values(SmallVec<[(&'static str, f64); 8]>),
    /// An IMU's means over the step, and its biases after it.
    Imu { sample: ImuSample, bias: ImuSample },
    /// The pose fix that arrives in this tick, if one does.
    Fix(Option<PoseFix>),
    /// Where a range sensor looks, and the first thing there.
    Range {
        beam: Option<Vec3>,
        hit: Option<RangeReading>,
    },
    /// A magnetometer's field in its own axes, in T.
    MagneticField(Vec3),
}

impl Measurement {
    /// Returns a measurement of named values, such as `[("height_m", 2.0)]`. Up to eight values
    /// need no allocation.
    pub fn new(values: impl IntoIterator<Item = (&'static str, f64)>) -> Self {
        Self(MeasurementKind::Values(values.into_iter().collect()))
    }

    /// Returns a dropout: nothing is published, and the sensor's last reading stands.
    pub fn none() -> Self {
        Self(MeasurementKind::None)
    }

    /// Returns the field, if this is a magnetometer's measurement.
    pub(crate) fn magnetic_field_t(&self) -> Option<Vec3> {
        match self.0 {
            MeasurementKind::MagneticField(field_t) => Some(field_t),
            _ => None,
        }
    }
}

/// The latest reading of one sensor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SensorReading {
    /// The name of the sensor on its body.
    pub name: String,
    /// The index of the tick in which the reading was taken.
    pub tick: u64,
    /// The name of each of the values.
    pub channels: Vec<Cow<'static, str>>,
    /// The values. There are none while the sensor has measured nothing.
    pub values: Vec<f64>,
}

impl SensorReading {
    /// Returns the value of the named channel, if the reading has it.
    pub fn value(&self, channel: &str) -> Option<f64> {
        let index = self.channels.iter().position(|name| name == channel)?;
        Some(self.values[index])
    }
}

/// A sensor as a tick shows it, unless its reading has a type of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SensorOutput {
    /// The body that carries the sensor.
    pub body: BodyId,
    /// The sensor's frame on that body.
    pub mount: Mount,
    /// The index of the tick in which the sensor was added.
    pub added_tick: u64,
    /// The sensor's latest reading.
    pub reading: SensorReading,
}

const IMU_CHANNELS: &[&str] = &[
    "gyro_x_rad_s",
    "gyro_y_rad_s",
    "gyro_z_rad_s",
    "accel_x_m_s2",
    "accel_y_m_s2",
    "accel_z_m_s2",
];
const FIX_CHANNELS: &[&str] = &["time_s", "x_m", "y_m", "z_m", "qx", "qy", "qz", "qw"];
const LOAD_CHANNELS: &[&str] = &[
    "force_x_n",
    "force_y_n",
    "force_z_n",
    "torque_x_n_m",
    "torque_y_n_m",
    "torque_z_n_m",
];

impl FinishedTick<'_> {
    /// Returns the latest reading of a body's sensor.
    ///
    /// The built-in sensors are called `imu`, `fix`, `range` and `magnetometer`, and a load sensor
    /// is `load/<name>`. A `fix` has values only in a tick in which one arrives.
    pub fn sensor(self, body: &str, name: &str) -> Result<SensorReading, SensorError> {
        let body = self.world.find(body).map_err(SensorError::UnknownBody)?;
        let mut readings = self.sensor_readings(body);
        let names = readings.iter().map(|reading| reading.name.as_str());
        match names.clone().position(|known| known == name) {
            Some(index) => Ok(readings.swap_remove(index)),
            None => {
                let unknown = UnknownName::new("sensor", name, names);
                Err(SensorError::UnknownSensor(unknown.into()))
            }
        }
    }

    /// Returns the latest reading of every sensor that a body has.
    pub fn sensor_readings(self, id: BodyId) -> Vec<SensorReading> {
        let Self { world, tick, .. } = self;
        let body = &world.bodies[id];
        let mut readings = Vec::new();
        let mut add = |name: &str, channels: &[&'static str], parts: &[&[f64]]| {
            let values = parts.concat();
            let channels = channels[..values.len()].iter().copied();
            readings.push(SensorReading {
                name: name.into(),
                tick: tick.index,
                channels: channels.map(Cow::from).collect(),
                values,
            });
        };

        if let Some(typed) = tick.readings_of(id) {
            let gyro = typed.imu.omega.as_slice();
            let accelerometer = typed.imu.specific_force.as_slice();
            add("imu", IMU_CHANNELS, &[gyro, accelerometer]);
            let navigation = body.vehicle().map(|vehicle| vehicle.navigation);
            if let Some(PoseFix { time_s, pose }) = typed.fix {
                let position = pose.translation.vector.as_slice();
                let orientation = pose.rotation.coords.as_slice();
                add("fix", FIX_CHANNELS, &[&[time_s], position, orientation]);
            } else if navigation == Some(Navigation::Filter) {
                add("fix", FIX_CHANNELS, &[]);
            }
            if world.has_range_sensor(id) {
                let range_m = typed.range.map_or(f64::INFINITY, |hit| hit.range_m);
                add("range", &["range_m"], &[&[range_m]]);
            }
        }
        let coil_report = self.answers.emff.bodies.get(id.0);
        if let Some(field_t) = coil_report.and_then(|report| report.field_t) {
            let channels = ["field_x_t", "field_y_t", "field_z_t"];
            add("magnetometer", &channels, &[field_t.as_slice()]);
        }
        for (index, sensor) in body.mechanism.docking.load_sensors.iter().enumerate() {
            let mut loads = tick.last_step.load_sensors.iter();
            let found = loads.find(|load| load.body == id && load.sensor == index);
            let load = found.map(|load| load.last.load).unwrap_or_default();
            add(&format!("load/{}", sensor.name), LOAD_CHANNELS, &[&load]);
        }
        let outputs = tick.sensors.iter().filter(|output| output.body == id);
        readings.extend(outputs.map(|output| output.reading.clone()));
        readings
    }
}
