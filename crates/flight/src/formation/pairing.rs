//! Which members of a formation are neighbours, and the frequency of each such pair.
//!
//! Two members are neighbours unless a third is nearer to both than they are to each other. That is
//! the relative neighbourhood graph, which connects all members and gives each only a few pairs.

use super::member::VOLTAGE_SHARE;
use super::path::MemberMotion;
use super::{FormationContext, FormationMember};
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::MU_0;
use serde::{Deserialize, Serialize};
use std::f64::consts::PI;

/// Distances that agree to this share count as equal, so that a regular shape has all its sides.
const TIE_SHARE: f64 = 0.999;
/// Two pairs share a frequency only if they are this many times the longer one's length apart. The
/// force between them is then under 3% of that within a pair.
const REUSE_LENGTHS: f64 = 2.5;
/// The pairs are chosen afresh when a member has moved by this share of its shortest pair.
const STALE_SHARE: f64 = 0.1;

/// Two neighbours, whose coils carry a frequency that no pair near them has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NeighbourPair {
    pub members: [usize; 2],
    pub frequency_hz: f64,
    /// The RMS moment that each of the two can give this pair, beside its other pairs.
    pub max_moments_a_m2: [f64; 2],
}

/// All the pairs of a formation. The other lists have an entry for each member.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pairing {
    pub pairs: Vec<NeighbourPair>,
    /// The indices of the pairs that each member is in.
    pub pairs_of: Vec<Vec<usize>>,
    /// About the most pairs that lie between any two members.
    pub diameter: u32,
    /// Where each member was when the pairs were chosen, and how far it may move from there.
    anchors_m: Vec<(Vec3, f64)>,
}

/// Returns the shear force between two dipoles of 1 A·m², one along their line and one across it.
pub fn dipole_force_n(distance_m: f64) -> f64 {
    3.0 * MU_0 / (4.0 * PI * distance_m.powi(4))
}

impl NeighbourPair {
    /// Returns the vector from the first member to the second.
    pub fn offset_m(&self, motions: &[MemberMotion]) -> Vec3 {
        motions[self.members[1]].position() - motions[self.members[0]].position()
    }

    /// Returns about the greatest force that the pair can give in any direction.
    pub fn max_force_n(&self, motions: &[MemberMotion]) -> f64 {
        let [first, second] = self.max_moments_a_m2;
        first * second * dipole_force_n(self.offset_m(motions).norm())
    }

    /// Returns the member of the pair that is not `member`.
    pub fn other(&self, member: usize) -> usize {
        if self.members[0] == member {
            self.members[1]
        } else {
            self.members[0]
        }
    }
}

impl Pairing {
    /// Chooses the pairs and their frequencies for members that are placed as in `motions`.
    pub fn new(context: &FormationContext, motions: &[MemberMotion]) -> Self {
        let distance_m =
            |a: usize, b: usize| (motions[a].position() - motions[b].position()).norm();
        let mut neighbours = Vec::new();
        let mut anchors_m = Vec::with_capacity(motions.len());
        for (a, motion) in motions.iter().enumerate() {
            let mut others = Vec::from_iter(
                (0..motions.len())
                    .filter(|&b| b != a)
                    .map(|b| (b, distance_m(a, b))),
            );
            others.sort_by(|first, second| first.1.total_cmp(&second.1));
            anchors_m.push((motion.position(), STALE_SHARE * others[0].1));
            for &(b, length_m) in others.iter().filter(|(b, _)| *b > a) {
                let mut nearer = others
                    .iter()
                    .take_while(|(_, to_third_m)| *to_third_m < TIE_SHARE * length_m);
                if !nearer.any(|&(third, _)| distance_m(b, third) < TIE_SHARE * length_m) {
                    neighbours.push(([a, b], length_m));
                }
            }
        }

        // The longest pairs need the most current, so they get the frequencies that need least voltage.
        neighbours.sort_by(|first, second| second.1.total_cmp(&first.1));
        let mut multiples: Vec<usize> = Vec::with_capacity(neighbours.len());
        let mut pairs_of = vec![Vec::new(); motions.len()];
        for (index, (members, _)) in neighbours.iter().enumerate() {
            let mut is_taken = vec![false; index + 2];
            for ((others, longer_m), &multiple) in neighbours.iter().zip(&multiples) {
                let is_near = |&a: &usize| {
                    others
                        .iter()
                        .any(|&b| distance_m(a, b) < REUSE_LENGTHS * longer_m)
                };
                is_taken[multiple] = is_taken[multiple] || members.iter().any(is_near);
            }
            multiples.push((1..).find(|&multiple| !is_taken[multiple]).unwrap_or(1));
            for &member in members {
                pairs_of[member].push(index);
            }
        }

        let pair = |(&(members, _), &multiple): (&([usize; 2], f64), &usize)| {
            let frequency_hz = multiple as f64 * context.params.frequency_step_hz;
            let max_moment = |member: usize| {
                max_moment_a_m2(
                    &context.members[member],
                    frequency_hz,
                    pairs_of[member].len(),
                )
            };
            NeighbourPair {
                members,
                frequency_hz,
                max_moments_a_m2: members.map(max_moment),
            }
        };
        let pairs = neighbours.iter().zip(&multiples).map(pair).collect();
        let mut pairing = Self {
            pairs,
            pairs_of,
            diameter: 0,
            anchors_m,
        };
        let (outermost, _) = pairing.farthest_from(0);
        pairing.diameter = pairing.farthest_from(outermost).1;
        pairing
    }

