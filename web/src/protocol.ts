// What passes between the page and the engine. derivations/browser/reply.py has the same shapes.

export type Fields = Record<string, string>;

export interface Underline {
  field: string;
  line: number;
  column: number;
  width: number;
  message: string;
  severity: "error" | "warning";
}

export interface Choice {
  value: string;
  label: string;
  is_chosen: boolean;
}

export interface Reply {
  /** The engine has escaped all text in it. Nothing else is ever set as HTML. */
  html: string;
  summary: string;
  underlines: Underline[];
  options: Choice[];
  texts: Fields;
  error: string;
}

export type Request = { view: string; fields: Fields } | { file: string; content: Uint8Array };

export type Message =
  | { kind: "loading"; text: string; share?: number }
  | { kind: "ready" }
  | { kind: "reply"; reply: Reply }
  | { kind: "failed"; text: string };

export interface Opening {
  examples: { title: string; fields: Fields }[];
  /** To the first example. It was worked out when the site was built. */
  reply: Reply;
}
