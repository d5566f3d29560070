// The totals that follow from the reader's rates and ticks.

/** As `Rates.days` in model/effort.py. */
function daysFor(lines) {
  const { slow, fast } = chosenRates();
  return Math.round((lines / Math.sqrt(slow * fast)) * 100) / 100;
}

const daySpan = (...lines) => span(daysFor(lines[0]), daysFor(lines.at(-1)));

/** What is left of an estimate that some steps add up to. */
function estimateLeft(whole, steps, done) {
  const open = steps.filter((step) => !done.has(step));
  if (open.length === steps.length) return whole;
  const lines = sum(open.map((step) => step.effort.lines));
  const scale = whole.lines ? lines / whole.lines : 0;
  return { lines, low_lines: whole.low_lines * scale, high_lines: whole.high_lines * scale };
}

function workLeft(target) {
  const done = new Set(target.plan.filter((step) => isDone(step)));
  const finished = (waits) => waits.filter((steps) => steps.every((at) => done.has(target.plan[at]))).length;
  return {
    done,
    required: estimateLeft(target.required, target.plan.filter((step) => !step.optional), done),
    total: estimateLeft(target.total, target.plan, done),
    ready: target.ready + finished(target.waits),
    unknown: target.unknown + finished(target.unknownWaits),
  };
}

function showRatesEverywhere() {
  for (const node of all("[data-days]")) node.textContent = daySpan(...node.dataset.days.split(" ").map(Number));
  for (const node of all("[data-rate]")) node.textContent = chosenRates()[node.dataset.rate];
  for (const node of all("[data-pace]")) node.textContent = number(Math.sqrt(chosenRates().slow * chosenRates().fast));
  for (const node of all("[data-days-moved]")) node.textContent = movement(...node.dataset.daysMoved.split(" ").map(Number).map(daysFor));
}
