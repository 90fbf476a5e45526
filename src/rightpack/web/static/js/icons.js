import { svg } from "./dom.js";

const LINES = {
  camera: "M4 8h3l2-3h6l2 3h3v11H4zM15.5 13a3.5 3.5 0 1 1-7 0 3.5 3.5 0 0 1 7 0",
  photo: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9h.01",
  code: "M4 6v12M8 6v12M11 6v12M15 6v12M17.5 6v12M20 6v12",
  search: "M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M15.5 15.5l5 5",
  close: "M6 6l12 12M18 6L6 18",
  tick: "M5 12.5l4.5 4.5L19 7",
  plus: "M12 5v14M5 12h14",
  next: "M9 6l6 6-6 6",
  back: "M15 6l-6 6 6 6",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
  upload: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
  list: "M6 3h12v18H6zM9.5 8h5M9.5 12h5M9.5 16h3",
  box: "M4 7.5L12 3l8 4.5v9L12 21l-8-4.5zM4 7.5l8 4.5 8-4.5M12 12v9",
  lorry:
    "M5 17H2V6h12v11H9M14 9h4l4 4v4h-2.5M14 17h1.5M9 17a2 2 0 1 1-4 0 2 2 0 0 1 4 0M19.5 17a2 2 0 1 1-4 0 2 2 0 0 1 4 0",
  person: "M16 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M4.5 21a7.5 7.5 0 0 1 15 0",
  sound: "M4 9v6h4l5 4V5L8 9zM16.5 9a4 4 0 0 1 0 6M19 6a8 8 0 0 1 0 12",
  muted: "M4 9v6h4l5 4V5L8 9zM17 9.5l5 5M22 9.5l-5 5",
  alert: "M12 4l9.5 16h-19zM12 10v4.5M12 17.5v.01",
};

// Each tone has its own outline, so that it can be told without its colour.
const SIGNS = {
  pass: ["M24 2a22 22 0 1 0 0 44 22 22 0 0 0 0-44", "M13.5 25l7.5 7.5L35 17"],
  review: ["M24 4l22 39H2z", "M24 18v11M24 36.5v.01"],
  stop: ["M15 2h18l13 13v18L33 46H15L2 33V15z", "M16 16l16 16M32 16L16 32"],
  unknown: ["M24 1.5L46.5 24 24 46.5 1.5 24z", "M18.5 19a5.5 5.5 0 1 1 8.5 4.6c-2 1.3-3 2-3 4M24 34.5v.01"],
  fault: ["M5 5h38v38H5z", "M19 16v16M29 16v16"],
  idle: ["M24 2a22 22 0 1 0 0 44 22 22 0 0 0 0-44", "M14 24h.01M24 24h.01M34 24h.01"],
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: LINES[name] }));
}

export function sign(tone) {
  const [shape, mark] = SIGNS[tone];
  return svg(
    "svg.sign",
    { viewBox: "0 0 48 48", "aria-hidden": "true" },
    svg("path", { d: shape }),
    svg("path", { d: mark }),
  );
}
