// Drives VS Code's user interface as a person would.
import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { FrameLocator, Locator, Page } from "playwright-core";

/** The milliseconds after which a wait fails. A wait ends as soon as its condition holds. */
export const PATIENCE = 1000 * Number(process.env.GRAPHDEF_PATIENCE ?? 120);
/** How long one try of a step that `retry` repeats may take. */
export const ONE_TRY = { timeout: 15_000 };
/** tests/end_to_end/vscode_test.py binds this key. */
const RESET_KEY = "F7";

/** Repeats a step that VS Code may drop, as when the focus moves or a provider is not ready. */
export async function retry(step: () => Promise<void> | void): Promise<void> {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      await step();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(250);
    }
  }
}

export interface Setting {
  machineSettings: string;
  /** The path of graphdef-ls. */
  program: string;
  screenshot: (name: string) => Promise<void>;
}

export type Steps = Record<string, (code: Workbench, setting: Setting) => Promise<void>>;

export class Workbench {
  constructor(
    readonly page: Page,
    private readonly file: string,
  ) {}

  /** Returns a Workbench for another file in the same folder. */
  beside(name: string): Workbench {
    return new Workbench(this.page, this.pathOf(name));
  }

  pathOf(name: string): string {
    return path.join(path.dirname(this.file), name);
  }

