//! A three-axis magnetometer. It feels its own body's coils and magnets too.

use super::reading::MeasurementKind;
use super::{Measurement, Sensor, SensorContext, SensorError, SensorMount};
use crate::Noise;
use lodestone_model::{Body, MagnetometerSpec};

/// Reads the magnetic field in its own axes, with white noise.
#[derive(Clone)]
pub struct Magnetometer {
    mount: SensorMount,
    noise_t: f64,
}

impl Magnetometer {
    /// Returns the magnetometer that a body's keys describe.
    pub fn new(body: &Body, spec: &MagnetometerSpec) -> Result<Self, SensorError> {
        let link_from_sensor = spec.pose().map_err(|_| SensorError::InvalidPose {
            sensor: "magnetometer".into(),
        })?;
        Ok(Self {
            mount: SensorMount {
                body: body.name.clone(),
                link: spec.link.clone(),
                link_from_sensor,
            },
            noise_t: spec.noise_t,
        })
    }
}

impl Sensor for Magnetometer {
    fn name(&self) -> &str {
        "magnetometer"
    }

    fn mount(&self) -> SensorMount {
        self.mount.clone()
    }

    fn sample(
        &mut self,
        context: &SensorContext,
        noise: &mut Noise,
    ) -> Result<Measurement, SensorError> {
        let pose = context.state().pose;
        let field_world_t = context.magnetic_field_t(pose.translation.vector)?;
        let field_t = pose.rotation.inverse_transform_vector(&field_world_t);
        let noisy_t = field_t + noise.normal_vector() * self.noise_t;
        Ok(Measurement(MeasurementKind::MagneticField(noisy_t)))
    }
}
