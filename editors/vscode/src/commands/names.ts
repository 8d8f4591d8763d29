// Lets the user pick from the names in a graph.
import * as vscode from "vscode";

import { inert } from "../notifications";
import type { Context } from "./context";

/** The answer to the request `graphdef/names`. */
export interface Names {
  names: { name: string; detail: string; value: string }[];
  omitted: number;
  atCursor: string | null;
  /** The node and the function that the cursor is in. */
  node: string | null;
  function: string | null;
}

/** Without a `kind`, the answer says only where the cursor is. */
export function namesOf({ server, editor }: Context, kind = "", inFunction?: string) {
  const { line, character } = editor.selection.active;
  const params = { kind, function: inFunction, position: { line, character } };
  return server.requestWithProgress<Names>(
    "Reading the graph",
    "graphdef/names",
    editor.document,
    params,
  );
}

/** Splits at the commas that are outside brackets, so that `T=[DT_INT32,DT_BOOL]` is one item. */
export function splitList(text: string): string[] {
  return text
    .split(/,(?![^[]*\])/)
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

interface Question {
  title: string;
  prompt: string;
  /** The names that are chosen at first. They are listed before the others. */
  initial: string[];
  many: boolean;
  optional: boolean;
}

interface Item extends vscode.QuickPickItem {
  name: string;
}

/** A name that is typed counts even if it is not listed. Returns undefined if the user cancels. */
export function pickNames(
  { names, omitted }: Names,
  { title, prompt, initial, many, optional }: Question,
): Promise<string[] | undefined> {
  const itemOf = (name: string, detail = "") => ({
    name,
    label: inert(name),
    description: inert(detail),
  });
  const first = initial.map((name) =>
    itemOf(name, names.find((each) => each.name === name)?.detail),
  );
  const others = names.filter(({ name }) => !initial.includes(name));
  const none = optional && !many ? [{ name: "", label: "$(circle-slash) None" }] : [];

  const picker = vscode.window.createQuickPick<Item>();
  picker.title =
    omitted > 0 ? `${title} (${omitted} names are not listed, but can be typed)` : title;
  picker.placeholder = prompt;
  picker.ignoreFocusOut = picker.matchOnDescription = true;
  picker.canSelectMany = many;
  picker.items = [...first, ...none, ...others.map(({ name, detail }) => itemOf(name, detail))];
  if (many) picker.selectedItems = first;

  function chosen(): string[] {
    const typed = picker.value.trim();
    const isListed = (text: string) => picker.items.some(({ name }) => name === text);
    if (!many) {
      const active = picker.activeItems[0]?.name ?? typed;
      return [typed !== "" && isListed(typed) ? typed : active].filter((name) => name !== "");
    }
    const ticked = picker.selectedItems.map(({ name }) => name);
    const isUntouched =
      ticked.length === initial.length && ticked.every((name) => initial.includes(name));
    if (typed === "" || !isUntouched) return ticked;
    // Enter after typing takes what was typed, or the only name that holds it.
    return splitList(typed).map((text) => {
      const [only, second] = names.filter(({ name }) => name.includes(text));
      return only && !second ? only.name : text;
    });
  }

  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      const answer = chosen();
      if (answer.length === 0 && !optional) return;
      resolve(answer);
      picker.dispose();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}
