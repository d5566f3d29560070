// The list of findings: filtered, grouped by cause and paged.

const FINDINGS_PER_PAGE = 25;
const FINDING_FILTERS = ["q", "impact", "category", "only", "cause", "step", "kernel", "rule"];
const FINDING_SUBSETS = new Map([
  ["required", (finding, target) => !target.optional.has(finding)],
  ["optional", (finding, target) => target.optional.has(finding)],
  ["fixable", (finding) => Boolean(finding.edits)],
  ["manual", (finding) => !finding.edits],
  ["host", (finding) => !finding.kernels.length && !["library", "build"].includes(finding.category)],
]);
const hasStatus = (status) => (finding) => finding.status === status;

/** The choices of status for the present target. The first is the default. */
const statuses = () =>
  [
    { key: "open", label: "Open", holds: isOpen, meaning: "In code that the AMD build compiles." },
    route.target.unported.size > 0 && {
      key: "planned",
      label: "Open or not ported",
      holds: (finding) => isPlanned(finding, route.target),
      meaning: "Also those in code that the AMD build leaves out with nothing in its place. The estimate counts both.",
    },
    data.compared && { key: "new", label: "New", holds: hasStatus("open"), meaning: "Not in the baseline." },
    { key: "guarded", label: "Guarded", holds: hasStatus("guarded"), meaning: "In code that the AMD build never sees." },
    { key: "suppressed", label: "Suppressed", holds: hasStatus("suppressed"), meaning: "Accepted by the team." },
    data.compared && { key: "fixed", label: "Fixed", holds: hasStatus("fixed"), meaning: "In the baseline, and now gone." },
  ].filter(Boolean);

function chosenStatus(choices) {
  const key = route.get("status") || (isOfOnePiece() && "planned");
  return choices.find((each) => each.key === key) ?? choices[0];
}

/** Tests the texts where they are: with many findings, joining them into an index takes longer than a search may. */
function findingMatcher(query) {
  const tests = query.split(/\s+/).filter(Boolean).map((word) => {
    const pattern = new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
    const has = (text) => pattern.test(text);
    const namesLine = /:\d*$|^\d+$/.test(word);
    const isAt = (place) => has(namesLine ? `${place.path}:${place.line}` : place.path) || has(place.function?.name ?? "") || place.lines.some(has);
    return (finding) => has(finding.message) || has(finding.rule) || has(finding.title) || finding.locations.some(isAt);
  });
  return (finding) => tests.every((test) => test(finding));
}

/** The findings of a step or a kernel are all of its work, whatever their status and confidence. */
const isOfOnePiece = () => ["step", "kernel"].some(route.get);
const chosenKernel = () => kernelsById.get(route.get("kernel"));
const chosenConfidence = () => CONFIDENCES.find((each) => each === route.get("confidence")) ?? (isOfOnePiece() ? "low" : data.minConfidence);

function findingsInQuestion() {
  if (route.get("step")) return chosenStep()?.findings ?? [];
  return route.get("kernel") ? (chosenKernel()?.targets[route.target.id]?.toFix ?? []) : findings;
}

/** Applies every filter but status and cause, whose choices show how many they would leave. */
function filteredFindings(target, candidates = findingsInQuestion()) {
  const [impact, category, query, rule] = ["impact", "category", "q", "rule"].map(route.get);
  const [confidence, matches, inSubset] = [chosenConfidence(), findingMatcher(query), FINDING_SUBSETS.get(route.get("only"))];
  const impacts = impact.split(",");
  return candidates.filter(
    (finding) =>
      applies(finding, target, target.unported.has(finding) && !route.get("confidence") ? "low" : confidence) &&
      (!impact || impacts.includes(finding.impact)) &&
      (!category || finding.category === category) &&
      (!inSubset || inSubset(finding, target)) &&
      (!rule || finding.rule === rule) &&
      matches(finding),
  );
}

/** Groups of one cause and impact: the worst impact first, then the cause with the most findings that are sure. */
function byCause(rows) {
  return data.impacts.flatMap((impact) => {
    const groups = Map.groupBy(rows.filter((finding) => finding.impact === impact), (finding) => finding.cause);
    const sure = (group) => sum(group.map((finding) => finding.confidence === "high"));
    return [...groups]
      .map(([cause, members]) => ({ cause, impact, members, sure: sure(members) }))
      .sort((a, b) => b.sure - a.sure || b.members.length - a.members.length);
  });
}

function causeLinks(causes) {
  const chosen = route.get("cause");
  const link = ({ cause, impact, members }) =>
    choiceLink(`cause-${impact}-${cause}`, { cause }, cause === chosen, prose(members[0].title), members.length);
  return [
    choiceLink("cause-all", { cause: "" }, !chosen, "All causes", sum(causes.map((cause) => cause.members.length))),
    [...Map.groupBy(causes, (cause) => cause.impact)].map(([impact, group]) => [el("p", {}, tag(impact)), group.map(link)]),
  ];
}

function findingGroups(rows, heading = "h2", placesOf = (finding) => finding.locations) {
  const row = (finding) => findingRow(finding, finding === rows[0] || rows.length <= 3, placesOf(finding));
  return [...Map.groupBy(rows, (finding) => `${finding.impact} ${finding.cause}`).values()].map((group) => [
    el(heading, { class: "cause" }, prose(group[0].title)),
    el("div", { class: "card flush" }, group.map(row)),
  ]);
}

function findingFilters() {
  const cause = route.get("cause") && findings.find((finding) => finding.cause === route.get("cause"));
  return [
    stepFilter(),
    filterChip("kernel", "Kernel ", el("code", {}, breakable(chosenKernel()?.name ?? route.get("kernel")))),
    filterChip("rule", el("code", {}, breakable(route.get("rule")))),
    filterChip("cause", cause ? prose(cause.title) : "A cause that this audit does not have"),
  ];
}

/** Links to the GPUs on which the same filters leave something. */
function matchesElsewhere(status) {
  if (isOfOnePiece() || status.key === "planned") return [];
  const isChosen = (finding) => status.holds(finding) && [finding.cause, ""].includes(route.get("cause"));
  const others = findings.filter((finding) => !finding.targets.includes(route.target.id) && isChosen(finding));
  return data.targets.map((target) => {
    const count = filteredFindings(target, others).length;
    return count > 0 && [" · ", countLink(count, linkWith({ target: target.id }), `${number(count)} on ${target.product}`)];
  });
}

function showFindings() {
  const candidates = filteredFindings(route.target);
  const choices = statuses();
  const status = chosenStatus(choices);
  const causes = byCause(candidates.filter(status.holds));
  const rows = causes.filter(({ cause }) => [cause, ""].includes(route.get("cause"))).flatMap((group) => group.members);
  const [page, pager] = paged(rows, FINDINGS_PER_PAGE);
  const statusLink = (each) =>
    choiceLink(`status-${each.key}`, { status: each.key, cause: "" }, each === status, each.label, candidates.filter(each.holds).length);

  document.querySelector('[data-param="confidence"]').value = chosenConfidence();
  fill(byId("statuses"), choices.map(statusLink));
  fill(byId("status-meaning"), status.meaning);
  fill(byId("cause-list"), causes.length > 0 && causeLinks(causes));
  fill(byId("finding-tally"), tally(counted(rows.length, "finding"), findingFilters(), FINDING_FILTERS));
  const nothing = () => (findings.length ? noMatch("finding", FINDING_FILTERS, matchesElsewhere(status)) : empty("The audit found nothing to fix."));
  fill(byId("finding-rows"), rows.length ? findingGroups(page) : nothing(), pager);
}
