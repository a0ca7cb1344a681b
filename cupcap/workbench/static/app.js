// The frame of the workbench: its tabs, its keys and its messages. A host gives it a way to ask and a place to keep work.
import { button, fill, h, vectorElement } from "./dom.js";
import { proofTab } from "./proof.js";
import { rewriteTab } from "./rewrite.js";
import { sentenceTab } from "./sentence.js";
import { isTyping, Session } from "./session.js";
import { saveFile, takeawayDialog } from "./takeaway.js";

const JOBS = {
  examples: ["Examples", examplesTab],
  sentence: ["Sentence", sentenceTab, "Type it, and see its diagram, formula and vector."],
  rewrite: ["Rewrite", rewriteTab, "Yank and fuse by clicking on the wires."],
  proof: ["Proof", proofTab, "Apply rules either way, until two sides meet."],
};
const KEYS = [
  ["1–4", "tabs"], ["S ↑ ↓", "steps"], ["← →", "undo, redo"], ["Y", "yank all"], ["F", "fuse all"], ["N", "finish"],
  ["T", "take away"], ["Esc", "leave a field"],
];
// The server has tighter limits, but a browser would take seconds just to show so much in a field.
const MOST_PASTED = 250_000;
const STILL = new Set(["job", "example", "theory", "theorem", "diagram", "show", "start"]);

function examplesTab(session) {
  const element = h("div.examples");
  const card = ({ title, shown, about }, number) =>
    h("button.card", { type: "button", onclick: () => session.send({ do: "example", number }) },
      h("b", {}, title), " ", h("q", {}, shown), " ", h("span", {}, about));
  const column = (examples, [job, [label, , about]]) =>
    h("section", {}, h("h1", {}, label), h("p.quiet", {}, about), examples.map((each, number) => each.job === job && card(each, number)));
  const keys = h("p.keys.quiet", {}, KEYS.map(([key, does]) => h("span", {}, h("kbd", {}, key), ` ${does}`)));
  const show = ({ examples }) => fill(element, Object.entries(JOBS).slice(1).map((job) => column(examples, job)), keys);
  return { element, show };
}

/** Return the list of steps after the one that has the focus. */
function nextList(lists, focused) {
  const filled = lists.filter((list) => list.firstChild);
  return filled[(filled.findIndex((list) => list.contains(focused)) + 1) % filled.length];
}

function logo() {
  const svg = vectorElement("svg", { viewBox: "0 0 24 24", "aria-hidden": true });
  svg.append(vectorElement("path", { d: "M3 3v12a4.5 4.5 0 0 0 9 0V9a4.5 4.5 0 0 1 9 0v12" }));
  return h("span.logo", {}, svg, "cupcap");
}

export function mount(parent, host) {
  const notice = h("div.notice", { role: "status" }), body = h("main"), tabs = {};
  let view = {}, tab;

  /** Show a message until the next answer. Work that cannot be read is handed back, and never overwritten unseen. */
  function warn(text, isUnreadable) {
    const afresh = () => {
      saveFile("work.json", JSON.stringify(session.work));
      session.send({ do: "start", work: null });
    };
    fill(notice, text && h("p", {}, text, isUnreadable && button("Download the old work and start afresh", afresh)));
  }

  function show(reply, action) {
    const { job } = reply.work, hadFocus = body.contains(parent.getRootNode().activeElement), before = tab;
    view = reply.view;
    tab = tabs[job] ??= JOBS[job][1](session, warn);
    if (tab !== before) body.replaceChildren(tab.element);
    for (const each of switches) each.setAttribute("aria-current", each.dataset.job === job ? "page" : "false");
    warn(action.do === "export" ? "" : reply.notice);
    tab.show(view, reply.work, !isTyping(action) && !STILL.has(action.do), action);
    if (tab === before || !before) return;
    body.scrollTop = 0;
    if (hadFocus) switches.find((each) => each.dataset.job === job).focus();
    tab.focus?.();
  }

  const session = new Session(host, { show, warn, busy: (is) => root.ariaBusy !== String(is) && (root.ariaBusy = is) });
  const switches = Object.entries(JOBS).map(([name, [label]], number) =>
    button(label, () => session.send({ do: "job", name }), { "data-job": name, title: `Key: ${number + 1}` }));
  const takeaway = takeawayDialog(session);

  function toggleScheme() {
    const isDark = session.scheme ? session.scheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.style.colorScheme = session.scheme = isDark ? "light" : "dark";
    session.keep();
  }

  const root = h("div.cupcap", { tabindex: -1 },
    h("div.frame", {},
      h("header", {}, logo(), h("nav", { "aria-label": "Jobs" }, switches), h("span.spacer"),
        button("Take away", () => takeaway.open(view), { title: "Key: T" }),
        button("◐", toggleScheme, { title: "Light or dark", "aria-label": "Light or dark" })),
      body, notice),
    takeaway.element);
  root.style.colorScheme = session.scheme ?? "";
  parent.append(root);
  root.addEventListener("beforeinput", (event) => {
    if (!(event.data?.length > MOST_PASTED)) return;
    event.preventDefault();
    warn(`This text has ${event.data.length.toLocaleString()} characters, which is past the workbench's limits.`);
  });

  host.keys.addEventListener("keydown", (event) => {
    const target = event.composedPath()[0], key = event.key.toLowerCase(), hasControl = event.ctrlKey || event.metaKey;
    if (!tab || event.altKey || takeaway.element.open) return;
    if (target.matches("input, textarea, select")) return key === "escape" && root.focus();
    const act = (name) => name && (() => session.send({ do: name }));
    const undoing = view.history && (hasControl ? { z: event.shiftKey ? "redo" : "undo", y: "redo" } : { arrowleft: "undo", arrowright: "redo" });
    const handle = act(undoing?.[key]) || (!hasControl && (act(tab.keys?.[key]) || {
      s: () => nextList(tab.lists ?? [], target)?.firstChild.focus(),
      t: () => takeaway.open(view),
      ...Object.fromEntries(switches.map((each, number) => [number + 1, () => each.click()])),
    }[key]));
    if (!handle) return;
    event.preventDefault();
    handle();
  });
  session.run();
  return session;
}
