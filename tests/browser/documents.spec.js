// A draft is shown, quoted, compared and found as its writer wrote it.
import * as t from "./fixtures.js";

const { test, expect, button, box, pane } = t;

const ROTA = Array.from({ length: 900 }, (_, week) => `In week ${week} the shared beds are watered.`).join("\n\n");

const mustFix = (at, draft = 1) => `CRITIQUE · draft ${draft}\nMUST-FIX: Rename \`cap\`.\nAT: "${at}"\nGOOD: Short.`;

/** Selects from the last `first` to the last `last` of the draft, in whichever way it is shown. */
const selectLast = (page, first, last = first) =>
  t.selectIn(page.locator("draft-pane :is(.prose, .lines)"), first, last, { fromEnd: true });

/** The text of each paragraph that has one of a critique's marks, with the marks in brackets. */
const marked = (page, seq) =>
  page.locator(`draft-pane p:has(mark[data-seq="${seq}"])`).evaluateAll(
    (all, own) =>
      all.map((paragraph) => {
        const copy = paragraph.cloneNode(true);
        for (const mark of copy.querySelectorAll(`mark[data-seq="${own}"]`)) mark.replaceWith(`[${mark.textContent}]`);
        return copy.textContent;
      }),
    seq,
  );

const showAs = (page, name) => page.getByRole("radio", { name }).check();

test("a mark is on the place that was meant, for readers and in the creator's editor", async ({ server, open }) => {
  const room = await server.convene({ ...t.CAST, Eve: "critic" });
  const ending = "Clubs *refund* within thirty days.";
  await room.post("Bo", `DRAFT 1\nMembers start to pay within thirty days.\n\n${ROTA}\n\nIt is art.\n\n${ending}`);
  const cy = await open(room.link("Cy"));
  await selectLast(cy, "within thirty days");
  await expect(box(cy, /^AT/)).toHaveValue("within thirty days");
  await cy.reload();
  await t.critique(cy, { mustFix: "Say which days.", good: "Short." });
  await expect
    .poll(async () => (await room.entries()).at(-1).text)
    .toContain('AT (occurrence 2): "within thirty days"');
  const { seq } = (await room.entries()).at(-1);
  const art = await room.post("Di", mustFix("art"));
  const [before, after] = await cy
    .locator(".block")
    .evaluateAll(([one, two]) => [one.lastElementChild.textContent, two.firstElementChild.textContent]);
  const across = await room.post("Eve", mustFix(`${before} ${after}`));
  await expect.poll(() => marked(cy, across.seq)).toEqual([`[${before}]`, `[${after.slice(0, -1)}].`]);
  expect(await marked(cy, art.seq)).toEqual(["It is [art]."]);
  expect(await marked(cy, seq)).toEqual(["Clubs refund [within thirty days]."]);
  await showAs(cy, "Source");
  await expect.poll(() => marked(cy, seq)).toEqual(["Clubs *refund* [within thirty days]."]);

  const bo = await open(room.link("Bo"));
  const [form, editor] = [await pane(bo, "Your turn"), box(bo, "Text of the draft")];
  await expect(form.locator(".must-fix code").first()).toHaveText("cap");
  await editor.press("ControlOrMeta+Home");
  await bo.keyboard.insertText("Answer within thirty days. ");
  await button(form, "Preview").click();
  await button(form, "within thirty days").click();
  await expect(editor).toBeFocused();
  expect(await editor.evaluate((each) => each.value.slice(each.selectionStart))).toBe("within thirty days.");
  expect(await editor.evaluate((each) => each.scrollHeight - each.scrollTop <= 2 * each.clientHeight)).toBe(true);
  const scrolled = await editor.evaluate((each) => each.scrollTop);
  await bo.keyboard.insertText("at once.");
  await bo.reload();
  await expect.poll(() => editor.evaluate((each) => each.scrollTop)).toBe(scrolled);
  await button(form, "within thirty days").click();
  await expect(bo.locator(`mark[data-seq="${seq}"]`)).toBeInViewport();
});

