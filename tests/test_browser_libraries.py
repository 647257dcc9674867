"""The build script that fetches the browser libraries."""

from graph import ROOT


def test_a_build_that_cannot_get_the_libraries_fails_and_says_what_to_do(graph):
    scripts = ROOT.glob("target/release/build/lodestone-web-*/build-script-build")
    script = max(scripts, key=lambda path: path.stat().st_mtime)
    graph.env |= {"OUT_DIR": str(graph.folder), "LODESTONE_NPM_TARBALLS": str(graph.folder)}
    printed = graph.run(script, code=1)
    assert "cannot get three" in printed and "npm pack three@" in printed
