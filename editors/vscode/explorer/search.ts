// The search field, which finds nodes by name or op wherever they are.
import type { Data, NodeName } from "./data";
import { button, html } from "./dom";
import { counted } from "./collections";

const MOST_MATCHES = 50;

interface Match extends NodeName {
  op: string;
}

/** Every word must be in the name or the op. `isDrawn` ranks the nodes of the picture first. */
export function findNodes(
  data: Data,
  query: string,
  isDrawn: (scope: number, node: number) => boolean,
): Match[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return [];
  const ranked: Match[][] = [[], [], [], []];
  data.scopes.forEach((body, scope) => {
    body.nodes.forEach(([node, type], index) => {
      const op = data.types[type]?.op ?? "";
      const texts = [node.toLowerCase(), op.toLowerCase()];
      if (!words.every((word) => texts.some((text) => text.includes(word)))) return;
      const rank = (texts.includes(words.join(" ")) ? 0 : 2) + (isDrawn(scope, index) ? 0 : 1);
      ranked[rank]?.push({ function: body.function, node, op });
    });
  });
  return ranked.flat();
}

export class Search {
  readonly field = html("input", {
    type: "search",
    placeholder: "Find a name or op  ( / )",
    "aria-label": "Find a node",
  });
  private readonly list = html("div", { class: "matches" });
  readonly element = html("div", { class: "search" }, this.field, this.list);

  constructor(find: (query: string) => Match[], go: (name: NodeName) => void) {
    this.field.oninput = this.field.onfocus = () => {
      const matches = find(this.field.value);
      const entries = matches.slice(0, MOST_MATCHES).map((match) =>
        button(
          { title: match.function ?? "" },
          () => {
            go(match);
          },
          html("span", {}, match.node),
          html("small", {}, match.op),
        ),
      );
      const count =
        counted(matches.length, "node") +
        (matches.length > MOST_MATCHES ? `; the first ${MOST_MATCHES} are listed` : "");
      this.list.replaceChildren(
        ...(this.field.value.trim() ? [html("p", { role: "status" }, count), ...entries] : []),
      );
    };
    // Some browsers do not focus a button that is clicked, and the list would close before the click.
    this.list.onmousedown = (event) => {
      event.preventDefault();
    };
    this.element.onkeydown = (event) => {
      const stops = [this.field, ...this.list.querySelectorAll("button")];
      const index = stops.findIndex((stop) => stop === event.target);
      if (event.key === "ArrowDown") stops[index + 1]?.focus();
      else if (event.key === "ArrowUp") stops[index - 1]?.focus();
      else if (event.key === "Enter" && index === 0) stops[1]?.click();
      else return;
      event.preventDefault();
    };
  }
}
