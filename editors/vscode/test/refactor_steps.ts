// The steps on the refactors: one for each command, and some on what all of them share.
import assert from "node:assert/strict";
import * as fs from "node:fs";

import { ONE_TRY, retry, type Steps, type Workbench } from "./workbench";

async function openCalls(code: Workbench): Promise<Workbench> {
  await code.open("calls.pbtxt", "node");
  return code.beside("calls.pbtxt");
}

export const STEPS: Steps = {
  async "refactor: the how-to's cut keeps initializers, and the view stays on the text"(
    code,
    { screenshot },
  ) {
    await code.open("training.pbtxt", "node");
    const training = code.beside("training.pbtxt");
    await training.goTo('op: "Softmax"');
    await code.run("GraphDef: Extract a Subgraph");
    await code.prompt("The outputs to keep").waitFor();
    await code.row("probabilities").locator('[aria-checked="true"], :checked').waitFor();
    await screenshot("extract-outputs");
    await code.page.keyboard.press("Enter");
    await code.answer("become Placeholders", "batch:1");
    await code.toggle("keep-initializers");
    await screenshot("extract-options");
    await code.confirm();
    await training.saveAndCheck((text) => {
      assert.match(text, /name: "batch_1"/);
      assert.match(text, /op: "AssignVariableOp"/);
      assert.doesNotMatch(text, /gradients/);
    });
    await code.shown(".view-line", 'name: "probabilities"').waitFor();
    await screenshot("extract-done");
  },

  async "refactor: a refusal is shown whole and as text, and the answers are kept"(
    code,
    { screenshot },
  ) {
    await code.openModel();
    await code.run("GraphDef: Rename a Name Scope");
    await code.answer("The name scope", "[x](command:noop)");
    await code.answer("Its new name", "stem");
    await code.confirm();
    // If VS Code rendered the name as a link, the dialog would show only "x".
    await code.shown(".monaco-dialog-box", /\[x\].?\(command:noop\)/).waitFor();
    await screenshot("refusal");
    await code.press("Change the Answers");
    await code.option("from").click();
    await code.answer("The name scope", "conv");
    await code.confirm();
    await code.saveAndCheck((text) => {
      assert.match(text, /input: "stem\/kernel"/);
      assert.doesNotMatch(text, /name: "conv\//);
    });
  },

  async "refactor: rename starts in the cursor's function, and shows the changes first"(
    code,
    { screenshot },
  ) {
    await code.openModel();
    await code.goTo('op: "Tanh');
    await code.run("GraphDef: Rename a Node or a Function");
    await code.accept("The current name");
    await code.answer("The new name", "bend");
    await code.option("function").getByText("squash").waitFor();
    await code.toggle("diff");
    await code.confirm();
    await code.shown(".monaco-diff-editor .view-line", "bend").waitFor();
    await screenshot("refactor-diff");
    assert.equal(await code.page.locator(".tab.dirty").count(), 0);
    await code.shown(".editor-actions .action-label", "Apply the Changes").click();
    await code.page.locator(".tab.active.dirty").waitFor();
    await code.saveAndCheck((text) => {
      assert.match(text, /"bend:y:0"/);
    });
  },

  async "refactor: the list of all runs one into a new file"(code, { screenshot }) {
    await openCalls(code);
    await code.run("GraphDef: Refactor the Graph");
    await code.row("fix-ref-ops").waitFor();
    await screenshot("refactors");
    await code.answer("Refactor the Graph", "sort");
    await code.option("output").click();
    await code.answerPath("elsewhere", "sorted.pbtxt");
    await code.confirm();
    await code.shown(".tab.active", "sorted.pbtxt").waitFor();
    assert.match(
      fs.readFileSync(code.pathOf("sorted.pbtxt"), "utf8"),
      /name: "x".*name: "result"/s,
    );
    assert.equal(await code.page.locator(".tab.dirty").count(), 0);
  },

  async "refactor: sort keeps the cursor in its node"(code) {
    const calls = await openCalls(code);
    await calls.goTo('op: "Neg');
    await code.run("GraphDef: Sort the Nodes");
    await calls.saveAndCheck((text) => {
      assert.match(text, /name: "x".*name: "result"/s);
    });
    await calls.cursorOnLineOf('name: "result"').waitFor();
  },

  async "refactor: bypass takes a pattern in place of nodes"(code) {
    const calls = await openCalls(code);
    await calls.goTo("library");
    await code.run("GraphDef: Bypass Nodes");
    await code.accept("The nodes to bypass");
    await code.answer("A pattern that the nodes match", "Identity");
    await code.confirm();
    await calls.saveAndCheck((text) => {
      assert.match(text, /op: "Neg" input: "call"/);
    });
  },

  async "refactor: a code action runs without a question"(code) {
    const calls = await openCalls(code);
    await retry(async () => {
      await calls.goTo('name: "copy');
      await code.run("Refactor...");
      await code
        .shown(".action-widget .monaco-list-row", 'Bypass "copy"')
        .hover({ ...ONE_TRY, force: true });
    });
    await code.shown(".action-widget .monaco-list-row", 'Bypass "copy"').click();
    await calls.saveAndCheck((text) => {
      assert.doesNotMatch(text, /"copy"/);
    });
  },

  async "refactor: strip asks before it removes a possible output"(code, { screenshot }) {
    await code.open("training.pbtxt", "node");
    await code.run("GraphDef: Strip");
    await code.row("unused-nodes").click();
    await code.page.keyboard.press("Enter");
    await code.accept("The outputs");
    await code.confirm();
    await code.shown(".monaco-dialog-box", '"probabilities"').waitFor();
    await screenshot("confirmation");
    await code.press("Apply");
    await code.beside("training.pbtxt").saveAndCheck((text) => {
      assert.doesNotMatch(text, /"probabilities"/);
    });
  },

  async "refactor: fix-ref-ops shows its note"(code, { screenshot }) {
    await code.open("ref_ops.pbtxt", "node");
    await code.run("GraphDef: Fix the Ref Ops of a Frozen Graph");
    await code.beside("ref_ops.pbtxt").saveAndCheck((text) => {
      assert.match(text, /op: "Sub"/);
    });
    await code.note(/variable/).waitFor();
    await screenshot("note");
  },

  async "refactor: a function loses an input and an output, and is inlined"(code) {
    const calls = await openCalls(code);
    await calls.goTo('name: "factor');
    await code.run("GraphDef: Replace a Function's Input with a Constant");
    await code.accept("The name of the function");
    await code.accept("The input");
    await code.answer("The constant", "2.5");
    await code.confirm();
    await calls.saveAndCheck((text) => {
      assert.match(text, /float_val: 2.5/);
      assert.doesNotMatch(text, /input: "gain"/);
    });
    await code.run("GraphDef: Remove a Function's Outputs");
    await code.accept("The name of the function");
    await code.answer("The outputs to remove", "spare");
    await code.confirm();
    await calls.saveAndCheck((text) => {
      assert.doesNotMatch(text, /spare/);
    });
    await code.run("GraphDef: Inline Calls");
    await code.accept("The calls to inline");
    await code.confirm();
    await calls.saveAndCheck((text) => {
      assert.match(text, /name: "call\/product"/);
    });
  },

  async "refactor: a function's body comes from a file"(code) {
    await code.openModel();
    const type = 'attr { key: "T" value { type: DT_FLOAT } }';
    fs.writeFileSync(
      code.pathOf("body.pbtxt"),
      `node { name: "x" op: "_Arg" ${type} attr { key: "index" value { i: 0 } } }
       node { name: "curve" op: "Elu" input: "x" ${type} }
       node { name: "y" op: "_Retval" input: "curve" ${type} attr { key: "index" value { i: 0 } } }`,
    );
    await code.run("GraphDef: Replace a Function's Body with a File");
    await code.accept("The name of the function");
    await code.answerPath("holds the new body", "body.pbtxt");
    await code.confirm();
    await code.saveAndCheck((text) => {
      assert.match(text, /op: "Elu"/);
    });
  },

  async "refactor: a function's body goes to a tab, and back after a reload"(code) {
    await code.openModel();
    await code.run("GraphDef: Open a Function's Body as a Graph");
    await code.accept("The name of the function");
    await code.confirm();
    await code.shown(".tab.active", "Untitled-1").waitFor();
    await code.retype("Tanh", "Sigmoid");
    await code.reload();
    await code.shown(".tab", "Untitled-1").click();
    await code.shown(".view-line", "Sigmoid").waitFor();
    await code.run("GraphDef: Write This Graph Back as the Function's Body");
    await code.shown(".tab.active.dirty", /^model\.pbtxt/).waitFor();
    await code.saveAndCheck((text) => {
      assert.match(text, /op: "Sigmoid"/);
      assert.doesNotMatch(text, /The body of/);
    });
  },
};
