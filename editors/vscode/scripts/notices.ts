// Collects the licence notices of the npm packages that are bundled into the extension.
import * as fs from "node:fs";
import * as path from "node:path";

/** `inputs` are the paths of the bundled source files. */
export function thirdPartyNotices(inputs: string[]): string {
  const folders = inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(folders)]
    .sort()
    .map(noticeOf)
    .join(`\n${"-".repeat(80)}\n\n`);
}

function noticeOf(folder: string): string {
  const read = (file: string) => fs.readFileSync(file, "utf8");
  const manifest = read(path.join(folder, "package.json"));
  const { name, version } = JSON.parse(manifest) as { name: string; version: string };
  const own = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|thirdparty)/i.test(file));
  if (own.length === 0) throw new Error(`${name} has no licence file to ship with it`);
  const files = own.map((file) => path.join(folder, file));
  return [`${name} ${version}\n`, ...files.map(read)].join("\n");
}
