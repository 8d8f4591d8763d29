// The steps on the preview.
import assert from "node:assert/strict";

import { ONE_TRY, retry, type Steps } from "./workbench";

export const STEPS: Steps = {
  async "the preview follows the cursor, clicks and edits"(code, { screenshot }) {
    await code.openModel({ misspelt: true });
    await code.run("View: Toggle Primary Side Bar Visibility");
    await code.run("GraphDef: Show the Graph Beside the Text");
    await code.box("conv/kernel").waitFor();
    await code.goTo('name: "conv/BiasAdd');
    await code.preview.locator(".node.focus", { hasText: "conv/BiasAdd" }).waitFor();
    await code.preview.locator(".node.error", { hasText: "unknown-input" }).waitFor();
    await code.preview.getByText("float[?,14,14,8]").first().waitFor();
    await screenshot("preview");

    await code.box("residual").click();
    await code.cursorOnLineOf('name: "residual"').waitFor();
    await code.preview.locator(".node.undefined", { hasText: "conv/Rleu" }).waitFor();
    await screenshot("fault");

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

    await code.preview.getByRole("button", { name: "Whole graph" }).click();
    await code.box("conv/").click();
    await code.box("kernel").waitFor();
    await screenshot("name-scope");
    await code.preview.getByRole("button", { name: "Back" }).click();
    await code.box("conv/").waitFor();

    await code.goTo('name: "scores"');
    await code.page.keyboard.insertText("<i>&amp;");
    await code.box("scores<i>&amp;").waitFor();
    await code.saveAndCheck((text) => {
      assert.match(text, /scores<i>/);
    });
  },
};
