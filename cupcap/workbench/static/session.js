// The conversation with cupcap: one action at a time, in order, each sent with the work that it applies to.

const RETRY_MS = 1000;
export const isTyping = (action) => action.do.startsWith("type");
const isAside = (action) => action.do === "poll" || action.do === "preview";

export class Session {
  constructor(host, listener) {
    Object.assign(this, { host, listener, work: host.kept.work, scheme: host.kept.scheme });
    // What was typed but not yet answered outlasts a reload too.
    this.queue = [{ action: { do: host.first } }, ...(host.kept.typed ?? []).map((action) => ({ action }))];
  }

  /** Act. Keystrokes that are waiting their turn are replaced by the latest, and a preview by anything. */
  send(action) {
    return new Promise((resolve) => {
      if (this.queue.length > 1 && this.queue.at(-1).action.do === "preview") this.queue.pop();
      const last = this.queue.length > 1 && this.queue.at(-1).action;
      if (last && isTyping(action) && last.do === action.do && last.name === action.name) this.queue.pop();
      this.queue.push({ action, resolve });
      if (isTyping(action)) this.keep();
      this.run();
    });
  }

  get isBusy() {
    return this.queue.some(({ action }) => !isAside(action));
  }

  /** Whether a field has text that the work does not have yet. */
  isAhead(kind) {
    return this.queue.some(({ action }) => action.do === kind) || this.refused === kind;
  }

  /** Go on with work that was changed elsewhere. */
  adopt(work) {
    if (this.isBusy || this.latest === JSON.stringify(work)) return;
    this.work = work;
    this.send({ do: "show" });
  }

  keep() {
    const typed = this.queue.map(({ action }) => action).filter(isTyping);
    try {
      this.host.keep({ work: this.work, scheme: this.scheme, typed });
    } catch {
      this.listener.warn("This browser could not store your work. Save it under “Take away” before you reload.");
    }
  }

  async run() {
    this.listener.busy(this.isBusy);
    if (this.isRunning) return;
    this.isRunning = true;
    while (this.queue.length) {
      // A fault in showing one answer must not leave the page deaf.
      await this.next().catch(reportError);
      this.listener.busy(this.isBusy);
    }
    this.isRunning = false;
  }

  async next() {
    const { action, resolve } = this.queue[0];
    const { work = this.work, ...asked } = action;
    let reply;
    try {
      reply = await this.host.ask({ work, action: asked });
    } catch (error) {
      this.listener.warn(error.message, !this.hasAnswer && !error.isAway);
      if (error.isAway) return new Promise((wake) => setTimeout(wake, RETRY_MS));
      resolve?.({ notice: error.message });
    }
    this.queue.shift();
    if (action.do === "preview") return resolve(reply);
    this.refused = (!reply || reply.refused) && action.do;
    if (!reply) return this.keep();
    this.work = reply.work;
    this.latest = JSON.stringify(reply.work);
    this.hasAnswer = true;
    this.keep();
    resolve?.(reply);
    this.listener.show(reply, action);
  }
}
