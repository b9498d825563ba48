// The fields that choose a run's pattern and settings. A field left blank leaves the server's default in force.
import { attrs, el, parts, template } from "../ui/dom.js";
import { control, eachLine, edited, oneLine, readFields } from "../ui/fields.js";
import "../ui/row-list.js";
import { capital } from "../ui/words.js";

/** @import { Values } from "../ui/fields.js" */
/** @import { RowList } from "../ui/row-list.js" */

const PRESETS = [
  ["circle", "Critique circle", "Each critic names one thing to fix. The writer takes it or says why not."],
  ["panel", "Panel", "Critics score it blind, each through a lens. It ships on a majority with no blocker."],
  ["rubric", "Hidden rubric", "Critics judge by criteria that the writer never sees, and send back fixes."],
  ["evidence", "Evidence", "Checks must pass before anyone’s opinion is asked."],
  ["decision", "Decision", "One of two words: it is good, or it goes back."],
];

const FIELDS = template(`
  <fieldset data-field="pattern preset"><legend>Kind of review</legend>
    <div class="presets" data-part="presets"></div>
  </fieldset>
  <label class="field" data-for="evidence" data-field="evidence"><span>Checks</span>
    <small>One on each line. A member with the checker’s role reports them for every draft.</small>
    <textarea name="checks" rows="2" dir="auto" placeholder="tests&#10;links"></textarea></label>
  <fieldset class="stack tight" data-for="panel rubric evidence" data-field="rubric"><legend>Rubric</legend>
    <div class="actions" data-part="shipped"><span class="muted">Start from</span></div>
    <row-list name="rubric" noun="a criterion"><template>
      <input name="name" dir="auto" aria-label="Criterion" placeholder="Criterion">
      <textarea name="asks" class="line wide" rows="1" dir="auto" aria-label="What it asks" placeholder="What it asks"></textarea>
      <input name="part" dir="auto" class="with-parts" data-optional aria-label="Part to redo" placeholder="Part to redo">
      <label class="check"><input type="checkbox" name="blocker">Blocker</label>
    </template></row-list>
  </fieldset>
  <div class="columns" data-for="decision" data-field="states">
    <label class="field"><span>Word for passing</span><input name="pass" dir="auto" placeholder="good"></label>
    <label class="field"><span>Word for sending back</span><input name="fail" dir="auto" placeholder="weak"></label>
  </div>
  <details class="fold"><summary>More settings</summary><div class="stack">
    <div class="columns">
      <label class="field"><span>Most rounds</span><input name="max_rounds" type="number" placeholder="Default"></label>
      <label class="field"><span>Minutes for a round</span>
        <input name="turn_timeout_s" type="number" step="any" placeholder="No limit"></label>
      <label class="field"><span>Minutes for a revision</span>
        <input name="creator_timeout_s" type="number" step="any" placeholder="No limit"></label>
    </div>
    <label class="check" data-for="circle"><input type="checkbox" name="blind">
      Blind rounds: nobody reads a critique until the round closes</label>
    <label class="check"><input type="checkbox" name="chat">Let everyone chat during rounds</label>
    <div class="stack" data-for="panel rubric evidence decision">
      <label class="check"><input type="checkbox" name="bridge">I will turn the critics’ findings into directives myself</label>
      <label class="check"><input type="checkbox" name="sensitive">Sensitive work: every draft needs a security check</label>
      <div class="columns">
        <label class="field" data-for="panel"><span>Score to pass</span>
          <input name="min_score" type="number" placeholder="Default"></label>
        <label class="field"><span>Sources needed</span><input name="min_sources" type="number" placeholder="None"></label>
        <label class="field" data-field="budget"><span>Budget in tokens</span>
          <input name="tokens" type="number" placeholder="No limit"></label>
        <label class="field" data-field="budget"><span>Budget in minutes</span>
          <input name="minutes" type="number" step="any" placeholder="No limit"></label>
      </div>
      <label class="field" data-for="panel rubric decision" data-field="evidence"><span>Checks before critics are asked</span>
        <small>One on each line. They need a member with the checker’s role.</small>
        <textarea name="first_checks" rows="2" dir="auto"></textarea></label>
      <fieldset data-field="lenses"><legend>Lenses</legend><small>Tell a critic what to look at.</small>
        <row-list name="lenses" noun="a lens"><template>
          <input name="critic" dir="auto" aria-label="Critic" placeholder="Critic’s name">
          <input name="lens" dir="auto" class="wide" aria-label="Lens" placeholder="What to look at">
        </template></row-list>
      </fieldset>
      <fieldset data-field="parts"><legend>Parts</legend><small>Split the work among several creators.</small>
        <row-list name="parts" noun="a part"><template>
          <input name="name" dir="auto" aria-label="Part" placeholder="Part">
          <input name="creator" dir="auto" aria-label="Its creator" placeholder="Its creator">
          <input name="after" data-optional dir="auto" aria-label="Comes after" placeholder="After (part, part)">
        </template></row-list>
      </fieldset>
    </div>
  </div></details>`);

