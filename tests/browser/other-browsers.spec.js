// A critic's turn in Firefox and in WebKit. The project's name says which.
import { By } from "selenium-webdriver";
import { DRIVERS } from "./drivers.js";
import * as t from "./fixtures.js";

const { test, expect } = t;

test("a critic quotes the draft, keeps their words over a reload, posts, and passes the next draft", async ({
  server,
}, { project }) => {
  const room = await server.convene({ Ada: "convener", Bo: "creator", Cy: "critic" });
  await room.post("Bo", t.DRAFT);
  await DRIVERS[project.name](async (driver) => {
    const find = (css) => driver.findElement(By.css(css));
    const eventually = (check) => expect(check).toPass({ timeout: project.use.actionTimeout });
    const shows = (css, words) => eventually(async () => expect(await find(css).getText()).toContain(words));
    const holds = (name, words) =>
      eventually(async () => expect(await find(`[name=${name}]`).getProperty("value")).toBe(words));
    const press = (label) => eventually(() => driver.findElement(By.xpath(`//button[.="${label}"]`)).click());

    await driver.manage().window().setRect({ width: 1400, height: 900 });
    await driver.get(room.link("Cy"));
    await shows(".prose", "all regions");
    await driver.executeScript(() => getSelection().selectAllChildren(document.querySelector(".prose strong")));
    await holds("at", "all regions");
    await find("[name=must_fix]").sendKeys("Deploy to one region first.");
    await driver.navigate().refresh();
    await holds("must_fix", "Deploy to one region first.");
    await find("[name=good]").sendKeys("It is short.");
    await press("Preview critique");
    await shows("dialog", "Deploy to one region first.");
    expect(await find("dialog").getCssValue("background-color")).toMatch(/^rgb\(|, 1\)$/);
    await press("Post critique");
    await shows(".banner", "Waiting for Bo");
    expect((await room.entries()).find(({ kind }) => kind === "critique").data).toMatchObject({
      must_fix: "Deploy to one region first.",
      at: "all regions",
      good: "It is short.",
    });

    await room.post("Bo", "DRAFT 2\nTook Cy: one region first.\n\nDeploy to one region, and then to the rest.");
    await shows(".prose", "and then to the rest");
    await press("Nothing to fix: PASS");
    await press("Post critique");
    await shows(".banner h2", "Approved");
  });
});
