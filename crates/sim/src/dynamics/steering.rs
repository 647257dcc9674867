//! Turns a manipulator's orders into goals for its servos and brakes.

use lodestone_flight::{ManipulatorMode, ManipulatorOrder};
use lodestone_model::{Body, World};
use lodestone_physics::BodyState;
use lodestone_physics::multibody::{DriveMode, LinkageState};

/// A manipulator that is moving.
#[derive(Clone)]
pub struct Steering {
    pub body: usize,
    order: ManipulatorOrder,
    until_tick: u64,
}

impl Steering {
    /// Sets the servos and the brakes. Servos that were on keep their goals, so that a stream of orders does not drift.
    pub fn obey(world: &World, body: usize, order: ManipulatorOrder, now: u64, state: &mut BodyState) -> Option<Self> {
        let manipulator = world.bodies[body].devices.manipulator.as_ref()?;
        let is_braked = order == ManipulatorOrder::Mode(ManipulatorMode::Brake);
        manipulator.brakes.iter().for_each(|&input| state.linkage.inputs[input] = u8::from(is_braked).into());
        for &axis in &manipulator.axes {
            let drive = &mut state.linkage.drives[axis];
            if is_braked || order == ManipulatorOrder::Mode(ManipulatorMode::Limp) {
                drive.set(DriveMode::Free, 0.0);
            } else if drive.mode != DriveMode::Position {
                drive.set(DriveMode::Position, state.linkage.joints[axis].position);
            }
        }
        let ManipulatorOrder::Move { for_s, .. } = order else { return None };
        Some(Self { body, order, until_tick: for_s.map_or(u64::MAX, |seconds| now + world.ticks_in(seconds)) })
    }

    /// Returns whether it has further to go.
    pub fn advance(&self, world: &World, now: u64, state: &mut BodyState) -> bool {
        let Body { mechanism, devices, .. } = &world.bodies[self.body];
        let (Some(manipulator), ManipulatorOrder::Move { velocity_m_s, rate_rad_s, axes, .. }, true) =
            (&devices.manipulator, self.order, now < self.until_tick)
        else {
            return false;
        };
        // It knows its joints' goals, and nothing of how they or its booms yield.
        let mut goal = state.clone();
        for ((joint, axis), drive) in
            goal.linkage.joints.iter_mut().zip(&mechanism.linkage.axes).zip(&state.linkage.drives)
        {
            if axis.is_modal() || drive.mode == DriveMode::Position {
                joint.position = drive.target;
            }
        }
        manipulator.advance(mechanism, &mut goal, [velocity_m_s, rate_rad_s], axes, world.tick_s());
        let LinkageState { joints, drives, .. } = &mut state.linkage;
        let wanted = |axis: usize| goal.linkage.joints[axis].position;
        let winds_up = |&axis: &usize| {
            let [lag, lag_before] = [wanted(axis), drives[axis].target].map(|own| (own - joints[axis].position).abs());
            lag > manipulator.max_lag_rad && lag > lag_before
        };
        if !manipulator.axes.iter().any(winds_up) {
            manipulator.axes.iter().for_each(|&axis| drives[axis].set(DriveMode::Position, wanted(axis)));
        }
        true
    }
}