const MEDLEY = `# Salt &amp; *pepper*

- [x] oil the [hinges][h]
- [ ] ask <https://example.org/a_b> about ![the door](https://images.invalid/d.png "Door")

> It ran dry.[^1] So $a_{1} > b_{1}$, “ﬁne”…
> ~~not~~ half\\-way

\`\`\`sh
make all
\`\`\`

| Day | Jobs |
|---|---|
| Monday | weed<br>water |

\tAn indented line, <b>raw</b>, </think> and 预算报告 🌍。
And the line again, and the line again.

[h]: https://example.org/hinges
[^1]: Ibid.
`;

test("any selection is a quote that the room accepts, and that leads back to its place", async ({ server, open }) => {
  const room = await server.convene(t.CAST);
  await room.post("Bo", `DRAFT 1\n${MEDLEY}`);
  const cy = await open(room.link("Cy"));
  const draft = await room.call("Cy", "GET", "/drafts/1?html=true");
  for (const [mode, form] of [
    ["Read", "shown"],
    ["Source", "source"],
  ]) {
    await showAs(cy, mode);
    const text = cy.locator(form === "shown" ? ".prose" : ".lines");
    await expect(text).toContainText("Ibid.");
    const quotes = await text.evaluate(
      async (root, [shown, how]) => {
        const { Quotes } = await import("/room/quotes.js");
        const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
        const points = [];
        while (walker.nextNode())
          for (const { index } of walker.currentNode.data.matchAll(/\S+/g)) points.push([walker.currentNode, index]);
        const quoting = new Quotes(root, shown, how);
        return points.slice(3).map((end, index) => {
          const range = new Range();
          range.setStart(...points[index]);
          range.setEnd(...end);
          return quoting.selected(range);
        });
      },
      [draft, form],
    );
    expect(quotes.filter(Boolean).length).toBeGreaterThan(45);
    for (const quote of quotes.filter(Boolean)) {
      const data = { draft: 1, must_fix: "Fix it.", good: "Short.", ...quote };
      expect((await room.call("Cy", "POST", "/preview", { kind: "critique", data })).data).toMatchObject(quote);
    }
  }
  await selectLast(cy, "the line again");
  await expect(box(cy, /^AT/)).toHaveValue("the line again");
  await showAs(cy, "Read");
  await cy.evaluate(() => getSelection().removeAllRanges());
  await expect.poll(async () => (await marked(cy, 0))[0]).toMatch(/again, and \[the line again\]\.$/);
});

test("Changes marks words and no new wrapping, and a selection in it quotes the newer draft", async ({
  server,
  open,
}) => {
  const room = await server.convene({ Bo: "creator", Cy: "critic", Ada: "convener" });
  const ferry = "The ferry leaves the north pier at seven and calls at both islands before it turns for home. ".repeat(
    5,
  );
  const wrapped = (text) => text.replace(/(.{1,60}) /g, "$1\n");
  const verse = "\nso much depends upon\na barrow\n";
  await room.post("Bo", `DRAFT 1\n${wrapped(ferry)}\nPay on the old pier.\n${verse}`);
  await room.post("Cy", mustFix("seven"));
  const revised = `${wrapped(ferry.replace("seven", "ten past seven"))}\nPay on the pier.\n${verse.replace(" upon", "\nupon")}`;
  await room.post("Bo", `DRAFT 2\nTook Cy: moved it.\n\n${revised}`);
  const cy = await open(room.link("Cy"));
  await showAs(cy, "Changes");
  await expect(cy.locator(".changes :is(ins, del)")).toHaveText(["ten past", "old", "", "↵"]);
  await selectLast(cy, "Pay on", "pier.");
  await expect(box(cy, /^AT/)).toHaveValue("Pay on the pier.");
  await selectLast(cy, "ten past", "Pay on");
  await expect(box(cy, /^AT/)).toHaveValue(/^ten past seven .{250,} \w+$/);
  expect(ferry).toContain(`${(await box(cy, /^AT/).inputValue()).slice("ten past ".length)} `);
  await t.critique(cy, { mustFix: "Say it once.", good: "Short." });
  await expect(cy.locator(".changes ins mark")).toHaveText("ten past");
});

