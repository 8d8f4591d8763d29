"""Checks every #include against the order of layers in docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = re.compile(r'#\s*include "((?:core|protocol|server|tests)/[^"]+)"')


def read_layers() -> list[str]:
    """Returns the folders of core in the order of the table, lowest layer first."""
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    table = page[page.index("| Folder | Job |") :].split("\n\n")[0]
    first_cells = (row.split("|")[1] for row in table.splitlines())
    return [f"core/{name}" for cell in first_cells for name in re.findall(r"`(\w+)`", cell)]


def layer_of(path: str) -> str:
    return "/".join(path.split("/")[: 2 if path.startswith("core/") else 1])


def find_violations(layers: list[str]) -> Iterator[str]:
    allowed = {layer: layers[: index + 1] for index, layer in enumerate(layers)}
    allowed["protocol"] = ["protocol"]
    allowed["server"] = [*layers, "protocol", "server"]
    for top in ("core", "protocol", "server"):
        for file in sorted([*(ROOT / top).rglob("*.h"), *(ROOT / top).rglob("*.cc")]):
            path = file.relative_to(ROOT).as_posix()
            layer = layer_of(path)
            if layer not in allowed:
                yield f"{path}: {layer} is missing from the table in docs/architecture.md"
                continue
            for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
                match = INCLUDE.match(line)
                if match and layer_of(match[1]) not in allowed[layer]:
                    yield f"{path}:{number}: {layer} may not use {layer_of(match[1])}"


def main() -> int:
    violations = list(find_violations(read_layers()))
    for violation in violations:
        print(violation, file=sys.stderr)
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
