// The tab for proofs.
import { button, chooser, fill, h, same } from "./dom.js";
import { theoryEditor } from "./editor.js";
import { problemLine } from "./fields.js";
import { historyBar } from "./history.js";
import { OfferedStage, stepName } from "./offers.js";
import { parsePicture } from "./stage.js";
import { filePicker } from "./takeaway.js";

const POLL_MS = 150;

export function proofTab(session, warn) {
  const send = (action) => session.send(action);
  const act = (label, name, attributes) => button(label, () => send({ do: name }), attributes);
  let shown = {}, timer;
  const theory = chooser("Theory", (name) => send({ do: "theory", name }));
  const theorem = chooser("Theorem", (name) => send({ do: "theorem", name }));
  const editor = theoryEditor((text) => send({ do: "type theory", name: shown.theory, text }));
  // The first of several files is opened last, and so is the one on show. The others may be its imports.
  const pick = filePicker(warn, (files) => files.reverse().forEach((file) => send({ do: "open theory", ...file })));
  const preview = h("figure.preview", { "aria-hidden": true });
  const stages = ["Left side", "Right side"].map((label, side) => new OfferedStage(label, session, side, showPreview));
  const problem = problemLine(), history = historyBar(send);
  const sign = h("div.sign"), controls = h("div.controls"), progress = h("span.quiet.figures"), draft = h("div.draft");
  const fresh = (suffix) => button(`New ${suffix}`, () => send({ do: "new theory", name: suffix }));
  let state;

  function showControls({ sides, met, search, holds }) {
    progress.textContent = search ? `${search.diagrams.toLocaleString()} diagrams in ${search.seconds.toFixed(0)} s` : "";
    // A button that was replaced at each report could not be clicked.
    if (state === (state = JSON.stringify([!sides, met, !search, holds]))) return;
    fill(controls, sides && (
      search ? [h("span.spinner"), progress, act("Cancel", "cancel")]
      : met ? [h("strong.met", { role: "status" }, "✓ The sides meet"), !holds && act("Write into the theory", "adopt", { class: "primary" })]
      : [holds && act("Show the file's proof", "replay"), act("Search", "search", { class: "primary", title: "Let the search finish the proof" })]));
  }

  function showPreview(offer, picture) {
    const spelling = picture && !offer.law && Object.hasOwn(shown.spellings, offer.rule) && shown.spellings[offer.rule];
    fill(preview, picture && [
      h("figcaption", {}, h("b", {}, stepName(offer)), " ", spelling && h("code", {}, spelling), h("p.quiet", {}, "leads to")),
      parsePicture(picture),
    ]);
  }

  function showDraft({ draft: kind, theory: name }) {
    const revert = () => confirm(`Discard your text of ${name}?`) && send({ do: "revert" });
    fill(draft, kind && [
      h("span.quiet", {}, kind === "own" ? "Kept in this browser." : "Edited here. The file is unchanged."),
      button(kind === "own" ? "Remove" : "Revert", revert),
    ]);
  }

  return {
    element: h("div.tab.proof", {},
      h("div.theory", {}, h("div.bar", {}, theory.element),
        h("div.bar", {}, button("Open…", pick.open), pick.element, fresh(".rules"), fresh(".chyp")), editor.element, draft, preview),
      h("div.main", {}, h("div.bar", {}, theorem.element, h("span.spacer"), controls), problem.element,
        h("div.sides", {}, stages[0].element, sign, stages[1].element, stages[0].list, h("div"), stages[1].list), history.element)),
    lists: stages.map(({ list }) => list),
    show(view, _, moves, action) {
      shown = view;
      clearTimeout(timer);
      if (view.search) timer = setTimeout(() => session.work.job === "proof" && send({ do: "poll" }), POLL_MS);
      showControls(view);
      if (action.do === "poll" && view.search) return;
      theory.show(same(view.theories), view.theory);
      if (view.theorems) theorem.show(view.theorems.map(({ name, status }) => [name, `${name} (${status})`]), view.theorem);
      editor.show(view, session.isAhead("type theory"));
      showDraft(view);
      problem.show(view.marks.some(({ status }) => status === "error") ? "" : view.error || view.problem);
      sign.textContent = view.met ? (view.one_way ? "≤" : "=") : "≟";
      sign.classList.toggle("met", Boolean(view.met));
      history.show(view);
      stages.forEach((stage, side) => stage.showSide(view.sides?.[side], moves));
    },
  };
}
