//! Converts the world's zones to and from NASA's messages, so that they read back as they were set.

use lodestone_flight::{Keep, Zone};
use lodestone_model::{Command, World, WorldCommand};
use lodestone_physics::Vec3;
use lodestone_ros::to_r2r;
use lodestone_topics::convert::vector;
use r2r::builtin_interfaces::msg::Time;
use r2r::lodestone_msgs::msg;
use r2r::lodestone_msgs::srv::{GetZones, SetZones};
use serde_json::{Map, Value, json};

const KEEP_OUT: u8 = msg::Zone::KEEPOUT as u8;
const KEEP_IN: u8 = msg::Zone::KEEPIN as u8;
const CLUTTER: u8 = msg::Zone::CLUTTER as u8;
const NS_PER_S: i64 = 1_000_000_000;

/// A zone has a number that is no type.
#[derive(Debug, thiserror::Error)]
#[error("a zone's type is 0 (KEEPOUT), 1 (KEEPIN) or 2 (CLUTTER), got {0}")]
pub struct UnknownZoneType(u8);

/// Returns the response of `mob/get_zones`.
pub fn describe(world: &World) -> GetZones::Response {
    let environment = &world.settings.environment;
    let stamp_ns = environment.zones_stamp_ns.unwrap_or_default();
    let zones = environment.zones.iter();
    GetZones::Response {
        timestamp: Time {
            sec: stamp_ns.div_euclid(NS_PER_S) as i32,
            nanosec: stamp_ns.rem_euclid(NS_PER_S) as u32,
        },
        zones: zones.map(|(key, zone)| zone_message(key, zone)).collect(),
    }
}

fn zone_message(key: &str, zone: &Zone) -> msg::Zone {
    // A zone that came through the service has a name, and keeps its corners as they were given.
    let (min, max) = match zone.name {
        Some(_) => (zone.from_m, zone.to_m),
        None => (zone.from_m.inf(&zone.to_m), zone.from_m.sup(&zone.to_m)),
    };
    msg::Zone {
        name: zone.name.as_deref().unwrap_or(key).into(),
        index: zone.index.unwrap_or_default(),
        type_: match zone.keep {
            Keep::Out => KEEP_OUT,
            Keep::In => KEEP_IN,
            Keep::Clutter => CLUTTER,
        },
        min: to_r2r(&vector(min)),
        max: to_r2r(&vector(max)),
    }
}

/// Returns the command that replaces the world's zones by those of a request.
pub fn set_command(request: &SetZones::Request) -> Result<Command, UnknownZoneType> {
    let mut zones = Map::new();
    for (place, message) in request.zones.iter().enumerate() {
        // A key becomes part of a ROS parameter's name, and must be unique.
        let mut key = message.name.replace(|c: char| !c.is_alphanumeric(), "_");
        while key.is_empty() || zones.contains_key(&key) {
            key += &format!("_{place}");
        }
        zones.insert(key, json!(read_zone(message)?));
    }
    let Time { sec, nanosec } = request.timestamp;
    let stamp_ns = i64::from(sec) * NS_PER_S + i64::from(nanosec);
    // Setting a map merges it with the old one, so that is removed first.
    let changes = [
        ("environment.zones", Value::Null),
        ("environment.zones", zones.into()),
        ("environment.zones_stamp_ns", stamp_ns.into()),
    ];
    let changes = changes.map(|(path, value)| (path.into(), value.to_string()));
    Ok(Command::World(WorldCommand::Set(changes.into())))
}

fn read_zone(message: &msg::Zone) -> Result<Zone, UnknownZoneType> {
    Ok(Zone {
        keep: match message.type_ {
            KEEP_OUT => Keep::Out,
            KEEP_IN => Keep::In,
            CLUTTER => Keep::Clutter,
            other => return Err(UnknownZoneType(other)),
        },
        from_m: Vec3::new(message.min.x, message.min.y, message.min.z),
        to_m: Vec3::new(message.max.x, message.max.y, message.max.z),
        name: Some(message.name.clone()),
        index: Some(message.index),
    })
}
