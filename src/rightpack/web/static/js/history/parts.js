// What the screens about past checks share.

import { h } from "../dom.js";

export const checkAddress = (id) => `#history?${new URLSearchParams({ id })}`;
export const checkLink = (id) => h("a", { href: checkAddress(id) }, id);

/** The time on the station's clock, which the API gives with its offset, whatever the zone of this device. */
export const stationTime = (iso) =>
  new Date(`${iso.slice(0, 19)}Z`).toLocaleString([], { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });
