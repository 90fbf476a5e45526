// What a list changed, or would change.

import { h } from "../dom.js";
import { note, table } from "../widgets.js";

const ROWS_SHOWN = 500;

/** Causes are shown as they are: many start with a path or a column's name. */
export function drawReport(report) {
  const numbers = {
    Added: report.added,
    Updated: report.updated,
    Unchanged: report.unchanged,
    Retired: report.retired.length,
    Held: report.held.length,
    Refused: report.refused.length,
  };
  const section = (title, heading, rows) =>
    rows.length > 0 && [
      h("h3.label", title),
      table(
        ["Row", "Product", heading],
        rows.slice(0, ROWS_SHOWN).map((each) => [each.row, each.product_id, each.cause ?? each.what]),
      ),
      rows.length > ROWS_SHOWN && h("small", `And ${(rows.length - ROWS_SHOWN).toLocaleString()} more.`),
    ];
  const shown = Object.entries(numbers).filter(([name, number]) => number || name === "Added");
  const isAddition = (change) => Number(change.what.startsWith("added "));
  return [
    report.dry_run && h("p", h("b", "Nothing is changed yet. "), "This is what the list would do."),
    h(
      ".figures",
      shown.map(([name, number]) => h(".card.figure", h("small", name), h("b", number.toLocaleString()))),
    ),
    report.ignored_columns.length > 0 && note("review", h("b", "Ignored columns: "), report.ignored_columns.join(", ")),
    section("Not enrolled", "Cause", report.refused),
    section("Held for a person, and not enrolled", "Cause", report.held),
    section("Warnings", "Cause", report.warnings),
    section("Enrolled, but confirm nothing yet", "Cause", report.unusable),
    section(
      "Changes",
      "Change",
      report.changes.toSorted((first, second) => isAddition(first) - isAddition(second)),
    ),
  ];
}
