// The live picture with its outlines.

import { call } from "./api.js";
import { fill, h, pause, svg } from "./dom.js";
import { VIEW_STALE_AFTER_MS } from "./patience.js";

const FRAME_MS = 55;
const TONES = { confirmed: "stop", review: "review", unknown: "unknown" }; // of packs that may not pass

export function pictureWithOutlines() {
  const image = h("img", { alt: "What the camera sees" });
  const overlay = svg("svg", { "aria-hidden": "true" });
  const element = h(".picture", { hidden: true }, image, overlay);
  return {
    element,
    show(source, [width, height], outlines) {
      if (image.src !== source) image.src = source;
      overlay.setAttribute("viewBox", `0 0 ${width} ${height}`);
      fill(
        overlay,
        outlines.map(({ points, tone }) => svg(`polygon.${tone}`, { points: points.join(" ") })),
      );
      element.hidden = false;
    },
    /** `knownTone` may give an outline another tone than that of the camera's own verdict. */
    showLive(view, knownTone = () => undefined) {
      if (!view?.picture) return void (element.hidden = true);
      const tone = (each) => (each.may_pass ? "pass" : each.sound ? "idle" : (TONES[each.verdict] ?? "idle"));
      this.show(
        view.picture,
        view.size_px,
        view.outlines.map((each) => ({ points: each.points, tone: knownTone(each) ?? tone(each) })),
      );
    },
  };
}

/** Gives each view to `onView` until `signal` aborts, and null as soon as the last one can no longer be trusted. */
export async function followView(signal, onView) {
  let after;
  document.addEventListener("visibilitychange", () => onView(null), { signal });
  while (!signal.aborted) {
    const paced = pause(document.hidden ? 500 : FRAME_MS);
    if (!document.hidden) {
      const request = { query: { after }, timeoutMs: VIEW_STALE_AFTER_MS };
      const view = await call("GET", "station/view", request).catch(() => null);
      if (signal.aborted) return;
      after = view?.frame;
      onView(view);
      if (!view) await pause(400);
    }
    await paced;
  }
}
