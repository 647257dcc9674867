//! Reads COLLADA files: walks the scene, and places each geometry with its materials.
//!
//! The file's unit is applied. Its `<up_axis>` turns nothing, as in RViz and MoveIt: robots' meshes
//! are in their links' axes whatever they state.

mod geometry;
mod material;

use super::surface::{MAX_TRIANGLES, PLAIN, Surface};
use super::{MAX_SCENE_ELEMENTS, MeshFormatError};
use crate::xml::{self, XmlLimitError};
use encoding_rs::UTF_8;
use geometry::Primitive;
use lodestone_physics::Vec3;
use nalgebra::Matrix4;
use roxmltree::{Document, Node, NodeId};
use std::collections::HashMap;

/// A `<polygons>` has an element for each face.
const MAX_ELEMENTS: usize = MAX_TRIANGLES + MAX_SCENE_ELEMENTS;

/// Why a COLLADA file cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ColladaError {
    /// The XML exceeds a limit on its size or depth.
    #[error(transparent)]
    Limit(#[from] XmlLimitError),
    /// The file is not well-formed XML.
    #[error(transparent)]
    Xml(#[from] roxmltree::Error),
    /// An element does not hold what the format asks of it.
    #[error("line {line}: <{element}> {fault}")]
    Element {
        line: u32,
        element: String,
        fault: ElementFault,
    },
}

/// What is wrong with one element.
#[derive(Debug, thiserror::Error)]
pub enum ElementFault {
    /// A word of its text, or an attribute, is not a number of the right kind.
    #[error("has '{0:.40}' in place of a number")]
    NotANumber(String),
    /// It has too few or too many numbers.
    #[error("has the wrong count of numbers")]
    Count,
    /// It refers to a vertex that its source lacks.
    #[error("has the index {0}, which is out of range")]
    IndexOutOfRange(usize),
    /// It lacks this child, or what it refers to does not exist.
    #[error("has no {0}")]
    Lacks(&'static str),
}

impl ElementFault {
    fn at(self, element: Node) -> ColladaError {
        ColladaError::Element {
            line: element.document().text_pos_at(element.range().start).row,
            element: element.tag_name().name().into(),
            fault: self,
        }
    }
}

/// The elements of a document by their ids. Exporters give one id to elements of different kinds.
struct Library<'a>(HashMap<(&'a str, &'a str), Node<'a, 'a>>);

impl<'a> Library<'a> {
    fn new(document: &'a Document) -> Self {
        let mut elements = HashMap::new();
        for node in document.descendants() {
            if let Some(id) = node.attribute("id") {
                elements.entry((node.tag_name().name(), id)).or_insert(node);
            }
        }
        Self(elements)
    }

    /// Returns the element of this `kind` that a URL or an id names.
    fn get(&self, kind: &str, url: Option<&str>) -> Option<Node<'a, 'a>> {
        self.0
            .get(&(kind, url?.trim().trim_start_matches('#')))
            .copied()
    }
}

/// Places the geometries of a document. Each geometry and material is read once.
struct SceneReader<'a, 's, 'p> {
    library: Library<'a>,
    surface: &'s mut Surface<'p>,
    primitives: HashMap<NodeId, Vec<Primitive<'a>>>,
    materials: HashMap<NodeId, u32>,
}

/// Adds the triangles of a COLLADA file to `surface`, in metres.
pub fn read(bytes: Vec<u8>, surface: &mut Surface) -> Result<(), MeshFormatError> {
    let text = UTF_8.decode(&bytes).0;
    xml::check_limits(&text, MAX_ELEMENTS).map_err(ColladaError::from)?;
    let document = Document::parse(text.trim_start()).map_err(ColladaError::from)?;
    let root = document.root_element();
    let metres_from_file = Matrix4::new_scaling(unit_m(root)?);
    let mut reader = SceneReader {
        library: Library::new(&document),
        surface,
        primitives: HashMap::new(),
        materials: HashMap::new(),
    };
    let instance = descendant(root, "instance_visual_scene");
    let chosen = instance.and_then(|instance| {
        reader
            .library
            .get("visual_scene", instance.attribute("url"))
    });
    if let Some(scene) = chosen.or_else(|| descendant(root, "visual_scene")) {
        reader.place_scene(scene, metres_from_file)?;
    }
    // Some files have no scene.
    if reader.surface.is_empty() {
        for geometry in root
            .descendants()
            .filter(|node| node.has_tag_name("geometry"))
        {
            reader.place_geometry(geometry, geometry, &metres_from_file)?;
        }
    }
    Ok(())
}

fn unit_m(root: Node) -> Result<f64, ColladaError> {
    let Some(unit) = child(root, "asset").and_then(|asset| child(asset, "unit")) else {
        return Ok(1.0);
    };
    let word = unit.attribute("meter").unwrap_or("1").trim();
    number(word).ok_or_else(|| ElementFault::NotANumber(word.into()).at(unit))
}

impl<'a> SceneReader<'a, '_, '_> {
    /// Walks the scene graph in the file's order.
    fn place_scene(
        &mut self,
        scene: Node<'a, 'a>,
        metres_from_file: Matrix4<f64>,
    ) -> Result<(), MeshFormatError> {
        let mut visits = 0;
        let mut stack = vec![(scene, metres_from_file)];
        while let Some((element, mut placement)) = stack.pop() {
            let url = element.attribute("url");
            match element.tag_name().name() {
                "visual_scene" | "node" => {
                    for child in element.children() {
                        placement *= transform(child)?;
                    }
                    for child in element.children().rev().filter(Node::is_element) {
                        stack.push((child, placement));
                        visits += 1;
                    }
                }
                "instance_node" => {
                    stack.extend(self.library.get("node", url).map(|node| (node, placement)))
                }
                "instance_geometry" => {
                    if let Some(geometry) = self.library.get("geometry", url) {
                        self.place_geometry(geometry, element, &placement)?;
                    }
                }
                "instance_controller" => self.place_skin(element, placement)?,
                _ => {}
            }
            if visits > MAX_SCENE_ELEMENTS {
                return Err(MeshFormatError::TooManyElements);
            }
        }
        Ok(())
    }

    /// Places a skinned geometry in its bind pose.
    fn place_skin(
        &mut self,
        instance: Node<'a, 'a>,
        mut placement: Matrix4<f64>,
    ) -> Result<(), MeshFormatError> {
        let controller = self.library.get("controller", instance.attribute("url"));
        if let Some(skin) = controller.and_then(|controller| child(controller, "skin"))
            && let Some(geometry) = self.library.get("geometry", skin.attribute("source"))
        {
            if let Some(matrix) = child(skin, "bind_shape_matrix") {
                placement *= transform(matrix)?;
            }
            self.place_geometry(geometry, instance, &placement)?;
        }
        Ok(())
    }

    /// Places a geometry, with the materials that its `instance` binds to it.
    fn place_geometry(
        &mut self,
        geometry: Node<'a, 'a>,
        instance: Node<'a, 'a>,
        placement: &Matrix4<f64>,
    ) -> Result<(), MeshFormatError> {
        if !self.primitives.contains_key(&geometry.id()) {
            self.primitives
                .insert(geometry.id(), geometry::read(geometry, &self.library)?);
        }
        let mut targets = HashMap::new();
        for binding in instance
            .descendants()
            .filter(|node| node.has_tag_name("instance_material"))
        {
            targets.insert(binding.attribute("symbol"), binding.attribute("target"));
        }
        for primitive in &self.primitives[&geometry.id()] {
            let target = targets.get(&primitive.symbol).unwrap_or(&primitive.symbol);
            let index = self
                .library
                .get("material", *target)
                .map_or(PLAIN, |element| {
                    let add = || material::add(element, &self.library, self.surface);
                    *self.materials.entry(element.id()).or_insert_with(add)
                });
            self.surface.place(&primitive.triangles, placement, index)?;
        }
        Ok(())
    }
}

/// Returns the matrix of a transform element, or the identity for any other element.
fn transform(element: Node) -> Result<Matrix4<f64>, ColladaError> {
    let name = element.tag_name().name();
    if ![
        "matrix",
        "bind_shape_matrix",
        "translate",
        "rotate",
        "scale",
    ]
    .contains(&name)
    {
        return Ok(Matrix4::identity());
    }
    match (name, &words(element, number)?[..]) {
        ("matrix" | "bind_shape_matrix", entries) if entries.len() == 16 => {
            Ok(Matrix4::from_row_slice(entries))
        }
        ("translate", &[x, y, z]) => Ok(Matrix4::new_translation(&Vec3::new(x, y, z))),
        ("scale", &[x, y, z]) => Ok(Matrix4::new_nonuniform_scaling(&Vec3::new(x, y, z))),
        ("rotate", &[x, y, z, degrees]) => {
            let axis = Vec3::new(x, y, z).try_normalize(0.0).unwrap_or_default();
            Ok(Matrix4::new_rotation(axis * degrees.to_radians()))
        }
        _ => Err(ElementFault::Count.at(element)),
    }
}

fn children<'a>(parent: Node<'a, 'a>, name: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    parent
        .children()
        .filter(move |node| node.has_tag_name(name))
}

fn child<'a>(parent: Node<'a, 'a>, name: &'static str) -> Option<Node<'a, 'a>> {
    children(parent, name).next()
}

fn descendant<'a>(ancestor: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    ancestor.descendants().find(|node| node.has_tag_name(name))
}

/// Parses each word of an element's text.
fn words<T>(element: Node, parse: fn(&str) -> Option<T>) -> Result<Vec<T>, ColladaError> {
    let texts = element
        .children()
        .filter(Node::is_text)
        .filter_map(|node| node.text());
    let parse_word =
        |word: &str| parse(word).ok_or_else(|| ElementFault::NotANumber(word.into()).at(element));
    texts
        .flat_map(str::split_ascii_whitespace)
        .map(parse_word)
        .collect()
}

/// Some exporters write decimal commas.
fn number(word: &str) -> Option<f64> {
    word.parse()
        .or_else(|_| word.replace(',', ".").parse())
        .ok()
}
