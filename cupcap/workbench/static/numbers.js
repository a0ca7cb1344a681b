// Showing a vector, and two sentences' cosine with each word's share of it.
import { h, panel, vectorElement } from "./dom.js";

const fixed = (value, digits = 3) => (+value.toFixed(digits)).toFixed(digits).replace("-", "−");
const largestOf = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;

export function vectorPanel({ vector, size, guessed }) {
  const largest = largestOf(vector);
  const plot = vectorElement("svg", { class: "plot", viewBox: `0 -1 ${vector.length} 2`, preserveAspectRatio: "none", "aria-hidden": true });
  plot.append(vectorElement("path", { d: vector.map((value, at) => `M${at} 0h1V${-value / largest}h-1z`).join("") }));
  const written = (value) => value.toPrecision(3).replaceAll("-", "−");
  return panel("Vector", plot,
    h("p.figures", {}, vector.slice(0, 4).map(written).join(", "), vector.length > 4 && ", …"),
    h("p.quiet", {}, `${size.toLocaleString()} numbers`, size > vector.length && `, the first ${vector.length} shown`,
      guessed.length > 0 && `. The model guesses: ${guessed.join(", ")}.`));
}

export function comparisonPanel({ cosine, shares, inner, comparison_error: error }, composition) {
  const line = (value, name) => h("p.cosine", {}, "cosine ", h("b", {}, fixed(value)), ` under ${name}`);
  return [
    error && h("p.problem", {}, error),
    inner && h("p.formula", {}, inner),
    cosine !== undefined && line(cosine, composition),
    shares && shares.composition !== composition && [
      line(shares.cosine, shares.composition),
      h("p.quiet", {}, "The second is the one to trust for similarity, and the table shares it out among the words."),
    ],
  ];
}

export function sharesTable({ rows, columns, values, cosine }) {
  const largest = largestOf(values.flat()), total = (value) => h("td.total", {}, fixed(value, 2));
  const cell = (value) => {
    const element = h("td", {}, fixed(value, 2)), colour = value < 0 ? "--wire-1" : "--wire-0";
    element.style.background = `color-mix(in srgb, var(${colour}) ${(45 * Math.abs(value)) / largest}%, transparent)`;
    return element;
  };
  const heading = (scope) => (text) => h("th", { scope }, text);
  return h("table", { "aria-label": "Each word's share" },
    h("tr", {}, h("td"), [...columns.map(([word]) => word), "share"].map(heading("col"))),
    rows.map(([word, share], at) => h("tr", {}, heading("row")(word), values[at].map(cell), total(share))),
    h("tr", {}, heading("row")("share"), columns.map(([, share]) => total(share)), total(cosine)));
}
