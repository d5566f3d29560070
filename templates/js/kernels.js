// The table of kernels: filtered, sorted and paged.

const KERNELS_PER_PAGE = 50;
const KERNEL_FILTERS = ["q", "tier", "language", "only", "step", "list", "of", "finding"];
const STEP_LISTS = new Map([
  ["frees", "Freed by step"],
  ["leavesUnknown", "Left unknown by step"],
  ["kernels", "Waiting for step"],
]);
const KERNEL_COLUMNS = [
  { key: "name", label: "Kernel", value: (row) => row.kernel.name.toLowerCase(), ascending: true },
  { key: "tier", label: "Tier", value: (row) => data.tiers.indexOf(row.effort.tier) },
  { key: "silent", label: "Silent faults", value: (row) => row.silent, class: "num optional" },
  { key: "findings", label: "Findings", value: (row) => row.findings, class: "num optional" },
  { key: "lines", label: "Lines alone", value: (row) => row.effort.lines, class: "num" },
  { key: "share", label: "Share", value: (row) => row.effort.share, class: "num optional" },
];
const KERNEL_SUBSETS = new Map([
  ["silent", (row) => row.silent > 0],
  ["gaps", (row) => row.effort.gaps.length > 0],
  ["required", (row) => !row.effort.optional],
  ["optional", (row) => Boolean(row.effort.optional)],
  ["differing", (row) => new Set(Object.values(row.kernel.targets).map((effort) => effort.tier)).size > 1],
  ["unlaunched", (row) => row.kernel.launches.length === 0],
]);

function kernelRows(target) {
  target.kernelRows ??= kernels
    .filter((kernel) => kernel.targets[target.id])
    .map((kernel) => {
      const effort = kernel.targets[target.id];
      return { kernel, effort, findings: effort.toFix.length, silent: effort.toFix.filter(isSilent).length };
    });
  return target.kernelRows;
}

function kernelText(kernel) {
  const named = [kernel, ...kernel.launches, ...kernel.launches.map((launch) => launch.function).filter(Boolean)];
  kernel.searchText ??= [kernel.id, ...named.map(({ name = "", path, line }) => `${name} ${path}:${line}`)].join(" ").toLowerCase();
  return kernel.searchText;
}

const chosenList = () => (STEP_LISTS.has(route.get("list")) ? route.get("list") : "kernels");
const reachingFinding = () => findings.find((finding) => finding.id === route.get("finding"));

/** The kernels behind the count that led here, if one did. */
function kernelsInQuestion() {
  if (route.get("step")) return new Set(chosenStep()?.[chosenList()]);
  if (route.get("finding")) return new Set(reachingFinding()?.kernels);
  return route.get("of") && new Set(kernelSets.get(route.get("of"))?.members.map(kernelAt));
}

function filteredKernels() {
  const [query, chosen] = [route.get("q"), kernelsInQuestion()];
  const [matches, inSubset] = [matcher(query), KERNEL_SUBSETS.get(route.get("only"))];
  return kernelRows(route.target).filter(
    (row) =>
      [row.effort.tier, ""].includes(route.get("tier")) &&
      [row.kernel.language, ""].includes(route.get("language")) &&
      (!inSubset || inSubset(row)) &&
      (!chosen || chosen.has(row.kernel)) &&
      (!query || matches(kernelText(row.kernel))),
  );
}

function kernelOrder() {
  const column = KERNEL_COLUMNS.find(({ key }) => key === route.get("sort")) ?? KERNEL_COLUMNS[1];
  const ascending = route.get("order") ? route.get("order") === "up" : Boolean(column.ascending);
  const compare = (a, b) => {
    const [left, right] = [column.value(a), column.value(b)];
    return ((left > right) - (left < right)) * (ascending ? 1 : -1) || b.effort.lines - a.effort.lines;
  };
  return { column, ascending, compare };
}

function sortHead(column, order) {
  const sorted = column === order.column;
  const next = sorted ? !order.ascending : column.ascending;
  const click = () => amend({ sort: column.key, order: next ? "up" : "down" });
  return el(
    "th",
    { scope: "col", class: column.class, "aria-sort": sorted && (order.ascending ? "ascending" : "descending") },
    el("button", { type: "button", id: `sort-${column.key}`, click }, column.label),
  );
}

/** Leads to a kernel's findings that are work on this GPU. */
const kernelFindingsLink = (kernel, count, text) => countLink(count, linkTo("findings", { kernel: kernel.id }), text);
const kernelFaultsLink = (kernel, count) => countLink(count, linkTo("findings", { kernel: kernel.id, impact: "wrong-result", status: "open" }));

function kernelRow({ kernel, effort, silent, findings: count }) {
  const amount = (value, content = number(value), className = "") => el("span", { class: value ? className : "muted" }, content);
  const chips = [hasSeveralLanguages && languageName(kernel.language), effort.optional && "Optional"].filter(Boolean);
  const cells = [
    [kernelNameLink(kernel), chips.map((text) => [" ", chip(text)]), el("p", { class: `place ${kernel.hasNamesake ? "" : "optional"}` }, placeName(kernel))],
    tag(effort.tier),
    amount(silent, kernelFaultsLink(kernel, silent), "alarm"),
    amount(count, kernelFindingsLink(kernel, count)),
    amount(effort.lines),
    amount(effort.share),
  ];
  return el("tr", {}, cells.map((cell, at) => el("td", { class: KERNEL_COLUMNS[at].class }, cell)));
}

function showKernels() {
  const order = kernelOrder();
  const rows = filteredKernels().sort(order.compare);
  const [page, pager] = paged(rows, KERNELS_PER_PAGE);
  const heads = KERNEL_COLUMNS.map((column) => sortHead(column, order));
  const filters = [
    stepFilter(STEP_LISTS.get(chosenList())),
    filterChip("of", prose(kernelSets.get(route.get("of"))?.title ?? "A list that this audit does not have")),
    filterChip("finding", "Reached by: ", prose(reachingFinding()?.title ?? "a finding that this audit does not have")),
  ];
  fill(byId("kernel-tally"), tally(counted(rows.length, "kernel"), filters, KERNEL_FILTERS));
  const nothing = kernels.length ? noMatch("kernel", KERNEL_FILTERS) : empty("The audited source defines no kernel.");
  fill(byId("kernel-rows"), rows.length ? table("Kernels", "kernel-table", heads, page.map(kernelRow)) : nothing, pager);
}
