"""Reads an instance into a sample, as spec/recordings.md describes it."""

import json
import math
from typing import Any

from library import Failure, Library

Json = dict[str, Any]
Number = float | str

KINDS = ["region", "mesh", "shape", "sequence", "particles", "text"]
BLENDS = ["normal", "additive", "multiply", "screen"]
ALIGNS = {0.0: "left", 0.5: "center", 1.0: "right"}


def number(value: float) -> Number:
    return value if math.isfinite(value) else json.dumps(value)


def numbers(values: list[float]) -> Any:
    return values if math.isfinite(sum(values)) else [number(value) for value in values]


def matrix(m: Any) -> Any:
    return numbers([m.a, m.b, m.c, m.d, m.x, m.y])


def rgba(color: Any) -> Any:
    return numbers([color.r, color.g, color.b, color.a])


def points(c: Library, vertices: Any) -> Any:
    return numbers(c.array(vertices.xy, 2 * vertices.count))


class Heard:
    """What an instance has told since the last sample."""

    def __init__(self, c: Library, instance: Any) -> None:
        self.c, self.instance = c, instance
        self.events: list[Json] = []
        self.audio: list[Json] = []
        self.reports: list[Json] = []

    def collect(self) -> None:
        c, instance = self.c, self.instance
        self.events += map(self._event, c.items("OboneEvent", "take_events", instance))
        self.audio += map(self._command, c.items("OboneAudioCommand", "take_audio", instance))
        self.reports += map(self._report, c.items("OboneReport", "take_reports", instance))

    def _event(self, event: Any) -> Json:
        return {
            "name": self.c.text(event.name),
            "time": number(event.time),
            "int": number(event.int_value),
            "float": number(event.float_value),
            "string": self.c.text(event.string_value),
        }

    def _command(self, command: Any) -> Json:
        text, lib = self.c.text, self.c.lib
        if command.kind == lib.OBONE_AUDIO_KIND_MIX:
            return {"type": "mix", "bus": text(command.bus), "muted": command.is_muted}
        if command.kind == lib.OBONE_AUDIO_KIND_STOP:
            return {"type": "stop", "id": command.voice, "fade": number(command.seconds)}
        return {
            "type": "play",
            "id": command.voice,
            "sound": text(command.cue),
            "asset": text(command.file),
            "bus": text(command.bus),
            "volume": number(command.volume),
            "rate": number(command.rate),
            "loop": command.looping,
            "fadeIn": number(command.seconds),
            "source": text(command.source),
        }

    def _report(self, report: Any) -> Json:
        text, lib = self.c.text, self.c.lib
        name, said = text(report.name), text(report.text)
        if report.kind == lib.OBONE_REPORT_KIND_STATE:
            return {"type": "stateChange", "layer": name, "from": text(report.previous), "to": said}
        if report.kind == lib.OBONE_REPORT_KIND_INPUT:
            value = report.value
            forms = [bool(value.number), number(value.number), text(value.text)]
            return {"type": "inputChange", "name": name, "value": forms[value.kind]}
        if report.kind == lib.OBONE_REPORT_KIND_LOG:
            return {"type": "log", "args": json.loads(said or "")}
        if report.kind == lib.OBONE_REPORT_KIND_ERROR:
            return {"type": "error"}
        raise Failure(lib.OBONE_STATUS_LIMIT, said)


