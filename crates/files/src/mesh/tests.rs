//! Every mesh format gives the same triangles, and bad files are refused.

use super::*;
use base64::prelude::{BASE64_STANDARD, Engine};
use lodestone_model::MeshMaterial;
use serde_json::{Value, json};

const ASCII: &str = "solid\nfacet normal nan nan nan\nouter loop\nvertex 0 0 0\nvertex 1 0 -3\nvertex 0 2e0 0\n\
                         endloop\nendfacet\nendsolid\n";
const OBJ: &str =
    "mtllib gone.mtl\nusemtl red\nv 0 0 0\nv 1 0 -3\nv 0 2 0\nvn 0 0 1\nf 1//1 2//1 -1//1 # lid\n";

const DAE: &str = r##"<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.5"/></asset>
<library_geometries><geometry id="g"><mesh>
  <source id="s"><float_array id="a" count="9">0 0 0 2 0 -6 0 4 0</float_array>
    <technique_common><accessor source="#a" count="3" stride="3">
      <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
    </accessor></technique_common></source>
  <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
  <triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="all"><node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#all"/></scene></COLLADA>"##;

fn binary(title: &str, x: f32) -> Vec<u8> {
    let numbers = [0.0, 0.0, 1.0, 0.0, 0.0, 0.0, x, 0.0, -3.0, 0.0, 2.0, 0.0].map(f32::to_le_bytes);
    [
        format!("{title:80}").as_bytes(),
        &1u32.to_le_bytes(),
        numbers.as_flattened(),
        &[0, 0],
    ]
    .concat()
}

const PNG: &[u8] = b"\x89PNG and no more, since only a browser decodes it";

/// Returns the JSON and the buffer of a glTF file with the triangle of the other formats.
fn gltf() -> (Value, Vec<u8>) {
    let positions = [0.0_f32, 0.0, 0.0, 1.0, -3.0, 0.0, 0.0, 0.0, -2.0].map(f32::to_le_bytes);
    let in_texture = [0, 0, 255, 0, 0, 255];
    let indices = [0_u16, 1, 2].map(u16::to_le_bytes);
    let buffer = [
        positions.as_flattened(),
        &in_texture,
        indices.as_flattened(),
    ]
    .concat();
    let document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5121, "normalized": true, "count": 3, "type": "VEC2"},
            {"bufferView": 1, "componentType": 5123, "count": 3, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 42}, {"buffer": 0, "byteOffset": 42, "byteLength": 6}],
        "buffers": [{"byteLength": 48}],
    });
    (document, buffer)
}

/// Returns the GLB file of [`gltf`], after `change` has been made to its JSON.
fn glb(change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let (mut document, buffer) = gltf();
    change(&mut document);
    let mut chunks = Vec::new();
    for (kind, bytes) in [
        (b"JSON", document.to_string().into_bytes()),
        (b"BIN\0", buffer),
    ] {
        chunks.extend([&(bytes.len() as u32).to_le_bytes(), kind, &bytes[..]].concat());
    }
    let header = [
        *b"glTF",
        2_u32.to_le_bytes(),
        (12 + chunks.len() as u32).to_le_bytes(),
    ];
    [header.as_flattened(), &chunks].concat()
}

fn data_uri(bytes: &[u8]) -> Value {
    format!(
        "data:application/octet-stream;base64,{}",
        BASE64_STANDARD.encode(bytes)
    )
    .into()
}

/// Writes files to a new folder, and reads the first as a mesh.
fn read_files(files: &[(&str, &[u8])]) -> MeshContents {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    read(&folder.path().join(files[0].0), None).unwrap()
}

/// Returns the sum of the triangles' areas, each along its normal, and the sum of their sizes.
fn areas(contents: &MeshContents) -> (Vec3, f64) {
    let vectors = contents
        .triangles
        .iter()
        .map(|[a, b, c]| (b - a).cross(&(c - a)) / 2.0);
    (vectors.clone().sum(), vectors.map(|area| area.norm()).sum())
}

/// Asserts that a mesh of one triangle has this colour, the image [`PNG`] and these coordinates.
#[track_caller]
fn assert_textured(contents: MeshContents, colour: [f64; 4], coordinates: [f32; 6]) {
    assert_eq!(contents.paint_warning, None);
    let paint = contents.drawn.paint.unwrap();
    let material = paint.groups[0].material;
    assert_eq!(material.texture, Some(0));
    assert!(
        material
            .colour
            .unwrap()
            .iter()
            .zip(colour)
            .all(|(a, b)| (a - b).abs() < 1e-3),
        "{material:?}"
    );
    assert_eq!(paint.textures, [BASE64_STANDARD.encode(PNG)]);
    let bytes = coordinates.map(f32::to_le_bytes);
    assert_eq!(
        paint.texture_coordinates,
        BASE64_STANDARD.encode(bytes.as_flattened())
    );
}

