//! The parameters of a contact material, and the laws for the force along the normal.

use crate::smooth_step;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const POUND_FORCE_N: f64 = 4.448_221_615_260_5;

/// The parameters of compliant contact for one surface, or for a pair of surfaces.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Material {
    /// The stiffness k: force per depth to the power of `exponent`.
    pub stiffness: f64,
    /// The units of force and length in which `stiffness` is given.
    #[serde(default)]
    pub stiffness_unit: StiffnessUnit,
    /// The exponent e of the depth in the spring's force. The default is Hertz's 1.5.
    #[serde(default = "hertz_exponent")]
    pub exponent: f64,
    /// The law by which the normal force loses energy.
    #[serde(default)]
    pub law: NormalLaw,
    /// The damping c of the impact law, in N·s/m, which is reached at `damping_depth_m`.
    #[serde(default)]
    pub max_damping: f64,
    /// The depth d over which the impact law's damping rises from zero.
    #[serde(default = "default_damping_depth_m")]
    pub damping_depth_m: f64,
    /// The coefficient of restitution r of the restitution law.
    #[serde(default = "default_restitution")]
    pub restitution: f64,
    /// The speed vₜ over which the restitution law's force passes from its loading value to its
    /// unloading one.
    #[serde(default = "default_transition_speed_m_s")]
    pub restitution_speed_m_s: f64,
    /// The dissipation α of Hunt and Crossley's law.
    #[serde(default)]
    pub dissipation_s_m: f64,
    /// The law of the force along the surface.
    #[serde(default)]
    pub friction_law: FrictionLaw,
    /// The static coefficient of friction, which is reached at `slip_speed_m_s`.
    #[serde(default)]
    pub friction: f64,
    /// The slip speed at which friction has its static coefficient.
    #[serde(default = "default_transition_speed_m_s")]
    pub slip_speed_m_s: f64,
    /// The dynamic coefficient of friction, which is reached at `dynamic_speed_m_s`. By default it
    /// is the same as the static one.
    #[serde(default)]
    pub dynamic_friction: Option<f64>,
    /// The slip speed from which friction has its dynamic coefficient.
    #[serde(default = "default_dynamic_speed_m_s")]
    pub dynamic_speed_m_s: f64,
    /// The stiffness along the surface while anchored friction holds.
    #[serde(default = "default_stick_stiffness_n_m")]
    pub stick_stiffness_n_m: f64,
}

/// A normal force, and its derivatives by the depth and by the depth's rate.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NormalForceSlopes {
    pub force_n: f64,
    pub per_depth_n_m: f64,
    pub per_rate_n_s_m: f64,
}

/// A law for the normal force, from the depth x and its rate v.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(extend("aliases" = ["poisson"]))]
pub enum NormalLaw {
    /// A spring with a damper that fades in by the smoothstep S: k·xᵉ + c·S(x/d)·v.
    #[default]
    Impact,
    /// A spring that is stiffer while it loads than while it unloads: k·xᵉ·(1 + b·tanh(v/vₜ)), with
    /// b = (1 − r²)/(1 + r²).
    #[serde(alias = "poisson")]
    Restitution,
    /// Hunt and Crossley's law: k·xᵉ·(1 + α·v).
    HuntCrossley,
}

/// A law for the friction force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FrictionLaw {
    /// Regularised Coulomb friction, under which a steady load creeps.
    #[default]
    Smooth,
    /// Coulomb friction with a tangential spring, which holds a steady load still.
    Anchored,
}

/// The units of force and length of a stiffness. The length is raised to the material's exponent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum StiffnessUnit {
    /// Newtons and metres.
    #[default]
    #[serde(rename = "N/m")]
    NewtonMetre,
    /// Kilonewtons and metres.
    #[serde(rename = "kN/m")]
    KilonewtonMetre,
    /// Newtons and millimetres.
    #[serde(rename = "N/mm")]
    NewtonMillimetre,
    /// Kilonewtons and millimetres.
    #[serde(rename = "kN/mm")]
    KilonewtonMillimetre,
    /// Pounds-force and feet.
    #[serde(rename = "lbf/ft")]
    PoundFoot,
    /// Pounds-force and inches.
    #[serde(rename = "lbf/in")]
    PoundInch,
}

