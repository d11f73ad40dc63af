/** The run of trials, whatever the task: progress, interruptions, leases and feedback. */

import { config, element, interruptionWarning, money, pause, pressedAfresh, show, tell, text, whenOpen } from "./page.js";
import { Refusal } from "./server.js";

/**
 * @typedef {object} Viewer Shows the study's stimuli. Each module in stimuli/ opens one.
 * @property {HTMLCanvasElement} canvas
 * @property {(view: number[] | null) => void} show Null shows the bare background.
 * @property {() => boolean} isLost Whether the graphics have failed.
 * @property {(stage: HTMLElement, stimulus: object, onMove: () => void, signal: AbortSignal) => Controls} startControls
 *
 * @typedef {{view: number[], devices: Set<string>}} Controls What is set so far, and by what.
 * @typedef {(canvas: HTMLCanvasElement, session: object, server: object) => Promise<Viewer>} OpenViewer
 */

/**
 * @typedef {object} TrialContext What a task's `run` is given.
 * @property {object} stimulus
 * @property {object} settings The task's table of study.toml.
 * @property {object} setup What was drawn once for this participant.
 * @property {Viewer | null} viewer Null in a task that shows none of the study's stimuli.
 * @property {import("./storage.js").Draft} draft For work in this trial that should outlast a reload.
 * @property {AbortSignal} signal Aborted when the trial ends, in any way.
 */

/**
 * @typedef {object} Task A task's static/task.js.
 * @property {(context: TrialContext) => Promise<object>} run Shows a trial; returns the response.
 * @property {(feedback: object) => string} [describe] Feedback in words, for a task that gives it.
 * @property {boolean} [untimed] Whether a trial can go on after its page was hidden.
 * @property {boolean} [turnable] Whether the participant turns the stimulus, within a ring.
 */

export const TRIAL_DRAFT = "a trial";
const WARN_AT_TRIES_LEFT = 3;
const REPORT_WORK_WITHIN_MS = 30_000;

export class Trials {
  /** The trial that the server is holding for us, until it is answered. */
  #held = null;
  /** Whether the participant has done anything in it since the server last heard from us. */
  #workUnreported = false;

  /**
   * @param {import("./server.js").Server} server
   * @param {object} session
   * @param {Viewer | null} viewer
   * @param {Task} task
   */
  constructor(server, session, viewer, task) {
    Object.assign(this, { server, session, viewer, task });
    this.renewEveryMs = Math.min(session.lease_ms / 10, REPORT_WORK_WITHIN_MS);
    element("trial").dataset.task = config.task;
    element("trial").classList.toggle("no-stage", !viewer);
    element("trial").classList.toggle("turnable", Boolean(task.turnable));
    addEventListener("pagehide", () => {
      if (!this.#held) return;
      if (!session.resumable) server.interrupt(this.#held.number, "closed");
      // A resumable trial waits, as its page may be only reloading. If not, the time is paid.
      else if (this.#workUnreported) server.renew(this.#held.number);
    });
  }

  /** @returns {Promise<object>} The participant's progress, once they have finished. */
  async run() {
    let state = await this.#assign();
    while (state.trial) {
      const { trial } = state;
      this.#held = trial;
      this.#showProgress(state);
      const { response, interruption } = await this.#attempt(trial);
      this.#held = null;
      if (interruption) {
        tell(text("interrupted"));
        const progress = await whenOpen(() => this.server.interrupt(trial.number, interruption));
        if (progress.outcome) return progress;
        await pause(text("interrupted"), interruptionWarning(progress));
        if (interruption === "display") await new Promise(() => location.reload());
        state = await this.#assign();
      } else {
        state = await this.#submit(trial, response);
      }
    }
    return state;
  }

  /** Someone who rested before their first answer may have to wait for a place again. */
  #assign() {
    return whenOpen(() => this.server.assign());
  }

  /** Run one trial, for as long as the participant can see it. */
  async #attempt(trial) {
    const { settings, setup } = this.session;
    const over = new AbortController();
    const options = { signal: over.signal };
    const interrupted = new Promise((resolve) => {
      const check = () => {
        if (document.hidden && !this.task.untimed) resolve({ interruption: "hidden" });
        if (this.viewer?.isLost()) resolve({ interruption: "display" });
      };
      document.addEventListener("visibilitychange", check, options);
      this.viewer?.canvas.addEventListener("webglcontextlost", check, options);
      check();
    });
    this.#renewOnActivity(trial, options);
    const draft = draftOf(this.server, trial);
    const context = { stimulus: trial.stimulus, settings, setup, viewer: this.viewer, draft, ...options };
    try {
      const answered = this.task.run(context).then((response) => ({ response }));
      return await Promise.race([interrupted, answered]);
    } finally {
      over.abort();
      this.viewer?.show(null);
      element("next").disabled = true;
    }
  }

  #renewOnActivity(trial, options) {
    let renewedAt = Date.now();
    const renew = () => {
      this.#workUnreported = Date.now() - renewedAt < this.renewEveryMs;
      if (this.#workUnreported) return;
      renewedAt = Date.now();
      this.server.renew(trial.number).catch(() => {}); // The answer will meet the same refusal.
    };
    for (const type of ["pointerdown", "pointermove", "keydown", "input", "wheel"]) {
      addEventListener(type, renew, options);
    }
  }

  /** Send a response and give its feedback. Returns the state with the next trial. */
  async #submit(trial, response) {
    const sentAt = Date.now();
    const { feedback, next } = await whenOpen(() => this.server.answer(trial.number, response));
    this.server.draft(TRIAL_DRAFT).keep(null);
    if (!next) throw new Refusal("elsewhere");
    this.#held = next.trial;
    this.#showBonus(next);
    if (feedback.too_soon) await pause(text("too_soon"));
    else if (this.task.describe && !feedback.unscored) await this.#giveFeedback(feedback);
    const warning = next.trial && endWarning(next);
    if (warning) await pause("", warning);
    if (trial.practice && next.trial && !next.trial.practice) {
      await pause(text("practice_over", { total: this.session.settings.trials_per_participant }));
    }
    // After a rest, the trial that came with the answer may have gone to someone else.
    return Date.now() - sentAt > this.renewEveryMs ? this.#assign() : next;
  }

