// The connection to the language server.
import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  type ErrorHandler,
  ExecuteCommandRequest,
  LanguageClient,
  MessageType,
  ShowMessageNotification,
  type ShowMessageParams,
  ShowMessageRequest,
  type ShowMessageRequestParams,
  State,
} from "vscode-languageclient/node";

import { commandTitles } from "./command_titles";
import { inert, messageOf, showError, withInertErrors } from "./notifications";
import { findProgram } from "./program";
import { withProgress } from "./progress";

/** The URI scheme under which a binary graph file is open as text. */
export const BINARY_SCHEME = "graphdef";

// Other extensions register .pbtxt under these language ids. The server attaches to all of them.
const GRAPHS = [
  ...["file", "untitled"].flatMap((scheme) => [
    ...["pbtxt", "textproto", "prototext"].map((language) => ({ scheme, language })),
    { scheme, pattern: "**/*.{pbtxt,PBTXT,txtpb,textpb,textproto}" },
  ]),
  { scheme: BINARY_SCHEME, language: "pbtxt" },
];

export function isGraph(document: vscode.TextDocument): boolean {
  return vscode.languages.match(GRAPHS, document) > 0;
}

/** The parameters of the notification `graphdef/targets`. */
export interface Targets {
  uri: string;
  /** The labels of the document's targets, oldest first. */
  targets: string[];
  device: "cpu" | "gpu" | null;
  /** The TensorFlow version that decides if there is no target. */
  builtin: string;
  /** The versions that a target may name, oldest first. */
  releases: string[];
}

