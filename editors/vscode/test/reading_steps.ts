// The steps on reading and writing a graph where VS Code adds its own filtering, order or decoding
// to the server's answers.
import assert from "node:assert/strict";
import * as fs from "node:fs";

import { ONE_TRY, retry, type Steps, type Workbench } from "./workbench";

const FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }';

function placeholder(name: string, type = "DT_FLOAT"): string {
  const dtype = `attr { key: "dtype" value { type: ${type} } }`;
  return `node {\n  name: "${name}"\n  op: "Placeholder"\n  ${dtype}\n}\n`;
}

/** Each step has a file of its own, because VS Code restores a file's cursor and scroll position. */
async function openNew(code: Workbench, name: string, text: string): Promise<Workbench> {
  fs.writeFileSync(code.pathOf(name), text);
  await pick(code, code.pathOf(name), name);
  await code.shown(".view-line", "node").waitFor();
  return code.beside(name);
}

/** Types into Quick Open, and picks the row that holds `row`. */
async function pick(code: Workbench, typed: string, row: string): Promise<void> {
  await retry(async () => {
    await code.page.keyboard.press("Escape");
    await code.page.keyboard.press("F1");
    await code.page.locator(".quick-input-box input").fill(typed, ONE_TRY);
    await code.shown(".quick-input-list .monaco-list-row", row).click({ timeout: 5000 });
  });
}

/** Puts the cursor before the last character of `text`. */
async function moveTo(file: Workbench, text: string): Promise<void> {
  const { line, column } = file.placeOf(text);
  await pick(file, `:${line}:${column + text.length - 1}`, `line ${line}`);
}

export const READING_STEPS: Steps = {
  async "reading: symbols are found by full name, also in a binary file that is not open"(code) {
    await code.openModel();
    await pick(code, "@conv/BiasAdd", "conv/BiasAdd");
    await code.cursorOnLineOf('name: "conv/BiasAdd"').waitFor();
    await pick(code, "#kernel", "frozen.pb");
    await code.shown(".tab.active", "frozen.pb").waitFor();
    await code.shown(".view-line", 'name: "kernel"').waitFor();
  },

  async "reading: sticky scroll shows no other node of the name scope"(code, { machineSettings }) {
    fs.writeFileSync(machineSettings, JSON.stringify({ "editor.stickyScroll.enabled": true }));
    const nodes = ["first", "second", "third"].map((name) => placeholder(`scope/${name}`));
    const long = `node {\n  name: "scope/long"\n${"\n".repeat(80)}  op: "NoOp"\n}\n`;
    const file = await openNew(code, "sticky.pbtxt", nodes.join("") + long);
    await moveTo(file, 'op: "NoOp"');
    await code.shown(".monaco-breadcrumbs", "scope/long").waitFor();
    await code.shown(".sticky-line-content", "node").waitFor();
    assert.equal(await code.page.locator(".sticky-line-content:visible").count(), 1);
  },

  async "reading: a snippet's input offers the tensors, and T follows"(code, { screenshot }) {
    const draft = 'node {\n  name: "doubled"\n  op: "Relu"\n}\n';
    const file = await openNew(code, "snippet.pbtxt", placeholder("count", "DT_INT32") + draft);
    const suggest = async (row: RegExp) => {
      await retry(async () => {
        await code.page.keyboard.press("Control+Space");
        await code.shown(".suggest-widget .monaco-list-row.focused", row).waitFor(ONE_TRY);
      });
      await screenshot("snippet");
      await code.page.keyboard.press("Enter");
    };
    await moveTo(file, 'op: "Relu"');
    await suggest(/^Relu(?!6|Grad)/);
    await code.shown(".view-line", "features").waitFor();
    await suggest(/^count/);
    await file.saveAndCheck((text) => {
      assert.match(text, /input: "count"\s+attr \{ key: "T" value \{ type: DT_INT32 \} \}/);
    });
  },

  async "reading: a cycle's first quick fix is a real one"(code, { screenshot }) {
    const loop = `node { name: "loop" op: "Neg" input: "loop" ${FLOAT} }\n`;
    const file = await openNew(code, "cycle.pbtxt", placeholder("start") + loop);
    await retry(async () => {
      await moveTo(file, 'input: "loop');
      await code.page.keyboard.press("Control+.");
      await code.shown(".action-widget .monaco-list-row.focused", '"start"').waitFor(ONE_TRY);
    });
    await screenshot("cycle");
    await code.page.keyboard.press("Enter");
    await file.saveAndCheck((text) => {
      assert.match(text, /input: "start"/);
    });
  },

  async "reading: Problems names settings, and a byte order mark"(code, { screenshot }) {
    await openNew(code, "marked.pbtxt", '\uFEFFnode { name: "custom" op: "Xyzzyq" }\n');
    await code.run("View: Focus Problems");
    await code.shown(".markers-panel .monaco-list-row", "the setting graphdef.ops").waitFor();
    const mark = code.shown(".markers-panel .monaco-list-row", "byte order mark");
    await mark.waitFor();
    await screenshot("wording");
    fs.writeFileSync(code.pathOf("marked.pbtxt"), 'node { name: "custom" op: "Xyzzyq" }\n');
    await mark.waitFor({ state: "hidden" });
  },
};
