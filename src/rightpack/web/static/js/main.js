import { accountsScreen, changePassword } from "./accounts.js";
import { call, get, news } from "./api.js";
import { lendCamera, stopSending, wasLending } from "./camera.js";
import { catalogueScreen } from "./catalogue/list.js";
import { productScreen } from "./catalogue/product.js";
import { checkScreen } from "./check/screen.js";
import { closeDialogs, form, openDialog, submit } from "./dialog.js";
import { fill, h, redraw } from "./dom.js";
import { historyScreen, pastCheckScreen } from "./history.js";
import { icon } from "./icons.js";
import { may, session } from "./session.js";
import { isMuted, play, setMuted } from "./sound.js";
import { attendIfNobodyDoes, keepInTouch, listen, refresh, station } from "./station.js";
import { button, complain, empty, field } from "./widgets.js";

// `inside` shows one thing of that screen, named by ?id= in the address.
const SCREENS = {
  check: { title: "Check", role: "operator", open: checkScreen },
  catalogue: { title: "Catalogue", role: "operator", open: catalogueScreen, inside: productScreen },
  history: { title: "History", role: "pharmacist", open: historyScreen, inside: pastCheckScreen },
  accounts: { title: "Accounts", role: "admin", open: accountsScreen },
};
const OUTAGES = {
  store: [
    "The database is out of reach.",
    "Nothing is confirmed or recorded until it is back. This page carries on by itself.",
  ],
  station: [
    "The station does not answer.",
    "Is it running, and is this device on its network? This page carries on by itself.",
  ],
};

const byId = (id) => document.getElementById(id);
let leaving = new AbortController();

function route() {
  leaving.abort();
  leaving = new AbortController();
  closeDialogs();
  const [path, query] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(SCREENS, path) ? path : "check";
  const { title, role, open, inside } = SCREENS[name];
  const id = new URLSearchParams(query).get("id");
  document.title = `${session.person ? title : "Log in"} · rightpack`;
  const tabs = Object.entries(SCREENS).filter(([, screen]) => may(screen.role));
  fill(
    byId("tabs"),
    tabs.map(([each, screen]) => {
      return h("a", { href: `#${each}`, "aria-current": each === name && "page", "data-key": each }, screen.title);
    }),
  );
  drawTools();
  if (!session.person) return fill(byId("screen"), loginScreen()).querySelector("input").focus();
  if (!may(role))
    return fill(byId("screen"), empty("person", `${title} needs the role ${role}`, "Log in as someone who has it."));
  fill(byId("screen"), id && inside ? inside(id) : open(leaving.signal));
}

function drawTools() {
  const toggle = () => {
    setMuted(!isMuted());
    play("pass");
    drawTools();
  };
  const attributes = {
    "aria-label": "Sound",
    "aria-pressed": String(!isMuted()),
    "data-key": "sound",
    onclick: toggle,
  };
  fill(
    byId("tools"),
    session.person && h("button.quiet.square", attributes, icon(isMuted() ? "muted" : "sound")),
    session.person &&
      session.accounts &&
      h("button.quiet", { onclick: showPerson }, icon("person"), h("span.clip", session.person.name)),
  );
}

function showPerson() {
  const logOut = async () => {
    await call("DELETE", "session");
    enter({ person: null, accounts: true });
  };
  const actions = h(
    ".actions.end",
    button("", "Change password", changePassword),
    button(".primary", "Log out", logOut),
  );
  openDialog("", session.person.name, h("p.muted", `Logged in as ${session.person.role}.`), actions);
}

function loginScreen() {
  const fields = [
    field("Name", { name: "name", required: true, autocomplete: "username", autocapitalize: "none" }),
    field("Password", { name: "password", type: "password", required: true, autocomplete: "current-password" }),
  ];
  const logIn = async (json) => enter(await call("POST", "session", { json }));
  return h(
    ".login.card",
    h("h1", "Log in"),
    h("p.muted", "Each step is recorded under your name."),
    form(fields, submit("Log in", ".primary.wide"), logIn),
  );
}

function enter(found) {
  Object.assign(session, found);
  route();
  if (!session.person) return stopSending();
  listen();
  attendIfNobodyDoes()
    .then(refresh)
    .then(() => wasLending() && station.state?.camera !== "own" && lendCamera())
    .catch(complain);
}

function start() {
  get("session").then(enter, () => setTimeout(start, 1500));
}

/** How scanners type the separator between the fields of a GS1 code. In other layouts that key has another sign. */
const isSeparator = ({ ctrlKey, altKey, key, code }) =>
  key === "F8" || (ctrlKey && !altKey && (key === "]" || code === "BracketRight"));

/** A barcode scanner is a keyboard, so what is typed anywhere goes to the field that is waiting for it. */
function onKey(event) {
  const scope = [...document.querySelectorAll("dialog[open]")].at(-1) ?? byId("screen");
  const waiting = scope.querySelector("[data-typing]");
  const shortcut = /^F\d$/.test(event.key) && scope.querySelector(`[aria-keyshortcuts=${event.key}]`);
  if (shortcut) {
    event.preventDefault();
    shortcut.click();
  } else if (isSeparator(event) && event.target === waiting) {
    event.preventDefault();
    waiting.value += "\x1d";
  } else if (/^\S$/.test(event.key) && !event.ctrlKey && !event.metaKey && !event.target.matches("input, select")) {
    waiting?.focus();
  }
}

station.addEventListener("change", () => {
  const [what, advice] = OUTAGES[station.outage] ?? [];
  redraw(byId("outage"), station.outage, () => what && [icon("alert"), h("p", h("strong", what), " ", advice)]);
});
news.addEventListener("unauthorised", () => session.person && enter({ person: null, accounts: true }));
addEventListener("hashchange", route);
addEventListener("keydown", onKey);
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault()); // or the file replaces the page
start();
keepInTouch();
