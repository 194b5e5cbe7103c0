// The page's end of the worker. It runs one job at a time, and keeps only each sender's latest waiting.
import type { Message, Reply, Request } from "./protocol";

export interface Activity {
  state: "loading" | "idle" | "working" | "failed";
  text: string;
  share?: number;
}

interface Job {
  request: Request;
  /** With nothing, if a later job has taken its place. */
  settle(reply?: Reply): void;
}

const refusal = (error: string): Reply => ({ html: "", summary: "", underlines: [], options: [], texts: {}, error });

export class Engine {
  private worker!: Worker;
  private state: Activity["state"] = "loading";
  private running?: Job;
  private readonly waiting = new Map<string, Job>();

  constructor(private readonly show: (activity: Activity) => void) {
    this.start();
  }

  ask(sender: string, request: Request): Promise<Reply | undefined> {
    return new Promise((settle) => {
      this.waiting.get(sender)?.settle();
      this.waiting.set(sender, { request, settle });
      if (this.state === "idle") this.next();
    });
  }

  /** Python cannot be interrupted without shared memory, which plain web space does not allow. So it starts afresh. */
  restart(why = "Stopped. Change something, or press the button, to try again."): void {
    this.worker.terminate();
    this.running?.settle(refusal(why));
    this.running = undefined;
    this.start();
  }

  private start(): void {
    this.enter({ state: "loading", text: "Loading the engine" });
    this.worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.worker.onmessage = ({ data }: MessageEvent<Message>) => this.receive(data);
    this.worker.onerror = () =>
      this.running
        ? this.restart("This was too much for the browser, and the engine has been restarted.")
        : this.enter({ state: "failed", text: "The engine could not be loaded." });
  }

  private receive(message: Message): void {
    if (message.kind === "failed") this.worker.terminate(); // or its other downloads would go on reporting
    if (message.kind === "loading" || message.kind === "failed") return this.enter({ ...message, state: message.kind });
    if (message.kind === "reply") this.running?.settle(message.reply);
    this.next();
  }

  private next(): void {
    const [first] = this.waiting;
    this.running = first?.[1];
    if (!first) return this.enter({ state: "idle", text: "Ready. Nothing that you type leaves this device." });
    this.waiting.delete(first[0]);
    this.worker.postMessage(first[1].request);
    this.enter({ state: "working", text: "Working" });
  }

  private enter(activity: Activity): void {
    this.state = activity.state;
    this.show(activity);
  }
}
