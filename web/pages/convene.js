// The form that convenes a room.
import { issuedLinks } from "../net/access.js";
import { api, serverInfo } from "../net/api.js";
import { Notes } from "../net/notes.js";
import { device, tab } from "../net/shelf.js";
import { href } from "../route.js";
import { onSubmit } from "../ui/dialog.js";
import { parts, template } from "../ui/dom.js";
import { control, keepFields, oneLine } from "../ui/fields.js";
import { heading, page } from "./frame.js";
import { PatternFields } from "./pattern-fields.js";

/** @import { Values } from "../ui/fields.js" */

const FORM = template(`
  <form class="stack loose" data-part="form">
    <div class="card stack">
      <label class="field"><span>Title</span>
        <input name="title" dir="auto" placeholder="What is being reviewed?" required></label>
      <label class="field"><span>Brief <em>optional</em></span>
        <textarea name="brief" rows="2" dir="auto" placeholder="What the work is for, and what critics should look at"></textarea>
      </label>
      <div class="columns">
        <label class="field" data-field="name"><span>Your name in the room</span><input name="you" dir="auto" required></label>
        <label class="field"><span>Besides convening, you</span>
          <select name="role">
            <option value="creator">write the drafts</option>
            <option value="critic">critique</option>
            <option value="">only keep time</option>
          </select></label>
      </div>
      <fieldset data-field="members name role roles"><legend>Others <em>optional</em></legend>
        <small>Each gets a link of their own. You can also invite people afterwards with one link or a QR code.</small>
        <row-list name="members" noun="a member"><template>
          <input name="name" dir="auto" class="wide" aria-label="Member’s name" placeholder="Name">
          <select name="role" aria-label="Role">
            <option value="critic">Critic</option><option value="creator">Creator</option>
            <option value="checker">Checker</option><option value="">Observer</option>
          </select>
          <select name="kind" aria-label="Kind"><option value="human">Person</option><option value="agent">Agent</option></select>
        </template></row-list>
      </fieldset>
    </div>
    <div class="card" data-part="pattern"></div>
    <div class="actions"><button class="primary">Convene</button><a class="button quiet" href="#">Cancel</a></div>
  </form>`);

/** @param {string} token */
export async function convenePage(token) {
  const [info, me] = await Promise.all([serverInfo(), api("GET", "/me", token)]);
  const ui = parts(FORM());
  const pattern = new PatternFields(info.rubrics);
  ui.pattern.append(pattern);
  const notes = new Notes("convene");
  // The account that the server made for its operator has no password, and no name that a person chose.
  control(ui.form, "you").value = device.get(`convener/${me.account}`) ?? (me.has_password ? me.account : "");
  keepFields(ui.form, notes, "form");

  onSubmit(ui.form, async (values) => {
    const you = { name: oneLine(values.you) ?? "", roles: values.role ? ["convener", values.role] : ["convener"] };
    const others = /** @type {Values[]} */ (values.members)
      .filter(({ name }) => oneLine(name))
      .map(({ name, role, kind }) => ({ name: oneLine(name), roles: role ? [role] : [], kind }));
    const chosen = pattern.chosen(values.brief.trim() || null);
    const room = { title: oneLine(values.title) ?? "", ...chosen, members: [you, ...others] };
    /** @type {{ id: string, seats: Record<string, Wire.Seat> }} */
    const made = await api("POST", "/rooms", token, room);
    for (const [name, seat] of Object.entries(made.seats)) issuedLinks.set(made.id, name, seat);
    device.set(`convener/${me.account}`, you.name);
    tab.set("just-convened", made.id);
    notes.drop("form");
    location.hash = href({ room: made.id });
  });
  return page("Convene a room", "column", heading("Convene a room"), ui.form);
}
