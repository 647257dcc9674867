"""Copies the licences of all that the programs are built from into a folder: licences.py FOLDER"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

host = subprocess.check_output(["rustc", "--print=host-tuple"], text=True).strip()
listing = ["cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}"]
crates = [package for package in json.loads(subprocess.check_output(listing))["packages"] if package["source"]]
sources = {f"{crate['name']}-{crate['version']}": Path(crate["manifest_path"]).parent for crate in crates}
built = Path(os.environ.get("CARGO_TARGET_DIR", "target"))
sources |= {
    licence.parent.name: licence.parent for licence in built.glob("release/build/lodestone-web-*/out/*/LICENSE")
}

out = Path(sys.argv[1])
out.mkdir(parents=True)
(out / "crates.txt").write_text(
    "".join(f"{crate['name']} {crate['version']}: {crate['license']}\n" for crate in crates)
)
for name, folder in sources.items():
    for file in [*folder.glob("*"), *folder.glob("*/LICENSE")]:
        if file.is_file() and file.name.upper().startswith(("LICEN", "COPYING", "NOTICE")):
            shutil.copy(file, out / "-".join([name, *file.relative_to(folder).parts]))