fn read_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh, MeshFileError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name), None).map(|contents| contents.drawn)
}

#[test]
fn every_format_gives_the_same_triangle() {
    let corners = vec![
        Vec3::zeros(),
        Vec3::new(1.0, 0.0, -3.0),
        Vec3::new(0.0, 2.0, 0.0),
    ];
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    let (mut embedded, buffer) = gltf();
    embedded["buffers"][0]["uri"] = data_uri(&buffer);
    for (name, bytes) in [
        ("binary.glb", glb(|_| {})),
        ("embedded.gltf", windows(&embedded.to_string())),
        (
            "y_up.dae",
            DAE.replace("</asset>", "<up_axis>Y_UP</up_axis></asset>")
                .into(),
        ),
        ("binary.stl", binary("", 1.0)),
        ("solid.STL", binary("solid part\n", 1.0)),
        ("ascii.stl", ASCII.into()),
        ("windows.stl", windows(&ASCII.to_uppercase())),
        ("plain.obj", OBJ.into()),
        ("windows.OBJ", windows(OBJ)),
        ("halves.dae", DAE.into()),
    ] {
        let mesh = read_bytes(name, bytes).unwrap();
        assert_eq!(mesh.min, Vec3::new(0.0, 0.0, -3.0), "{name}");
        assert_eq!(mesh.max, Vec3::new(1.0, 2.0, 0.0), "{name}");
        assert_eq!(mesh.corners(), corners, "{name}");
    }
}

#[test]
fn collada_nodes_nest_and_repeat() {
    let nodes = r##"<node><translate>2 0 0</translate><rotate>0 0 1 90</rotate>
            <node id="n"><translate>4 0 0</translate><instance_geometry url="#g"/></node></node>
            <node><scale>1 1 -1</scale><instance_node url="#n"/></node>"##;
    let read_with = |nodes: &str| {
        let scene = r##"<node><instance_geometry url="#g"/></node>"##;
        read_bytes("a.dae", DAE.replace(scene, nodes))
    };
    let mesh = read_with(nodes).unwrap();
    assert_eq!(mesh.triangle_count, 2);
    let min_error = (mesh.min - Vec3::new(-1.0, 0.0, -3.0)).norm();
    let max_error = (mesh.max - Vec3::repeat(3.0)).norm();
    assert!(min_error + max_error < 1e-6);
    let error = read_with(r##"<node id="n"><instance_node url="#n"/></node>"##).unwrap_err();
    assert!(error.to_string().contains("over 1000000 elements"));
}

#[test]
fn every_solid_and_both_halves_of_a_quad_count() {
    let two_solids = read_bytes("two.stl", ASCII.repeat(2)).unwrap();
    assert_eq!(two_solids.triangle_count, 2);
    let with_quad = read_bytes("quad.obj", format!("{OBJ}v 1 1 1\nf 1 4\nf 1 2 3 4")).unwrap();
    assert_eq!(with_quad.triangle_count, 3);
}

#[test]
fn bad_files_are_refused_by_name() {
    for (name, bytes, words) in [
        ("a.stl", Vec::new(), "empty"),
        ("a.stl", vec![0; 84], "no triangles"),
        ("a.stl", binary("", f32::NAN), "not finite"),
        ("a.stl", ASCII.replace("-3", "inf").into(), "finite"),
        ("a.obj", OBJ.replace("-3", "nan").into(), "not finite"),
        ("a.obj", "v 0 0 0".into(), "no triangles"),
        ("a.obj", format!("{OBJ}f 1 2").into(), "cut short"),
        ("a.obj", format!("{OBJ}f 1 2 9").into(), "not valid OBJ"),
        ("a.obj", format!("{OBJ}f 1 2 -9").into(), "not valid OBJ"),
        ("a.obj", format!("{OBJ}f 0 1 2").into(), "not valid OBJ"),
        ("a.dae", OBJ.into(), "not valid COLLADA"),
        (
            "a.dae",
            DAE.replace("0 1 2", "0 1 9").into(),
            "not valid COLLADA",
        ),
        (
            "a.dae",
            DAE.replace("0 1 2", "0 1").into(),
            "line 9: <p> has the wrong count",
        ),
        (
            "a.obj",
            OBJ.replace("-3", "x").into(),
            "line 4: 'x' is not a number",
        ),
        ("a.gltf", OBJ.into(), "not valid glTF"),
        (
            "a.glb",
            glb(|file| file["nodes"][0]["mesh"] = 4.into()),
            "no meshes[4]",
        ),
        (
            "a.glb",
            glb(|file| file["nodes"][0] = json!({"children": [0]})),
            "over 1000000 elements",
        ),
        (
            "a.glb",
            glb(|file| file["accessors"][0]["count"] = 2.into()),
            "out of range",
        ),
        (
            "a.glb",
            glb(|file| file["accessors"][0]["count"] = 9.into()),
            "too short",
        ),
        (
            "a.glb",
            glb(|file| file["accessors"][0]["count"] = u64::MAX.into()),
            "limit",
        ),
        (
            "a.glb",
            glb(|file| file["buffers"][0]["uri"] = "gone.bin".into()),
            "gone.bin",
        ),
        (
            "a.glb",
            glb(|file| file["extensionsRequired"] = json!(["KHR_draco_mesh_compression"])),
            "without compression",
        ),
        ("a.ply", OBJ.into(), "only STL, OBJ, COLLADA and glTF"),
    ] {
        let error = read_bytes(name, bytes).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains(words), "{error}");
        assert!(!error.contains('\n'), "{error}");
    }
}