def take(heard: Heard, info: Any, detail: bool, queries: Json | None, others: list[Any]) -> Json:
    """The present sample. What was heard is then forgotten."""
    c, instance = heard.c, heard.instance
    drawn = c.get("OboneDrawList", "get_draw_list", instance)
    sample = {
        "bones": [matrix(bone.world) for bone in c.items("OboneBone", "get_bones", instance)],
        "slots": [
            [
                c.text(slot.attachment),
                rgba(slot.color),
                rgba(slot.dark)[:3] if slot.has_dark else None,
            ]
            for slot in c.items("OboneSlot", "get_slots", instance)
        ],
        "draw": [item(c, info, it, detail) for it in c.array(drawn.items, drawn.item_count)],
    }
    masks = [
        {"vertices": points(c, it.vertices), "indices": c.array(it.indices, it.index_count)}
        for it in c.array(drawn.masks, drawn.mask_count)
    ]
    heard.collect()
    rest: Json = {"events": heard.events, "audio": heard.audio}
    if detail:
        rest |= {"masks": masks, "reports": heard.reports}
    heard.events, heard.audio, heard.reports = [], [], []
    try:
        layers = c.items("OboneLayer", "get_layers", instance)
        rest["states"] = {c.text(layer.name): c.text(layer.state) for layer in layers}
    except Failure as failure:
        if failure.status != c.lib.OBONE_STATUS_REFUSED:
            raise
    if queries is not None:
        rest["bounds"] = bounds(c, info, instance, queries, others)
    return sample | rest


def item(c: Library, info: Any, it: Any, detail: bool) -> Json:
    fields = {
        "slot": c.text(info.slots[it.slot].name),
        "attachment": c.text(it.attachment),
        "type": KINDS[it.kind],
        "blend": BLENDS[it.blend],
        "texture": c.text(info.textures[it.texture].id) if it.texture >= 0 else None,
        "vertices": points(c, it.vertices),
        "uvs": numbers(c.array(it.uvs, 2 * it.vertices.count)),
        "indices": c.array(it.indices, it.index_count),
        "color": rgba(it.color),
    }
    if it.dark:
        fields["dark"] = rgba(it.dark)[:3]
    if it.colors:
        fields["colors"] = numbers(c.array(it.colors, 4 * it.vertices.count))
    if it.mask >= 0:
        fields["clip"] = it.mask
    if it.text:
        fields["text"] = c.text(it.text.content)
    if it.stroke and detail:
        fields["stroke"] = {"color": rgba(it.stroke.color), "width": number(it.stroke.width)}
    if it.text and detail:
        fields["style"] = style(c, it.text)
    for pointer, value in json.loads(c.text(it.verbatim) or "[]"):
        put(fields, pointer.split("/")[1:], value)
    return fields


def put(place: Any, path: list[str], value: object) -> None:
    """Replaces what a JSON pointer names, if it is there, or appends for `-`."""
    key, *rest = path
    if key == "-":
        place.append(value)
    elif key in place and rest:
        put(place[key], rest, value)
    elif key in place:
        place[key] = value


def style(c: Library, text: Any) -> Json:
    it = text.style
    return {
        "font": c.text(it.font),
        "size": number(it.size),
        "weight": number(it.weight),
        "align": ALIGNS[it.anchor],
        "width": number(it.width),
        "height": number(it.height),
        "fill": rgba(it.fill),
        "outline": rgba(it.outline) if it.has_outline else None,
        "outlineWidth": number(it.outline_width),
        "matrix": matrix(text.matrix),
    }


def bounds(c: Library, info: Any, instance: Any, queries: Json, others: list[Any]) -> Json:
    boxes = c.get("OboneBoxes", "get_boxes", instance)
    all_ = boxes.bounds

    def overlap(other: Any) -> list[int] | None:
        pair = c.ffi.new("int32_t[2]")
        c.call("find_overlap", instance, other, pair, pair + 1)
        return list(pair) if pair[0] >= 0 else None

    return {
        "boxes": [
            {
                "slot": c.text(info.slots[box.slot].name),
                "attachment": c.text(box.attachment),
                "vertices": points(c, box.vertices),
            }
            for box in c.array(boxes.items, boxes.count)
        ],
        "aabb": numbers([all_.min_x, all_.min_y, all_.max_x, all_.max_y]) if boxes.count else None,
        "points": [c.items("int32_t", "find_boxes_at", instance, *it) for it in queries["points"]],
        "segments": [
            c.items("int32_t", "find_boxes_along", instance, *it) for it in queries["segments"]
        ],
        "aabbs": [
            left <= all_.max_x and right >= all_.min_x and low <= all_.max_y and high >= all_.min_y
            for left, low, right, high in queries["aabbs"]
        ],
        "others": [overlap(other) for other in others],
    }
