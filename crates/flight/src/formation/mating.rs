//! How two members come together: to a stand-off in the mated attitudes, and then straight in.

use super::crew::Crew;
use super::path::Path;
use super::{Shape, Target};
use lodestone_physics::contact::Latch;
use lodestone_physics::{LinkId, Pose, Quat, Vec3, angle_between};
use serde::{Deserialize, Serialize};

const STAND_OFF_M: f64 = 0.04;
/// The way in ends this far past the seat, so that they touch, and then press gently.
const BEYOND_M: f64 = 0.005;
/// Of the speed that the latch allows, at the fastest.
const SPEED_SHARE: f64 = 0.5;
const MAX_SPEED_M_S: f64 = 0.005;
/// The greatest speed on a curve of least jerk, over its mean.
const PEAK_TO_MEAN: f64 = 1.875;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mating {
    /// The member that has the latch, and the latch's name.
    pub latch: [String; 2],
    pub is_closing: bool,
    attitudes: [Quat; 2],
    /// From the first member's origin to the second's when they are mated, and the way in which they part.
    offset_m: Vec3,
    apart: Vec3,
    speed_m_s: f64,
}

impl Mating {
    /// Of the latches and ports that fit, it takes the two that need the least turning.
    pub fn choose(crew: &Crew) -> Result<Self, String> {
        let mut ways = Vec::new();
        for (own, other) in [(0, 1), (1, 0)] {
            for latch in crew.members[own]
                .fittings
                .latches
                .iter()
                .filter(|latch| latch.mount.link == LinkId::ROOT)
            {
                let ports = crew.members[other].fittings.ports.iter();
                let fitting =
                    ports.filter(|port| port.fits == latch.fits && port.mount.link == LinkId::ROOT);
                ways.extend(
                    fitting.map(|port| Self::by(crew, own, latch, &port.mount.link_from_frame)),
                );
            }
        }
        let turning = |way: &Self| -> f64 {
            way.attitudes
                .iter()
                .zip(&crew.members)
                .map(|(wanted, own)| angle_between(wanted, &own.state.pose.rotation))
                .sum()
        };
        ways.into_iter().min_by(|a, b| turning(a).total_cmp(&turning(b))).ok_or_else(|| {
            let [a, b] = [0, 1].map(|own| crew.members[own].name);
            format!("neither {a} nor {b} has a latch that a port of the other fits; astrobee_rings_latch is a model that has")
        })
    }

    fn by(crew: &Crew, owner: usize, latch: &Latch, root_from_port: &Pose) -> Self {
        let [own, other] = [owner, 1 - owner].map(|index| crew.members[index].state.pose);
        let own_from_other = latch.mount.link_from_frame * root_from_port.inverse();
        let (ahead, line) = (
            own.rotation * own_from_other.translation.vector,
            other.translation.vector - own.translation.vector,
        );
        let about = || Quat::new(own.rotation * Vec3::z() * std::f64::consts::PI);
        let attitude = Quat::rotation_between(&ahead, &line).unwrap_or_else(about) * own.rotation;
        let (mut attitudes, sign) = ([attitude; 2], if owner == 0 { 1.0 } else { -1.0 });
        attitudes[1 - owner] *= own_from_other.rotation;
        Self {
            latch: [crew.members[owner].name.into(), latch.name.clone()],
            is_closing: false,
            attitudes,
            offset_m: attitude * own_from_other.translation.vector * sign,
            apart: attitude * latch.mount.link_from_frame.rotation * Vec3::x() * sign,
            speed_m_s: (SPEED_SHARE * latch.max_speed_m_s).min(MAX_SPEED_M_S),
        }
    }

    pub fn stand_off(&self, members: &[String]) -> Target {
        Target {
            members: members.into(),
            shape: Shape::Relative(vec![
                Vec3::zeros(),
                self.offset_m + self.apart * STAND_OFF_M,
            ]),
            attitudes: self.attitudes.map(Some).into(),
            spin_rad_s: Vec3::zeros(),
        }
    }

    /// From the stand-off.
    pub fn way_in(&self, crew: &Crew) -> Path {
        let poses = |gap_m: f64| {
            let origins = [Vec3::zeros(), self.offset_m + self.apart * gap_m];
            let centres =
                [0, 1].map(|own| origins[own] + self.attitudes[own] * crew.members[own].mass.com_m);
            [0, 1].map(|own| {
                Pose::from_parts(
                    (centres[own] - crew.mean(centres)).into(),
                    self.attitudes[own],
                )
            })
        };
        let mut path = Path::new(
            &poses(STAND_OFF_M),
            &poses(-BEYOND_M),
            Quat::identity(),
            Vec3::zeros(),
            Vec3::zeros(),
        );
        path.duration_s = PEAK_TO_MEAN * (STAND_OFF_M + BEYOND_M) / self.speed_m_s;
        path
    }
}
