"""The start of an OpenBone port: it poses bones, and reports all else as unsupported."""

import base64
import json
import math
import sys
from typing import Any

Json = dict[str, Any]
Matrix = list[float]
IDENTITY = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0]
DEG = math.pi / 180


def world(bone: Json, parent: Matrix, inherit: str) -> Matrix:
    """A bone's world matrix, by the rules of spec/bones.md."""
    rx = (bone["rotation"] + bone["shearX"]) * DEG
    ry = (bone["rotation"] + 90 + bone["shearY"]) * DEG
    a, c = math.cos(rx) * bone["scaleX"], math.sin(rx) * bone["scaleX"]
    b, d = math.cos(ry) * bone["scaleY"], math.sin(ry) * bone["scaleY"]
    pa, pb, pc, pd, px, py = parent
    x, y = pa * bone["x"] + pb * bone["y"] + px, pc * bone["x"] + pd * bone["y"] + py
    sx, sy = math.hypot(pa, pc), math.hypot(pb, pd)
    if inherit == "onlyTranslation":
        return [a, b, c, d, x, y]
    if inherit == "noRotation":
        return [a * sx, b * sy, c * sx, d * sy, x, y]
    if inherit == "noScale":
        pa, pb, pc, pd = pa / (sx or 1), pb / (sy or 1), pc / (sx or 1), pd / (sy or 1)
    return [pa * a + pb * c, pa * b + pb * d, pc * a + pd * c, pc * b + pd * d, x, y]


def pose(bones: list[Json]) -> list[Matrix]:
    """The setup pose, in the document's order."""
    by_id: dict[str, Matrix] = {}
    matrices = []
    for bone in bones:
        parent = by_id.get(bone["parent"])
        matrix = world(bone, parent or IDENTITY, bone["inherit"] if parent else "normal")
        by_id[bone["id"]] = matrix
        matrices.append(matrix)
    return matrices


class Port:
    def __init__(self) -> None:
        self.bones: list[Matrix] = []

    def load(self, data: bytes) -> Json:
        try:
            document = json.loads(data, parse_constant=int)  # int() rejects NaN, as JSON does.
            if document["format"] != "openbone" or document["version"] > 1:
                return {"refused": "not an OpenBone document of version 1"}
            skeleton = document["skeleton"]
            if skeleton["slots"] or any(skin.get("bones") for skin in skeleton["skins"]):
                return {"unsupported": "slots and skins"}
            self.bones = pose(skeleton["bones"])
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            return {"refused": repr(error)}
        return {}

    def answer(self, request: Json) -> Json:
        call = request["call"]
        if call == "hello":
            return {"protocol": 1, "name": "tiny", "calls": ["advance", "setSkin"], "features": []}
        if call == "load":
            return self.load(base64.b64decode(request["base64"]))
        if call == "sample":
            empty: Json = {"slots": [], "draw": [], "events": [], "audio": []}
            return {"sample": {"bones": self.bones, **empty}}
        return {}  # Nothing moves yet, so `advance` and `setSkin` have nothing to do.


if __name__ == "__main__":
    port = Port()
    for line in sys.stdin:
        print(json.dumps(port.answer(json.loads(line))), flush=True)
