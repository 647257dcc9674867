//! Every mesh format gives the same triangles, and bad files are refused.

use super::*;
use lodestone_physics::Vec3;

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

fn read_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh, MeshFileError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name)).map(|contents| contents.drawn)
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
    let with_quad = read_bytes("quad.obj", format!("{OBJ}v 1 1 1\nf 1 2 3 4")).unwrap();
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
        ("a.ply", OBJ.into(), "only STL, OBJ and COLLADA"),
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
fn an_oversized_file_is_refused() {
    let file = tempfile::Builder::new().suffix(".stl").tempfile().unwrap();
    file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    let error = read(file.path()).unwrap_err();
    assert!(error.to_string().contains("64 MiB"));
}
