//! The steady coupling of a coil or a magnet with any one other part, for design by hand or by an
//! optimiser.

use super::coil::Coil;
use super::conductor::{Conductor, EddyModes, ModeResponse, SourceCoupling};
use super::iron::IronRod;
use super::kernels::field_sample::FieldSample;
use super::kernels::shaped;
use super::model::{CoilModel, SingularPose};
use crate::{Pose, Vec3, Wrench};
use nalgebra::{Complex, Matrix6, Vector6};
use std::f64::consts::{SQRT_2, TAU};

/// Any part that makes or answers a magnetic field, in whichever frame its owner states.
#[derive(Clone, Debug)]
pub enum MagneticPart {
    /// A coil, whose current is given with it.
    Coil(Coil),
    /// A permanent magnet, which is a coil at one ampere.
    Magnet(Coil),
    /// An iron rod.
    Rod(IronRod),
    /// A conductor.
    Conductor(Conductor),
}

/// A coil or a magnet `a` and another part `b`, both at rest.
pub struct PartPair<'a> {
    /// The source.
    pub a: &'a Coil,
    /// The part that bears the load.
    pub b: &'a MagneticPart,
    /// The currents in `a` and in `b`, as RMS values in phase. Only a coil `b` has one.
    pub currents_a: [f64; 2],
    /// The frequency of the currents.
    pub frequency_hz: f64,
    /// The formulas for two coils, magnets or rods.
    pub model: CoilModel,
    /// The relative error allowed in the exact model.
    pub tolerance: f64,
}

/// The mean load on the second part of a pair, and what goes with it.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairLoad {
    /// The force on `b`, and the torque about its centre.
    pub on_b: Wrench,
    /// The mutual inductance, if the model has one. For a rod or a conductor, it is by how much
    /// that changes the inductance of `a`.
    pub inductance_h: Option<f64>,
    /// The resistance that a conductor adds to `a`.
    pub resistance_ohm: f64,
    /// The derivatives of the load by the current in `a` and by that in `b`.
    pub by_current: [Wrench; 2],
    /// The derivative of the load by the position of `b` and by a small turn about its centre, if
    /// that was asked for.
    pub by_pose: Option<Matrix6<f64>>,
}

impl MagneticPart {
    /// Returns this part in the coordinates of a parent frame.
    pub fn transformed(&self, parent_from_frame: &Pose) -> Self {
        match self {
            Self::Coil(coil) => Self::Coil(coil.transformed(parent_from_frame)),
            Self::Magnet(coil) => Self::Magnet(coil.transformed(parent_from_frame)),
            Self::Rod(rod) => Self::Rod(IronRod {
                coil: rod.coil.transformed(parent_from_frame),
                ..*rod
            }),
            Self::Conductor(conductor) => Self::Conductor(Conductor {
                link_from_shape: parent_from_frame * conductor.link_from_shape,
                ..*conductor
            }),
        }
    }

    /// Returns the part's geometry, if it makes a field of its own.
    pub fn source(&self) -> Option<&Coil> {
        match self {
            Self::Coil(coil) | Self::Magnet(coil) => Some(coil),
            Self::Rod(_) | Self::Conductor(_) => None,
        }
    }
}

fn column(wrench: Wrench) -> Vector6<f64> {
    <[f64; 6]>::from(wrench).into()
}

