"""The JSON Schemas that the program prints, against the shipped files."""

import json
import re

import jsonschema
import pytest
import yaml
from graph import ROOT


class Loader(yaml.SafeLoader):
    """PyYAML has YAML 1.1's numbers, in which 1e5 is text."""


Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^[-+]?[\d.]+[eE][-+]?\d+$"), list("-+0123456789."))


def schema(graph, kind):
    printed = json.loads(graph.run("lodestone", "schema", kind))
    jsonschema.Draft7Validator.check_schema(printed)
    return printed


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
        errors = [f"{error.json_path}: {error.message}" for error in validator.iter_errors(tree)]
        assert errors == [], file
        assert not validator.is_valid(tree | {"verison": 1})


@pytest.mark.parametrize(
    ("body", "is_valid"),
    [
        ({"coils": None, "navigation": None, "fans": None}, True),
        ({"coils": {"0": {"turns": 7}}, "position_m": {"1": 3}}, True),
        ({"materials": {"pad": {"law": "poisson"}}, "mobility": {"moves": {"planner": "qp"}}}, True),
        ({"coils": [{"turn": 7}]}, False),
        ({"coils": {"first": {}}}, False),
        ({"position_m": [1, 2]}, False),
        ({"navigation": "stars"}, False),
        ({"mas_kg": 1}, False),
    ],
)
def test_a_file_may_give_part_of_a_value_or_null_but_nothing_unknown(graph, body, is_valid):
    validator = jsonschema.Draft7Validator(schema(graph, "scenario"))
    assert validator.is_valid({"bodies": {"honey": body}}) == is_valid
