// npm run package [-- --server PROGRAM] [--out FILE]: bundles the extension into a .vsix.
import { createVSIX } from "@vscode/vsce";
import { build, type BuildOptions } from "esbuild";
import * as fs from "node:fs";
import * as path from "node:path";
import { parseArgs } from "node:util";

import { thirdPartyNotices } from "./notices";

/** Returns the paths of the source files that were bundled. */
async function bundle(options: BuildOptions): Promise<string[]> {
  const result = await build({ ...options, bundle: true, minify: true, metafile: true });
  return Object.keys(result.metafile.inputs);
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: { server: { type: "string" }, out: { type: "string" } },
  });
  // npm runs scripts in the package's folder, but the user's paths are relative to INIT_CWD.
  const given = (file: string) => path.resolve(process.env.INIT_CWD ?? ".", file);

  fs.rmSync("dist", { recursive: true, force: true });
  const inputs = await Promise.all([
    bundle({
      entryPoints: { extension: "src/extension.ts" },
      outdir: "dist",
      platform: "node",
      target: "node20",
      external: ["vscode"],
    }),
    bundle({
      entryPoints: ["explorer/webview.ts", "explorer/explorer.css"],
      outdir: "dist/explorer",
    }),
  ]);
  fs.writeFileSync("dist/THIRD_PARTY_NOTICES", thirdPartyNotices(inputs.flat()));
  for (const file of ["LICENSE", "NOTICE"]) fs.copyFileSync(`../../${file}`, `dist/${file}`);
  if (values.server !== undefined) fs.copyFileSync(given(values.server), "dist/graphdef-ls");

  await createVSIX({
    packagePath: values.out === undefined ? "graphdef-ls.vsix" : given(values.out),
    target: values.server === undefined ? undefined : `${process.platform}-${process.arch}`,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
}

main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
