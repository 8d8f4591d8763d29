// Graphviz can take minutes on a graph with many long edges and cannot be interrupted, so it runs
// on a worker thread that can be terminated.
import { once } from "node:events";
import { Worker } from "node:worker_threads";

export class Layout {
  private idle: Worker | undefined;
  private latest: { dot: string; svg: Promise<string>; abandon: AbortController } | undefined;

  constructor(private readonly workerScript: string) {}

  /** Reuses the previous layout if `dot` is unchanged. Otherwise cancels it and starts a new one. */
  toSvg(dot: string, limitSeconds: number): Promise<string> {
    if (this.latest?.dot !== dot) {
      this.forget();
      const abandon = new AbortController();
      this.latest = { dot, abandon, svg: this.run(dot, limitSeconds, abandon) };
    }
    return this.latest.svg;
  }

  forget(): void {
    this.latest?.abandon.abort(new Error("The layout was abandoned."));
    this.latest = undefined;
  }

  dispose(): void {
    this.forget();
    void this.idle?.terminate();
    this.idle = undefined;
  }

  private async run(dot: string, limitSeconds: number, abandon: AbortController): Promise<string> {
    const worker = this.idle ?? new Worker(this.workerScript);
    this.idle = undefined;
    const timer = setTimeout(() => {
      const advice = "Lower graphdef.preview.max-boxes, or raise graphdef.preview.time-limit.";
      abandon.abort(new Error(`The layout took more than ${limitSeconds} s. ${advice}`));
    }, limitSeconds * 1000);
    try {
      worker.postMessage(dot);
      const [svg] = (await once(worker, "message", { signal: abandon.signal })) as [string];
      this.idle = worker;
      return svg;
    } catch (error) {
      void worker.terminate();
      throw abandon.signal.aborted ? abandon.signal.reason : error;
    } finally {
      clearTimeout(timer);
    }
  }
}
