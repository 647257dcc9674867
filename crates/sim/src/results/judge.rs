//! Follows one expectation through a run.

use super::summary::Verdict;
use crate::Finished;
use crate::handling::Handling;
use lodestone_model::{Expectation, Frame, Measure, When};
use lodestone_physics::step::Sample;
use lodestone_physics::{Vec3, angle_between, heading};
use std::f64::consts::TAU;

pub struct Judge {
    expectation: Expectation,
    /// Time and value at the last three ticks, oldest first.
    samples: Vec<(f64, f64)>,
    value: Option<f64>,
}

impl Judge {
    pub fn new(expectation: Expectation) -> Self {
        Self { expectation, samples: Vec::new(), value: None }
    }

    pub fn observe(&mut self, finished: Finished) {
        if self.is_settled() {
            return;
        }
        let Some(latest) = self.measure(finished) else { return };
        let time_s = finished.world.time_s(finished.tick.index);
        if self.samples.len() == 3 {
            self.samples.remove(0);
        }
        let previous = self.samples.last().copied();
        self.samples.push((time_s, latest));
        self.value = match (self.expectation.when, previous) {
            (When::End, _) => Some(latest),
            (When::Peak(from_s), _) if time_s >= from_s => Some(self.value.map_or(latest, |peak| peak.max(latest))),
            (When::At(at_s), Some(_)) if time_s >= at_s => Some(self.interpolate(at_s)),
            (When::At(at_s), None) if time_s == at_s => Some(latest),
            (When::FirstReaches(level), _) if latest == level => Some(time_s),
            (When::FirstReaches(level), Some((before_s, before))) if (before < level) != (latest < level) => {
                Some(self.crossing(level, before_s, time_s, before < level))
            }
            _ => None,
        };
    }

    /// A run that was cut short is judged only on what had been settled by then.
    pub fn verdict(&self, completed: bool) -> Verdict {
        let Expectation { label, wanted, at_least, at_most, .. } = &self.expectation;
        let within =
            |value: f64| at_least.is_none_or(|least| value >= least) && at_most.is_none_or(|most| value <= most);
        let met = (completed || self.is_settled()).then(|| self.value.is_some_and(within));
        Verdict { what: label.clone(), value: self.value, wanted: wanted.clone(), met }
    }

    fn is_settled(&self) -> bool {
        self.value.is_some() && matches!(self.expectation.when, When::At(_) | When::FirstReaches(_))
    }

    /// `None` unless the bodies concerned are there.
    fn measure(&self, finished: Finished) -> Option<f64> {
        let Finished { world, tick, .. } = finished;
        let find = |name: &str| world.present().find(|(_, body)| body.name == name).map(|(index, _)| index);
        let index = find(&self.expectation.body)?;
        let body = &tick.states[index];
        let electrics = || finished.emff()?.bodies.get(index);
        let on_link = |frame: &Frame| {
            world.bodies[index].mechanism.link_states(body)[frame.link.0].carried(&frame.link_from_frame)
        };
        let state = self.expectation.link.as_ref().map_or(body.root(), on_link);
        let (position, handling) = (state.pose.translation.vector, || Handling::of(&state, body.accel_world));
        Some(match &self.expectation.measure {
            Measure::Position(axis) => position[*axis],
            Measure::Yaw => {
                // Unwrapped, so that passing ±π is not taken for passing every angle between.
                let yaw = heading(&state.pose.rotation);
                yaw + self.samples.last().map_or(0.0, |last| TAU * ((last.1 - yaw) / TAU).round())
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
            Measure::OffsetError(other, offset) => (position - tick.states[find(other)?].position() - offset).norm(),
            Measure::CoilCurrent => {
                electrics()?.coils.iter().map(|own| own.carried.current_a.abs()).fold(0.0, f64::max)
            }
            Measure::WheelMomentum => body.wheels.iter().map(|own| own.momentum_n_m_s.abs()).fold(0.0, f64::max),
            Measure::BatteryCharge => electrics()?.power?.charge_j?,
            Measure::TransferEfficiency => electrics()?.power?.efficiency,
            Measure::PositionError(target) => (position - target).norm(),
            Measure::AttitudeError(target) => angle_between(&state.pose.rotation, target).to_degrees(),
            Measure::ContactForce => {
                let own = tick.contacts.touches.iter().filter(|touch| touch.bodies.contains(&index));
                own.map(|touch| touch.peak_force_n).fold(0.0, f64::max)
            }
            Measure::Latched(other) => {
                let other = other.as_ref().map(|name| find(name));
                let latched = tick.contacts.latched_to(index, |body| body != index);
                f64::from(u8::from(latched.iter().any(|own| other.is_none_or(|other| other == Some(*own)))))
            }
            Measure::SensorLoad(gauge, first) => {
                let reading = tick.contacts.gauges.iter().find(|own| (own.body, own.gauge) == (index, *gauge))?;
                let size = |sample: &Sample| Vec3::from_column_slice(&sample.load[*first..][..3]).norm();
                match self.expectation.when {
                    When::Peak(_) => reading.greatest[first / 3],
                    _ => size(&reading.last),
                }
            }
            Measure::NozzleThrust => {
                world.bodies[index].vehicle.as_ref()?.propulsion().thrusts(&body.fans).fold(0.0, f64::max)
            }
        })
    }

    /// On the parabola through the samples, which is exact under a constant force.
    fn interpolate(&self, time_s: f64) -> f64 {
        if matches!(self.expectation.measure, Measure::ContactForce | Measure::Latched(_) | Measure::SensorLoad(..)) {
            // These jump, or are already the peak of the whole tick that leads to the latest sample.
            return self.samples[self.samples.len() - 1].1;
        }
        let weight = |own_s: f64| {
            let others = self.samples.iter().filter(|sample| sample.0 != own_s);
            others.map(|other| (time_s - other.0) / (own_s - other.0)).product::<f64>()
        };
        self.samples.iter().map(|&(own_s, value)| value * weight(own_s)).sum()
    }

    fn crossing(&self, level: f64, mut before_s: f64, mut after_s: f64, rising: bool) -> f64 {
        for _ in 0..50 {
            let middle_s = 0.5 * (before_s + after_s);
            if (self.interpolate(middle_s) < level) == rising { before_s = middle_s } else { after_s = middle_s }
        }
        after_s
    }
}
