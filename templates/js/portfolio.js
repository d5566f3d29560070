// The comparison of many repositories keeps its target and the order of its rows in the address.

const addressed = () => new URLSearchParams(location.hash.slice(1));

function amendAddress(changes) {
  const params = addressed();
  for (const [name, value] of Object.entries(changes)) params.set(name, value);
  location.replace(`#${params}`);
}

/** Names start from A, figures from the largest. */
const startsAscending = (head) => head.dataset.sort === "name";

function sortRows(table) {
  const heads = all("th[data-sort]", table);
  const head = heads.find((each) => each.dataset.sort === addressed().get("sort")) ?? heads[1];
  const ascending = addressed().has("order") ? addressed().get("order") === "up" : startsAscending(head);
  const value = (row) => row.cells[head.cellIndex].dataset.value;
  const compare = startsAscending(head) ? (a, b) => value(a).localeCompare(value(b)) : (a, b) => value(a) - value(b);
  const [body] = table.tBodies;
  fill(body, [...body.rows].sort((a, b) => compare(a, b) * (ascending ? 1 : -1) || a.dataset.rank - b.dataset.rank));
  for (const each of heads) each.ariaSort = each === head ? (ascending ? "ascending" : "descending") : null;
  byId("sort-choice").value = head.dataset.sort;
}

function showAddressed() {
  showTarget((targetInputs.find((input) => input.value === addressed().get("target")) ?? targetInputs[0]).value);
  all(".repositories").forEach(sortRows);
}

for (const head of all("th[data-sort]")) {
  const click = () => {
    const ascending = head.ariaSort ? head.ariaSort === "descending" : startsAscending(head);
    amendAddress({ sort: head.dataset.sort, order: ascending ? "up" : "down" });
  };
  fill(head, el("button", { type: "button", click }, [...head.childNodes]));
}
byId("sort-choice")?.addEventListener("input", ({ target: { value } }) => amendAddress({ sort: value, order: value === "name" ? "up" : "down" }));
onTargetChosen((target) => amendAddress({ target }));
addEventListener("hashchange", showAddressed);
showAddressed();
