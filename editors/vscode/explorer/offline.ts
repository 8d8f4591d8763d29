// The entry point of the page that `graphdef-ls view` writes.
import type { Data, Settings } from "./data";
import { Explorer } from "./explorer";
import { firstPlace } from "./place";

interface Page {
  title: string;
  start: { function: string | null; node: string | null; nameScope: string };
  settings: Settings;
  data: Data;
}

// The style sheet knows a theme by the classes that VS Code gives to the body.
const dark = matchMedia("(prefers-color-scheme: dark)");
const contrast = matchMedia("(prefers-contrast: more)");
function applyTheme(): void {
  const plain = dark.matches ? "vscode-dark" : "vscode-light";
  const stark = dark.matches
    ? "vscode-high-contrast"
    : "vscode-high-contrast vscode-high-contrast-light";
  document.body.className = contrast.matches ? stark : plain;
}
dark.onchange = contrast.onchange = applyTheme;
applyTheme();

const { title, start, settings, data } = JSON.parse(
  document.getElementById("model")?.textContent ?? "",
) as Page;
document.title = title;
const place = firstPlace();
place.subject.function = start.function;
if (start.node !== null) place.subject.around = { function: start.function, node: start.node };
const explorer = new Explorer();
explorer.open(title, data, settings, place);
if (start.nameScope !== "") explorer.goToNameScope(start.nameScope);
