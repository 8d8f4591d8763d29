// Shows what a command has to say, in full. A notification drops line breaks and cuts a long text.
import * as vscode from "vscode";

import { inert } from "../notifications";

const LONGEST_NOTIFICATION = 200;

export class Notes implements vscode.Disposable {
  private channel: vscode.OutputChannel | undefined;

  dispose(): void {
    this.channel?.dispose();
  }

  show(title: string, notes: string[]): void {
    if (notes.length === 0) return;
    const channel = (this.channel ??= vscode.window.createOutputChannel("GraphDef Notes"));
    const text = notes.join("\n");
    channel.replace(`${title}\n\n${text}\n`);
    if (text.includes("\n") || text.length > LONGEST_NOTIFICATION) {
      channel.show(true);
      return;
    }
    // VS Code shows only the first line of a notification that has no button.
    void vscode.window.showInformationMessage(inert(text), "Show in Output").then((pressed) => {
      if (pressed) channel.show(true);
    });
  }
}
