// The History screen: a day's figures, and a search of the checks and of the record.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { drawDay } from "./history/day.js";
import { drawFound } from "./history/found.js";
import { rememberSearch } from "./history/parts.js";
import { icon } from "./icons.js";
import { unclearWarning } from "./recalls/screen.js";
import { load, segments } from "./widgets.js";

export { pastCheckScreen } from "./history/check.js";

const VIEWS = [
  ["", "All checks"],
  ["finished", "Finished"],
  ["open", "Open"],
  ["stopped", "Stopped"],
  ["deliveries", "Deliveries"],
  ["record", "The record"],
];
const FILTERS = { product_id: "Product", lot: "Lot", serial: "Serial", person: "Person", since: "From", until: "To" };
const DAYS = ["since", "until"];
const TYPING_PAUSE_MS = 300;

export function historyScreen() {
  const inAddress = new URLSearchParams(location.hash.split("?")[1]);
  const [summary, found] = [h(".summary"), h("div")];
  let view = VIEWS.find(([each]) => each === inAddress.get("view"))?.[0] ?? "";
  let waiting;

  function search() {
    clearTimeout(waiting);
    const wanted = Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
    rememberSearch(view ? { ...wanted, view } : wanted);
    fill(found, drawFound(view, wanted, clear));
  }
  function clear() {
    for (const input of [day, ...form.querySelectorAll("input")]) input.value = "";
    showDay();
    search();
  }
  const showDay = () => load(summary, async () => drawDay(await get("day", { day: day.value })));
  function chooseDay() {
    if (!day.validity.valid) return; // a year that is half typed
    for (const name of DAYS) form.elements[name].value = day.value;
    form.querySelector("details").open = true;
    showDay();
    search();
  }

  const day = dayInput({ onchange: chooseDay });
  if (inAddress.get("since") === inAddress.get("until")) day.value = inAddress.get("since") ?? "";
  const form = searchForm(
    inAddress,
    segments("Show", VIEWS, view, (chosen) => search((view = chosen))),
  );
  form.addEventListener("input", () => {
    clearTimeout(waiting);
    if (form.checkValidity()) waiting = setTimeout(() => form.isConnected && search(), TYPING_PAUSE_MS);
  });
  form.addEventListener("submit", (event) => search(event.preventDefault()));
  showDay();
  search();
  const warning = unclearWarning(h("div"), h("a", { href: "#recalls" }, "See the recalls."));
  return h(".page", h("header", h("h1", "History"), h("label.choice", "Day", day)), warning, summary, form, found);
}

const dayInput = (attributes) => h("input", { type: "date", min: "1971-01-01", max: "2999-12-31", ...attributes });

function searchForm(values, views) {
  const typed = (name, attributes) =>
    h("input", { name, value: values.get(name), maxlength: 200, autocomplete: "off", ...attributes });
  const label = "Order, product, lot, serial or person";
  const anything = typed("text", { type: "search", placeholder: label, "aria-label": "Search", "data-typing": true });
  const filter = ([name, title]) =>
    h("label.field", h("span", title), DAYS.includes(name) ? dayInput({ name, value: values.get(name) }) : typed(name));
  return h(
    "form.search",
    h(".toolbar", h("label.entry", icon("search"), anything), views),
    h(
      "details",
      { open: Object.keys(FILTERS).some((name) => values.has(name)) },
      h("summary", "Narrow it down"),
      h(".filters", Object.entries(FILTERS).map(filter)),
    ),
    h("button", { type: "submit", hidden: true }),
  );
}