impl PartPair<'_> {
    /// Returns the load on `b`, with its derivative by the pose if `wants_jacobian`.
    pub fn load(&self, wants_jacobian: bool) -> Result<PairLoad, SingularPose> {
        let [in_a, in_b] = self.currents_a;
        let b = match self.b {
            MagneticPart::Coil(coil) | MagneticPart::Magnet(coil) => coil,
            MagneticPart::Rod(rod) => &rod.coil,
            MagneticPart::Conductor(conductor) => {
                return Ok(self.load_on_conductor(conductor, wants_jacobian));
            }
        };
        let unit = self.model.couple(self.a, b, self.tolerance)?;
        let unit_jacobian =
            wants_jacobian.then(|| self.model.pose_jacobian(self.a, b, self.tolerance));
        let MagneticPart::Rod(rod) = self.b else {
            return Ok(PairLoad {
                on_b: unit.on_b * (in_a * in_b),
                inductance_h: unit.mutual_h,
                resistance_ohm: 0.0,
                by_current: [unit.on_b * in_b, unit.on_b * in_a],
                by_pose: unit_jacobian.map(|jacobian| jacobian * (in_a * in_b)),
            });
        };
        let mutual_h = unit.mutual_h.unwrap_or(f64::NAN);
        let per_moment = 1.0 / b.moment().norm();
        let crest_factor = if self.frequency_hz > 0.0 { SQRT_2 } else { 1.0 };
        let gain = rod.gain((crest_factor * mutual_h * in_a * per_moment).abs());
        let product = gain.secant * mutual_h * per_moment * in_a * in_a;
        // The load at one ampere is also the gradient of the mutual inductance.
        let remagnetising = column(unit.on_b)
            * column(unit.on_b).transpose()
            * (gain.tangent * per_moment * in_a * in_a);
        Ok(PairLoad {
            on_b: unit.on_b * product,
            inductance_h: Some(gain.secant * mutual_h * mutual_h * per_moment),
            resistance_ohm: 0.0,
            by_current: [
                unit.on_b * ((gain.secant + gain.tangent) * mutual_h * per_moment * in_a),
                Wrench::default(),
            ],
            by_pose: unit_jacobian.map(|jacobian| jacobian * product + remagnetising),
        })
    }

    /// Returns the modes of a conductor in its own frame, their coupling with `a`, and the current
    /// in each for an ampere in `a`.
    fn eddies(
        &self,
        conductor: &Conductor,
        blank: FieldSample,
    ) -> (std::sync::Arc<EddyModes>, SourceCoupling, Vec<Complex<f64>>) {
        let modes = EddyModes::of(&[Conductor {
            link_from_shape: Pose::identity(),
            ..*conductor
        }]);
        let source = self.a.transformed(&conductor.link_from_shape.inverse());
        let coupling = SourceCoupling::new(&modes, &source, self.tolerance, blank);
        let current = |(&decay, mutual_h): (&f64, &f64)| {
            -ModeResponse::steady_share(decay, TAU * self.frequency_hz) * mutual_h
        };
        let currents = modes
            .decay_per_s
            .iter()
            .zip(&coupling.mutuals_h)
            .map(current)
            .collect();
        (modes, coupling, currents)
    }

    fn load_on_conductor(&self, conductor: &Conductor, wants_jacobian: bool) -> PairLoad {
        let blank = if wants_jacobian {
            FieldSample::with_gradient()
        } else {
            FieldSample::default()
        };
        let (modes, coupling, currents) = self.eddies(conductor, blank);
        let omega = TAU * self.frequency_hz;
        let in_phase = Vec::from_iter(currents.iter().map(|current| current.re));
        let flux_wb: Complex<f64> = currents
            .iter()
            .zip(&coupling.mutuals_h)
            .map(|(current, mutual_h)| current * mutual_h)
            .sum();
        let rotation = conductor.link_from_shape.rotation;
        let unit = coupling.load(&modes, &in_phase).rotated(&rotation);
        let in_a = self.currents_a[0];
        let by_pose = wants_jacobian.then(|| {
            let gradients: [Vec<f64>; 6] = std::array::from_fn(|axis| {
                let unit = Vec3::ith(axis % 3, 1.0);
                coupling.rates(
                    &modes,
                    |node_m| if axis < 3 { unit } else { unit.cross(&node_m) },
                )
            });
            let mut jacobian = coupling.load_jacobian(&modes, &in_phase);
            for (mode, &decay) in modes.decay_per_s.iter().enumerate() {
                let gradient = Vector6::from_fn(|axis, _| gradients[axis][mode]);
                jacobian -=
                    gradient * gradient.transpose() * ModeResponse::steady_share(decay, omega).re;
            }
            let mut axes = Matrix6::zeros();
            for corner in [0, 3] {
                axes.fixed_view_mut::<3, 3>(corner, corner)
                    .copy_from(rotation.to_rotation_matrix().matrix());
            }
            axes * jacobian * axes.transpose() * (in_a * in_a)
        });
        PairLoad {
            on_b: unit * (in_a * in_a),
            inductance_h: Some(flux_wb.re),
            resistance_ohm: -omega * flux_wb.im,
            by_current: [unit * (2.0 * in_a), Wrench::default()],
            by_pose,
        }
    }

    /// Returns the phasor of the field that `b` adds at a point, as its real and imaginary parts.
    pub fn field_of_b_t(&self, point_m: Vec3) -> Result<[Vec3; 2], SingularPose> {
        let [in_a, in_b] = self.currents_a;
        let (coil, current_a) = match self.b {
            MagneticPart::Coil(coil) | MagneticPart::Magnet(coil) => (coil, in_b),
            MagneticPart::Rod(rod) => {
                let mutual_h = self
                    .model
                    .couple(self.a, &rod.coil, self.tolerance)?
                    .mutual_h;
                let added_h = self.load(false)?.inductance_h;
                let polarisation_t = added_h
                    .zip(mutual_h)
                    .map(|(added_h, mutual_h)| in_a * added_h / mutual_h);
                (
                    &rod.coil,
                    polarisation_t
                        .filter(|tesla| tesla.is_finite())
                        .unwrap_or(0.0),
                )
            }
            MagneticPart::Conductor(conductor) => {
                let (modes, _, currents) = self.eddies(conductor, FieldSample::default());
                let pose = conductor.link_from_shape;
                let local_m = pose.inverse_transform_point(&point_m.into()).coords;
                let parts: [fn(&Complex<f64>) -> f64; 2] =
                    [|current| current.re, |current| current.im];
                return Ok(parts.map(|part| {
                    pose.rotation
                        * modes.field_t(&Vec::from_iter(currents.iter().map(part)), local_m)
                        * in_a
                }));
            }
        };
        Ok([self.model.field(coil, point_m)? * current_a, Vec3::zeros()])
    }
}

impl CoilModel {
    /// Returns the derivative of [`Self::couple`]'s load by the position of `b`, and by a small turn
    /// about its centre. The coils must not touch. The thesis's formulas are taken for dipoles'.
    pub fn pose_jacobian(self, a: &Coil, b: &Coil, tolerance: f64) -> Matrix6<f64> {
        if self == Self::Exact {
            return shaped::pose_jacobian(a, b, self.clearance(a, b), tolerance);
        }
        let [a, b] = [a, b].map(|coil| Coil::from_magnet(coil.centre_m, coil.moment()));
        Self::Exact.pose_jacobian(&a, &b, tolerance)
    }
}
