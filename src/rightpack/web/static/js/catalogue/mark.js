// Marking where a reference's identifying print is: by dragging a box, or by changing the role of a line that was found.

import { call, get, url } from "../api.js";
import { ask, openDialog } from "../dialog.js";
import { fill, h, svg } from "../dom.js";
import { icon } from "../icons.js";
import { button, note, segments, select, toast } from "../widgets.js";

const ROLES = [
  ["name", "Name"],
  ["strength", "Strength"],
  ["detail", "Form, count or maker"],
  ["other", "Other print"],
  ["variable", "Lot, expiry or price"],
];
const SMALLEST_BOX_PX = 6;

/** Resolves when its dialog is closed. */
export async function markAreas(referenceId) {
  const source = url(`references/${referenceId}/photo`);
  const image = h("img", { src: source });
  const [first] = await Promise.all([get(`references/${referenceId}`), image.decode()]);
  const [width, height] = [image.naturalWidth, image.naturalHeight];
  const [[left, top], [right, rightTop]] = first.survey.outline;
  const radians = Math.atan2(rightTop - top, right - left); // the photo is shown turned, so that its print is level

  let areas = [];
  let role = "strength";
  let unsaved = false;
  const boxes = svg("g");
  const sheet = svg(
    "svg.sheet",
    svg(
      "g",
      { transform: `rotate(${(-radians * 180) / Math.PI})` },
      svg("image", { href: source, width, height }),
      boxes,
    ),
  );
  const [lines, problem] = [h(".rows.lines"), h("div", { role: "status" })];

  function take({ reference, survey, marks }) {
    // A line that gives both name and strength is listed once, as the name.
    const isFirst = (area) => area === survey.areas.find((each) => String(each.corners) === String(area.corners));
    areas = survey.areas.filter(isFirst).map((area) => ({
      ...area,
      marked: marks.some((mark) => mark.role === area.role && isNear(mark, area)),
    }));
    unsaved = false;
    fill(problem, reference.problem && note("review", h("b", "Confirms nothing: "), reference.problem));
    draw();
  }

  function drawBoxes() {
    fill(
      boxes,
      areas.map((area) => svg(`polygon.${area.role}`, { points: area.corners.join(" ") })),
    );
  }

  function draw() {
    drawBoxes();
    fill(
      lines,
      areas.map((area, place) => {
        const onchange = (event) => {
          Object.assign(area, { role: event.target.value, marked: true });
          unsaved = true;
          draw();
        };
        const remove = () => draw(areas.splice(place, 1));
        return h(
          `.area.${area.role}`,
          h("span.clip", area.text ?? "New area"),
          area.text === undefined &&
            h("button.quiet.square", { "aria-label": "Remove this area", onclick: remove }, icon("close")),
          select(
            { "aria-label": `Role of ${area.text ?? "the new area"}`, "data-key": `area ${place}`, onchange },
            ROLES,
            area.role,
          ),
        );
      }),
    );
  }

  sheet.addEventListener("pointerdown", (down) => {
    const place = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(sheet.getScreenCTM().inverse());
    const [start, dragging, area] = [place(down), new AbortController(), { role, marked: true, corners: [] }];
    let isLarge = false;
    areas.unshift(area);
    sheet.setPointerCapture(down.pointerId);
    sheet.addEventListener(
      "pointermove",
      (event) => {
        const end = place(event);
        const [x0, y0, x1, y1] = bounds([
          [start.x, start.y],
          [end.x, end.y],
        ]);
        area.corners = [
          [x0, y0],
          [x1, y0],
          [x1, y1],
          [x0, y1],
        ].map((point) => turned(point, radians));
        isLarge = Math.min(x1 - x0, y1 - y0) >= SMALLEST_BOX_PX;
        drawBoxes();
      },
      { signal: dragging.signal },
    );
    const drop = () => {
      dragging.abort();
      if (isLarge) unsaved = true;
      else areas.shift();
      draw();
    };
    for (const name of ["pointerup", "pointercancel"]) sheet.addEventListener(name, drop, { signal: dragging.signal });
  });

  function zoom(onto) {
    const corners =
      onto === "pack"
        ? first.survey.outline
        : [
            [0, 0],
            [width, 0],
            [width, height],
            [0, height],
          ];
    const [x0, y0, x1, y1] = bounds(corners.map((point) => turned(point, -radians)));
    const margin = onto === "pack" ? 0.06 * (x1 - x0) : 0;
    sheet.setAttribute("viewBox", `${x0 - margin} ${y0 - margin} ${x1 - x0 + 2 * margin} ${y1 - y0 + 2 * margin}`);
  }

  async function save(marked) {
    const surveyed = await call("PUT", `references/${referenceId}/marks`, {
      json: marked.map(({ corners, role }) => ({ corners, role })),
    });
    take(surveyed);
    toast("Saved. The list shows what was read.");
  }

  const saveMarked = () => save(areas.filter((area) => area.marked));

  /** The close button and Escape ask before they lose anything. */
  async function leave(event) {
    if (!unsaved) return;
    event.preventDefault();
    event.stopPropagation();
    const text = "Your changes to the areas are not saved.";
    if (await ask({ title: "Discard the marks?", text, action: "Discard", danger: true, run: () => true }))
      dialog.close();
  }

  zoom("pack");
  take(first);
  const tools = h(
    ".toolbar",
    segments("Drag a box around the", ROLES.slice(0, 3), role, (chosen) => (role = chosen)),
    segments(
      "Zoom",
      [
        ["pack", "Pack"],
        ["photo", "Photo"],
      ],
      "pack",
      zoom,
    ),
  );
  const help = h(
    "small",
    "Drag a box around one line of print. Marks say where print is. They never change what it says.",
  );
  const actions = h(
    ".actions.end",
    button(".quiet", "Remove all marks", () => save([])),
    button("", "Save marks", saveMarked),
    button(".primary", "Done", async () => {
      if (unsaved) await saveMarked();
      dialog.close();
    }),
  );
  const dialog = openDialog(
    ".wide",
    first.reference.product_name,
    h(".scroll", h(".split", h(".stack", tools, sheet, help), h(".stack", problem, lines))),
    actions,
  );
  dialog.addEventListener("cancel", leave);
  dialog
    .querySelector("header")
    .addEventListener("click", (event) => event.target.closest("button") && leave(event), true);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve()));
}

function turned([x, y], radians) {
  return [x * Math.cos(radians) - y * Math.sin(radians), x * Math.sin(radians) + y * Math.cos(radians)];
}

function bounds(points) {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/** Reading a mark may tighten its box, so it is known again by its middle. */
function isNear(mark, area) {
  const [[x0, y0, x1, y1], [left, top, right, bottom]] = [bounds(mark.corners), bounds(area.corners)];
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  return x0 <= x && x <= x1 && y0 <= y && y <= y1;
}
