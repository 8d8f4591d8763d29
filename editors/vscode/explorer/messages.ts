// The messages between the extension and the preview's page.
import type { Data, NodeName, Settings } from "./data";

export type ToPage =
  | { type: "model"; uri: string; title: string; data: Data; settings: Settings }
  | { type: "cursor"; cursor: NodeName | null; follow: boolean }
  | { type: "notice"; text: string };

export type FromPage = { type: "ready" } | { type: "reveal"; name: NodeName };

/** The part of the page's saved state that the extension needs to restore the preview. */
export interface SavedSource {
  uri: string;
}
