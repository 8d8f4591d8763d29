// Collects the arguments of a command and runs it. The user answers its prompts in turn, and then
// sees every parameter in one list, where any can be changed.
import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";

import { inert, messageOf } from "../notifications";
import type { Context } from "./context";
import { namesOf } from "./names";
import { type Answer, type Answers, isEmpty, labelOf, type Parameter } from "./parameter";
import { ask } from "./prompts";

export interface Form {
  title: string;
  parameters: Parameter[];
  /** Whether the command runs straight after the prompts, without the list of all parameters. */
  skipsOptions?: boolean;
  run: (answers: Answers) => Promise<void>;
}

/** By document and title, the answers of each command that has not succeeded with them yet. */
const unfinished = new WeakMap<vscode.TextDocument, Map<string, Answers>>();

export async function runForm(context: Context, form: Form): Promise<void> {
  const { document } = context.editor;
  const kept = unfinished.get(document) ?? new Map<string, Answers>();
  unfinished.set(document, kept);
  const earlier = kept.get(form.title);
  const answers = { ...(earlier ?? (await answersFromCursor(context, form))) };
  if (!(await askPrompts(context, form, answers))) {
    kept.delete(form.title);
    return;
  }
  // Without a name from the cursor's function, as in "inline every call", the whole graph is meant.
  const scope = scopeParameterOf(form);
  if (
    !earlier &&
    scope &&
    form.parameters.filter(startsFromCursor).every(({ key }) => isEmpty(answers[key]))
  ) {
    answers[scope.key] = undefined;
  }
  if (!form.skipsOptions && !(await askOptions(context, form, answers))) return;
  do {
    kept.set(form.title, answers);
    const outcome = await attempt(form, answers);
    if (outcome === "done") kept.delete(form.title);
    if (outcome !== "change") return;
  } while (await askOptions(context, form, answers));
}

/** Runs the command, and shows a refusal whole, with what the user can do about it. */
export async function attempt(form: Form, answers: Answers): Promise<"done" | "change" | "stop"> {
  try {
    await form.run(answers);
    return "done";
  } catch (error) {
    if (error instanceof vscode.CancellationError) return "stop";
    const [change, force] = ["Change the Answers", "Force"];
    const data =
      error instanceof ResponseError
        ? (error.data as { canForce?: boolean } | undefined)
        : undefined;
    const choice = await vscode.window.showErrorMessage(
      `${form.title}: nothing was changed.`,
      { modal: true, detail: inert(messageOf(error)) },
      ...(form.parameters.length > 0 ? [change] : []),
      ...(data?.canForce ? [force] : []),
    );
    if (choice === force) return attempt(form, { ...answers, force: true });
    return choice === change ? "change" : "stop";
  }
}

/** A command that starts from the name at the cursor works in the function that holds that name. */
async function answersFromCursor(context: Context, form: Form): Promise<Answers> {
  const scope = scopeParameterOf(form);
  if (!scope || !form.parameters.some(startsFromCursor)) return {};
  return { [scope.key]: (await namesOf(context)).function ?? undefined };
}

function scopeParameterOf({ parameters }: Form): Parameter | undefined {
  return parameters.find((each) => labelOf(each) === "function" && !each.prompt);
}

function startsFromCursor({ prompt, prefill, names }: Parameter): boolean {
  return !!prompt && !!prefill && !!names;
}

/** Returns false if the user cancels. */
async function askPrompts(context: Context, form: Form, answers: Answers): Promise<boolean> {
  for (const parameter of form.parameters) {
    const { prompt, promptIf, promptUnless } = parameter;
    if (!prompt) continue;
    if (promptIf && !Object.values(answers).flat().includes(promptIf)) continue;
    if (promptUnless && !isEmpty(answers[promptUnless])) continue;
    if (!(await askOne(context, form, parameter, answers))) return false;
  }
  return true;
}

async function askOne(context: Context, form: Form, parameter: Parameter, answers: Answers) {
  const { key, promptUnless } = parameter;
  const alternative = form.parameters.find((each) => each.promptUnless === key);
  const required = parameter.required && !alternative;
  const answer = await ask(context, form.title, { ...parameter, required }, answers);
  if (answer === undefined) return false;
  answers[key] = answer;
  // Of two parameters that stand in for each other, the one that was answered last counts.
  const other = alternative?.key ?? promptUnless;
  if (other && !isEmpty(answer)) answers[other] = undefined;
  return true;
}

/** Returns false if the user cancels. */
async function askOptions(context: Context, form: Form, answers: Answers): Promise<boolean> {
  for (;;) {
    const items: (vscode.QuickPickItem & { parameter?: Parameter })[] = [
      { label: "$(play) Run" },
      { label: "Options", kind: vscode.QuickPickItemKind.Separator },
      ...form.parameters.map((parameter) => ({
        label: labelOf(parameter),
        description: inert(shownAnswer(parameter, answers[parameter.key])),
        detail: parameter.help === "" ? parameter.prompt : parameter.help,
        parameter,
      })),
    ];
    const placeHolder = "Press Enter to run, or pick an option to change it";
    const picked = await vscode.window.showQuickPick(items, {
      title: form.title,
      placeHolder,
      ignoreFocusOut: true,
    });
    if (!picked?.parameter) return picked !== undefined;
    const { key, type, required } = picked.parameter;
    if (type === "flag") {
      answers[key] = !answers[key];
    } else if (!(await askOne(context, form, picked.parameter, answers))) {
      // A file dialog has no other way to answer "none".
      if (type === "output" && !required) answers[key] = undefined;
    }
  }
}

function shownAnswer({ type, choices }: Parameter, answer: Answer | undefined): string {
  if (type === "flag") return answer ? "yes" : "no";
  if (answer instanceof vscode.Uri) return vscode.workspace.asRelativePath(answer);
  if (answer === undefined) return type === "choice" ? (choices?.[0]?.name ?? "") : "";
  return [answer].flat().join(", ");
}
