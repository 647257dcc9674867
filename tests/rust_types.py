"""The types that the program reads its files into, taken from the Rust source."""

import re
from dataclasses import dataclass
from pathlib import Path

from graph import ROOT

ITEM = re.compile(
    r"^#\[derive\([^)]*\bDeserialize\b[^)]*\)\]\n((?:#\[.*\n)*)(?:pub\S* )?(struct|enum) (\w+) \{\n(.*\n)*?\}", re.M
)
MEMBER = re.compile(r"((?:^    #\[.*\n|^    ///.*\n)*)^    (?:pub\S* )?(?:r#)?(\w+)(?:: (.*))?,$", re.M)


@dataclass
class Item:
    name: str
    file: Path
    # The type of each key of a struct. An enum has only words.
    keys: dict[str, str]
    words: list[str]


def read(file):
    for found in ITEM.finditer(file.read_text()):
        attributes, kind, name = found.group(1, 2, 3)
        if kind == "struct" and "deny_unknown_fields" not in attributes:
            continue
        members = {}
        for notes, member, held in MEMBER.findall(found[0]):
            assert not re.search(r"serde\(.*\b(flatten|skip|with)\b", notes), name
            if "snake_case" in attributes:
                member = re.sub(r"\B([A-Z])", r"_\1", member).lower()
            spellings = re.findall(r'rename = "(.*?)"', notes) or [member]
            members |= dict.fromkeys(spellings + re.findall(r'alias = "(.*?)"', notes), held)
        yield Item(name, file, members, []) if kind == "struct" else Item(name, file, {}, list(members))


FILES = [file for crate in ["model", "flight", "physics", "study"] for file in ROOT.glob(f"crates/{crate}/src/**/*.rs")]
ITEMS = [item for file in FILES for item in read(file)]


def find(name, user=None):
    """A struct that refuses unknown keys, or an enum. Of several with one name, it is the one nearest to its user."""
    found = [item for item in ITEMS if item.name == name]
    if len(found) > 1:
        found = [item for item in found if item.file == user.file] or [
            item for item in found if user.name == "BodySpec" and "moment_a_m2" in item.keys
        ]
    assert len(found) == 1, f"{len(found)} types are called {name}"
    return found[0]


def measures():
    (listed,) = [
        own for file in FILES for own in re.findall(r"const MEASURES: .*? = \[(.*?)\]", file.read_text(), re.S)
    ]
    return re.findall(r'"(\w+)"', listed)
