"""Simulates a user's edits and requests at positions spread through a generated graph."""

import random
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .commands import BenchmarkError
from .server import URI, Server

_GRAPH_INPUT = re.compile(r'^  input: "(?!\^)', re.MULTILINE)
_BODY_INPUT = re.compile(r'^ {10}input: "(?!\^)', re.MULTILINE)  # in a SavedModel's function
_LONGEST_PAUSE_SECONDS = 0.05
_LONGEST_CYCLE = 50
_REQUEST_CANCELLED = -32800


@dataclass(frozen=True)
class Place:
    offset: int
    line: int
    column: int


def input_places(text: str, count: int, *, in_functions: bool = False) -> list[Place]:
    """Returns up to `count` positions where the name in a data input starts, shuffled."""
    pattern = _BODY_INPUT if in_functions else _GRAPH_INPUT
    places: list[Place] = []
    line = counted_to = 0
    for index in range(count):
        if match := pattern.search(text, max(counted_to, index * len(text) // count)):
            line += text.count("\n", counted_to, match.end())
            counted_to = match.end()
            places.append(Place(match.end(), line, len(match[0])))
    if not places:
        raise BenchmarkError("the graph has no input to edit; raise --scale")
    random.Random(1).shuffle(places)
    return places


def break_and_fix(
    server: Server, places: list[Place], edits: range, pause: bool, is_crowded: bool = False
) -> list[float]:
    """Alternately inserts a new typo into an input and removes it. Returns each edit's time.

    With `pause`, random delays make the edits interrupt the server's passes at varying stages.
    A text that `is_crowded` has more findings than an editor gets, so the new one may be omitted.
    """
    pauses = random.Random(1)
    seconds = []
    for edit in edits:
        place = places[edit // 2 % len(places)]
        typo = f"q{edit // 2}"
        if edit % 2 == 0:
            columns, text = (place.column, place.column), typo
        else:
            columns, text = (place.column, place.column + len(typo)), ""
        shown = None if is_crowded else bool(text)
        seconds.append(server.edit(place.line, columns, text, "unknown-input", shown))
        if pause:
            time.sleep(pauses.uniform(0, _LONGEST_PAUSE_SECONDS))
    return seconds


def _node_around(text: str, offset: int) -> tuple[int, int]:
    return text.rfind("node {\n", 0, offset), text.index("\n}\n", offset) + 1


def close_cycle(server: Server, text: str, place: Place) -> float:
    """Times adding a control edge from the node at `place` to its ancestor, then undoes it."""
    start, end = _node_around(text, place.offset)
    name = text[start:end].split('"')[1]
    for _ in range(_LONGEST_CYCLE):
        source = _GRAPH_INPUT.search(text, start, end)
        if source is None:
            break
        producer = text[source.end() : text.index('"', source.end())]
        start, end = _node_around(text, text.rindex(f'  name: "{producer}"\n', 0, start))
    line, added = text.count("\n", 0, end), f'  input: "^{name}" '
    server.wait_until_idle()
    seconds = server.edit(line, (0, 0), added, "cycle", shown=True)
    server.edit(line, (0, len(added)), "", "cycle", shown=False)
    return seconds


def ask_at(server: Server, method: str, places: list[Place]) -> list[float]:
    seconds = []
    for index, place in enumerate(places):
        # The column varies, because the cost of completion depends on the length of the prefix.
        position = {"line": place.line, "character": place.column + index % 13}
        params = {"textDocument": {"uri": URI}, "position": position}
        taken, result = server.request(f"textDocument/{method}", params)
        if not result or (method == "completion" and not result["items"]):
            raise BenchmarkError(f"{method} had no answer on line {place.line + 1}")
        seconds.append(taken)
    return seconds


def long_requests(place: Place, other_file: Path) -> dict[str, tuple[str, dict[str, Any]]]:
    """The method and params of each request whose time grows with the file."""
    whole: dict[str, Any] = {"textDocument": {"uri": URI}}
    position = {"line": place.line, "character": place.column}

    def edit(name: str, **more: object) -> tuple[str, dict[str, Any]]:
        arguments = [{**whole, **more}]
        return "workspace/executeCommand", {
            "command": f"graphdef.edit.{name}",
            "arguments": arguments,
        }

    return {
        "rename": ("textDocument/rename", {**whole, "position": position, "newName": "renamed"}),
        "outline": ("textDocument/documentSymbol", whole),
        "formatting": ("textDocument/formatting", whole),
        "semantic tokens": ("textDocument/semanticTokens/full", whole),
        "sort": edit("sort"),
        "strip": edit("strip", what=["devices"]),
        "picture": ("graphdef/explorer", whole),
        "diff": ("graphdef/diff", {**whole, "oldUri": other_file.resolve().as_uri()}),
    }


def hover_and_cancel(
    server: Server, request: tuple[str, dict[str, Any]], place: Place
) -> tuple[float, float]:
    """Times a hover sent just after `request`, and then the answer to cancelling `request`."""
    server.wait_until_idle()
    started = server.start(*request)
    hover = ask_at(server, "hover", [place])[0]
    seconds, reply = server.cancel(started)
    if reply.get("error", {}).get("code") != _REQUEST_CANCELLED:
        raise BenchmarkError(f"{request[0]} ended before it could be cancelled; raise --scale")
    return hover, seconds