  /** Closes every tab without saving, and every dialog, notification and panel. */
  async reset(): Promise<void> {
    const open = this.page.locator(".tab:visible, .monaco-dialog-box, .quick-input-widget:visible");
    await retry(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.locator(".part.statusbar").click({ ...ONE_TRY, position: { x: 500, y: 9 } });
      await this.page.keyboard.press(RESET_KEY);
      await open.first().waitFor({ state: "detached", timeout: 1000 });
    });
  }

  /** Opens model.pbtxt, whose misspelt input is corrected first unless it is asked for. */
  async openModel({ misspelt = false } = {}): Promise<void> {
    const text = fs.readFileSync(this.file, "utf8");
    if (!misspelt) fs.writeFileSync(this.file, text.replace("conv/Rleu", "conv/Relu"));
    await this.open(path.basename(this.file), "node");
  }

  /** Clicks a file in the Explorer, and waits for a line of its tab that holds `text`. */
  async open(name: string, text: string): Promise<void> {
    await retry(async () => {
      if ((await this.page.locator(".tab").count()) > 0) await this.reset();
      await this.shown(".explorer-item", name).click(ONE_TRY);
      await this.shown(".view-line", text).waitFor({ timeout: 4 * ONE_TRY.timeout });
    });
  }

  async chooseInContextMenu(name: string, item: string): Promise<void> {
    await this.page.keyboard.press("Escape");
    await this.shown(".explorer-item", name).click({ ...ONE_TRY, button: "right" });
    await this.shown(".monaco-menu .action-item", item).hover(ONE_TRY);
    await this.page.keyboard.press("Enter");
  }

  /** Replaces a word that is on screen, as typing would. */
  async retype(word: string, text: string): Promise<void> {
    await this.shown(".view-line > span > span", new RegExp(`^${word}$`)).dblclick();
    await this.page.keyboard.insertText(text);
    await this.shown(".view-line", text).waitFor();
  }

  get preview(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  box(label: string): Locator {
    return this.preview.locator(`.box[aria-label="${label}"]`).first();
  }

  shown(selector: string, text: string | RegExp): Locator {
    return this.page.locator(`${selector}:visible`).filter({ hasText: text }).first();
  }

  /** Returns the 1-based line and column of the first `text` in the saved file. */
  placeOf(text: string): { line: number; column: number } {
    const lines = fs.readFileSync(this.file, "utf8").split("\n");
    const index = lines.findIndex((line) => line.includes(text));
    if (index < 0) throw new Error(`The file lacks ${text}`);
    return { line: index + 1, column: (lines[index]?.indexOf(text) ?? 0) + 1 };
  }

  cursorOnLineOf(text: string): Locator {
    return this.shown('[id="status.editor.selection"]', `Ln ${this.placeOf(text).line},`);
  }

  /** Puts the cursor before the last character of `text`. */
  async goTo(text: string): Promise<void> {
    const { line, column } = this.placeOf(text);
    const end = column + text.length - 1;
    await retry(async () => {
      await this.page
        .locator(".tab", { hasText: new RegExp(`^${path.basename(this.file)}`) })
        .first()
        .click(ONE_TRY);
      await this.quickOpen(`:${line}:${end}`, `line ${line}`);
      await this.shown('[id="status.editor.selection"]', `Ln ${line}, Col ${end}`).waitFor(ONE_TRY);
    });
    await this.page.mouse.move(20, 500); // to a blank spot, where no tooltip can cover anything
  }

  async run(command: string): Promise<void> {
    await retry(() => this.quickOpen(`>${command}`, command));
  }

  /** The input box or the list that asks with `text`, as its title, prompt or placeholder. */
  prompt(text: string): Locator {
    const widget = this.page.locator(".quick-input-widget:visible");
    const placeholder = this.page.getByPlaceholder(text);
    return widget.filter({ hasText: text }).or(widget.filter({ has: placeholder }));
  }

  row(text: string | RegExp): Locator {
    return this.shown(".quick-input-list .monaco-list-row", text);
  }

  /** A row in the list of a command's options. */
  option(label: string): Locator {
    const name = this.page.locator(".label-name", { hasText: new RegExp(`^\\s*${label}$`) });
    return this.page.locator(".quick-input-list .monaco-list-row:visible", { has: name });
  }

  /** A command's note, in a notification or in the Output panel. */
  note(text: RegExp): Locator {
    return this.shown(":is(.notification-list-item, .part.panel .view-lines)", text);
  }

  async answer(prompt: string, text: string): Promise<void> {
    await this.prompt(prompt).waitFor();
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  /** Answers a file dialog with a name in the open folder. */
  async answerPath(prompt: string, name: string): Promise<void> {
    await this.option("\\.\\.").waitFor();
    await this.answer(prompt, this.pathOf(name));
  }

  /** Takes the answer that a prompt starts with. */
  async accept(prompt: string): Promise<void> {
    await this.prompt(prompt).waitFor();
    await this.page.keyboard.press("Enter");
  }

  /** Turns on a flag in the list of a command's options. */
  async toggle(flag: string): Promise<void> {
    await this.answer("Press Enter to run", flag);
    await this.option(flag).getByText("yes", { exact: true }).waitFor();
  }

  /** Runs a command from the list of its options. */
  async confirm(): Promise<void> {
    await this.option("Run").click();
  }

  /** Presses a button of a dialog or a notification. */
  async press(button: string): Promise<void> {
    await this.shown(
      ":is(.monaco-dialog-box, .notification-list-item) .monaco-button",
      button,
    ).click();
  }

  async reload(): Promise<void> {
    // In a browser, VS Code backs up unsaved text a second after it changes, shows no sign of that,
    // and does not wait for it before a reload.
    await sleep(3000);
    const loaded = this.page.waitForEvent("load");
    await this.run("Developer: Reload Window");
    await loaded;
    // The page's address opens model.pbtxt again, which would take the focus from a step.
    await this.shown(".tab.active", /^model\.pbtxt/).waitFor();
    await this.shown('[id="graphdef-ls.graphdef-ls.target"]', "TensorFlow").waitFor();
  }

  /** Saves until the file on disk satisfies `check`, since an edit may still be on its way. */
  async saveAndCheck(check: (text: string) => void): Promise<void> {
    await retry(async () => {
      await this.page.keyboard.press("Control+s");
      await sleep(250);
      const text = fs.readFileSync(this.file, "utf8");
      if (text === "") throw new Error("The file is being written");
      check(text);
    });
  }

  private async quickOpen(typed: string, row: string): Promise<void> {
    await this.page.keyboard.press("Escape");
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(typed, ONE_TRY);
    await this.shown(".quick-input-list .monaco-list-row", row).click(ONE_TRY);
  }
}
