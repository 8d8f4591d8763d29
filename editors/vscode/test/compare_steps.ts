// The steps on comparing two models.
import * as fs from "node:fs";

import { type Steps } from "./workbench";

export const STEPS: Steps = {
  async "a comparison lists the changes, colours them and jumps to both models"(
    code,
    { screenshot },
  ) {
    await code.openModel();
    const text = fs.readFileSync(code.pathOf("model.pbtxt"), "utf8");
    fs.writeFileSync(code.pathOf("older.pbtxt"), text.replace('op: "Relu"', 'op: "Tanh"'));
    await code.run("GraphDef: Compare with");
    await code.answer("Compare with the Old Model", "older.pbtxt");
    const change = code.shown(".customview-tree .monaco-list-row", "op Tanh -> Relu");
    await code.preview.locator('.box.changed[aria-label="conv"]').waitFor();
    await change.click();
    await code.cursorOnLineOf('name: "conv/Relu"').waitFor();
    await screenshot("compare");
    await change.hover();
    await change.getByRole("button", { name: "Show in the Old Model" }).click();
    await code.shown(".tab.active", "older.pbtxt").waitFor();
    await code.shown(".tab", /^model\.pbtxt/).waitFor();
    fs.writeFileSync(code.pathOf("older.pbtxt"), text.replace('op: "Relu"', 'op: "Selu"'));
    await code.shown(".view-line", "Selu").waitFor();
    await code.run("GraphDef: Compare Again");
    const later = code.shown(".customview-tree .monaco-list-row", "op Selu -> Relu");
    await later.waitFor();
    const coloured = code.preview.locator(".box.changed").first();
    await coloured.waitFor();
    await code.run("GraphDef: Close the Comparison");
    await later.waitFor({ state: "hidden" });
    await coloured.waitFor({ state: "detached" });
    await code.box("conv").waitFor();
  },

  async "git is not run in an untrusted folder"(code) {
    await code.openModel();
    await code.run("GraphDef: Compare with");
    await code.answer("Compare with the Old Model", "HEAD");
    await code.shown(".notification-list-item", "Trust this workspace").waitFor();
  },
};
