// One kernel: its effort, call graph, launches and findings.

const CARD_FRAME = 42;
const PLACES = { body: "Own body", helper: "Helper", launcher: "Launcher", shared: "File scope" };

function kernelFigures(kernel, effort) {
  const { build, correct, fast } = effort.budgets;
  const goals = [
    build > 0 && `${number(build)} to build`,
    correct > 0 && `${number(correct)} to be correct`,
    fast > 0 && `${number(fast)} more to be fast`,
  ].filter(Boolean);
  const count = effort.toFix.length;
  return el(
    "dl",
    { class: "card figures" },
    figure("Tier", tag(effort.tier), data.meanings[effort.tier]),
    figure("Lines alone", number(effort.lines), goals.join(", ")),
    figure("Engineer-days", number(daysFor(effort.lines)), effort.high > effort.low && `range ${daySpan(effort.low, effort.high)}`),
    figure("Share of the total", number(effort.share), "lines, with shared helpers split"),
    figure("Silent faults", kernelFaultsLink(kernel, effort.toFix.filter(isSilent).length), ["of ", kernelFindingsLink(kernel, count, counted(count, "finding"))]),
  );
}

/** What the address calls a function, or the code of a file that is outside any. */
const homeKey = ({ function: fn, path, name }) => (fn ? String(fn.at) : `file:${path || name}`);

function breakdownTable({ breakdown }) {
  const heads = ["Where and why", "Basis", "Lines", "Share"].map((text, at) => el("th", { scope: "col", class: at > 1 && "num" }, text));
  const row = (item) => {
    const place = item.path && item.line ? item : item.function;
    return el(
      "tr",
      {},
      el(
        "td",
        {},
        el("a", { class: "name", href: linkWith({ in: homeKey(item) }) }, breakable(item.name)),
        " ",
        el("small", { class: "nowrap" }, PLACES[item.place]),
        place && el("p", { class: "place" }, placeLink(place)),
        Boolean(item.reason) && el("p", { class: "muted" }, sentence(item.reason)),
      ),
      el("td", {}, capitalised(item.basis)),
      [item.lines, item.share].map((value) => el("td", { class: "num" }, number(value))),
    );
  };
  const hold = (button) => el("tr", {}, el("td", { colspan: 4 }, button));
  return table("Effort breakdown", "breakdown", heads, firstFew(breakdown.toSorted((a, b) => b.lines - a.lines), 6, row, "breakdown", hold));
}

function launchBlock(launch) {
  const apart = launch.configuration.filter(({ line }) => line < launch.line || line >= launch.line + launch.lines.length);
  const byLine = new Map([...apart, launch].map((place) => [place.line, place]));
  return sourceBlock([...byLine.values()].sort((a, b) => a.line - b.line), "Launch", { first: launch });
}

function gapList({ gaps }) {
  const row = (gap) => el("li", {}, placeLink(gap), el("span", {}, sentence(gap.reason)));
  const rows = firstFew(gaps, 6, row, "gaps", (button) => el("li", {}, button));
  return [el("h2", {}, "What was not checked"), el("div", { class: "card" }, el("ul", { class: "notes gaps" }, rows))];
}

/** Gives the places of a finding that concern a kernel, as report/brief/contents.py does. */
function placesNear(kernel) {
  const items = Object.values(kernel.targets).flatMap((effort) => effort.breakdown);
  const launchers = kernel.launches.map((launch) => launch.function).filter(Boolean);
  const nearby = new Set([
    ...(kernel.function ? callersFrom(kernel.function).keys() : []),
    ...items.map((item) => item.function),
    ...launchers,
    ...launchers.flatMap((launcher) => launcher.calls.filter((fn) => fn.kind === "macro")),
  ]);
  const files = new Set(items.filter((item) => !item.function).map((item) => item.path || item.name));
  return ({ locations, category }) => {
    const near = locations.filter((place) => (place.function ? nearby.has(place.function) : category !== "library" || files.has(place.path)));
    return near.length ? near : locations.slice(0, 1);
  };
}