fn hertz_exponent() -> f64 {
    1.5
}

fn default_damping_depth_m() -> f64 {
    Material::DEFAULT_DAMPING_DEPTH_M
}

fn default_restitution() -> f64 {
    1.0
}

fn default_transition_speed_m_s() -> f64 {
    Material::DEFAULT_TRANSITION_SPEED_M_S
}

fn default_dynamic_speed_m_s() -> f64 {
    Material::DEFAULT_DYNAMIC_SPEED_M_S
}

fn default_stick_stiffness_n_m() -> f64 {
    1e6
}

impl Material {
    /// The default of `damping_depth_m`.
    pub const DEFAULT_DAMPING_DEPTH_M: f64 = 1e-4;
    /// The default of `restitution_speed_m_s` and of `slip_speed_m_s`.
    pub const DEFAULT_TRANSITION_SPEED_M_S: f64 = 1e-4;
    /// The default of `dynamic_speed_m_s`.
    pub const DEFAULT_DYNAMIC_SPEED_M_S: f64 = 0.01;

    /// Returns a material with no damping and no friction. `stiffness` is in SI units.
    pub fn elastic(stiffness: f64, exponent: f64) -> Self {
        Self {
            stiffness,
            stiffness_unit: StiffnessUnit::NewtonMetre,
            exponent,
            law: NormalLaw::Impact,
            max_damping: 0.0,
            damping_depth_m: default_damping_depth_m(),
            restitution: default_restitution(),
            restitution_speed_m_s: default_transition_speed_m_s(),
            dissipation_s_m: 0.0,
            friction_law: FrictionLaw::Smooth,
            friction: 0.0,
            slip_speed_m_s: default_transition_speed_m_s(),
            dynamic_friction: None,
            dynamic_speed_m_s: default_dynamic_speed_m_s(),
            stick_stiffness_n_m: default_stick_stiffness_n_m(),
        }
    }

    /// Returns the material with its stiffness in newtons and metres.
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

    /// Returns the parameters for contact between two materials, in SI units.
    ///
    /// They are those of the material that is softer at a depth of 1 mm, with the lesser friction,
    /// which is anchored if either is. Exponents may differ, so springs in series would have no
    /// such form.
    pub(crate) fn combined_with(&self, other: &Self) -> Self {
        let a = self.in_si();
        let b = other.in_si();
        if a == b {
            return a;
        }
        // Of two that are equally stiff, the one that loses more energy counts as the softer.
        let hardness = |material: &Self| {
            [
                material.normal_force(1e-3, 0.0),
                -material.max_damping,
                material.restitution,
                -material.dissipation_s_m,
            ]
        };
        let mut pair = if hardness(&a) <= hardness(&b) { a } else { b };
        pair.friction = a.friction.min(b.friction);
        let dynamic = a.sliding_friction().min(b.sliding_friction());
        pair.dynamic_friction = (dynamic != pair.friction).then_some(dynamic);
        let min_stick_stiffness_n_m = [a, b]
            .into_iter()
            .filter(|material| material.friction_law == FrictionLaw::Anchored)
            .map(|material| material.stick_stiffness_n_m)
            .reduce(f64::min);
        if let Some(stiffness_n_m) = min_stick_stiffness_n_m {
            pair.friction_law = FrictionLaw::Anchored;
            pair.stick_stiffness_n_m = stiffness_n_m;
        }
        pair
    }

    /// Returns whether there is friction at any speed.
    pub(crate) fn has_friction(&self) -> bool {
        self.friction > 0.0 || self.sliding_friction() > 0.0
    }

    /// Returns the coefficient of friction in fast sliding.
    pub(crate) fn sliding_friction(&self) -> f64 {
        self.dynamic_friction.unwrap_or(self.friction)
    }

    /// Returns the normal force in newtons, which never pulls. The depth and its rate are positive
    /// inward, and the material must be in SI units.
    pub fn normal_force(&self, depth_m: f64, rate_m_s: f64) -> f64 {
        self.normal_force_slopes(depth_m, rate_m_s).force_n
    }

