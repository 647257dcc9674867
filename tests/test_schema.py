"""The JSON Schemas, against the shipped files and the types that the program reads them into."""

import json
import re

import jsonschema
import pytest
import rust_types
import yaml
from graph import ROOT


class Loader(yaml.SafeLoader):
    """PyYAML has YAML 1.1's numbers, in which 1e5 is text."""


Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^[-+]?[\d.]+[eE][-+]?\d+$"), list("-+0123456789."))


def schema(graph, kind):
    own = json.loads(graph.run("lodestone", "schema", kind))
    jsonschema.Draft7Validator.check_schema(own)
    return own


@pytest.mark.parametrize(
    ("kind", "patterns"),
    [
        ("scenario", ["scenarios/*.yaml", "crates/cli/src/new.yaml"]),
        ("model", ["models/*.yaml"]),
        ("study", ["studies/*.yaml", "examples/*_study.yaml"]),
    ],
)
def test_every_shipped_file_meets_its_schema_and_a_misspelt_key_does_not(graph, kind, patterns):
    validator = jsonschema.Draft7Validator(schema(graph, kind))
    for file in (file for pattern in patterns for file in ROOT.glob(pattern)):
        tree = json.loads(json.dumps(yaml.load(file.read_text(), Loader)))
        assert [f"{own.json_path}: {own.message}" for own in validator.iter_errors(tree)] == [], file
        assert not validator.is_valid(tree | {"verison": 1})


def parts(tree):
    if isinstance(tree, dict):
        yield tree
    for own in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else []:
        yield from parts(own)


@pytest.mark.parametrize(
    ("kind", "root"), [("scenario", "ScenarioSpec"), ("scenario", "BodySpec"), ("study", "StudySpec")]
)
def test_the_schema_has_the_very_keys_and_words_of_each_type_that_a_file_is_read_into(graph, kind, root):
    offered = [set(own.get("properties", own.get("enum", []))) for own in parts(schema(graph, kind))]
    names, waiting, seen = {item.name for item in rust_types.ITEMS}, [rust_types.find(root)], []
    while waiting:
        item = waiting.pop()
        seen.append(item)
        assert set(item.keys or item.words) in offered, item
        used = {name for held in item.keys.values() for name in re.findall(r"\w+", held)} & names
        waiting += [own for name in used if (own := rust_types.find(name, item)) not in seen]
    assert len(seen) > 3
    assert kind == "study" or set(rust_types.measures()) in offered
