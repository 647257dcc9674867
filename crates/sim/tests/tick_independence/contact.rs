//! Nothing passes through a wall, however long the tick.

use crate::common::fly;

#[test]
fn a_ball_that_is_pushed_from_rest_meets_the_wall_within_a_long_tick() {
    for gap_m in [1e-5, 0.3] {
        let peaks_n = [0.01, 1.0].map(|tick_s| {
            let flight = fly(&format!(
                "duration_s: 1\ntick_s: {tick_s}\nbodies:\n  ball: {{shape: {{sphere: 0.1}}, mass_kg: 1}}\n  \
                 wall: {{shape: {{box: [0.2, 1, 1]}}, fixed: true, position_m: [{}, 0, 0]}}\n\
                 script: [{{push: {{body: ball, force_n: [100, 0, 0]}}}}]",
                0.2 + gap_m
            ));
            // The default material bears 100 N at a depth of (100/1e6)^(2/3).
            assert!((flight.last(0).position().x - gap_m - 1e-4_f64.powf(2.0 / 3.0)).abs() < 1e-6);
            flight.summary.contacts[0].peak_force_n
        });
        assert!((peaks_n[1] / peaks_n[0] - 1.0).abs() < 1e-3, "{peaks_n:?}");
    }
}
