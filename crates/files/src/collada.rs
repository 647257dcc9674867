//! COLLADA files. `mesh-loader` reads their geometries, and we place them: it applies nested nodes in the wrong order.

use super::xml;
use encoding_rs::UTF_8;
use indexmap::IndexMap;
use lodestone_input::catch_quietly;
use lodestone_physics::Vec3;
use nalgebra::{Matrix4, Point3};
use roxmltree::{Document, Node};
use std::collections::HashMap;

/// Nodes may instance each other, and so multiply without end.
const MAX_VISITS: usize = 1_000_000;
const MAX_CORNERS: usize = 10_000_000;

/// In metres. The up axis is ignored, as in RViz.
pub fn corners(bytes: Vec<u8>) -> Result<Vec<Vec3>, String> {
    placed(&UTF_8.decode(&bytes).0).map_err(|cause| format!("not valid COLLADA: {cause:.120}"))
}

fn placed(text: &str) -> Result<Vec<Vec3>, String> {
    xml::check_limits(text, MAX_VISITS)?;
    let document = Document::parse(text).map_err(|cause| cause.to_string())?;
    let named = |name: &'static str| {
        document
            .descendants()
            .filter(move |node| node.has_tag_name(name))
    };
    let mut unplaced = text.to_owned();
    for part in document.root_element().children().rev() {
        if ["scene", "library_visual_scenes", "library_nodes"].contains(&part.tag_name().name()) {
            unplaced.replace_range(part.range(), "");
        }
    }
    let geometries = geometries(&unplaced)?;
    let by_id: HashMap<&str, Node> = named("node")
        .chain(named("visual_scene"))
        .filter_map(|node| Some((node.attribute("id")?, node)))
        .collect();
    let unit_m = named("unit").find_map(|unit| {
        unit.attribute("meter")?
            .trim()
            .replace(',', ".")
            .parse()
            .ok()
    });
    let in_metres = Matrix4::new_scaling(unit_m.unwrap_or(1.0));
    let scene = named("instance_visual_scene").find_map(|own| by_id.get(target(own)).copied());

    let (mut corners, mut visits) = (Vec::new(), 0);
    let mut waiting = Vec::from_iter(
        scene
            .or(named("visual_scene").next())
            .map(|scene| (scene, in_metres)),
    );
    let place = |own: &[Vec3], by: Matrix4<f64>| {
        Vec::from_iter(
            own.iter()
                .map(|at| by.transform_point(&Point3::from(*at)).coords),
        )
    };
    while let Some((node, above)) = waiting.pop() {
        let own = node.children().try_fold(above, |so_far, child| {
            transform(child).map(|step| so_far * step)
        })?;
        for child in node.children() {
            match child.tag_name().name() {
                "node" => waiting.push((child, own)),
                "instance_node" => {
                    waiting.extend(by_id.get(target(child)).map(|other| (*other, own)))
                }
                "instance_geometry" => corners.extend(place(
                    geometries.get(target(child)).map_or(&[], |own| own),
                    own,
                )),
                _ => {}
            }
            visits += 1;
            if visits > MAX_VISITS || corners.len() > MAX_CORNERS {
                return Err(format!(
                    "it places over {MAX_VISITS} elements or {MAX_CORNERS} corners"
                ));
            }
        }
    }
    // Some files have no scene, or reach their geometry only through a skin.
    Ok(if corners.is_empty() {
        geometries
            .values()
            .flat_map(|own| place(own, in_metres))
            .collect()
    } else {
        corners
    })
}

fn target<'a>(instance: Node<'a, '_>) -> &'a str {
    instance
        .attribute("url")
        .unwrap_or_default()
        .trim_start_matches('#')
}

/// The identity, for an element that is no transform.
fn transform(element: Node) -> Result<Matrix4<f64>, String> {
    let name = element.tag_name().name();
    if !["matrix", "translate", "rotate", "scale"].contains(&name) {
        return Ok(Matrix4::identity());
    }
    let words = element.text().unwrap_or_default().split_whitespace();
    let numbers: Result<Vec<f64>, _> = words.map(|word| word.replace(',', ".").parse()).collect();
    Ok(match (name, &numbers.unwrap_or_default()[..]) {
        ("matrix", all) if all.len() == 16 => Matrix4::from_row_slice(all),
        ("translate", &[x, y, z]) => Matrix4::new_translation(&Vec3::new(x, y, z)),
        ("scale", &[x, y, z]) => Matrix4::new_nonuniform_scaling(&Vec3::new(x, y, z)),
        ("rotate", &[x, y, z, degrees]) => Matrix4::new_rotation(
            Vec3::new(x, y, z).try_normalize(0.0).unwrap_or_default() * degrees.to_radians(),
        ),
        _ => return Err(format!("a <{name}> has the wrong numbers")),
    })
}

/// Each one's id, and the corners of its triangles.
fn geometries(text: &str) -> Result<IndexMap<String, Vec<Vec3>>, String> {
    // The crate panics on an index that is out of range.
    let scene =
        catch_quietly(|| mesh_loader::collada::from_str(text)).ok_or("an index is out of range")?;
    let meshes = scene.map_err(|cause| cause.to_string())?.meshes;
    let read = |mesh: mesh_loader::Mesh| {
        let corner = |&index: &u32| {
            mesh.vertices
                .get(index as usize)
                .map(|own| Vec3::from(own.map(f64::from)))
        };
        let corners: Option<Vec<Vec3>> = mesh.faces.as_flattened().iter().map(corner).collect();
        Ok((mesh.name, corners.ok_or("a face lacks a vertex")?))
    };
    meshes.into_iter().map(read).collect()
}
