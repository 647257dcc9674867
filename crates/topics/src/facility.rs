//! The topics of a test facility.

use super::convert::{header, wrench};
use super::{LEGS_TOPIC, Out, Sink};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::WrenchStamped;
use lodestone_messages::sensor_msgs::JointState;
use lodestone_model::FacilityPart;
use lodestone_sim::Tick;

pub(super) fn write(out: &mut Out<impl Sink>, tick: &Tick, now: &Time) {
    let world = out.world;
    let Some((facility, report)) = world.facility.as_ref().zip(tick.facility.as_ref()) else {
        return;
    };
    let legs = |lengths_m: &[f64], rates_m_s: &[f64]| JointState {
        header: header(now, ""),
        name: (1..=6).map(|number| format!("leg{number}")).collect(),
        position: lengths_m.into(),
        velocity: rates_m_s.into(),
        effort: Vec::new(),
    };
    out.one((LEGS_TOPIC, None), || legs(&report.commanded_m, &[]));
    if facility.settings.part == FacilityPart::Whole {
        out.one(("/facility/table", None), || {
            legs(&report.lengths_m, &report.rates_m_s)
        });
    }
    out.one(("/facility/measured", None), || WrenchStamped {
        header: header(now, world.bodies[facility.bodies[0]].frame_id(0)),
        wrench: wrench(report.measured),
    });
}
