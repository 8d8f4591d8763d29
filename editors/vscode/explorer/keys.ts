// The keyboard.
import type { Viewport } from "./viewport";

export const ZOOM_STEP = 1.25;
const PAN_STEP = 80;

/** `commands` are by key, as in "f" or "Alt+ArrowLeft". */
export function listenToKeys(viewport: Viewport, commands: Record<string, () => void>): void {
  const page = () => 0.8 * viewport.element.clientHeight;
  const pan = (right: number, down: number) => () => {
    viewport.pan(right, down);
  };
  const zoom = (factor: number) => () => {
    viewport.zoomBy(factor);
  };
  window.addEventListener(
    "keydown",
    (event) => {
      const all: Record<string, (() => void) | undefined> = {
        ArrowLeft: pan(-PAN_STEP, 0),
        ArrowRight: pan(PAN_STEP, 0),
        ArrowUp: pan(0, -PAN_STEP),
        ArrowDown: pan(0, PAN_STEP),
        PageUp: pan(0, -page()),
        PageDown: pan(0, page()),
        "+": zoom(ZOOM_STEP),
        "=": zoom(ZOOM_STEP),
        "-": zoom(1 / ZOOM_STEP),
        ...commands,
      };
      const modifier = event.ctrlKey || event.metaKey ? "Ctrl+" : event.altKey ? "Alt+" : "";
      const command = all[modifier + event.key];
      const isTyping =
        event.target instanceof Element && event.target.closest(".search, select, aside");
      if (!command || (isTyping && event.key !== "Escape")) return;
      event.preventDefault();
      // VS Code would otherwise run its own command for the key too.
      event.stopPropagation();
      command();
    },
    true,
  );
}
