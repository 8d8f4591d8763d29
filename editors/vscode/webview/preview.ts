// The preview's page: shows the SVG that the extension sends, and reports clicks.
import type { Box, PageEvent, PageState } from "../src/preview/messages";

declare function acquireVsCodeApi(): { postMessage(event: PageEvent): void };

const ZOOM_STEP = 1.25;
const SMALLEST_READABLE_SCALE = 0.8;
const NATURAL_SCALE = 4 / 3; // Graphviz measures in points

const extension = acquireVsCodeApi();
const picture = element("picture");
let shown: PageState["drawing"];
let chosenScale: number | undefined; // unset until the user zooms

function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}`);
  return found;
}

function render({ mode, canGoBack, caption, drawing }: PageState): void {
  for (const id of ["neighbourhood", "overview"]) element(id).ariaPressed = String(id === mode);
  element("back").hidden = !canGoBack;
  element("caption").textContent = caption;

  const before = shown;
  shown = drawing;
  if (!drawing) {
    picture.replaceChildren();
    return;
  }
  const isNew = drawing.svg !== before?.svg;
  if (isNew) replaceSvg(drawing.svg);
  drawing.boxes.forEach((box, index) => {
    decorate(box, index, index === drawing.focus);
  });
  if (isNew || drawing.focus !== before.focus) {
    const where = isNew ? "center" : "nearest";
    // The corner of a wide picture may be blank, so scroll to the first box if none has the focus.
    const box = picture.querySelector(".focus") ?? (isNew ? picture.querySelector(".node") : null);
    box?.scrollIntoView({ block: where, inline: where });
  }
}

function replaceSvg(text: string): void {
  const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  // These tooltips would show Graphviz's names for the parts, such as "box1->box2".
  for (const title of svg.querySelectorAll(":not(.node) > title")) title.remove();
  picture.replaceChildren(svg);
  applyScale();
}

function decorate(box: Box, index: number, isFocus: boolean): void {
  const group = document.getElementById(`box${index}`);
  if (!group) return;
  group.classList.toggle("focus", isFocus);
  group.tabIndex = 0;
  group.role = "button";
  const title = group.querySelector("title");
  if (title) title.textContent = [box.name, box.message].filter(Boolean).join("\n");
  group.onclick = () => {
    extension.postMessage({ type: "click", box });
  };
  group.onkeydown = ({ key }) => {
    if (key === "Enter") extension.postMessage({ type: "click", box });
  };
}

function fittingScale(): number {
  const size = picture.querySelector("svg")?.viewBox.baseVal;
  if (!size) return NATURAL_SCALE;
  const { clientWidth, clientHeight } = picture;
  return Math.min(NATURAL_SCALE, clientWidth / size.width, clientHeight / size.height);
}

function currentScale(): number {
  return chosenScale ?? Math.max(fittingScale(), SMALLEST_READABLE_SCALE);
}

function applyScale(): void {
  const svg = picture.querySelector("svg");
  if (!svg) return;
  const scale = currentScale();
  svg.setAttribute("width", String(Math.floor(svg.viewBox.baseVal.width * scale)));
  svg.setAttribute("height", String(Math.floor(svg.viewBox.baseVal.height * scale)));
}

/** Zooms around the centre of the panel. */
function zoom(factor: number): void {
  chosenScale = currentScale() * factor;
  const { scrollLeft, scrollTop, clientWidth, clientHeight } = picture;
  applyScale();
  picture.scrollTo(
    (scrollLeft + clientWidth / 2) * factor - clientWidth / 2,
    (scrollTop + clientHeight / 2) * factor - clientHeight / 2,
  );
}

for (const mode of ["neighbourhood", "overview"] as const) {
  element(mode).onclick = () => {
    chosenScale = undefined;
    extension.postMessage({ type: "mode", mode });
  };
}
element("back").onclick = () => {
  extension.postMessage({ type: "back" });
};
element("zoom-in").onclick = () => {
  zoom(ZOOM_STEP);
};
element("zoom-out").onclick = () => {
  zoom(1 / ZOOM_STEP);
};
element("fit").onclick = () => {
  zoom(fittingScale() / currentScale());
};
window.addEventListener("resize", applyScale);
window.addEventListener("message", ({ data }: MessageEvent<PageState>) => {
  render(data);
});
extension.postMessage({ type: "ready" });
