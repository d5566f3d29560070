// The reader's own rates and ticked steps, and the totals that follow from them.

const areRates = ({ slow, fast }) => slow > 0 && slow <= fast && Number.isFinite(fast);

function chosenRates() {
  const rates = { slow: Number(route.get("slow") || data.rates.slow), fast: Number(route.get("fast") || data.rates.fast) };
  return areRates(rates) ? rates : data.rates;
}

const daysFor = (low, high) => [low / chosenRates().fast, high / chosenRates().slow];

function totalDays(target) {
  const { slow, fast } = chosenRates();
  const isAudited = slow === data.rates.slow && fast === data.rates.fast;
  return isAudited ? target.days : daysFor(target.total.low_lines, target.total.high_lines);
}

/** Positions of the ticked steps. The address counts them from 1, as the page does. */
function doneSteps(target) {
  const ticked = new Set(route.get(`done-${target.id}`).split(".").map(Number));
  return new Set([...target.plan.keys()].filter((at) => ticked.has(at + 1)));
}

function setDone(target, at, isDone) {
  const done = doneSteps(target);
  if (isDone) done.add(at);
  else done.delete(at);
  const steps = [...done].sort((a, b) => a - b).map((each) => each + 1);
  amend({ [`done-${target.id}`]: steps.join("."), page: route.get("page") });
}

function workLeft(target) {
  const done = doneSteps(target);
  const left = (key) => (done.size ? sum(target.plan.filter((_, at) => !done.has(at)).map((step) => step.effort[key])) : target.total[key]);
  const finished = (waits) => waits.filter((steps) => steps.every((at) => done.has(at))).length;
  const [low, high] = [left("low_lines"), left("high_lines")];
  return {
    done,
    lines: left("lines"),
    low,
    high,
    days: done.size ? daysFor(low, high) : totalDays(target),
    ready: target.ready + finished(target.waits),
    unknown: target.unknown + finished(target.unknownWaits),
  };
}

function showRatesEverywhere() {
  for (const target of data.targets) {
    for (const node of all("[data-days]").filter((each) => each.dataset.days === target.id)) {
      node.textContent = span(...totalDays(target));
    }
  }
  for (const node of all("[data-rate]")) node.textContent = number(chosenRates()[node.dataset.rate]);
}
