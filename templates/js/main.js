// Draws the view that the address names, and wires up the controls.

const SCRIPTED_VIEWS = {
  plan: showPlan,
  kernels: showKernels,
  kernel: showKernel,
  findings: showFindings,
  finding: showFinding,
  places: showPlaces,
};
let shown = null;

function showView(view) {
  for (const each of all(".view")) each.hidden = each !== view;
  for (const control of all("[data-param]", view)) {
    if (control.value !== route.get(control.dataset.param)) control.value = route.get(control.dataset.param);
  }
  SCRIPTED_VIEWS[view.id]?.();
  for (const tab of all("[data-tab]")) tab.ariaCurrent = [view.id, view.dataset.under].includes(tab.dataset.tab) ? "page" : null;
}

function render() {
  const focusedId = document.activeElement?.id;
  showTarget(route.target.id);
  for (const node of all("[data-product]")) node.textContent = route.target.product;
  showRatesEverywhere();
  showPlanNotice();
  showView(byId(route.view));
  carryTargetInFixedLinks();
  noteAddress();
  writeAddress();
  // The control in use keeps the focus although it is drawn anew.
  if (focusedId) byId(focusedId)?.focus({ preventScroll: true });
}

/** A link can name a section of a view, which then opens. */
function revealSection(view) {
  const section = all("[data-section]", view).find((each) => each.dataset.section === route.get("at"));
  if (section instanceof HTMLDetailsElement) section.open = true;
  section?.scrollIntoView();
}

/** A new view starts at its heading, a new part of a list at its top, and a view seen before where it was left. */
function navigate() {
  leaveVisit();
  if (!isRevisit() || (!shown && !storedPlan())) takePlanFromAddress(parseHash(location.hash)[1]);
  setRoute(location.hash);
  const isResumed = beginVisit();
  render();
  const view = byId(route.view);
  const now = { place: `${view.id} ${route.get("id")}`, part: ["page", "in", "step", "only", "folder", "why"].map(route.get).join("") };
  if (shown && shown.place !== now.place) {
    all("h1", view).find((heading) => heading.checkVisibility())?.focus({ preventScroll: true });
    scrollTo(0, 0);
  } else if (shown && now.part && now.part !== shown.part) {
    view.querySelector("[data-list]")?.scrollIntoView();
  }
  if (isResumed) resumeVisit(view);
  else revealSection(view);
  shown = now;
}

/** Findings are left as they are, since the reader has opened those that should print. */
function redrawForPaper(printing) {
  if (!["plan", "kernels", "places"].includes(route.view)) return;
  isPrinting = printing;
  render();
}

async function copyLink({ target: button }) {
  try {
    await navigator.clipboard.writeText(location.href);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Copy the address bar";
  }
  setTimeout(() => (button.textContent = "Copy link"), 2000);
}

function focusSearch(event) {
  const search = byId(route.view).querySelector('input[type="search"]');
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
}

/** Another tab may hold the same project. */
function followStoredPlan({ key }) {
  if (key !== PLAN_KEY) return;
  plan = storedPlan() ?? plan;
  render();
}

onTargetChosen((target) => amend({ target }));
for (const control of all("[data-param]")) {
  control.addEventListener("input", () => amend({ [control.dataset.param]: control.value }));
}
byId("copy-link").addEventListener("click", copyLink);
addEventListener("keydown", focusSearch);
addEventListener("beforeprint", () => redrawForPaper(true));
addEventListener("afterprint", () => redrawForPaper(false));
addEventListener("storage", followStoredPlan);
addEventListener("redraw", render);
addEventListener("hashchange", navigate);
navigate();
