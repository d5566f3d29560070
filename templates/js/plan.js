// The plan: its steps, and the totals that are left once some are ticked off.

const STEPS_PER_PAGE = 20;
const STEP_FILTERS = ["step", "why", "folder", "only"];
const STEP_SUBSETS = new Map([
  ["required", (step) => !step.optional],
  ["setup", (step) => step.kind === "setup"],
  ["optional", (step) => Boolean(step.optional)],
]);
const rateInputs = { slow: byId("rate-slow"), fast: byId("rate-fast") };
let ratesBeforeTyping = null;

const stepLink = (step) => el("a", { href: linkTo("plan", { step: step.id }) }, String(step.number));

function setDone(step, isTicked) {
  changePlan({ ticks: isTicked ? withTicks([tickOf(step)]) : new Map([...plan.ticks].filter(([id]) => id !== step.id)) });
  redraw();
}

function stepCounts(step) {
  const kernelsLink = (list, text) =>
    step[list].length > 0 && countLink(step[list].length, linkTo("kernels", { step: step.id, list }), text(counted(step[list].length, "kernel")));
  const later = step.waitsFor.map((id) => route.target.stepsById.get(id)).filter(Boolean);
  const laterLinks = firstFew(later, 5, (each) => [each === later[0] ? " " : ", ", stepLink(each)], `later ${step.id}`, (button) => el("span", {}, " ", button));
  return [
    step.findings.length > 0 && countLink(step.findings.length, linkTo("findings", { step: step.id }), counted(step.findings.length, "finding")),
    kernelsLink("frees", (count) => `Frees ${count}`),
    kernelsLink("leavesUnknown", (count) => `Leaves ${count} unknown`),
    step.kernels.length > step.frees.length + step.leavesUnknown.length && kernelsLink("kernels", (count) => `Needed by ${count}`),
    later.length > 0 && el("span", {}, `They also wait for ${later.length > 1 ? "steps" : "step"}`, laterLinks),
    step.findings.some(isSilent) && tag("wrong-result"),
  ];
}

function stepRow(step, done) {
  const id = `step-${step.id}`;
  const file = (path) => el("span", { class: "name" }, breakable(path));
  return el(
    "li",
    { class: done.has(step) && "done" },
    el("input", { type: "checkbox", id, checked: done.has(step), change: (event) => setDone(step, event.target.checked) }),
    el("label", { for: id }, el("b", {}, `${step.number}.`), " ", prose(step.title)),
    el("span", { class: "num" }, counted(step.effort.lines, "line")),
    Boolean(step.detail) && el("p", { class: "step-note" }, sentence(step.detail)),
    hasOutgrownTick(step) && el("p", { class: "step-note" }, chip("Not done"), " It holds more work here than where it was ticked."),
    Boolean(step.optional) && el("p", { class: "step-note" }, chip("Optional"), " ", sentence(step.optional)),
    el("p", { class: "about" }, stepCounts(step)),
    step.paths.length > 0 && el("p", { class: "about files" }, firstFew(step.paths, 1, file, `files ${step.id}`)),
  );
}

function stepChoices({ plan: steps }) {
  const choice = (name, value, label) =>
    el("a", { id: `${name}-${value || "any"}`, href: linkWith({ [name]: value, step: "" }), "aria-current": route.get(name) === value && "true" }, label);
  const pills = (label, ...choices) => el("nav", { class: "pills", "aria-label": label }, choices);
  const subsets = [
    steps.some(STEP_SUBSETS.get("optional")) && [choice("only", "required", "Required"), choice("only", "optional", "Optional")],
    steps.some(STEP_SUBSETS.get("setup")) && choice("only", "setup", "Set-up"),
  ].filter(Boolean);
  return [
    subsets.length > 0 && pills("Which steps", choice("only", "", "All"), subsets),
    steps.length > 2 && pills("Order of the steps", choice("order", "", "In order"), choice("order", "size", "Largest first")),
  ];
}

function listedSteps({ plan: steps }) {
  if (route.get("step")) return steps.filter((step) => step === chosenStep());
  const [inSubset, reason, folder] = [STEP_SUBSETS.get(route.get("only")), route.get("why"), route.get("folder")];
  const rows = steps.filter(
    (step) =>
      (!inSubset || inSubset(step)) &&
      (!reason || step.optional === reason) &&
      (!folder || step.paths.some((path) => path.startsWith(`${folder}/`))),
  );
  return route.get("order") === "size" ? rows.sort((a, b) => b.effort.lines - a.effort.lines) : rows;
}

