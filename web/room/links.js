// The dialogs that hand out links: invites, seats, reminders, and the lines that seat an agent.
import { issuedLinks } from "../net/access.js";
import { api, serverInfo } from "../net/api.js";
import { loopbackNotice } from "../pages/frame.js";
import { href } from "../route.js";
import { ask, attempt, openDialog } from "../ui/dialog.js";
import { attrs, button, el, fill, said } from "../ui/dom.js";
import { field, oneLine, select } from "../ui/fields.js";
import { copyButton } from "../ui/hand-over.js";
import { patternOf } from "../ui/patterns.js";
import { actions, avatar, fold, who } from "../ui/pieces.js";
import { ROLE_DUTIES, capital, clock, isolated } from "../ui/words.js";

/** @import { Room } from "./room.js" */
/** @import { Child } from "../ui/dom.js" */

/** The invite that a new room comes with is for a group, such as those around a table with its QR code. */
const FIRST_INVITE_USES = 10;
const DAY_S = 86_400;

/**
 * @param {string} text
 * @param {string} label
 */
function copyField(text, label) {
  const input = attrs(document.createElement("input"), { readonly: "", value: text, "aria-label": label });
  input.addEventListener("focus", () => input.select());
  return el(
    "div.copy-field",
    input,
    copyButton("Copy", () => text),
  );
}

/**
 * @param {Room} room
 * @param {string} text
 */
