//! A material's figures, and the force along the normal.

use crate::smooth_step;
use serde::{Deserialize, Serialize};

const POUND_FORCE_N: f64 = 4.448_221_615_260_5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Material {
    /// Force per length to the power of `exponent`.
    pub stiffness: f64,
    #[serde(default)]
    pub stiffness_unit: StiffnessUnit,
    #[serde(default = "hertz_exponent")]
    pub exponent: f64,
    #[serde(default)]
    pub law: NormalLaw,
    /// N·s/m, reached at `damping_depth_m`.
    #[serde(default)]
    pub max_damping: f64,
    #[serde(default = "usual_damping_depth_m")]
    pub damping_depth_m: f64,
    #[serde(default = "elastic")]
    pub restitution: f64,
    /// Over this speed the force passes from its loading value to its unloading one.
    #[serde(default = "usual_turning_speed_m_s")]
    pub restitution_speed_m_s: f64,
    /// Hunt and Crossley's α.
    #[serde(default)]
    pub dissipation_s_m: f64,
    #[serde(default)]
    pub friction_law: FrictionLaw,
    /// The static coefficient, reached at `slip_speed_m_s`.
    #[serde(default)]
    pub friction: f64,
    #[serde(default = "usual_turning_speed_m_s")]
    pub slip_speed_m_s: f64,
    /// Reached at `dynamic_speed_m_s`. `None` is the same as the static one.
    #[serde(default)]
    pub dynamic_friction: Option<f64>,
    #[serde(default = "usual_dynamic_speed_m_s")]
    pub dynamic_speed_m_s: f64,
    /// Along the surface, while anchored friction holds.
    #[serde(default = "usual_stick_stiffness_n_m")]
    pub stick_stiffness_n_m: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NormalLaw {
    /// k·xᵉ + c·S(x/d)·v
    #[default]
    Impact,
    /// k·xᵉ·(1 + b·tanh(v/vₜ)), with b = (1 − r²)/(1 + r²)
    #[serde(alias = "poisson")]
    Restitution,
    /// k·xᵉ·(1 + α·v)
    HuntCrossley,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FrictionLaw {
    #[default]
    Smooth,
    Anchored,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum StiffnessUnit {
    #[default]
    #[serde(rename = "N/m")]
    NewtonMetre,
    #[serde(rename = "kN/m")]
    KilonewtonMetre,
    #[serde(rename = "N/mm")]
    NewtonMillimetre,
    #[serde(rename = "kN/mm")]
    KilonewtonMillimetre,
    #[serde(rename = "lbf/ft")]
    PoundFoot,
    #[serde(rename = "lbf/in")]
    PoundInch,
}

fn hertz_exponent() -> f64 {
    1.5
}

fn usual_damping_depth_m() -> f64 {
    Material::USUAL_DAMPING_DEPTH_M
}

fn elastic() -> f64 {
    1.0
}

fn usual_turning_speed_m_s() -> f64 {
    Material::USUAL_TURNING_SPEED_M_S
}

fn usual_dynamic_speed_m_s() -> f64 {
    Material::USUAL_DYNAMIC_SPEED_M_S
}

fn usual_stick_stiffness_n_m() -> f64 {
    1e6
}

impl Material {
    /// The default of `damping_depth_m`.
    pub const USUAL_DAMPING_DEPTH_M: f64 = 1e-4;
    /// The default of `restitution_speed_m_s` and of `slip_speed_m_s`.
    pub const USUAL_TURNING_SPEED_M_S: f64 = 1e-4;
    /// The default of `dynamic_speed_m_s`.
    pub const USUAL_DYNAMIC_SPEED_M_S: f64 = 0.01;

    /// With no damping and no friction.
    pub fn elastic(stiffness: f64, exponent: f64) -> Self {
        Self {
            stiffness,
            stiffness_unit: StiffnessUnit::NewtonMetre,
            exponent,
            law: NormalLaw::Impact,
            max_damping: 0.0,
            damping_depth_m: usual_damping_depth_m(),
            restitution: elastic(),
            restitution_speed_m_s: usual_turning_speed_m_s(),
            dissipation_s_m: 0.0,
            friction_law: FrictionLaw::Smooth,
            friction: 0.0,
            slip_speed_m_s: usual_turning_speed_m_s(),
            dynamic_friction: None,
            dynamic_speed_m_s: usual_dynamic_speed_m_s(),
            stick_stiffness_n_m: usual_stick_stiffness_n_m(),
        }
    }

    /// The unit of length is raised to the exponent.
    pub fn in_si(&self) -> Self {
        let (force_n, length_m): (f64, f64) = match self.stiffness_unit {
            StiffnessUnit::NewtonMetre => return *self,
            StiffnessUnit::KilonewtonMetre => (1e3, 1.0),
            StiffnessUnit::NewtonMillimetre => (1.0, 1e-3),
            StiffnessUnit::KilonewtonMillimetre => (1e3, 1e-3),
            StiffnessUnit::PoundFoot => (POUND_FORCE_N, 0.3048),
            StiffnessUnit::PoundInch => (POUND_FORCE_N, 0.0254),
        };
        let stiffness = self.stiffness * force_n / length_m.powf(self.exponent);
        Self {
            stiffness,
            stiffness_unit: StiffnessUnit::NewtonMetre,
            ..*self
        }
    }

    /// The figures of a pair, in SI units: those of the material that is softer at a depth of 1 mm, with the lesser
    /// friction, anchored if either is. Exponents may differ, so springs in series would have no such form.
    pub(crate) fn against(&self, other: &Self) -> Self {
        let (a, b) = (self.in_si(), other.in_si());
        if a == b {
            return a;
        }
        let rank = |own: &Self| {
            (
                own.normal_force(1e-3, 0.0),
                -own.max_damping,
                own.restitution,
                -own.dissipation_s_m,
            )
        };
        let softer = if rank(&a) <= rank(&b) { a } else { b };
        let anchored = [a, b]
            .into_iter()
            .filter(|own| own.friction_law == FrictionLaw::Anchored);
        let stick_stiffness_n_m = anchored.map(|own| own.stick_stiffness_n_m).reduce(f64::min);
        let (friction, dynamic) = (
            a.friction.min(b.friction),
            a.sliding_friction().min(b.sliding_friction()),
        );
        Self {
            friction,
            dynamic_friction: (dynamic != friction).then_some(dynamic),
            friction_law: stick_stiffness_n_m
                .map_or(FrictionLaw::Smooth, |_| FrictionLaw::Anchored),
            stick_stiffness_n_m: stick_stiffness_n_m.unwrap_or(softer.stick_stiffness_n_m),
            ..softer
        }
    }

    pub(crate) fn sliding_friction(&self) -> f64 {
        self.dynamic_friction.unwrap_or(self.friction)
    }

    /// In SI units, with the depth and its rate positive inward. It never pulls.
    pub fn normal_force(&self, depth_m: f64, rate_m_s: f64) -> f64 {
        if depth_m <= 0.0 {
            return 0.0;
        }
        let spring = self.stiffness
            * match self.exponent {
                1.0 => depth_m,
                1.5 => depth_m * depth_m.sqrt(),
                other => depth_m.powf(other),
            };
        let force = match self.law {
            NormalLaw::Impact => {
                spring + self.max_damping * smooth_step(depth_m / self.damping_depth_m) * rate_m_s
            }
            NormalLaw::Restitution => {
                let squared = self.restitution * self.restitution;
                spring
                    * (1.0
                        + (1.0 - squared) / (1.0 + squared)
                            * (rate_m_s / self.restitution_speed_m_s).tanh())
            }
            NormalLaw::HuntCrossley => spring * (1.0 + self.dissipation_s_m * rate_m_s),
        };
        force.max(0.0)
    }

    /// What the spring holds at that depth, in joules.
    pub fn stored_j(&self, depth_m: f64) -> f64 {
        self.normal_force(depth_m, 0.0) * depth_m / (self.exponent + 1.0)
    }
}
