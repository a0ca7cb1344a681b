// The fields that the tabs for a sentence and for rewriting share.
import { chooser, h, same } from "./dom.js";

/** A line of text that is sent as it is typed. An answer never overwrites what has been typed since. */
export function typedLine(session, kind, label, placeholder) {
  const input = h("input.line", {
    "aria-label": label,
    placeholder,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    oninput: () => session.send({ do: kind, text: input.value }),
  });
  return {
    element: input,
    show(text) {
      if (!session.isAhead(kind) && input.value !== text) input.value = text;
      input.style.setProperty("--letters", Math.ceil(text.length / 10) * 10 + 10);
    },
  };
}

export function compositionChooser(session) {
  const { element, show } = chooser("Composition", (name) => session.send({ do: "composition", name }));
  return { element, show: (view, work) => show([...same(view.compositions), ["", "none: types only"]], work.sentence.composition) };
}

export function problemLine() {
  const element = h("p.problem", { role: "alert", hidden: true });
  return {
    element,
    show(text) {
      element.hidden = !text;
      element.textContent = text ?? "";
    },
  };
}
