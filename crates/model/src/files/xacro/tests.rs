//! What xacro files expand to, and which are refused.

use super::rewrite::NAMESPACE;
use super::*;
use crate::files::Kind;

fn robot(body: &str) -> String {
    format!(r#"<robot name="r" xmlns:xacro="{NAMESPACE}">{body}</robot>"#)
}

fn shipped(text: &str, args: &[(String, String)]) -> Result<String, String> {
    expand(&Source::Shipped(Kind::Model, "r.xacro".into()), text, args).map_err(|error| error.to_string())
}

/// Expands the first file.
fn on_disk(files: &[(&str, String)]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    expand(&Source::Disk(folder.path().join(files[0].0)), &files[0].1, &[]).map_err(|error| error.to_string())
}

fn link_names(urdf: Result<String, String>) -> Vec<String> {
    urdf_rs::read_from_string(&urdf.unwrap()).unwrap().links.into_iter().map(|link| link.name).collect()
}

fn assert_refused(outcome: Result<String, String>, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.contains("r.xacro") && error.contains(words) && !error.contains('\n'), "{words}: {error}");
}

#[test]
fn xacro_is_known_by_its_ending_or_its_elements() {
    assert!(is_xacro(Path::new("r.urdf.XACRO"), ""));
    assert!(is_xacro(Path::new("r.urdf"), &robot("<xacro:wheel/>")));
    assert!(!is_xacro(Path::new("r.urdf"), &robot("<!-- <xacro:wheel/> -->")));
}

#[test]
fn arithmetic_is_exact_to_the_last_bit() {
    use std::f64::consts::PI;
    let (x, side) = (0.1_f64, -1.0);
    for (expression, expected) in [
        ("pi/2", PI / 2.0),
        ("-x", -x),
        ("-side*0.3", -side * 0.3),
        ("x*-1", -x),
        ("1e-3*x", 1e-3 * x),
        ("radians(30)", 30.0 * PI / 180.0),
        ("third", x / 3.0),
        ("third*1e-20", x / 3.0 * 1e-20),
        ("1/12*(3*x + 2)", 1.0 / 12.0 * (3.0 * x + 2.0)),
        ("-3**2 - 1e-3 + 2**-1", -9.0 - 1e-3 + 0.5),
        ("sqrt(2)*cos(-x)", 2.0_f64.sqrt() * x.cos()),
        ("max(x, 2) if side &lt; 0 else 3", 2.0),
    ] {
        let body = format!(
            r#"<xacro:property name="third" value="${{x/3}}"/><xacro:property name="x" value="0.1"/>
                <xacro:property name="side" value="-1"/><link name="${{{expression}}}"/>"#
        );
        assert_eq!(link_names(shipped(&robot(&body), &[]))[0].parse(), Ok(expected), "{expression}");
    }
}

#[test]
fn macros_take_defaults_and_blocks() {
    let body = r#"<xacro:macro name="wheel" params="side radius:=0.25 *origin **extra">
              <link name="${side}_wheel"><collision><xacro:insert_block name="origin"/>
                <geometry><sphere radius="${radius}"/></geometry></collision></link>
              <xacro:if value='${side == "left"}'><xacro:insert_block name="extra"/></xacro:if>
              <xacro:if value="${abs(radius) > 1}"><link name="big"/></xacro:if>
            </xacro:macro>
            <xacro:property name="raised"><origin xyz="0 0 ${1+2}"/></xacro:property>
            <xacro:wheel side="left"><origin xyz="0 ${1+1} 0"/><more><link name="cap"/></more></xacro:wheel>
            <xacro:wheel side="right" radius="${2*2}"><xacro:insert_block name="raised"/><more/></xacro:wheel>"#;
    let urdf = shipped(&robot(body), &[]).unwrap();
    for words in [r#"xyz="0 2 0""#, r#"xyz="0 0 3""#, r#"radius="0.25""#, r#"radius="4""#] {
        assert!(urdf.contains(words), "{urdf}");
    }
    assert_eq!(link_names(Ok(urdf)), ["left_wheel", "cap", "right_wheel", "big"]);
}