  async #giveFeedback(feedback) {
    const amount = money(feedback.bonus, this.session.currency, 3);
    const next = element("next");
    element("prompt").textContent = this.task.describe(feedback);
    element("hint").textContent = Number(feedback.bonus) ? text("earned", { amount }) : "";
    element("trial").dataset.phase = feedback.hit ? "hit" : "miss";
    show("trial");
    next.textContent = text("next_trial");
    await pressedAfresh(next, { enter: true });
    next.disabled = true;
  }

  #showProgress(state) {
    const { practice_trials, practice_pass_mark, trials_per_participant } = this.session.settings;
    const count = (words, done, total) => {
      element("count").textContent = words;
      Object.assign(element("progress"), { max: total, value: done });
    };
    const countTrials = (key, done, total) => count(text(key, { number: done + 1, total }), done, total);
    if (!state.trial.practice) {
      countTrials("progress", state.answered, trials_per_participant);
    } else if (state.practised < practice_trials) {
      countTrials("practice_progress", state.practised, practice_trials);
    } else {
      const hits = state.practice_hits;
      const needed = Math.min(practice_pass_mark, practice_trials);
      count(text("practice_extra", { hits, needed }), hits, needed);
    }
    element("next").textContent = text("next");
    this.#showBonus(state);
    show("trial");
  }

  #showBonus({ bonus }) {
    if (!Number(this.session.settings.max_bonus)) return;
    const amount = money(bonus, this.session.currency);
    element("bonus").textContent = text("bonus_so_far", { amount });
  }
}

/** What was kept for another trial is not given back. @returns {import("./storage.js").Draft} */
function draftOf(server, trial) {
  const draft = server.draft(TRIAL_DRAFT);
  const of = JSON.stringify([trial.number, trial.stimulus]);
  return {
    recall: () => (draft.recall()?.of === of ? draft.recall().work : null),
    keep: (work) => draft.keep({ of, work }),
  };
}

/** Empty unless a few more misses would end the session. */
function endWarning(progress) {
  const near = ["practice_tries_left", "misses_left"].find((key) => progress[key] && progress[key] <= WARN_AT_TRIES_LEFT);
  return near ? text(near, { count: progress[near] }) : "";
}
