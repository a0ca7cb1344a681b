// A theory's text, with numbers for its lines and each error on its own.
import { fill, h } from "./dom.js";

const SIGNS = { error: "✕", wrong: "✕", open: "○", proved: "✓" };
const isFault = ({ status }) => status === "error" || status === "wrong";

export function theoryEditor(onedit) {
  // The text is typed in a transparent field. Beneath it, a copy that wraps in the same way carries the marks.
  const copy = h("div.copy", { "aria-hidden": true }), faults = h("div.faults", { role: "alert" });
  const field = h("textarea", {
    "aria-label": "Text of the theory",
    spellcheck: "false",
    autocapitalize: "off",
    oninput() {
      mirror();
      onedit(field.value);
    },
  });
  let marks = new Map();

  function mirror() {
    const lines = field.value.split("\n");
    while (copy.children.length > lines.length) copy.lastChild.remove();
    while (copy.children.length < lines.length) copy.append(h("div"));
    [...copy.children].forEach((row, at) => {
      const { status = "" } = marks.get(at + 1) ?? {};
      if (row.textContent !== lines[at]) row.textContent = lines[at];
      if (row.className === status && row.dataset.sign) return;
      row.className = status;
      row.dataset.sign = SIGNS[status] ?? at + 1;
    });
  }

  function goTo(line) {
    const lines = field.value.split("\n"), start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    field.focus({ preventScroll: true });
    field.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    copy.children[line - 1]?.scrollIntoView({ block: "nearest" });
  }

  return {
    element: h("div.editor", {}, h("div.scroll", {}, h("div.sheet", {}, copy, field)), faults),
    show(view, isAhead) {
      if (!isAhead && field.value !== view.text) field.value = view.text;
      marks = new Map(view.marks.map((mark) => [mark.line, mark]));
      mirror();
      fill(faults, view.marks.filter(isFault).map(({ line, text }) =>
        h("button.problem", { type: "button", "data-key": `line ${line}`, onclick: () => goTo(line) }, h("b", {}, `Line ${line}: `), text)));
    },
  };
}
