// Tests the layout thread without VS Code, using the bundle that `npm run package` wrote to dist/.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Layout } from "../src/preview/layout";
import { PATIENCE } from "./workbench";

const LONG_ENOUGH = PATIENCE / 1000;

/** Returns a graph far too large for Graphviz to lay out in the time that the tests allow. */
function tangle(): string {
  const edges = Array.from({ length: 30_000 }, (_, i) => `n${i % 3001} -> n${(i * i) % 2999}`);
  return `digraph { ${edges.join("\n")} }`;
}

async function checkRecovery(fail: (layout: Layout) => Promise<void>): Promise<void> {
  const layout = new Layout("./dist/layout_worker.js");
  try {
    await fail(layout);
    assert.match(await layout.toSvg("digraph { hello }", LONG_ENOUGH), />hello<\/text>/);
  } finally {
    layout.dispose();
  }
}

void test("a layout is given up at the time limit", () =>
  checkRecovery((layout) => assert.rejects(layout.toSvg(tangle(), 1), /took more than 1 s/)));

void test("a newer layout abandons the one before", () =>
  checkRecovery(async (layout) => {
    const abandoned = assert.rejects(layout.toSvg(tangle(), LONG_ENOUGH), /abandoned/);
    await layout.toSvg("digraph { newer }", LONG_ENOUGH);
    await abandoned;
  }));

void test("a failure in Graphviz is reported", () =>
  checkRecovery((layout) =>
    assert.rejects(layout.toSvg("digraph {", LONG_ENOUGH), /syntax error/),
  ));
