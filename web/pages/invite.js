// Redeeming an invite: the newcomer learns what is asked of them, picks a name and takes a seat.
import { api, hasStatus, newKey } from "../net/api.js";
import { Notes } from "../net/notes.js";
import { tab } from "../net/shelf.js";
import { href } from "../route.js";
import { onSubmit } from "../ui/dialog.js";
import { el, parts, said, template } from "../ui/dom.js";
import { keepFields, oneLine } from "../ui/fields.js";
import { patternOf } from "../ui/patterns.js";
import { who } from "../ui/pieces.js";
import { deadEnd, heading, page } from "./frame.js";
import { heldSeats } from "./seat.js";

const FORM = template(`
  <form class="card stack" data-part="form">
    <label class="field"><span>Your name</span><small>Everyone in the room sees it. You need no account.</small>
      <input name="name" dir="auto" autocomplete="given-name" enterkeyhint="go" required></label>
    <div class="actions"><button class="primary grow">Take your seat</button></div>
  </form>`);

/** @type {Record<string, string[]>} */
const STEPS = {
  creator: ["Post a draft.", "Each critic answers it once.", "Revise, until they pass it."],
  checker: ["Wait for a draft.", "Run the room’s checks on it.", "Report each one as passed or failed."],
};

export async function invitePage() {
  const code = tab.get("invite") ?? "-";
  const notes = new Notes("invite");
  /** @param {{ name: string, key: string }} attempt */
  const redeem = async (attempt) => {
    tab.set(`redeeming/${code}`, attempt);
    const { room, token } = await api("POST", "/invites/redeem", null, { code, ...attempt });
    tab.remove(`redeeming/${code}`);
    notes.drop("name");
    location.replace(href({ room, seat: token }));
  };
  /** @returns {{ name: string, key: string } | null} */
  const lastAttempt = () => tab.get(`redeeming/${code}`);

  const invite = await api("POST", "/invites/inspect", null, { code }).catch(async (error) => {
    if (!hasStatus(error, 400, 404, 422)) throw error;
    // Its last use may have been this tab's own, whose answer was lost. The same key gets the same seat.
    const attempt = lastAttempt();
    if (attempt) await redeem(attempt).catch(() => tab.remove(`redeeming/${code}`));
  });
  if (!invite) {
    const advice = "It has been used up, has expired or was cut short. Ask the person who invited you for a new link.";
    return deadEnd("This invite no longer works", advice, heldSeats());
  }

  const content = FORM();
  const { form } = parts(content);
  keepFields(form, notes, "name");
  onSubmit(form, (values) => {
    const [name, last] = [oneLine(values.name) ?? "", lastAttempt()];
    return redeem(last?.name === name ? last : { name, key: newKey() });
  });
  const role = invite.role ?? "observer";
  const steps = role === "critic" ? patternOf(invite.pattern).criticSteps : (STEPS[role] ?? []);
  const article = { observer: "an", creator: "the" }[/** @type {string} */ (role)] ?? "a";
  return page(
    "You are invited",
    "narrow",
    el("p.eyebrow", who(invite.convener), ` invites you as ${article} ${role}`),
    heading(invite.title),
    invite.brief && said("p.lead", invite.brief),
    steps.length > 0 && el("ol.steps", ...steps.map((step) => el("li", step))),
    content,
  );
}
