//! Reads COLLADA files.
//!
//! The `mesh-loader` crate reads the geometries. They are placed here, because that crate applies
//! the transforms of nested nodes in the wrong order.

use crate::xml::{self, XmlLimitError};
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

/// The corners of each geometry's triangles, by the geometry's id.
type Geometries = IndexMap<String, Vec<Vec3>>;

/// Why a COLLADA file cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ColladaError {
    /// The XML exceeds a limit on its size or depth.
    #[error(transparent)]
    Limit(#[from] XmlLimitError),
    /// The file is not well-formed XML.
    #[error(transparent)]
    Xml(#[from] roxmltree::Error),
    /// The geometry could not be read.
    #[error(transparent)]
    Geometry(#[from] std::io::Error),
    /// A face has an index that is out of range.
    #[error("an index is out of range")]
    IndexOutOfRange,
    /// A face lacks one of its vertices.
    #[error("a face lacks a vertex")]
    MissingVertex,
    /// A transform element has the wrong numbers.
    #[error("a <{element}> has the wrong numbers")]
    Transform { element: String },
    /// The scene places more elements or corners than the limits allow.
    #[error("it places over {MAX_VISITS} elements or {MAX_CORNERS} corners")]
    TooManyInstances,
}

/// Returns three corners for each triangle, in metres. The up axis is ignored, as in RViz.
pub fn corners(bytes: &[u8]) -> Result<Vec<Vec3>, ColladaError> {
    let text = UTF_8.decode(bytes).0;
    xml::check_limits(&text, MAX_VISITS)?;
    let document = Document::parse(&text)?;
    let geometries = read_geometries(&document)?;
    let unit_m =
        elements(&document, "unit").find_map(|unit| number(unit.attribute("meter")?.trim()));
    let to_metres = Matrix4::new_scaling(unit_m.unwrap_or(1.0));
    let mut corners = place_scene(&document, &geometries, to_metres)?;
    // Some files have no scene, or reach their geometry only through a skin.
    if corners.is_empty() {
        for geometry in geometries.values() {
            corners.extend(transformed(geometry, to_metres));
        }
    }
    Ok(corners)
}

/// Reads the geometries from a copy of the document without its scenes, so that none is placed.
fn read_geometries(document: &Document) -> Result<Geometries, ColladaError> {
    let mut text = document.input_text().to_owned();
    for part in document.root_element().children().rev() {
        if ["scene", "library_visual_scenes", "library_nodes"].contains(&part.tag_name().name()) {
            text.replace_range(part.range(), "");
        }
    }
    // The crate panics on an index that is out of range.
    let scene = catch_quietly(|| mesh_loader::collada::from_str(&text))
        .ok_or(ColladaError::IndexOutOfRange)??;
    let mut geometries = Geometries::new();
    for mesh in scene.meshes {
        let mut corners = Vec::new();
        for &index in mesh.faces.as_flattened() {
            let vertex = mesh.vertices.get(index as usize);
            corners.push(
                vertex
                    .ok_or(ColladaError::MissingVertex)?
                    .map(f64::from)
                    .into(),
            );
        }
        geometries.insert(mesh.name, corners);
    }
    Ok(geometries)
}

/// Walks the scene graph, and returns the corners of every geometry that it instances.
fn place_scene(
    document: &Document,
    geometries: &Geometries,
    to_metres: Matrix4<f64>,
) -> Result<Vec<Vec3>, ColladaError> {
    let nodes_by_id: HashMap<&str, Node> = elements(document, "node")
        .chain(elements(document, "visual_scene"))
        .filter_map(|node| Some((node.attribute("id")?, node)))
        .collect();
    let instanced_node = |instance| nodes_by_id.get(instanced_id(instance)).copied();
    let chosen = elements(document, "instance_visual_scene").find_map(instanced_node);
    let Some(scene) = chosen.or(elements(document, "visual_scene").next()) else {
        return Ok(Vec::new());
    };
    let mut corners = Vec::new();
    let mut visits = 0;
    let mut stack = vec![(scene, to_metres)];
    while let Some((node, mut placement)) = stack.pop() {
        for child in node.children() {
            placement *= transform(child)?;
        }
        for child in node.children() {
            let name = child.tag_name().name();
            if name == "node" {
                stack.push((child, placement));
            } else if name == "instance_node"
                && let Some(target) = instanced_node(child)
            {
                stack.push((target, placement));
            } else if name == "instance_geometry"
                && let Some(geometry) = geometries.get(instanced_id(child))
            {
                corners.extend(transformed(geometry, placement));
            }
            visits += 1;
            if visits > MAX_VISITS || corners.len() > MAX_CORNERS {
                return Err(ColladaError::TooManyInstances);
            }
        }
    }
    Ok(corners)
}

/// Returns the matrix of a transform element, or the identity for any other element.
fn transform(element: Node) -> Result<Matrix4<f64>, ColladaError> {
    let name = element.tag_name().name();
    if !["matrix", "translate", "rotate", "scale"].contains(&name) {
        return Ok(Matrix4::identity());
    }
    let words = element.text().unwrap_or_default().split_whitespace();
    let numbers: Option<Vec<f64>> = words.map(number).collect();
    match (name, &numbers.unwrap_or_default()[..]) {
        ("matrix", entries) if entries.len() == 16 => Ok(Matrix4::from_row_slice(entries)),
        ("translate", &[x, y, z]) => Ok(Matrix4::new_translation(&Vec3::new(x, y, z))),
        ("scale", &[x, y, z]) => Ok(Matrix4::new_nonuniform_scaling(&Vec3::new(x, y, z))),
        ("rotate", &[x, y, z, degrees]) => {
            let axis = Vec3::new(x, y, z).try_normalize(0.0).unwrap_or_default();
            Ok(Matrix4::new_rotation(axis * degrees.to_radians()))
        }
        _ => Err(ColladaError::Transform {
            element: name.into(),
        }),
    }
}

fn transformed(corners: &[Vec3], matrix: Matrix4<f64>) -> impl Iterator<Item = Vec3> {
    let apply = move |corner: &Vec3| matrix.transform_point(&Point3::from(*corner)).coords;
    corners.iter().map(apply)
}

fn elements<'a>(document: &'a Document, name: &str) -> impl Iterator<Item = Node<'a, 'a>> {
    document
        .descendants()
        .filter(move |node| node.has_tag_name(name))
}

fn instanced_id<'a>(instance: Node<'a, '_>) -> &'a str {
    let url = instance.attribute("url").unwrap_or_default();
    url.trim_start_matches('#')
}

/// Some exporters write decimal commas.
fn number(word: &str) -> Option<f64> {
    word.replace(',', ".").parse().ok()
}
