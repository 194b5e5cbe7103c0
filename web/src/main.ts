import { Check } from "./check";
import { type Activity, Engine } from "./engine";
import { linked } from "./keeping";
import { Practise } from "./practise";
import type { Opening } from "./protocol";
import { Solve } from "./solve";

const element = <Kind extends HTMLElement>(selector: string) => document.querySelector<Kind>(selector)!;

function showActivity({ state, text, share }: Activity): void {
  element("#engine").dataset.state = state;
  element("#engine span").textContent = text;
  element("#engine button").textContent = state === "failed" ? "Try again" : "Stop";
  const bar = element<HTMLProgressElement>("#engine progress");
  if (share === undefined) bar.removeAttribute("value");
  else bar.value = share;
}

const engine = new Engine(showActivity);
element("#engine button").addEventListener("click", () => engine.restart());

const openings: Record<string, Opening> = await (await fetch("opening.json")).json();
const partsOf = (name: string) => [element(`[data-view=${name}]`), engine, openings[name]!] as const;
const check = new Check(...partsOf("check"));
const views = [check, new Solve(...partsOf("solve")), new Practise(...partsOf("practise"))];

function followLink(): void {
  const { view: name, fields } = linked();
  const chosen = views.find((view) => view.name === name) ?? check;
  for (const view of views) {
    view.section.hidden = view !== chosen;
    element(`nav [href="#${view.name}"]`).ariaCurrent = view === chosen ? "page" : null;
  }
  // A reload must bring back the edits, and not the link's own text.
  history.replaceState(null, "", `#${chosen.name}`);
  if (fields) chosen.load(fields);
  chosen.appear();
}
addEventListener("hashchange", followLink);
followLink();
// The first check has much to import, which can be done while the user reads.
void engine.ask("warm-up", { view: "check", fields: openings.check!.examples[0]!.fields });

addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  location.hash = check.name;
  void check.open(file);
});