    /// Returns [`Self::normal_force`] with its derivatives.
    #[inline(always)]
    pub(crate) fn normal_force_slopes(&self, depth_m: f64, rate_m_s: f64) -> NormalForceSlopes {
        if depth_m <= 0.0 {
            return NormalForceSlopes::default();
        }
        let depth_power = match self.exponent {
            1.0 => depth_m,
            1.5 => depth_m * depth_m.sqrt(),
            exponent => depth_m.powf(exponent),
        };
        let spring_n = self.stiffness * depth_power;
        let spring_n_m = self.exponent * spring_n / depth_m;
        let scaled_spring = |factor: f64, factor_s_m: f64| NormalForceSlopes {
            force_n: spring_n * factor,
            per_depth_n_m: spring_n_m * factor,
            per_rate_n_s_m: spring_n * factor_s_m,
        };
        let slopes = match self.law {
            NormalLaw::Impact => {
                let fade = (depth_m / self.damping_depth_m).min(1.0);
                let damping_n_s_m = self.max_damping * smooth_step(fade);
                let fade_per_m = 6.0 * fade * (1.0 - fade) / self.damping_depth_m;
                NormalForceSlopes {
                    force_n: spring_n + damping_n_s_m * rate_m_s,
                    per_depth_n_m: spring_n_m + self.max_damping * fade_per_m * rate_m_s,
                    per_rate_n_s_m: damping_n_s_m,
                }
            }
            NormalLaw::Restitution => {
                let squared = self.restitution * self.restitution;
                let hysteresis = (1.0 - squared) / (1.0 + squared);
                let sense = (rate_m_s / self.restitution_speed_m_s).tanh();
                let sense_s_m = (1.0 - sense * sense) / self.restitution_speed_m_s;
                scaled_spring(1.0 + hysteresis * sense, hysteresis * sense_s_m)
            }
            NormalLaw::HuntCrossley => {
                scaled_spring(1.0 + self.dissipation_s_m * rate_m_s, self.dissipation_s_m)
            }
        };
        if slopes.force_n > 0.0 {
            slopes
        } else {
            NormalForceSlopes::default()
        }
    }

    /// Returns whether the normal force takes more than a trace of energy out of a bounce of
    /// `mass_kg` that goes `depth_m` deep.
    pub(crate) fn has_damping(&self, depth_m: f64, mass_kg: f64) -> bool {
        const TRACE_RATIO: f64 = 0.002;
        let stiffness_n_m = self.normal_force_slopes(depth_m, 0.0).per_depth_n_m;
        let critical_n_s_m = 2.0 * (stiffness_n_m * mass_kg).sqrt();
        match self.law {
            NormalLaw::Impact => self.max_damping > TRACE_RATIO * critical_n_s_m,
            NormalLaw::Restitution => self.restitution < 0.99,
            NormalLaw::HuntCrossley => self.dissipation_s_m > 0.0,
        }
    }

    /// Returns the depth at which the spring holds an energy.
    pub(crate) fn depth_for_energy_m(&self, energy_j: f64) -> f64 {
        let power = self.exponent + 1.0;
        (power * energy_j / self.stiffness).powf(1.0 / power)
    }

    /// Returns the damping at a depth as a fraction of what is critical for `mass_kg`. The law
    /// `restitution` bounces at any speed, so it counts as having none.
    pub(crate) fn critical_damping_ratio(&self, depth_m: f64, mass_kg: f64) -> f64 {
        let slopes = self.normal_force_slopes(depth_m, 0.0);
        match self.law {
            NormalLaw::Impact | NormalLaw::HuntCrossley => {
                slopes.per_rate_n_s_m / (2.0 * (slopes.per_depth_n_m * mass_kg).sqrt())
            }
            NormalLaw::Restitution => 0.0,
        }
    }

    /// Returns the energy that the spring holds at a depth, in joules.
    pub fn stored_energy_j(&self, depth_m: f64) -> f64 {
        self.normal_force(depth_m, 0.0) * depth_m / (self.exponent + 1.0)
    }
}
