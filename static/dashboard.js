/** Keeps the dashboard's figures fresh, by fetching the page again. */

const EVERY_MS = 5000;

async function refresh() {
  const reply = await fetch(location.href);
  if (reply.redirected) return location.reload(); // The login has ended.
  if (!reply.ok) throw new Error(reply.statusText);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const live = document.getElementById("live");
  const busy = live.matches(":active, :has(:focus-visible)") || !getSelection().isCollapsed;
  if (busy) return;
  const scrolled = live.querySelector(".scroll")?.scrollLeft;
  live.replaceChildren(...page.getElementById("live").childNodes);
  live.querySelector(".scroll")?.scrollTo({ left: scrolled });
}

while (document.getElementById("live")) {
  await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
  if (document.hidden) continue;
  document.getElementById("offline").hidden = await refresh().then(
    () => true,
    () => false,
  );
}