export class Server {
  /** Unset until a graph is opened. It resolves to undefined if the server failed to start. */
  private client: Promise<LanguageClient | undefined> | undefined;
  private readonly log = vscode.window.createOutputChannel("GraphDef", { log: true });
  private readonly started = new vscode.EventEmitter<void>();
  readonly onDidStart = this.started.event;
  private readonly gaveUp = new vscode.EventEmitter<void>();
  /** Fires when the server cannot start, or has crashed too often to be started again. */
  readonly onDidGiveUp = this.gaveUp.event;
  private readonly targets = new vscode.EventEmitter<Targets>();
  readonly onDidSetTargets = this.targets.event;

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(this.log, this.started, this.gaveUp, this.targets);
  }

  /** Starts the server, unless that has been tried already. */
  async startOnce(): Promise<void> {
    if (!this.client) await this.restart();
  }

  get wasStarted(): boolean {
    return this.client !== undefined;
  }

  /** Stops the server if it is running, and starts it. Shows an error to the user on failure. */
  async restart(): Promise<void> {
    this.client = this.stop()
      .then(() => this.start())
      .catch((error: unknown) => {
        void this.giveUp(messageOf(error));
        return undefined;
      });
    await this.client;
  }

  async stop(): Promise<void> {
    const client = await this.client;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop cleanly: ${messageOf(error)}`);
    });
  }

  /** Tells the server to ask for its settings again. */
  async settingsChanged(): Promise<void> {
    const client = await this.client;
    if (client?.state === State.Stopped) return;
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
  }

  async send<Result>(method: string, params: object): Promise<Result> {
    return (await this.connected()).sendRequest<Result>(method, params);
  }

  /** Sends an LSP request whose parameters are `params` plus the document's `textDocument`. */
  async request<Result>(method: string, document: vscode.TextDocument, params: object) {
    const client = await this.connected();
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    return client.sendRequest<Result>(method, { textDocument, ...params });
  }

  /** Like `request`, with a progress notification that can cancel it. */
  requestWithProgress<Result>(
    title: string,
    method: string,
    document: vscode.TextDocument,
    params: object,
  ) {
    return this.sendWithProgress<Result>(title, method, {
      textDocument: { uri: document.uri.toString() },
      ...params,
    });
  }

  /** Runs one of the server's commands on the document, with such a notification. */
  execute<Result>(title: string, command: string, document: vscode.TextDocument, argument: object) {
    return this.sendWithProgress<Result>(title, ExecuteCommandRequest.method, {
      command,
      arguments: [{ textDocument: { uri: document.uri.toString() }, ...argument }],
    });
  }

  /** Puts this editor's settings and commands in place of the command line's flags and commands. */
  async reword(messages: string[]): Promise<string[]> {
    return (await this.connected()).sendRequest<string[]>("graphdef/reword", { messages });
  }

  async experimentalCapabilities<Capabilities>(): Promise<Capabilities> {
    const client = await this.connected();
    return (client.initializeResult?.capabilities.experimental ?? {}) as Capabilities;
  }

  private sendWithProgress<Result>(title: string, method: string, params: object): Promise<Result> {
    return withProgress(
      title,
      async (token) => (await this.connected()).sendRequest<Result>(method, params, token),
      (result) => typeof result === "object" && result !== null && "output" in result,
    );
  }

  private async connected(): Promise<LanguageClient> {
    await this.startOnce();
    const client = await this.client;
    if (client && client.state !== State.Stopped) return client;
    throw new Error('The server is not running. Run "GraphDef: Restart the Server".');
  }

  private async start(): Promise<LanguageClient> {
    const errorHandler: ErrorHandler = {
      error: (...details) => restarter.error(...details),
      closed: async () => {
        const { action } = await restarter.closed();
        if (action === CloseAction.DoNotRestart) {
          void this.giveUp("graphdef-ls keeps crashing, so graphs are not being checked.");
        }
        return { action, handled: true };
      },
    };
    const client = new LanguageClient(
      "graphdef",
      "graphdef-ls",
      { command: findProgram(this.context), args: ["--stdio"] },
      {
        documentSelector: GRAPHS,
        outputChannel: this.log,
        errorHandler,
        initializationOptions: () => vscode.workspace.getConfiguration("graphdef"),
        middleware: {
          executeCommand: (command, args, next) =>
            command.startsWith("graphdef.edit.") && isOnActiveDocument(args[0])
              ? vscode.commands.executeCommand("graphdef-ls.codeAction", command, args[0])
              : withInertErrors<unknown>(next(command, args)),
          prepareRename: (document, position, token, next) =>
            withInertErrors(next(document, position, token)),
          provideRenameEdits: (document, position, name, token, next) =>
            withInertErrors(next(document, position, name, token)),
        },
      },
    );
    const restarter = client.createDefaultErrorHandler();
    client.registerFeature({
      fillClientCapabilities: (capabilities) => {
        capabilities.experimental = {
          graphdefTargets: true,
          graphdefBinaryScheme: BINARY_SCHEME,
          graphdefCommands: commandTitles(this.context),
        };
      },
      initialize: () => undefined,
      getState: () => ({ kind: "static" }),
      clear: () => undefined,
    });
    client.onNotification("graphdef/targets", (targets: Targets) => {
      this.targets.fire(targets);
    });
    client.onNotification(ShowMessageNotification.type, showMessage);
    client.onRequest(ShowMessageRequest.type, askToConfirm);
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) this.started.fire();
    });
    await client.start();
    return client;
  }

  private async giveUp(reason: string): Promise<void> {
    this.gaveUp.fire();
    const [restart, log, settings] = ["Restart", "Show the Log", "Open Settings"];
    const choice = await vscode.window.showErrorMessage(inert(reason), restart, log, settings);
    if (choice === restart) await this.restart();
    if (choice === log) this.log.show();
    if (choice === settings) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "graphdef.server.path");
    }
  }
}

function isOnActiveDocument(argument: unknown): boolean {
  const { textDocument } = (argument ?? {}) as { textDocument?: { uri?: string } };
  const active = vscode.window.activeTextEditor;
  return active !== undefined && textDocument?.uri === active.document.uri.toString();
}

/** Uses a modal dialog, because a notification would cut a long list of names short. */
async function askToConfirm({ message, actions = [] }: ShowMessageRequestParams) {
  const items = actions.map(({ title }) => ({ title, isCloseAffordance: title === "Cancel" }));
  const chosen = await vscode.window.showWarningMessage(inert(message), { modal: true }, ...items);
  return chosen ? { title: chosen.title } : null;
}

function showMessage({ type, message }: ShowMessageParams): void {
  if (type === MessageType.Error) showError(message);
  else if (type === MessageType.Warning) void vscode.window.showWarningMessage(inert(message));
  else void vscode.window.showInformationMessage(inert(message));
}
