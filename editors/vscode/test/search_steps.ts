// The steps on the commands that find nodes.

import { type Steps } from "./workbench";

export const STEPS: Steps = {
  async "a query asks again after a mistake, and finds a pattern or a name"(code) {
    await code.openModel();
    await code.run("GraphDef: Find Nodes by Name or Pattern");
    await code.answer("Find Nodes", "Relu(BiasAdd(");
    await code.answer("expected", "Relu(BiasAdd(Conv2D, _))");
    await code.shown(".quick-input-list .monaco-list-row", "conv/Relu").click();
    await code.cursorOnLineOf('name: "conv/Relu"').waitFor();

    await code.run("GraphDef: Find Nodes by Name or Pattern");
    await code.answer("Find Nodes", "conv/bias");
    await code.accept("1 found");
    await code.cursorOnLineOf('name: "conv/bias"').waitFor();
  },

  async "an error log in the clipboard leads to its node"(code) {
    await code.openModel();
    const log = "InvalidArgumentError: Incompatible shapes\n\t [[{{node residual}}]]";
    await code.page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(log)})`);
    await code.run("GraphDef: Locate the Nodes of the Error Log in the Clipboard");
    await code.shown(".quick-input-list .monaco-list-row", "residual").click();
    await code.cursorOnLineOf('name: "residual"').waitFor();
  },
};
