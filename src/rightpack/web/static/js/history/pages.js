// Long lists, a page at a time.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { load, table } from "../widgets.js";

const PAGE = 25;

/** `fetchPage({ limit, offset })` gives the `total` of all pages, and the `content` of that one. */
export function paged(fetchPage) {
  const element = h(".results");
  const show = (offset) =>
    load(element, async () => {
      const { total, content } = await fetchPage({ limit: PAGE, offset });
      const turn = (to) => show(to).then(() => element.scrollIntoView({ block: "start" }));
      return [content, (total > PAGE || offset > 0) && pager(total, offset, turn)];
    });
  show(0);
  return element;
}

function pager(total, offset, turn) {
  const last = Math.min(offset + PAGE, total);
  const range = `${(offset + 1).toLocaleString()} to ${last.toLocaleString()}`;
  const step = (name, iconName, to, disabled) =>
    h("button.square", { "aria-label": name, "data-key": name, disabled, onclick: () => turn(to) }, icon(iconName));
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    step("Previous page", "back", offset - PAGE, offset === 0),
    h("span", offset < total ? `${range} of ${total.toLocaleString()}` : "The list has become shorter"),
    step("Next page", "next", offset + PAGE, last === total),
  );
}

/** For a list that is already here in full. */
export const pagedList = (items, draw) =>
  paged(({ limit, offset }) => ({ total: items.length, content: draw(items.slice(offset, offset + limit)) }));

/** A table that becomes a card for each row on a narrow screen. */
export function foldingTable(headers, rows) {
  const element = table(headers, rows);
  element.classList.add("folding");
  for (const cell of element.querySelectorAll("td")) cell.dataset.label = headers[cell.cellIndex];
  return element;
}
