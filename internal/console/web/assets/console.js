// What the pages cannot do without script. It runs before the first paint, so that the theme does not flash.
"use strict";

const MAX_LIVE_LINES = 1000;
// A panel that waits for something is read again this often, for half an hour.
const REFRESH_MS = 3000;
const MAX_REFRESHES = 600;

const root = document.documentElement;

/**
 * Handles an event on all elements that match, including those that come later.
 * @param {string} type
 * @param {string} selector
 * @param {(element: any, event: any) => void} handle
 */
function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) handle(element, event);
  });
}

/**
 * Tells a screen reader.
 * @param {string} text
 */
function announce(text) {
  document.getElementById("announcer")?.replaceChildren(text);
}

// Theme

root.dataset.theme = document.cookie.match(/(?:^|; )lodge-theme=(light|dark)/)?.[1] ?? "";

on("click", "[data-theme-toggle]", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  // Going back to the system's theme means following it again.
  root.dataset.theme = chosen === system ? "" : chosen;
  document.cookie = `lodge-theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
});

// Menus, questions and copying

document.addEventListener("click", (event) => {
  const menu = document.querySelector("details.switcher[open]");
  if (event.target instanceof Node && !menu?.contains(event.target)) menu?.removeAttribute("open");
});

on("keydown", "details.switcher", (/** @type {HTMLDetailsElement} */ menu, /** @type {KeyboardEvent} */ event) => {
  if (event.key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary")?.focus();
});

on("click", "[data-ask]", (/** @type {HTMLButtonElement} */ button, /** @type {Event} */ event) => {
  event.preventDefault();
  const dialog = button.nextElementSibling;
  if (dialog instanceof HTMLDialogElement && button.form?.reportValidity() !== false) dialog.showModal();
});

on("click", "[data-close]", (/** @type {HTMLElement} */ button) => button.closest("dialog")?.close());

on("click", "[data-copy]", async (/** @type {HTMLElement} */ button) => {
  const code = /** @type {Element} */ (button.previousElementSibling);
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
  } catch {
    // Browsers keep the clipboard from pages without HTTPS.
    getSelection()?.selectAllChildren(code);
    announce("Selected. Copy it with your keyboard.");
    return;
  }
  announce("Copied");
  button.toggleAttribute("data-copied", true);
  setTimeout(() => button.removeAttribute("data-copied"), 1500);
});

// Forms

let unsaved = false;

on("submit", "form", (/** @type {HTMLFormElement} */ form, /** @type {SubmitEvent} */ event) => {
  const button = event.submitter;
  if (button?.ariaDisabled) return event.preventDefault();
  if (form.querySelector("[data-editor]")) keepDraft(form);
  if (unsaved) return;
  root.toggleAttribute("data-leaving", true);
  if (!button || !form.dataset.busy) return;
  const label = [...button.childNodes];
  button.ariaDisabled = "true";
  button.replaceChildren(form.dataset.busy);
  announce(form.dataset.busy);
  // A page that the Back button brings out of the browser's cache is no longer busy.
  addEventListener("pageshow", () => {
    button.ariaDisabled = null;
    button.replaceChildren(...label);
  }, { once: true });
});

on("click", "a[href]", (/** @type {HTMLAnchorElement} */ link, /** @type {MouseEvent} */ event) => {
  const elsewhere = link.target || link.hash || event.metaKey || event.ctrlKey || event.shiftKey;
  const download = /\/download$|\.csv$/.test(link.pathname);
  if (!elsewhere && !download && !unsaved) root.toggleAttribute("data-leaving", true);
});

addEventListener("pageshow", () => root.removeAttribute("data-leaving"));

on("change", "[data-max-bytes]", (/** @type {HTMLInputElement} */ input) => {
  const limit = Number(input.dataset.maxBytes);
  const tooLarge = (input.files?.[0]?.size ?? 0) > limit;
  input.setCustomValidity(tooLarge ? `The file may have ${limit / 2 ** 20} MiB.` : "");
  input.reportValidity();
});

// The editor

let lastKey = "";

on("input", "[data-editor]", () => (unsaved = true));

on("keydown", "[data-editor]:not([readonly])", (/** @type {HTMLTextAreaElement} */ editor, /** @type {KeyboardEvent} */ event) => {
  const leaving = lastKey === "Escape" || event.shiftKey;
  lastKey = event.key;
  let text;
  if (event.key === "Tab" && !leaving && editor.selectionStart === editor.selectionEnd) {
    text = editor.value.match(/^(\t| {2,4})/m)?.[0] ?? "  ";
  } else if (event.key === "Enter" && !event.isComposing) {
    const before = editor.value.slice(0, editor.selectionStart);
    text = "\n" + before.slice(before.lastIndexOf("\n") + 1).match(/^[ \t]*/)?.[0];
  }
  // Nothing else inserts text in a way that can be undone.
  if (text && document.execCommand("insertText", false, text)) event.preventDefault();
});

/**
 * Keeps the text for this tab, in case the answer is not the editor: a proxy's timeout, or the page to sign in.
 * @param {HTMLFormElement} form
 */
function keepDraft(form) {
  unsaved = false;
  sessionStorage.setItem(location.pathname, JSON.stringify({ base: form.base.value, text: form.text.value }));
}

/** Puts a kept text back, unless the code that it began with has been replaced. */
function restoreDraft() {
  const editor = document.querySelector("[data-editor]");
  if (!(editor instanceof HTMLTextAreaElement)) return;
  const draft = JSON.parse(sessionStorage.getItem(location.pathname) ?? "null");
  sessionStorage.removeItem(location.pathname);
  if (!draft || draft.base !== editor.form?.base.value || draft.text === editor.value) return;
  editor.value = draft.text;
  document.querySelector("[data-draft]")?.removeAttribute("hidden");
}

addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});

// Panels

/**
 * Reads the page again, and replaces the panels that are loading, or that wait for something.
 * @param {number} round
 */
async function refreshPanels(round) {
  const selector = round === 0 ? "[data-loading]" : "[data-loading], [data-changing]";
  const panels = new Set([...document.querySelectorAll(selector)].map((mark) => mark.closest("[data-panel]")));
  const leaving = root.hasAttribute("data-leaving");
  if (panels.size > 0 && !leaving && (round === 0 || !document.hidden)) {
    const url = new URL(location.href);
    url.searchParams.set("wait", "");
    const fresh = await fetch(url).then((answer) => answer.text()).catch(() => "");
    const page = new DOMParser().parseFromString(fresh, "text/html");
    for (const panel of panels) if (panel) replacePanel(panel, page.getElementById(panel.id));
  }
  const waiting = document.querySelector("[data-loading], [data-changing]");
  if (waiting && round < MAX_REFRESHES) setTimeout(refreshPanels, REFRESH_MS, round + 1);
}

/**
 * @param {Element} panel
 * @param {Element | null} fresh
 */
function replacePanel(panel, fresh) {
  if (!fresh) {
    panel.querySelector(".skeleton, .checking")?.replaceChildren("The console does not answer. Trying again…");
    return;
  }
  const selected = getSelection()?.isCollapsed === false && getSelection()?.containsNode(panel, true);
  const inUse = selected || panel.querySelector("dialog[open]");
  if (inUse || panel.isEqualNode(fresh)) return;
  const controls = "a, button, input, select";
  const focused = [...panel.querySelectorAll(controls)].findIndex((control) => control === document.activeElement);
  panel.replaceWith(fresh);
  restoreDraft();
  /** @type {HTMLElement | undefined} */ (fresh.querySelectorAll(controls)[focused])?.focus({ preventScroll: true });
}

// Live logs

/** @param {HTMLElement} lines */
function followLog(lines) {
  const badge = /** @type {HTMLElement} */ (document.querySelector("[data-stream-state]"));
  const show = (/** @type {string} */ tone, /** @type {string} */ text) => {
    badge.className = `badge ${tone}`;
    badge.textContent = text;
  };
  /** @type {EventSource | undefined} */
  let source;
  const connect = () => {
    source?.close();
    // A tab that nobody looks at holds no connection.
    if (document.hidden) return show("", "Paused");
    const events = (source = new EventSource(lines.dataset.stream ?? ""));
    events.addEventListener("open", () => {
      lines.replaceChildren(); // each connection begins with the last lines again
      show("ready", "Live");
    });
    events.addEventListener("line", (event) => {
      lines.insertAdjacentHTML("beforeend", JSON.parse(event.data)); // the server's template has escaped it
      if (lines.childElementCount > MAX_LIVE_LINES) lines.firstElementChild?.remove();
    });
    events.addEventListener("failed", (event) => {
      events.close();
      show("broken", JSON.parse(event.data));
    });
    events.addEventListener("error", () => {
      if (events.readyState === EventSource.CLOSED) show("broken", "Disconnected. Reload the page to go on.");
      else show("pending", "Reconnecting");
    });
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

document.addEventListener("DOMContentLoaded", () => {
  // This makes a reload ask for the page, and not send the form again.
  if (document.body.hasAttribute("data-posted")) history.replaceState(null, "", location.href);
  for (const current of document.querySelectorAll(":is(.menu, .tabs) [aria-current]")) {
    const menu = /** @type {HTMLElement} */ (current.parentElement);
    menu.scrollLeft = current.getBoundingClientRect().left - menu.clientWidth / 3;
  }
  const lines = document.querySelector("[data-stream]");
  if (lines instanceof HTMLElement) followLog(lines);
  refreshPanels(0);
  restoreDraft();
});
