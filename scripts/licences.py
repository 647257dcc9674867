"""Copies the licences of all that the programs are built from into a folder: licences.py FOLDER"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

host = subprocess.check_output(["rustc", "--print=host-tuple"], text=True).strip()
listing = ["cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}"]
crates = [own for own in json.loads(subprocess.check_output(listing))["packages"] if own["source"]]
sources = {f"{own['name']}-{own['version']}": Path(own["manifest_path"]).parent for own in crates}
built = Path(os.environ.get("CARGO_TARGET_DIR", "target"))
sources |= {own.parent.name: own.parent for own in built.glob("release/build/lodestone-web-*/out/*/LICENSE")}

out = Path(sys.argv[1])
out.mkdir(parents=True)
(out / "crates.txt").write_text("".join(f"{own['name']} {own['version']}: {own['license']}\n" for own in crates))
for name, folder in sources.items():
    for file in [*folder.glob("*"), *folder.glob("*/LICENSE")]:
        if file.is_file() and file.name.upper().startswith(("LICEN", "COPYING", "NOTICE")):
            shutil.copy(file, out / "-".join([name, *file.relative_to(folder).parts]))
