// Undo, redo, and the steps taken so far.
import { button, h, refill, stepThrough } from "./dom.js";
import { stepName } from "./offers.js";

export function historyBar(send) {
  const undo = button("Undo", () => send({ do: "undo" }), { title: "Ctrl+Z" });
  const redo = button("Redo", () => send({ do: "redo" }), { title: "Ctrl+Shift+Z" });
  const list = h("ol", { "aria-label": "History", onkeydown: stepThrough });
  return {
    element: h("div.history", {}, undo, redo, list),
    show({ history = [], at = 0, sides = [] }) {
      undo.disabled = !at;
      redo.disabled = at === history.length;
      const names = ["start", ...history.map((turn) => `${stepName(turn)}${sides[1] && turn.side ? " (right)" : ""}`)];
      const stop = (name, number) =>
        button(name, () => send({ do: "go to", number }), {
          "data-key": `stop ${number}`,
          "aria-current": number === at ? "step" : "false",
          tabindex: number === at ? 0 : -1,
          class: number > at && "undone",
        });
      refill(list, names.map((name, number) => h("li", {}, stop(name, number))));
      const current = list.children[at];
      requestAnimationFrame(() => (list.scrollLeft = current.offsetLeft - list.clientWidth / 2));
    },
  };
}
