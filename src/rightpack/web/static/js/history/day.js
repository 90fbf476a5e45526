// A day's figures.

import { h, sentence } from "../dom.js";

const CAUSES_SHOWN = 4;

export function drawDay(counts) {
  const { packs, confirmed, review, unknown, referral_rate, causes, orders_finished } = counts;
  const figure = (name, value, about) =>
    h(".card.figure", h("small", name), h("b", value.toLocaleString()), about && h("small", about));
  const rate = packs ? referral_rate.toLocaleString([], { style: "percent", maximumFractionDigits: 1 }) : "–";
  const bar = ([cause, number]) =>
    h(
      ".cause",
      h("span", sentence(cause)),
      h("progress", { value: number, max: causes[0][1], "aria-label": cause }),
      h("b", number),
    );
  const day = new Date(counts.day).toLocaleDateString([], { dateStyle: "long", timeZone: "UTC" });
  const others = causes.slice(CAUSES_SHOWN);
  return [
    h(
      ".figures",
      figure(
        "Packs",
        packs,
        parts({ "by camera": counts.by_camera, "by scanner": counts.by_scanner, "by hand": counts.by_hand }),
      ),
      figure("Confirmed", confirmed),
      figure("Referred", rate, parts({ review, unknown })),
      figure("Orders finished", orders_finished, parts({ "closed short": counts.orders_short })),
      counts.deliveries_finished > 0 &&
        figure("Deliveries finished", counts.deliveries_finished, parts({ "with faults": counts.deliveries_amiss })),
    ),
    h(
      ".card.causes-card",
      h("small", "Causes of referral"),
      causes.length ? causes.slice(0, CAUSES_SHOWN).map(bar) : h("p.muted", "No pack was referred on this day."),
      others.length > 0 && h("details", h("summary", `${others.length} more`), others.map(bar)),
      h("small.zone", `These figures are for ${day}. Days and times are the station's: ${counts.time_zone}.`),
    ),
  ];
}

const parts = (numbers) =>
  Object.entries(numbers)
    .filter(([, number]) => number)
    .map(([name, number]) => `${number.toLocaleString()} ${name}`)
    .join(", ");
