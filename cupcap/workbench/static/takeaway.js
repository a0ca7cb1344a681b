// Files going out of the page and coming into it.
import { button, fill, h } from "./dom.js";

const MOST_BYTES = 4e6;
const PICTURE = [["SVG", ".svg"], ["PDF", ".pdf"], ["TikZ", ".tikz"]];
const EXPORTS = {
  picture: ["The picture", PICTURE],
  derivation: ["The derivation", PICTURE],
  proof: ["The proof, for cupcap check", [["File", ""]]],
  theory: ["The theory, as typed", [["File", ""]]],
  python: ["Python that does the same", [["Script", ""]]],
};

export function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
}

export function filePicker(warn, onread) {
  async function read(file) {
    if (file.size > MOST_BYTES) throw new Error(`${file.name} is too large for the workbench.`);
    try {
      return { name: file.name, text: new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()) };
    } catch {
      throw new Error(`${file.name} is not UTF-8 text.`);
    }
  }
  const onchange = () =>
    Promise.all([...element.files].map(read)).then(onread).catch((error) => warn(error.message)).finally(() => (element.value = ""));
  const element = h("input", { type: "file", multiple: true, hidden: true, onchange });
  return { element, open: () => element.click() };
}

export function takeawayDialog(session) {
  const rows = h("div.exports"), note = h("p.quiet", { role: "status" });
  const tell = (text) => (note.textContent = text);

  async function deliver(name, text, copies) {
    const { file, notice } = await session.send({ do: "export", name, text });
    if (!file) return tell(notice);
    const bytes = Uint8Array.from(atob(file.base64), (character) => character.charCodeAt(0));
    try {
      copies ? await navigator.clipboard.writeText(new TextDecoder().decode(bytes)) : saveFile(file.name, bytes);
      tell(`${copies ? "Copied" : "Downloaded"} ${file.name}. ${notice}`);
    } catch {
      tell("This browser does not allow copying here. Download the file instead.");
    }
  }

  function row(name) {
    const [title, formats] = EXPORTS[name];
    const one = (label, text, verb, suffix) =>
      button(text, () => deliver(name, suffix, verb === "Copy"), { "aria-label": `${verb} ${name} ${label}` });
    return [h("span", {}, title), h("div", {}, formats.map(([label, suffix]) =>
      h("span.joined", {}, one(label, `↓ ${label}`, "Download", suffix), suffix !== ".pdf" && one(label, "Copy", "Copy", suffix))))];
  }

  const pick = filePicker(tell, ([{ name, text }]) => {
    let work;
    try {
      work = JSON.parse(text);
    } catch {
      throw new Error(`${name} is not saved work.`);
    }
    if (!confirm(`Replace all the work in this page by ${name}?`)) return;
    element.close();
    session.send({ do: "show", work });
  });
  const element = h("dialog", { "aria-label": "Take away", onclick: (event) => event.target === element && element.close() },
    h("div", {}, h("div.bar", {}, h("h1", {}, "Take away"), h("span.spacer"), button("Close", () => element.close())), rows, note, pick.element));
  return {
    element,
    open(view) {
      const save = button("↓ Save", () => saveFile("work.json", JSON.stringify(session.work)), { "aria-label": "Save all work" });
      fill(rows, (view.exports ?? []).map(row), h("span", {}, "All your work, for another computer"),
        h("div", {}, save, button("Open…", pick.open, { "aria-label": "Open saved work" })));
      tell("");
      element.showModal();
    },
  };
}
