//! Routes that are flown nose first.

use lodestone_physics::{Pose, Quat, Vec3, heading};

/// A shorter move is not worth two turns. NASA's figure is not published.
const LEAST_FACED_M: f64 = 0.05;

/// The ends of the legs that go through `route`: for each of its poses a turn toward it and a flight, and a last turn.
pub fn facing_forward(mut from: Pose, route: &[Pose], is_planar: bool) -> Vec<Pose> {
    let mut ends = Vec::new();
    for &to in route {
        let Some(ahead) =
            (to.translation.vector - from.translation.vector).try_normalize(LEAST_FACED_M)
        else {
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
    ends.extend(route.last());
    ends
}
