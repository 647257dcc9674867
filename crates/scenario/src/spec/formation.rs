//! A formation's goal, as a script or a command line gives it.

use indexmap::IndexMap;
use lodestone_flight::formation::{FormationGoal, Shape, Target};
use lodestone_input::parse_vector;
use lodestone_model::{Command, FormationCommand, unit_quaternion};
use lodestone_physics::Vec3;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FormationSpec {
    pub positions_m: IndexMap<String, Vec3>,
    pub range_m: Option<f64>,
    /// Of a range. With none, it is the two bodies that have coils.
    pub members: Vec<String>,
    pub orientations: IndexMap<String, [f64; 4]>,
    pub spin_rad_s: Vec3,
    pub in_world: bool,
    pub dock: bool,
    pub release: bool,
}

impl FormationSpec {
    /// `NAME`, `NAME=x,y,z` or `NAME=x,y,z,qx,qy,qz,qw`.
    pub fn add_member(&mut self, word: &str) -> Result<(), String> {
        let Some((name, numbers)) = word.split_once('=') else {
            self.members.push(word.into());
            return Ok(());
        };
        let position = match parse_vector(numbers).map_err(|cause| format!("{name}: {cause}"))?[..]
        {
            [x, y, z] => Vec3::new(x, y, z),
            [x, y, z, qx, qy, qz, qw] => {
                self.orientations.insert(name.into(), [qx, qy, qz, qw]);
                Vec3::new(x, y, z)
            }
            _ => return Err(format!("{name}: expected x,y,z or x,y,z,qx,qy,qz,qw")),
        };
        self.positions_m
            .insert(name.into(), position)
            .map_or(Ok(()), |_| Err(format!("'{name}' is named twice")))
    }

    /// Whether it has any of the keys that only qualify a shape.
    fn has_details(&self) -> bool {
        !self.members.is_empty()
            || !self.orientations.is_empty()
            || self.spin_rad_s != Vec3::zeros()
            || self.in_world
    }

    pub fn command(&self, id: String) -> Result<Command, String> {
        let positions = Vec::from_iter(self.positions_m.values().copied());
        let (members, shape) = match (self.range_m, positions.is_empty(), self.release) {
            (None, true, false) if self.dock && !self.in_world && self.orientations.is_empty() => {
                (self.members.clone(), Shape::Dock)
            }
            _ if self.dock => {
                return Err("a docking takes two members' names, or none, and nothing else".into());
            }
            (None, true, true) if self.has_details() => {
                return Err("a release takes nothing else: it lets all members go".into());
            }
            (None, true, true) => {
                return Ok(Command::Formation(FormationCommand::Goal(FormationGoal {
                    id,
                    target: None,
                })));
            }
            (Some(range_m), true, false) if !self.in_world => {
                let turned = self.orientations.keys().cloned();
                (
                    if self.members.is_empty() && turned.len() == 2 {
                        turned.collect()
                    } else {
                        self.members.clone()
                    },
                    Shape::Range(range_m),
                )
            }
            (None, false, false) if self.members.is_empty() => (
                self.positions_m.keys().cloned().collect(),
                if self.in_world {
                    Shape::InWorld(positions)
                } else {
                    Shape::Relative(positions)
                },
            ),
            _ => {
                return Err(
                    "give a position for each member; or a range, and the members' names if need be; or dock; or release".into(),
                );
            }
        };
        if let Some(stray) = self
            .orientations
            .keys()
            .find(|name| !members.contains(name))
        {
            return Err(format!(
                "'{stray}' has an orientation, but is not named among the members"
            ));
        }
        let attitude = |name: &String| {
            self.orientations
                .get(name)
                .copied()
                .map(unit_quaternion)
                .transpose()
        };
        let attitudes = members.iter().map(attitude).collect::<Result<_, _>>()?;
        Ok(Command::Formation(FormationCommand::Goal(FormationGoal {
            id,
            target: Some(Target {
                members,
                shape,
                attitudes,
                spin_rad_s: self.spin_rad_s,
            }),
        })))
    }
}
