// Moving wires and boxes from where they were on the screen to where the new picture has them.
import { vectorElement } from "./dom.js";

const MOTION_MS = 380, SAMPLES = 64;
const TIMING = { duration: MOTION_MS, easing: "cubic-bezier(0.45, 0, 0.55, 1)" };
const JOINTS = "[data-wire], .spider";
// A word's outline and its name may belong to no node.
const NAMELESS = ".outline, text[text-anchor]";
// Ends that are nearer than this, in points, are in the same place.
const SAME_END = 8;

const sortOf = (element) => `${element.tagName} ${element.getAttribute("class")} ${element.textContent}`;

/** Note where everything is, before its picture goes. */
export function whereabouts(svg) {
  const found = new Map();
  for (const [key, element] of identified(svg)) found.set(key, { element, points: pointsOf(element) });
  return { found, matrix: svg.getScreenCTM() };
}

const pointsOf = (element) => (element.dataset.wire ? evenly(element.getAttribute("d")) : [centreOf(element)]);

/** What stays moves to its new place. A wire or a spider that comes or goes holds on to the nearest ends that stay. */
export function glide(svg, { found, matrix }, onend) {
  if (!matrix || matchMedia("(prefers-reduced-motion: reduce)").matches) return onend();
  const toNew = svg.getScreenCTM().inverse().multiply(matrix);
  const moved = ([x, y]) => [toNew.a * x + toNew.e, toNew.d * y + toNew.f];
  const parts = [...identified(svg)].map(([key, element]) => {
    const to = pointsOf(element), from = found.get(key)?.points.map(moved);
    found.delete(key);
    return { element, to, from, centre: to[0] };
  });
  const boxes = parts.filter(({ element, from }) => from && element.matches(":not(text, .spider)[data-node]"));
  for (const { element, from, to } of parts) if (from && element.dataset.wire && runsBack(from, to, boxes)) from.reverse();
  const ends = parts.filter(({ element, from }) => from && element.matches(JOINTS))
    .flatMap(({ from, to }) => [0, -1].map((at) => ({ from: from.at(at), to: to.at(at) })));
  const isJoint = (element) => ends.length > 0 && element.matches(JOINTS);

  function tethered(points, known, wanted) {
    const [first, last] = [points[0], points.at(-1)].map((point) =>
      ends.reduce((a, b) => (distance(a[known], point) <= distance(b[known], point) ? a : b))[wanted]);
    return points.map((_, at) => between(first, last, at / SAMPLES));
  }
  /** Take the nearest of its sort among those that have gone, so that a snake between two spiders is pulled straight. */
  function forerunner(element, expected, reach) {
    let best, least = reach;
    for (const [key, old] of found) {
      if (sortOf(old.element) !== sortOf(element)) continue;
      for (const points of [old.points, old.points.toReversed()]) {
        const away = distance(moved(points[0]), expected[0]) + distance(moved(points.at(-1)), expected.at(-1));
        if (away < least) [best, least] = [{ key, points }, away];
      }
    }
    found.delete(best?.key);
    return best?.points.map(moved);
  }
  for (const part of parts.filter(({ from }) => !from)) {
    const held = isJoint(part.element) && tethered(part.to, "to", "from");
    if (held) part.from = forerunner(part.element, held, SAME_END) ?? held;
    else if (part.element.matches(NAMELESS)) part.from = forerunner(part.element, part.to, Infinity);
  }
  const staying = new Set(parts.filter(({ from }) => from).map(({ element }) => element));
  const isStill = ({ from, to }) => Math.abs(toNew.a - 1) < 1e-3 && from.every((point, at) => distance(point, to[at]) < 0.1);
  const moving = parts.filter((part) => part.from && !isStill(part));
  const arriving = [...svg.querySelectorAll("g > *")].filter((element) => !staying.has(element));
  const ghosts = svg.lastElementChild.previousElementSibling.appendChild(vectorElement("g"));
  for (const { element, points } of found.values()) {
    if (!isJoint(element)) continue;
    const from = points.map(moved);
    moving.push({ element: ghosts.appendChild(unnamed(element)), from, to: tethered(from, "from", "to"), centre: points[0] });
  }
  play(svg, moving, toNew.a, (t) => {
    for (const element of arriving) element.setAttribute("opacity", Math.max(2 * t - 1, 0));
    if (t < 1) return ghosts.setAttribute("opacity", Math.min(3 - 3 * t, 1));
    ghosts.remove();
    onend();
  });
}