function planTotals(target, left) {
  const { required, total } = left;
  const hasOptional = target.total.lines > target.required.lines;
  const range = (format) => required.high_lines > required.low_lines && `range ${format(required.low_lines, required.high_lines)}`;
  const unknown = left.unknown ? `; ${number(left.unknown)} unknown` : "";
  const done = `${number(left.done.size)} of ${counted(target.plan.length, "step")} done`;
  fill(
    byId("plan-totals"),
    figure(hasOptional ? "Required days left" : "Engineer-days left", number(daysFor(required.lines)), range(daySpan), "days-left"),
    figure(hasOptional ? "Required lines left" : "Lines left", number(required.lines), range(span), "lines-left"),
    figure("Kernels ready", number(left.ready), `of ${number(kernelRows(target).length)}${unknown}`, "kernels-ready"),
  );
  const parity = `Full parity: ${counted(daysFor(total.lines), "day")}, ${counted(total.lines, "line")} left.`;
  fill(byId("plan-standing"), `${done}.`, hasOptional && ` ${parity}`);
}

function showRateInputs() {
  byId("rates-reset").disabled = !plan.rates;
  if (Object.values(rateInputs).includes(document.activeElement)) return;
  for (const [name, input] of Object.entries(rateInputs)) input.value = chosenRates()[name];
  fill(byId("rate-problem"));
}

function showPlan() {
  const { target } = route;
  const left = workLeft(target);
  const hasSteps = target.plan.length > 0;
  byId("no-plan").hidden = hasSteps;
  byId("no-plan").textContent = target.total.lines ? "This audit holds no ordered steps." : "Nothing needs editing by hand, so there is nothing to plan.";
  byId("plan-body").hidden = !hasSteps && !target.total.lines;
  byId("curve-card").hidden = !hasSteps || !kernels.length;
  byId("ticks-clear").disabled = !plan.ticks.size;
  showRateInputs();
  planTotals(target, left);
  fill(byId("step-choices"), stepChoices(target));
  const steps = listedSteps(target);
  const folder = el("code", {}, breakable(`${route.get("folder")}/`));
  const filters = [stepFilter(), filterChip("why", sentence(route.get("why"))), filterChip("folder", "In ", folder)].filter(Boolean);
  fill(byId("step-tally"), filters.length > 0 && tally(counted(steps.length, "step"), filters, STEP_FILTERS));
  const [page, pager] = paged(steps, STEPS_PER_PAGE);
  const list = el("ol", { class: "card flush steps", "aria-label": "Steps" }, page.map((step) => stepRow(step, left.done)));
  fill(byId("steps"), steps.length ? list : hasSteps && noMatch("step", STEP_FILTERS), pager);
  fill(byId("curve"), hasSteps && curve(target, left, Math.max(byId("curve").clientWidth, 280)));
  fill(byId("curve-note"), curveNote(target));
}

/** On the way to a refused 60 lies an acceptable 6, so a refusal brings back the rates from before the typing. */
function readRateInputs() {
  const rates = { slow: rateInputs.slow.valueAsNumber, fast: rateInputs.fast.valueAsNumber };
  changePlan({ rates: areRates(rates) ? rates : ratesBeforeTyping });
  redraw();
  const kept = `The totals use ${chosenRates().slow} and ${chosenRates().fast}.`;
  fill(byId("rate-problem"), !areRates(rates) && `Give two rates above zero, the slow one no higher than the fast one. ${kept}`);
}

for (const input of Object.values(rateInputs)) {
  for (const event of ["focus", "change"]) input.addEventListener(event, () => (ratesBeforeTyping = plan.rates));
  input.addEventListener("input", readRateInputs);
}
byId("rates-reset").addEventListener("click", () => {
  changePlan({ rates: null });
  redraw();
});
byId("ticks-clear").addEventListener("click", () => {
  changePlan({ ticks: new Map() }, `Cleared ${counted(plan.ticks.size, "tick")}.`);
  redraw();
});
