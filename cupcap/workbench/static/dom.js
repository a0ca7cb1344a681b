// Making elements. Text only ever becomes text nodes and attributes, and never markup.

/** Make an element from a tag with classes, such as "button.primary". */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key.startsWith("aria-")) element.setAttribute(key, value);
    else if (value || value === 0) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export function vectorElement(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

/** Replace an element's children. The focus goes to the new child with the same key, or else to the first. */
export function fill(element, ...children) {
  const old = element.getRootNode().activeElement, had = old !== element && element.contains(old);
  element.replaceChildren(...present(children));
  if (!had) return;
  const keyed = [...element.querySelectorAll("[data-key]:not(:disabled)")];
  (keyed.find((each) => each.dataset.key === old.dataset.key) ?? keyed[0])?.focus({ preventScroll: true });
}

/** As `fill`, but leave in place each child that is as it was. Such children must act in the same way too. */
export function refill(element, children) {
  const old = [...element.children], focused = element.getRootNode().activeElement;
  if (old.some((each, at) => each.contains(focused) && !each.isEqualNode(children[at] ?? null))) return fill(element, children);
  children.forEach((child, at) => (old[at] ? old[at].isEqualNode(child) || old[at].replaceWith(child) : element.append(child)));
  for (const extra of old.slice(children.length)) extra.remove();
}

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", "data-key": label, onclick, ...attributes }, label);

export const panel = (title, ...children) => h("section", { "aria-label": title }, h("h2", {}, title), children);

/** A labelled menu, whose `show` takes pairs of a value and its text. */
export function chooser(label, onchoose) {
  const select = h("select", { "aria-label": label, onchange: () => onchoose(select.value) });
  let listed;
  return {
    element: h("label.field", {}, h("span", {}, label), select),
    show(options, value) {
      if (listed !== JSON.stringify(options)) {
        listed = JSON.stringify(options);
        select.replaceChildren(...options.map(([each, text]) => new Option(text, each)));
      }
      select.value = value;
    },
  };
}

export const same = (names) => names.map((name) => [name, name]);

/** Move the focus among a list's buttons, which are one stop for Tab. */
export function stepThrough(event) {
  const buttons = [...event.currentTarget.querySelectorAll("button")], at = buttons.indexOf(event.target);
  const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: buttons.length - 1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  buttons[next]?.focus();
}
