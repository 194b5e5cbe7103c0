// A CodeMirror editor in the place of a text area, which stays in its form and keeps the value.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import type { Underline } from "./protocol";

type Place = Pick<Underline, "line" | "column" | "width">;

export class Editor {
  private readonly view: EditorView;

  constructor(area: HTMLTextAreaElement) {
    const label = area.labels[0]!;
    this.view = new EditorView({
      extensions: [
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        area.dataset.editor === "page" ? lineNumbers() : [],
        placeholder(area.placeholder),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label.textContent! }),
        // A file is opened by the view, with the engine's knowledge of encodings.
        EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (!docChanged || area.value === state.doc.toString()) return;
          area.value = state.doc.toString();
          area.dispatchEvent(new Event("input", { bubbles: true }));
        }),
      ],
    });
    area.hidden = true;
    area.after(this.view.dom);
    label.addEventListener("click", () => this.view.focus());
  }

  show(text: string): void {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
  }

  underline(underlines: Underline[]): void {
    const marks = underlines.map(({ message, severity, ...place }) => ({ ...this.range(place), message, severity }));
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  select(place: Place): void {
    const { from, to } = this.range(place);
    this.view.focus();
    this.view.dispatch({
      selection: { anchor: from, head: to },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
  }

  /** Python counts characters, where JavaScript counts halves of some. */
  private range({ line, column, width }: Place): { from: number; to: number } {
    const { doc } = this.view.state;
    const { from, text } = doc.line(Math.min(line, doc.lines));
    const offset = (count: number) => from + [...text].slice(0, count).join("").length;
    return { from: offset(column - 1), to: offset(column - 1 + width) };
  }
}
