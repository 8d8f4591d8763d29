// Runs the steps in the code-server that tests/end_to_end/vscode_test.py has started. Each file
// test/FEATURE_steps.ts exports some. A step starts with no tab, panel or notification, and with the
// files and settings as they were before the first step.
import * as fs from "node:fs";
import * as path from "node:path";
import { chromium } from "playwright-core";

import { snapshot } from "./snapshot";
import { PATIENCE, type Steps, Workbench } from "./workbench";

const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

function variable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run tests/end_to_end/vscode_test.py`);
  return value;
}

async function selectedSteps(): Promise<[string, Steps[string]][]> {
  const selected = new RegExp(process.env.GRAPHDEF_STEPS ?? "");
  const steps: Steps = {};
  for (const file of fs.readdirSync("test").sort()) {
    const feature = /^(\w+)_steps\.ts$/.exec(file)?.[1];
    if (feature === undefined) continue;
    const exported = (await import(`./${feature}_steps.ts`)) as Record<string, Steps>;
    Object.assign(steps, ...Object.values(exported));
  }
  return Object.entries(steps).filter(([name]) => selected.test(name));
}

async function main(): Promise<void> {
  const url = new URL(variable("EDITOR_URL"));
  const file = variable("GRAPH_FILE");
  const browser = await chromium.launch({
    executablePath: variable("CHROMIUM"),
    args: CHROMIUM_FLAGS,
    timeout: PATIENCE,
  });
  const context = await browser.newContext({
    viewport: { width: 1200, height: 720 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  context.setDefaultTimeout(PATIENCE);
  const page = await context.newPage();
  const screenshot = async (name: string) => {
    const folder = process.env.GRAPHDEF_SCREENSHOTS;
    if (folder) await page.screenshot({ path: path.join(folder, `${name}.png`) });
  };
  try {
    await context.request.post(`${url.origin}/login`, { form: { password: variable("PASSWORD") } });
    url.searchParams.set("folder", path.dirname(file));
    url.searchParams.set(
      "payload",
      JSON.stringify([["openFile", `vscode-remote://${url.host}${file}`]]),
    );
    await page.goto(url.href);
    await page.locator(".view-line").first().waitFor();

    const setting = {
      machineSettings: variable("MACHINE_SETTINGS"),
      program: variable("PROGRAM"),
      screenshot,
    };
    const code = new Workbench(page, file);
    const restorers = [path.dirname(file), setting.machineSettings].map(snapshot);
    const passes = async (name: string, step: Steps[string]): Promise<boolean> => {
      const start = Date.now();
      await code.reset();
      for (const restore of restorers) restore();
      try {
        await step(code, setting);
        console.log(`ok ${((Date.now() - start) / 1000).toFixed(1)} s: ${name}`);
        return true;
      } catch (error) {
        // A failed assertion would print the whole file that it is about.
        const [message, ...frames] = String((error as Error).stack).split("\n    at ");
        console.error([`FAILED: ${name}`, message?.slice(0, 1000), ...frames].join("\n    "));
        await screenshot(`failure-${name.replace(/\W+/g, "-")}`);
        return false;
      }
    };
    for (const [name, step] of await selectedSteps()) {
      // VS Code may drop a key or show a file's previous content, so a step gets a second try.
      if (!(await passes(name, step)) && !(await passes(name, step))) process.exitCode = 1;
    }
  } finally {
    await browser.close();
  }
}

main().catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
