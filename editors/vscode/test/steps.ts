// The steps of the VS Code test, which run in order. Each step leaves the file saved.
import assert from "node:assert/strict";
import * as fs from "node:fs";

import { BINARY_STEPS } from "./binary_steps";
import { ONE_TRY, retry, type Steps } from "./workbench";

export const STEPS: Steps = {
  async "a squiggle marks the misspelt input"(code) {
    await code.goTo("conv/Rleu");
    await code.page.locator(".squiggly-error").waitFor({ state: "attached" });
  },

  async "the grammar tells a field from its value"(code) {
    const colourOf = (text: string) =>
      code
        .shown(".view-line > span > span", new RegExp(`^${text}$`))
        .getAttribute("class", ONE_TRY);
    await retry(async () => {
      assert.notEqual(await colourOf("input"), await colourOf("attr"));
    });
  },

  async "hover describes an input's node"(code, { screenshot }) {
    await retry(async () => {
      await code.goTo('input: "conv/BiasAdd');
      await code.run("Show or Focus Hover");
      await code.shown(".monaco-hover", /14,\s*14,\s*8/).waitFor(ONE_TRY);
    });
    await screenshot("hover");
  },

  async "definition leads to the node"(code) {
    await retry(async () => {
      await code.goTo('input: "conv/kernel');
      await code.page.keyboard.press("F12");
      await code.cursorOnLineOf('name: "conv/kernel"').waitFor(ONE_TRY);
    });
  },

  async "the preview draws the node under the cursor, with shapes and errors"(
    code,
    { screenshot },
  ) {
    await code.run("View: Toggle Primary Side Bar Visibility");
    await code.run("GraphDef: Show the Graph Beside the Text");
    await code.box("conv/kernel").waitFor();
    await code.goTo('name: "conv/BiasAdd');
    await code.preview.locator(".node.focus", { hasText: "conv/BiasAdd" }).waitFor();
    await code.preview.locator(".node.error", { hasText: "unknown-input" }).waitFor();
    await code.preview.getByText("float[?,14,14,8]").first().waitFor();
    await screenshot("preview");
  },

  async "a click in the preview jumps to the text"(code, { screenshot }) {
    await code.box("residual").click();
    await code.cursorOnLineOf('name: "residual"').waitFor();
    await code.preview.locator(".node.undefined", { hasText: "conv/Rleu" }).waitFor();
    await screenshot("fault");
  },

  async "a quick fix corrects the input, and the preview follows"(code, { screenshot }) {
    const fix = code.shown(".action-widget .monaco-list-row", "conv/Relu");
    await retry(async () => {
      await code.goTo("conv/Rleu");
      await code.page.keyboard.press("Control+.");
      await fix.waitFor(ONE_TRY);
    });
    await screenshot("quick-fix");
    await code.page.keyboard.press("Enter");
    await code.saveAndCheck((text) => {
      assert.match(text, /input: "conv\/Relu"/);
    });
    await code.page.locator(".squiggly-error").waitFor({ state: "detached" });
    await code.preview.locator(".node.undefined").waitFor({ state: "detached" });
  },

  async "the whole graph opens and closes a name scope"(code, { screenshot }) {
    await code.preview.getByRole("button", { name: "Whole graph" }).click();
    await code.box("conv/").click();
    await code.box("kernel").waitFor();
    await screenshot("name-scope");
    await code.preview.getByRole("button", { name: "Back" }).click();
    await code.box("conv/").waitFor();
  },

  async "completion finishes an op's name"(code) {
    await code.goTo('op: "Softmax"');
    for (const key of ["Backspace", "Backspace", "Backspace"]) await code.page.keyboard.press(key);
    const suggestion = code.shown(".suggest-widget .monaco-list-row", /^Softplus(?!Grad)/);
    await retry(async () => {
      await code.page.keyboard.press("Escape");
      await code.page.keyboard.press("Control+Space");
      await suggestion.click(ONE_TRY);
    });
    await code.saveAndCheck((text) => {
      assert.match(text, /op: "Softplus"\n/);
    });
  },

  async "rename reaches every use"(code) {
    const input = code.page.locator(".rename-box input");
    await retry(async () => {
      await code.goTo('name: "conv/BiasAdd');
      await code.page.keyboard.press("F2");
      await input.fill("conv/sum", ONE_TRY);
    });
    await input.press("Enter");
    await code.saveAndCheck((text) => {
      assert.equal(text.match(/"conv\/sum"/g)?.length, 3);
      assert.match(text, /op: "BiasAdd"/);
    });
  },

  async "a query lists its matches and jumps to one"(code) {
    await code.run("GraphDef: Find Nodes by Pattern");
    await code.answer("Find Nodes by Pattern", "Relu(BiasAdd(Conv2D, _))");
    await code.shown(".quick-input-list .monaco-list-row", "conv/Relu").click();
    await code.cursorOnLineOf('name: "conv/Relu"').waitFor();
  },

  async "an error log in the clipboard leads to its node"(code) {
    const log = "InvalidArgumentError: Incompatible shapes\n\t [[{{node residual}}]]";
    await code.page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(log)})`);
    await code.run("GraphDef: Locate the Nodes");
    await code.shown(".quick-input-list .monaco-list-row", "residual").click();
    await code.cursorOnLineOf('name: "residual"').waitFor();
  },

  async "a refusal is shown, and a link in it stays text"(code) {
    const name = "[x](command:noop)";
    await retry(async () => {
      await code.run("GraphDef: Rename a Name Scope");
      await code.answer("The name scope", name);
      await code.answer("Its new name", "other");
      // If VS Code rendered the name as a link, the notification would show only "x".
      await code.shown(".notification-list-item", /\[x\].?\(command:noop\)/).waitFor(ONE_TRY);
    });
    await code.run("Notifications: Clear All Notifications");
  },

  async "a function's body goes to a tab of its own and back"(code) {
    await code.goTo('name: "squash');
    await code.run("GraphDef: Open a Function's Body as a Graph");
    await code.answer("The name of the function", "squash");
    await code.answer("Values for its attrs", "");
    await code.shown(".tab.active", "Untitled-1").waitFor();
    await code.retype("Tanh", "Sigmoid");
    await code.run("GraphDef: Write This Graph Back");
    await code.shown(".tab.active", /^model\.pbtxt/).waitFor();
    await code.saveAndCheck((text) => {
      assert.match(text, /op: "Sigmoid"/);
    });
    // An unsaved tab would make "Close All Editors" ask a question in later steps.
    await code.shown(".tab", /^node.*Untitled-1/).click();
    await code.run("View: Revert and Close Editor");
    await code.shown(".tab.active", /^model\.pbtxt/).waitFor();
  },

  async "a refactor asks for its arguments and edits the text"(code) {
    await code.run("GraphDef: Rename a Name Scope");
    await code.answer("The name scope", "conv");
    await code.answer("Its new name", "stem");
    await code.saveAndCheck((text) => {
      assert.match(text, /input: "stem\/kernel"/);
      assert.doesNotMatch(text, /name: "conv\//);
    });
  },

  async "the list of all refactors runs one that has no command of its own"(code, { screenshot }) {
    await code.goTo('name: "residual');
    await code.run("GraphDef: Refactor the Graph");
    await code.shown(".quick-input-list .monaco-list-row", "fix-ref-ops").waitFor();
    await screenshot("refactors");
    await code.shown(".quick-input-list .monaco-list-row", "Rename a node").click();
    await code.shown(".quick-input-widget", "The current name").waitFor();
    await code.page.keyboard.press("Enter"); // accepts the name under the cursor
    await code.answer("The new name", "skip");
    await code.saveAndCheck((text) => {
      assert.equal(text.match(/"skip"/g)?.length, 2);
    });
  },

  async "markup in a name stays text in the preview"(code) {
    await code.goTo('name: "scores"');
    await code.page.keyboard.insertText("<i>&amp;");
    await code.box("scores<i>&amp;").waitFor();
    await code.saveAndCheck((text) => {
      assert.match(text, /scores<i>/);
    });
  },

  async "a changed setting reaches the server"(code, { machineSettings }) {
    await code.page.locator(".squiggly-error").waitFor({ state: "attached" });
    const settings = { "graphdef.severity": { "invalid-name": "warning" } };
    await retry(async () => {
      fs.writeFileSync(machineSettings, JSON.stringify(settings));
      await code.page.locator(".squiggly-warning").waitFor({ ...ONE_TRY, state: "attached" });
    });
  },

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

  async "a .txtpb file that no extension claims is checked"(code) {
    await code.open("standard.txtpb", "NoSuchOp");
    await code.shown('[id="status.editor.mode"]', "Protobuf Text").waitFor();
    await code.page.locator(".squiggly-error").waitFor({ state: "attached" });
  },

  async "strip asks before it removes a possible output"(code, { screenshot }) {
    await code.open("training.pbtxt", "node");
    await code.run("GraphDef: Strip");
    await code.shown(".quick-input-list .monaco-list-row", "unused-nodes").click();
    await code.page.keyboard.press("Enter");
    await code.answer("The outputs", "");
    await code.shown(".monaco-dialog-box", '"probabilities"').waitFor();
    await screenshot("confirmation");
    await code.shown(".monaco-dialog-box .monaco-button", "Apply").click();
    await code.beside("training.pbtxt").saveAndCheck((text) => {
      assert.doesNotMatch(text, /"probabilities"/);
    });
  },

  async "the status bar changes the target, and a quick fix rewrites the graph for it"(
    code,
    { screenshot },
  ) {
    const status = (text: string) => code.shown('[id="graphdef-ls.graphdef-ls.target"]', text);
    const pick = async (shown: string, choice: string) => {
      await status(shown).click();
      await code.answer("Select the Target", choice);
    };
    await code.open("exported.pbtxt", "BatchMatMulV3");
    await pick("TensorFlow 2.19", "TensorFlow 2.4");
    await pick("TensorFlow 2.4", "CPU only");
    await status("TensorFlow 2.4, CPU").waitFor();
    await code.page.locator(".squiggly-error").first().waitFor({ state: "attached" });

    const op = code.shown(".view-line > span > span", "BatchMatMulV3");
    await retry(async () => {
      await op.click(ONE_TRY);
      await code.run("Show or Focus Hover");
      await code.shown(".monaco-hover", /Missing from:\s*TensorFlow 2\.4/).waitFor(ONE_TRY);
    });
    await screenshot("target");
    const fix = code.shown(".action-widget .monaco-list-row", "Rewrite the whole graph");
    await retry(async () => {
      await code.page.keyboard.press("Escape");
      await op.click(ONE_TRY);
      await code.page.keyboard.press("Control+.");
      await fix.waitFor(ONE_TRY);
    });
    await screenshot("retarget");
    await code.page.keyboard.press("ArrowDown");
    await code.shown(".action-widget .monaco-list-row.focused", "the whole graph").waitFor();
    await code.page.keyboard.press("Enter");
    await code.beside("exported.pbtxt").saveAndCheck((text) => {
      assert.match(text, /op: "BatchMatMulV2"/);
      assert.doesNotMatch(text, /BatchMatMulV3|grad_a/);
    });

    await code.run("Notifications: Clear All Notifications");
    await pick("CPU", "Default device");
    await status("CPU").waitFor({ state: "hidden" });
    await pick("TensorFlow 2.4", "Default release");
    await status("TensorFlow 2.19").waitFor();
  },

  ...BINARY_STEPS,

  async "a missing server gets a message"(code, { machineSettings }) {
    await retry(async () => {
      const missing = `/missing/${Date.now()}/graphdef-ls`; // differs on each try
      fs.writeFileSync(machineSettings, JSON.stringify({ "graphdef.server.path": missing }));
      await code.shown(".notification-list-item", "graphdef.server.path").waitFor(ONE_TRY);
    });
  },
};
