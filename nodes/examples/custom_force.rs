//! `examples/custom_force.py` in Rust, with nothing but r2r. Run it beside
//! `lodestone up examples/custom_force.yaml`.

use futures::{FutureExt, StreamExt};
use r2r::geometry_msgs::msg::{Vector3, Wrench};
use r2r::lodestone_msgs::msg::{GuestAnswer, GuestLoad, GuestTick};
use r2r::{Context, Node, QosProfile};
use std::time::Duration;

const NAME: &str = "custom_force";
const TICKS: &str = "/lodestone/guest/tick";
const STIFFNESS_N_M: f64 = 2.0;

fn spring(tick: &GuestTick) -> Option<GuestLoad> {
    let ball = tick.bodies.iter().find(|body| body.name == "ball")?;
    // A load is held for the whole tick, so it is taken where the ball will be half way through.
    let pull =
        |place: f64, velocity: f64| -STIFFNESS_N_M * (place + velocity * (tick.step_s / 2.0));
    let place = &ball.pose.position;
    let velocity = &ball.twist.linear;
    let force = Vector3 {
        x: pull(place.x, velocity.x),
        y: pull(place.y, velocity.y),
        z: pull(place.z, velocity.z),
    };
    Some(GuestLoad {
        body: ball.name.clone(),
        wrench: Wrench {
            force,
            ..Wrench::default()
        },
        ..GuestLoad::default()
    })
}

fn main() -> Result<(), r2r::Error> {
    let mut node = Node::create(Context::create()?, NAME, "")?;
    let answers =
        node.create_publisher::<GuestAnswer>("/lodestone/guest/answer", QosProfile::default())?;
    let mut ticks = node.subscribe::<GuestTick>(TICKS, QosProfile::default().keep_last(1))?;
    let mut has_begun = false;
    while !has_begun || !node.get_publishers_info_by_topic(TICKS, false)?.is_empty() {
        node.spin_once(Duration::from_millis(200));
        // A tick may come twice. A guest that keeps state must then send its last answer again.
        if let Some(tick) = ticks.next().now_or_never().flatten() {
            let loads = spring(&tick).into_iter().collect();
            answers.publish(&GuestAnswer {
                guest: NAME.into(),
                serial: tick.serial,
                loads,
                ..GuestAnswer::default()
            })?;
            has_begun = true;
        }
    }
    Ok(())
}
