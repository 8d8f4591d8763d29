// The steps on binary files. tests/end_to_end/binary_models.py writes the files.
import assert from "node:assert/strict";
import * as fs from "node:fs";

import { ONE_TRY, retry, type Steps, type Workbench } from "./workbench";

function bytesOf(code: Workbench, name: string): string {
  return fs.readFileSync(code.pathOf(name), "latin1");
}

/** Replaces frozen.pb in one step, as an exporter does. */
function exportModel(code: Workbench, bytes: string): void {
  fs.writeFileSync(code.pathOf(".next"), bytes, "latin1");
  fs.renameSync(code.pathOf(".next"), code.pathOf("frozen.pb"));
}

async function saveAndExpect(code: Workbench, name: string, bytes: string): Promise<void> {
  await code.beside(name).saveAndCheck(() => {
    assert.ok(bytesOf(code, name) === bytes, `${name} has other bytes`);
  });
  await code.page.locator(".tab.active.dirty").waitFor({ state: "detached" });
}

export const STEPS: Steps = {
  async "binary: a click opens the text, with hover and the preview"(code, { screenshot }) {
    await code.open("frozen.pb", "Placeholder");
    await code.shown('[id="status.editor.mode"]', "Protobuf Text").waitFor();
    await retry(async () => {
      assert.equal(await code.page.locator(".tab").count(), 1);
      await code.page.mouse.move(20, 500);
      await code.shown(".view-line > span > span", /^kernel$/).hover(ONE_TRY);
      await code.shown(".monaco-hover", /0\.5/).waitFor(ONE_TRY);
    });
    await screenshot("binary-hover");
    assert.equal(
      await code.page.locator(".notification-list-item", { hasText: /tab/i }).count(),
      0,
    );
    await code.shown(".view-line > span > span", /^kernel$/).click();
    await code.run("GraphDef: Show the Graph Beside the Text");
    await code.preview.getByText("300000", { exact: true }).first().waitFor();
    await screenshot("binary-preview");
  },

  async "binary: each save keeps the weights"(code) {
    const original = bytesOf(code, "frozen.pb");
    await code.open("frozen.pb", "Placeholder");
    await code.shown(".view-line > span > span", /^image$/).click();
    await code.run("GraphDef: Refactor the Graph");
    await code.shown(".quick-input-list .monaco-list-row", "Rename a node").click();
    await code.answer("The current name", "image");
    await code.answer("The new name", "photograph");
    await code.confirm();
    await code.beside("frozen.pb").saveAndCheck((text) => {
      assert.equal(text.match(/photograph/g)?.length, 2);
    });
    await code.page.keyboard.press("Control+z");
    await saveAndExpect(code, "frozen.pb", original);
  },

  async "binary: a saved file can be saved again after a restart of the server"(code) {
    const original = bytesOf(code, "frozen.pb");
    await code.open("frozen.pb", "Placeholder");
    await code.retype("image", "photo");
    await saveAndExpect(code, "frozen.pb", original.replace("image", "photo"));
    const handle = code.shown(".view-line", "folded_");
    const before = await handle.textContent();
    await code.run("GraphDef: Restart the Server");
    await retry(async () => {
      assert.notEqual(await handle.textContent(), before);
    });
    await code.retype("photo", "image");
    await saveAndExpect(code, "frozen.pb", original);
  },

  async "binary: a text with a syntax error is not saved"(code, { screenshot }) {
    const original = bytesOf(code, "frozen.pb");
    await code.open("frozen.pb", "Placeholder");
    await code.retype("name", "nmae");
    await code.page.locator(".squiggly-error").first().waitFor({ state: "attached" });
    await code.page.keyboard.press("Control+s");
    await code.shown(".notification-list-item", /not written: line 2/).waitFor();
    await screenshot("binary-refused");
    await code.shown(".tab.dirty", "frozen.pb").waitFor();
    assert.ok(bytesOf(code, "frozen.pb") === original);
    await code.retype("nmae", "name");
    await saveAndExpect(code, "frozen.pb", original);
  },

  async "binary: the view follows a new export"(code) {
    await code.open("frozen.pb", "Placeholder");
    const original = bytesOf(code, "frozen.pb");
    exportModel(code, bytesOf(code, "retrained.bin").replaceAll("image", "pixel"));
    await code.shown(".view-line", "pixel").waitFor();
    await code.retype("pixel", "other");
    await code.retype("other", "pixel");
    await saveAndExpect(code, "frozen.pb", bytesOf(code, "frozen.pb"));
    fs.writeFileSync(code.pathOf("frozen.pb"), original, "latin1");
    await code.shown(".view-line", "image").waitFor();
  },

  async "binary: a save over a new export asks first"(code, { screenshot }) {
    const [original, retrained] = [bytesOf(code, "frozen.pb"), bytesOf(code, "retrained.bin")];
    await code.open("frozen.pb", "Placeholder");
    await code.retype("image", "photo");
    exportModel(code, retrained);
    await code.page.keyboard.press("Control+s");
    await code.shown(".notification-list-item", "The content of the file is newer").waitFor();
    await screenshot("binary-conflict");
    assert.ok(bytesOf(code, "frozen.pb") === retrained);
    await code.shown(".notification-list-item .monaco-button", "Overwrite").click();
    await retry(() => {
      assert.ok(bytesOf(code, "frozen.pb") === original.replace("image", "photo"));
    });
  },

  async "binary: Save As writes another binary file"(code) {
    await code.open("frozen.pb", "Placeholder");
    await code.run("File: Save As...");
    await code.shown(".quick-input-list .monaco-list-row", "frozen.pb").waitFor();
    await code.answer("Save As", code.pathOf("copy.pb"));
    await code.shown(".tab.active", "copy.pb").waitFor();
    await retry(() => {
      assert.ok(bytesOf(code, "copy.pb") === bytesOf(code, "frozen.pb"));
    });
  },

  async "binary: a folder opens with the findings on its variables"(code, { screenshot }) {
    await code.run("File: Focus on Files Explorer");
    await retry(async () => {
      await code.chooseInContextMenu("exported", "Open a TensorFlow Model as Text");
      await code.shown(".tab.active", "saved_model.pb").waitFor(ONE_TRY);
    });
    await code.run("Problems: Focus on Problems View");
    await code.shown(".markers-panel .monaco-list-row", "variables.index").waitFor();
    await screenshot("binary-folder");
  },

  async "binary: another program's file keeps its usual editor"(code) {
    await code.open("unity.meta", "fileFormatVersion");
    await code.shown(".explorer-item", "foreign.pb").dblclick();
    await code.shown(".monaco-editor-pane-placeholder", "binary").waitFor();
    // The server answers in order, so it has examined foreign.pb once the next file shows as text.
    await code.shown(".explorer-item", "frozen.pb").dblclick();
    await code.shown(".view-line", "Placeholder").waitFor();
    await retry(async () => {
      assert.equal(await code.page.locator(".tab", { hasText: "frozen.pb" }).count(), 1);
    });
    await code.shown(".tab", "foreign.pb").click();
    await code.shown(".monaco-editor-pane-placeholder", "binary").waitFor();
  },
};
