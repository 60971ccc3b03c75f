"""Prints a Godot text resource as JSON, with each reference replaced by what it refers to."""

import json
import sys
from pathlib import Path

import godot_parser


def resolve(value: object, resources: dict[tuple[str, object], object]) -> object:
    """Like Godot, this knows only the resources that came earlier in the file."""
    if isinstance(value, godot_parser.GDObject):
        kind = {"ExtResource": "ext_resource", "SubResource": "sub_resource"}.get(value.name)
        return resources[kind, value.args[0]] if kind else value.args
    if isinstance(value, dict):
        return {key: resolve(item, resources) for key, item in value.items()}
    if isinstance(value, list):
        return [resolve(item, resources) for item in value]
    return value


def main() -> None:
    text = Path(sys.argv[1]).read_text(encoding="utf-8")
    resources: dict[tuple[str, object], object] = {}
    sections: dict[str, object] = {}
    for section in godot_parser.parse(text).get_sections():
        header = section.header
        sections[header.name] = resolve({**header.attributes, **section.properties}, resources)
        if "id" in header.attributes:
            resources[header.name, header.attributes["id"]] = sections[header.name]
    json.dump(sections, sys.stdout)


if __name__ == "__main__":
    main()
