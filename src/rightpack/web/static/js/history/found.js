// What a search of the history found: checks, or entries of the record.

import { get, url } from "../api.js";
import { testedScanner } from "../check/scanner.js";
import { counted, h, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { button, empty } from "../widgets.js";
import { foldingTable, paged } from "./pages.js";
import { checkAddress, checkLink, save, savePacks, sequelWords, stateTag, stationTime } from "./parts.js";

const NAMES_SHOWN = 3;

/** `view` is "record", "deliveries", a state of checks, or "" for all checks. */
export function drawFound(view, wanted, clear) {
  const isRecord = view === "record";
  const narrowed = isRecord ? {} : view === "deliveries" ? { direction: "in" } : { state: view };
  const query = { ...wanted, ...narrowed, scanner: wanted.text && testedScanner() };
  const clearButton = () => Object.keys(wanted).length > 0 && h("button.quiet", { onclick: clear }, "Clear the search");
  const saveAll = async () =>
    save(await get(isRecord ? "records/export" : "checks/export", query), isRecord ? "record.csv" : "checks.csv");
  return paged(async (page) => {
    const { total, rows } = await (isRecord ? fetchEntries : fetchChecks)(query, page);
    if (!total) return { total, content: nothing(view, clearButton()) };
    const what = isRecord ? `${total.toLocaleString()} ${total === 1 ? "entry" : "entries"}` : counted(total, "check");
    const packs = !isRecord && button("", "Export their packs", () => savePacks(query));
    const actions = h(".actions", clearButton(), packs, button("", "Export as CSV", saveAll));
    return { total, content: [h(".toolbar", h("b", { role: "status" }, what), actions), rows] };
  });
}

function nothing(view, clearButton) {
  if (clearButton) {
    const elsewhere = view !== "record" && 'Packs that belonged to no order are under "The record".';
    return empty("search", view === "record" ? "No entry matches" : "No check matches", elsewhere, clearButton);
  }
  if (view === "record") return empty("list", "Nothing is recorded yet");
  if (view === "deliveries") return empty("list", "No deliveries yet");
  const title = view ? `No check is ${view}` : "No checks yet";
  return empty("list", title, "Each order appears here with its photos and its report.");
}

async function fetchChecks(query, page) {
  const { total, checks } = await get("checks", { ...query, ...page });
  return { total, rows: h(".rows", checks.map(checkRow)) };
}

function checkRow(check) {
  const more = check.products.length - NAMES_SHOWN;
  const sequel = check.sequel_of && `${sequelWords(check.sequel_of)} ${check.sequel_of.order_id}`;
  const kind = sequel ?? (check.direction === "in" ? "Delivery" : sentence(check.source));
  const about = [stationTime(check.changed_at), kind, counted(check.packs, "pack")];
  return h(
    "a.row",
    { href: checkAddress(check.order_id) },
    h(
      ".text",
      h("span", h("b", check.order_id), " ", stateTag(check.state, check.outcome)),
      h("span", check.products.slice(0, NAMES_SHOWN).join("; "), more > 0 && `; and ${more} more`),
      h("small", about.join(" · ")),
    ),
    icon("next"),
  );
}

async function fetchEntries(query, page) {
  const [{ total }, entries] = await Promise.all([get("records/count", query), get("records", { ...query, ...page })]);
  return { total, rows: foldingTable(["When", "Who", "What", "Order"], entries.map(entryCells)) };
}

function entryCells(entry) {
  const listed = (name, values) => values.length > 0 && h("small.detail", `${name}: ${values.join(", ")}`);
  const photo = (sha256) =>
    entry.lost_photos[sha256]
      ? h("small.detail", `The photo ${entry.lost_photos[sha256]}.`)
      : h("a.detail", { href: url(`photos/${sha256}`), target: "_blank" }, "Photo");
  const what = [
    h("b", sentence(entry.action.replaceAll("_", " "))),
    entry.summary && h("span.detail", sentence(entry.summary)),
    entry.reason && h("small.detail", entry.reason),
    listed("Lot", entry.lots),
    listed("Serial", entry.serials),
    entry.action === "scan" && entry.photos.map(photo),
  ];
  return [stationTime(entry.local_time), entry.actor, what, entry.order_id && checkLink(entry.order_id)];
}
