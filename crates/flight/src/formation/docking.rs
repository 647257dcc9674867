//! How two members dock: they fly to a stand-off in the mated attitudes, and then straight in.

use super::error::FormationRefusal;
use super::path::FormationPath;
use super::{FormationContext, FormationShape, FormationTarget};
use crate::LatchName;
use lodestone_physics::contact::Latch;
use lodestone_physics::{LinkId, Pose, Quat, Vec3, angle_between};
use serde::{Deserialize, Serialize};

/// The gap between port and latch from which the final approach starts.
const STAND_OFF_M: f64 = 0.04;
/// The final approach ends this far past the seat, so that the two touch, and then press gently.
const BEYOND_M: f64 = 0.005;
/// The final approach's greatest speed, as a share of what the latch allows.
const SPEED_SHARE: f64 = 0.5;
const MAX_SPEED_M_S: f64 = 0.005;
/// The greatest speed of a minimum-jerk profile, over its mean speed.
const PEAK_TO_MEAN: f64 = 1.875;

/// The docking of two members, by one latch and one port.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PairDocking {
    /// The latch that is to close.
    pub latch: LatchName,
    /// Whether the final approach has begun.
    pub is_closing: bool,
    /// The attitudes of the two members when they are mated.
    attitudes: [Quat; 2],
    /// The offset from the first member's origin to the second's when they are mated.
    offset_m: Vec3,
    /// The direction in which the second member parts from the first.
    apart: Vec3,
    max_speed_m_s: f64,
}

impl PairDocking {
    /// Chooses, of the latches and ports that fit each other, the two that need the least turning.
    pub fn choose(context: &FormationContext) -> Result<Self, FormationRefusal> {
        let members = &context.members;
        let mut candidates = Vec::new();
        for owner in 0..2 {
            for latch in &members[owner].docking.latches {
                for port in &members[1 - owner].docking.ports {
                    let are_on_roots =
                        latch.mount.link == LinkId::ROOT && port.mount.link == LinkId::ROOT;
                    if are_on_roots && port.fits == latch.fits {
                        let root_from_port = &port.mount.link_from_frame;
                        candidates.push(Self::new(context, owner, latch, root_from_port));
                    }
                }
            }
        }
        let [first, second] = [0, 1].map(|index| members[index].state.pose.rotation);
        let turning_rad = |Self { attitudes, .. }: &Self| {
            angle_between(&attitudes[0], &first) + angle_between(&attitudes[1], &second)
        };
        let by_turning = |a: &Self, b: &Self| turning_rad(a).total_cmp(&turning_rad(b));
        let best = candidates.into_iter().min_by(by_turning);
        best.ok_or_else(|| FormationRefusal::NoLatch {
            first: members[0].name.into(),
            second: members[1].name.into(),
        })
    }

    /// `owner` is the index of the member that has `latch`. The other has the port.
    fn new(context: &FormationContext, owner: usize, latch: &Latch, root_from_port: &Pose) -> Self {
        let owner_pose = context.members[owner].state.pose;
        let other_pose = context.members[1 - owner].state.pose;
        let owner_from_other = latch.mount.link_from_frame * root_from_port.inverse();
        // The owner turns until the place where the other will be lies toward where it is now.
        let ahead = owner_pose.rotation * owner_from_other.translation.vector;
        let line = other_pose.translation.vector - owner_pose.translation.vector;
        let half_turn = || Quat::new(owner_pose.rotation * Vec3::z() * std::f64::consts::PI);
        let turn = Quat::rotation_between(&ahead, &line).unwrap_or_else(half_turn);
        let attitude = turn * owner_pose.rotation;
        let mut attitudes = [attitude; 2];
        attitudes[1 - owner] *= owner_from_other.rotation;
        let sign = if owner == 0 { 1.0 } else { -1.0 };
        Self {
            latch: LatchName {
                body: context.members[owner].name.into(),
                latch: latch.name.clone(),
            },
            is_closing: false,
            attitudes,
            offset_m: attitude * owner_from_other.translation.vector * sign,
            apart: attitude * latch.mount.link_from_frame.rotation * Vec3::x() * sign,
            max_speed_m_s: (SPEED_SHARE * latch.max_speed_m_s).min(MAX_SPEED_M_S),
        }
    }

    /// Returns the members' origins when `gap_m` lies between port and latch.
    fn origins(&self, gap_m: f64) -> [Vec3; 2] {
        [Vec3::zeros(), self.offset_m + self.apart * gap_m]
    }

    /// Returns the target from which the final approach starts.
    pub fn stand_off(&self, members: &[String]) -> FormationTarget {
        FormationTarget {
            members: members.into(),
            shape: FormationShape::Relative(self.origins(STAND_OFF_M).into()),
            attitudes: self.attitudes.map(Some).into(),
            spin_rad_s: Vec3::zeros(),
        }
    }

    /// Returns the path from the stand-off into the latch.
    pub fn final_approach(&self, context: &FormationContext) -> FormationPath {
        let [from, to] = [STAND_OFF_M, -BEYOND_M].map(|gap_m| {
            let mut centres = self.origins(gap_m);
            for (index, centre) in centres.iter_mut().enumerate() {
                *centre += self.attitudes[index] * context.members[index].mass.com_m;
            }
            let mean = context.mass_mean(centres);
            [0, 1].map(|index| {
                Pose::from_parts((centres[index] - mean).into(), self.attitudes[index])
            })
        });
        let no_spin = Vec3::zeros();
        let mut path = FormationPath::new(&from, &to, Quat::identity(), no_spin, no_spin);
        path.duration_s = PEAK_TO_MEAN * (STAND_OFF_M + BEYOND_M) / self.max_speed_m_s;
        path
    }
}
