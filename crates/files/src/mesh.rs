//! STL, OBJ and COLLADA files.

use super::collada;
use encoding_rs::UTF_8;
use lodestone_input::read_file_limited;
use lodestone_model::Mesh;
use lodestone_physics::Vec3;
use std::io::Cursor;
use std::path::Path;

const MAX_FILE_BYTES: u64 = 64 << 20;
const STL_TITLE_BYTES: usize = 80;
const STL_HEADER_BYTES: usize = STL_TITLE_BYTES + 4;
const STL_TRIANGLE_BYTES: u64 = 50;

pub fn read(path: &Path) -> Result<Mesh, String> {
    let corners = match path
        .extension()
        .unwrap_or_default()
        .to_ascii_lowercase()
        .to_str()
    {
        Some("stl") => contents(path).and_then(stl_corners),
        Some("obj") => contents(path).and_then(obj_corners),
        Some("dae") => contents(path).and_then(collada::corners),
        _ => Err("only STL, OBJ and COLLADA meshes are read".into()),
    };
    corners
        .and_then(Mesh::new)
        .map_err(|cause| format!("{}: {cause}", path.display()))
}

fn contents(path: &Path) -> Result<Vec<u8>, String> {
    // Checked before opening, which would wait for ever on a pipe.
    if !path
        .metadata()
        .map_err(|cause| cause.to_string())?
        .is_file()
    {
        return Err("not a file".into());
    }
    let bytes = read_file_limited(path, MAX_FILE_BYTES).map_err(|cause| cause.to_string())?;
    if bytes.is_empty() {
        Err("the file is empty".into())
    } else {
        Ok(bytes)
    }
}

fn stl_corners(mut bytes: Vec<u8>) -> Result<Vec<Vec3>, String> {
    let count = bytes
        .get(STL_TITLE_BYTES..)
        .and_then(<[u8]>::first_chunk)
        .map(|count| u32::from_le_bytes(*count));
    // Binary files may start with "solid" too. Text read as a count promises far more than the size limit.
    if count.is_some_and(|count| {
        STL_HEADER_BYTES as u64 + u64::from(count) * STL_TRIANGLE_BYTES <= bytes.len() as u64
    }) {
        bytes[..STL_TITLE_BYTES].fill(0);
    } else {
        bytes = plain_ascii_stl(&UTF_8.decode(&bytes).0)?.into_bytes();
    }
    let invalid = |cause: std::io::Error| format!("not valid STL: {:.120}", cause.to_string());
    let mut reader = Cursor::new(bytes);
    let mut corners = Vec::new();
    for triangle in stl_io::create_stl_reader(&mut reader).map_err(invalid)? {
        corners.extend(
            triangle
                .map_err(invalid)?
                .vertices
                .map(|vertex| Vec3::from(vertex.0.map(f64::from))),
        );
    }
    Ok(corners)
}

/// Exporters write capitals, nameless or several solids, and NaN normals; `stl_io` reads none of these.
fn plain_ascii_stl(text: &str) -> Result<String, String> {
    let text = text
        .trim()
        .to_ascii_lowercase()
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    if !text.starts_with("solid")
        || !text
            .lines()
            .next_back()
            .is_some_and(|last| last.trim().starts_with("endsolid"))
    {
        return Err("cut short, or not an STL file".into());
    }
    let mut plain = String::from("solid mesh\n");
    for line in text
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with("solid") && !line.starts_with("endsolid"))
    {
        plain.extend([
            if line.starts_with("facet") {
                "facet normal 0 0 0"
            } else {
                line
            },
            "\n",
        ]);
    }
    Ok(plain + "endsolid\n")
}

