"""A port for `obone check` that knows the runtime only through obone.h and the shared library.

Usage: port.py LIBRARY. It needs cffi, and a C preprocessor named cc.
"""

import base64
import json
import sys
import time
from typing import Any

from library import Failure, Library
from sample import Heard, take

Json = dict[str, Any]

# The calls whose fields are a function's arguments as they come.
PLAIN = {
    "play": ("play", "animation", "loop"),
    "clearTrack": ("clear_track", "track"),
    "clearTracks": ("clear_tracks",),
    "place": ("set_placement", "x", "y", "scaleX", "scaleY"),
    "setText": ("set_text", "slot", "text"),
    "resetParticles": ("reset_particles",),
    "resetPhysics": ("reset_physics",),
    "useStateMachine": ("use_state_machine", "name"),
    "fire": ("fire", "name"),
}
SETTERS = {bool: "set_bool", int: "set_number", float: "set_number", str: "set_string"}


class Session:
    """One loaded document."""

    def __init__(self, c: Library, request: Json) -> None:
        self.c = c
        document = base64.b64decode(request["base64"])
        rig = c.own("rig", c.get("OboneRig *", "rig_load", document, len(document)))
        flags = c.lib.OBONE_INSTANCE_REFERENCE_MIXING
        if request.get("scripts") is False:
            flags |= c.lib.OBONE_INSTANCE_NO_SCRIPTS

        def new() -> Any:
            return c.own("instance", c.get("OboneInstance *", "instance_new", rig, flags))

        self.instance = new()
        self.info = c.get("OboneRigInfo", "rig_get_info", rig)
        self.detail = bool(request.get("detail"))
        self.queries: Json | None = request.get("queries")
        self.heard = Heard(c, self.instance)
        self.others = []
        for x, y in self.queries["others"] if self.queries else []:
            self.others.append(new())
            c.call("set_placement", self.others[-1], x, y, 1, 1)
            c.call("advance", self.others[-1], 0)

    def do(self, function: str, *arguments: object) -> None:
        self.c.call(function, self.instance, *arguments)

    def answer(self, request: Json) -> Json:
        """The reply to any request that needs a document."""
        c, call = self.c, request["call"]
        if call in PLAIN:
            function, *fields = PLAIN[call]
            self.do(function, *(request.get(field) for field in fields))
        elif call == "sample":
            return {"sample": take(self.heard, self.info, self.detail, self.queries, self.others)}
        elif call == "advance":
            for _ in range(request["steps"]):
                self.heard.collect()
                self.do("advance", float(request["dt"]))
        elif call in ("setAnimation", "addAnimation"):
            if request["mix"] < 0:
                return {"unsupported": "a negative mix, which to the library means the default"}
            what = request["track"], request["animation"]
            how = request["loop"], request["mix"], request.get("speed", 1), request.get("alpha", 1)
            if call == "setAnimation":
                self.do("set_animation", *what, *how)
            else:
                self.do("queue_animation", *what, request["delay"], *how)
        elif call == "setSkin":
            if not c.finds("set_skin", self.instance, request.get("name")):
                self.do("set_skin", None)
        elif call == "emitParticles":
            c.finds("emit_particles", self.instance, request["slot"], request["count"])
        elif call == "setInput":
            self.do(SETTERS[type(request["value"])], request["name"], request["value"])
        elif call == "pointer":
            self.do("pointer_" + request["type"], request["x"], request["y"])
        elif call == "setBusMuted":
            bus, muted, now = request.get("bus"), request["muted"], c.ffi.new("bool *")
            if c.finds("get_muted", self.instance, bus, now):
                self.do("set_muted", bus, not now[0] if muted == "toggle" else muted)
        elif call == "bench":
            start = time.perf_counter_ns()
            for _ in range(request["frames"]):
                self.do("advance", request["dt"])
                c.get("OboneDrawList", "get_draw_list", self.instance)
                Heard(c, self.instance).collect()
            return {"nanoseconds": time.perf_counter_ns() - start}
        else:
            return {"unsupported": f"the call {call}"}
        return {}


def main() -> None:
    c = Library(sys.argv[1])
    session = None
    for line in sys.stdin.buffer:
        request = json.loads(line)
        reply: Json = {}
        try:
            if request["call"] == "hello":
                reply = {"protocol": 1, "name": f"libobone {c.text(c.lib.obone_version())}"}
            elif request["call"] == "load":
                session = None
                session = Session(c, request)
            elif session:
                reply = session.answer(request)
            else:
                reply = {"error": "no document is loaded"}
        except Failure as failure:
            is_bug = failure.status == c.lib.OBONE_STATUS_PANIC
            reply = {"error" if is_bug else "refused": str(failure)}
        print(json.dumps(reply, allow_nan=False), flush=True)


if __name__ == "__main__":
    main()
