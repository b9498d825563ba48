// Drives the system's own Firefox and WebKit over WebDriver. Playwright can only drive builds that it has patched.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Builder } from "selenium-webdriver";
import { DriverService } from "selenium-webdriver/remote/index.js";
import { findProgram, freePort } from "./programs.js";

/** With no name look-ups, Firefox reaches nothing but the test's server. */
const OFFLINE = {
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
};

async function drive(program, capabilities, env, use) {
  const port = await freePort();
  const service = new DriverService(findProgram(program), { loopback: true, port, args: [`--port=${port}`], env });
  try {
    const builder = new Builder().disableEnvironmentOverrides().usingServer(await service.start());
    const driver = await builder.withCapabilities(capabilities).build();
    await use(driver).finally(() => driver.quit());
  } finally {
    await service.kill();
  }
}

/** Each runs `use` with a driver, and then ends all that it started. */
export const DRIVERS = {
  firefox(use) {
    const options = { binary: findProgram("firefox-esr", "firefox"), args: ["-headless"], prefs: OFFLINE };
    return drive("geckodriver", { browserName: "firefox", "moz:firefoxOptions": options }, process.env, use);
  },

  // WebKit's MiniBrowser has no headless mode, so it gets a display of its own.
  async webkit(use) {
    const flags = ["-displayfd", "1", "-screen", "0", "1440x1000x24", "-nolisten", "tcp"];
    const display = spawn(findProgram("Xvfb"), flags, { stdio: ["ignore", "pipe", "ignore"] });
    try {
      const [number] = await once(display.stdout, "data");
      const env = { ...process.env, DISPLAY: `:${String(number).trim()}`, GDK_BACKEND: "x11" };
      await drive("WebKitWebDriver", { browserName: "MiniBrowser" }, env, use);
    } finally {
      display.kill();
    }
  },
};
