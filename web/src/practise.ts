import type { Reply } from "./protocol";
import { View } from "./view";

export class Practise extends View {
  constructor(...view: ConstructorParameters<typeof View>) {
    super(...view);
    const results = this.part<HTMLSelectElement>(".results");
    results.addEventListener("change", () => this.load({ model: this.fields.model!, result: results.value }));
    this.on(".hint", () => this.hint());
  }

  /** A line is judged when it is ended, or else after a pause. */
  protected respondTo({ name, value }: { name: string; value: string }): number {
    if (name === "model") this.clear("hint");
    return name === "working" && value.endsWith("\n") ? 0 : 1200;
  }

  protected shown({ options, texts }: Reply): void {
    const results = options.map(({ value, label, is_chosen }) => new Option(label, value, is_chosen, is_chosen));
    if (results.length) this.part(".results").replaceChildren(...results);
    const button = this.part(".hint");
    button.ariaDisabled = `${!texts.hint}`;
    button.textContent = Number(texts.hint) % 2 === 0 ? "Show the step" : "Hint";
  }

  private async hint(): Promise<void> {
    if (!this.reply) await this.ask();
    const next = this.reply?.texts.hint;
    if (!next) return;
    this.set("hint", next);
    await this.ask();
    this.section.querySelector(".hints")?.scrollIntoView({ block: "nearest" });
  }
}
