"""Parses the Swift files that are named, and lists where their syntax is wrong."""

import sys
from collections.abc import Iterator
from pathlib import Path

import tree_sitter_swift
from tree_sitter import Language, Node, Parser


def faults(node: Node) -> Iterator[Node]:
    """The innermost nodes that do not parse."""
    inner = [child for child in node.children if child.has_error]
    if node.has_error and not inner:
        yield node
    for child in inner:
        yield from faults(child)


parser = Parser(Language(tree_sitter_swift.language()))
report = [
    f"{path}:{node.start_point.row + 1}: syntax error"
    for path in sys.argv[1:]
    for node in faults(parser.parse(Path(path).read_bytes()).root_node)
]
sys.exit("\n".join(report) or None)
