// A file system that presents binary graph files as text. `graphdef:/a/frozen.pb` is the text of
// `/a/frozen.pb`, and the server converts it in both directions.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as vscode from "vscode";

import { inert, messageOf } from "./notifications";
import { BINARY_SCHEME, type Server } from "./server";

const POLL_MILLISECONDS = 1000;
/** VS Code gives no longer text to extensions, so the server could not keep its weights at hand. */
const LONGEST_EDITABLE_TEXT = 50 * 1024 * 1024;

export function hasBinaryName(uri: vscode.Uri): boolean {
  return /\.(pb|meta|binpb)$/i.test(uri.path);
}

export function onDisk(uri: vscode.Uri): vscode.Uri {
  return uri.with({ scheme: "file" });
}

export class BinaryFiles implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  /** The text that `isBinaryGraph` read, kept so that opening the file does not convert it again. */
  private prefetched: { path: string; version: number; text: string } | undefined;
  /** For each path, how often `reload` was called. */
  private readonly reloads = new Map<string, number>();
  private readonly tooLongToEdit = new Set<string>();

  constructor(private readonly server: Server) {}

  /** Throws if the file is a binary graph that cannot be read, such as one that is cut short. */
  async isBinaryGraph(uri: vscode.Uri): Promise<boolean> {
    const { size: version } = await this.stat(uri);
    const text = await this.convert(uri);
    this.prefetched = text === undefined ? undefined : { path: uri.path, version, text };
    return text !== undefined;
  }

  /** Makes VS Code read a file again although it has not changed. Its text must have no changes. */
  reload(uri: vscode.Uri): void {
    this.reloads.set(uri.path, (this.reloads.get(uri.path) ?? 0) + 1);
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  /**
   * VS Code refuses to save over a changed file only if both its time and its size differ, and a
   * retrained model has the same size. So `size` here is a number that differs for each version of
   * the file. It is small, because VS Code asks before it opens a large file.
   */
  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const stat = await vscode.workspace.fs.stat(onDisk(uri));
    const { ino, size, mtimeMs, ctimeMs } = await fs.promises.stat(uri.fsPath);
    const version = [ino, size, mtimeMs, ctimeMs, this.reloads.get(uri.path)].join();
    const hash = createHash("sha256").update(version).digest().readUInt32LE();
    if (this.tooLongToEdit.has(uri.path)) stat.permissions = vscode.FilePermission.Readonly;
    // Unlike the modification time, the status time also advances when an older file is moved here.
    return { ...stat, mtime: Math.ceil(ctimeMs), size: hash % 2 ** 20 };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const prefetched = this.prefetched;
    this.prefetched = undefined;
    const { size: version } = await this.stat(uri);
    const isFresh = prefetched?.path === uri.path && prefetched.version === version;
    const text = isFresh ? prefetched.text : await this.convert(uri).catch(asFileSystemError);
    if (text !== undefined) return Buffer.from(text);
    // "Save As" creates an empty file and reads it, and its target may have the name of a text file.
    if (!hasBinaryName(uri) || (await fs.promises.stat(uri.fsPath)).size === 0) {
      return vscode.workspace.fs.readFile(onDisk(uri));
    }
    throw vscode.FileSystemError.Unavailable("The file is not a binary TensorFlow graph.");
  }

  /** VS Code has compared the result of `stat` with the version that it read, and asked the user. */
  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const params = { uri: uri.toString(), text: new TextDecoder().decode(content) };
    await this.server.send("graphdef/writeBinary", params).catch(asFileSystemError);
  }

  /** Polls, because a file system event is lost if an exporter removes the whole folder first. */
  watch(uri: vscode.Uri): vscode.Disposable {
    const listener = ({ nlink }: fs.Stats) => {
      const type = nlink === 0 ? vscode.FileChangeType.Deleted : vscode.FileChangeType.Changed;
      this.changed.fire([{ type, uri }]);
    };
    fs.watchFile(uri.fsPath, { interval: POLL_MILLISECONDS }, listener);
    return new vscode.Disposable(() => {
      fs.unwatchFile(uri.fsPath, listener);
    });
  }

  readDirectory(uri: vscode.Uri): Thenable<[string, vscode.FileType][]> {
    return vscode.workspace.fs.readDirectory(onDisk(uri));
  }

  createDirectory(uri: vscode.Uri): Thenable<void> {
    return vscode.workspace.fs.createDirectory(onDisk(uri));
  }

  delete(): never {
    throw vscode.FileSystemError.NoPermissions("Delete the file in the Explorer.");
  }

  rename(): never {
    throw vscode.FileSystemError.NoPermissions("Rename the file in the Explorer.");
  }

  /** Returns undefined if the file is not a binary graph. */
  private async convert(uri: vscode.Uri): Promise<string | undefined> {
    const params = { uri: uri.with({ scheme: BINARY_SCHEME }).toString() };
    const file = await this.server.send<{ text: string } | null>("graphdef/readBinary", params);
    if (file && file.text.length > LONGEST_EDITABLE_TEXT) this.tooLongToEdit.add(uri.path);
    else this.tooLongToEdit.delete(uri.path);
    return file?.text;
  }
}

function asFileSystemError(error: unknown): never {
  throw new vscode.FileSystemError(inert(messageOf(error)));
}
