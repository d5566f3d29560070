// The table of kernels: filtered, sorted and paged.

const KERNELS_PER_PAGE = 50;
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
  ["differing", (row) => new Set(Object.values(row.kernel.targets).map((effort) => effort.tier)).size > 1],
  ["unlaunched", (row) => row.kernel.launches.length === 0],
]);

function kernelRows(target) {
  target.kernelRows ??= kernels
    .filter((kernel) => kernel.targets[target.id])
    .map((kernel) => {
      const toFix = findingsToFix(kernel, target);
      return { kernel, effort: kernel.targets[target.id], findings: toFix.length, silent: toFix.filter(isSilent).length };
    });
  return target.kernelRows;
}

function filteredKernels() {
  const matches = matcher(route.get("q"));
  const inSubset = KERNEL_SUBSETS.get(route.get("only")) ?? (() => true);
  const freed = chosenStep() && new Set(finishedBy(chosenStep()).map((at) => kernels[at]));
  return kernelRows(route.target).filter(
    (row) =>
      [row.effort.tier, ""].includes(route.get("tier")) &&
      inSubset(row) &&
      (!freed || freed.has(row.kernel)) &&
      matches(`${row.kernel.name} ${row.kernel.path}`.toLowerCase()),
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

function kernelRow({ kernel, effort, silent, findings: count }) {
  const amount = (value, className = "") => el("span", { class: value ? className : "muted" }, number(value));
  const cells = [
    [kernelLink(kernel), el("p", { class: "name muted optional" }, `${kernel.path}:${kernel.line}`)],
    tag(effort.tier),
    amount(silent, "alarm"),
    amount(count),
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
  fill(
    byId("kernel-tally"),
    el("b", {}, counted(rows.length, "kernel")),
    chosenStep() && el("span", {}, `${chosenStep().leavesUnknown.length ? "with no edit left after" : "freed by"} step ${route.get("step")}`),
    ["q", "tier", "only", "step"].some(route.get) && el("a", { href: linkTo("kernels") }, "Clear filters"),
  );
  const nothing = kernels.length ? "No kernel matches." : "The audited source defines no kernel.";
  fill(byId("kernel-rows"), rows.length ? table("Kernels", "kernel-table", heads, page.map(kernelRow)) : empty(nothing), pager);
}