#[test]
fn a_recursive_macro_builds_a_long_chain() {
    let body = r#"<xacro:macro name="chain" params="n"><link name="link_${n}"/>
            <xacro:if value="${n > 1}"><xacro:chain n="${n - 1}"/></xacro:if></xacro:macro><xacro:chain n="100"/>"#;
    let expected: Vec<String> = (1..=100).rev().map(|n| format!("link_{n}")).collect();
    assert_eq!(link_names(shipped(&robot(body), &[])), expected);
}

#[test]
fn given_arguments_override_defaults() {
    let text = robot(
        r#"<xacro:arg name="prefix" default=""/><xacro:arg name="lidar" default="false"/>
            <xacro:property name="prefix" value="$(arg prefix)"/><link name="${prefix}base"/>
            <xacro:if value="$(arg lidar)"><link name="$(arg prefix)lidar"/></xacro:if>"#,
    );
    assert_eq!(link_names(shipped(&text, &[])), ["base"]);
    let args = [("prefix".into(), "a_".into()), ("lidar".into(), "true".into())];
    assert_eq!(link_names(shipped(&text, &args)), ["a_base", "a_lidar"]);
}

#[test]
fn any_namespace_address_or_none_will_do() {
    let body = r#"<xacro:property name="n" value="a"/><link name="${n}"/>"#;
    for address in ["http://ros.org/wiki/xacro", "http://wiki.ros.org/xacro", "https://www.ros.org/wiki/xacro"] {
        assert_eq!(link_names(shipped(&robot(body).replace(NAMESPACE, address), &[])), ["a"]);
    }
    let bare = format!(r#"<?xml version="1.0" encoding="UTF-16"?><robot name="r">{body}</robot>"#);
    assert_eq!(link_names(shipped(&bare, &[])), ["a"]);
}

#[test]
fn includes_resolve_from_their_own_file_and_through_packages() {
    let main = r#"<xacro:include filename="$(find parts)/urdf/wheel.xacro"/><xacro:wheel side="left"/>
            <xacro:property name="file" value="base"/><xacro:include filename="${file}.xacro"/>"#;
    let wheel = r#"<xacro:include filename="sizes.xacro"/>
            <xacro:macro name="wheel" params="side"><link name="${side}_${size}"/></xacro:macro>"#;
    let sizes = format!("\u{feff}{}\r\n", robot(r#"<xacro:property name="size" value="${2*3}"/>"#));
    let urdf = on_disk(&[
        ("my src/rover/r.xacro", robot(main)),
        ("my src/rover/base.xacro", robot(r#"<link name="base"/>"#)),
        ("my src/parts/urdf/wheel.xacro", robot(wheel)),
        ("my src/parts/urdf/sizes.xacro", sizes),
    ]);
    assert_eq!(link_names(urdf), ["left_6", "base"]);
}

#[test]
fn bad_includes_are_refused() {
    let including = |name: &str| robot(&format!(r#"<xacro:include filename="{name}"/>"#));
    let main = || ("r.xacro", including("a/b.xacro"));
    assert_refused(on_disk(&[main(), ("a/b.xacro", including("../r.xacro"))]), "cycle");
    assert_refused(on_disk(&[main(), ("a/b.xacro", "<robot>\n<link>".into())]), "b.xacro: line 2");
    assert_refused(on_disk(&[main()]), "cannot find 'a/b.xacro'");
    assert_refused(shipped(&main().1, &[]), "shipped");
}

#[test]
fn mistakes_give_one_line() {
    for (body, words) in [
        (r#"<link name="${gone}"/>"#, "gone"),
        (r#"<link name="$(arg gone)"/>"#, "argument 'gone'"),
        (r#"<link name="${1/0}"/>"#, "1/0"),
        (r#"<link name="${lambda f: f(f)}"/>"#, "lambda"),
        (r#"<xacro:property name="a" value="${a}"/><link name="${a}"/>"#, "Circular"),
        (r#"<xacro:property name="a" value="${gone}"/><link name="${a}"/>"#, "variable: gone"),
        ("<xacro:wheel/>", "<xacro:wheel> is neither"),
        ("\n<link>", "line 2"),
        (&"<a>".repeat(100_000), "100 levels"),
    ] {
        assert_refused(shipped(&robot(body), &[]), words);
    }
}

#[test]
fn runaway_expansions_are_refused() {
    let looping = |params: &str, body: &str, call: &str| {
        shipped(&robot(&format!(r#"<xacro:macro name="m" params="{params}">{body}</xacro:macro>{call}"#)), &[])
    };
    assert_refused(looping("", "<xacro:m/>", "<xacro:m/>"), "without end");
    assert_refused(looping("s", r#"<xacro:m s="${s}${s}"/>"#, r#"<xacro:m s="a"/>"#), "4 KiB");
    let blocks = r#"<xacro:m><a><xacro:insert_block name="b"/><xacro:insert_block name="b"/></a></xacro:m>"#;
    assert_refused(looping("*b", blocks, "<xacro:m><a/></xacro:m>"), "8 MiB");
    let link = format!(r#"<link name="{}"/>"#, "a".repeat(2000));
    let forks = format!(r#"{link}<xacro:if value="${{n}}"><xacro:m n="${{n-1}}"/><xacro:m n="${{n-1}}"/></xacro:if>"#);
    assert_refused(looping("n", &forks, r#"<xacro:m n="60"/>"#), "8 MiB");

    let properties = |count: usize, copies: usize| {
        let define =
            |n| format!(r#"<xacro:property name="p{n}" value="{}"/>"#, format!("${{p{}}}", n + 1).repeat(copies));
        let chain: String = (0..count).map(define).collect();
        shipped(&robot(&format!(r#"{chain}<xacro:property name="p{count}" value="a"/><link name="${{p0}}"/>"#)), &[])
    };
    assert_refused(properties(60, 2), "4 KiB");
    assert_refused(properties(2000, 1), "1000 levels");
}

#[test]
fn a_parameter_does_not_reach_into_a_global_property() {
    let main = r#"<xacro:property name="width" value="${2*radius}"/><xacro:include filename="sizes.xacro"/>
            <xacro:macro name="wheel" params="radius"><link name="${width}_${radius}"/></xacro:macro>
            <xacro:macro name="tyre" params="radius"><xacro:include filename="tyre.xacro"/></xacro:macro>
            <xacro:macro name="grow"><xacro:property name="radius" value="4" scope="parent"/></xacro:macro>
            <xacro:wheel radius="5"/><xacro:tyre radius="7"/><xacro:grow/><xacro:wheel radius="5"/>"#;
    let urdf = on_disk(&[
        ("r.xacro", robot(main)),
        ("sizes.xacro", robot(r#"<xacro:property name="radius" value="1"/>"#)),
        ("tyre.xacro", robot(r#"<xacro:property name="outer" value="${radius+1}"/><link name="${outer}"/>"#)),
    ]);
    assert_eq!(link_names(urdf), ["2_5", "8", "8_5"]);
}

#[test]
fn global_properties_keep_their_functions_strings_and_arguments() {
    let body = r#"<xacro:arg name="n" default="2"/><xacro:property name="side" value="left"/>
            <xacro:property name="a" value="${$(arg n) * 1e3 + floor(math.pi) if side.upper() == 'LEFT' else pi}"/>
            <link name="${a}"/>"#;
    assert_eq!(link_names(shipped(&robot(body), &[]))[0].parse(), Ok(2003.0));
}
