//! A long series in few points, without losing a peak.

/// Time and value.
pub type Point = [f64; 2];

/// Keeps the least and the greatest of each stretch of samples, at their own times. Stretches grow as it fills.
#[derive(Clone, Debug, Default)]
pub struct Envelope {
    /// Two for each finished stretch.
    points: Vec<Point>,
    /// A stretch has `2 << doublings` samples.
    doublings: u32,
    open: Option<Stretch>,
    /// The first sample and the latest.
    ends: Option<[Point; 2]>,
}

#[derive(Clone, Copy, Debug)]
struct Stretch {
    least: Point,
    most: Point,
    samples: u64,
}

impl Stretch {
    fn of(first: Point) -> Self {
        Self {
            least: first,
            most: first,
            samples: 1,
        }
    }

    fn with(self, next: Point) -> Self {
        let least = if next[1] < self.least[1] {
            next
        } else {
            self.least
        };
        Self {
            least,
            most: if next[1] >= self.most[1] {
                next
            } else {
                self.most
            },
            samples: self.samples + 1,
        }
    }

    fn in_order(self) -> [Point; 2] {
        if self.least[0] <= self.most[0] {
            [self.least, self.most]
        } else {
            [self.most, self.least]
        }
    }
}

impl Envelope {
    /// It keeps to about `room` points, 4 or more. A value that is not finite is left out.
    #[inline]
    pub fn push(&mut self, point: Point, room: usize) {
        if !point[1].is_finite() {
            return;
        }
        self.ends = Some([self.ends.map_or(point, |ends| ends[0]), point]);
        let stretch = self
            .open
            .map_or(Stretch::of(point), |open| open.with(point));
        self.open = Some(stretch).filter(|_| stretch.samples < 2 << self.doublings);
        if self.open.is_none() {
            self.points.extend(stretch.in_order());
            self.shrink_to(room);
        }
    }

    /// In order of time, and without the middle points of a level run.
    pub fn finish(mut self, room: usize) -> Vec<Point> {
        self.shrink_to(room);
        let mut points = self.points;
        points.extend(
            self.open
                .map(Stretch::in_order)
                .into_iter()
                .chain(self.ends)
                .flatten(),
        );
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        points.dedup();
        let is_level = |index: usize| {
            index > 0
                && points
                    .get(index - 1..index + 2)
                    .is_some_and(|three| three.iter().all(|own| own[1] == three[0][1]))
        };
        (0..points.len())
            .filter(|&index| !is_level(index))
            .map(|index| points[index])
            .collect()
    }

    fn shrink_to(&mut self, room: usize) {
        while self.points.len() > room.max(4) {
            let extremes = |four: &[Point]| {
                four.iter()
                    .fold(Stretch::of(four[0]), |own, &next| own.with(next))
                    .in_order()
            };
            self.points = self.points.chunks(4).flat_map(extremes).collect();
            self.doublings += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn thinned(values: &[f64], room: usize) -> Vec<Point> {
        let mut envelope = Envelope::default();
        values
            .iter()
            .enumerate()
            .for_each(|(index, &value)| envelope.push([index as f64, value], room));
        envelope.finish(room)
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
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_lone_spike_survives_at_its_own_time(length in 2000..20_000_usize, offset in 0..50_usize, room in 200..400_usize) {
            let mut values: Vec<f64> = (0..length).map(|index| (index as f64).sin()).collect();
            let spikes: Vec<usize> = (offset..length).step_by(length / 20).collect();
            spikes.iter().for_each(|&at| values[at] = (at + 2) as f64 * if at % 2 == 0 { 1.0 } else { -1.0 });
            let kept = thinned(&values, room);
            prop_assert!(kept.len() <= room + 4 && kept.iter().all(|point| values[point[0] as usize] == point[1]));
            prop_assert!(spikes.iter().chain(&[0, length - 1]).all(|&at| kept.contains(&[at as f64, values[at]])));
        }
    }
}
