// The steps on the target in the status bar.
import assert from "node:assert/strict";

import { ONE_TRY, retry, type Steps } from "./workbench";

export const STEPS: Steps = {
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

    await code.page.keyboard.press("Control+z");
    await code.beside("exported.pbtxt").saveAndCheck((text) => {
      assert.match(text, /BatchMatMulV3/);
    });
    await code.run("GraphDef: Rewrite the Graph for the Target");
    await code.beside("exported.pbtxt").saveAndCheck((text) => {
      assert.doesNotMatch(text, /BatchMatMulV3/);
    });

    await code.run("GraphDef: Select the Target");
    await code.answer("Select the Target", "Default device");
    await status("CPU").waitFor({ state: "hidden" });
    await code.run("Notifications: Clear All Notifications");
    await pick("TensorFlow 2.4", "Default release");
    await status("TensorFlow 2.19").waitFor();
  },
};