#[test]
fn an_stl_cut_anywhere_is_refused() {
    for whole in [binary("solid part", 1.0), ASCII.trim().into()] {
        for length in 0..whole.len() {
            assert!(read_bytes("a.stl", &whole[..length]).is_err(), "{length}");
        }
    }
}

#[test]
fn a_glb_cut_anywhere_is_refused() {
    let whole = glb(|_| {});
    for length in 0..whole.len() {
        assert!(read_bytes("a.glb", &whole[..length]).is_err(), "{length}");
    }
}

#[test]
fn gltf_nodes_nest_and_a_mirrored_one_still_faces_outward() {
    let half = 0.5_f64.sqrt();
    let file = glb(|file| {
        file["nodes"] = json!([
            {"children": [1], "translation": [0, 5, 0], "rotation": [0, half, 0, half]},
            {"mesh": 0, "matrix": [-2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1]},
        ]);
    });
    // With z up, the child mirrors and doubles x and adds 1, and its parent turns about z and lifts.
    let expected = [[0.0, 1.0, 5.0], [-2.0, 1.0, 5.0], [0.0, -1.0, 2.0]];
    for (corner, expected) in read_files(&[("a.glb", &file)]).triangles[0]
        .iter()
        .zip(expected)
    {
        assert!((corner - Vec3::from(expected)).norm() < 1e-12, "{corner}");
    }
}

#[test]
fn concave_polygons_and_holes_keep_their_area_and_their_side() {
    let ell = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\n";
    for (face, side) in [("f 1 2 3 4 5 6", 1.0), ("f 1 6 5 4 3 2", -1.0)] {
        let contents = read_files(&[("a.obj", format!("{ell}{face}").as_bytes())]);
        assert_eq!(areas(&contents), (Vec3::z() * 3.0 * side, 3.0));
    }
    let squares = DAE.replace(
        "0 0 0 2 0 -6 0 4 0",
        "0 0 0 6 0 0 6 6 0 0 6 0 2 2 0 2 4 0 4 4 0 4 2 0",
    );
    for (element, faces, area) in [
        ("polygons", "<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph>", 8.0),
        ("polylist", "<vcount>4 3</vcount><p>0 1 2 3 4 7 6</p>", 9.5),
        ("tristrips", "<p>0 1 3 2</p>", 9.0),
        ("trifans", "<p>0 1 2 3</p>", 9.0),
    ] {
        let file = squares
            .replace("triangles", element)
            .replace("<p>0 1 2</p>", faces);
        assert_eq!(
            areas(&read_files(&[("a.dae", file.as_bytes())])),
            (Vec3::z() * area, area),
            "{element}"
        );
    }
}

