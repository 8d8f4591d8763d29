// Undoes what a step did to files.
import * as fs from "node:fs";
import * as path from "node:path";

/** Returns a function that makes a file or a folder as it is now. It touches only what differs. */
export function snapshot(file: string): () => void {
  if (fs.statSync(file).isFile()) {
    const bytes = fs.readFileSync(file);
    return () => {
      if (!fs.existsSync(file) || !fs.readFileSync(file).equals(bytes))
        fs.writeFileSync(file, bytes);
    };
  }
  const names = fs.readdirSync(file);
  const restorers = names.map((name) => snapshot(path.join(file, name)));
  return () => {
    fs.mkdirSync(file, { recursive: true });
    for (const name of fs.readdirSync(file)) {
      if (!names.includes(name)) fs.rmSync(path.join(file, name), { recursive: true });
    }
    for (const restore of restorers) restore();
  };
}
