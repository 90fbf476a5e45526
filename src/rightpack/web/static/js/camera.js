// Lends this device's camera to a station that has none.

import { call } from "./api.js";
import { h, pause } from "./dom.js";
import { FRAME_TIMEOUT_MS } from "./patience.js";
import { refresh } from "./station.js";
import { toast } from "./widgets.js";

const FRAME_MS = 40;
const USUAL_SIZE_PX = [1920, 1080];
const EXPOSURE_STEP_MS = 0.1;
const CAUSES = {
  NotAllowedError: "the browser may not use the camera: allow it in the address bar, and try again",
  NotFoundError: "this device has no camera",
  NotReadableError: "another program is using the camera",
  OverconstrainedError: "that camera is no longer there",
};

let stream = null;

export const isLending = () => Boolean(stream?.active);
export const wasLending = () => sessionStorage.getItem("camera") !== null;

export async function lendCamera(deviceId = sessionStorage.getItem("camera")) {
  if (!navigator.mediaDevices)
    throw new Error("browsers share their camera only over https, or on the station's own machine");
  stopSending();
  const which = deviceId ? { deviceId: { exact: deviceId } } : { facingMode: "environment" };
  const asked = await call("GET", "station/camera");
  const [width, height] = asked.size_px ?? USUAL_SIZE_PX;
  const mine = await navigator.mediaDevices
    .getUserMedia({ video: { ...which, width, height, frameRate: asked.fps ?? undefined, resizeMode: "none" } })
    .catch((error) => {
      sessionStorage.removeItem("camera");
      throw new Error(CAUSES[error.name] ?? `the camera did not start: ${error.message}`);
    });
  stream = mine;
  try {
    const video = Object.assign(h("video", { playsinline: true }), { muted: true, srcObject: mine });
    await video.play();
    sessionStorage.setItem("camera", deviceOf(mine));
    const given = await holdControls(mine.getVideoTracks()[0], asked);
    const takeLease = async () => (await call("POST", "station/camera", { json: given })).lease;
    send(mine, video, await takeLease(), takeLease, asked.fps ? 1000 / asked.fps : FRAME_MS);
  } catch (error) {
    stopSending();
    throw error;
  }
}

export async function lendNextCamera() {
  const cameras = (await navigator.mediaDevices.enumerateDevices()).filter((each) => each.kind === "videoinput");
  if (cameras.length < 2) throw new Error("this device has no other camera");
  const place = cameras.findIndex((each) => each.deviceId === deviceOf(stream));
  await turnCameraOff();
  await lendCamera(cameras[(place + 1) % cameras.length].deviceId);
}

export async function turnCameraOff() {
  stopSending();
  sessionStorage.removeItem("camera");
  await call("DELETE", "station/camera");
  await refresh();
}

export function stopSending() {
  stream?.getTracks().forEach((track) => track.stop());
  stream = null;
}

const deviceOf = (media) => media.getVideoTracks()[0].getSettings().deviceId ?? "";

/** Gives what the camera then says it holds. A browser skips each control that it, or the camera, does not have. */
async function holdControls(track, { exposure_ms, focus, white_balance_k }) {
  const controls = [
    ["exposureMode", "exposureTime", exposure_ms && exposure_ms / EXPOSURE_STEP_MS],
    ["focusMode", "focusDistance", focus],
    ["whiteBalanceMode", "colorTemperature", white_balance_k],
  ];
  for (const [mode, name, value] of controls.filter(([, , value]) => value !== null))
    await track.applyConstraints({ advanced: [{ [mode]: "manual", [name]: value }] }).catch(() => {});
  const now = track.getSettings();
  const [steps, heldFocus, kelvin] = controls.map(([mode, name]) => (now[mode] === "manual" ? now[name] : null));
  return {
    size_px: now.width ? [now.width, now.height] : null,
    fps: now.frameRate,
    exposure_ms: steps && steps * EXPOSURE_STEP_MS,
    focus: heldFocus,
    white_balance_k: kelvin,
  };
}

/** One frame at a time, so that they arrive in order and none waits in a queue. */
async function send(mine, video, lease, takeLease, frameMs) {
  const canvas = h("canvas");
  let wasAway = false; // a station that was restarted has forgotten the lease
  while (stream === mine && mine.active) {
    const paced = pause(frameMs);
    Object.assign(canvas, { width: video.videoWidth, height: video.videoHeight })
      .getContext("2d")
      .drawImage(video, 0, 0);
    const file = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.9));
    try {
      await call("POST", "station/frames", { query: { lease }, file, timeoutMs: FRAME_TIMEOUT_MS });
      wasAway = false;
    } catch (error) {
      if (stream !== mine) return;
      if (error.status === 0) {
        wasAway = true;
      } else if (error.status === 409 && wasAway) {
        wasAway = false;
        lease = await takeLease().catch(() => lease);
      } else if (error.status >= 400 && error.status < 500) {
        stopSending();
        sessionStorage.removeItem("camera");
        toast(error.message, "review");
      }
      await pause(500);
    }
    await paced;
  }
}
