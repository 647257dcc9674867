//! The list of the engine's own sensors, which a body has by its keys.

use super::fix::FixSensor;
use super::imu::ImuSensor;
use super::magnetometer::Magnetometer;
use super::range::RangeSensor;
use super::{Sensor, SensorError};
use lodestone_flight::Navigation;
use lodestone_model::{Body, World};

/// The sensors whose readings have a type and a topic of their own, because flight software or a
/// standard ROS message needs them so. No other sensor may have one of these names.
pub const TYPED_SENSORS: [&str; 4] = ["imu", "fix", "range", "magnetometer"];

/// Returns a body's sensors that are sampled after each step of the plant.
pub fn sampled_by_plant(world: &World, body: &Body) -> Vec<Box<dyn Sensor>> {
    let mut sensors: Vec<Box<dyn Sensor>> = Vec::new();
    if let Some(imu) = &body.imu {
        sensors.push(Box::new(ImuSensor::new(body, imu)));
    }
    if let Some(vehicle) = body.vehicle() {
        if vehicle.navigation == Navigation::Filter {
            sensors.push(Box::new(FixSensor::new(world, body, vehicle)));
        }
        sensors.push(Box::new(RangeSensor::new(body)));
    }
    sensors
}

/// Returns a body's magnetometer. It reads the field of the tick that begins, whose currents only
/// the participant `emff` knows, so that samples it.
pub fn sampled_by_emff(body: &Body) -> Result<Option<Box<dyn Sensor>>, SensorError> {
    Ok(match &body.sensors.magnetometer {
        Some(spec) => Some(Box::new(Magnetometer::new(body, spec)?)),
        None => None,
    })
}