/** The findings that have a line in the chosen function or file, with those lines alone. */
function findingsAtHome(effort) {
  const key = route.get("in");
  const item = effort.breakdown.find((each) => homeKey(each) === key);
  const fn = /^\d+$/.test(key) && functions[key];
  if (!fn && !item) return null;
  const placesOf = ({ locations }) => locations.filter((place) => homeKey(place) === key);
  const rows = effort.toFix.filter((finding) => placesOf(finding).some((place) => place.role !== "evidence"));
  const label = ["In ", el("code", {}, breakable((fn || item).name)), Boolean(fn) && [" ", placeName(fn)]];
  const place = item?.path && item.line ? item : fn;
  const why = item && [`${counted(item.lines, "line")} change here`, Boolean(place) && [", from ", placeLink(place)], ". ", sentence(item.reason)];
  return { rows, placesOf, label, otherwise: why || `No findings there for ${route.target.product}.` };
}

function kernelFindings(kernel, effort) {
  const near = placesNear(kernel);
  const home = findingsAtHome(effort);
  const rows = byCause(home?.rows ?? effort.toFix).flatMap((cause) => cause.members);
  const aside = kernel.findings.filter((each) => each.status in STATUS_NOTES && !effort.toFix.includes(each) && applies(each, route.target));
  const [page, pager] = paged(rows, FINDINGS_PER_PAGE);
  return [
    el("h2", { "data-list": true }, "Findings"),
    home && el("p", { class: "tally" }, filterChip("in", home.label)),
    el("div", { id: "kernel-findings" }, rows.length ? findingGroups(page, "h3", home?.placesOf ?? near) : empty(home?.otherwise ?? `No findings for ${route.target.product}.`)),
    pager,
    !home &&
      aside.length > 0 &&
      el(
        "details",
        { class: "aside", open: isOpened("aside", false), toggle: ({ target }) => target.isConnected && noteOpened("aside", target.open) },
        el("summary", {}, `${counted(aside.length, "finding")} set aside: guarded or suppressed, and no work for this kernel`),
        el("div", { class: "card flush" }, firstFew(aside, 10, (finding) => findingRow(finding, false, near(finding)), "aside rows")),
      ),
  ];
}

function kernelNotes(kernel, effort) {
  const steps = route.target.plan.filter((step) => step.kernels.includes(kernel));
  const links = steps.map((step, at) => [at > 0 && ", ", stepLink(step)]);
  return [
    Boolean(effort.note) && el("p", { class: "notice" }, prose(effort.note)),
    Boolean(effort.optional) && el("p", { class: "notice" }, el("b", {}, "Optional. "), sentence(effort.optional)),
    steps.length > 0 && el("p", { class: "more", id: "kernel-steps" }, `It waits for ${steps.length > 1 ? "steps" : "step"} `, links, " of the plan."),
  ];
}

function showKernel() {
  const kernel = kernelsById.get(route.get("id"));
  const effort = kernel?.targets[route.target.id];
  const head = (...content) => el("header", { class: "view-head" }, backLink("kernels", "All kernels"), content);
  if (!effort) {
    fill(byId("kernel"), head(el("h1", { tabindex: -1 }, "No such kernel")), empty("The link may be for another audit."));
    return;
  }
  const launches = firstFew(kernel.launches, 2, launchBlock, "launches");
  const language = hasSeveralLanguages && [" ", chip(languageName(kernel.language))];
  fill(
    byId("kernel"),
    head(el("h1", { class: "name", tabindex: -1 }, breakable(kernel.name)), el("p", {}, placeLink(kernel), ` on ${route.target.product}`, language)),
    kernelFigures(kernel, effort),
    kernelNotes(kernel, effort),
    effort.gaps.length > 0 && gapList(effort),
    el("h2", {}, "Call graph"),
    callGraph(kernel, faultsByFunction(effort.toFix), byId("kernel").clientWidth - CARD_FRAME),
    el(
      "div",
      { class: "columns" },
      el("div", {}, el("h2", {}, "Effort breakdown"), effort.breakdown.length ? breakdownTable(effort) : empty("No work is itemised.")),
      el("div", { id: "launches" }, el("h2", {}, "Launches"), launches.length ? launches : empty("No launch was found in the audited source.")),
    ),
    kernelFindings(kernel, effort),
  );
}
