// A loop critic's form, for each of the three kinds of verdict. Nothing in it is chosen beforehand.
import { unfinished } from "../net/api.js";
import { filledRows } from "../pages/run-settings.js";
import { labelled } from "../room/judgments.js";
import { rubricList } from "../room/scorecard.js";
import { attrs, el, said, template } from "../ui/dom.js";
import { choice, eachLine, field, lineBox, oneLine } from "../ui/fields.js";
import { fold, passTag, tag } from "../ui/pieces.js";
import "../ui/row-list.js";
import { AnswerForm, abstainButton } from "./answer-form.js";

/** @import { Room } from "../room/room.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Values } from "../ui/fields.js" */
/** @typedef {{ content: Child[], read: (values: Values) => Partial<Wire.Verdict> }} Kind */

const FINDINGS = template(`
  <fieldset data-field="findings"><legend>Findings</legend><small>Each fault, where it is, and its fix.</small>
    <row-list name="findings" noun="a finding"><template>
      <select name="severity" aria-label="Severity">
        <option value="major">Major</option><option value="blocker">Blocker</option>
        <option value="minor">Minor</option><option value="nit">Nit</option>
      </select>
      <input name="location" dir="auto" aria-label="Where" placeholder="Where">
      <label class="check"><input type="checkbox" name="security">Security</label>
      <textarea name="text" class="line whole" rows="1" dir="auto" aria-label="Fault and fix" placeholder="The fault, and its fix"></textarea>
    </template></row-list>
  </fieldset>`);

/**
 * @param {string} name
 * @param {string} label
 */
export const passOrFail = (name, label) =>
  choice(name, label, [
    ["pass", "Pass", "good"],
    ["fail", "Fail", "bad"],
  ]);

/**
 * @param {string} legend
 * @param {string} fields The fields whose refusals stand here.
 * @param {Child[]} content
 */
export const group = (legend, fields, ...content) =>
  attrs(el("fieldset.stack.tight", el("legend", legend), ...content), { "data-field": fields });

/** @param {string} name */
export const linesBox = (name, rows = 2) => attrs(el("textarea"), { name, rows, dir: "auto" });

/**
 * Plain instructions, one on each line. As in a typed verdict, a line that begins SECURITY is a blocker.
 * @param {string} text
 * @returns {Wire.Finding[]}
 */
const instructions = (text) =>
  eachLine(text).map((line) => {
    const bare = line.replace(/^SECURITY\s*:\s*/i, "");
    return { severity: bare === line ? "major" : "blocker", security: bare !== line, location: null, text: bare };
  });

const INSTRUCTIONS_HELP = "One on each line. Begin a line with SECURITY: if it is a security fault.";

/**
 * @param {Wire.Settings} settings
 * @returns {Kind}
 */
function byCriteria({ rubric = [] }) {
  const rows = rubric.map(({ name, asks, blocker }, index) => {
    const words = said("p", el("strong", name), `: ${asks} `, blocker && tag("Blocker"));
    const reason = attrs(lineBox(`reason:${index}`, "Why"), { "aria-label": `Reason for ${name}` });
    const answer = el("div.answer", passOrFail(`result:${index}`, name), reason);
    return attrs(el("div.criterion", words, answer), { "data-field": `criterion:${index}`, "data-about": name });
  });
  return {
    content: [
      rows.length > 0 && group("Criteria", "criteria", rows),
      field("Required improvements", linesBox("findings"), INSTRUCTIONS_HELP),
      group("Verdict", "pass", passOrFail("verdict", "Verdict")),
    ],
    read: (values) => ({
      criteria: rubric.map(({ name }, index) => {
        const result = values[`result:${index}`];
        if (!result) throw unfinished(`criterion:${index}`, "Choose Pass or Fail for this criterion.");
        return { name, pass: result === "pass", reason: oneLine(values[`reason:${index}`]) };
      }),
      findings: instructions(values.findings),
    }),
  };
}

/**
 * @param {Wire.Settings} settings
 * @returns {Kind}
 */
function graded({ rubric, min_score }) {
  const score = attrs(el("input.score"), { name: "score", inputmode: "numeric", autocomplete: "off" });
  return {
    content: [
      rubric && fold("The rubric", () => rubricList(rubric)),
      FINDINGS(),
      field("What you inspected", lineBox("evidence")),
      field("Score", score, `From 0 to 100. A pass needs ${min_score}.`),
      group("Verdict", "pass", passOrFail("verdict", "Verdict")),
    ],
    read(values) {
      const typed = values.score.normalize("NFKC").trim();
      if (!/^\d{1,3}$/.test(typed)) throw unfinished("score", "Give a whole number from 0 to 100.");
      const rows = filledRows(values.findings).filter(({ text, location }) => text || location);
      if (rows.some(({ text }) => !text))
        throw unfinished("findings", "A finding has a place, but no fault or fix yet.");
      const findings = rows.map(({ severity, security, location, text }) => ({
        severity,
        security,
        location: location || null,
        text,
      }));
      return { score: Number(typed), findings, evidence: oneLine(values.evidence) };
    },
  };
}

/**
 * @param {Wire.Settings} settings
 * @returns {Kind}
 */
function decision({ states = { pass: "good", fail: "weak" }, rubric }) {
  const words = choice("verdict", "Decision", [
    ["pass", states.pass, "good"],
    ["fail", states.fail, "bad"],
  ]);
  return {
    content: [
      rubric && fold("The rubric", () => rubricList(rubric)),
      group("Decision", "pass state", words),
      field("What to change", linesBox("findings", 3), INSTRUCTIONS_HELP),
    ],
    read: (values) => ({
      state: values.verdict === "pass" ? states.pass : states.fail,
      findings: instructions(values.findings),
    }),
  };
}

/** @param {Room} room */
export function verdictForm(room) {
  const { settings, turn, scorecard } = room.view;
  const { form = "criteria" } = settings;
  const kind = { criteria: byCriteria, graded, decision }[form]?.(settings);
  if (!kind) return null;
  const checks = (scorecard?.rounds.at(-1)?.checks ?? []).map(({ check, pass }) =>
    el("li", passTag(pass), el("bdi", check)),
  );
  const sources = field("Sources", linesBox("sources"), "What your judgment rests on, one on each line.");
  const blank = { state: null, score: null, criteria: [], evidence: null };
  return new AnswerForm(room, {
    content: [
      turn.lens && el("div.recall", labelled("Your lens", said("p", turn.lens))),
      checks.length > 0 && labelled("Checks", el("ul.results", checks)),
      el("div.stack", ...kind.content),
      settings.min_sources ? sources : el("details.fold", el("summary", "Cite sources"), sources),
      el("div.actions.commit", el("button.primary", "Preview verdict")),
      abstainButton(room),
    ],
    compose(values) {
      const read = kind.read(values);
      if (!values.verdict) throw unfinished("pass", "Choose one of the two.");
      const data = { draft: turn.draft, form, pass: values.verdict === "pass", sources: eachLine(values.sources) };
      return { kind: "verdict", data: { ...blank, ...data, ...read } };
    },
    previewed: "verdict",
  });
}
