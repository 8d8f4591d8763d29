// Asks the user for the value of one parameter.
import * as vscode from "vscode";

import { inert } from "../notifications";
import type { Context } from "./context";
import { namesOf, pickNames, splitList } from "./names";
import type { Answer, Answers, Parameter } from "./parameter";

/** Starts from the parameter's earlier answer. Returns undefined if the user cancels. */
export async function ask(
  context: Context,
  title: string,
  parameter: Parameter,
  answers: Answers,
): Promise<Answer | undefined> {
  const { key, type, required, choices = [] } = parameter;
  const prompt = questionOf(parameter);
  const earlier = [answers[key] ?? []].flat().filter((each) => typeof each === "string");
  const items = choices.map(({ name, help }) => ({
    label: name,
    description: help,
    picked: earlier.includes(name),
  }));
  const options = { title, placeHolder: prompt, ignoreFocusOut: true };
  const earlierFile = answers[key] instanceof vscode.Uri ? answers[key] : undefined;
  switch (type === "list" && choices.length > 0 ? "choices" : type) {
    case "choice":
      items.sort((a, b) => Number(b.picked) - Number(a.picked));
      return (await vscode.window.showQuickPick(items, options))?.label;
    case "choices": {
      const picked = await vscode.window.showQuickPick(items, { ...options, canPickMany: true });
      return required && picked?.length === 0 ? undefined : picked?.map((item) => item.label);
    }
    case "flag": {
      const picked = await vscode.window.showQuickPick(
        answers[key] ? ["Yes", "No"] : ["No", "Yes"],
        options,
      );
      return picked === undefined ? undefined : picked === "Yes";
    }
    case "graph":
      return (await vscode.window.showOpenDialog({ title: prompt, defaultUri: earlierFile }))?.[0];
    case "output":
      return vscode.window.showSaveDialog({
        title: prompt,
        defaultUri: earlierFile ?? parameter.suggestion,
      });
    case "text":
    case "list": {
      if (parameter.names) return askNames(context, title, parameter, answers);
      const text = await askText(title, prompt, earlier.join(", "), !required);
      return text !== undefined && type === "list" ? splitList(text) : text;
    }
  }
}

function questionOf({ prompt = "", help }: Parameter): string {
  return prompt === "" ? help : prompt;
}

async function askNames(
  context: Context,
  title: string,
  parameter: Parameter,
  answers: Answers,
): Promise<Answer | undefined> {
  const { key, type, usage, required, prefill } = parameter;
  const isPairs = usage.includes("=");
  const inFunction =
    parameter.names === "functions" ? undefined : (answers.function ?? answers["--function"]);
  const found = await namesOf(
    context,
    parameter.names,
    typeof inFunction === "string" && inFunction !== "" ? inFunction : undefined,
  );

  // Several NAME=VALUE in one text are separated by spaces.
  const earlier = [answers[key] ?? []]
    .flat()
    .filter((each) => typeof each === "string")
    .flatMap((text) => (isPairs && type === "text" ? text.split(/\s+(?=[^\s=]+=)/) : text))
    .filter((text) => text !== "");
  const nameIn = (text: string) => (isPairs ? text.replace(/=.*/s, "") : text);
  const only = required && found.names.length === 1 ? found.names[0]?.name : undefined;
  const likely = (prefill ? found.atCursor : null) ?? only;
  const picked = await pickNames(found, {
    title,
    prompt: questionOf(parameter),
    initial: answers[key] !== undefined ? earlier.map(nameIn) : likely ? [likely] : [],
    many: isPairs || type === "list",
    optional: !required,
  });
  if (!picked || !isPairs) return picked && type === "text" ? picked.join("") : picked;

  const pairs: string[] = [];
  for (const name of picked) {
    const start =
      earlier.find((text) => nameIn(text) === name)?.slice(name.length + 1) ??
      found.names.find((each) => each.name === name)?.value;
    const value = await askText(`${title}: ${name}`, parameter.help, start ?? "", false);
    if (value === undefined) return undefined;
    pairs.push(`${name}=${value}`);
  }
  return type === "list" ? pairs : pairs.join(" ");
}

/** Returns the answer without surrounding spaces, or undefined if the user cancels. */
async function askText(title: string, prompt: string, value: string, optional: boolean) {
  const answer = await vscode.window.showInputBox({
    title: inert(title),
    prompt,
    value,
    ignoreFocusOut: true,
    validateInput: (text) => (optional || text.trim() ? undefined : "This cannot be empty."),
  });
  return answer?.trim();
}
