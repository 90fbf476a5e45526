// Importing a catalogue list with its photos.

import { call, get } from "../api.js";
import { form, openDialog, submit } from "../dialog.js";
import { counted, fill, h, pause, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { button, fileButton, note, selectField, table } from "../widgets.js";

const LIST = /\.(csv|tsv|xlsx)$/i;
const PHOTO = /\.(jpe?g?|jfif|png|webp|tiff?|bmp|hei[cf])$/i;
const FAULTS_SHOWN = 500;
const pathOf = (file) => file.webkitRelativePath || file.name;

/** Resolves when its dialog is closed. An enrolment carries on without it, and is shown when it is opened again. */
export async function importList() {
  const latest = await get("imports/latest");
  const body = h(".scroll.stack");
  const dialog = openDialog(".medium", "Import a list", body);
  const showProgress = (text, value, max) =>
    fill(body, h("p", { role: "status" }, text), h("progress", { value, max: max || 1, "aria-label": "Progress" }));

  function offer(fault) {
    fill(
      body,
      h(
        "p",
        "Choose the folder that holds the list and its photos. The list is a CSV or Excel file with a row for each photo:",
      ),
      table(["product_id", "name", "image"], [["007", "Alpha 20 mg tablets", "photos/alpha.jpg"]]),
      h(
        "small",
        "It may also have kind, gtin, codes and units_per_pack. A listed product's photos from earlier lists are retired unless listed again.",
      ),
      fault && note("stop", sentence(fault)),
      h(
        ".actions.end",
        fileButton("", "Choose files", { multiple: true }, review),
        fileButton(".primary", [icon("upload"), "Choose a folder"], { webkitdirectory: true }, review),
      ),
    );
  }

  function review(files) {
    const [lists, photos] = [LIST, PHOTO].map((pattern) =>
      files.filter((file) => pattern.test(file.name) && !/^(\.|~\$)/.test(file.name)),
    );
    if (!lists.length) return offer("there is no CSV or xlsx list among those files");
    const paths = lists.map(pathOf).sort();
    const fields = [
      selectField(
        "The list",
        "path",
        paths.map((path) => [path, path]),
      ),
      h("p.muted", `With ${counted(photos.length, "photo")}.`),
    ];
    const run = ({ path }) =>
      send(
        lists.find((file) => pathOf(file) === path),
        photos,
      ).catch((error) => offer(error.message));
    fill(body, form(fields, submit("Import"), run));
  }

  async function send(list, photos) {
    const { id } = await call("POST", "imports");
    for (const [done, file] of [list, ...photos].entries()) {
      if (!dialog.open) return;
      showProgress(`Uploading file ${done + 1} of ${photos.length + 1}. Keep this open.`, done, photos.length + 1);
      await call("PUT", `imports/${id}/files`, { query: { path: pathOf(file) }, file });
    }
    await follow(await call("POST", `imports/${id}/enrol`, { query: { path: pathOf(list) } }));
  }

  async function follow(status) {
    while (status?.stage === "enrolling" && dialog.open) {
      showProgress(
        `Enrolled ${status.rows_done} of ${counted(status.rows, "row")}. It carries on if you close this.`,
        status.rows_done,
        status.rows,
      );
      await pause(400);
      status = await get("imports/latest").catch(() => status);
    }
    if (status?.report)
      fill(
        body,
        drawReport(status.report),
        h(
          ".actions.end",
          button(".primary", "Done", () => dialog.close()),
        ),
      );
    else offer(status?.error ?? "the import was broken off: choose the list again to go on from where it was");
  }

  if (latest?.stage === "enrolling") follow(latest);
  else offer();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve()));
}

function drawReport({ added, updated, unchanged, restored, retired, refused, unusable }) {
  const numbers = {
    Added: added,
    Updated: updated,
    Unchanged: unchanged,
    Restored: restored.length,
    Retired: retired.length,
    Refused: refused.length,
  };
  const faults = (title, rows) =>
    rows.length > 0 && [
      h("h3.label", title),
      table(
        ["Row", "Product", "Cause"],
        rows.slice(0, FAULTS_SHOWN).map((each) => [each.row, each.product_id, sentence(each.cause)]),
      ),
    ];
  const shown = Object.entries(numbers).filter(([name, number]) => number || name === "Added");
  return [
    h(
      ".figures",
      shown.map(([name, number]) => h(".card.figure", h("small", name), h("b", number.toLocaleString()))),
    ),
    faults("Not enrolled", refused),
    faults("Enrolled, but confirm nothing yet", unusable),
  ];
}
