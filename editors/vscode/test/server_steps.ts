// The steps on the server's process, and on the linter that runs beside it.
import assert from "node:assert/strict";
import * as fs from "node:fs";

import { ONE_TRY, retry, type Setting, type Steps, type Workbench } from "./workbench";

/** Makes the editor start the server through a script that records the process's id. */
async function recordServer(code: Workbench, { machineSettings, program }: Setting) {
  const script = code.pathOf(`.server-${Date.now()}`); // Only a new path restarts the server.
  const record = code.pathOf(".server.pid");
  fs.writeFileSync(script, `#!/bin/sh\necho $$ > '${record}'\nexec '${program}' "$@"\n`, {
    mode: 0o755,
  });
  const serverId = () => {
    const id = Number(fs.readFileSync(record, "utf8"));
    assert.ok(id > 0);
    return id;
  };
  await retry(() => {
    fs.writeFileSync(machineSettings, JSON.stringify({ "graphdef.server.path": script }));
    serverId();
  });
  return serverId;
}

export const STEPS: Steps = {
  async "server: a file on disk is linted into the Problems panel, but an open one not twice"(
    code,
  ) {
    await code.run("File: Focus on Files Explorer");
    const problem = code.shown(".markers-panel .monaco-list-row", "NoSuchOp");
    await retry(async () => {
      await code.chooseInContextMenu("on disk.pbtxt", "Lint the File on Disk");
      await problem.waitFor(ONE_TRY);
    });
    assert.match(await problem.innerText(), /the setting graphdef\.ops/);

    await code.shown(".explorer-item", "on disk.pbtxt").dblclick();
    await code.page.locator(".squiggly-error").waitFor({ state: "attached" });
    await code.shown(".explorer-item", "calls.pbtxt").dblclick();
    await retry(async () => {
      await code.chooseInContextMenu("on disk.pbtxt", "Lint the File on Disk");
      await code.note(/already checked/).waitFor(ONE_TRY);
    });
    assert.equal(
      await code.page.locator(".markers-panel .monaco-list-row", { hasText: "NoSuchOp" }).count(),
      1,
    );
  },

  async "server: long work can be cancelled, and after many crashes the server can be restarted"(
    code,
    setting,
  ) {
    await code.open("calls.pbtxt", "node");
    const serverId = await recordServer(code, setting);
    await code.run("GraphDef: Find Nodes by Name or Pattern");
    await code.answer("Find Nodes", "gain");
    await code.accept("1 found");

    // A paused server stands for work that takes long.
    process.kill(serverId(), "SIGSTOP");
    try {
      await code.run("GraphDef: Sort the Nodes");
      await code.note(/Sort the Nodes/).waitFor();
      await setting.screenshot("progress");
      await code.press("Cancel");
      // The extension takes events in order, so once it asks, it has sent the cancellation.
      await code.run("GraphDef: Find Nodes by Name or Pattern");
      await code.prompt("Find Nodes").waitFor();
    } finally {
      process.kill(serverId(), "SIGCONT");
    }
    await code.answer("Find Nodes", "result");
    await code.accept("1 found");
    await code.shown('[id="status.editor.selection"]', "Ln 2,").waitFor();
    assert.equal(await code.page.locator(".tab.dirty").count(), 0);

    await code.open("ref_ops.pbtxt", "node");
    const squiggle = code.page.locator(".squiggly-error").first();
    for (let crashes = 0; crashes < 5; crashes++) {
      await squiggle.waitFor({ state: "attached" });
      const id = serverId();
      process.kill(id, "SIGKILL");
      if (crashes === 4) break;
      await retry(() => {
        assert.notEqual(serverId(), id);
      });
      await code.run("GraphDef: Find Nodes by Name or Pattern");
      await code.answer("Find Nodes", "mean");
      await code.accept("1 found");
    }
    const status = code.shown(".statusbar-item", "not being checked");
    await status.waitFor();
    await setting.screenshot("given-up");
    await code.press("Restart");
    await status.waitFor({ state: "hidden" });
    await squiggle.waitFor({ state: "attached" });
  },

  async "server: a missing server gets a message"(code, { machineSettings }) {
    await code.openModel();
    await retry(async () => {
      const missing = `/missing/${Date.now()}/graphdef-ls`; // differs on each try
      fs.writeFileSync(machineSettings, JSON.stringify({ "graphdef.server.path": missing }));
      await code.shown(".notification-list-item", "graphdef.server.path").waitFor(ONE_TRY);
    });
  },
};
