//! Reads the diffuse colour or texture of a COLLADA `<material>`.

use super::{Library, child, descendant, number, words};
use crate::mesh::surface::{PLAIN, Surface};
use lodestone_model::MeshMaterial;
use roxmltree::Node;

/// Adds a material to `surface`, and returns its index. One that cannot be understood is plain.
pub(super) fn add<'a>(material: Node<'a, 'a>, library: &Library<'a>, surface: &mut Surface) -> u32 {
    let instance = child(material, "instance_effect");
    let Some(effect) =
        instance.and_then(|instance| library.get("effect", instance.attribute("url")))
    else {
        return PLAIN;
    };
    // A surface that is not lit has only an emission.
    let Some(shade) = descendant(effect, "diffuse").or(descendant(effect, "emission")) else {
        return PLAIN;
    };
    let uri = child(shade, "texture").and_then(|texture| image_uri(texture, effect, library));
    let texture = uri.and_then(|uri| surface.textures.add_file(uri, surface.path));
    let rgba = colour(shade).or(texture.map(|_| [1.0; 4]));
    let colour = rgba.map(|[red, green, blue, _]| [red, green, blue, opacity(effect)]);
    surface.add_material(MeshMaterial { colour, texture })
}

fn colour(parent: Node) -> Option<[f64; 4]> {
    match words(child(parent, "color")?, number).ok()?[..] {
        [red, green, blue] => Some([red, green, blue, 1.0]),
        [red, green, blue, alpha] => Some([red, green, blue, alpha]),
        _ => None,
    }
}

/// Returns the opacity of an effect. Some exporters invert it, so a surface that would be invisible
/// is taken as opaque.
fn opacity(effect: Node) -> f64 {
    let Some(transparent) = descendant(effect, "transparent") else {
        return 1.0;
    };
    let factor = descendant(effect, "transparency")
        .and_then(|parent| number(child(parent, "float")?.text()?.trim()));
    let factor = factor.unwrap_or(1.0);
    let [red, green, blue, alpha] = colour(transparent).unwrap_or([1.0; 4]);
    let opacity = match transparent.attribute("opaque") {
        Some("RGB_ZERO") => 1.0 - factor * (red + green + blue) / 3.0,
        _ => factor * alpha,
    };
    if opacity > 0.0 { opacity } else { 1.0 }
}

/// Follows a `<texture>` through its sampler and surface, if it has them, to its image's address.
fn image_uri<'a>(
    texture: Node<'a, 'a>,
    effect: Node<'a, 'a>,
    library: &Library<'a>,
) -> Option<&'a str> {
    let mut name = texture.attribute("texture")?;
    for (kind, reference) in [("sampler2D", "source"), ("surface", "init_from")] {
        let mut parameters = effect
            .descendants()
            .filter(|node| node.attribute("sid") == Some(name));
        let Some(parameter) = parameters.find_map(|parameter| child(parameter, kind)) else {
            continue;
        };
        name = match child(parameter, "instance_image") {
            Some(instance) => instance.attribute("url")?,
            None => child(parameter, reference)?.text()?.trim(),
        };
    }
    let origin = child(library.get("image", Some(name))?, "init_from")?;
    Some(child(origin, "ref").unwrap_or(origin).text()?.trim())
}
