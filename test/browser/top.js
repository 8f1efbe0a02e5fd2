// What `nexus top` says, for checks that compare the page with it.
import { execFileSync } from "node:child_process";

export function top(...words) {
  return execFileSync("nexus", ["top", "-n", "0", ...words], { encoding: "utf8", stdio: "pipe" });
}

/** The rows of the table that has this heading, as lists of cells. */
export function tableOf(text, heading) {
  const lines = (text.split("\n\n").find((part) => heading.test(part.split("\n")[0])) ?? "").trim().split("\n");
  return lines.slice(1).map((line) => line.trim().split(/  +/));
}
