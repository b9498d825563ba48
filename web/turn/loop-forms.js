// A loop's other turns: a checker's evidence, and the convener's bridge and ruling.
import { unfinished } from "../net/api.js";
import { findings, labelled } from "../room/judgments.js";
import { attrs, button, el, said } from "../ui/dom.js";
import { control, eachLine, edited, field, lineBox, oneLine } from "../ui/fields.js";
import { actions, notice } from "../ui/pieces.js";
import { escalationWords, plainly } from "../ui/words.js";
import { AnswerForm } from "./answer-form.js";
import { group, linesBox, passOrFail } from "./verdict-form.js";

/** @import { Room } from "../room/room.js" */

/** @param {string} label */
const submit = (label) => el("div.actions.commit", el("button.primary", label));

/**
 * @param {Room} room
 * @param {string} check
 */
export function evidenceForm(room, check) {
  const { draft } = room.view.turn;
  return new AnswerForm(room, {
    subject: check,
    content: [
      el("h2", "Check: ", el("bdi", check)),
      group("Result", "pass", passOrFail("result", "Result")),
      field("Detail", linesBox("detail", 5), "What you ran and saw. If it failed, the creator gets this as the fix."),
      submit("Post the result"),
    ],
    compose({ result, detail }) {
      if (!result) throw unfinished("pass", "Choose Pass or Fail.");
      return { kind: "evidence", data: { draft, check, pass: result === "pass", detail: detail.trim() || null } };
    },
  });
}

/** @param {Wire.View} view */
function whatFailed({ scorecard }) {
  const failed = (scorecard?.rounds.at(-1)?.checks ?? []).filter(({ pass }) => !pass);
  const remaining = scorecard?.remaining ?? [];
  const shown = [
    ...failed.map(({ check, detail }) => said("pre", `${check}: ${detail ?? "failed"}`)),
    findings(remaining),
  ];
  return {
    content: shown.some(Boolean) && el("div.recall", labelled("What the round found", shown)),
    lines: [...failed.map(({ check, detail }) => oneLine(detail ?? "") ?? check), ...remaining.map(({ text }) => text)],
  };
}

/** @param {Room} room */
export function bridgeForm(room) {
  const { turn } = room.view;
  const failed = whatFailed(room.view);
  const borrow = () => {
    const box = control(answer, "directives");
    box.value = [...new Set([...eachLine(box.value), ...failed.lines])].join("\n");
    edited(box);
  };
  const help = "One fix on each line. The creator sees these and nothing else, so leave out scores and names.";
  const answer = new AnswerForm(room, {
    content: [
      failed.content,
      field("Directives", linesBox("directives", 5), help),
      failed.lines.length > 0 && actions(button("Start from the findings", borrow, ".small")),
      submit("Send to the creator"),
    ],
    compose: ({ directives }) => ({
      kind: "change_request",
      data: { draft: turn.draft, directives: eachLine(directives) },
    }),
  });
  return answer;
}

/** @type {Record<Wire.Rule, [string, string]>} */
const RULINGS = {
  continue: ["Continue", "The creator revises, and there is one more round."],
  accept: ["Accept as it is", "The run ends completed, but as NO-SHIP: no round passed."],
  abandon: ["Abandon", "The run ends, and the work is given up."],
};

/** @param {Room} room */
export function rulingForm(room) {
  const { can, escalation } = room.view;
  const disputed = room.entry(room.entries.findLast(({ kind }) => kind === "dispute")?.seq);
  const why = escalation === "dispute" && disputed?.kind === "dispute" && said("p", disputed.data.reason);
  const options = can.rule.map((rule) => {
    const radio = attrs(el("input"), { type: "radio", name: "ruling", value: rule });
    const [name, effect] = RULINGS[rule] ?? [plainly(rule), ""];
    return el("label.option", radio, el("span", el("strong", name), el("small", effect)));
  });
  return new AnswerForm(room, {
    content: [
      escalation && notice("warn", el("strong", escalationWords(escalation)), why),
      whatFailed(room.view).content,
      group("Your ruling", "ruling", options),
      field("Why", lineBox("reason")),
      submit("Post the ruling"),
    ],
    compose({ ruling, reason }) {
      if (!ruling) throw unfinished("ruling", "Choose a ruling.");
      return { kind: "ruling", data: { ruling, reason: oneLine(reason) } };
    },
  });
}
