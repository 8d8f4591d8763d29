"""Finds the real editors that tests drive.

A suitable one on PATH wins. Otherwise micromamba, where it exists, installs one from conda-forge
into the user's cache. Failing that the test is skipped, or fails if GRAPHDEF_REQUIRE_EDITORS=1.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

SKIPPED = 77  # the exit status that CTest takes for a skip


def skip(reason):
    """Ends the test program, which cannot run here."""
    if os.environ.get("GRAPHDEF_REQUIRE_EDITORS") == "1":
        sys.exit(f"FAILED, since GRAPHDEF_REQUIRE_EDITORS is set: {reason}")
    print(f"\n{'*' * 72}\nSKIPPED: {reason}\n{'*' * 72}\n", file=sys.stderr)
    sys.exit(SKIPPED)


def require(program, package=None, minimum=()):
    """Returns the path of `program`, at least version `minimum`, or ends the test program.

    `package` is its name on conda-forge, if that differs.
    """
    package = package or program
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = cache / "graphdef-ls" / "editors" / package
    installed = prefix / "bin" / program
    for candidate in (shutil.which(program), installed):
        if candidate and _is_suitable(Path(candidate), minimum):
            return Path(candidate)

    version = ".".join(map(str, minimum))
    wanted = f"{package}>={version}" if minimum else package
    if not shutil.which("micromamba"):
        skip(f"{wanted} is not on PATH, and there is no micromamba to install it")
    print(f"Installing {wanted} into {prefix}", file=sys.stderr)
    command = ["micromamba", "create", "-qy", "-p", prefix, "--override-channels"]
    subprocess.run([*command, "-c", "conda-forge", wanted], check=False)
    if not _is_suitable(installed, minimum):
        skip(f"micromamba could not install {wanted}")
    return installed


def environment_for(program):
    """The environment with the program's folder first on PATH, where its launcher looks."""
    return {**os.environ, "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}


def _is_suitable(program, minimum):
    if not program.exists():
        return False
    if not minimum:
        return True
    output = subprocess.run(
        [program, "--version"],
        env=environment_for(program),
        capture_output=True,
        text=True,
        check=False,
    ).stdout
    found = re.search(r"(\d+)\.(\d+)", output)
    return found is not None and tuple(map(int, found.groups())) >= minimum
