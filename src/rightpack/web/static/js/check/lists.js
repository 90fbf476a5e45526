// The parts that the panel's lists are made of.

import { h } from "../dom.js";
import { button } from "../widgets.js";

/** It is left out if it has no rows. */
export function section(title, rows) {
  const present = rows.filter(Boolean);
  return present.length > 0 && h("section", { "aria-label": title }, h("h3.label", title), h(".rows", present));
}

/** Says that a list is cut short, and lengthens it. */
export const rest = (text, label, work) =>
  h(".rest", h("small", text), work && button(".quiet", label, work, { "data-key": label }));
