//! Turns a manipulator's orders into goals for its servos and brakes.

use lodestone_flight::{ManipulatorMode, ManipulatorOrder};
use lodestone_model::{Body, World};
use lodestone_physics::multibody::{Control, DriveMode, Signal};
use lodestone_physics::{BodyId, BodyState};

/// The goals follow the tip's path in straight pieces of at most this long, whatever the tick.
const LONGEST_PIECE_S: f64 = 0.016;

/// A manipulator that is moving.
#[derive(Clone)]
pub struct Steering {
    pub body: BodyId,
    order: ManipulatorOrder,
    until_tick: u64,
}

impl Steering {
    /// Sets the servos and the brakes. Servos that were on keep their goals, so that a stream of orders does not drift.
    pub fn obey(
        world: &World,
        body: BodyId,
        order: ManipulatorOrder,
        now: u64,
        state: &mut BodyState,
    ) -> Option<Self> {
        let manipulator = world.bodies[body].devices.manipulator.as_ref()?;
        let is_braked = order == ManipulatorOrder::Mode(ManipulatorMode::Brake);
        manipulator
            .brakes
            .iter()
            .for_each(|&input| state.linkage.inputs[input] = u8::from(is_braked).into());
        for &axis in &manipulator.axes {
            let drive = &mut state.linkage.drives[axis];
            if is_braked || order == ManipulatorOrder::Mode(ManipulatorMode::Limp) {
                drive.set(DriveMode::Free, 0.0);
            } else if drive.mode != DriveMode::Position {
                drive.set(DriveMode::Position, state.linkage.joints[axis].position);
            }
        }
        let ManipulatorOrder::Move { for_s, .. } = order else {
            return None;
        };
        Some(Self {
            body,
            order,
            until_tick: for_s.map_or(u64::MAX, |seconds| now + world.ticks_in(seconds)),
        })
    }

    /// Sets the goals for the end of the coming tick, and adds the ramps that lead there to `signals`.
    /// Returns whether it has further to go.
    pub fn advance(
        &self,
        world: &World,
        now: u64,
        state: &mut BodyState,
        signals: &mut Vec<Signal>,
    ) -> bool {
        let Body {
            mechanism, devices, ..
        } = &world.bodies[self.body];
        let (
            Some(manipulator),
            ManipulatorOrder::Move {
                velocity_m_s,
                rate_rad_s,
                axes,
                ..
            },
            true,
        ) = (&devices.manipulator, self.order, now < self.until_tick)
        else {
            return false;
        };
        // It knows its joints' goals, and nothing of how they or its booms yield.
        let mut goal = state.clone();
        for ((joint, axis), drive) in goal
            .linkage
            .joints
            .iter_mut()
            .zip(&mechanism.linkage.axes)
            .zip(&state.linkage.drives)
        {
            if axis.is_modal() || drive.mode == DriveMode::Position {
                joint.position = drive.target;
            }
        }
        let pieces = (world.tick_s() / LONGEST_PIECE_S - 1e-9).ceil();
        let piece_s = world.tick_s() / pieces;
        let advanced = |from: &BodyState, step_s: f64| {
            let mut to = from.clone();
            manipulator.advance(mechanism, &mut to, [velocity_m_s, rate_rad_s], axes, step_s);
            to
        };
        for piece in 0..pieces as u32 {
            // The midpoint rule: a piece takes the joints' rates from halfway along it.
            let halfway = advanced(&goal, 0.5 * piece_s);
            let beyond = advanced(&halfway, piece_s);
            let change = |axis: usize| {
                beyond.linkage.joints[axis].position - halfway.linkage.joints[axis].position
            };
            let winds_up = |&axis: &usize| {
                let lag = goal.linkage.joints[axis].position - state.linkage.joints[axis].position;
                lag.abs() > manipulator.max_lag_rad && lag * change(axis) > 0.0
            };
            // The joints are measured once a tick.
            if piece == 0 && manipulator.axes.iter().any(winds_up) {
                break;
            }
            for &axis in &manipulator.axes {
                let from = goal.linkage.joints[axis].position;
                let to = from + change(axis);
                signals.push(Signal {
                    control: Control::Drive(axis),
                    from,
                    to,
                    over_s: piece_s,
                    is_smooth: false,
                    sine: None,
                    elapsed_s: -f64::from(piece) * piece_s,
                });
                goal.linkage.joints[axis].position = to;
                state.linkage.drives[axis].set(DriveMode::Position, to);
            }
        }
        true
    }
}
