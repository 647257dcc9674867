//! Random numbers that depend on the seed, the body's name, the tick and their purpose, and on nothing else.

use lodestone_model::World;
use lodestone_physics::{BodyId, Vec3};
use rand_distr::{Distribution, StandardNormal};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

#[derive(Clone, Copy)]
pub enum Purpose {
    FirstBias,
    Imu,
    Fix,
    FirstEstimate,
    Magnetometer,
    ForceSensor,
}

pub struct Noise(Pcg64Mcg);

impl Noise {
    pub fn new(world: &World, body: BodyId, tick: u64, purpose: Purpose) -> Self {
        let name = world.bodies[body].name.bytes().map(u64::from);
        // SplitMix64's last step, after each part of the key.
        let mix = |key: u64, part: u64| {
            let key = (key ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15);
            let key = (key ^ (key >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let key = (key ^ (key >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            key ^ (key >> 31)
        };
        Self(Pcg64Mcg::seed_from_u64(
            [world.seed, tick, purpose as u64]
                .into_iter()
                .chain(name)
                .fold(0, mix),
        ))
    }

    /// Three standard normal numbers.
    pub fn normal(&mut self) -> Vec3 {
        Vec3::from_fn(|_, _| StandardNormal.sample(&mut self.0))
    }

    pub fn happens(&mut self, chance: f64) -> bool {
        ((self.0.next_u64() >> 11) as f64) < chance * (1_u64 << 53) as f64
    }
}
