//! Reaction wheels. They put no wrench on a body, but change the momentum of its rotors.

use lodestone_model::Body;
use lodestone_physics::BodyState;
use lodestone_physics::step::{BodyLoads, RotorStop};

/// Spins a body's wheels up or down for one tick, and tells `loads` how its rotors' momentum
/// changes.
pub fn advance_wheels(body: &Body, tick_s: f64, state: &mut BodyState, loads: &mut BodyLoads) {
    loads.rotor_momentum[0] = body.rotor_momentum(state);
    loads.rotor_stops.clear();
    for (wheel, wheel_state) in body.wheels.iter().zip(&mut state.wheels) {
        let change_n_m_s = wheel.torque_n_m(wheel_state, tick_s) * tick_s;
        if let Some(fraction) = wheel.fraction_until_saturated(wheel_state, tick_s) {
            let change = wheel.axis * change_n_m_s;
            loads.rotor_stops.push(RotorStop { change, fraction });
        }
        wheel_state.momentum_n_m_s += change_n_m_s;
    }
    loads.rotor_momentum[1] = body.rotor_momentum(state);
}
