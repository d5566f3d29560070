// Unpacks the rows that report/html/payload.py wrote: positions become the texts and objects they stand for.

const data = JSON.parse(byId("data").textContent);
const { texts, functions, kernels, findings, labels } = data;
const CONFIDENCES = ["high", "medium", "low"];
const rules = new Map(Object.entries(data.rules));
const kernelSets = new Map(Object.entries(data.kernelSets));
const placeSets = new Map(Object.entries(data.placeSets));
const kernelsById = new Map(kernels.map((kernel) => [kernel.id, kernel]));

const textAt = (at) => texts[at];
const kernelAt = (at) => kernels[at];
const findingAt = (at) => findings[at];
const functionAt = (at) => functions[at];

/** A place with its lines of source, of which there is an empty one if the excerpts are left out. */
const quoted = ([path, line, endLine, lines], rest) => Object.assign(rest, { path: texts[path], line, endLine, lines: lines.map(textAt) });

for (const [at, fn] of functions.entries()) {
  fn.at = at;
  fn.path = texts[fn.path];
  fn.calls = fn.calls.map(functionAt);
  fn.guessed = fn.guessed.map(functionAt);
}

for (const kernel of kernels) {
  kernel.path = texts[kernel.path];
  kernel.function = functions[kernel.function];
  kernel.findings = [];
  kernel.launches = kernel.launches.map(([place, fn, configuration]) =>
    quoted(place, { function: functions[fn], configuration: configuration.map((each) => quoted(each, {})) }),
  );
  for (const effort of Object.values(kernel.targets)) {
    effort.note = texts[effort.note];
    effort.optional = texts[effort.optional];
    effort.toFix = effort.toFix.map(findingAt);
    effort.gaps = effort.gaps.map(([path, line, reason]) => ({ path: texts[path], line, reason: texts[reason] }));
    effort.breakdown = effort.breakdown.map((row) => {
      const [place, name, basis, reason, path] = row.slice(0, 5).map(textAt);
      const [line, lines, share, fn] = row.slice(5);
      return { place, name, basis, reason, path, line, lines, share, function: functions[fn] };
    });
  }
}

for (const namesakes of Map.groupBy(kernels, (kernel) => kernel.name).values()) {
  for (const kernel of namesakes) kernel.hasNamesake = namesakes.length > 1;
}

for (const finding of findings) {
  for (const key of ["rule", "cause", "title", "message", "fix", "reason"]) finding[key] = texts[finding[key]];
  finding.kernels = finding.kernels.map(kernelAt);
  for (const kernel of finding.kernels) kernel.findings.push(finding);
  finding.locations = finding.locations.map(([place, column, endColumn, role, label, fn]) =>
    quoted(place, { column, endColumn, role, label: texts[label], function: functions[fn] }),
  );
  finding.edits &&= finding.edits.map(([path, line, before, after]) => ({
    path: texts[path],
    line,
    before: before.map(textAt),
    after: after.map(textAt),
  }));
}

for (const target of data.targets) {
  target.unported = new Set(target.unported.map(findingAt));
  target.optional = new Set(target.optional.map(findingAt));
  target.stepsById = new Map(target.plan.map((step) => [step.id, step]));
  for (const [at, step] of target.plan.entries()) {
    step.number = at + 1;
    step.detail = texts[step.detail];
    step.optional = texts[step.optional];
    step.paths = step.paths.map(textAt);
    step.extent = step.extent.map(textAt);
    step.findings = step.findings.map(findingAt);
    for (const key of ["kernels", "frees", "leavesUnknown"]) step[key] = step[key].map(kernelAt);
  }
}

const isOpen = (finding) => finding.status === "open" || finding.status === "baselined";
const isPlanned = (finding, target) => isOpen(finding) || target.unported.has(finding);
const isSilent = (finding) => finding.impact === "wrong-result" && isOpen(finding);

const applies = (finding, target, confidence = data.minConfidence) =>
  finding.targets.includes(target.id) && CONFIDENCES.indexOf(finding.confidence) <= CONFIDENCES.indexOf(confidence);

const hasSeveralLanguages = kernels.some((kernel) => kernel.language !== "cuda");
const languageName = (language) => (Object.hasOwn(data.languages, language) ? data.languages[language] : language);

/** A test for whether a lower-case text holds every word of a query. */
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.includes(word));
}
