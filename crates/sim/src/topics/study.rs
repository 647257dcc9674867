//! The topics of a scenario's signals, and of a facility.

use super::convert::{header, wrench};
use super::{LEGS_TOPIC, Out, Sink, WORLD_FRAME};
use crate::Tick;
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::WrenchStamped;
use lodestone_messages::lodestone_msgs::Signals;
use lodestone_messages::sensor_msgs::JointState;
use lodestone_model::FacilityPart;

pub(super) fn write(out: &mut Out<impl Sink>, tick: &Tick, now: &Time) {
    let (world, names) = (out.world, &out.world.logic_names);
    if !tick.logic.signals.is_empty() || tick.logic.state.is_some() {
        out.one(("/signals", None), || Signals {
            header: header(now, WORLD_FRAME),
            name: names.signals.clone(),
            value: tick.logic.signals.clone(),
            state: tick.logic.state.map(|own| names.states[own].clone()).unwrap_or_default(),
        });
    }
    let Some((facility, report)) = world.facility.as_ref().zip(tick.facility.as_ref()) else { return };
    let legs = |lengths_m: &[f64], rates_m_s: &[f64]| JointState {
        header: header(now, ""),
        name: (1..=6).map(|number| format!("leg{number}")).collect(),
        position: lengths_m.into(),
        velocity: rates_m_s.into(),
        effort: Vec::new(),
    };
    out.one((LEGS_TOPIC, None), || legs(&report.commanded_m, &[]));
    if facility.settings.part == FacilityPart::Whole {
        out.one(("/facility/table", None), || legs(&report.lengths_m, &report.rates_m_s));
    }
    out.one(("/facility/measured", None), || WrenchStamped {
        header: header(now, world.bodies[facility.bodies[0]].frame_id(0)),
        wrench: wrench(report.measured),
    });
}
