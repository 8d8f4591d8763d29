// The steps on the commands that find nodes.

import { type Steps } from "./workbench";

export const STEPS: Steps = {
  async "a query lists its matches and jumps to one"(code) {
    await code.openModel();
    await code.run("GraphDef: Find Nodes by Pattern");
    await code.answer("Find Nodes by Pattern", "Relu(BiasAdd(Conv2D, _))");
    await code.shown(".quick-input-list .monaco-list-row", "conv/Relu").click();
    await code.cursorOnLineOf('name: "conv/Relu"').waitFor();
  },

  async "an error log in the clipboard leads to its node"(code) {
    await code.openModel();
    const log = "InvalidArgumentError: Incompatible shapes\n\t [[{{node residual}}]]";
    await code.page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(log)})`);
    await code.run("GraphDef: Locate the Nodes");
    await code.shown(".quick-input-list .monaco-list-row", "residual").click();
    await code.cursorOnLineOf('name: "residual"').waitFor();
  },
};
