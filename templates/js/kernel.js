// One kernel: its effort, call graph, launches and findings.

const CARD_FRAME = 42;
const PLACES = { body: "Own body", helper: "Helper", launcher: "Launcher", shared: "File scope" };

function kernelFigures(effort, toFix) {
  const { build, correct, fast } = effort.budgets;
  const [low, high] = effort.high ? [effort.low, effort.high] : [effort.lines, effort.lines];
  const goals = [
    build > 0 && `${number(build)} to build`,
    correct > 0 && `${number(correct)} to be correct`,
    fast > 0 && `${number(fast)} more to be fast`,
  ].filter(Boolean);
  return el(
    "dl",
    { class: "card figures" },
    figure("Tier", tag(effort.tier), data.meanings[effort.tier]),
    figure("Lines alone", number(effort.lines), goals.join(", ")),
    figure("Engineer-days", span(...daysFor(low, high)), high > 0 && `for ${span(low, high)} lines`),
    figure("Share of the total", number(effort.share), "lines, with shared helpers split"),
    figure("Silent faults", number(toFix.filter(isSilent).length), `of ${counted(toFix.length, "finding")}`),
  );
}

function breakdownTable({ breakdown }) {
  const heads = ["Where", "Basis", "Lines", "Share"].map((text, at) => el("th", { scope: "col", class: at > 1 && "num" }, text));
  const row = ([place, name, lines, share, basis]) =>
    el(
      "tr",
      {},
      el("td", {}, el("span", { class: "name" }, breakable(texts[name])), " ", el("small", { class: "nowrap" }, PLACES[place])),
      el("td", {}, capitalised(basis)),
      [lines, share].map((value) => el("td", { class: "num" }, number(value))),
    );
  const rows = firstFew(breakdown.toSorted((a, b) => b[2] - a[2]), 6, row, (button) => el("tr", {}, el("td", { colspan: 4 }, button)));
  return table("Effort breakdown", "", heads, rows);
}

function gapList({ gaps }) {
  const row = ([path, line, reason]) => el("li", {}, placeLink({ path: texts[path], line }), el("span", {}, sentence(texts[reason])));
  const rows = firstFew(gaps, 6, row, (button) => el("li", {}, button));
  return [el("h2", {}, "What was not checked"), el("div", { class: "card" }, el("ul", { class: "notes gaps" }, rows))];
}

function kernelFindings(kernel, toFix, faults) {
  const home = functions[route.get("in")];
  const rows = byCause(faults.get(home) ?? toFix).flatMap((cause) => cause.members);
  const aside = kernel.findings.filter((each) => each.status in STATUS_NOTES && !toFix.includes(each) && applies(each, route.target));
  const [page, pager] = paged(rows, FINDINGS_PER_PAGE);
  return [
    el("h2", { "data-list": true }, "Findings"),
    faults.has(home) &&
      el("p", { class: "tally" }, el("span", {}, "Only those in ", el("code", {}, home.name)), el("a", { href: linkWith({ in: "" }) }, "Show all")),
    rows.length ? findingGroups(page, "h3") : empty(`No findings for ${route.target.product}.`),
    pager,
    aside.length > 0 && [
      el("h2", {}, "Guarded and suppressed"),
      el("div", { class: "card flush" }, firstFew(aside, 5, (finding) => findingRow(finding, false))),
    ],
  ];
}

function showKernel() {
  const kernel = kernels.find((each) => each.id === route.get("id"));
  const head = (...content) => el("header", { class: "view-head" }, backLink("kernels", "All kernels"), content);
  if (!kernel) {
    fill(byId("kernel"), head(el("h1", { tabindex: -1 }, "No such kernel")), empty("The link may be for another audit."));
    return;
  }
  const effort = kernel.targets[route.target.id];
  const toFix = findingsToFix(kernel, route.target);
  const faults = faultsByFunction(toFix);
  const launches = firstFew(kernel.launches, 2, (launch) => sourceBlock([launch], "Launch"));
  fill(
    byId("kernel"),
    head(el("h1", { class: "name", tabindex: -1 }, breakable(kernel.name)), el("p", {}, placeLink(kernel), ` on ${route.target.product}`)),
    effort && kernelFigures(effort, toFix),
    Boolean(texts[effort?.note]) && el("p", { class: "notice" }, prose(texts[effort.note])),
    effort?.gaps.length > 0 && gapList(effort),
    el("h2", {}, "Call graph"),
    callGraph(kernel, faults, byId("kernel").clientWidth - CARD_FRAME),
    el(
      "div",
      { class: "columns" },
      el("div", {}, el("h2", {}, "Effort breakdown"), effort?.breakdown.length ? breakdownTable(effort) : empty("No work is itemised.")),
      el("div", {}, el("h2", {}, "Launches"), launches.length ? launches : empty("No launch was found in the audited source.")),
    ),
    kernelFindings(kernel, toFix, faults),
  );
}
