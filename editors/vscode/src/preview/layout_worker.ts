// The worker thread that runs Graphviz. It replies to each DOT text with SVG, and exits on an error.
import { instance } from "@viz-js/viz";
import { parentPort } from "node:worker_threads";

void instance().then((viz) => {
  parentPort?.on("message", (dot: string) => {
    parentPort?.postMessage(viz.renderString(dot, { format: "svg" }));
  });
});
