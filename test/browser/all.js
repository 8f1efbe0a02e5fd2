// lit/cli/page.test makes the pages and runs this.
import { browser } from "./check.js";

await import("./flame_page.test.js");
await import("./navigation.test.js");
await import("./views.test.js");
await import("./differences.test.js");
await browser.close();
