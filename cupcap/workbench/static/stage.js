// A picture that fits its room, can be zoomed, and lights up.
import { button, h, vectorElement } from "./dom.js";
import { glide, unnamed, whereabouts } from "./motion.js";

// Pixels for each of the picture's points.
const SMALLEST = 0.7, LARGEST = 3, MARGIN = 44;

function parsePicture(text) {
  const svg = document.importNode(new DOMParser().parseFromString(text, "image/svg+xml").documentElement, true);
  svg.removeAttribute("style");
  svg.firstElementChild.remove();
  return svg;
}

export class Stage {
  constructor(label) {
    this.label = label;
    this.zoom = 1;
    this.room = h("div.room");
    const zoomer = (text, title, next) =>
      button(text, () => this.rescale(next(this.zoom)), { title, "aria-label": title });
    const zooms = [
      zoomer("−", "Zoom out", (zoom) => Math.max(zoom / 1.4, 0.2)),
      zoomer("Fit", "Fit the picture", () => 1),
      zoomer("+", "Zoom in", (zoom) => Math.min(zoom * 1.4, 12)),
    ];
    this.element = h("div.stage", { role: "group", "aria-label": label }, this.room, h("div.zoom", {}, zooms));
    // To ask for the size at each new picture would lay the page out twice.
    this.size = { width: 0, height: 0 };
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width) this.size = contentRect;
      this.rescale(this.zoom);
    }).observe(this.element);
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
    this.rescale(this.zoom);
    if (before) glide(this.svg, before);
  }

  rescale(zoom) {
    this.zoom = zoom;
    if (!this.svg) return;
    const { width, height } = this.svg.viewBox.baseVal;
    const fit = Math.min((this.size.width - MARGIN) / width, (this.size.height - MARGIN) / height, LARGEST);
    this.scale = Math.max(fit, SMALLEST) * zoom;
    this.svg.setAttribute("width", width * this.scale);
    this.svg.setAttribute("height", height * this.scale);
  }

  /** Put a glow behind some of the picture's elements, and a fainter one behind others. */
  light(elements, faintly = []) {
    const halo = (kind) => (element) => {
      const copy = unnamed(element);
      copy.setAttribute("class", kind);
      return copy;
    };
    this.glow?.replaceChildren(...faintly.map(halo("near")), ...elements.map(halo("lit")));
  }
}
