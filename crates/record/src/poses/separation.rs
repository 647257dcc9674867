//! Measures how far apart two tracks are, in position and in attitude.

use super::track::Track;
use lodestone_physics::angle_between;
use serde::Serialize;

/// Times that differ by less than this differ only by rounding.
const TIME_TOLERANCE_S: f64 = 1e-9;

/// How far apart two poses are at one time.
#[derive(Clone, Copy, Debug)]
pub struct Separation {
    /// The time of both poses.
    pub time_s: f64,
    /// The distance between the two positions.
    pub distance_m: f64,
    /// The angle of the rotation from one attitude to the other.
    pub angle_rad: f64,
}

/// Returns the separation at each sample of `sampled` that lies within `interpolated`.
pub fn separations(sampled: &Track, interpolated: &Track) -> Vec<Separation> {
    let mut found = Vec::new();
    for sample in sampled.samples() {
        if interpolated.covers(sample.time_s, TIME_TOLERANCE_S) {
            let pose = sample.state.pose;
            let other = interpolated.state_at(sample.time_s).pose;
            found.push(Separation {
                time_s: sample.time_s,
                distance_m: (pose.translation.vector - other.translation.vector).norm(),
                angle_rad: angle_between(&pose.rotation, &other.rotation),
            });
        }
    }
    found
}

/// The statistics of a series of separations, in which each sample counts the same.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct SeparationSummary {
    /// The number of samples.
    pub samples: usize,
    /// The root mean square of the distances.
    pub rms_distance_m: f64,
    /// The greatest distance.
    pub max_distance_m: f64,
    /// The time at which the distance is first at its greatest.
    pub max_distance_at_s: f64,
    /// The distance at the last sample.
    pub final_distance_m: f64,
    /// The root mean square of the angles.
    pub rms_angle_rad: f64,
    /// The greatest angle.
    pub max_angle_rad: f64,
    /// The time at which the angle is first at its greatest.
    pub max_angle_at_s: f64,
    /// The angle at the last sample.
    pub final_angle_rad: f64,
}

impl SeparationSummary {
    /// Returns the statistics of separations in order of time, or `None` if there are none.
    pub fn of(separations: &[Separation]) -> Option<Self> {
        let rms = |size: fn(&Separation) -> f64| {
            let squares = separations.iter().map(|each| size(each).powi(2));
            (squares.sum::<f64>() / separations.len() as f64).sqrt()
        };
        let greatest = |size: fn(&Separation) -> f64| {
            let latest_first = separations.iter().rev();
            latest_first.max_by(|a, b| size(a).total_cmp(&size(b)))
        };
        let furthest = greatest(|each| each.distance_m)?;
        let most_turned = greatest(|each| each.angle_rad)?;
        let last = separations.last()?;
        Some(Self {
            samples: separations.len(),
            rms_distance_m: rms(|each| each.distance_m),
            max_distance_m: furthest.distance_m,
            max_distance_at_s: furthest.time_s,
            final_distance_m: last.distance_m,
            rms_angle_rad: rms(|each| each.angle_rad),
            max_angle_rad: most_turned.angle_rad,
            max_angle_at_s: most_turned.time_s,
            final_angle_rad: last.angle_rad,
        })
    }
}