/** One clock drives everything. An animation for each element would cost more than the picture itself. */
function play(svg, parts, scale, onframe) {
  const clock = svg.animate(null, TIMING);
  const paths = parts.map(({ element }) => element.getAttribute("d"));
  (function frame() {
    const progress = clock.effect.getComputedTiming().progress, t = progress ?? 1;
    parts.forEach(({ element, from, to, centre }, at) => {
      if (from.length > 1) return element.setAttribute("d", progress === null ? paths[at] : pathBetween(from, to, t));
      if (progress === null) return element.removeAttribute("transform");
      const [x, y] = between(from[0], to[0], t), size = scale + t * (1 - scale);
      element.setAttribute("transform", `matrix(${size} 0 0 ${size} ${x - size * centre[0]} ${y - size * centre[1]})`);
    });
    onframe(progress === null ? 1 : Math.min(t, 0.999));
    if (progress !== null && svg.isConnected) requestAnimationFrame(frame);
  })();
}

const between = ([x, y], [toX, toY], t) => [x + t * (toX - x), y + t * (toY - y)];

/** Whole hundredths are written far more quickly than fractions. */
function pathBetween(from, to, t) {
  let path = "";
  for (let at = 0; at < from.length; at++) {
    const a = from[at], b = to[at];
    path += `${at ? "L" : "M"}${Math.round(100 * (a[0] + t * (b[0] - a[0])))}e-2 ${Math.round(100 * (a[1] + t * (b[1] - a[1])))}e-2`;
  }
  return path;
}

/** Copy an element, without what says which part of the diagram it is. */
export function unnamed(element) {
  const copy = element.cloneNode();
  for (const name of ["transform", "opacity"]) copy.removeAttribute(name);
  for (const name of Object.keys(copy.dataset)) delete copy.dataset[name];
  return copy;
}

/** A node may have several shapes and labels, which are told apart by their order. */
function* identified(svg) {
  const counts = new Map();
  for (const element of svg.querySelectorAll(`[data-node], [data-wire], g:not(.glow) > :is(${NAMELESS})`)) {
    const { wire, node } = element.dataset, name = `${wire} ${node} ${element.tagName === "text"}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    yield [wire || node ? `${name} ${counts.get(name)}` : element, element];
  }
}

function centreOf(element) {
  if (element.tagName === "text") return [+element.getAttribute("x"), +element.getAttribute("y")];
  const { x, y, width, height } = element.getBBox();
  return [x + width / 2, y + height / 2];
}

const distance = (a, b) => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2);

/** A wire may be drawn from either end. An upright one stays so, and an end that stays on a box moves as that box does. */
function runsBack(from, to, boxes) {
  const descent = (points) => (points[SAMPLES][1] - points[0][1]) / distance(points[0], points[SAMPLES]);
  const agreement = descent(from) * descent(to);
  if (Math.abs(agreement) > 0.9) return agreement < 0;
  const errors = [[], []];
  for (const at of [0, SAMPLES]) {
    const away = (box) => distance(box.to[0], to[at]);
    const box = boxes.reduce((a, b) => (away(a) <= away(b) ? a : b), boxes[0]);
    const expected = to[at].map((value, axis) => value + (box ? box.from[0][axis] - box.to[0][axis] : 0));
    errors[0].push(distance(expected, from[at]));
    errors[1].push(distance(expected, from[SAMPLES - at]));
  }
  return Math.min(...errors[1]) < Math.min(...errors[0]);
}

/** Return evenly spaced points of a path of lines and cubic curves. The browser's own way is far slower. */
export function evenly(path, count = SAMPLES) {
  const points = [];
  for (const [, numbers] of path.matchAll(/[MLC]([^MLCZ]*)/g)) {
    const values = numbers.trim().split(" ").map(Number), start = points.at(-1);
    if (values.length === 2) points.push(values);
    else for (let t = 1 / 8; t <= 1; t += 1 / 8) points.push([cubic(t, start, values, 0), cubic(t, start, values, 1)]);
  }
  const lengths = [0];
  for (let at = 1; at < points.length; at++) lengths.push(lengths[at - 1] + distance(points[at - 1], points[at]));
  let at = 0;
  return Array.from({ length: count + 1 }, (_, sample) => {
    const along = (lengths.at(-1) * sample) / count;
    while (at < points.length - 2 && lengths[at + 1] < along) at++;
    const next = points[at + 1] ?? points[at], t = (along - lengths[at]) / (lengths[at + 1] - lengths[at]) || 0;
    return between(points[at], next, t);
  });
}

const cubic = (t, start, rest, axis) =>
  (1 - t) * (1 - t) * (1 - t) * start[axis] + 3 * (1 - t) * t * ((1 - t) * rest[axis] + t * rest[2 + axis]) + t * t * t * rest[4 + axis];
