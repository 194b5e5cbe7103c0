import type { Reply } from "./protocol";
import { View } from "./view";

const LARGEST_FILE = 30e6; // bytes. A notebook may be full of pictures

export class Check extends View {
  constructor(...view: ConstructorParameters<typeof View>) {
    super(...view);
    const chooser = this.part<HTMLInputElement>("[type=file]");
    this.on(".open", () => chooser.click());
    chooser.addEventListener("change", () => this.open(chooser.files?.[0]).then(() => (chooser.value = "")));
    this.on(".correct", () => this.correct());
    this.on(".first-wrong", () => this.part(".page .wrong button").focus());
    this.part(".page").addEventListener("click", ({ target }) => this.goToSource(target as Element));
  }

  async open(file?: File): Promise<void> {
    if (!file) return;
    if (file.size > LARGEST_FILE) return this.notify(`${file.name} is larger than ${LARGEST_FILE / 1e6} MB.`);
    this.notify(`Opening ${file.name}`);
    const reply = await this.engine.ask("file", { file: file.name, content: new Uint8Array(await file.arrayBuffer()) });
    if (reply?.error) this.notify(reply.error);
    else if (reply) this.load(reply.texts);
  }

  protected respondTo(): number {
    return 300;
  }

  protected shown(reply: Reply): void {
    this.part(".first-wrong").hidden = !this.part(".page .wrong button");
    this.part(".correct").hidden = !reply.texts.model || Boolean(this.fields.model);
  }

  private correct(): void {
    const model = this.reply?.texts.model;
    if (model) this.set("model", model);
    this.editors.get("model")!.select({ line: 1, column: 1, width: 0 });
  }

  private goToSource(target: Element): void {
    const place = target.closest<HTMLElement>("[data-line]")?.dataset;
    const isSelecting = getSelection()?.type === "Range" && getSelection()?.containsNode(target, true);
    if (!place || isSelecting) return;
    this.editors.get("text")!.select({ line: +place.line!, column: +place.column!, width: +place.width! });
  }
}
