import { accountsScreen, changePassword } from "./accounts.js";
import { call, get, news } from "./api.js";
import { lendCamera, stopSending, wasLending } from "./camera.js";
import { catalogueScreen } from "./catalogue/list.js";
import { productScreen } from "./catalogue/product.js";
import { intakeAlarm } from "./check/arrivals.js";
import { checkScreen } from "./check/screen.js";
import { closeDialogs, form, frontWindow, openDialog, submit } from "./dialog.js";
import { fill, h, redraw, sentence } from "./dom.js";
import { ignoreSecondTaps } from "./double_tap.js";
import { historyScreen, pastCheckScreen } from "./history.js";
import { icon } from "./icons.js";
import { recallsScreen } from "./recalls/screen.js";
import { noticeRestart } from "./restart.js";
import { takeScans } from "./scanning/scans.js";
import { may, session } from "./session.js";
import { isMuted, play, setMuted } from "./sound.js";
import { attendIfNobodyDoes, keepInTouch, listen, refresh, station } from "./station.js";
import { button, complain, empty, field, note } from "./widgets.js";

// `inside` shows one thing of that screen, named by ?id= in the address.
const SCREENS = {
  check: { title: "Check", role: "operator", open: checkScreen },
  catalogue: { title: "Catalogue", role: "operator", open: catalogueScreen, inside: productScreen },
  history: { title: "History", role: "pharmacist", open: historyScreen, inside: pastCheckScreen },
  recalls: { title: "Recalls", role: "pharmacist", open: recallsScreen },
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
let loggedOutBecause = null;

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
  const { troubles, refused } = station.intake;
  redraw(byId("tools"), [session, isMuted(), troubles.length, refused], () => [
    session.person && intakeAlarm(station.intake),
    session.person && h("button.quiet.square", attributes, icon(isMuted() ? "muted" : "sound")),
    session.person &&
      session.accounts &&
      h("button.quiet", { onclick: showPerson }, icon("person"), h("span.clip", session.person.name)),
  ]);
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
    loggedOutBecause && note("review", sentence(loggedOutBecause)),
    form(fields, submit("Log in", ".primary.wide"), logIn),
  );
}

function enter(found, cause = null) {
  loggedOutBecause = cause;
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

function onShortcut(event) {
  const pressed = /^F\d$/.test(event.key) && frontWindow().querySelector(`[aria-keyshortcuts=${event.key}]`);
  if (!pressed) return;
  event.preventDefault();
  pressed.click();
}

station.addEventListener("change", drawTools);
station.addEventListener("change", () => session.person && noticeRestart());
station.addEventListener("change", () => {
  const [what, advice] = OUTAGES[station.outage] ?? [];
  redraw(byId("outage"), station.outage, () => what && [icon("alert"), h("p", h("strong", what), " ", advice)]);
});
news.addEventListener(
  "unauthorised",
  ({ detail }) => session.person && enter({ person: null, accounts: true }, detail),
);
news.addEventListener("role", ({ detail }) => enter(detail));
addEventListener("hashchange", route);
addEventListener("keydown", onShortcut);
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault()); // or the file replaces the page
ignoreSecondTaps();
takeScans();
start();
keepInTouch();
