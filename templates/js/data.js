// Unpacks the rows that report/html/payload.py wrote: positions become the texts and objects they stand for.

const data = JSON.parse(byId("data").textContent);
const { texts, functions, kernels, findings, labels } = data;
const CONFIDENCES = ["high", "medium", "low"];
const rules = new Map(Object.entries(data.rules));

for (const fn of functions) {
  fn.path = texts[fn.path];
  fn.calls = fn.calls.map((at) => functions[at]);
  fn.guessed = fn.guessed.map((at) => functions[at]);
}

for (const kernel of kernels) {
  kernel.path = texts[kernel.path];
  kernel.function = functions[kernel.function];
  kernel.findings = [];
  kernel.launches = kernel.launches.map(([path, line, fn, excerpt]) => ({
    path: texts[path],
    line,
    function: functions[fn],
    excerpt: texts[excerpt],
  }));
}

for (const finding of findings) {
  for (const key of ["rule", "cause", "title", "message", "fix", "reason", "witness"]) finding[key] = texts[finding[key]];
  finding.kernels = finding.kernels.map((at) => kernels[at]);
  for (const kernel of finding.kernels) kernel.findings.push(finding);
  finding.locations = finding.locations.map(([path, line, endLine, column, endColumn, role, label, excerpt, fn, ...more]) => ({
    path: texts[path],
    line,
    endLine,
    column,
    endColumn,
    role,
    label: texts[label],
    excerpt: texts[excerpt],
    continuation: more.map((at) => texts[at]),
    function: functions[fn],
  }));
}

for (const target of data.targets) target.unported = new Set(target.unported.map((at) => findings[at]));

/** Positions of the kernels that have no edit left after a step. */
const finishedBy = (step) => [...step.frees, ...step.leavesUnknown];

const isOpen = (finding) => finding.status === "open" || finding.status === "baselined";
const isPlanned = (finding, target) => isOpen(finding) || target.unported.has(finding);
const isSilent = (finding) => finding.impact === "wrong-result" && isOpen(finding);

const applies = (finding, target, confidence = data.minConfidence) =>
  finding.targets.includes(target.id) && CONFIDENCES.indexOf(finding.confidence) <= CONFIDENCES.indexOf(confidence);

const findingsToFix = (kernel, target) => kernel.findings.filter((each) => isPlanned(each, target) && applies(each, target));

/** A test for whether a lower-case text holds every word of a query. */
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.includes(word));
}
