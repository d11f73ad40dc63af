/** A participant's visit: consent, instructions, trials and completion. */

import { config, element, money, pressed, show, tell, text } from "./page.js";
import { Refusal, Server } from "./server.js";
import { Trials } from "./trials.js";
import { Viewer } from "./viewer.js";

const server = new Server(`${config.task} ${config.object ?? ""}`, (offline) => {
  element("offline").hidden = !offline;
});

async function visit() {
  const viewer = Viewer.create(element("canvas"));
  if (!viewer) throw new Refusal("no_webgl");
  const task = await import(`./tasks/${config.task}.js`);
  const session = (await server.resume()) ?? (await consent());
  let { progress } = session;
  if (!progress.completion_code) {
    const loading = server.download(session.mesh);
    element("instructions-text").innerHTML = session.instructions; // made safe by the server
    element("welcome-back").hidden = !(progress.practised || progress.answered);
    show("instructions");
    await pressed(element("start"));
    tell(text("loading"));
    viewer.load(await loading, session.display);
    progress = await new Trials(server, session, viewer, task).run();
  }
  complete(session, progress);
}

async function consent() {
  if (config.closed) throw new Refusal(config.closed);
  show("consent");
  const declined = pressed(element("decline")).then(() => {
    throw new Refusal("declined");
  });
  await Promise.race([pressed(element("agree")), declined]);
  tell(text("loading"));
  await server.join({ task: config.task, object: config.object });
  return server.resume();
}

function complete(session, progress) {
  if (Number(session.settings.max_bonus)) {
    const amount = money(progress.bonus, session.currency);
    element("done-bonus").textContent = text("done_bonus", { amount });
  }
  element("code").textContent = progress.completion_code;
  element("again").hidden = session.cohort === "live";
  element("again").onclick = () => {
    server.forget();
    location.reload();
  };
  show("done");
}

// A page that the Back button brings out of the browser's cache has lost its trial.
addEventListener("pageshow", (event) => event.persisted && location.reload());

visit().catch((error) => {
  const explained = error instanceof Refusal && error.reason in config.text;
  tell(text(explained ? error.reason : "failed"));
  if (!explained) throw error;
});
