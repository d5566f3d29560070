// What is shown lives in the address, as #view?name=value, so every view can be shared and Back works.

const route = {
  view: "summary",
  params: new URLSearchParams(),
  target: data.targets[0],
  get: (name) => route.params.get(name) ?? "",
};

function parseHash(hash) {
  const [view, ...query] = hash.replace(/^#/, "").split("?");
  return [view, new URLSearchParams(query.join("?"))];
}

function setRoute(hash) {
  const [view, params] = parseHash(hash);
  for (const name of PLAN_PARAMS) params.delete(name);
  route.view = byId(view)?.classList.contains("view") ? view : "summary";
  route.params = params;
  route.target = data.targets.find((target) => target.id === params.get("target")) ?? data.targets[0];
  params.set("target", route.target.id);
}

function hashOf(view, entries, changes = {}) {
  const params = new URLSearchParams(entries);
  for (const [name, value] of Object.entries(changes)) {
    if (value) params.set(name, value);
    else params.delete(name);
  }
  return `#${view}?${params}`;
}

const linkTo = (view, params = {}) => hashOf(view, { target: route.target.id }, params);

/** The present view with some values changed. Unless a page is named, the list starts again at its first. */
const linkWith = (changes) => hashOf(route.view, route.params, { page: "", ...changes });

/** Whether the reader has come back to this entry of the history, whose copy of the plan may be out of date. */
const isRevisit = () => Boolean(history.state?.seen);

function writeAddress() {
  try {
    history.replaceState({ seen: true }, "", hashOf(route.view, route.params, planParams()));
  } catch {
    // Browsers refuse a burst of changes. The next one catches up.
  }
}

const redraw = () => dispatchEvent(new Event("redraw"));

/** Changes the present view without a new entry in the history, as typing should. */
function amend(changes) {
  setRoute(linkWith(changes));
  redraw();
}

const fixedLinks = all('a[href^="#"]').map((link) => [link, ...parseHash(link.getAttribute("href"))]);
let carriedTarget = null;

function carryTargetInFixedLinks() {
  if (carriedTarget === route.target) return;
  carriedTarget = route.target;
  for (const [link, view, params] of fixedLinks) link.href = linkTo(view, Object.fromEntries(params));
}
