// Search over the records of an account's rooms.
import { api } from "../net/api.js";
import { href } from "../route.js";
import { onSubmit } from "../ui/dialog.js";
import { el, link, parts, said, template } from "../ui/dom.js";
import { control } from "../ui/fields.js";
import { empty, who } from "../ui/pieces.js";
import { counted, time } from "../ui/words.js";
import { heading, page } from "./frame.js";

const BOX = template(`
  <form class="search" role="search" data-part="form">
    <svg class="icon" aria-hidden="true"><use href="#i-search"/></svg>
    <input name="q" type="search" dir="auto" aria-label="Search your rooms" placeholder="Search your rooms">
    <button>Search</button>
  </form>`);

/** @param {string} query */
export function searchBox(query) {
  const { form } = parts(BOX());
  control(form, "q").value = query;
  onSubmit(form, ({ q }) => (location.hash = q.trim() ? href({ page: "search", q }) : ""));
  return form;
}

/** @param {Wire.Hit} hit */
function hitRow(hit) {
  const title = link(said("span", hit.title), href({ room: hit.room, entry: hit.seq }), ".cover");
  const snippet = said("p.snippet", ...hit.snippet.map(({ text, match }) => (match ? el("mark", text) : text)));
  const facts = el("p.muted", who(hit.author), ` · ${hit.kind.replace("_", " ")} · `, time(hit.at));
  return el("li", el("div.grow", title, snippet, facts));
}

/**
 * @param {string} token
 * @param {string} query
 */
export async function searchPage(token, query) {
  /** @type {{ hits: Wire.Hit[] }} */
  const { hits } = await api("GET", `/search?${new URLSearchParams({ q: query })}`, token);
  const found = hits.length
    ? [el("h2.eyebrow", counted(hits.length, "match", "matches")), el("ul.list", hits.map(hitRow))]
    : empty("search", "Nothing matches", "Try fewer words. What is sealed from you is never searched.");
  return page("Search", "column", heading("Search"), searchBox(query), found);
}
