// Shows what the App writes as it arrives, without disturbing what the visitor is typing.
const live = document.getElementById("live");
let shown = live?.innerHTML;

async function refresh() {
  const text = await (await fetch(location.href)).text();
  const page = new DOMParser().parseFromString(text, "text/html");
  const fresh = page.getElementById("live").innerHTML;
  if (fresh === shown) return;
  live.innerHTML = shown = fresh;
  const description = document.getElementById("description");
  if (description) description.defaultValue = page.getElementById("description").defaultValue;
}

// It stops at the first failure, which is when the demo has ended.
const poll = () => setTimeout(() => refresh().then(poll, () => {}), 500);
if (live) poll();
