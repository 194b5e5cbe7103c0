// Where work is kept: in this browser, and in the fragment of a link, which is never sent to a server.
import type { Fields } from "./protocol";

// One web space may have several copies of the site.
const keyFor = (name: string) => `derive ${location.pathname.replace(/index\.html$/, "")} ${name}`;
const encoded = (fields: Fields) => new URLSearchParams(Object.entries(fields).filter(([, text]) => text)).toString();
const decoded = (query: string): Fields => Object.fromEntries(new URLSearchParams(query));

/** Whether it could be kept. Each tab has its own copy too, so that two tabs do not swap their work on a reload. */
export function keep(name: string, fields: Fields): boolean {
  try {
    for (const store of [sessionStorage, localStorage]) store.setItem(keyFor(name), encoded(fields));
    return true;
  } catch {
    return false;
  }
}

export function kept(name: string): Fields | undefined {
  try {
    const query = sessionStorage.getItem(keyFor(name)) ?? localStorage.getItem(keyFor(name));
    return query === null ? undefined : decoded(query);
  } catch {
    return undefined;
  }
}

export function linkTo(view: string, fields: Fields): string {
  return new URL(`#${view}?${encoded(fields)}`, location.href).href;
}

export function linked(): { view: string; fields?: Fields } {
  const [, view = "", query] = /^#(\w+)(?:\?(.*))?/s.exec(location.hash) ?? [];
  return { view, fields: query === undefined ? undefined : decoded(query) };
}
