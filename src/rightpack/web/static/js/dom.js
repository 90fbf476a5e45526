// Builds elements. Text only ever becomes text nodes, so nothing that a user typed can be markup.

const SVG = "http://www.w3.org/2000/svg";

/** h("button.primary", { onclick }, "Save"). Children that are false, null or undefined are left out. */
export function h(spec, ...parts) {
  return build((tag) => document.createElement(tag), spec, parts);
}

export function svg(spec, ...parts) {
  return build((tag) => document.createElementNS(SVG, tag), spec, parts);
}

function build(create, spec, parts) {
  const [tag, ...classes] = spec.split(".");
  const element = create(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  if (tag === "button") element.type = "button";
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(parts));
  return element;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child !== false && child != null && child !== "");
}

/** Replaces an element's children. The keyboard's focus stays on the control with the same data-key. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...present(children));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}

const drawnFrom = new WeakMap();

/** Draws again only if `facts` have changed, so that a button does not vanish under a finger. */
export function redraw(element, facts, draw) {
  const text = JSON.stringify(facts);
  if (drawnFrom.get(element) === text) return;
  drawnFrom.set(element, text);
  fill(element, draw());
}

export const counted = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
// A path or a column's name keeps its case.
const LITERAL_START = /^(\S*[_/\\]|\S+\.\w|gtin\b|codes\b)/;
export const sentence = (text) => (LITERAL_START.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const moment = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const clock = (iso) => new Date(iso).toLocaleTimeString([], { timeStyle: "medium" });
