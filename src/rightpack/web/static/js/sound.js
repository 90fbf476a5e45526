// [frequency in Hz, seconds] for each note. They differ in rhythm as well as in pitch.
const TUNES = {
  pass: [[1175, 0.12]],
  review: [
    [660, 0.14],
    [660, 0.14],
  ],
  unknown: [
    [520, 0.16],
    [390, 0.28],
  ],
  stop: [
    [220, 0.2],
    [220, 0.2],
    [220, 0.4],
  ],
  fault: [[330, 0.7]],
  done: [
    [784, 0.1],
    [988, 0.1],
    [1319, 0.25],
  ],
};

let context;
// Browsers allow sound only after a touch or a key.
for (const gesture of ["pointerup", "keydown"]) {
  addEventListener(gesture, () => (context ??= new AudioContext()).resume(), { capture: true });
}

export const isMuted = () => localStorage.getItem("muted") === "true";
export const setMuted = (muted) => localStorage.setItem("muted", muted);

export function play(tune) {
  if (!context || isMuted()) return;
  let at = context.currentTime;
  for (const [frequency, seconds] of TUNES[tune] ?? []) {
    const oscillator = new OscillatorNode(context, { frequency, type: tune === "stop" ? "square" : "triangle" });
    const volume = new GainNode(context, { gain: tune === "stop" ? 0.15 : 0.35 });
    volume.gain.setTargetAtTime(0, at + seconds * 0.7, 0.02);
    oscillator.connect(volume).connect(context.destination);
    oscillator.start(at);
    oscillator.stop(at + seconds + 0.05);
    at += seconds + 0.06;
  }
}
