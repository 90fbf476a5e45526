// @ts-check
// Showing and correcting the pockets of a sheet's reference, by which its cut pieces are counted.

import { call, get, url } from "../api.js";
import { openDialog } from "../dialog.js";
import { fill, h, sentence, svg } from "../dom.js";
import { may } from "../session.js";
import { button, complain, note, segments } from "../widgets.js";

/** @typedef {[number, number]} Point */
/** @typedef {[Point, Point, Point, Point]} Quad */
/** @typedef {{ id: number, revision: number, product_name: string, units_per_pack: number | null }} Reference */
/** @typedef {{ columns: number, rows: number, tab_ends_at?: Point }} Grid */
/**
 * @typedef {object} Layout
 * @property {Quad} outline
 * @property {Quad[]} pockets
 * @property {Quad | null} tab
 * @property {[number, number] | null} arrangement
 * @property {[number, number][]} arrangements
 * @property {boolean} sure
 * @property {boolean} confirmed
 * @property {number | null} pockets_shown
 */

/**
 * For the reference's card, which does not wait for it.
 * @param {Reference} reference
 * @param {(spec: string, label: string, work: () => Promise<unknown>) => Element} action
 */
export function pocketSummary(reference, action) {
  const place = h(".stack");
  get(`references/${reference.id}/pockets`).then(
    (/** @type {Layout} */ layout) =>
      fill(
        place,
        drawSheet(reference, layout, ""),
        standing(reference, layout),
        may("pharmacist") &&
          action("", layout.sure ? "Correct the pockets…" : "Confirm the pockets…", () => correct(reference, layout)),
      ),
    (error) => fill(place, h("p.muted.remark", `${sentence(error.message)}.`)),
  );
  return place;
}

/**
 * @param {Reference} reference
 * @param {Layout} layout
 */
function standing(reference, { sure, confirmed, pockets_shown }) {
  if (pockets_shown) {
    const shown = `The photo shows ${pockets_shown} pockets, and the catalogue says ${reference.units_per_pack}.`;
    return note("review", `${shown} No sheet is counted until the photo or the number is corrected.`);
  }
  if (!sure) return note("review", "These pockets are a guess. Until they are confirmed, each cut piece needs a tap.");
  return h("p.muted.remark", `Cut pieces are counted by these pockets, ${confirmed ? "as confirmed" : "as found"}.`);
}

/**
 * Resolves when its dialog is closed.
 * @param {Reference} reference
 * @param {Layout} first
 */
function correct(reference, first) {
  const path = `references/${reference.id}/pockets`;
  const picture = h("div");
  const [columns, rows] = first.arrangement ?? first.arrangements[0] ?? [1, first.pockets.length];
  /** @type {{ grid: Grid | null, asked: Grid }} `grid` is what is drawn, and so what a confirmation means. */
  const state = { grid: null, asked: { columns, rows } };

  /** @param {Layout} layout */
  const draw = (layout) =>
    fill(
      picture,
      drawSheet(reference, layout, ".editable", (point) => change({ tab_ends_at: point }).catch(complain)),
    );

  /** @param {Partial<Grid>} changes */
  async function change(changes) {
    const grid = { ...state.asked, ...changes };
    state.asked = grid;
    const layout = await call("POST", `${path}/preview`, { json: grid });
    if (state.asked !== grid) return;
    state.grid = grid;
    draw(layout);
  }

  /** @param {string} text */
  function arrange(text) {
    const [columns, rows] = text.split(" × ").map(Number);
    change({ columns, rows }).catch(complain);
  }

  /** @param {Promise<unknown>} saving */
  const closeAfter = (saving) => saving.then(() => dialog.close());
  const choices = first.arrangements.map((each) => [each.join(" × "), each.join(" × ")]);
  const dialog = openDialog(
    ".wide",
    reference.product_name,
    h(
      ".scroll.stack",
      h(
        ".toolbar",
        segments("Columns and rows", choices, first.arrangement?.join(" × "), arrange),
        button("", "It has no tab", () => change({ tab_ends_at: first.outline[0] })),
      ),
      picture,
      h(
        "small",
        "Each ring must lie on one tablet. If the sheet has a tab, touch the middle of the line where it ends.",
      ),
    ),
    h(
      ".actions.end",
      first.confirmed && button(".quiet", "Withdraw the confirmation", () => closeAfter(call("DELETE", path))),
      button(".primary", "These are its pockets", () =>
        closeAfter(call("PUT", path, { json: { grid: state.grid, revision: reference.revision } })),
      ),
    ),
  );
  draw(first);
  return new Promise((resolve) => dialog.addEventListener("close", resolve));
}

/**
 * The photo is turned so that the sheet lies level.
 * @param {Reference} reference
 * @param {Layout} layout
 * @param {string} spec
 * @param {(inPhoto: Point) => void} [onTouch]
 */
function drawSheet(reference, { outline, pockets, tab, sure }, spec, onTouch) {
  const { x, y, width, height, degrees } = measured(outline);
  const photo = svg(
    "g",
    { transform: `rotate(${-degrees}) translate(${-x} ${-y})` },
    svg("image", { href: url(`references/${reference.id}/photo`) }),
    tab && svg("polygon", { points: tab.join(" ") }),
    pockets.map(measured).map((each) => {
      const transform = `translate(${each.x} ${each.y}) rotate(${each.degrees})`;
      return svg("ellipse", { rx: each.width / 2, ry: each.height / 2, transform });
    }),
  );
  const [shownWidth, shownHeight] = [width, height].map((side) => side + 0.08 * Math.min(width, height));
  const onclick = (/** @type {MouseEvent} */ { clientX, clientY }) => {
    const point = new DOMPoint(clientX, clientY).matrixTransform(photo.getScreenCTM().inverse());
    onTouch?.([point.x, point.y]);
  };
  const attributes = {
    viewBox: `${-shownWidth / 2} ${-shownHeight / 2} ${shownWidth} ${shownHeight}`,
    role: "img",
    "aria-label": `The sheet with ${pockets.length} pockets${tab ? " and a tab" : ""}`,
    onclick,
  };
  return svg(`svg.pockets.${sure ? "pass" : "review"}${spec}`, attributes, photo);
}

/** @param {Quad} quad */
function measured([[x0, y0], [x1, y1], [x2, y2]]) {
  return {
    x: (x0 + x2) / 2,
    y: (y0 + y2) / 2,
    width: Math.hypot(x1 - x0, y1 - y0),
    height: Math.hypot(x2 - x1, y2 - y1),
    degrees: (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI,
  };
}
