// The workbench in a notebook's cell. It asks the kernel, which keeps the work.
import { mount } from "./app.js";

function render({ model, el }) {
  const shadow = el.appendChild(document.createElement("div")).attachShadow({ mode: "open" });
  const sheet = document.createElement("style");
  sheet.textContent = model.get("sheet").css;
  shadow.append(sheet);
  // Otherwise JupyterLab would take the keys, and the right mouse button, for itself.
  el.dataset.lmSuppressShortcuts = "true";
  el.addEventListener("keydown", (event) => event.stopPropagation());

  const waiting = new Map();
  function hear({ id, reply, error }) {
    const [resolve, reject] = waiting.get(id) ?? [];
    waiting.delete(id);
    if (resolve) reply ? resolve(reply) : reject(new Error(error));
  }
  const ask = (request) =>
    new Promise((resolve, reject) => {
      const id = String(Math.random());
      waiting.set(id, [resolve, reject]);
      model.send({ id, request });
    });
  model.on("msg:custom", hear);

  const light = document.body.dataset.jpThemeLight;
  const scheme = light && (light === "true" ? "light" : "dark");
  const session = mount(shadow, { ask, kept: { work: model.get("work"), scheme }, keep() {}, first: "show", keys: shadow });
  const follow = () => session.adopt(model.get("work"));
  model.on("change:work", follow);
  return () => {
    model.off("msg:custom", hear);
    model.off("change:work", follow);
  };
}

export default { render };
