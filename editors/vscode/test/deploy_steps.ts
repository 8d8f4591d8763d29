// The steps on the edits that get a model ready to deploy.
import assert from "node:assert/strict";

import { ONE_TRY, retry, type Steps } from "./workbench";

export const STEPS: Steps = {
  async "deploy: freeze writes a new file and opens it"(code, { screenshot }) {
    await retry(async () => {
      await code.chooseInContextMenu("trained", "Open a TensorFlow Model as Text");
      await code.shown(".tab.active", "saved_model.pb").waitFor(ONE_TRY);
    });
    await code.run("GraphDef: Freeze the Model");
    await code.answer("The outputs to keep", "read");
    await code.answerPath("The file to write", "lean.pb");
    await code.confirm();
    await code.shown(".tab.active", "lean.pb").waitFor();
    await code.shown(".view-line", 'op: "Const"').waitFor();
    await code.note(/froze.1.variable/).waitFor();
    await screenshot("freeze");
  },

  async "deploy: package writes a folder and opens it"(code) {
    await code.openModel();
    await code.run("GraphDef: Package as a SavedModel");
    await code.answer("The outputs", "probabilities=scores");
    await code.accept("The inputs, or none");
    await code.answerPath("The folder to write", "served");
    await code.confirm();
    await code.shown(".tab.active", "saved_model.pb").waitFor();
    await code.beside("served/saved_model.pb").saveAndCheck((text) => {
      assert.match(text, /serving_default.*probabilities/s);
    });
  },

  async "deploy: an input becomes a constant, and optimize reports what it saved"(
    code,
    { screenshot },
  ) {
    await code.open("calls.pbtxt", "node");
    const calls = code.beside("calls.pbtxt");
    await code.run("GraphDef: Make an Input a Constant");
    await code.answer("The inputs that become constants", "gain");
    await code.answer("Make an Input a Constant: gain", "2.5");
    await code.confirm();
    await calls.saveAndCheck((text) => {
      assert.match(text, /float_val: 2.5/);
    });
    await code.run("GraphDef: Optimize the Graph");
    await code.accept("The outputs");
    await code.option("skip").click();
    await code.prompt("Leave these passes out").waitFor();
    await code.option("inline").click();
    await code.page.keyboard.press("Enter");
    await code.confirm();
    await calls.saveAndCheck((text) => {
      assert.doesNotMatch(text, /"copy"/);
      assert.match(text, /op: "scale"/);
    });
    await code.note(/nodes/).waitFor();
    await screenshot("optimize");
  },

  async "deploy: merge takes a file and the tensors to connect"(code) {
    await code.open("calls.pbtxt", "node");
    await code.run("GraphDef: Merge with Another Graph");
    await code.answerPath("The graph to add", "calls.pbtxt");
    await code.answer("The tensors that feed", "result");
    await code.answer("Merge with Another Graph: result", "x");
    await code.answer("A name scope", "head");
    await code.confirm();
    await code.beside("calls.pbtxt").saveAndCheck((text) => {
      assert.match(text, /name: "head\/result"/);
      assert.match(text, /input: "result"/);
    });
  },

  async "deploy: set-shape starts from the input's sizes"(code, { screenshot }) {
    await code.openModel();
    await code.run("GraphDef: Set the Shape of an Input");
    await code.accept("The inputs whose shape changes");
    await code.prompt("Set the Shape of an Input: image").waitFor();
    assert.equal(await code.page.locator(".quick-input-box input").inputValue(), "-1,28,28,1");
    await screenshot("set-shape");
    await code.answer("image", "1,64,64,1");
    await code.confirm();
    await code.saveAndCheck((text) => {
      assert.match(text, /size: 64/);
    });
  },

  async "deploy: a rewire that breaks the graph is refused, and can be forced"(
    code,
    { screenshot },
  ) {
    await code.openModel();
    await code.goTo('op: "Relu');
    await code.run("GraphDef: Rewire a Tensor");
    await code.accept("The tensor whose consumers move");
    await code.prompt("The tensor that they are to read").waitFor();
    await screenshot("rewire");
    await code.answer("The tensor that they are to read", "image");
    await code.confirm();
    await code.shown(".monaco-dialog-box", "residual").waitFor();
    await screenshot("force");
    await code.press("Force");
    await code.note(/forced/).waitFor();
    await code.saveAndCheck((text) => {
      assert.doesNotMatch(text, /conv\/Relu/);
    });
  },

  async "deploy: the cost asks for the sizes that it needs"(code, { screenshot }) {
    await code.openModel();
    await code.goTo("size: 28");
    await code.page.keyboard.press("Delete");
    await code.page.keyboard.press("Backspace");
    await code.page.keyboard.insertText("-1");
    await code.run("GraphDef: Show the Cost");
    await code.answer('The sizes of "image"', "1,10,28,1");
    await code.shown(".view-line", /5,?040/).waitFor(); // 5 x 14 x 8 outputs of 3 x 3 products
    await screenshot("cost");
  },
};
