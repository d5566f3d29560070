// Small pieces that several views share.

const tag = (kind) => el("span", { class: `tag ${kind}` }, labels[kind]);
const chip = (text) => el("span", { class: "chip" }, text);
const empty = (...text) => el("p", { class: "card empty" }, text);
const placeName = ({ path, line }) => el("span", { class: "name muted" }, breakable(`${path}:${line}`));
const kernelNameLink = (kernel) => el("a", { class: "name", href: linkTo("kernel", { id: kernel.id }) }, breakable(kernel.name));

/** With its place, if another kernel has the same name. */
const kernelLink = (kernel) => el("span", {}, kernelNameLink(kernel), kernel.hasNamesake && [" ", el("small", {}, placeName(kernel))]);

/** A count that leads to what it counts, unless that is nothing. */
const countLink = (count, href, text = number(count)) => (count ? el("a", { class: "count", href }, text) : text);

const figure = (label, value, note, id) =>
  el("div", {}, el("dt", {}, label), el("dd", {}, el("b", { id }, value), Boolean(note) && el("small", {}, note)));

const choiceLink = (id, changes, current, label, count) =>
  el("a", { id, href: linkWith(changes), "aria-current": current && "true" }, el("span", {}, label), el("b", {}, number(count)));

/** Shows a filter that has no control of its own, and removes it. */
const filterChip = (name, ...label) =>
  Boolean(route.get(name)) &&
  el("a", { class: "filter", href: linkWith({ [name]: "" }), title: "Remove this filter" }, label);

const chosenStep = () => route.target.stepsById.get(route.get("step"));

const stepFilter = (lead = "Step") =>
  filterChip("step", chosenStep() ? [`${lead} ${chosenStep().number}: `, prose(chosenStep().title)] : `A step that ${route.target.product} does not need`);

const clearLink = (names, text) =>
  names.some(route.get) && el("a", { href: linkWith(Object.fromEntries(names.map((name) => [name, ""]))) }, text);

const tally = (count, chips, names) => [el("b", {}, count), chips, clearLink(names, "Clear filters")];
const noMatch = (noun, names, hint) => empty(`No ${noun} matches. `, clearLink(names, "Show all"), hint);

const table = (label, className, heads, rows) =>
  el(
    "div",
    { class: "card scroll", role: "region", "aria-label": label, tabindex: 0 },
    el("table", { class: className }, el("thead", {}, el("tr", {}, heads)), el("tbody", {}, rows)),
  );

const MOST_PRINTED_ROWS = 500;
let isPrinting = false;

/** The rows of the page that the address names, and the links to the other pages. Paper takes them all, if it can. */
function paged(rows, size) {
  if (isPrinting && rows.length <= MOST_PRINTED_ROWS) return [rows, false];
  const last = Math.max(1, Math.ceil(rows.length / size));
  const page = Math.min(Math.max(parseInt(route.get("page"), 10) || 1, 1), last);
  const turn = (text, to) =>
    to >= 1 && to <= last
      ? el("a", { class: "button", id: `${route.view}-${text.toLowerCase()}`, href: linkWith({ page: to }) }, text)
      : el("span", { class: "button", role: "link", "aria-disabled": "true" }, text);
  const position = el("span", {}, `Page ${number(page)} of ${number(last)}`);
  const links = [turn("Previous", page - 1), position, turn("Next", page + 1)];
  return [
    rows.slice((page - 1) * size, page * size),
    last > 1 && el("nav", { class: "pager", "aria-label": "Pages" }, links),
  ];
}

/** The first few items, then a button that draws the rest in its place. `key` remembers that; `hold` wraps the button. */
function firstFew(items, limit, draw, key, hold = (button) => button) {
  if (items.length <= limit + 1 || isPrinting || isOpened(key, false)) return items.map(draw);
  const showRest = () => {
    noteOpened(key);
    const parent = more.parentElement;
    more.replaceWith(fill(document.createDocumentFragment(), items.slice(limit).map(draw)));
    parent.tabIndex = -1;
    parent.focus({ preventScroll: true });
  };
  const more = hold(el("button", { type: "button", class: "link", click: showRest }, `Show ${number(items.length - limit)} more`));
  return [items.slice(0, limit).map(draw), more];
}
