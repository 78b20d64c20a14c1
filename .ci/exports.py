"""Hold the library's documented exports to `.ci/exports.txt`, which lists all that were released.

A line is an item with its signature, a field, a variant or a trait that a type has. Lines may be
added but never lost. `exports.py --renew` adds today's.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PROMISED = Path(__file__).with_name("exports.txt")
Json = Any


def documentation() -> Json:
    """Rustdoc's account of the library in the current folder."""
    rustdoc = str(Path(__file__).resolve().with_name("rustdoc-json"))
    command = "cargo rustdoc --quiet --lib --no-default-features"
    subprocess.run(command.split(), env={**os.environ, "RUSTDOC": rustdoc}, check=True)
    target = Path(os.environ.get("CARGO_TARGET_DIR", "target"))
    return json.loads((target / "doc/labyrinth.json").read_text())


def spelled(part: Json) -> str:
    """A type or a signature, without what differs from one build to the next."""
    if isinstance(part, list):
        return " ".join(filter(None, map(spelled, part)))
    if isinstance(part, dict):
        if "path" in part:
            name = part["path"].split("::")[-1]
            return f"{name}<{spelled(part['args'])}>".removesuffix("<>")
        inner = ((key, spelled(value)) for key, value in part.items())
        return " ".join(f"{key}({value})" for key, value in inner if value)
    return str(part or "")


def lines(index: Json, number: int, parent: str) -> Iterator[str]:
    item = index.get(str(number))
    if item is None:
        return
    ((kind, inner),) = item["inner"].items()
    path, parts = f"{parent}::{item['name']}", []
    if kind == "use":
        yield from lines(index, inner["id"], parent)
    elif kind == "module":
        parts = inner["items"]
    elif kind == "impl" and inner["trait"] is None:
        path, parts = parent, inner["items"]
    elif kind == "impl":
        trait = spelled(inner["trait"])
        # These are the compiler's own, and no program can name them.
        is_nameable = trait not in ("Freeze", "UnsafeUnpin", "StructuralPartialEq")
        if is_nameable and not (inner["blanket_impl"] or inner["is_negative"]):
            yield f"{parent}: {trait}"
    elif kind in ("struct", "enum"):
        yield f"{path} {kind}"
        shape = inner.get("kind", {}).get("plain", {})
        members = shape.get("fields", inner.get("variants", []))
        is_open = "non_exhaustive" in str(item["attrs"]) or shape.get(
            "has_stripped_fields"
        )
        if members and not is_open:
            yield f"{path} has only {', '.join(index[str(it)]['name'] for it in members)}"
        if kind == "enum":
            yield from (
                f"{path}::{index[str(it)]['name']} is variant {place}"
                for place, it in enumerate(members)
            )
        parts = members + inner["impls"]
    elif kind == "function":
        # A parameter's name is no part of the promise.
        types = [each for _, each in inner["sig"]["inputs"]]
        yield f"{path} fn {spelled({**inner, 'sig': {**inner['sig'], 'inputs': types}})}"
    else:
        yield f"{path} {kind} {spelled(inner)}"
    for part in parts:
        yield from lines(index, part, path)


def main() -> int:
    found = documentation()
    exported = lines(found["index"], found["root"], "")
    current = {line.removeprefix("::") for line in exported}
    promised = set(PROMISED.read_text().splitlines())
    if sys.argv[1:] == ["--renew"]:
        PROMISED.write_text("".join(f"{line}\n" for line in sorted(promised | current)))
    for line in sorted(promised - current):
        print(f"no longer exported: {line}")
    print(f"{len(promised & current)} passed, {len(promised - current)} failed")
    return 0 if promised <= current else 1


if __name__ == "__main__":
    sys.exit(main())