test("pasted text keeps its italics, and code from an editor is left as it is", async ({ server, open }) => {
  const room = await server.convene(t.CAST);
  const bo = await open(room.link("Bo"));
  await bo.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const editor = box(bo, "Text of the draft");
  // Another page copies, since the room's own allows no styles.
  const copier = await open(`${server.url}/healthz`, bo);
  const paste = async (plain, html) => {
    await editor.fill("");
    await copier.evaluate((types) => navigator.clipboard.write([new ClipboardItem(types)]), {
      "text/plain": plain,
      "text/html": html,
    });
    await editor.press("ControlOrMeta+v");
  };
  await paste(
    "One\r\nShe read Middlemarch, twice over.\r\n•\tSee the map",
    `<style>p { margin: 0 }</style><b style="font-weight:normal"><h2>One</h2><p>She read <i>Middlemarch, </i>
     <span style="font-weight:700">twice</span> over.</p><ul><li>See <a href="https://example.org/m">the map</a></ul></b>`,
  );
  await expect(editor).toHaveValue(
    "## One\nShe read *Middlemarch,* **twice** over.\n•\tSee [the map](https://example.org/m)",
  );
  await editor.press("ControlOrMeta+z");
  await expect(editor).toHaveValue("");
  await paste("// a note", `<div style="white-space: pre;"><span style="font-style: italic">// a note</span></div>`);
  await expect(editor).toHaveValue("// a note");
  await paste("It is *so*.", "It is <em>so</em>.");
  await expect(editor).toHaveValue("It is *so*.");
});

test("a phone is mostly the draft, and a reload returns to the paragraph being read", async ({ server, open }) => {
  const room = await server.convene(t.CAST);
  await room.post("Bo", `DRAFT 1\n${ROTA}\n\n${ROTA.replaceAll("week", "year")}`);
  const cy = await open(room.link("Cy"), t.PHONE);
  const paragraph = cy.getByText("In year 700 the");
  await expect(paragraph).toBeAttached();
  const share = async () => (await t.banner(cy).boundingBox()).height / t.PHONE.viewport.height;
  expect(await share()).toBeLessThan(1 / 6);
  for (const mode of ["Read", "Source"]) {
    await showAs(cy, mode);
    await paragraph.evaluate((each) => each.scrollIntoView({ block: "center" }));
    await expect(paragraph).toBeInViewport();
    await expect.poll(share).toBeLessThan(1 / 10);
    await expect(cy.locator("draft-pane .toolbar")).not.toBeInViewport();
    await cy.reload();
    await expect(paragraph).toBeInViewport();
    await expect(cy.getByRole("radio", { name: mode })).toBeChecked();
  }
});

test("no style depends on light-dark(), which Safari has only from 17.5", async ({ server, open }) => {
  const page = await open(server.url, { ...t.DESKTOP, colorScheme: "dark" });
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(23, 23, 26)");
  const rules = await page.evaluate(() =>
    [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules].map((rule) => rule.cssText)),
  );
  expect(rules.length).toBeGreaterThan(100);
  expect(rules.filter((rule) => rule.includes("light-dark("))).toEqual([]);
});

test("a search with more hits than a page says so, and shows the rest", async ({ server, open }) => {
  const { page, token } = await t.signIn(server, open);
  const room = await server.convene(t.CAST, { token });
  for (let number = 0; number < 70; number++) await room.post("Cy", `Zeppelin ${number}`);
  await page.goto(`${server.url}/#page=search&q=zeppelin`);
  await expect(page.getByRole("heading", { name: "50+ matches" })).toBeVisible();
  await button(page, "Show more").click();
  await expect(page.getByRole("heading", { name: "70 matches" })).toBeVisible();
  await expect(button(page, "Show more")).toBeHidden();
});
