// The tab for rewriting by hand.
import { button, chooser, fill, h, panel, same } from "./dom.js";
import { compositionChooser, problemLine, typedLine } from "./fields.js";
import { historyBar } from "./history.js";
import { OfferedStage } from "./offers.js";

export function rewriteTab(session) {
  const send = (action) => session.send(action);
  const line = typedLine(session, "type", "Sentence", "Type a sentence, such as “kids play games”");
  const composition = compositionChooser(session), problem = problemLine(), history = historyBar(send);
  const diagram = chooser("Start from", (name) => send({ do: "diagram", name }));
  const rules = chooser("Rules", (name) => send({ do: "rules", name }));
  const stage = new OfferedStage("Diagram", session);
  const formula = h("div");
  const runs = [["Yank all", "yank"], ["Fuse all", "fuse"], ["Finish", "finish"]].map(([label, how]) =>
    button(label, () => send({ do: how }), { title: `Key: ${{ yank: "Y", fuse: "F", finish: "N" }[how]}`, class: how === "finish" && "primary" }));
  return {
    element: h("div.tab", {},
      h("div.bar", {}, diagram.element, line.element, composition.element),
      h("div.main", {}, problem.element, stage.element, history.element),
      h("aside", {}, formula, panel("Steps", h("div.runs", {}, runs),
        h("p.quiet", {}, "Point at the diagram, and click what lights up."), stage.list, rules.element))),
    keys: { y: "yank", f: "fuse", n: "finish" },
    lists: [stage.list],
    focus: () => line.element.value || line.element.focus(),
    show(view, work, moves) {
      const isGiven = view.diagrams.includes(work.diagram);
      diagram.element.hidden = !view.diagrams.length;
      diagram.show([...same(view.diagrams), ["", "a sentence"]], isGiven ? work.diagram : "");
      line.element.hidden = composition.element.hidden = isGiven;
      line.show(work.sentence.text);
      composition.show(view, work);
      rules.show([["", "only the built-in laws"], ...same(view.theories)], view.theories.includes(work.rules) ? work.rules : "");
      problem.show(view.error || view.problem);
      for (const run of runs) run.disabled = !view.sides;
      fill(formula, view.formula && panel("Formula", h("p.formula", {}, view.formula)));
      history.show(view);
      stage.showSide(view.sides?.[0], moves);
    },
  };
}
