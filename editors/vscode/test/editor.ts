// Runs the steps in the code-server that tests/end_to_end/vscode_test.py has started.
import * as path from "node:path";
import { chromium } from "playwright-core";

import { STEPS } from "./steps";
import { PATIENCE, Workbench } from "./workbench";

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

    const setting = { machineSettings: variable("MACHINE_SETTINGS"), screenshot };
    for (const [name, step] of Object.entries(STEPS)) {
      if (!new RegExp(process.env.GRAPHDEF_STEPS ?? "").test(name)) continue;
      console.log(name);
      await step(new Workbench(page, file), setting);
    }
  } catch (error) {
    await screenshot("failure");
    throw error;
  } finally {
    await browser.close();
  }
}

main().catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
