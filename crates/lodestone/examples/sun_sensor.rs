//! Adds a sensor from outside the engine: a two-axis sun sensor with noise and a field of view.
//! Run it with `cargo run -p lodestone-api --example sun_sensor`.

use lodestone::{
    Error, Measurement, Noise, Quat, Sensor, SensorContext, SensorError, SensorMount, Simulation,
    Vec3,
};

/// Measures the direction of the sun from its own x axis.
#[derive(Clone)]
struct SunSensor {
    mount: SensorMount,
    /// The direction of the sun, in the world's axes.
    to_sun: Vec3,
    half_field_of_view_rad: f64,
    /// The standard deviation of each angle.
    noise_rad: f64,
}

impl Sensor for SunSensor {
    fn name(&self) -> &str {
        "sun"
    }

    fn mount(&self) -> SensorMount {
        self.mount.clone()
    }

    fn rate_hz(&self) -> Option<f64> {
        Some(25.0)
    }

    fn sample(
        &mut self,
        context: &SensorContext,
        noise: &mut Noise,
    ) -> Result<Measurement, SensorError> {
        let world_from_sensor = context.state().pose.rotation;
        let sun = world_from_sensor.inverse_transform_vector(&self.to_sun);
        if sun.angle(&Vec3::x()) > self.half_field_of_view_rad {
            // Nothing is published, and the last reading stands.
            return Ok(Measurement::none());
        }
        let azimuth_rad = sun.y.atan2(sun.x) + self.noise_rad * noise.standard_normal();
        let elevation_rad = sun.z.atan2(sun.xy().norm()) + self.noise_rad * noise.standard_normal();
        Ok(Measurement::new([
            ("azimuth_rad", azimuth_rad),
            ("elevation_rad", elevation_rad),
        ]))
    }
}

const SCENARIO: &str = "
duration_s: 20
tick_s: 0.02
bodies:
  satellite: {shape: {sphere: 0.2}, mass_kg: 10, body_rate_rad_s: [0, 0, 0.1]}
";

fn spinning_satellite() -> Result<Simulation, Error> {
    let mut simulation = Simulation::from_yaml(SCENARIO, &[])?;
    // `SensorMount::on_link` would put it on a link of a URDF, such as a solar panel.
    let mut mount = SensorMount::on_body("satellite").at(Vec3::new(0.2, 0.0, 0.0));
    mount.link_from_sensor.rotation = Quat::from_euler_angles(0.0, 0.0, -0.5);
    simulation.add_sensor(SunSensor {
        mount,
        to_sun: Vec3::x(),
        half_field_of_view_rad: 1.001,
        noise_rad: 0.002,
    })?;
    Ok(simulation)
}

fn main() -> Result<(), Error> {
    let mut simulation = spinning_satellite()?;
    while !simulation.is_at_end() {
        simulation.step_until(simulation.time_s() + 2.0)?;
        let reading = simulation.sensor("satellite", "sun")?;
        let taken_s = simulation.world().time_s(reading.tick);
        println!(
            "{taken_s:.2} s: {:?} = {:.3?}",
            reading.channels, reading.values
        );
    }
    Ok(())
}

/// The azimuth is 0.5 − 0.1 t, so the sun leaves the field of view just after 15 s.
#[test]
fn the_azimuth_follows_the_spin_with_the_stated_noise() -> Result<(), Error> {
    let mut simulation = spinning_satellite()?;
    let samples = 375;
    let mut sum_of_squares = 0.0;
    for sample in 0..samples {
        let time_s = f64::from(sample) / 25.0;
        simulation.step_until(time_s)?;
        let azimuth_rad = simulation.sensor("satellite", "sun")?.value("azimuth_rad");
        sum_of_squares += (azimuth_rad.unwrap() - (0.5 - 0.1 * time_s)).powi(2);
    }
    // The standard error of this estimate is 1 / √(2 × 375), or under 4%.
    let rms_error_rad = (sum_of_squares / f64::from(samples)).sqrt();
    assert!(
        (rms_error_rad / 0.002 - 1.0).abs() < 0.15,
        "{rms_error_rad}"
    );

    simulation.step_to_end()?;
    let last_seen = simulation.sensor("satellite", "sun")?.tick;
    assert_eq!(simulation.world().time_s(last_seen), 15.0);
    Ok(())
}
