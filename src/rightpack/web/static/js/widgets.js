// Small parts that every screen uses.

import { news } from "./api.js";
import { fill, h, sentence } from "./dom.js";
import { icon, sign } from "./icons.js";
import { BAD_NEWS_SHOWN_MS, GOOD_NEWS_SHOWN_MS } from "./patience.js";

const TOASTS_SHOWN = 3;

export function toast(message, tone = "pass") {
  const toasts = document.getElementById("toasts");
  const text = sentence(message);
  [...toasts.children].find((each) => each.textContent === text)?.remove();
  const shown = h(`.toast.${tone}`, { onclick: () => shown.remove() }, sign(tone), h("span", text));
  toasts.append(shown);
  if (toasts.children.length > TOASTS_SHOWN) toasts.firstChild.remove();
  toasts.togglePopover(false); // shown anew, it lies above any dialog
  toasts.togglePopover(true);
  setTimeout(() => shown.remove(), tone === "pass" ? GOOD_NEWS_SHOWN_MS : BAD_NEWS_SHOWN_MS);
}

export function complain(error) {
  toast(error.message, "stop");
  if (error instanceof TypeError || error instanceof ReferenceError) reportError(error); // the page's own fault
}

/** A button that cannot be pressed again while it works, and says why if it fails. */
export function button(spec, label, work, attributes = {}) {
  const pressed = h(`button${spec}`, attributes, label);
  pressed.addEventListener("click", async () => {
    if (pressed.ariaBusy) return;
    pressed.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      complain(error);
    }
    pressed.ariaBusy = null;
  });
  return pressed;
}

export function fileButton(spec, label, attributes, onFiles) {
  const input = h("input", { type: "file", hidden: true, ...attributes });
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = ""; // or choosing the same file again would do nothing
    if (files.length) Promise.resolve(onFiles(files)).catch(complain);
  });
  return [h(`button${spec}`, { onclick: () => input.click() }, label), input];
}

export function field(label, attributes, hint) {
  return h(
    "label.field",
    h("span", label),
    h("input", { autocomplete: "off", ...attributes }),
    hint && h("small", hint),
  );
}

export function select(attributes, choices, chosen) {
  return h(
    "select",
    attributes,
    choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

export const selectField = (label, name, choices, chosen) =>
  h("label.field", h("span", label), select({ name }, choices, chosen));

export function searchBox(label, onSearch, value = "") {
  let waiting;
  const oninput = (event) => {
    clearTimeout(waiting);
    waiting = setTimeout(onSearch, 150, event.target.value);
  };
  const attributes = { type: "search", placeholder: label, "aria-label": label, maxlength: 200, value, oninput };
  return h("label.entry", icon("search"), h("input", { ...attributes, "data-typing": true }));
}

export function segments(label, choices, chosen, onChoice) {
  const group = h(".segments", { role: "group", "aria-label": label });
  const draw = (value) =>
    fill(
      group,
      choices.map(([each, text]) => {
        const onclick = () => {
          draw(each);
          onChoice(each);
        };
        return h("button", { "aria-pressed": String(each === value), "data-key": text, onclick }, text);
      }),
    );
  return draw(chosen);
}

export const tag = (tone, text) => h(`span.tag.${tone}`, text);
export const note = (tone, ...text) => h(`.note.${tone}`, icon("alert"), h("div", ...text));
/** Pairs of label and text. Those without a text are left out. */
export const terms = (pairs) =>
  h(
    "dl",
    pairs.filter(([, text]) => text).map(([label, text]) => [h("dt", label), h("dd", text)]),
  );
export const backLink = (href, text) => h("a.back", { href }, icon("back"), text);

export function empty(iconName, title, text, ...actions) {
  return h(
    ".empty",
    icon(iconName),
    h("h3", title),
    text && h("p", text),
    actions.length > 0 && h(".actions", actions),
  );
}

export function thumbnail(source, fallbackIcon = "box") {
  const frame = h("span.thumbnail");
  const onerror = () => fill(frame, icon(fallbackIcon));
  return fill(frame, source ? h("img", { src: source, alt: "", loading: "lazy", onerror }) : icon(fallbackIcon));
}

export function table(headers, rows) {
  const head = h(
    "thead",
    h(
      "tr",
      headers.map((header) => h("th", header)),
    ),
  );
  return h(
    ".table",
    h(
      "table",
      head,
      h(
        "tbody",
        rows.map((cells) =>
          h(
            "tr",
            cells.map((cell) => h("td", cell)),
          ),
        ),
      ),
    ),
  );
}

const latestLoad = new WeakMap();

/** Fills an element with what `draw` fetches. A failure is shown in its place, and tried again after an outage. */
export async function load(element, draw) {
  const turn = {};
  const isLatest = () => latestLoad.get(element) === turn;
  latestLoad.set(element, turn);
  element.ariaBusy = "true";
  let content;
  try {
    content = await draw();
  } catch (error) {
    const again = () => element.isConnected && isLatest() && load(element, draw);
    news.addEventListener("recovered", again, { once: true });
    content = empty("alert", "This could not be loaded", sentence(error.message), button("", "Try again", again));
  }
  if (!isLatest()) return;
  element.ariaBusy = null;
  fill(element, content);
}
