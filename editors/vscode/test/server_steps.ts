// The steps on the server's process, and on the linter that runs beside it.
import * as fs from "node:fs";

import { ONE_TRY, retry, type Steps } from "./workbench";

export const STEPS: Steps = {
  async "a file that is not open is linted into the Problems panel"(code) {
    await code.run("File: Focus on Files Explorer");
    const problem = code.shown(".markers-panel .monaco-list-row", "NoSuchOp");
    await retry(async () => {
      await code.chooseInContextMenu("on disk.pbtxt", "Lint the File on Disk");
      await problem.waitFor(ONE_TRY);
    });
    // An open panel would hide the lines that later steps click.
    await code.run("View: Toggle Panel Visibility");
    await problem.waitFor({ state: "hidden" });
  },

  async "a missing server gets a message"(code, { machineSettings }) {
    await code.openModel();
    await retry(async () => {
      const missing = `/missing/${Date.now()}/graphdef-ls`; // differs on each try
      fs.writeFileSync(machineSettings, JSON.stringify({ "graphdef.server.path": missing }));
      await code.shown(".notification-list-item", "graphdef.server.path").waitFor(ONE_TRY);
    });
  },
};