function qrCode(room, text) {
  const image = attrs(el("img.qr"), { alt: "QR code of the link", width: 200, height: 200 });
  attempt(async () => {
    const { svg } = await api("POST", "/qr", room.token, { text });
    attrs(image, { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  });
  return image;
}

/**
 * A dialog of links, which warns when they would work on this computer only.
 * @param {string} title
 * @param {Child[]} content
 */
function linksDialog(title, ...content) {
  const warning = el("div");
  attempt(async () => fill(warning, (await serverInfo()).loopback && loopbackNotice()));
  const done = button("Done", () => dialog.close(), ".primary");
  const dialog = openDialog(title, el("div.stack", ...content, warning, actions(done)));
}

/** @param {string} word */
const shellQuoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** @param {Wire.Seat} seat */
function agentLines({ link, token }) {
  const long = new RegExp(`(${[link, token].map((each) => each.replace(/\W/g, "\\$&")).join("|")})`);
  /** @type {(words: string, text: () => string) => HTMLElement} */
  const way = (words, text) => {
    // The link and the token are clipped from view only, so selecting the line by hand still takes all of it.
    const shown = el(
      "pre",
      ...text()
        .split(long)
        .map((piece, index) => (index % 2 ? el("span.clipped", piece) : piece)),
    );
    return el("div.stack.tight", el("p.muted", words), el("div.copy-field", shown, copyButton("Copy", text, ".small")));
  };
  const seat = `CRITROOM_SEAT=${shellQuoted(link)}`;
  const command = attrs(document.createElement("input"), {
    placeholder: "CMD",
    autocapitalize: "none",
    spellcheck: "false",
  });
  const runner = el("div");
  const runnerLine = () => `${seat} critroom seat --exec ${shellQuoted(command.value.trim() || "CMD")}`;
  const draw = () => fill(runner, way("Paste this in a terminal. It takes every turn from then on.", runnerLine));
  command.addEventListener("input", draw);
  draw();
  const mcp = new URL("mcp", link).href;
  return [
    field("The agent’s command", command, "Any program that reads a prompt on standard input and prints its answer."),
    runner,
    way(
      "Or for a model behind an OpenAI-compatible endpoint:",
      () => `${seat} critroom seat --model NAME --endpoint URL`,
    ),
    el("h3", "Or as an MCP server"),
    way("On standard input and output:", () => `${seat} critroom mcp`),
    way("Over HTTP, at this address:", () => mcp),
    way("with this header:", () => `Authorization: Bearer ${token}`),
  ];
}

/**
 * @param {Room} room
 * @param {Pick<Wire.Member, "name" | "kind">} member
 * @param {Wire.Seat} seat
 */
export function showSeat(room, { name, kind }, seat) {
  issuedLinks.set(room.view.id, name, seat);
  if (kind === "agent") return linksDialog(`Seat ${isolated(name)}`, agentLines(seat));
  const words = el("p", "Whoever opens this link speaks as ", who(name), ". Send it to them alone.");
  linksDialog(`Link for ${isolated(name)}`, words, qrCode(room, seat.link), copyField(seat.link, "Seat link"));
}

/** @param {Room} room */
export function ownLink(room) {
  const link = new URL(href({ room: room.view.id, seat: room.token }), location.href).href;
  const words = el("p", "This link is your seat. Whoever opens it speaks as you, so keep it to yourself.");
  linksDialog("Open on another device", words, qrCode(room, link), copyField(link, "Seat link"));
}

/**
 * A role that this member could fill by inviting someone, and that nobody holds yet.
 * @param {Wire.View} view
 */
export function vacancy({ can, members }) {
  /** @type {Wire.Role[]} */
  const needed = ["checker", "critic", "creator"];
  return needed.find((role) => can.admit?.includes(role) && !members.some(({ roles }) => roles.includes(role)));
}

/** @param {Room} room */
function roleField(room) {
  const likeliest = vacancy(room.view) ?? "critic";
  const roles = [...(room.view.can.admit ?? []), "observer"].sort((a, b) => +(b === likeliest) - +(a === likeliest));
  const options = roles.map(
    (role) => /** @type {[string, string]} */ ([role, `${capital(role)}: ${ROLE_DUTIES[role]}`]),
  );
  return field("Role", select("role", options));
}

/**
 * @param {Room} room
 * @param {{ role: string, uses: number, expires_in_s?: number }} terms
 */
async function newInvite(room, terms) {
  const { link } = await room.call("POST", "/invites", terms);
  const takers = terms.uses === 1 ? "One person can" : `Up to ${terms.uses} people can`;
  const words = el(
    "p",
    `${takers} open this link or scan the code, pick a name and join as ${terms.role}. No account is needed.`,
  );
  return [words, qrCode(room, link), copyField(link, "Invite link")];
}

/** @param {Room} room */
export function invite(room) {
  const amount = (/** @type {string} */ name, /** @type {number} */ value) =>
    attrs(el("input"), { name, value, type: "number", min: 1, required: "" });
  const terms = el(
    "div.columns",
    field("How many people", amount("uses", 1)),
    field("Days it lasts", amount("days", 7)),
  );
  ask({
    title: "Invite people",
    content: [roleField(room), terms],
    confirm: "Make the link",
    action: async ({ role, uses, days }) =>
      linksDialog("Your invite", await newInvite(room, { role, uses: Number(uses), expires_in_s: days * DAY_S })),
  });
}

/** @param {Room} room */
export function addAgent(room) {
  const name = attrs(el("input"), { name: "name", dir: "auto", required: "" });
  ask({
    title: "Add an agent",
    content: [field("Name", name), roleField(room)],
    confirm: "Add the agent",
    keep: [room.notes, "dialog/agent"],
    async action(values) {
      const roles = values.role === "observer" ? [] : [values.role];
      const member = { name: oneLine(values.name) ?? "", kind: /** @type {const} */ ("agent"), roles };
      showSeat(room, member, await room.call("POST", "/members", member));
    },
  });
}

/**
 * Hands the convener of a new room its members' links, and an invite if a role is vacant.
 * @param {Room} room
 */
export function shareNewRoom(room) {
  const { id, members, you } = room.view;
  const seats = members.flatMap((member) => {
    const seat = member.name !== you.name && issuedLinks.get(id, member.name);
    if (!seat) return [];
    const heading = el("p.byline", avatar(member.name), who(member.name), el("span.muted", member.roles.join(", ")));
    const agent = member.kind === "agent";
    const more = agent
      ? fold("Lines to paste", () => agentLines(seat))
      : fold("QR code", () => qrCode(room, seat.link));
    return el("div.stack.tight", heading, copyField(seat.link, `Link for ${member.name}`), more);
  });
  const role = vacancy(room.view);
  attempt(async () => {
    const invitation = role && (await newInvite(room, { role, uses: role === "critic" ? FIRST_INVITE_USES : 1 }));
    const own = seats.length > 0 && [
      el("p", "Send each member their own link. It is their seat, so it is for them alone."),
      ...seats,
    ];
    linksDialog("Your room is ready", invitation, own);
  });
}

/**
 * A nudge reaches only those who have the room open, so the others need a message.
 * @param {Room} room
 * @param {Wire.Member[]} members
 */
export function remind(room, members) {
  const { id, title, turn } = room.view;
  const reminders = members.map(({ name }) => {
    const link = issuedLinks.get(id, name)?.link;
    const way = link ?? `${new URL(href({ room: id, as: name }), location.href)} (in the browser you used before)`;
    const text = `${name}, it is your turn in “${title}”${turn.deadline ? `, due by ${clock(turn.deadline)}` : ""}: ${way}`;
    return el(
      "div.copy-field",
      said("pre", text),
      copyButton("Copy", () => text, ".small"),
    );
  });
  linksDialog(
    "Send a reminder",
    el("p", "They are offline, so they will not see the nudge. Send them this yourself."),
    reminders,
  );
}

/** @param {Room} room */
export const explainPattern = ({ view }) =>
  openDialog("How this works", el("ol.steps", ...patternOf(view.pattern).rules.map((rule) => el("li", rule))));
