// Importing a catalogue list with its photos: choose, match the columns, preview, enrol.

import { call, get, MAX_UPLOAD_MB } from "../api.js";
import { form, openDialog, submit } from "../dialog.js";
import { counted, fill, h, pause } from "../dom.js";
import { icon } from "../icons.js";
import { button, fileButton, note, select, selectField, table } from "../widgets.js";
import { drawReport } from "./import_report.js";
import { PHOTO } from "./parts.js";

const LIST = /\.(csv|tsv|txt|xls[xm]?|ods)$/i;
const COLUMNS = {
  product_id: "Product id",
  name: "Name",
  printed_name: "Name on the pack",
  image: "Photo",
  kind: "Kind of pack",
  gtin: "GTIN",
  codes: "Other codes",
  units_per_pack: "Units per pack",
  unit: "Unit",
  controlled: "Controlled drug",
};
const NEW_ROWS = [
  ["", "May correct its code, and replace a poor or misfiled photo"],
  ["true", "Are only added"],
];
const DISMISSED = "rightpack-dismissed-import";
const pathOf = (file) => file.webkitRelativePath || file.name;
const isText = (path) => /\.txt$/i.test(path); // it is more often a note than the list
const isRunning = (status) => ["previewing", "enrolling"].includes(status?.stage);

/** The work carries on when the dialog is closed, and is shown when it is opened again. `onChange` is told its end. */
export async function importList(onChange) {
  const latest = await get("imports/latest");
  const body = h(".scroll.stack");
  const dialog = openDialog(".medium", "Import a list", body);
  let skipped = [];
  const showProgress = (text, value, max) =>
    fill(body, h("p", { role: "status" }, text), h("progress", { value, max: max || 1, "aria-label": "Progress" }));
  const skippedNote = () =>
    skipped.length > 0 &&
    note("review", h("b", `Skipped, as over ${MAX_UPLOAD_MB} MB: `), skipped.map(pathOf).join(", "));
  const fail = (error) => offer(error.message);

  function offer(fault) {
    fill(
      body,
      h(
        "p",
        "Choose the folder that holds the list and its photos. The list is a CSV or text file, or an Excel or OpenDocument workbook, with a row for each photo:",
      ),
      table(["product_id", "name", "image"], [["007", "Alpha 20 mg tablets", "photos/alpha.jpg"]]),
      h("small", "It may have other headers, more columns, or barcodes and no photos. You see its changes beforehand."),
      fault && note("stop", fault),
      h(
        ".actions.end",
        fileButton("", "Choose files", { multiple: true }, review),
        fileButton(".primary", [icon("upload"), "Choose a folder"], { webkitdirectory: true }, review),
      ),
    );
  }

  function review(files) {
    const [lists, pictures] = [LIST, PHOTO].map((pattern) =>
      files.filter((file) => pattern.test(file.name) && !/^(\.|~\$)/.test(file.name)),
    );
    if (!lists.length)
      return offer("There is no list among those files: its name must end in csv, tsv, txt, xlsx, xls or ods");
    skipped = pictures.filter((file) => file.size > MAX_UPLOAD_MB * 1e6);
    const photos = pictures.filter((file) => !skipped.includes(file));
    const fields = [
      selectField(
        "The list",
        "path",
        lists
          .map(pathOf)
          .sort((first, second) => isText(first) - isText(second) || first.localeCompare(second))
          .map((path) => [path, path]),
      ),
      selectField("New rows of a known product", "add", NEW_ROWS),
      h("p.muted", `With ${counted(photos.length, "photo")}.`),
      skippedNote(),
    ];
    const run = (query) =>
      sendList(
        lists.find((file) => pathOf(file) === query.path),
        photos,
        query,
      ).catch(fail);
    fill(body, form(fields, submit("Next"), run));
  }

  async function sendList(list, photos, query) {
    const { id } = await call("POST", "imports");
    await call("PUT", `imports/${id}/files`, { query: { path: query.path }, file: list });
    const headers = await get(`imports/${id}/columns`, { path: query.path });
    const preview = async () => {
      for (const [done, file] of photos.entries()) {
        if (!dialog.open) return;
        showProgress(`Uploading photo ${done + 1} of ${photos.length}. Keep this open.`, done, photos.length);
        await call("PUT", `imports/${id}/files`, { query: { path: pathOf(file) }, file });
      }
      await follow(await call("POST", `imports/${id}/preview`, { query }));
    };
    const menu = ({ text, column }, place) =>
      select(
        { name: place, "aria-label": `What ${text} is` },
        [["", "Ignore it"], ...Object.entries(COLUMNS)],
        column ?? "",
      );
    const run = async (chosen) => {
      const columns = Object.fromEntries(headers.map(({ text }, place) => [text, chosen[place]]));
      for (const needed of ["product_id", "name"])
        if (!Object.values(columns).includes(needed))
          throw new Error(`say which column is the ${COLUMNS[needed].toLowerCase()}`);
      if (headers.some(({ text, column }) => columns[text] !== (column ?? "")))
        await call("PUT", `imports/${id}/columns`, { query: { path: query.path }, json: columns });
      await preview().catch(fail);
    };
    const rows = headers.map((header, place) => [header.text, menu(header, place)]);
    const fields = [
      h("p.muted", "Your choice is remembered for lists with these headers."),
      table(["In the list", "Is read as"], rows),
    ];
    fill(body, form(fields, submit("Show the changes"), run));
  }

  async function follow(status) {
    const wasEnrolling = status.stage === "enrolling";
    while (isRunning(status) && (dialog.open || wasEnrolling)) {
      const rows = `${status.rows_done} of ${counted(status.rows, "row")}`;
      showProgress(
        `${wasEnrolling ? "Enrolled" : "Examined"} ${rows}. It carries on if you close this.`,
        status.rows_done,
        status.rows,
      );
      await pause(400);
      status = await get("imports/latest").catch((error) =>
        error.status >= 400 && error.status < 500 ? null : status,
      );
    }
    if (wasEnrolling) onChange();
    if (dialog.open) conclude(status);
  }

  function conclude(status) {
    const dismiss = () => sessionStorage.setItem(DISMISSED, status.id);
    if (!status?.report) {
      if (status) dismiss();
      return offer(status?.error ?? "The import was broken off: choose the list again to go on from where it was");
    }
    const query = { path: status.path, add: status.keep_unlisted };
    const actions = status.report.dry_run
      ? button(".primary", "Import", async () => follow(await call("POST", `imports/${status.id}/enrol`, { query })))
      : button(".primary", "Done", () => dialog.close(dismiss()));
    const another = button("", "Choose another list", () => offer(dismiss()));
    fill(body, skippedNote(), drawReport(status.report), h(".actions.end.sticky", another, actions));
  }

  if (!latest || latest.stage === "uploading" || latest.id === sessionStorage.getItem(DISMISSED)) offer();
  else follow(latest);
}
