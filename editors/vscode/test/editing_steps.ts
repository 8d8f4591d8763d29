// The steps on what any language server offers: diagnostics, hover, completion and the like.
import assert from "node:assert/strict";
import * as fs from "node:fs";

import { ONE_TRY, retry, type Steps } from "./workbench";

export const STEPS: Steps = {
  async "a squiggle marks the misspelt input"(code) {
    await code.openModel({ misspelt: true });
    await code.goTo("conv/Rleu");
    await code.page.locator(".squiggly-error").waitFor({ state: "attached" });
  },

  async "the grammar tells a field from its value"(code) {
    await code.openModel();
    const colourOf = (text: string) =>
      code
        .shown(".view-line > span > span", new RegExp(`^${text}$`))
        .getAttribute("class", ONE_TRY);
    await retry(async () => {
      assert.notEqual(await colourOf("input"), await colourOf("attr"));
    });
  },

  async "hover describes an input's node"(code, { screenshot }) {
    await code.openModel();
    await retry(async () => {
      await code.goTo('input: "conv/BiasAdd');
      await code.run("Show or Focus Hover");
      await code.shown(".monaco-hover", /14,\s*14,\s*8/).waitFor(ONE_TRY);
    });
    await screenshot("hover");
  },

  async "definition leads to the node"(code) {
    await code.openModel();
    await retry(async () => {
      await code.goTo('input: "conv/kernel');
      await code.page.keyboard.press("F12");
      await code.cursorOnLineOf('name: "conv/kernel"').waitFor(ONE_TRY);
    });
  },

  async "completion finishes an op's name"(code) {
    await code.openModel();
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
    await code.openModel();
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

  async "a changed setting reaches the server"(code, { machineSettings }) {
    await code.openModel({ misspelt: true });
    await code.goTo("conv/Rleu");
    await code.page.locator(".squiggly-error").waitFor({ state: "attached" });
    const settings = { "graphdef.severity": { "unknown-input": "warning" } };
    await retry(async () => {
      fs.writeFileSync(machineSettings, JSON.stringify(settings));
      await code.page.locator(".squiggly-warning").waitFor({ ...ONE_TRY, state: "attached" });
    });
  },

  async "a .txtpb file that no extension claims is checked"(code) {
    await code.open("standard.txtpb", "NoSuchOp");
    await code.shown('[id="status.editor.mode"]', "Protobuf Text").waitFor();
    await code.page.locator(".squiggly-error").waitFor({ state: "attached" });
  },
};
