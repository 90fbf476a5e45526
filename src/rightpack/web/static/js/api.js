import { pause } from "./dom.js";
import { session } from "./session.js";

export const MAX_UPLOAD_MB = 50;
const RETRIES = 2;

/** Tells of "unauthorised", of a new "role" and of "recovered". */
export const news = new EventTarget();
let renewedAt = 0;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status; // 0 if the station did not answer
  }
}

export function url(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return `/api/${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

/**
 * Gives JSON, a Blob for a picture, or null. `approver` acts for this one request instead of the session.
 * @param {string} method
 * @param {string} path
 * @param {{ query?: object, json?: unknown, file?: Blob, key?: string, approver?: object, timeoutMs?: number }} [options]
 * @returns {Promise<any>}
 */
export async function call(method, path, { query, json, file, key, approver, timeoutMs } = {}) {
  if (file?.size > MAX_UPLOAD_MB * 1e6) {
    throw new Refusal(413, `${file.name ?? "that file"} is too large: the limit is ${MAX_UPLOAD_MB} MB`);
  }
  const headers = {};
  // All tabs share one cookie, so each says whose name it shows, and is turned away if the cookie is another's.
  if (session.person && session.accounts) headers["Rightpack-Person"] = encodeURIComponent(session.person.name);
  if (json !== undefined) headers["Content-Type"] = "application/json";
  if (file) headers["Content-Type"] = "application/octet-stream";
  if (key) headers["Idempotency-Key"] = key;
  if (approver) headers.Authorization = `Basic ${base64(`${approver.name}:${approver.password}`)}`;
  const [asker, sentAt] = [session.person, performance.now()];
  let response, answer;
  try {
    const signal = timeoutMs && AbortSignal.timeout(timeoutMs);
    response = await fetch(url(path, query), { method, headers, body: file ?? JSON.stringify(json), signal });
    const isJson = response.headers.get("Content-Type")?.includes("json");
    answer = response.status === 204 ? null : await (isJson ? response.json() : response.blob());
  } catch {
    throw new Refusal(0, "the station does not answer");
  }
  if (response.ok) return answer;
  const isOwnSession = !approver && asker === session.person && sentAt > renewedAt;
  if (response.status === 401 && isOwnSession && !path.startsWith("session"))
    news.dispatchEvent(new CustomEvent("unauthorised", { detail: answer?.error }));
  throw new Refusal(response.status, answer?.error ?? `the station answered with status ${response.status}`);
}

/** A request that ends the session and opens another. Those sent meanwhile bear the old cookie, and log nobody out. */
export async function renewSession(path, json) {
  renewedAt = Infinity;
  try {
    return await call("PUT", path, { json });
  } finally {
    renewedAt = performance.now();
  }
}

export const get = (path, query) => call("GET", path, { query });

/** A step of a check. If its answer is lost it is sent again under the same key, so it is never done twice. */
export async function step(path, options) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  for (let tries = 0; ; tries++) {
    try {
      return await call("POST", path, { ...options, key });
    } catch (error) {
      if (error.status !== 0) throw error;
      if (tries === RETRIES)
        throw new Refusal(0, "the station does not answer: see if this was recorded before you repeat it");
      await pause(500);
    }
  }
}

function base64(text) {
  return btoa(String.fromCharCode(...new TextEncoder().encode(text)));
}