#[test]
fn every_format_with_materials_gives_its_colour_and_texture() {
    let obj = b"mtllib my parts.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 1\nvt 1 1\nvt 0 0\nusemtl skin\nf 1/1 2/2 3/3";
    let mtl = b"newmtl skin\nKa spectral x\nd 0.5\nmap_Kd C:\\art\\my skin.png";
    let coordinates = [0.0, 1.0, 1.0, 1.0, 0.0, 0.0];
    let contents = read_files(&[("a.obj", obj), ("my parts.mtl", mtl), ("my skin.png", PNG)]);
    assert_textured(contents, [1.0, 1.0, 1.0, 0.5], coordinates);

    let file = glb(|file| {
        let base = json!({"baseColorFactor": [1, 0.214, 0, 0.5], "baseColorTexture": {"index": 0}});
        file["materials"] = json!([{"pbrMetallicRoughness": base}]);
        file["textures"] = json!([{"source": 0}]);
        file["images"] = json!([{"uri": data_uri(PNG)}]);
        file["meshes"][0]["primitives"][0]["material"] = 0.into();
    });
    assert_textured(
        read_files(&[("a.glb", &file)]),
        [1.0, 0.5, 0.0, 1.0],
        coordinates,
    );

    // Blender writes a <texture> with no texcoord.
    let libraries = r##"<library_images><image id="i"><init_from>my%20skin.png</init_from></image></library_images>
        <library_effects><effect id="e"><profile_COMMON>
          <newparam sid="f"><surface><init_from>i</init_from></surface></newparam>
          <newparam sid="t"><sampler2D><source>f</source></sampler2D></newparam>
          <technique><phong><diffuse><texture texture="t"/></diffuse></phong></technique>
        </profile_COMMON></effect></library_effects>
        <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>"##;
    let binding = r##"url="#g"><bind_material><instance_material symbol="b" target="#m"/></bind_material></instance_geometry>"##;
    let dae = DAE
        .replace("</asset>", &format!("</asset>{libraries}"))
        .replace(r##"url="#g"/>"##, binding)
        .replace("<triangles", r#"<source id="u"><float_array>0 0 0 1 1 1</float_array></source><triangles material="b""#)
        .replace("<p>0 1 2", r##"<input semantic="TEXCOORD" source="#u" offset="1"/><p>0 1 1 2 2 0"##);
    let contents = read_files(&[("a.dae", dae.as_bytes()), ("my skin.png", PNG)]);
    assert_textured(contents, [1.0; 4], coordinates);

    let without_image = read_files(&[("a.dae", dae.as_bytes())]);
    assert!(
        without_image
            .paint_warning
            .unwrap()
            .contains("my%20skin.png")
    );
    assert_eq!(without_image.triangles.len(), 1);
    let red = dae.replace(r#"<texture texture="t"/>"#, "<color>1 0 0 1</color>");
    let paint = read_files(&[("a.dae", red.as_bytes())])
        .drawn
        .paint
        .unwrap();
    let colour = Some([1.0, 0.0, 0.0, 1.0]);
    assert_eq!(
        paint.groups[0].material,
        MeshMaterial {
            colour,
            texture: None
        }
    );
}

#[test]
fn a_urdfs_texture_covers_a_mesh_that_has_no_material() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.glb");
    std::fs::write(&path, glb(|_| {})).unwrap();
    std::fs::write(folder.path().join("skin.png"), PNG).unwrap();
    assert_eq!(read(&path, None).unwrap().drawn.paint, None);
    let texture = UrdfTexture {
        uri: "skin.png",
        named_in: &folder.path().join("r.urdf"),
    };
    let paint = read(&path, Some(texture)).unwrap().drawn.paint.unwrap();
    assert_eq!(paint.groups[0].material.texture, Some(0));
}

#[test]
fn an_archive_gives_every_triangle_again_once_the_file_is_gone() {
    use crate::ReadFiles;
    let mut obj = String::from("v 0 0 1\nv 0 1 0.1\n");
    let mut expected = Vec::new();
    for step in 1..=30_000 {
        let x = f64::from(step) / 7.0;
        obj += &format!("v {x} 0 0\nf 2 -1 1\n");
        expected.push([Vec3::new(0.0, 1.0, 0.1), Vec3::x() * x, Vec3::z()]);
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.obj"), obj).unwrap();
    let urdf = lodestone_input::InputFile::Disk(folder.path().join("r.urdf"));
    let mut archive = lodestone_model::Archive::default();
    archive.read_mesh(&urdf, "a.obj").unwrap();
    // A file is parsed once, under whatever name.
    std::fs::write(folder.path().join("a.obj"), "spoilt").unwrap();
    assert!(archive.read_triangles(&urdf, "./a.obj").unwrap() == expected);
    drop(folder);
    let mut stored: lodestone_model::Archive = serde_json::from_value(json!(archive)).unwrap();
    assert!(stored.read_triangles(&urdf, "./a.obj").unwrap() == expected);
}

#[test]
fn too_many_triangles_are_refused() {
    let count = surface::MAX_TRIANGLES + 1;
    let mut stl = vec![0; 84 + 50 * count];
    stl[80..84].copy_from_slice(&(count as u32).to_le_bytes());
    let error = read_bytes("a.stl", stl).unwrap_err().to_string();
    assert!(error.contains("limit of 2000000 triangles"), "{error}");
}

#[test]
fn an_oversized_file_is_refused() {
    let file = tempfile::Builder::new().suffix(".stl").tempfile().unwrap();
    file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    let error = read(file.path(), None).unwrap_err();
    assert!(error.to_string().contains("512 MiB"));
}
