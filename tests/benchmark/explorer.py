"""Times how long a model takes to appear in the explorer."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from .commands import BenchmarkError, Command, median_costs
from .table import Row, duration

_CHROMIUM = (
    "chromium",
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1200,900",
)


def first_picture(binary: Path, model: Path, allowed: float, runs: int) -> Row:
    """Adds the time of `view` to what Chromium takes over a blank page to paint its result."""
    if not shutil.which("chromium"):
        raise BenchmarkError("the explorer's rows need chromium on PATH")
    with tempfile.TemporaryDirectory() as name:
        page, blank = Path(name, "model.html"), Path(name, "blank.html")
        blank.write_text("<!DOCTYPE html>")
        browser = (*_CHROMIUM, f"--user-data-dir={name}/profile")
        view = Command((str(binary), "view", "--no-config", str(model), "-o", str(page)))
        paint, start = (
            Command((*browser, f"--screenshot={name}/page.png", path.as_uri()))
            for path in (page, blank)
        )
        writing, painting, starting = median_costs([view, paint, start], runs)
        dump = subprocess.run(
            [*browser, "--dump-dom", page.as_uri()], capture_output=True, check=True
        )
    boxes = dump.stdout.count(b'<g class="box ')
    if boxes == 0:
        raise BenchmarkError(f"the explorer drew nothing for {model}")
    seconds = writing.seconds + max(0, painting.seconds - starting.seconds)
    work = f"`view` to the first picture ({boxes} boxes), {model.stem}"
    return Row(work, duration(seconds), duration(allowed), seconds / allowed, 1)
