import type { Choice, Reply } from "./protocol";
import { View } from "./view";

export class Solve extends View {
  constructor(...view: ConstructorParameters<typeof View>) {
    super(...view);
    const topics = this.part(".topics");
    topics.addEventListener("change", () => {
      const chosen = [...topics.querySelectorAll<HTMLInputElement>(":checked")];
      this.set("show", chosen.map(({ value }) => value).join());
    });
    this.on(".usual-topics", () => this.set("show", ""));
    this.on("[data-copy]", ({ dataset }) => this.withText(dataset.copy!, (text) => this.copy(text, "Copied.")));
    this.on("[data-save]", ({ dataset }) => this.withText(dataset.save!, (text) => save(text, dataset.save!)));
  }

  /** A half-typed model is not worth seconds of work. */
  protected respondTo(control: Element): number | undefined {
    if (control.matches("[name=model]")) this.clear("show"); // another model has other topics
    return control.matches("select, [type=hidden]") ? 600 : undefined;
  }

  protected shown(reply: Reply): void {
    this.part(".page").lang = this.fields.lang || "en";
    this.part(".exports").hidden = Boolean(reply.error);
    if (reply.error) return;
    const topics = this.part(".topics");
    const focused = topics.querySelector<HTMLInputElement>(":focus")?.value;
    topics.replaceChildren(...reply.options.map(checkbox));
    [...topics.querySelectorAll("input")].find(({ value }) => value === focused)?.focus();
  }

  private withText(suffix: string, use: (text: string) => void): void {
    const text = this.reply?.texts[suffix];
    if (text) use(text);
    else this.notify("The derivations are out of date. Press Solve first.");
  }
}

function checkbox({ value, label, is_chosen: checked }: Choice): HTMLElement {
  const row = document.createElement("label");
  row.append(Object.assign(document.createElement("input"), { type: "checkbox", value, checked }), label);
  return row;
}

function save(text: string, suffix: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: `derivation.${suffix}` }).click();
  URL.revokeObjectURL(href);
}
