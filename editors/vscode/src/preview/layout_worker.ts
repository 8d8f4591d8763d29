// The thread that runs Graphviz: it answers each DOT text with SVG. A failure ends the thread.
import { instance } from "@viz-js/viz";
import { parentPort } from "node:worker_threads";

void instance().then((viz) => {
  parentPort?.on("message", (dot: string) => {
    parentPort?.postMessage(viz.renderString(dot, { format: "svg" }));
  });
});
