# Builds the wheel and the archive for a tag such as v0.2.0, and attaches them to its release.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  dist:
    # The wheel needs the C library that it was built with, or a later one, so this is the oldest runner.
    runs-on: ubuntu-22.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - name: Build
        run: |
          rustup default stable
          make dist
      - name: Fly from the wheel, in a fresh environment
        run: |
          wheel=$(ls "$PWD"/dist/*.whl)
          cd "$(mktemp -d)"
          python3 -m venv venv
          venv/bin/pip install "${wheel}[ros]"
          test "$(venv/bin/lodestone --version)" = "lodestone ${GITHUB_REF_NAME#v}"
          venv/bin/lodestone up rendezvous --speed max
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." dist/*.whl dist/*.tar.gz*
