// What the three views share: a form whose fields go to the engine, and a page for its reply.
import { Editor } from "./editor";
import type { Engine } from "./engine";
import { keep, kept, linkTo } from "./keeping";
import type { Fields, Opening, Reply } from "./protocol";

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export abstract class View {
  readonly name: string;
  protected readonly form: HTMLFormElement;
  protected readonly editors = new Map<string, Editor>();
  /** The reply to the fields as they are now, if it has come. */
  protected reply?: Reply;
  private edition = 0;
  private timer?: number;
  private earlier?: Fields;

  constructor(
    readonly section: HTMLElement,
    protected readonly engine: Engine,
    private readonly opening: Opening,
  ) {
    this.name = section.dataset.view!;
    this.form = this.part("form");
    for (const area of section.querySelectorAll<HTMLTextAreaElement>("[data-editor]")) {
      this.editors.set(area.name, new Editor(area));
    }
    this.form.addEventListener("input", ({ target }) => (target as Control).name && this.edited(target as Control));
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.part(".heading").scrollIntoView({ block: "nearest" }); // on a phone it is below the form
      void this.ask();
    });
    const submitByKey = (event: KeyboardEvent) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      event.stopPropagation(); // an editor would take it for a new line
      this.form.requestSubmit();
    };
    this.form.addEventListener("keydown", submitByKey, { capture: true });
    this.on(".share", () => this.copy(linkTo(this.name, this.fields), "The link is copied. It carries your work."));
    this.on(".restore", () => this.load(this.earlier!));

    const examples = this.part<HTMLSelectElement>(".examples");
    examples.append(...opening.examples.map(({ title }, place) => new Option(title, `${place}`)));
    examples.addEventListener("change", () => examples.value && this.load(opening.examples[+examples.value]!.fields));
    this.fill(kept(this.name) ?? opening.examples[0]!.fields);
    this.offer(kept(`${this.name} earlier`));
  }

  /** Clears what an edit outdates. Returns the milliseconds until the engine is asked, unless it waits for the button. */
  protected abstract respondTo(control: Control): number | undefined;

  /** Brings the view's own controls up to date. */
  protected abstract shown(reply: Reply): void;

  get fields(): Fields {
    return Object.fromEntries(this.controls.map(({ name, value }) => [name, value]));
  }

  /** A view that has not been looked at costs nothing. */
  appear(): void {
    if (!this.edition) void this.ask();
  }

  /** Other work takes the place of the user's own, which can be brought back. */
  load(fields: Fields): void {
    if (!this.opening.examples.some((example) => this.has(example.fields)) && !this.has(fields)) {
      keep(`${this.name} earlier`, this.fields);
      this.offer(this.fields);
    }
    this.fill(fields);
    this.outdate();
    void this.ask();
  }

  protected set(name: string, text: string): void {
    const control = this.form.elements.namedItem(name) as Control;
    control.value = text;
    this.editors.get(name)?.show(control.value);
    this.edited(control);
  }

  protected clear(name: string): void {
    (this.form.elements.namedItem(name) as Control).value = "";
  }

  protected async ask(): Promise<void> {
    clearTimeout(this.timer);
    const edition = ++this.edition;
    this.section.dataset.state = "waiting";
    const isOpening = this.has(this.opening.examples[0]!.fields);
    const reply = isOpening
      ? this.opening.reply
      : await this.engine.ask(this.name, { view: this.name, fields: this.fields });
    if (!reply || edition !== this.edition) return;
    this.reply = reply;
    this.section.dataset.state = "current";
    this.part(".error").textContent = reply.error;
    this.part(".summary").textContent = reply.summary;
    this.part(".page").innerHTML = reply.html;
    for (const [name, editor] of this.editors) editor.underline(reply.underlines.filter(({ field }) => field === name));
    this.shown(reply);
  }

  protected async copy(text: string, done: string): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      this.notify(done);
    } catch {
      prompt("Copy this:", text); // the clipboard is closed to a page on plain HTTP
    }
  }

  protected notify(text: string): void {
    this.part(".notice").textContent = text;
  }

  protected part<Kind extends HTMLElement = HTMLElement>(selector: string): Kind {
    return this.section.querySelector<Kind>(selector)!;
  }

  protected on(selector: string, act: (button: HTMLElement) => void): void {
    for (const button of this.section.querySelectorAll<HTMLElement>(selector)) {
      button.addEventListener("click", () => act(button));
    }
  }

  private get controls(): Control[] {
    return [...this.form.querySelectorAll<Control>("[name]")];
  }

  private has(fields: Fields): boolean {
    return this.controls.every(({ name, value }) => value === (fields[name] ?? ""));
  }

  private fill(fields: Fields): void {
    for (const control of this.controls) {
      control.value = fields[control.name] ?? "";
      this.editors.get(control.name)?.show(control.value);
      if (control.value) control.closest("details")?.setAttribute("open", "");
    }
  }

  private offer(earlier?: Fields): void {
    this.earlier = earlier;
    this.part(".restore").hidden = !earlier;
  }

  private edited(control: Control): void {
    const delay = this.respondTo(control);
    this.outdate();
    this.part<HTMLSelectElement>(".examples").value = "";
    if (delay !== undefined) this.timer = window.setTimeout(() => this.ask(), delay);
  }

  /** Whatever is shown or on its way is no longer about these fields. */
  private outdate(): void {
    clearTimeout(this.timer);
    this.edition++;
    this.reply = undefined;
    this.section.dataset.state = "outdated";
    this.notify(keep(this.name, this.fields) ? "" : "This browser cannot keep your work, so copy it before you leave.");
  }
}
