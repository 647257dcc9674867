//! The topics of a test facility.

use super::convert::{header, wrench};
use super::{LEGS_TOPIC, TopicSink, TopicWriter};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::WrenchStamped;
use lodestone_messages::sensor_msgs::JointState;
use lodestone_model::FacilityPart;
use lodestone_sim::Tick;

/// Writes the legs' commanded and true lengths, and the load that the facility measures.
pub(super) fn write(out: &mut TopicWriter<impl TopicSink>, tick: &Tick, now: &Time) {
    let world = out.world;
    let (Some(facility), Some(report)) = (&world.facility, &tick.facility) else {
        return;
    };
    let legs = |lengths_m: &[f64], rates_m_s: &[f64]| JointState {
        header: header(now, ""),
        name: (1..=6).map(|number| format!("leg{number}")).collect(),
        position: lengths_m.into(),
        velocity: rates_m_s.into(),
        effort: Vec::new(),
    };
    out.sample(LEGS_TOPIC, || legs(&report.commanded_m, &[]));
    if facility.settings.part == FacilityPart::Whole {
        out.sample("/facility/table", || {
            legs(&report.lengths_m, &report.rates_m_s)
        });
    }
    out.sample("/facility/measured", || WrenchStamped {
        header: header(now, world.bodies[facility.bodies[0]].frame_id(0)),
        wrench: wrench(report.measured),
    });
}
