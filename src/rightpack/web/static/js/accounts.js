// The Accounts screen.

import { call, get, renewSession } from "./api.js";
import { ask, openDialog } from "./dialog.js";
import { h, moment } from "./dom.js";
import { foldingTable } from "./history/pages.js";
import { icon } from "./icons.js";
import { roleChoices, session } from "./session.js";
import { button, empty, field, load, select, selectField, tag, toast } from "./widgets.js";

/** Typed twice, since a slip would lock its owner out. Only the first is sent. */
function passwordField(label, required = true, hint = "At least 10 characters.") {
  const hidden = { type: "password", maxlength: 200, autocomplete: "new-password" };
  const fields = [
    field(label, { ...hidden, name: "password", minlength: 10, required }, hint),
    field("Type it again", hidden),
  ];
  const [first, second] = fields.map((each) => each.querySelector("input"));
  const oninput = () => second.setCustomValidity(first.value === second.value ? "" : "The two do not match.");
  const toggle = button(".quiet", "Show", () => {
    const isShown = first.type === "text";
    first.type = second.type = isShown ? "password" : "text";
    toggle.textContent = isShown ? "Show" : "Hide";
  });
  return h(".new-password", { oninput }, fields, toggle);
}

const ENDS_ACCESS = "That ends the account's other sessions, and revokes its API tokens.";

export async function changePassword() {
  const fields = [
    field("Present password", {
      name: "old_password",
      type: "password",
      required: true,
      autocomplete: "current-password",
    }),
    passwordField("New password"),
  ];
  if (
    await ask({
      title: "Change your password",
      text: ENDS_ACCESS,
      fields,
      action: "Change it",
      run: (json) => renewSession("session/password", json),
    })
  ) {
    toast("Your password is changed");
  }
}

export function accountsScreen() {
  const content = h(".stack");
  const show = () =>
    load(content, async () => drawAccounts(...(await Promise.all([get("accounts"), get("tokens")])), show));
  show();
  return h(".page", content);
}

function addAccount(isFirst) {
  const name = field("Name, as it should stand on the record", { name: "name", required: true, maxlength: 80 });
  const fields = isFirst
    ? [name, passwordField("Password")]
    : [
        name,
        selectField("Role", "role", roleChoices),
        passwordField("Password", false, "At least 10 characters. Leave it empty for a program that uses only tokens."),
      ];
  const run = (values) =>
    call("POST", "accounts", { json: { role: "admin", ...values, password: values.password || null } });
  return ask({ title: isFirst ? "Add the first admin" : "Add an account", fields, action: "Add", run });
}

function drawAccounts(accounts, tokens, show) {
  if (!session.accounts && !accounts.length) {
    const text = `The station serves only this machine, and records every step under ${session.person.name}. Once there is an admin, everybody logs in.`;
    return [
      h("header", h("h1", "Accounts")),
      empty(
        "person",
        "There are no accounts",
        text,
        button(".primary", "Add the first admin", () => addAccount(true).then(show)),
      ),
    ];
  }
  const roles =
    "Operators scan and take packs out. Pharmacists also overrule, change the catalogue and see the history. Admins also manage accounts.";
  return [
    h(
      "header",
      h("h1", "Accounts"),
      button(".primary", [icon("plus"), "Add an account"], () => addAccount(false).then(show)),
    ),
    h("p.muted", roles),
    foldingTable(
      ["Name", "Role", ""],
      accounts.map((account) => accountCells(account, show)),
    ),
    h(
      "header",
      h("h2", "API tokens"),
      h(
        ".actions",
        h("a.button.quiet", { href: "/docs", target: "_blank" }, "API reference"),
        button("", "Issue a token", () => issueToken(accounts).then(show)),
      ),
    ),
    tokens.length
      ? foldingTable(
          ["For", "Acts as", "Issued", ""],
          tokens.map((token) => tokenCells(token, show)),
        )
      : h("p.muted", "None. A belt controller or a pharmacy system needs one."),
  ];
}

function accountCells({ name, role, active, has_password }, show) {
  const change = (json) => call("PATCH", "accounts", { query: { name }, json });
  const reset = () =>
    ask({
      title: `New password for ${name}`,
      text: ENDS_ACCESS,
      fields: passwordField("Password"),
      action: "Set it",
      run: (json) => call("PUT", "accounts/password", { query: { name }, json }),
    });
  const disable = () =>
    ask({
      title: `Disable ${name}?`,
      text: "That ends the account's sessions and revokes its tokens.",
      action: "Disable",
      danger: true,
      run: () => change({ active: false }),
    });
  const onchange = ({ target }) => {
    const chosen = target.value;
    target.value = role; // until the question is answered
    return ask({
      title: `Change the role of ${name} to ${chosen}?`,
      text: `It is ${role} now. The change holds at once, on every station.`,
      action: "Change the role",
      run: () => change({ role: chosen }),
    }).then(show);
  };
  return [
    [h("b", name), " ", !active ? tag("idle", "Disabled") : !has_password && tag("idle", "Tokens only")],
    select({ "aria-label": `Role of ${name}`, "data-key": name, onchange }, roleChoices, role),
    h(
      ".actions.end",
      button(".quiet", "Set password", () => reset().then(show)),
      button(".quiet", active ? "Disable" : "Enable", () => (active ? disable() : change({ active: true })).then(show)),
    ),
  ];
}

function tokenCells({ id, label, account, created_at }, show) {
  const revoke = () =>
    ask({
      title: `Revoke “${label}”?`,
      text: "It stops working at once.",
      action: "Revoke",
      danger: true,
      run: () => call("DELETE", `tokens/${id}`),
    });
  return [
    h("b", label),
    account,
    moment(created_at),
    h(
      ".actions.end",
      button(".quiet", "Revoke", () => revoke().then(show)),
    ),
  ];
}

async function issueToken(accounts) {
  const names = accounts.filter((each) => each.active).map(({ name, role }) => [name, `${name} (${role})`]);
  const fields = [
    field("What it is for", { name: "label", required: true, maxlength: 80 }),
    h("label.field", h("span", "It acts as"), select({ name: "account", required: true }, [["", "Choose…"], ...names])),
    h("small", "Give a program an account of its own, with the lowest role that will do."),
  ];
  const issued = await ask({
    title: "Issue a token",
    fields,
    action: "Issue",
    run: (json) => call("POST", "tokens", { json }),
  });
  if (issued)
    openDialog(
      "",
      "Copy the token now",
      h("p.muted", "It is not kept, and cannot be shown again."),
      h("code.secret", issued.secret),
    );
}
