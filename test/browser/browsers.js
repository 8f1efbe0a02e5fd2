// Starts the Chromium or the Firefox that is on the PATH, or the one that $CHROMIUM or $FIREFOX names.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium, firefox } from "playwright-core";

function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(":");
  const found = folders.flatMap((folder) => names.map((name) => join(folder, name))).find((path) => existsSync(path));
  if (!found) throw new Error(`${names[0]} is not on the PATH`);
  return found;
}

export function launchChromium() {
  const executablePath = process.env.CHROMIUM ?? findProgram("chromium", "chromium-browser");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"], timeout: 120_000 });
}

/** This channel speaks WebDriver BiDi, so it needs no Firefox of Playwright's own. */
export function launchFirefox() {
  const executablePath = process.env.FIREFOX ?? findProgram("firefox-esr", "firefox");
  // A new process for each page would take longer than its checks.
  const oneProcess = {
    "dom.ipc.keepProcessesAlive.file": 1,
    "dom.ipc.processPrelaunch.enabled": false,
    "browser.sessionhistory.max_total_viewers": 0,
  };
  // Firefox would otherwise look for updates of its lists and add-ons.
  const firefoxUserPrefs = { "network.dns.disabled": true, "general.smoothScroll": false, ...oneProcess };
  return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs, timeout: 120_000 });
}
