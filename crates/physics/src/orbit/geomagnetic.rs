//! The Earth's magnetic field.
//!
//! `igrf14.csv` has the Gauss coefficients, in nT, of the 14th International Geomagnetic Reference
//! Field (IAGA, doi 10.5281/zenodo.14012302) for every fifth year from 1955.

use super::EARTH_RADIUS_M;
use crate::Vec3;
use std::sync::LazyLock;

const MAX_DEGREE: usize = 13;
const FIRST_YEAR: f64 = 1955.0;
/// The last year for which IGRF-14 has a forecast. After it, the field stays as it is then.
pub const LAST_IGRF_YEAR: f64 = 2030.0;
const YEARS_PER_MODEL: f64 = 5.0;
const MODEL_COUNT: usize = 16;

/// The coefficients g and h of one year, in tesla and with no normalisation, by degree and order.
type Model = [[[f64; 2]; MAX_DEGREE + 1]; MAX_DEGREE + 1];

static MODELS: LazyLock<Vec<Model>> = LazyLock::new(|| {
    let mut models = vec![Model::default(); MODEL_COUNT];
    for line in include_str!("igrf14.csv").lines().skip(1) {
        let part = usize::from(line.starts_with('h'));
        let cells = line.split(',').skip(1);
        let numbers: Vec<f64> = cells
            .map(|cell| cell.parse().expect("the table holds numbers"))
            .collect();
        let [degree, order] = [numbers[0] as usize, numbers[1] as usize];
        for (model, nanotesla) in models.iter_mut().zip(&numbers[2..]) {
            model[degree][order][part] = 1e-9 * nanotesla * schmidt_factor(degree, order);
        }
    }
    models
});

/// Returns the factor that gives Schmidt's normalisation to a Legendre function.
fn schmidt_factor(degree: usize, order: usize) -> f64 {
    if order == 0 {
        return 1.0;
    }
    let factors = (degree - order + 1..=degree + order).map(|factor| factor as f64);
    (2.0 / factors.product::<f64>()).sqrt()
}

/// Returns the field of IGRF-14 in a year, at a position from the Earth's centre. Both vectors are
/// in the axes that turn with the Earth.
///
/// The solid harmonics come from Cunningham's recursion, which has no singularity at the poles.
pub fn igrf_field_t(year: f64, position_m: Vec3) -> Vec3 {
    let place = (year.clamp(FIRST_YEAR, LAST_IGRF_YEAR) - FIRST_YEAR) / YEARS_PER_MODEL;
    let earlier = (place as usize).min(MODEL_COUNT - 2);
    let progress = place - earlier as f64;
    let [before, after] = [&MODELS[earlier], &MODELS[earlier + 1]];
    let harmonics = solid_harmonics(position_m);

    let mut field_t = Vec3::zeros();
    for degree in 1..=MAX_DEGREE {
        let next = &harmonics[degree + 1];
        for order in 0..=degree {
            let [g, h] = [0, 1].map(|part| {
                let first = before[degree][order][part];
                first + (after[degree][order][part] - first) * progress
            });
            let along = |[cosine, sine]: [f64; 2]| g * cosine + h * sine;
            let across = |[cosine, sine]: [f64; 2]| g * sine - h * cosine;
            let steps = (degree - order + 1) as f64;
            field_t.z += steps * along(next[order]);
            if order == 0 {
                field_t.x += along(next[1]);
                field_t.y += across(next[1]);
            } else {
                let lowering = steps * (steps + 1.0);
                field_t.x += 0.5 * (along(next[order + 1]) - lowering * along(next[order - 1]));
                field_t.y += 0.5 * (across(next[order + 1]) + lowering * across(next[order - 1]));
            }
        }
    }
    field_t
}

/// Returns (R/r)ⁿ⁺¹·Pₙᵐ(sin latitude) times the cosine and the sine of m·longitude, by the degree n
/// and the order m.
fn solid_harmonics(position_m: Vec3) -> [[[f64; 2]; MAX_DEGREE + 2]; MAX_DEGREE + 2] {
    let scaled = position_m * (EARTH_RADIUS_M / position_m.norm_squared());
    let ratio_squared = scaled.norm_squared();
    let mut harmonics = [[[0.0; 2]; MAX_DEGREE + 2]; MAX_DEGREE + 2];
    harmonics[0][0][0] = ratio_squared.sqrt();
    for degree in 1..=MAX_DEGREE + 1 {
        let odd = (2 * degree - 1) as f64;
        let previous = harmonics[degree - 1];
        let second_previous = harmonics[degree.saturating_sub(2)];
        for order in 0..degree {
            let weight = (degree + order - 1) as f64;
            let per_step = 1.0 / (degree - order) as f64;
            harmonics[degree][order] = [0, 1].map(|part| {
                let first = odd * scaled.z * previous[order][part];
                (first - weight * ratio_squared * second_previous[order][part]) * per_step
            });
        }
        let [cosine, sine] = previous[degree - 1];
        harmonics[degree][degree] = [
            odd * (scaled.x * cosine - scaled.y * sine),
            odd * (scaled.x * sine + scaled.y * cosine),
        ];
    }
    harmonics
}

/// Returns the field of a dipole along the Earth's axis, which has `equator_field_t` on the ground.
pub(super) fn axial_dipole_field_t(equator_field_t: f64, position_m: Vec3, pole: Vec3) -> Vec3 {
    let radius_m = position_m.norm();
    let up = position_m / radius_m;
    (pole - up * (3.0 * up.dot(&pole))) * (equator_field_t * (EARTH_RADIUS_M / radius_m).powi(3))
}
