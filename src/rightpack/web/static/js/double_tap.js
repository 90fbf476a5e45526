// @ts-check
// The second half of a double tap must not press what the first half has brought under the finger.

import { DOUBLE_TAP_MS } from "./patience.js";

const FINGER_PX = 40;

export function ignoreSecondTaps() {
  /** @type {{ control: Element | null, x: number, y: number, at: number } | undefined} */
  let last;

  /** @param {MouseEvent} event */
  function onClick(event) {
    if (!event.isTrusted || event.detail === 0 || !(event.target instanceof Element)) return; // a key pressed it
    const control = event.target.closest("button, a");
    const [x, y, at] = [event.clientX, event.clientY, event.timeStamp];
    const isSecond = last && at - last.at < DOUBLE_TAP_MS && Math.hypot(x - last.x, y - last.y) < FINGER_PX;
    if (last && isSecond && control && control !== last.control && !control.closest(".pager")) {
      event.preventDefault();
      event.stopPropagation();
      last.at = at;
    } else {
      last = { control, x, y, at };
    }
  }

  addEventListener("click", onClick, { capture: true });
}
