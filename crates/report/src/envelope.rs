//! Min-max decimation: thins a long series to few points without losing a peak.

/// A point of a plot, as x and y. In a time series, x is the time in seconds.
pub type PlotPoint = [f64; 2];

/// A thinned series. It keeps the minimum and the maximum of each bucket of samples, at their own
/// times, and doubles the buckets' length whenever it has too many points.
#[derive(Clone, Debug, Default)]
pub struct Envelope {
    /// The two extremes of each full bucket.
    points: Vec<PlotPoint>,
    /// A full bucket has `2 << doublings` samples.
    doublings: u32,
    open_bucket: Option<Bucket>,
    first: Option<PlotPoint>,
    latest: Option<PlotPoint>,
}

#[derive(Clone, Copy, Debug)]
struct Bucket {
    min: PlotPoint,
    max: PlotPoint,
    samples: u64,
}

impl Bucket {
    fn new(first: PlotPoint) -> Self {
        Self {
            min: first,
            max: first,
            samples: 1,
        }
    }

    fn with(mut self, next: PlotPoint) -> Self {
        if next[1] < self.min[1] {
            self.min = next;
        }
        if next[1] >= self.max[1] {
            self.max = next;
        }
        self.samples += 1;
        self
    }

    fn extremes_in_time_order(self) -> [PlotPoint; 2] {
        if self.min[0] <= self.max[0] {
            [self.min, self.max]
        } else {
            [self.max, self.min]
        }
    }
}

impl Envelope {
    /// Adds a sample, and thins the series to about `max_points` points, but no fewer than 4. A
    /// value that is not finite is left out.
    #[inline]
    pub fn push(&mut self, point: PlotPoint, max_points: usize) {
        if !point[1].is_finite() {
            return;
        }
        self.first.get_or_insert(point);
        self.latest = Some(point);
        let bucket = match self.open_bucket.take() {
            Some(bucket) => bucket.with(point),
            None => Bucket::new(point),
        };
        if bucket.samples < 2 << self.doublings {
            self.open_bucket = Some(bucket);
        } else {
            self.points.extend(bucket.extremes_in_time_order());
            self.shrink_to(max_points);
        }
    }

    /// Returns the thinned series in order of time, without the inner points of a level stretch.
    pub fn finish(mut self, max_points: usize) -> Vec<PlotPoint> {
        self.shrink_to(max_points);
        let mut points = self.points;
        if let Some(bucket) = self.open_bucket {
            points.extend(bucket.extremes_in_time_order());
        }
        if let (Some(first), Some(latest)) = (self.first, self.latest) {
            points.extend([first, latest]);
        }
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        points.dedup();
        let mut kept = Vec::new();
        for level in points.chunk_by(|a, b| a[1] == b[1]) {
            kept.push(level[0]);
            if let [_, .., last] = level {
                kept.push(*last);
            }
        }
        kept
    }

    fn shrink_to(&mut self, max_points: usize) {
        let merge = |points: &[PlotPoint]| {
            let first = Bucket::new(points[0]);
            let bucket = points.iter().copied().fold(first, Bucket::with);
            bucket.extremes_in_time_order()
        };
        while self.points.len() > max_points.max(4) {
            self.points = self.points.chunks(4).flat_map(merge).collect();
            self.doublings += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn thinned(values: &[f64], max_points: usize) -> Vec<PlotPoint> {
        let mut envelope = Envelope::default();
        for (index, &value) in values.iter().enumerate() {
            envelope.push([index as f64, value], max_points);
        }
        envelope.finish(max_points)
    }

    #[test]
    fn a_short_series_is_kept_whole_but_for_its_level_runs_and_gaps() {
        let kept = thinned(&[3.0, 1.0, 1.0, 1.0, f64::NAN, 2.0, 5.0, 4.0], 100);
        assert_eq!(
            kept,
            [
                [0.0, 3.0],
                [1.0, 1.0],
                [3.0, 1.0],
                [5.0, 2.0],
                [6.0, 5.0],
                [7.0, 4.0]
            ]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(9),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_lone_spike_survives_at_its_own_time(
            length in 2000..20_000_usize,
            offset in 0..50_usize,
            max_points in 200..400_usize,
        ) {
            let mut values: Vec<f64> = (0..length).map(|index| (index as f64).sin()).collect();
            let spikes: Vec<usize> = (offset..length).step_by(length / 20).collect();
            for &index in &spikes {
                values[index] = (index + 2) as f64 * if index % 2 == 0 { 1.0 } else { -1.0 };
            }
            let kept = thinned(&values, max_points);
            prop_assert!(kept.len() <= max_points + 4);
            prop_assert!(kept.iter().all(|&[time, value]| values[time as usize] == value));
            for &index in spikes.iter().chain(&[0, length - 1]) {
                prop_assert!(kept.contains(&[index as f64, values[index]]));
            }
        }
    }
}
