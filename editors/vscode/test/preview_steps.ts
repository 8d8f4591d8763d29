// The steps on the preview.
import assert from "node:assert/strict";

import { ONE_TRY, retry, type Steps, type Workbench } from "./workbench";

const press = (code: Workbench, name: string) =>
  code.preview.getByRole("button", { name, exact: true }).click();

/** The status bar shows no position while the preview has the focus. */
const activeLineOf = (code: Workbench, text: string) =>
  code.shown(".active-line-number", new RegExp(`^${code.placeOf(text).line}$`));

export const STEPS: Steps = {
  async "the preview follows the cursor, clicks and edits"(code, { screenshot }) {
    await code.openModel({ misspelt: true });
    await code.run("View: Toggle Primary Side Bar Visibility");
    await code.run("GraphDef: Show the Graph Beside the Text");
    await code.box("conv").getByText("3×3×1×8").waitFor();
    await code.goTo('name: "conv/BiasAdd');
    await code.preview.locator('.box.closed.cursor[aria-label="conv"]').waitFor();
    await code.preview.locator(".box.error", { hasText: "unknown-input" }).waitFor();
    await code.preview.getByText("?×14×14×8").first().waitFor();

    await code.box("residual").click();
    await activeLineOf(code, 'name: "residual"').waitFor();
    await code.preview.locator("aside", { hasText: "did you mean" }).waitFor();
    await code.preview.locator(".box.undefined.upstream", { hasText: "conv/Rleu" }).waitFor();
    await screenshot("preview-fault");
    await press(code, "Close the panel");

    await code.box("conv").locator(".opener").click();
    await code.box("BiasAdd").waitFor();
    await press(code, "Back");
    await code.box("BiasAdd").waitFor({ state: "detached" });
    await press(code, "Forward");
    await code.box("BiasAdd").waitFor();
    await press(code, "Zoom in");
    const before = await code.box("BiasAdd").boundingBox();

    const fix = code.shown(".action-widget .monaco-list-row", "conv/Relu");
    await retry(async () => {
      await code.goTo("conv/Rleu");
      await code.page.keyboard.press("Control+.");
      await fix.waitFor(ONE_TRY);
    });
    await code.page.keyboard.press("Enter");
    await code.preview.locator(".box.undefined").waitFor({ state: "detached" });
    const after = await code.box("BiasAdd").boundingBox();
    assert.ok(
      before && after && Math.abs(before.width - after.width) < 4,
      "the edit changed the zoom",
    );

    await code.goTo('name: "scores"');
    await press(code, "Around the cursor");
    await code.box("image").waitFor({ state: "detached" });
    await code.goTo('name: "scores"');
    await code.page.keyboard.insertText("<i>&amp;");
    await code.box("scores<i>&amp;").getByText("scores<i>&amp;").last().waitFor();
  },

  async "the preview finds a node, and keeps its place when the window reloads"(
    code,
    { screenshot },
  ) {
    await code.openModel();
    await code.run("GraphDef: Show the Graph Beside the Text");
    await code.box("conv").waitFor();
    await code.preview.getByLabel("Find a node").fill("biasadd");
    await code.preview.getByLabel("Find a node").press("Enter");
    await activeLineOf(code, 'name: "conv/BiasAdd"').waitFor();
    await code.preview.locator('.box.selected[aria-label="BiasAdd"]').waitFor();

    // In a browser, VS Code stores the state of its tabs every five seconds.
    await code.page.waitForTimeout(7000);
    const reloaded = code.page.waitForEvent("load");
    await code.run("Developer: Reload Window");
    await reloaded;
    await code.box("BiasAdd").waitFor();
    await screenshot("preview-reloaded");
  },
};
