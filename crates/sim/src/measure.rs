//! What an expectation or a signal measures in one tick.

use crate::Finished;
use crate::handling::Handling;
use lodestone_model::{Frame, Measure, Measured};
use lodestone_physics::step::Sample;
use lodestone_physics::{BodyId, LinkState, Vec3, angle_between, heading};
use std::f64::consts::TAU;

/// `None` unless the bodies concerned are there. `last` is its value in the tick before. A sensor gives the tick's greatest
/// load if `takes_peak`, and otherwise that at its end.
pub fn measure(
    subject: &Measured,
    finished: Finished,
    last: Option<f64>,
    takes_peak: bool,
) -> Option<f64> {
    let Finished { world, tick, .. } = finished;
    let find = |name: &str| {
        world
            .present()
            .find(|(_, body)| body.name == name)
            .map(|(index, _)| index)
    };
    let index = find(&subject.body)?;
    let body = &tick.states[index];
    let electrics = || finished.answers.emff.bodies.get(index.0);
    let at = |body: BodyId, frame: &Frame| {
        world.bodies[body].mechanism.link_states(&tick.states[body])[frame.link.0]
            .carried(&frame.link_from_frame)
    };
    let mut state = subject
        .link
        .as_ref()
        .map_or(body.root(), |frame| at(index, frame));
    if let Some((other, frame)) = &subject.seen_from {
        state = seen_from(&at(find(other)?, frame), &state);
    }
    let (position, handling) = (state.pose.translation.vector, || {
        Handling::of(&state, body.accel_world)
    });
    Some(match &subject.measure {
        Measure::Position(axis) => position[*axis],
        Measure::Yaw => {
            // Unwrapped, so that passing ±π is not taken for passing every angle between.
            let yaw = heading(&state.pose.rotation);
            yaw + last.map_or(0.0, |last| TAU * ((last - yaw) / TAU).round())
        }
        Measure::Roll => handling().roll_rad,
        Measure::Pitch => handling().pitch_rad,
        Measure::SideSlip => handling().side_slip_rad,
        Measure::YawRate => handling().yaw_rate_rad_s,
        Measure::Accel(axis) => handling().accel_m_s2[*axis],
        Measure::JointPosition(axis) => body.linkage.joints[*axis].position,
        Measure::JointVelocity(axis) => body.linkage.joints[*axis].velocity,
        Measure::Speed => state.velocity.norm(),
        Measure::Omega => state.omega.norm(),
        Measure::Separation(other) => (tick.states[find(other)?].position() - position).norm(),
        Measure::SeparationError(other, range_m) => {
            ((tick.states[find(other)?].position() - position).norm() - range_m).abs()
        }
        Measure::OffsetError(other, offset) => {
            (position - tick.states[find(other)?].position() - offset).norm()
        }
        Measure::CoilCurrent => electrics()?
            .coils
            .iter()
            .map(|own| own.carried.current_a.abs())
            .fold(0.0, f64::max),
        Measure::WheelMomentum => body
            .wheels
            .iter()
            .map(|own| own.momentum_n_m_s.abs())
            .fold(0.0, f64::max),
        Measure::BatteryCharge => electrics()?.power?.charge_j?,
        Measure::TransferEfficiency => electrics()?.power?.efficiency,
        Measure::PositionError(target) => (position - target).norm(),
        Measure::AttitudeError(target) => angle_between(&state.pose.rotation, target).to_degrees(),
        Measure::ContactForce => {
            let own = tick
                .contacts
                .touches
                .iter()
                .filter(|touch| touch.bodies.contains(&index));
            own.map(|touch| touch.peak_force_n).fold(0.0, f64::max)
        }
        Measure::Latched(other) => {
            let other = other.as_ref().map(|name| find(name));
            let latched = tick.contacts.latched_to(index, |body| body != index);
            f64::from(u8::from(
                latched
                    .iter()
                    .any(|own| other.is_none_or(|other| other == Some(*own))),
            ))
        }
        Measure::SensorLoad(gauge, first) => {
            let reading = tick
                .contacts
                .gauges
                .iter()
                .find(|own| (own.body, own.gauge) == (index, *gauge))?;
            let size =
                |sample: &Sample| Vec3::from_column_slice(&sample.load[*first..][..3]).norm();
            if takes_peak {
                reading.greatest[first / 3]
            } else {
                size(&reading.last)
            }
        }
        Measure::NozzleThrust => world.bodies[index]
            .vehicle
            .as_ref()?
            .propulsion()
            .thrusts(&body.fans)
            .fold(0.0, f64::max),
    })
}

/// As one who rides on `frame` sees it.
fn seen_from(frame: &LinkState, state: &LinkState) -> LinkState {
    let (pose, turn) = (
        frame.pose.inverse() * state.pose,
        frame.pose.rotation.inverse(),
    );
    let velocity = turn * (state.velocity - frame.point(pose.translation.vector).1);
    LinkState {
        pose,
        velocity,
        omega: turn * (state.omega - frame.omega),
    }
}
