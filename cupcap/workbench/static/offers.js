// A picture whose steps light up under the pointer, and the same steps as a list for the keyboard.
import { button, fill, h, stepThrough } from "./dom.js";
import { evenly } from "./motion.js";
import { Stage } from "./stage.js";

// How near the pointer must be, in pixels.
const REACH = 16;
// How long it must stay before a step is worked out in advance.
const DWELL_MS = 30;

export const stepName = ({ rule, backwards }) => (backwards ? `← ${rule}` : rule);

export class OfferedStage extends Stage {
  /** `onpreview` is given the offer that is pointed at with its result's picture, and nothing once none is. */
  constructor(label, session, side = 0, onpreview = () => {}) {
    super(label);
    Object.assign(this, { session, side, onpreview });
    this.offers = [];
    this.list = h("div.offers", { role: "group", "aria-label": `Steps for ${label.toLowerCase()}` });
    this.tip = h("div.tip", { hidden: true });
    this.menu = h("div.menu.offers", { hidden: true, role: "menu" });
    this.element.append(this.tip, this.menu);
    this.room.addEventListener("pointermove", (event) => this.menu.hidden && this.point(event));
    this.room.addEventListener("pointerleave", () => this.menu.hidden && this.rest());
    this.room.addEventListener("click", (event) => (this.menu.hidden ? this.choose(event) : this.rest()));
    this.menu.addEventListener("focusout", (event) => this.menu.contains(event.relatedTarget) || this.rest());
    this.menu.addEventListener("keydown", (event) => event.key === "Escape" && this.rest());
    for (const list of [this.list, this.menu]) list.addEventListener("keydown", stepThrough);
  }

  action(kind, number) {
    const { rule, place } = this.offers[number];
    return { do: kind, side: this.side, number, name: rule, text: place };
  }

  /** An offer's number means nothing once the picture has moved on. */
  take(number) {
    if (!this.session.isBusy) this.session.send(this.action("take", number));
  }

  /** Have a step worked out while the user looks at it. */
  expect(number) {
    const offer = this.offers[number];
    if (!offer && this.expected) this.onpreview();
    this.expected = offer;
    clearTimeout(this.timer);
    if (!offer) return;
    this.timer = setTimeout(async () => {
      if (this.session.isBusy) return;
      const { preview } = await this.session.send(this.action("preview", number));
      if (offer === this.expected) this.onpreview(offer, preview?.picture);
    }, DWELL_MS);
  }

  showSide(side, moves) {
    this.offers = side?.offers ?? [];
    this.targets = null;
    this.rest();
    this.show(side?.picture, moves);
    const rows = this.offers.map((_, number) => this.row(number));
    // The list is one stop for Tab, and the arrow keys move within it.
    for (const row of rows.slice(1)) row.tabIndex = -1;
    const remark = side?.is_partial ? "Some rules may apply in more places than are listed." : side && !rows.length && "No step applies.";
    this.isRefilling = true;
    fill(this.list, rows, remark && h("p.quiet", { tabindex: -1, "data-key": "remark" }, remark));
    this.isRefilling = false;
  }

  row(number) {
    const offer = this.offers[number];
    const light = () => {
      this.light(this.elementsOf(offer));
      this.expect(number);
    };
    const unlight = () => {
      this.light([]);
      this.expect();
    };
    const row = button("", () => this.take(number), {
      "data-key": `offer ${number}`,
      onpointerenter: () => (light(), this.reveal()),
      // After a step the focus lands on another. To scroll to that would hide what has just happened.
      onfocus: () => (light(), this.isRefilling || this.reveal()),
      onpointerleave: unlight,
      onblur: unlight,
    });
    row.append(h("b", {}, stepName(offer)), " ", h("span", {}, offer.place));
    return row;
  }

  elementsOf({ nodes, wires }) {
    const selectors = [...nodes.map((at) => `[data-nodes~="${at}"]`), ...wires.map((name) => `[data-wire="${name}"]`)];
    return selectors.length ? [...this.svg.querySelectorAll(selectors.join())] : [];
  }

  /** List the offers at the shape under the pointer, or else at the nearest wire. */
  offersAt({ clientX, clientY }) {
    if (!this.offers.length) return [];
    if (!this.targets) {
      this.targets = new Map();
      this.offers.forEach((offer, number) => {
        for (const each of this.elementsOf(offer)) this.targets.set(each, [...(this.targets.get(each) ?? []), number]);
      });
    }
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    let nearest = [], least = REACH / this.scale;
    for (const [element, numbers] of this.targets) {
      const away = element.dataset.wire ? fromWire(element, x, y) : fromShape(element, x, y) - 3;
      if (away < least) [nearest, least] = [numbers, away];
    }
    return nearest;
  }

  /** The laws end in the same place in any order, so a click takes the first. Among rules the user chooses. */
  isPlain(numbers) {
    return numbers.length === 1 || numbers.every((number) => this.offers[number].law);
  }

  point(event) {
    const numbers = this.offersAt(event), [first, ...others] = numbers.map((number) => this.offers[number]);
    if (!first) return this.rest();
    this.light(this.elementsOf(first), [...new Set(others.flatMap((offer) => this.elementsOf(offer)))]);
    this.mark(numbers);
    if (!this.isPlain(numbers)) this.expect();
    else if (first !== this.expected) this.expect(numbers[0]);
    const names = this.isPlain(numbers) ? [stepName(first)] : new Set([first, ...others].map(stepName));
    this.tip.textContent = [...names].join(" · ");
    this.float(this.tip, event);
  }

  choose(event) {
    const numbers = this.offersAt(event);
    if (!numbers.length) return;
    if (this.isPlain(numbers)) return this.take(numbers[0]);
    this.tip.hidden = true;
    fill(this.menu, numbers.map((number) => this.row(number)));
    for (const row of this.menu.children) row.role = "menuitem";
    // The menu keeps clear of the picture, in which each of its steps lights up.
    this.float(this.menu, event);
    const below = this.svg.getBoundingClientRect().bottom - this.element.getBoundingClientRect().top;
    this.menu.style.top = `${Math.min(below, this.element.clientHeight - 60)}px`;
    this.menu.firstChild.focus();
  }

  mark(numbers) {
    this.room.classList.toggle("pointing", numbers.length > 0);
    [...this.list.children].forEach((row, number) => row.classList.toggle("here", numbers.includes(number)));
  }

  rest() {
    this.tip.hidden = this.menu.hidden = true;
    this.light([]);
    this.mark([]);
    this.expect();
  }

  float(element, { clientX, clientY }) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    element.hidden = false;
    element.style.left = `${Math.max(4, Math.min(clientX - left + 14, width - element.offsetWidth - 4))}px`;
    element.style.top = `${Math.max(4, Math.min(clientY - top + 14, height - element.offsetHeight - 4))}px`;
  }
}

function fromShape(element, x, y) {
  const box = element.getBBox(), outside = (at, from, size) => Math.max(from - at, 0, at - from - size);
  return Math.hypot(outside(x, box.x, box.width), outside(y, box.y, box.height));
}

const courses = new WeakMap();

function fromWire(element, x, y) {
  const path = element.getAttribute("d");
  if (courses.get(element)?.path !== path) {
    courses.set(element, { path, points: evenly(path, Math.ceil(element.getTotalLength() / 3) + 1) });
  }
  return courses.get(element).points.reduce((least, [a, b]) => Math.min(least, Math.hypot(a - x, b - y)), Infinity);
}
