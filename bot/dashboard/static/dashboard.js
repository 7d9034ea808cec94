// Keyboard shortcuts and the audit's progress. Every page also works without this.
"use strict";

const POLL_MILLISECONDS = 1000;

document.addEventListener("keydown", (event) => {
  // A key that is held down must not decide pair after pair.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input, textarea, select")) return;
  // With an input method for Chinese, Japanese or Korean switched on, only the code names the key.
  const key = /^[ -~]$/.test(event.key) ? event.key : event.code.replace(/^Key/, "");
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.select();
  else control.click();
});

async function followAudit() {
  const run = document.querySelector("#run[data-poll]");
  if (!run) return;
  await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  // While the server cannot be reached, keep asking.
  const answer = document.hidden ? null : await fetch(run.dataset.poll).catch(() => null);
  if (answer && answer.status < 500) {
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const next = page.querySelector("#run[data-poll]");
    if (!next) return location.reload();
    if (!next.isEqualNode(run)) run.replaceWith(next);
  }
  followAudit();
}

followAudit();
