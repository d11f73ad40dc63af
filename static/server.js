/** Talking to the server without losing an answer. Every request is safe to repeat. */

import { keep, recall } from "./storage.js";

const TIMEOUT_MS = 20_000;
const LONGEST_WAIT_MS = 5000;

/** The server understood a request and turned it down, so repeating it will not help. */
export class Refusal extends Error {
  /** @param {string} reason */
  constructor(reason) {
    super(reason);
    this.reason = reason;
  }
}

function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Server {
  /** Names this page load, so that the server can tell a retry from a reload. */
  #page = randomId();
  /** Stands for the person, on a link without a recruiter's id. */
  #browser = recall("browser") ?? keep("browser", randomId());
  #key;
  #token;

  /**
   * @param {{task: string, query: object, device: object}} entry
   * @param {(offline: boolean) => void} onOffline
   */
  constructor(entry, onOffline) {
    this.entry = { ...entry, browser: this.#browser };
    this.onOffline = onOffline;
    this.#key = JSON.stringify([this.#browser, entry.task, entry.query]);
    this.#token = recall(`${this.#key} token`);
  }

  /** Whether this person has consented before. Throws a Refusal if they cannot take part. */
  async isReturning() {
    return (await this.#post("check", this.entry)).returning;
  }

  async join() {
    this.#token = keep(`${this.#key} token`, this.#token ?? randomId());
    await this.#post("join", this.entry);
  }

  /** The participant's session, or null if they have not consented. */
  async resume() {
    if (!this.#token) return null;
    const unsent = recall(`${this.#key} answer`);
    try {
      if (unsent) await this.#deliver(unsent);
    } catch (error) {
      if (!(error instanceof Refusal) || error.reason === "busy") throw error;
    }
    try {
      return await this.#post("resume", { page: this.#page });
    } catch (error) {
      if (error.reason === "unknown") return null;
      throw error;
    }
  }

  /** From the next page load, this browser stands for someone else. */
  forget() {
    keep("browser", null);
  }

  /**
   * Work that is not sent yet. It outlasts a reload, and only this person ever gets it back.
   * @param {string} name
   * @returns {import("./storage.js").Draft}
   */
  draft(name) {
    const key = `${this.#key} draft of ${name}`;
    return { recall: () => recall(key), keep: (value) => keep(key, value) };
  }

  /** @param {Record<string, string>} [answers] To the closing questions, once they are asked. */
  complete(answers) {
    return this.#post("complete", { answers });
  }

  assign() {
    return this.#post("trials", { page: this.#page });
  }

  /** The answer stays in the browser's storage until the server has it. */
  answer(number, response) {
    const answer = { number, body: { page: this.#page, response } };
    keep(`${this.#key} answer`, answer);
    return this.#deliver(answer);
  }

  interrupt(number, reason) {
    return this.#post(`trials/${number}/interrupt`, { reason });
  }

  renew(number) {
    return this.#post(`trials/${number}/renew`, {});
  }

  /** @returns {Promise<ArrayBuffer>} */
  download(url) {
    return this.#persist(url, () => ({}), (reply) => reply.arrayBuffer());
  }

  async #deliver({ number, body }) {
    const reply = await this.#post(`trials/${number}/answer`, body);
    keep(`${this.#key} answer`, null);
    return reply;
  }

  #post(path, body) {
    const options = () => ({
      method: "POST",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${this.#token}` },
      body: JSON.stringify(body),
      keepalive: true, // so that it still leaves when the page closes
      signal: AbortSignal.timeout?.(TIMEOUT_MS),
    });
    return this.#persist(new URL(`../api/${path}`, import.meta.url), options, (reply) => reply.json());
  }

  /** Try until the server answers. Only its own refusal is final; a proxy's error is not. */
  async #persist(url, options, read) {
    for (let wait = 250; ; wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
      try {
        const reply = await fetch(url, options());
        const content = await (reply.ok ? read(reply) : reply.json());
        if (reply.ok || content.refused) this.onOffline(false);
        if (reply.ok) return content;
        if (content.refused) throw new Refusal(content.refused);
      } catch (error) {
        if (error instanceof Refusal) throw error;
      }
      if (wait > 250) this.onOffline(true);
      await new Promise((resolve) => setTimeout(resolve, wait * (0.5 + Math.random())));
    }
  }
}
