// The result of the latest scan, photos or step, which stands in for the live view for a while.

/**
 * Tells of "change". `result` is null, or has either a ready `verdict` or `parts`, one for each scan or photo.
 * A part has the `packs` found, their `orderId` and perhaps a `photo`, or else the `fault` that kept it from being checked.
 * `unjudged` counts the scans and drops of this page that wait for their verdict.
 */
export const latest = Object.assign(new EventTarget(), { result: null, unjudged: 0 });

export function show(result) {
  for (const { photo } of latest.result?.parts ?? []) if (photo) URL.revokeObjectURL(photo.source);
  latest.result = result && { ...result, at: performance.now() };
  latest.dispatchEvent(new Event("change"));
}

/** Leaves "Checking…" up, since its result is still to come. */
export const clear = () => latest.result?.working || show(null);

export const announce = (verdict) => show({ verdict });
export const partOf = (scan) => ({ packs: scan.packs, orderId: scan.check?.order_id ?? null });
