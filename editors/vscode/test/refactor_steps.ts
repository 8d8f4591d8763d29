// The steps on the refactors.
import assert from "node:assert/strict";

import { ONE_TRY, retry, type Steps } from "./workbench";

export const STEPS: Steps = {
  async "a refusal is shown, and a link in it stays text"(code) {
    await code.openModel();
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
    await code.openModel();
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
    await code.openModel();
    await code.run("GraphDef: Rename a Name Scope");
    await code.answer("The name scope", "conv");
    await code.answer("Its new name", "stem");
    await code.saveAndCheck((text) => {
      assert.match(text, /input: "stem\/kernel"/);
      assert.doesNotMatch(text, /name: "conv\//);
    });
  },

  async "the list of all refactors runs one that has no command of its own"(code, { screenshot }) {
    await code.openModel();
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
};
