// Lends this device's camera to a station that has none.

import { call } from "./api.js";
import { h, pause } from "./dom.js";
import { FRAME_TIMEOUT_MS } from "./patience.js";
import { refresh } from "./station.js";
import { toast } from "./widgets.js";

const FRAME_MS = 40;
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
  const mine = await navigator.mediaDevices
    .getUserMedia({ video: { ...which, width: 1920, height: 1080, resizeMode: "none" } })
    .catch((error) => {
      sessionStorage.removeItem("camera");
      throw new Error(CAUSES[error.name] ?? `the camera did not start: ${error.message}`);
    });
  stream = mine;
  try {
    const video = Object.assign(h("video", { playsinline: true }), { muted: true, srcObject: mine });
    await video.play();
    sessionStorage.setItem("camera", deviceOf(mine));
    send(mine, video, (await call("POST", "station/camera")).lease);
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

/** One frame at a time, so that they arrive in order and none waits in a queue. */
async function send(mine, video, lease) {
  const canvas = h("canvas");
  let wasAway = false; // a station that was restarted has forgotten the lease
  while (stream === mine && mine.active) {
    const paced = pause(FRAME_MS);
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
        lease = await call("POST", "station/camera").then(
          (answer) => answer.lease,
          () => lease,
        );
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
