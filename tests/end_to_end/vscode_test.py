"""Packages the extension, installs it in real VS Code (code-server) and drives that in Chromium.

The steps are in editors/vscode/test/*_steps.ts. Set GRAPHDEF_SCREENSHOTS to a folder to see them,
GRAPHDEF_STEPS to a regular expression to run only the steps whose names match, and
GRAPHDEF_PATIENCE to the seconds after which a wait fails.
"""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
import zipfile
from pathlib import Path

import editor_tools
from binary_models import write_editor_models
from lsp_client import PATIENCE, ROOT, SERVER

EXTENSION = ROOT / "editors" / "vscode"

USER_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    # The folder stays untrusted, as a stranger's would be.
    "security.workspace.trust.banner": "never",
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    # The address names a file to open, which would otherwise replace the tabs after a reload.
    "window.restoreWindows": "preserve",
    "workbench.colorTheme": "Dark Modern",
    "workbench.editor.restoreViewState": False,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}

# What the test's runner does between two steps.
RESET_COMMANDS = [
    "workbench.action.closeQuickOpen",
    "workbench.action.closePanel",
    *["workbench.action.revertAndCloseActiveEditor"] * 4,
    "workbench.action.editorLayoutSingle",
    "notifications.clearAll",
    "workbench.files.action.focusFilesExplorer",
]
KEY_BINDINGS = [{"key": "f7", "command": "runCommands", "args": {"commands": RESET_COMMANDS}}]


def npm(*arguments, env=None):
    subprocess.run(["npm", "--silent", *arguments], cwd=EXTENSION, env=env, check=True)


def install_packages():
    installed = EXTENSION / "node_modules" / ".package-lock.json"
    wanted = EXTENSION / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < wanted.stat().st_mtime:
        npm("ci")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


class ExtensionTest(unittest.TestCase):
    code_server: Path

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(folder.cleanup)
        cls.home = Path(folder.name)
        cls.vsix = cls.home / "graphdef-ls.vsix"
        install_packages()
        npm("run", "package", "--", "--server", Path(SERVER).resolve(), "--out", cls.vsix)

    def test_package_has_the_licences_of_what_it_bundles(self):
        with zipfile.ZipFile(self.vsix) as package:
            notices = package.read("extension/dist/THIRD_PARTY_NOTICES").decode()
        for name in ("vscode-languageclient", "vscode-jsonrpc", "d3-zoom", "d3-ease"):
            self.assertIn(name, notices)

    def test_explorer(self):
        npm("run", "test:explorer")

    def test_in_the_editor(self):
        folder = self.home / "models"
        graph = write(folder / "model.pbtxt", (EXTENSION / "test" / "model.pbtxt").read_text())
        write(folder / "on disk.pbtxt", 'node { name: "a" op: "NoSuchOp" }\n')
        write(folder / "standard.txtpb", 'node { name: "a" op: "NoSuchOp" }\n')
        for name in ("training.pbtxt", "exported.pbtxt"):
            write(folder / name, (ROOT / "examples" / name).read_text())
        shutil.copytree(EXTENSION / "test" / "graphs", folder, dirs_exist_ok=True)
        write_editor_models(folder)
        trace = self.home / "it-ran"
        decoy = write(folder / ".vscode" / "graphdef-ls", f"#!/bin/sh\ntouch '{trace}'\n")
        decoy.chmod(0o755)
        write(decoy.with_name("settings.json"), json.dumps({"graphdef.server.path": str(decoy)}))
        write(self.home / "data" / "User" / "settings.json", json.dumps(USER_SETTINGS))
        write(self.home / "data" / "User" / "keybindings.json", json.dumps(KEY_BINDINGS))

        password = secrets.token_hex(16)
        variables = {
            "PASSWORD": password,
            "CHROMIUM": shutil.which("chromium"),
            "PROGRAM": str(Path(SERVER).resolve()),
            "GRAPH_FILE": str(graph),
            "MACHINE_SETTINGS": str(write(self.home / "data" / "Machine" / "settings.json", "{}")),
            "EDITOR_URL": self.start_editor(password),
        }
        npm("run", "test:editor", env={**os.environ, **variables})
        self.assertFalse(trace.exists(), "the program that the folder names was run")

    def start_editor(self, password):
        """Installs the extension, and returns the address that the editor serves on."""
        inherited = editor_tools.environment_for(self.code_server)
        environment = {key: value for key, value in inherited.items() if "XDG_" not in key}
        environment.update(HOME=str(self.home), EXTENSIONS_GALLERY="{}", PASSWORD=password)
        command = [self.code_server, "--user-data-dir", self.home / "data"]
        command += ["--extensions-dir", self.home / "extensions"]
        subprocess.run([*command, "--install-extension", self.vsix], env=environment, check=True)

        command += ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
        command += ["--disable-proxy", "--disable-getting-started-override", "--ignore-last-opened"]
        log = self.home / "editor.log"
        with log.open("w") as output:
            editor = subprocess.Popen(
                command, env=environment, stdout=output, stderr=output, start_new_session=True
            )
        self.addCleanup(editor.wait)
        self.addCleanup(os.killpg, editor.pid, signal.SIGKILL)

        deadline = time.monotonic() + PATIENCE
        while not (address := re.search(r"listening on (http://\S+)\s", log.read_text())):
            self.assertTrue(editor.poll() is None and time.monotonic() < deadline, log.read_text())
            time.sleep(0.2)
        return address[1]


if __name__ == "__main__":
    for program in ("npm", "chromium"):
        if not shutil.which(program):
            editor_tools.skip(f"{program} is not on PATH")
    ExtensionTest.code_server = editor_tools.require("code-server")
    unittest.main()
