// The History screen, and one past check.

import { get, url } from "./api.js";
import { lineRow, packRow } from "./check/order.js";
import { reasonField, takeStep } from "./check/steps.js";
import { ask } from "./dialog.js";
import { clock, counted, h, moment, sentence } from "./dom.js";
import { icon } from "./icons.js";
import { recallsScreen } from "./recalls/screen.js";
import { callUp } from "./station.js";
import { backLink, button, empty, load, note, segments, table, tag } from "./widgets.js";

const PAGE = 25;
const RECORDS_SHOWN = 200;
const STATES = { open: ["idle", "Open"], finished: ["pass", "Finished"], stopped: ["stop", "Stopped"] };
const VIEWS = [
  ["", "All checks"],
  ["finished", "Finished"],
  ["open", "Open"],
  ["stopped", "Stopped"],
  ["record", "The day's record"],
];
const checkLink = (id) => `#history?${new URLSearchParams({ id })}`;

export function historyScreen() {
  if (location.hash === "#history?recalls") return recallsScreen();
  const [summary, list] = [h(".summary"), h(".results")];
  let view = "";
  const showList = () => load(list, () => (view === "record" ? drawRecord(day.value) : drawChecks(view)));
  const showDay = () =>
    load(summary, async () => {
      const counts = await get("day", { day: day.value });
      day.value ||= counts.day;
      return drawDay(counts);
    });
  const day = h("input", { type: "date", "aria-label": "Day", onchange: () => Promise.all([showDay(), showList()]) });
  const number = h("input", {
    placeholder: "Order number",
    "aria-label": "Order number",
    autocomplete: "off",
    "data-typing": true,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    if (number.value.trim()) location.hash = checkLink(number.value.trim());
  };
  showDay();
  showList();
  const toolbar = h(
    ".toolbar",
    h("form.entry", { onsubmit }, icon("search"), number),
    segments("Show", VIEWS, view, (chosen) => showList((view = chosen))),
  );
  return h(".page", h("header", h("h1", "History"), h("a.button", { href: "#history?recalls" }, "Recalls"), day), summary, toolbar, list);
}

function drawDay({ packs, confirmed, review, unknown, referral_rate, causes, orders_finished }) {
  const figure = (name, value, about) =>
    h(".card.figure", h("small", name), h("b", value.toLocaleString()), about && h("small", about));
  const rate = packs ? referral_rate.toLocaleString([], { style: "percent", maximumFractionDigits: 1 }) : "–";
  const bar = ([cause, number]) =>
    h(
      ".cause",
      h("span.clip", sentence(cause)),
      h("progress", { value: number, max: causes[0][1], "aria-label": cause }),
      h("b", number),
    );
  return [
    h(
      ".figures",
      figure("Packs", packs),
      figure("Confirmed", confirmed),
      figure("Referred", rate, packs > 0 && `${review} review, ${unknown} unknown`),
      figure("Orders finished", orders_finished),
    ),
    h(
      ".card.causes-card",
      h("small", "Main causes of referral"),
      causes.length ? causes.slice(0, 5).map(bar) : h("p.muted", "No pack was referred on this day."),
    ),
  ];
}

async function drawChecks(state) {
  const page = (offset) => get("orders", { state, limit: PAGE, offset });
  const row = (order) =>
    h(
      "a.row",
      { href: checkLink(order.order_id) },
      h(
        ".text",
        h("b", order.order_id),
        h("small", `${sentence(order.source)} · ${counted(order.lines, "line")} · ${counted(order.packs, "pack")}`),
      ),
      h("small", moment(order.changed_at)),
      tag(...STATES[order.state]),
      icon("next"),
    );
  const orders = await page(0);
  if (!orders.length)
    return empty(
      "list",
      state ? `No check is ${state}` : "No checks yet",
      "Each order appears here with its photos and its report.",
    );
  const rows = h(".rows", orders.map(row));
  const more = button(
    ".more",
    "Show more",
    async () => {
      const next = await page(rows.children.length);
      rows.append(...next.map(row));
      more.hidden = next.length < PAGE;
    },
    { hidden: orders.length < PAGE },
  );
  return [rows, more];
}

async function drawRecord(day) {
  const records = await get("records", { day, limit: RECORDS_SHOWN });
  if (!records.length) return empty("list", "Nothing was recorded on this day");
  const cells = (each) => [
    clock(each.at),
    each.actor,
    [
      h("b", sentence(each.action.replaceAll("_", " "))),
      " ",
      each.summary,
      each.reason && h("small", ` (${each.reason})`),
    ],
    each.order_id && h("a", { href: checkLink(each.order_id) }, each.order_id),
    each.action === "scan" &&
      each.photos.map((photo) => h("a", { href: url(`photos/${photo}`), target: "_blank" }, "Photo")),
  ];
  const cut =
    records.length === RECORDS_SHOWN &&
    h("p.muted", `These are the latest ${RECORDS_SHOWN}. The command rightpack audit searches and exports them all.`);
  return [table(["Time", "Who", "What", "Order", ""], records.map(cells)), cut];
}

export function pastCheckScreen(id) {
  const content = h(".stack");
  const query = { order_id: id };
  const show = () =>
    load(content, async () =>
      drawPastCheck(...(await Promise.all([get("check", query), get("check/history", query)])), show),
    );
  show();
  return h(".page", backLink("#history", "History"), content);
}

function drawPastCheck(check, { steps, is_prescription }, show) {
  const query = { order_id: check.order_id };
  const reopen = () =>
    ask({
      title: `Reopen order ${check.order_id}?`,
      fields: reasonField(),
      action: "Reopen",
      run: (json) => takeStep("check/undo", check.order_id, json),
    }).then(show);
  const saveDispense = async () => {
    const bundle = new Blob([JSON.stringify(await get("check/dispense", query))], { type: "application/fhir+json" });
    h("a", { href: URL.createObjectURL(bundle), download: `dispense-${check.order_id}.json` }).click();
  };
  const actions = [
    check.state === "finished" && [
      button("", "Reopen…", reopen),
      is_prescription && button("", "FHIR dispense", saveDispense),
    ],
    check.state === "open" &&
      button("", "Check it here", () => callUp(check.order_id).then(() => (location.hash = "#check"))),
    h("a.button.primary", { href: url("check/report", query), target: "_blank" }, "Report to print"),
  ];
  const packs = check.packs.map((pack) => packRow(pack, check, false, show));
  return [
    h("header", h("h1", `Order ${check.order_id} `, tag(...STATES[check.state])), h(".actions", actions)),
    check.stopped && note("stop", sentence(check.stopped)),
    check.later.map((event) => note("stop", `Since it was finished: ${event.message}.`)),
    h(
      ".split.even",
      h("section", h("h3.label", "Ordered"), h(".card.padded", check.lines.map(lineRow))),
      h(
        "section",
        h("h3.label", "Packs"),
        packs.length ? h(".rows", packs) : h("p.muted", "No pack has been checked yet."),
      ),
    ),
    steps.length > 0 &&
      h(
        "section",
        h("h3.label", "Steps"),
        table(
          ["When", "Who", "What", "Why"],
          steps.map((each) => [moment(each.at), each.by, sentence(each.summary), each.reason]),
        ),
      ),
  ];
}
