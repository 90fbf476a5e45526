// The Recalls screen, which also sets the minimum shelf life.

import { call, get } from "../api.js";
import { testedScanner } from "../check/scanner.js";
import { reasonField } from "../check/steps.js";
import { ask, openDialog } from "../dialog.js";
import { counted, fill, h, sentence } from "../dom.js";
import { paged } from "../history/pages.js";
import { icon } from "../icons.js";
import { button, empty, field, load, note, searchBox, segments, tag, toast } from "../widgets.js";
import { addByHand, importList, refusedRows, settle, showUnderstood } from "./add.js";
import { drawTrace, lotText, traceButtons } from "./trace.js";

const STATES = { open: ["stop", "Open"], closed: ["idle", "Closed"], withdrawn: ["idle", "Withdrawn"] };
const VIEWS = [["", "All"], ...Object.entries(STATES).map(([state, [, word]]) => [state, word])];
const WITHDRAWN = "It was withdrawn, and bars nothing.";
const EFFECTS = {
  oneLot: {
    open: "This lot is barred, and every pack of the product must show its lot.",
    closed: "This lot stays barred. Packs whose lot was not read may pass.",
    withdrawn: WITHDRAWN,
  },
  everyLot: {
    open: "Every pack of the product is barred.",
    closed: "Every pack of the product stays barred, until the recall is withdrawn.",
    withdrawn: WITHDRAWN,
  },
};
const effects = (recall) => EFFECTS[recall.lot === "*" ? "everyLot" : "oneLot"];
const LONGEST_LOT = 40; // anything longer is a notice's own words
const recallName = ({ name, product_id, lot }) =>
  `${name || product_id}, ${lot.length > LONGEST_LOT || /\s/.test(lot) ? `"${shortened(lot)}"` : lotText(lot)}`;
const shortened = (text) => (text.length > LONGEST_LOT ? `${text.slice(0, LONGEST_LOT)}…` : text);

export function recallsScreen() {
  const [warning, refused, list] = [h("div"), h("div"), h("div")];
  const wanted = { search: "", state: "" };
  function show(changes) {
    Object.assign(wanted, changes);
    unclearWarning(warning);
    fill(refused, refusedRows());
    fill(
      list,
      paged((page) => drawRecalls({ ...wanted, ...page }, show)),
    );
  }
  show();
  const actions = h(
    ".actions",
    h("button", { onclick: () => adding(addByHand(), show) }, icon("plus"), "Add a recall"),
    h("button.primary", { onclick: () => adding(importList(), show) }, icon("upload"), "Import a list"),
  );
  const toolbar = h(
    ".toolbar",
    searchBox("Product, lot or reason, or scan a pack", (search) => show({ search })),
    segments("Show", VIEWS, "", (state) => show({ state })),
  );
  return h(".page", h("header", h("h1", "Recalls"), actions), warning, refused, shelfLifeRow(), toolbar, list);
}

async function adding(asked, onChange) {
  const result = await asked;
  if (!result) return;
  onChange();
  showUnderstood(result);
}

/** Fills the element if the lot of some recall is unclear. */
export function unclearWarning(element, ...more) {
  load(element, async () => {
    const { unclear } = await get("recalls", { limit: 1 });
    const cause = "A lot that is written as a range, a list or a word holds back every pack of its product. ";
    return unclear > 0 && note("stop", h("b", `${counted(unclear, "recall")} must be settled. `), cause, ...more);
  });
  return element;
}

async function drawRecalls(query, onChange) {
  const { total, recalls } = await get("recalls", { ...query, scanner: query.search && testedScanner() });
  const row = (recall) =>
    h(
      "button.row",
      { onclick: () => openRecall(recall, onChange), "data-key": `recall ${recall.id}` },
      h(
        ".text",
        h("b", recallName(recall)),
        h("small", [`Recall ${recall.id}`, recall.product_id, recall.reason].filter(Boolean).join(" · ")),
      ),
      recall.unclear ? tag("review", "Lot unclear") : tag(...STATES[recall.state]),
      icon("next"),
    );
  const nothing =
    query.search || query.state
      ? empty("search", "No recall matches")
      : empty("list", "No recalls", "Import a supplier's list, or add a recall by hand.");
  return { total, content: total ? h(".rows", recalls.map(row)) : nothing };
}

function openRecall(recall, onChange) {
  const traced = h("section.stack", { "data-waiting": "Looking through the checks…" });
  load(traced, async () => [
    h("h3.label", "Past checks"),
    drawTrace(await get(`recalls/${recall.id}/trace`)),
    traceButtons(recall),
  ]);
  const decide = (question, withdraw) => {
    const run = async (typed) => {
      await call("POST", `recalls/${recall.id}/close`, { json: { ...typed, withdraw } });
      dialog.close();
      onChange();
    };
    return { onclick: () => ask({ fields: reasonField(), run, ...question }) };
  };
  const name = recallName(recall);
  const questions = {
    close: { title: `Close the recall of ${name}?`, text: effects(recall).closed, action: "Close the recall" },
    withdraw: {
      title: `Withdraw the recall of ${name}?`,
      text: "Its packs will pass again. Do this only if it was a mistake, or if the product has been released.",
      action: "Withdraw the recall",
      danger: true,
    },
  };
  const settleLots = () => {
    dialog.close();
    adding(settle(recall), onChange);
  };
  const actions = h(
    ".actions.end",
    recall.state !== "withdrawn" && h("button", decide(questions.withdraw, true), "Withdraw…"),
    recall.unclear
      ? h("button.primary", { onclick: settleLots }, "Confirm its lots…")
      : recall.state === "open" && h("button", decide(questions.close, false), "Close the recall…"),
  );
  const advice = "Confirm its lots, or withdraw it if the notice is about another product.";
  const content = h(
    ".stack.scroll",
    recall.unclear
      ? [note("stop", h("b", "No pack of this product passes until its lots are known. "), advice), h("p", recall.lot)]
      : h("p", tag(...STATES[recall.state]), " ", effects(recall)[recall.state]),
    recall.reason && h("p.muted", sentence(recall.reason)),
    traced,
  );
  const dialog = openDialog(".wide.report", name, content, actions);
}

function shelfLifeRow() {
  const element = h("div");
  const show = () =>
    load(element, async () => {
      const { days } = await get("shelf-life");
      const rule = days ? `A pack must keep for ${counted(days, "more day")}.` : "A pack passes until it expires.";
      const text = h(".text", h("b", "Minimum shelf life"), h("small", rule));
      return h(
        ".row",
        text,
        button("", "Change…", () => changeShelfLife(days).then(show)),
      );
    });
  show();
  return element;
}

function changeShelfLife(value) {
  return ask({
    title: "Minimum shelf life",
    text: "A pack that expires sooner is refused, at every station and from the next pack on.",
    fields: field("Days that a pack must still keep", { type: "number", name: "days", required: true, min: 0, value }),
    action: "Save",
    run: async ({ days }) => {
      await call("PUT", "shelf-life", { json: { days: Number(days) } });
      toast("the minimum shelf life is saved");
    },
  });
}
