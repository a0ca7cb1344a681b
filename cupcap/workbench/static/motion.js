// Moving wires and boxes from where they were on the screen to where the new picture has them.

const MOTION_MS = 380, SAMPLES = 48;

/** Note where everything is, before its picture goes. */
export function whereabouts(svg) {
  const found = new Map(), matrix = svg.getScreenCTM();
  for (const [key, element] of identified(svg)) {
    found.set(key, element.dataset.wire ? element.getAttribute("d") : centreOf(element));
  }
  return { found, matrix };
}

export function glide(svg, { found, matrix }) {
  if (!matrix || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const toNew = svg.getScreenCTM().inverse().multiply(matrix);
  const moved = ([x, y]) => [toNew.a * x + toNew.e, toNew.d * y + toNew.f];
  const timing = { duration: MOTION_MS, easing: "cubic-bezier(0.45, 0, 0.55, 1)" };
  const wires = [], slides = [], staying = new Set();
  for (const [key, element] of identified(svg)) {
    if (!found.has(key)) continue;
    staying.add(element);
    if (element.dataset.wire) {
      const end = element.getAttribute("d"), to = evenly(end), from = evenly(found.get(key)).map(moved);
      wires.push({ element, end, to, from: nearer(from, [...from].reverse(), to) });
    } else {
      const [x, y] = centreOf(element), [oldX, oldY] = moved(found.get(key)), scale = toNew.a;
      slides.push([element, `matrix(${scale}, 0, 0, ${scale}, ${oldX - scale * x}, ${oldY - scale * y})`]);
    }
  }
  for (const [element, from] of slides) element.animate({ transform: [from, "none"] }, timing);
  for (const element of svg.querySelectorAll("g > *")) {
    if (!staying.has(element)) element.animate({ opacity: [0, 0, 1] }, timing);
  }
  const clock = svg.animate(null, timing);
  (function frame() {
    const t = clock.effect.getComputedTiming().progress;
    for (const { element, end, from, to } of wires) {
      const between = (point, at) => point.map((value, axis) => value + t * (to[at][axis] - value)).join(" ");
      element.setAttribute("d", t === null ? end : `M${from.map(between).join("L")}`);
    }
    if (t !== null && svg.isConnected) requestAnimationFrame(frame);
  })();
}

/** A node may have several shapes and labels, which are told apart by their order. */
function* identified(svg) {
  const counts = new Map();
  for (const element of svg.querySelectorAll("[data-node], [data-wire]")) {
    const name = `${element.dataset.wire} ${element.dataset.node} ${element.tagName === "text"}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    yield [`${name} ${counts.get(name)}`, element];
  }
}

function centreOf(element) {
  if (element.tagName === "text") return [+element.getAttribute("x"), +element.getAttribute("y")];
  const { x, y, width, height } = element.getBBox();
  return [x + width / 2, y + height / 2];
}

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function nearer(one, other, target) {
  const total = (points) => points.reduce((sum, point, at) => sum + distance(point, target[at]), 0);
  return total(one) <= total(other) ? one : other;
}

/** Return evenly spaced points of a path of lines and cubic curves. The browser's own way is far slower. */
export function evenly(path, count = SAMPLES) {
  const points = [];
  for (const [, numbers] of path.matchAll(/[MLC]([^MLCZ]*)/g)) {
    const values = numbers.trim().split(" ").map(Number), start = points.at(-1);
    if (values.length === 2) points.push(values);
    else for (let t = 1 / 8; t <= 1; t += 1 / 8) points.push([0, 1].map((axis) => cubic(t, start, values, axis)));
  }
  const lengths = [0];
  for (let at = 1; at < points.length; at++) lengths.push(lengths[at - 1] + distance(points[at - 1], points[at]));
  let at = 0;
  return Array.from({ length: count + 1 }, (_, sample) => {
    const along = (lengths.at(-1) * sample) / count;
    while (at < points.length - 2 && lengths[at + 1] < along) at++;
    const next = points[at + 1] ?? points[at], t = (along - lengths[at]) / (lengths[at + 1] - lengths[at]) || 0;
    return points[at].map((value, axis) => value + t * (next[axis] - value));
  });
}

const cubic = (t, start, rest, axis) =>
  (1 - t) ** 3 * start[axis] + 3 * (1 - t) * t * ((1 - t) * rest[axis] + t * rest[2 + axis]) + t ** 3 * rest[4 + axis];
