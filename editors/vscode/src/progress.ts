// Shows that work is going on, once it has taken long enough to notice.
import * as vscode from "vscode";

import { inert } from "./notifications";

const QUIET_MILLISECONDS = 500;

/**
 * Runs `work`, whose token fires when the user presses Cancel. This then throws a CancellationError,
 * unless the work still succeeds and `isDone` says that its result cannot be taken back.
 */
export async function withProgress<T>(
  title: string,
  work: (token: vscode.CancellationToken) => Promise<T>,
  isDone: (result: T) => boolean = () => false,
): Promise<T> {
  const source = new vscode.CancellationTokenSource();
  const result = work(source.token);
  const timer = setTimeout(() => {
    const location = vscode.ProgressLocation.Notification;
    const options = { location, title: inert(title), cancellable: true };
    void vscode.window.withProgress(options, (_, token) => {
      token.onCancellationRequested(() => {
        source.cancel();
      });
      return Promise.allSettled([result]);
    });
  }, QUIET_MILLISECONDS);
  try {
    const value = await result;
    if (source.token.isCancellationRequested && !isDone(value))
      throw new vscode.CancellationError();
    return value;
  } catch (error) {
    throw source.token.isCancellationRequested ? new vscode.CancellationError() : error;
  } finally {
    clearTimeout(timer);
    source.dispose();
  }
}
