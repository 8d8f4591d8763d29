// The steps on the commands that run the command line: inspect, convert and view.
import assert from "node:assert/strict";
import * as fs from "node:fs";

import type { Steps } from "./workbench";

export const STEPS: Steps = {
  async "command line: inspect answers about unsaved text, also from its report"(
    code,
    { screenshot },
  ) {
    await code.openModel();
    await code.retype("image", "photo");
    await code.run("GraphDef: Inspect the Graph");
    await code.row("summary").waitFor();
    await screenshot("inspect-list");
    await code.answer("Inspect the Graph", "node");
    await code.accept("The node");
    await code.confirm();
    await code.shown(".tab.active", "node of model.pbtxt").waitFor();
    await code.shown(".view-line", /node.photo/).waitFor();

    await code.run("GraphDef: Inspect the Graph");
    await code.answer("Inspect the Graph", "tensors");
    await code.option("function").click();
    await code.answer("List the body", "squash");
    await code.option("format").click();
    await code.answer("How to print", "json");
    await code.confirm();
    await code.shown(".view-line", '"curve:y:0"').waitFor();
    await screenshot("inspect");
  },

  async "command line: convert writes a binary file"(code) {
    await code.openModel();
    await code.run("GraphDef: Convert to Text or Binary");
    await code.answerPath("The file to write", "converted.pb");
    await code.confirm();
    await code.press("Open");
    await code.shown(".tab.active", "converted.pb").waitFor();
    assert.match(fs.readFileSync(code.pathOf("converted.pb"), "latin1"), /image.{2}Placeholder/s);
  },

  async "command line: the picture is exported while the preview has the focus"(code) {
    await code.openModel();
    await code.run("GraphDef: Show the Graph Beside the Text");
    await code.shown(".tab", "Graph of").click();
    await code.shown(".editor-group-container.active .tab.active", "Graph of").waitFor();
    await code.run("GraphDef: Export the Picture");
    await code.answerPath("The file to write", "picture.dot");
    await code.option("node").click();
    await code.answer("neighbourhood of this node", "scores");
    await code.confirm();
    await code.note(/Wrote picture\.dot/).waitFor();
    const dot = fs.readFileSync(code.pathOf("picture.dot"), "utf8");
    assert.match(dot, /scores/);
    assert.doesNotMatch(dot, /image/);
  },
};
