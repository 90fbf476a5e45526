// What the screens about past checks share.

import { get } from "../api.js";
import { h } from "../dom.js";
import { tag } from "../widgets.js";

const STANDINGS = {
  open: ["idle", "Open"],
  stopped: ["stop", "Stopped"],
  finished: ["idle", "Finished"],
  complete: ["pass", "Finished"],
  short: ["review", "Closed short"],
  discrepant: ["review", "Closed, with faults"],
};

export const checkAddress = (id) => `#history?${new URLSearchParams({ id })}`;
export const checkLink = (id) => h("a", { href: checkAddress(id) }, id);

/** The time on the station's clock, which the API gives with its offset, whatever the zone of this device. */
export const stationTime = (iso) =>
  new Date(`${iso.slice(0, 19)}Z`).toLocaleString([], { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

/** Only a check that was finished complete is green. */
export const stateTag = (state, outcome) => tag(...STANDINGS[(state === "finished" && outcome) || state]);

export const sequelWords = ({ kind, number }) => (kind === "owing" ? "Owed from order" : `Repeat ${number} of order`);

let searchAddress = "#history";
export const lastSearch = () => searchAddress;

/** A search lives in the address, so that it is still there after a reload or a look at one check. */
export function rememberSearch(values) {
  const query = new URLSearchParams(values).toString();
  searchAddress = query ? `#history?${query}` : "#history";
  history.replaceState(null, "", searchAddress);
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

/** Saves every pack of the checks that a search finds, with its lot, serial and person. */
export const savePacks = async (search) => save(await get("checks/packs/export", search), "packs.csv");
