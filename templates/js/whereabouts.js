// Where the reader was in each view: the scroll position, the rows that were open and the link that led away.

const visits = new Map(); // by address
const lastAddresses = new Map(); // by view
let visit = { opened: new Map() };
let isReturning = false; // by a link that leads back to a list

const isOpened = (key, byDefault) => visit.opened.get(key) ?? byDefault;
const noteOpened = (key, open = true) => visit.opened.set(key, open);

function leaveVisit() {
  if (!visit.address) return;
  visits.set(visit.address, Object.assign(visit, { scroll: scrollY, link: document.activeElement?.getAttribute("href") }));
}

/** True if the reader comes back to a place that is remembered. */
function beginVisit() {
  const earlier = (isRevisit() || isReturning) && visits.get(hashOf(route.view, route.params));
  visit = earlier || { opened: new Map() };
  isReturning = false;
  return Boolean(earlier);
}

function noteAddress() {
  visit.address = hashOf(route.view, route.params);
  lastAddresses.set(route.view, route.params);
}

function resumeVisit(view) {
  const link = all("a[href]", view).find((each) => each.getAttribute("href") === visit.link);
  link?.focus({ preventScroll: true });
  scrollTo(0, visit.scroll);
}

/** Leads to a list as the reader left it. */
function backLink(view, text) {
  const href = hashOf(view, lastAddresses.get(view) ?? {}, { target: route.target.id });
  return el("p", { class: "back" }, el("a", { href, click: () => (isReturning = true) }, text));
}

// The browser would scroll before a view is drawn. After a reload it does so in time.
addEventListener("pageshow", () => (history.scrollRestoration = "manual"));
addEventListener("pagehide", () => (history.scrollRestoration = "auto"));
