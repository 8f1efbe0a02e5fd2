// Starts the Chromium that is on the PATH, or the one that $CHROMIUM names.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";

export function launchChromium() {
  const candidates = (process.env.PATH ?? "")
    .split(":")
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error("chromium is not on the PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"], timeout: 120_000 });
}
