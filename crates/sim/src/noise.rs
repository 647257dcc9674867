//! Random numbers that depend on the seed, the tick, a stream and a body's name, and nothing else.
//!
//! No generator lives from one tick to the next. So a restored or restarted simulation draws the
//! same numbers, and a new sensor or body does not change the noise of any other.

use lodestone_model::World;
use lodestone_physics::{BodyId, Vec3};
use rand_distr::{Distribution, StandardNormal};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

/// Tells apart the streams of noise that one body has in one tick.
#[derive(Clone, Copy, Debug)]
pub(crate) enum NoiseStream {
    /// The biases that an IMU starts with.
    FirstBias,
    /// The error of a navigation filter's first estimate.
    FirstEstimate,
    /// The noise of a test facility's force and torque sensor.
    ForceSensor,
    /// The noise of a mounted sensor, with the key that [`Self::for_sensor`] made of its name.
    Sensor(u64),
}

impl NoiseStream {
    /// Returns the stream of the sensor that has this name.
    pub fn for_sensor(name: &str) -> Self {
        // Recorded runs hold the noise of the small keys, here and in `key`, so those must stay.
        Self::Sensor(match name {
            "imu" => 1,
            "fix" => 2,
            "magnetometer" => 4,
            _ => name.bytes().map(u64::from).fold(0, mix),
        })
    }

    fn key(self) -> u64 {
        match self {
            Self::FirstBias => 0,
            Self::FirstEstimate => 3,
            Self::ForceSensor => 5,
            Self::Sensor(key) => key,
        }
    }
}

/// The random numbers of one sensor in one tick. The same seed, tick, body and sensor name always
/// give the same sequence.
pub struct Noise<'a> {
    key: [u64; 3],
    body_name: &'a str,
    /// It is seeded at the first draw, so a sensor that draws nothing costs no hashing.
    generator: Option<Pcg64Mcg>,
}

impl<'a> Noise<'a> {
    /// Returns the start of one of a body's streams in a tick.
    pub(crate) fn new(world: &'a World, body: BodyId, tick: u64, stream: NoiseStream) -> Self {
        Self {
            key: [world.seed, tick, stream.key()],
            body_name: &world.bodies[body].name,
            generator: None,
        }
    }

    /// Draws one standard normal number.
    pub fn standard_normal(&mut self) -> f64 {
        StandardNormal.sample(self.generator())
    }

    /// Draws a vector of three independent standard normal numbers.
    pub fn normal_vector(&mut self) -> Vec3 {
        let generator = self.generator();
        Vec3::from_fn(|_, _| StandardNormal.sample(generator))
    }

    /// Draws a number that is uniform from 0 up to, but not including, 1.
    pub fn uniform(&mut self) -> f64 {
        (self.generator().next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn generator(&mut self) -> &mut Pcg64Mcg {
        self.generator.get_or_insert_with(|| {
            let name = self.body_name.bytes().map(u64::from);
            Pcg64Mcg::seed_from_u64(self.key.into_iter().chain(name).fold(0, mix))
        })
    }
}

/// Mixes one more part into a key, by a step of SplitMix64.
fn mix(key: u64, part: u64) -> u64 {
    let key = (key ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let key = (key ^ (key >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let key = (key ^ (key >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    key ^ (key >> 31)
}
