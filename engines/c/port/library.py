"""The whole binding: cffi reads the header, and this adds its conventions."""

import re
import subprocess
from pathlib import Path
from typing import Any, cast

from cffi import FFI

HEADER = Path(__file__).parent.parent / "include" / "obone.h"
INNER_ZERO = b"\xc0\x80"


class Failure(Exception):
    """A status other than OBONE_STATUS_OK."""

    def __init__(self, status: int, message: str | None) -> None:
        super().__init__(message)
        self.status = status


class Library:
    """Calls functions by their names without `obone_`."""

    def __init__(self, path: str) -> None:
        header = re.sub(r"#include .*", "", HEADER.read_text(encoding="utf-8"))
        declarations = subprocess.check_output(["cc", "-E", "-P", "-"], input=header, text=True)
        self.ffi: Any = FFI()
        self.ffi.cdef(declarations + "\n".join(re.findall(r"#define \w+ \d+\b", header)))
        self.lib = cast(Any, self.ffi.dlopen(path))
        if self.lib.obone_abi() != self.lib.OBONE_ABI:
            raise RuntimeError(f"{path} does not go with {HEADER}")

    def call(self, function: str, *arguments: object) -> None:
        """Passes a string as UTF-8, and None as null."""
        status = getattr(self.lib, "obone_" + function)(*map(self._argument, arguments))
        if status != self.lib.OBONE_STATUS_OK:
            raise Failure(status, self.text(self.lib.obone_last_error()))

    def _argument(self, value: object) -> object:
        if isinstance(value, str):
            return value.encode().replace(b"\0", INNER_ZERO)
        return self.ffi.NULL if value is None else value

    def finds(self, function: str, *arguments: object) -> bool:
        """Like `call`, but false for a name that the document lacks."""
        try:
            self.call(function, *arguments)
        except Failure as failure:
            if failure.status != self.lib.OBONE_STATUS_NOT_FOUND:
                raise
            return False
        return True

    def get(self, kind: str, function: str, *arguments: object) -> Any:
        """For a function that ends with one output."""
        output = self.ffi.new(kind + " *")
        self.call(function, *arguments, output)
        return output[0]

    def items(self, kind: str, function: str, *arguments: object) -> Any:
        """For a function that ends with a list and its count."""
        items, count = self.ffi.new(kind + " **"), self.ffi.new("size_t *")
        self.call(function, *arguments, items, count)
        return self.array(items[0], count[0])

    def array(self, items: Any, count: int) -> Any:
        return self.ffi.unpack(items, count) if count else []

    def own(self, kind: str, handle: Any) -> Any:
        """Frees a handle with its last reference."""
        return self.ffi.gc(handle, getattr(self.lib, f"obone_{kind}_free"))

    def text(self, pointer: Any) -> str | None:
        return self.ffi.string(pointer).replace(INNER_ZERO, b"\0").decode() if pointer else None
