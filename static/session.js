/** A participant's visit: consent, instructions, trials and completion. */

import { finish } from "./completion.js";
import { config, element, interruptionWarning, pressed, pressedAfresh, show, tell, text, whenOpen } from "./page.js";
import { Refusal, Server } from "./server.js";
import { TRIAL_DRAFT, Trials } from "./trials.js";

const link = new URLSearchParams(location.search);
const known = [...config.id_parameters, "object"].filter((name) => link.has(name));
const entry = {
  task: config.task,
  query: Object.fromEntries(known.map((name) => [name, link.get(name)])),
  device: {
    screen_width: screen.width,
    screen_height: screen.height,
    window_width: innerWidth,
    window_height: innerHeight,
    pixel_ratio: devicePixelRatio,
    // An iPad calls itself a Mac, but its main pointer gives it away.
    mobile: /Mobi|Android/.test(navigator.userAgent) || matchMedia("(pointer: coarse)").matches,
    user_agent: navigator.userAgent.replace(/[^ -~]/g, "").slice(0, 300),
  },
};
const server = new Server(entry, (offline) => (element("offline").hidden = !offline));

async function visit() {
  if (config.stimulus && !(await stimuli(config.stimulus)).isSupported()) throw new Refusal("no_webgl");
  const task = await import(`/tasks/${config.task}/task.js`);
  const resumed = await whenOpen(() => server.resume());
  const session = resumed ?? (await enter());
  Object.assign(config.text, session.text);
  for (const place of document.querySelectorAll(".payment-code")) place.textContent = session.payment_code;
  let { progress } = session;
  if (!progress.outcome) {
    const loading = session.stimulus && openViewer(session);
    element("instructions-text").innerHTML = session.instructions; // made safe by the server
    const begun = progress.practised || progress.answered || server.draft(TRIAL_DRAFT).recall();
    element("welcome-back").hidden = !(begun || interruptionWarning(progress));
    element("welcome-back").textContent = `${text("welcome_back")} ${interruptionWarning(progress)}`;
    element("payment-note").hidden = !session.payment_code;
    if (resumed) offerNewStart();
    show("instructions");
    await pressedAfresh(element("start"));
    tell(text("loading"));
    progress = await new Trials(server, session, await loading, task).run();
  }
  if (!["too fast", "kept leaving"].includes(progress.outcome)) offerNewStart();
  await finish(server, session, progress);
}

const stimuli = (kind) => import(`./stimuli/${kind}.js`);

async function openViewer(session) {
  return (await stimuli(session.stimulus.kind)).openViewer(element("canvas"), session, server);
}

async function enter() {
  if (!(await whenOpen(() => server.isReturning()))) {
    show("consent");
    const declined = pressed(element("decline")).then(() => {
      throw new Refusal("declined");
    });
    await Promise.race([pressed(element("agree")), declined]);
    tell(text("loading"));
  }
  await whenOpen(() => server.join());
  return whenOpen(() => server.resume());
}

/** Without a recruiter's id, only the people at a shared computer know that they are two. */
function offerNewStart() {
  for (const button of document.querySelectorAll(".again")) {
    button.hidden = config.id_parameters.some((name) => link.has(name));
    button.onclick = () => {
      if (!confirm(text("again_confirm"))) return;
      server.forget();
      location.reload();
    };
  }
}

// A page that the Back button brings out of the browser's cache has lost its trial.
addEventListener("pageshow", (event) => event.persisted && location.reload());

visit().catch((error) => {
  const explained = error instanceof Refusal && error.reason in config.text;
  tell(text(explained ? error.reason : "failed"));
  if (!explained) throw error;
});