    /// Returns whether the members have moved so far that the pairs should be chosen afresh.
    pub fn is_stale(&self, motions: &[MemberMotion]) -> bool {
        let mut members = self.anchors_m.iter().zip(motions);
        members
            .any(|((anchor_m, slack_m), motion)| (motion.position() - anchor_m).norm() > *slack_m)
    }

    /// Returns, for each member, the force that its pairs can give it together.
    pub fn max_forces_n(&self, motions: &[MemberMotion]) -> Vec<f64> {
        let of_member = |pairs: &Vec<usize>| {
            pairs
                .iter()
                .map(|&pair| self.pairs[pair].max_force_n(motions))
                .sum()
        };
        self.pairs_of.iter().map(of_member).collect()
    }

    /// Returns the neighbours of a member's neighbours, without those and the member itself.
    pub fn second_neighbours(&self, member: usize) -> Vec<usize> {
        let neighbours = |of: usize| {
            self.pairs_of[of]
                .iter()
                .map(move |&pair| self.pairs[pair].other(of))
        };
        let mut found = Vec::new();
        for second in neighbours(member).flat_map(neighbours) {
            if second != member
                && !found.contains(&second)
                && !neighbours(member).any(|first| first == second)
            {
                found.push(second);
            }
        }
        found
    }

    /// Returns a member that is the most pairs away from `start`, and how many, by a breadth-first
    /// search.
    fn farthest_from(&self, start: usize) -> (usize, u32) {
        let mut is_reached = vec![false; self.pairs_of.len()];
        is_reached[start] = true;
        let mut reached = vec![(start, 0)];
        let mut next = 0;
        while let Some(&(member, hops)) = reached.get(next) {
            next += 1;
            for &pair in &self.pairs_of[member] {
                let other = self.pairs[pair].other(member);
                if !std::mem::replace(&mut is_reached[other], true) {
                    reached.push((other, hops + 1));
                }
            }
        }
        reached[next - 1]
    }
}

/// Returns the moment of a member's weakest coil, if `tones` share its current and its voltage. The
/// tones' peak voltages add, and so do the squares of their currents.
fn max_moment_a_m2(member: &FormationMember, frequency_hz: f64, tones: usize) -> f64 {
    let mut least = f64::INFINITY;
    for mounted in &member.coils {
        let mut current_a = mounted.max_current_a / (tones as f64).sqrt();
        if let Some(circuit) = mounted.circuit
            && let Some(max_v) = circuit.max_voltage_v
        {
            current_a = current_a.min(
                VOLTAGE_SHARE * max_v / tones as f64 / circuit.volts_per_ampere(frequency_hz, 0.0),
            );
        }
        least = least.min(current_a * mounted.coil.moment().norm());
    }
    least
}
