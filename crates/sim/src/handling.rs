//! A body's motion in the terms of vehicle dynamics, for a world whose z is up.

use lodestone_physics::{LinkState, Quat, Vec3};

/// How a ground vehicle is moving.
pub struct Handling {
    /// The roll angle about its own x.
    pub roll_rad: f64,
    /// The pitch angle about the level y.
    pub pitch_rad: f64,
    /// The angle from its heading to its velocity.
    pub side_slip_rad: f64,
    /// The angular velocity about world z.
    pub yaw_rate_rad_s: f64,
    /// The velocity along its heading.
    pub speed_m_s: f64,
    /// The acceleration ahead, to the left and up, in level axes that have its heading.
    pub accel_m_s2: Vec3,
}

impl Handling {
    /// Finds these from the state and the acceleration of the vehicle's chassis.
    pub fn of(link: &LinkState, accel_world: Vec3) -> Self {
        let (roll_rad, pitch_rad, yaw) = link.pose.rotation.euler_angles();
        let level_from_world = Quat::new(Vec3::z() * -yaw);
        let velocity = level_from_world * link.velocity;
        // At rest the velocity's direction is only noise.
        let side_slip_rad = if velocity.xy().norm() < 0.01 {
            0.0
        } else {
            velocity.y.atan2(velocity.x)
        };
        let accel_m_s2 = level_from_world * accel_world;
        Self {
            roll_rad,
            pitch_rad,
            side_slip_rad,
            yaw_rate_rad_s: link.omega.z,
            speed_m_s: velocity.x,
            accel_m_s2,
        }
    }
}
