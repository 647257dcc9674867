//! What is known of a magnetic field at one point.

use crate::{Mat3, Vec3};

/// The field, the vector potential and perhaps the field's gradient at a point.
#[derive(Clone, Copy, Debug, Default)]
pub struct FieldSample {
    /// The flux density B.
    pub field_t: Vec3,
    /// The vector potential A.
    pub potential_t_m: Vec3,
    /// The derivative of B with respect to position. It is summed only if it is there to begin with.
    pub gradient_t_m: Option<Mat3>,
}

impl FieldSample {
    /// Returns a sum of no fields, which takes the gradient too.
    pub fn with_gradient() -> Self {
        Self {
            gradient_t_m: Some(Mat3::zeros()),
            ..Self::default()
        }
    }
}
