// The reader's plan: the ticks, and the rates if they are not the audit's.
//
// It is kept in the browser under the project's name, so it outlives the page and a new audit. The address and a saved
// copy of the report carry it to others. A plan that arrives adds its ticks to the reader's, and takes none away.
//
// A tick is a step's id with its extent at the time. On another GPU or in a later audit the step is done only if it has
// not grown beyond that.

const PLAN_PARAMS = ["done", "slow", "fast"];
const allSteps = data.targets.flatMap((target) => target.plan);
const stepsByKey = new Map(allSteps.map((step) => [step.key, step]));

const areRates = (rates) => rates?.slow > 0 && rates.slow <= rates.fast && Number.isFinite(rates.slow + rates.fast);
const tickOf = (step) => [step.id, new Set(step.extent)];

/** Null unless the text is a plan. */
function parsePlan(text) {
  try {
    const { ticks, rates, savedAt } = JSON.parse(text);
    return { ticks: new Map(ticks.map(([id, extent]) => [id, new Set(extent)])), rates: areRates(rates) ? rates : null, savedAt };
  } catch {
    return null;
  }
}

const planText = (value) => JSON.stringify(value, (_, each) => (each instanceof Map || each instanceof Set ? [...each] : each));

const planInFile = parsePlan(byId("saved-plan").textContent);

// A saved copy has a slot of its own, so it opens as it was sent and leaves the reader's own plan alone.
const PLAN_KEY = `wavescope-plan ${data.project} ${planInFile?.savedAt ?? ""}`;
const storedPlan = () => parsePlan(withStorage((storage) => storage.getItem(PLAN_KEY)));

let plan = storedPlan() ?? planInFile ?? { ticks: new Map(), rates: null };
let planNotice = null; // its text, and the plan that Undo brings back

const chosenRates = () => plan.rates ?? data.rates;
const isDone = (step, { ticks } = plan) => ticks.has(step.id) && step.extent.every((part) => ticks.get(step.id).has(part));
const hasOutgrownTick = (step) => plan.ticks.has(step.id) && !isDone(step);

/** How many of this audit's steps a plan has ticked, each counted once for all GPUs. */
const stepsTicked = (each) => new Set(allSteps.filter((step) => isDone(step, each)).map((step) => step.id)).size;

/** A change with a notice can be undone. */
function changePlan(changes, notice = "") {
  planNotice = notice ? { text: notice, before: plan } : null;
  plan = { ...plan, ...changes };
  withStorage((storage) => storage.setItem(PLAN_KEY, planText(plan)));
}

function withTicks(added) {
  const ticks = new Map(plan.ticks);
  for (const [id, extent] of added) ticks.set(id, new Set([...(ticks.get(id) ?? []), ...extent]));
  return ticks;
}

const planParams = () => ({ done: [...stepsByKey.values()].filter((step) => isDone(step)).map((step) => step.key).join("."), ...plan.rates });

function takePlanFromAddress(params) {
  const given = { slow: Number(params.get("slow") ?? data.rates.slow), fast: Number(params.get("fast") ?? data.rates.fast) };
  const rates = (params.has("slow") || params.has("fast")) && areRates(given) ? given : plan.rates;
  const steps = (params.get("done") ?? "").split(".").map((key) => stepsByKey.get(key)).filter((step) => step && !isDone(step));
  if (!steps.length && planText(rates) === planText(plan.rates)) return;
  const notice = plan.ticks.size > 0 || plan.rates ? "This link added its ticks and rates to your plan." : "";
  changePlan({ ticks: withTicks(steps.map(tickOf)), rates }, notice);
}
