// The entry point of VS Code's preview.
import { Explorer } from "./explorer";
import type { FromPage, SavedSource, ToPage } from "./messages";
import type { Place } from "./place";

const MOST_SAVED_PLACES = 20;

interface State extends SavedSource {
  /** By URI, the most recent last. */
  places: [string, Place][];
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): State | undefined;
  setState(state: State): void;
};

const extension = acquireVsCodeApi();
const places = new Map(extension.getState()?.places);
let uri: string | undefined;

const explorer = new Explorer({
  reveal(name) {
    extension.postMessage({ type: "reveal", name });
  },
  save(place) {
    if (uri === undefined) return;
    places.delete(uri);
    places.set(uri, place);
    extension.setState({ uri, places: [...places].slice(-MOST_SAVED_PLACES) });
  },
});

window.addEventListener("message", ({ data: message }: MessageEvent<ToPage>) => {
  if (message.type === "notice") {
    explorer.showNotice(message.text);
  } else if (message.type === "cursor") {
    explorer.setCursor(message.cursor, message.follow);
  } else if (message.uri === uri) {
    explorer.update(message.data, message.settings);
  } else {
    uri = message.uri;
    explorer.open(message.title, message.data, message.settings, places.get(uri));
  }
});
extension.postMessage({ type: "ready" });