fn obj_corners(bytes: Vec<u8>) -> Result<Vec<Vec3>, String> {
    // Only the shape matters, so materials, textures and normals cannot make a file unreadable.
    let mut shape = String::new();
    let text = UTF_8
        .decode(&bytes)
        .0
        .replace("\\\r\n", " ")
        .replace("\\\n", " ");
    for line in text.split(['\r', '\n']) {
        let words: Vec<&str> = line
            .split('#')
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .collect();
        match words[..] {
            ["v" | "f", ..] if words.len() < 4 => {
                return Err("a vertex or face is cut short".into());
            }
            ["v", x, y, z, ..] => shape.extend(["v ", x, " ", y, " ", z]),
            ["f", ..] => shape.extend(
                words
                    .iter()
                    .flat_map(|word| [word.split('/').next().unwrap_or(word), " "]),
            ),
            _ => continue,
        }
        shape.push('\n');
    }
    let options = tobj::LoadOptions {
        triangulate: true,
        ..Default::default()
    };
    let (models, _) =
        tobj::load_obj_buf(&mut shape.as_bytes(), &options, |_| Ok(Default::default()))
            .map_err(|cause| format!("not valid OBJ: {cause}"))?;
    let corners = models.iter().flat_map(|tobj::Model { mesh, .. }| {
        mesh.indices
            .iter()
            .map(|&index| Vec3::from_column_slice(&mesh.positions[3 * index as usize..][..3]))
    });
    Ok(corners.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ASCII: &str = "solid\nfacet normal nan nan nan\nouter loop\nvertex 0 0 0\nvertex 1 0 -3\nvertex 0 2e0 0\n\
                         endloop\nendfacet\nendsolid\n";
    const OBJ: &str = "mtllib gone.mtl\nusemtl red\nv 0 0 0\nv 1 0 -3\nv 0 2 0\nvn 0 0 1\nf 1//1 2//1 -1//1 # lid\n";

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
        let numbers =
            [0.0, 0.0, 1.0, 0.0, 0.0, 0.0, x, 0.0, -3.0, 0.0, 2.0, 0.0].map(f32::to_le_bytes);
        [
            format!("{title:80}").as_bytes(),
            &1u32.to_le_bytes(),
            numbers.as_flattened(),
            &[0, 0],
        ]
        .concat()
    }

    fn read_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh, String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
        read(&folder.path().join(name))
    }

    #[test]
    fn every_format_gives_the_same_triangle() {
        let corners = vec![
            Vec3::zeros(),
            Vec3::new(1.0, 0.0, -3.0),
            Vec3::new(0.0, 2.0, 0.0),
        ];
        let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
        for (name, bytes) in [
            ("binary.stl", binary("", 1.0)),
            ("solid.STL", binary("solid part\n", 1.0)),
            ("ascii.stl", ASCII.into()),
            ("windows.stl", windows(&ASCII.to_uppercase())),
            ("plain.obj", OBJ.into()),
            ("windows.OBJ", windows(OBJ)),
            ("halves.dae", DAE.into()),
        ] {
            let mesh = read_bytes(name, bytes).unwrap();
            assert_eq!(
                (mesh.least, mesh.most),
                (Vec3::new(0.0, 0.0, -3.0), Vec3::new(1.0, 2.0, 0.0)),
                "{name}"
            );
            assert_eq!(mesh.corners(), corners, "{name}");
        }
    }

    #[test]
    fn collada_nodes_nest_and_repeat() {
        let nodes = r##"<node><translate>2 0 0</translate><rotate>0 0 1 90</rotate>
            <node id="n"><translate>4 0 0</translate><instance_geometry url="#g"/></node></node>
            <node><scale>1 1 -1</scale><instance_node url="#n"/></node>"##;
        let with = |nodes: &str| {
            read_bytes(
                "a.dae",
                DAE.replace(r##"<node><instance_geometry url="#g"/></node>"##, nodes),
            )
        };
        let mesh = with(nodes).unwrap();
        assert_eq!(mesh.triangle_count, 2);
        assert!(
            (mesh.least - Vec3::new(-1.0, 0.0, -3.0)).norm()
                + (mesh.most - Vec3::repeat(3.0)).norm()
                < 1e-6
        );
        assert!(
            with(r##"<node id="n"><instance_node url="#n"/></node>"##)
                .unwrap_err()
                .contains("over 1000000 elements")
        );
    }

    #[test]
    fn every_solid_and_both_halves_of_a_quad_count() {
        assert_eq!(
            read_bytes("two.stl", ASCII.repeat(2))
                .unwrap()
                .triangle_count,
            2
        );
        assert_eq!(
            read_bytes("quad.obj", format!("{OBJ}v 1 1 1\nf 1 2 3 4"))
                .unwrap()
                .triangle_count,
            3
        );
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
            ("a.ply", OBJ.into(), "only STL, OBJ and COLLADA"),
        ] {
            let error = read_bytes(name, bytes).unwrap_err();
            assert!(
                error.contains(name) && error.contains(words) && !error.contains('\n'),
                "{error}"
            );
        }
    }

    #[test]
    fn an_stl_cut_anywhere_is_refused() {
        for whole in [binary("solid part", 1.0), ASCII.trim().into()] {
            (0..whole.len()).for_each(|length| {
                assert!(read_bytes("a.stl", &whole[..length]).is_err(), "{length}")
            });
        }
    }

    #[test]
    fn an_oversized_file_is_refused() {
        let file = tempfile::Builder::new().suffix(".stl").tempfile().unwrap();
        file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
        assert!(read(file.path()).unwrap_err().contains("64 MiB"));
    }
}
