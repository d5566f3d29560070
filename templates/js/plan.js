// The plan: its steps, and the totals that are left once some are ticked off.

const STEPS_PER_PAGE = 20;
const rateInputs = { slow: byId("rate-slow"), fast: byId("rate-fast") };

function stepFiles(step) {
  const places = step.findings.length ? step.findings.map((at) => findings[at].locations[0]) : finishedBy(step).map((at) => kernels[at]);
  const [first, ...others] = new Set(places.map((place) => place.path));
  return first && el("span", {}, el("span", { class: "name" }, breakable(first)), others.length > 0 && ` and ${counted(others.length, "more file")}`);
}

function orderChoices(bySize) {
  const choice = (order, label, current) =>
    el("a", { id: `order-${order || "plan"}`, href: linkWith({ order }), "aria-current": current && "true" }, label);
  return [choice("", "In order", !bySize), choice("size", "Largest first", bySize)];
}

function stepRow(step, at, done) {
  const id = `step-${at + 1}`;
  const change = (event) => setDone(route.target, at, event.target.checked);
  const hasSilent = step.findings.some((each) => isSilent(findings[each]));
  return el(
    "li",
    { class: done.has(at) && "done" },
    el("input", { type: "checkbox", id, checked: done.has(at), change }),
    el("label", { for: id }, el("b", {}, `${at + 1}.`), " ", prose(step.title)),
    el("span", { class: "num" }, counted(step.effort.lines, "line")),
    el(
      "p",
      { class: "about" },
      step.frees.length > 0 && el("a", { href: linkTo("kernels", { step: at + 1 }) }, `Frees ${counted(step.frees.length, "kernel")}`),
      step.leavesUnknown.length > 0 &&
        el("a", { href: linkTo("kernels", { step: at + 1, only: "gaps" }) }, `Leaves ${counted(step.leavesUnknown.length, "kernel")} unknown`),
      step.findings.length > 0 && el("a", { href: linkTo("findings", { step: at + 1 }) }, counted(step.findings.length, "finding")),
      hasSilent && tag("wrong-result"),
      stepFiles(step),
    ),
  );
}

function showRateInputs() {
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
  showRateInputs();
  fill(
    byId("plan-totals"),
    figure("Engineer-days left", span(...left.days), `${number(left.done.size)} of ${counted(target.plan.length, "step")} done`, "days-left"),
    figure("Lines left", number(left.lines), left.high > left.low && span(left.low, left.high), "lines-left"),
    figure("Kernels ready", number(left.ready), `of ${number(kernelRows(target).length)}${left.unknown ? `; ${number(left.unknown)} unknown` : ""}`, "kernels-ready"),
  );
  const bySize = route.get("order") === "size";
  const size = (at) => (bySize ? target.plan[at].effort.lines : 0);
  fill(byId("step-order"), target.plan.length > 2 && orderChoices(bySize));
  const [page, pager] = paged([...target.plan.keys()].sort((a, b) => size(b) - size(a)), STEPS_PER_PAGE);
  const rows = page.map((at) => stepRow(target.plan[at], at, left.done));
  fill(byId("steps"), hasSteps && el("ol", { class: "card flush steps", "aria-label": "Steps" }, rows), pager);
  fill(byId("curve"), hasSteps && curve(target, left, Math.max(byId("curve").clientWidth, 280)));
  fill(byId("curve-note"), curveNote(target));
}

function readRateInputs() {
  const rates = { slow: rateInputs.slow.valueAsNumber, fast: rateInputs.fast.valueAsNumber };
  fill(byId("rate-problem"), !areRates(rates) && "Give two rates above zero, the slow one no higher than the fast one.");
  if (areRates(rates)) amend({ ...rates, page: route.get("page") });
}

for (const input of Object.values(rateInputs)) input.addEventListener("input", readRateInputs);
byId("plan-reset").addEventListener("click", () => amend({ slow: "", fast: "", [`done-${route.target.id}`]: "" }));
