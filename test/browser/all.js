// all.js chromium|firefox [PATTERN]: runs the checks whose names match. lit/cli/page.test makes the pages.
import { browser } from "./check.js";

await import("./flame_page.test.js");
await import("./navigation.test.js");
await import("./views.test.js");
await import("./differences.test.js");
await import("./time.test.js");
await import("./inputs.test.js");
await import("./waits.test.js");
await import("./same_sums.test.js");
await browser.close();
