//! Routes that are flown nose first.

use lodestone_physics::{Pose, Quat, Vec3, heading};

/// A shorter move than this is not worth two turns. NASA's figure is not published.
const MIN_FACED_M: f64 = 0.05;

/// Returns the ends of the legs that fly `route` nose first. Each of its poses gets a turn toward
/// it and a flight, and a last turn gives the final attitude.
pub fn facing_forward(mut from: Pose, route: &[Pose], is_planar: bool) -> Vec<Pose> {
    let mut ends = Vec::new();
    for &to in route {
        let offset = to.translation.vector - from.translation.vector;
        let Some(ahead) = offset.try_normalize(MIN_FACED_M) else {
            continue;
        };
        let rotation = if is_planar {
            Quat::new(Vec3::z() * (ahead.y.atan2(ahead.x) - heading(&from.rotation)))
                * from.rotation
        } else {
            // Body z is as near to world z as it can be. On a vertical path, body y is world y.
            let side = Vec3::z()
                .cross(&ahead)
                .try_normalize(0.01)
                .unwrap_or((Vec3::y() - ahead * ahead.y).normalize());
            Quat::from_basis_unchecked(&[ahead, side, ahead.cross(&side)])
        };
        ends.extend([Pose { rotation, ..from }, Pose { rotation, ..to }]);
        from = Pose { rotation, ..to };
    }
    if let Some(&last) = route.last() {
        ends.push(last);
    }
    ends
}
