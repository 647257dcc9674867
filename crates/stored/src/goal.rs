//! Stored goals and inputs for flight software: moves, plans, the arm, docking and formations.

use crate::body::StoredWrench;
use crate::convert::stored;
use lodestone_flight::formation::{FormationShape, FormationTarget};
use lodestone_flight::{
    ArmAction, ArmGoal, ArmResponse, Attitude, DockAction, DockGoal, GuestInput,
    ManipulatorCommand, ManipulatorMode, MotionAction, MotionGoal, MotionResponse, MoveOptions,
    PerchAction, PerchGoal, PlanSetting, PlanStep, Planner, Segment, Setpoint, StampedPose,
    TimedSetpoint, Waypoint,
};
use lodestone_physics::step::Axes;
use lodestone_physics::{Pose, Quat, Vec3};

stored! {
    /// A goal for a robot's motion.
    struct StoredGoal for MotionGoal {
        id = id: String,
        mode = mode: Option<String>,
        action = action: StoredAction,
        options = options: Option<MoveOptions>,
    }

    /// The motion that a goal asks for.
    enum StoredAction for MotionAction {
        stop = Stop,
        idle = Idle,
        prep = Prep,
        r#move = Move(waypoints: Vec<StoredWaypoint>),
        invalid = Invalid {
            response = response: StoredResponse,
            reason = reason: String,
        },
        move_from_here = MoveFromHere(poses: Vec<Pose>),
        exec = Exec(steps: Vec<StoredPlanStep>),
        stamped_move = StampedMove {
            poses = poses: Vec<StoredStampedPose>,
            from_here = from_here: bool,
        },
    }

    /// A position and an attitude to fly to.
    struct StoredWaypoint for Waypoint {
        position_m = position_m: [Option<f64>; 3],
        attitude = attitude: StoredAttitude,
    }

    /// The attitude that a waypoint asks for.
    enum StoredAttitude for Attitude {
        keep = Keep,
        heading = Heading(heading_rad: f64),
        absolute = Absolute(attitude: Quat),
    }

    /// A pose, and the time at which to reach it.
    struct StoredStampedPose for StampedPose {
        pose = pose: Pose,
        stamp_s = stamp_s: f64,
    }

    /// One step of a plan.
    enum StoredPlanStep for PlanStep {
        station = Station(waypoint: StoredWaypoint),
        segment = Segment(segment: StoredSegment),
        wait = Wait(duration_s: f64),
        dock = Dock(action: StoredDockAction),
        perch = Perch(action: StoredPerchAction),
        arm = Arm(action: StoredArmAction),
        idle = Idle,
        estimate_bias = EstimateBias,
        set = Set(setting: StoredPlanSetting),
    }

    /// An option that a plan changes for its later steps.
    enum StoredPlanSetting for PlanSetting {
        validate = Validate(is_on: bool),
        check_collisions = CheckCollisions(is_on: bool),
        face_forward = FaceForward(is_on: bool),
        planner = Planner(planner: Planner),
    }

    /// A motion that is given as timed setpoints.
    struct StoredSegment for Segment {
        rows = rows: Vec<StoredTimedSetpoint>,
        is_stamped = is_stamped: bool,
    }

    /// One setpoint of a segment, and its time.
    struct StoredTimedSetpoint for TimedSetpoint {
        time_s = time_s: f64,
        setpoint = setpoint: StoredSetpoint,
    }

    /// A pose with its velocities and accelerations.
    struct StoredSetpoint for Setpoint {
        pose = pose: Pose,
        velocity = velocity: Vec3,
        accel = accel: Vec3,
        omega = omega: Vec3,
        alpha = alpha: Vec3,
    }

    /// An input from a guest's own controller.
    enum StoredGuestInput for GuestInput {
        setpoint = Setpoint {
            setpoint = setpoint: StoredSetpoint,
            when_s = when_s: Option<f64>,
        },
        wrench = Wrench(wrench: StoredWrench),
        nozzles = Nozzles {
            speeds_rad_s = speeds_rad_s: Vec<f64>,
            flaps = flaps: Vec<u8>,
        },
    }

    /// A goal for a robot's perching arm.
    struct StoredArmGoal for ArmGoal {
        id = id: String,
        action = action: StoredArmAction,
    }

    /// The motion that is asked of a perching arm.
    enum StoredArmAction for ArmAction {
        stop = Stop,
        deploy = Deploy,
        stow = Stow,
        r#move = Move {
            pan = pan: Option<f64>,
            tilt = tilt: Option<f64>,
        },
        gripper = Gripper(opening: f64),
        disable_servos = DisableServos,
        invalid = Invalid {
            response = response: StoredArmResponse,
            reason = reason: String,
        },
    }

    /// A goal to dock or to undock.
    struct StoredDockGoal for DockGoal {
        id = id: String,
        action = action: StoredDockAction,
    }

    /// The berth to dock at, or the order to undock.
    enum StoredDockAction for DockAction {
        dock = Dock {
            berth = berth: u8,
            from_afar = from_afar: bool,
        },
        undock = Undock,
    }

    /// A goal to perch or to unperch.
    struct StoredPerchGoal for PerchGoal {
        id = id: String,
        action = action: StoredPerchAction,
    }

    /// Whether to perch or to unperch.
    enum StoredPerchAction for PerchAction {
        perch = Perch,
        unperch = Unperch,
    }

    /// An order for an arm that is steered by its tip.
    enum StoredManipulatorOrder for ManipulatorCommand {
        r#move = Move {
            velocity_m_s = velocity_m_s: Vec3,
            rate_rad_s = rate_rad_s: Vec3,
            axes = axes: Axes,
            for_s = for_s: Option<f64>,
        },
        mode = Mode(mode: ManipulatorMode),
    }

    /// The members of a formation, and the shape and spin that they are to take.
    struct StoredFormationTarget for FormationTarget {
        members = members: Vec<String>,
        shape = shape: StoredFormationShape,
        attitudes = attitudes: Vec<Option<Quat>>,
        spin_rad_s = spin_rad_s: Vec3,
    }

    /// The places of a formation's members.
    enum StoredFormationShape for FormationShape {
        range = Range(range_m: f64),
        relative = Relative(positions_m: Vec<Vec3>),
        in_world = InWorld(positions_m: Vec<Vec3>),
        dock = Dock,
    }

    /// The response with which an invalid motion goal is to be refused.
    enum StoredResponse for MotionResponse {
        already_there = AlreadyThere,
        success = Success,
        preempted = Preempted,
        plan_failed = PlanFailed,
        control_failed = ControlFailed,
        obstacle_detected = ObstacleDetected,
        replan_failed = ReplanFailed,
        invalid_flight_mode = InvalidFlightMode,
        unexpected_empty_segment = UnexpectedEmptySegment,
        could_not_resample = CouldNotResample,
        unexpected_empty_states = UnexpectedEmptyStates,
        invalid_command = InvalidCommand,
        cannot_query_robot_pose = CannotQueryRobotPose,
        not_on_first_pose = NotOnFirstPose,
        bad_desired_velocity = BadDesiredVelocity,
        bad_desired_acceleration = BadDesiredAcceleration,
        bad_desired_omega = BadDesiredOmega,
        bad_desired_alpha = BadDesiredAlpha,
        bad_desired_rate = BadDesiredRate,
        tolerance_violation_position_endpoint = ToleranceViolationPositionEndpoint,
        tolerance_violation_position = ToleranceViolationPosition,
        tolerance_violation_attitude = ToleranceViolationAttitude,
        tolerance_violation_velocity = ToleranceViolationVelocity,
        tolerance_violation_omega = ToleranceViolationOmega,
        violates_resampling = ViolatesResampling,
        violates_keep_out = ViolatesKeepOut,
        violates_keep_in = ViolatesKeepIn,
        violates_stationary_endpoint = ViolatesStationaryEndpoint,
        violates_first_in_past = ViolatesFirstInPast,
        violates_minimum_setpoints = ViolatesMinimumSetpoints,
        violates_hard_limit_vel = ViolatesHardLimitVel,
        violates_hard_limit_accel = ViolatesHardLimitAccel,
        violates_hard_limit_omega = ViolatesHardLimitOmega,
        violates_hard_limit_alpha = ViolatesHardLimitAlpha,
        cancelled = Cancelled,
        invalid_reference_frame = InvalidReferenceFrame,
    }

    /// The response with which an invalid arm goal is to be refused.
    enum StoredArmResponse for ArmResponse {
        success = Success,
        preempted = Preempted,
        invalid_command = InvalidCommand,
        bad_tilt_value = BadTiltValue,
        bad_pan_value = BadPanValue,
        bad_gripper_value = BadGripperValue,
        not_allowed = NotAllowed,
        tilt_failed = TiltFailed,
        pan_failed = PanFailed,
        gripper_failed = GripperFailed,
        collision_avoided = CollisionAvoided,
    }
}
