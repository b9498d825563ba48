// Changing a password and signing out.
import { account } from "../net/access.js";
import { api, unfinished } from "../net/api.js";
import { attempt, onSubmit, toast } from "../ui/dialog.js";
import { button, el, parts, template } from "../ui/dom.js";
import { control } from "../ui/fields.js";
import { actions, who } from "../ui/pieces.js";
import { reopen } from "../route.js";
import { heading, page } from "./frame.js";

const FORM = template(`
  <form class="card stack" data-part="form">
    <h2 data-part="title">Change your password</h2>
    <p class="muted">Every other browser and command line of this account is then signed out.</p>
    <input name="username" autocomplete="username" hidden>
    <label class="field" data-part="current"><span>Current password</span>
      <input name="current" type="password" autocomplete="current-password"></label>
    <label class="field"><span>New password</span>
      <input name="password" type="password" autocomplete="new-password" required></label>
    <label class="field"><span>New password again</span>
      <input name="again" type="password" autocomplete="new-password" required></label>
    <div class="actions"><button class="primary">Save password</button></div>
  </form>`);

/** @param {string} token */
export async function accountPage(token) {
  /** @type {Wire.Me} */
  const me = await api("GET", "/me", token);
  const content = FORM();
  const ui = parts(content);
  control(content, "username").value = me.account ?? "";
  ui.current.hidden = !me.has_password;
  if (!me.has_password) ui.title.textContent = "Set a password";
  onSubmit(ui.form, async ({ current, password, again }) => {
    if (password !== again) throw unfinished("again", "The two passwords differ.");
    account.signIn((await api("POST", "/me/password", token, { current: current || undefined, password })).token);
    toast("Your password is saved.");
    reopen();
  });
  const signOut = async () => {
    await api("POST", "/logout", token);
    account.signOut();
    location.hash = "";
  };
  const leave = actions(button("Sign out", () => attempt(signOut)));
  const signedIn = el("div.title-row", el("p.lead", "Signed in as ", who(me.account)), leave);
  return page("Account", "narrow", heading("Account"), signedIn, content);
}