/** @param {string} text */
const number = (text) => (text === "" ? null : Number(text));

/** @param {string} minutes */
export const seconds = (minutes) => (minutes === "" ? null : Math.round(Number(minutes) * 60));

/**
 * @template T
 * @param {T[]} list
 */
const unlessEmpty = (list) => (list.length ? list : null);

/**
 * The rows in which anything was typed, each field on one line.
 * @param {Values[]} rows
 * @returns {Values[]}
 */
export function filledRows(rows) {
  const tidy = (/** @type {unknown} */ value) => (typeof value === "string" ? (oneLine(value) ?? "") : value);
  return rows
    .map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, tidy(value)])))
    .filter((row) => Object.values(row).some((value) => typeof value === "string" && value));
}

/** @param {Values} values */
function loopSettings(values) {
  const { preset } = values;
  const lenses = filledRows(values.lenses).map(({ critic, lens }) => [critic, lens]);
  const budget = { tokens: number(values.tokens), seconds: seconds(values.minutes) };
  const states = { pass: oneLine(values.pass) ?? "good", fail: oneLine(values.fail) ?? "weak" };
  const criteria = filledRows(values.rubric).map((row) => ({ ...row, part: row.part || null }));
  const split = filledRows(values.parts).map((row) => ({ ...row, after: eachLine(row.after.replaceAll(",", "\n")) }));
  return {
    preset,
    rubric: preset === "decision" ? null : unlessEmpty(criteria),
    states: preset === "decision" ? states : null,
    evidence: unlessEmpty(eachLine(preset === "evidence" ? values.checks : values.first_checks)),
    min_score: preset === "panel" ? number(values.min_score) : null,
    min_sources: number(values.min_sources),
    sensitive: values.sensitive || null,
    bridge: values.bridge ? "convener" : null,
    budget: (budget.tokens ?? budget.seconds) === null ? null : budget,
    lenses: lenses.length ? Object.fromEntries(lenses) : null,
    parts: unlessEmpty(split),
  };
}

/** @type {Record<string, Wire.Pattern>} The pattern of each kind of review. */
const PATTERN_OF = {
  circle: "critique-circle",
  panel: "critic-loop",
  rubric: "critic-loop",
  evidence: "critic-loop",
  decision: "critic-loop",
};

/** @type {Record<Wire.Pattern, (values: Values) => object>} */
const OWN_SETTINGS = { "critique-circle": ({ blind }) => ({ blind }), "critic-loop": loopSettings };

export class PatternFields extends HTMLElement {
  /** @param {Wire.Info["rubrics"]} rubrics Those that ship with the server. */
  constructor(rubrics) {
    super();
    this.append(FIELDS());
    const ui = parts(this);
    for (const [value, name, use] of PRESETS) {
      const radio = attrs(el("input"), { type: "radio", name: "preset", value });
      ui.presets.append(el("label.option", radio, el("span", el("strong", name), el("small", use))));
    }
    control(this, "preset").checked = true;
    for (const [name, criteria] of Object.entries(rubrics)) {
      const start = attrs(el("button.small", capital(name)), { type: "button" });
      start.addEventListener("click", () => this.#startFrom(criteria, Object.values(rubrics).flat()));
      ui.shipped.append(start);
    }
    this.addEventListener("input", () => this.#showWhatApplies());
  }

  connectedCallback() {
    this.classList.add("stack");
    this.#showWhatApplies();
  }

  /**
   * The pattern and settings, as the API takes them. A null asks for the default, whatever an earlier run had.
   * @param {string | null} brief
   */
  chosen(brief) {
    const values = readFields(this);
    const pattern = PATTERN_OF[values.preset];
    const settings = {
      brief,
      max_rounds: number(values.max_rounds),
      turn_timeout_s: seconds(values.turn_timeout_s),
      creator_timeout_s: seconds(values.creator_timeout_s),
      chat: values.chat ? "always" : "between",
      ...OWN_SETTINGS[pattern](values),
    };
    return { pattern, settings };
  }

  /**
   * Puts in a shipped rubric in place of another, and keeps the criteria that the convener wrote or reworded.
   * @param {Wire.Criterion[]} criteria
   * @param {Wire.Criterion[]} shipped
   */
  #startFrom(criteria, shipped) {
    const list = /** @type {RowList} */ (this.querySelector("row-list[name=rubric]"));
    const own = filledRows(list.value).filter(
      (row) => !shipped.some((c) => c.name === row.name && c.asks === row.asks),
    );
    list.value = [...criteria.filter(({ name }) => !own.some((row) => row.name === name)), ...own];
    edited(list);
  }

  #showWhatApplies() {
    const { preset, parts: split } = readFields(this);
    for (const group of /** @type {NodeListOf<HTMLElement>} */ (this.querySelectorAll("[data-for]"))) {
      group.hidden = !group.dataset.for?.split(" ").includes(preset);
    }
    this.classList.toggle("has-parts", split.length > 0);
  }
}

customElements.define("pattern-fields", PatternFields);
