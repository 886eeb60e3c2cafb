"""Checks responses against schemas/openapi.yaml. A member that it does not describe is a fault."""

import json
import re
from pathlib import Path

import jsonschema
import yaml

ROOT = Path(__file__).resolve().parents[2]
TEXT = (ROOT / "schemas/openapi.yaml").read_text()
SPEC = yaml.safe_load(TEXT)


def resolved(node):
    while "$ref" in node:
        path, node = node["$ref"], SPEC
        for part in path.split("/")[1:]:
            node = node[part]
    return node


def flattened(schema):
    """With references and `allOf` worked in."""
    schema = dict(resolved(schema))
    for base in map(flattened, schema.pop("allOf", [])):
        schema = (
            base
            | schema
            | {
                "properties": base.get("properties", {}) | schema.get("properties", {}),
                "required": base.get("required", []) + schema.get("required", []),
            }
        )
    return schema


def closed(schema):
    schema = flattened(schema)
    if "properties" in schema:
        schema["properties"] = {name: closed(one) for name, one in schema["properties"].items()}
        schema.setdefault("additionalProperties", False)
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = closed(schema[key])
    if "oneOf" in schema:
        schema["oneOf"] = [closed(one) for one in schema["oneOf"]]
    return schema


def route_of(path):
    for route in SPEC["paths"]:
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", route), path.split("?")[0]):
            return route
    return None


def check(method, path, status, content_type, body):
    """Returns the body, parsed if it is JSON."""
    operation = SPEC["paths"].get(route_of(path), {}).get(method.lower())
    responses = operation["responses"] if operation else {}
    assert operation or status >= 400, f"{method} {path} is served, but not described"
    refusal = SPEC["components"]["responses"]["Refusal"]
    described = responses.get(str(status))
    if described is None:
        assert re.search(rf"\b{status}\b", refusal["description"]), f"{status} is not described"
        assert not operation or "default" in responses, f"{path} is said never to refuse"
    content = resolved(described or refusal)["content"]
    media = content_type.split(";")[0]
    assert media in content or "*/*" in content, f"{path} is not described as {media}"
    if media != "application/json":
        return body.decode()
    value = json.loads(body)
    jsonschema.Draft202012Validator(closed(content[media]["schema"])).validate(value)
    return value
