// A picture that fits its room, can be zoomed and dragged, and lights up.
import { button, h, vectorElement } from "./dom.js";
import { glide, unnamed, whereabouts } from "./motion.js";

// Pixels for each of the picture's points. Below the smallest its words cannot be read, so it scrolls instead.
const SMALLEST = 0.7, LARGEST = 3, MARGIN = 44;
// A pointer that moves further than this, in pixels, drags and does not click.
const SLIP = 5;

export function parsePicture(text) {
  const svg = document.importNode(new DOMParser().parseFromString(text, "image/svg+xml").documentElement, true);
  svg.removeAttribute("style");
  svg.firstElementChild.remove();
  return svg;
}

export class Stage {
  constructor(label) {
    this.label = label;
    this.zoom = 1;
    this.smallest = SMALLEST;
    this.room = h("div.room", { tabindex: -1 });
    const zoomer = (text, title, onclick) => button(text, onclick, { title, "aria-label": title });
    const zooms = [
      zoomer("−", "Zoom out", () => this.magnify(1 / 1.4)),
      zoomer("Fit", "Show the whole picture", () => this.fit()),
      zoomer("+", "Zoom in", () => this.magnify(1.4)),
    ];
    this.element = h("div.stage", { role: "group", "aria-label": label }, this.room, h("div.zoom", {}, zooms));
    // To ask for the size at each new picture would lay the page out twice.
    this.size = { width: 0, height: 0 };
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width) this.size = contentRect;
      this.rescale();
    }).observe(this.element);
    // A touchpad's pinch arrives as this too.
    const onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.magnify(Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 150), event);
    };
    this.room.addEventListener("wheel", onwheel, { passive: false });
    draggable(this.room);
  }

  /** Show a picture. Without one, the last stays, dimmed, so that nothing flickers while a line is half typed. */
  show(text, moves) {
    this.element.classList.toggle("stale", !text);
    if (!text || text === this.text) return;
    const before = moves && this.svg && whereabouts(this.svg);
    this.text = text;
    this.svg = parsePicture(text);
    this.svg.setAttribute("aria-label", this.label);
    this.svg.prepend((this.glow = vectorElement("g", { class: "glow" })));
    this.room.replaceChildren(this.svg);
    this.rescale();
    this.lit = [[]];
    if (!before) return;
    // A glow is a copy, which would stay behind. So it waits until the picture is at rest.
    const { svg, glow } = this;
    glow.style.display = "none";
    glide(svg, before, () => {
      glow.style.display = "";
      if (svg === this.svg) this.light(...this.lit);
    });
  }

  fit() {
    Object.assign(this, { zoom: 1, smallest: 0.02 });
    this.rescale();
  }

  /** Zoom, and keep still what is under the pointer, or else in the middle. */
  magnify(factor, pointer) {
    if (!this.svg) return;
    const room = this.room.getBoundingClientRect(), old = this.svg.getBoundingClientRect();
    const { clientX = room.left + room.width / 2, clientY = room.top + room.height / 2 } = pointer ?? {};
    this.zoom *= Math.max(0.1, Math.min(this.scale * factor, 12)) / this.scale;
    this.rescale();
    const now = this.svg.getBoundingClientRect(), growth = now.width / old.width;
    this.room.scrollBy(now.left + (clientX - old.left) * growth - clientX, now.top + (clientY - old.top) * growth - clientY);
  }

  rescale() {
    if (!this.svg) return;
    const { width, height } = this.svg.viewBox.baseVal;
    const fit = Math.min((this.size.width - MARGIN) / width, (this.size.height - MARGIN) / height, LARGEST);
    this.scale = Math.max(fit, this.smallest) * this.zoom;
    this.spills = this.scale > fit;
    this.svg.setAttribute("width", width * this.scale);
    this.svg.setAttribute("height", height * this.scale);
  }

  /** Put a glow behind some of the picture's elements, and a fainter one behind others. */
  light(elements, faintly = []) {
    this.lit = [elements, faintly];
    const halo = (kind) => (element) => {
      const copy = unnamed(element);
      copy.setAttribute("class", kind);
      return copy;
    };
    this.glow?.replaceChildren(...faintly.map(halo("near")), ...elements.map(halo("lit")));
  }

  /** Scroll to what is lit, unless it is in sight. */
  reveal() {
    if (!this.spills || !this.glow.firstChild || this.glow.style.display) return;
    const room = this.room.getBoundingClientRect(), lit = this.glow.getBoundingClientRect();
    const shift = (from, to) => (lit[from] < room[from] || lit[to] > room[to] ? (lit[from] + lit[to] - room[from] - room[to]) / 2 : 0);
    this.room.scrollBy(shift("left", "right"), shift("top", "bottom"));
  }
}

/** Let a mouse scroll by dragging, as a finger does. */
function draggable(room) {
  let grip;
  room.addEventListener("pointerdown", ({ pointerType, clientX, clientY }) => {
    grip = pointerType === "mouse" && { clientX, clientY, left: room.scrollLeft, top: room.scrollTop };
  });
  room.addEventListener("pointermove", (event) => {
    if (!grip || event.buttons !== 1) return;
    const x = grip.clientX - event.clientX, y = grip.clientY - event.clientY;
    if (!grip.hasMoved && Math.hypot(x, y) < SLIP) return;
    room.scrollTo(grip.left + x, grip.top + y);
    grip.hasMoved ||= room.scrollLeft !== grip.left || room.scrollTop !== grip.top;
  });
  room.addEventListener("click", (event) => grip?.hasMoved && event.stopImmediatePropagation());
}
