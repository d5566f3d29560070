// One finding: as a row that opens, and as a view of its own.

const LINES_PER_RUN = 5;
const ROLES = { edit: "Edit", use: "Used", evidence: "Evidence" };
const STATUS_NOTES = { guarded: "Guarded", suppressed: "Suppressed" };

/** A fixed finding can have the fingerprint of one that is still open on another GPU. */
const findingAddress = ({ id, status }) => linkTo("finding", { id, status: status === "fixed" && status });

function statusLabel(finding) {
  if (route.target.unported.has(finding)) return "Not ported";
  if (isOpen(finding)) return data.compared && finding.status === "open" && "New";
  return capitalised(finding.status);
}

const findingChips = (finding) =>
  [
    statusLabel(finding),
    route.target.optional.has(finding) && "Optional",
    finding.confidence !== "high" && `${capitalised(finding.confidence)} confidence`,
    finding.edits && "Automatic fix",
  ]
    .filter(Boolean)
    .map(chip);

/**
 * A finding's locations in runs of one role in one function. The first run of each role leads, so that both ends of a
 * mismatch show however many edits there are.
 */
function locationRuns(locations) {
  const runs = [];
  for (const place of locations) {
    const run = runs.at(-1);
    const continues = run?.length < LINES_PER_RUN && ["path", "function", "role"].every((key) => run[0][key] === place[key]);
    if (continues && place.lines[0]) run.push(place);
    else runs.push([place]);
  }
  const leading = new Set([...Map.groupBy(runs, (run) => run[0].role).values()].map(([first]) => first));
  return [...leading, ...runs.filter((run) => !leading.has(run))];
}

function ruleSources(rule) {
  const cite = (text) => (/^https?:\/\/\S+$/.test(text) ? el("a", { href: text, rel: "noreferrer" }, text.split("//")[1]) : text);
  return rule.sources.map((text) => el("p", {}, el("small", {}, cite(text))));
}

function automaticFix({ id, edits }) {
  const command = el("code", {}, "wavescope fix");
  const effect = edits.length ? ". It changes these lines, and adds any header that they need:" : " to mend this.";
  return [el("p", {}, "Run ", command, effect), firstFew(edits, 3, diffBlock, `edits ${id}`)];
}

/** `places` are those of its locations that are to be shown. */
function findingBody(finding, places, withSources = false) {
  const rule = rules.get(finding.rule);
  const fix = texts[finding.fixes[route.target.id]] ?? finding.fix;
  const entry = (term, content, className) => el("div", { class: className }, el("dt", {}, term), el("dd", {}, content));
  const via = finding.via.flatMap((name, at) => [at > 0 && " → ", el("span", { class: "name" }, texts[name])]);
  const products = data.targets.filter((target) => finding.targets.includes(target.id)).map((target) => target.product);
  const drawRun = (run) => sourceBlock(run, ROLES[run[0].role], { linked: finding.status !== "fixed" });
  const elsewhere = finding.locations.length - places.length;
  const reach = countLink(finding.kernels.length, linkTo("kernels", { finding: finding.id }), `Reaches ${counted(finding.kernels.length, "kernel")}`);
  return el(
    "div",
    { class: "finding-body" },
    el("div", {}, firstFew(locationRuns(places), 4, drawRun, `places ${finding.id}`)),
    elsewhere > 0 && el("p", { class: "more" }, el("a", { href: findingAddress(finding) }, `${counted(elsewhere, "more place")}, in other code`)),
    el(
      "dl",
      { class: "explanation" },
      Boolean(finding.reason) && entry(STATUS_NOTES[finding.status] ?? "Note", sentence(finding.reason)),
      Boolean(finding.witness) && entry("In an emulated launch", witnessPicture(finding)),
      rule && entry("Why it breaks", prose(rule.why)),
      Boolean(fix) && entry("Fix", sentence(fix), "fix"),
      Boolean(finding.edits) && entry("Automatic fix", automaticFix(finding), "fix"),
      finding.kernels.length > 0 && entry(reach, firstFew(finding.kernels, 6, kernelLink, `kernels ${finding.id}`), "kernel-links"),
      finding.via.length > 1 && entry("One call path", via),
      entry("Applies to", products.join(", ")),
      withSources && rule?.sources.length > 0 && entry("Sources", ruleSources(rule)),
    ),
    el(
      "p",
      { class: "finding-foot" },
      el("span", { class: "name" }, finding.rule),
      Boolean(finding.id) && !withSources && el("a", { href: findingAddress(finding) }, "Link to this finding"),
    ),
  );
}

function findingRow(finding, opensAtFirst, places = finding.locations) {
  const key = `finding ${finding.id}`;
  const open = isOpened(key, opensAtFirst);
  const reach = [places.length > 1 && counted(places.length, "place"), finding.kernels.length > 0 && counted(finding.kernels.length, "kernel")];
  const summary = el(
    "summary",
    {},
    el("span", { class: "message" }, headline(finding.message)),
    el(
      "span",
      { class: "about" },
      tag(finding.impact),
      placeLink(places[0], false),
      reach.filter(Boolean).map((text) => el("span", {}, text)),
      findingChips(finding),
    ),
  );
  const drawBody = () => row.children.length === 1 && row.append(findingBody(finding, places));
  const toggle = () => {
    if (row.isConnected && row.open !== isOpened(key, opensAtFirst)) noteOpened(key, row.open);
    drawBody();
  };
  const row = el("details", { class: "finding", "data-id": finding.id, open, toggle }, summary);
  if (open) drawBody();
  return row;
}

function showFinding() {
  const finding = findings[route.get("status") === "fixed" ? "findLast" : "find"]((each) => each.id === route.get("id"));
  const head = (...content) => el("header", { class: "view-head" }, backLink("findings", "All findings"), content);
  if (!finding) {
    fill(byId("finding"), head(el("h1", { tabindex: -1 }, "No such finding")), empty("The link may be for another audit."));
    return;
  }
  fill(
    byId("finding"),
    head(
      el("h1", { tabindex: -1 }, prose(finding.title)),
      el("p", { class: "about" }, tag(finding.impact), data.meanings[finding.impact], findingChips(finding)),
    ),
    !finding.targets.includes(route.target.id) && el("p", { class: "notice" }, `This finding does not apply to ${route.target.product}.`),
    el("div", { class: "card single-finding" }, el("p", { class: "message" }, headline(finding.message)), findingBody(finding, finding.locations, true)),
  );
}
