// The tab for a sentence.
import { button, fill, h, panel, refill } from "./dom.js";
import { compositionChooser, problemLine, typedLine } from "./fields.js";
import { comparisonPanel, sharesTable, vectorPanel } from "./numbers.js";
import { Stage } from "./stage.js";

export function sentenceTab(session) {
  const send = (action) => session.send(action);
  const first = typedLine(session, "type", "Sentence", "Type a sentence, such as “happy kids play games”");
  const second = typedLine(session, "type second", "Second sentence", "Compare with a second sentence");
  const composition = compositionChooser(session), problem = problemLine(), stage = new Stage("Diagram");
  const [readings, words, inspector, pictures, results, comparison, shares, caption] = [
    "readings", "words", "inspector", "pictures", "results", "comparison", "shares", "caption.quiet",
  ].map((name) => h(`div.${name}`));
  let shown = {}, chosen = -1;
  stage.element.append(caption);
  pictures.append(stage.element);

  function choose(number) {
    chosen = number === chosen ? -1 : number;
    showWords();
  }

  /** Find the word whose name in the picture lies nearest above or below the pointer. */
  function wordAt({ clientX, clientY }) {
    const labels = [...(stage.svg?.querySelectorAll("text[text-anchor]") ?? [])];
    const label = labels.find((each) => {
      const { left, right, top, bottom, height } = each.getBoundingClientRect();
      return left - 6 < clientX && clientX < right + 6 && top - 6 < clientY && clientY < bottom + 2 * height;
    });
    return (shown.words ?? []).findIndex(({ name }) => name === label?.textContent);
  }
  stage.room.addEventListener("click", (event) => choose(wordAt(event)));
  stage.room.addEventListener("pointermove", (event) => stage.room.classList.toggle("pointing", wordAt(event) >= 0));

  function showWords() {
    const list = shown.words ?? [], word = list[chosen], allOpen = list.every((each) => each.opened);
    const chip = ({ name, type, pinned, opened, separated }, number) =>
      h("button.word", { type: "button", "data-key": `word ${number}`, "aria-pressed": number === chosen, onclick: () => choose(number) },
        h("b", {}, name), " ", h("code", {}, type),
        Object.entries({ pinned, open: opened, separated }).map(([tag, is]) => is && h("i", {}, tag)));
    refill(words, list.map(chip));
    const openAll = button(allOpen ? "Close all" : "Open all", () => send({ do: "open all", number: +!allOpen }), { "data-key": "all" });
    fill(inspector, word ? wordControls(word) : list.length > 0 && h("span.quiet", {}, "Choose a word to open it, separate it or pin its type."),
      list.length > 0 && h("span.spacer"), list.length > 0 && openAll);
  }

  function wordControls({ name, type, pinned, opened, separated, separable }) {
    const input = h("input.type", { value: type, "aria-label": `Type of ${name}`, "data-key": "type", spellcheck: "false", autocapitalize: "off" });
    const pin = (event) => {
      event.preventDefault();
      send({ do: "pin", name, text: input.value });
    };
    return [
      button(opened ? "Close" : "Open", () => send({ do: "open", name }), { "data-key": "open", disabled: separated }),
      button(separated ? "Rejoin" : "Separate", () => send({ do: "separate", name }), {
        "data-key": "separate",
        disabled: !separable,
        title: !separable && "Under this composition it has no tensor with two legs.",
      }),
      h("form", { onsubmit: pin }, input, h("button", { "data-key": "pin" }, "Pin type")),
      pinned && button("Unpin", () => send({ do: "pin", name })),
    ];
  }

  function showReadings({ reading, pins }) {
    const to = (label, title, number) =>
      button(label, () => send({ do: "reading", number }), { title, "aria-label": title, disabled: number < 0 });
    const unpin = (name) => button(`Unpin “${name}”`, () => send({ do: "pin", name }));
    fill(readings, shown.words
      ? [to("‹", "Previous reading", reading - 1), h("span", {}, `Reading ${reading + 1}`), to("›", "Next reading", reading + 1)]
      : shown.error && Object.keys(pins).map(unpin));
  }

  function showInsets(insets) {
    while (pictures.children[1]) pictures.lastChild.remove();
    for (const { name, picture } of insets) {
      const inset = new Stage(`Wiring of ${name}`);
      pictures.appendChild(inset.element).append(h("div.caption", {}, name));
      inset.show(picture);
    }
  }

  function showResults({ formula, einsum, operands, influence, triples = [] }) {
    const listed = (names) => names.join(", ") || "none";
    fill(results,
      formula && panel("Formula", h("p.formula", {}, formula)),
      influence && panel("Influence", h("p", {}, "On the direction: ", h("b", {}, listed(influence.direction))),
        h("p", {}, "On the length only: ", h("b", {}, listed(influence.length)))),
      einsum && panel("Einsum", h("code.einsum", {}, einsum), h("p.einsum.quiet", {}, `of ${listed(operands)}`)),
      shown.vector && vectorPanel(shown));
    fill(caption, triples.map((parts) => h("span", {}, parts.join(" → "))));
  }

  return {
    element: h("div.tab", {},
      h("div.bar", {}, first.element, readings, composition.element),
      h("div.main", {}, problem.element, pictures, words, inspector,
        h("div.compare", {}, second.element, comparison, shares)),
      h("aside", {}, results)),
    focus: () => first.element.value || first.element.focus(),
    show(view, work, moves) {
      if (view.words?.[chosen]?.name !== shown.words?.[chosen]?.name) chosen = -1;
      shown = view;
      first.show(work.sentence.text);
      second.show(work.sentence.second);
      composition.show(view, work);
      problem.show(view.error);
      showReadings(work.sentence);
      showWords();
      showResults(view);
      showInsets(view.insets ?? []);
      fill(comparison, comparisonPanel(view, work.sentence.composition));
      fill(shares, view.shares && sharesTable(view.shares));
      stage.show(view.picture, moves);
    },
  };
}
