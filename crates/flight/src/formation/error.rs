//! Why a formation cannot fly to a target.

use crate::planning::ZoneViolation;

/// Why a formation's members cannot reach a target that makes sense in itself.
#[derive(Debug, thiserror::Error)]
pub enum FormationRefusal {
    /// A member lacks coils along three axes, and the formation is not a pair.
    #[error("{name} has no coils along three axes, so it can fly only in a pair")]
    TooFewCoils { name: String },
    /// The decentralised controller is given a member that lacks coils along three axes.
    #[error("{name} has no coils along three axes, which the decentralised controller needs")]
    TooFewCoilsForPairs { name: String },
    /// The central controller is given more than `max` members.
    #[error(
        "the central controller flies at most {max} members; set formation.controller to decentralised"
    )]
    TooManyMembers { max: usize },
    /// A member would break a zone.
    #[error("{name} cannot keep to the zones: {violation}")]
    BreaksZone {
        name: String,
        violation: ZoneViolation,
    },
    /// A member's battery would come down to its reserve.
    #[error("the battery of {name} would not last {when}")]
    BatteryTooLow { name: String, when: PathStage },
    /// The pair needs fans for shear forces, and one member has none.
    #[error(
        "{few_coils} has no coils along three axes, so the pair needs fans for shear, and \
         {no_fans} has none"
    )]
    NoShear { few_coils: String, no_fans: String },
    /// A member has neither three wheels nor fans to hold its attitude.
    #[error("{name} needs three wheels, or fans, to hold its attitude")]
    NoAttitudeControl { name: String },
    /// Neither member has a latch that a port of the other fits.
    #[error(
        "neither {first} nor {second} has a latch that a port of the other fits; \
         astrobee_rings_latch is a model that has"
    )]
    NoLatch { first: String, second: String },
    /// The target positions would move the formation's centre of mass.
    #[error("coils cannot move the centre of mass, which is at {:.3} {:.3} {:.3}, and these \
         positions move it by {shift_m:.3} m", centre_m[0], centre_m[1], centre_m[2])]
    MovesCentre { centre_m: [f64; 3], shift_m: f64 },
    /// The target positions are fixed, but the centre of mass drifts.
    #[error(
        "coils cannot stop the centre of mass, which drifts at {drift_m_s:.2e} m/s; give relative \
         positions"
    )]
    CentreDrifts { drift_m_s: f64 },
    /// The target positions would hold the centre of mass off the orbit.
    #[error("coils cannot hold the centre of mass off the orbit; give relative positions")]
    CentreOffOrbit,
    /// A member would have to leave its air bearing.
    #[error("{name} would have to leave its air bearing {when}")]
    LeavesBearing { name: String, when: PathStage },
    /// A member would touch another body.
    #[error("{first} and {second} would touch {when}")]
    Collision {
        first: String,
        second: String,
        when: PathStage,
    },
    /// The coils give no force along the line between the members, in their attitudes.
    #[error("in those attitudes the coils give no force along the line between them")]
    NoAxialForce,
    /// Holding the shape takes `times` the force that the coils can give.
    #[error("holding that shape takes {times:.3} times the force that the coils can give")]
    CoilsTooWeak { times: f64 },
    /// Holding the shape takes `times` what the wheels or fans can give.
    #[error("holding that shape takes {times:.3} times what the wheels or fans can give")]
    ActuatorsTooWeak { times: f64 },
    /// The change of angular momentum is `times` what the wheels can hold.
    #[error(
        "coils cannot change the angular momentum, and the difference is {times:.3} times what the \
         wheels can hold"
    )]
    TooMuchMomentum { times: f64 },
    /// Holding the shape takes a steady torque, which would saturate the wheels in `hold_s`.
    #[error(
        "holding that shape takes a steady torque, which would fill the wheels in {hold_s:.0} s"
    )]
    WheelsWouldFill { hold_s: f64 },
    /// Reaching the shape would take longer than `max_s`.
    #[error(
        "the coils are too weak for the way there, or for how the members move now: it would take \
         over {max_s} s"
    )]
    TooSlow { max_s: f64 },
    /// The members part too fast for their coils to stop them.
    #[error("the members part too fast for their coils to stop them")]
    Escaping,
}

/// The part of a path on which something would go wrong.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum PathStage {
    /// The members are on their way to the target shape.
    #[error("on the way; go by another shape")]
    OnTheWay,
    /// The members are in the target shape.
    #[error("in that shape")]
    AtTarget,
}
