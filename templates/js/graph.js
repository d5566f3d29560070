// A kernel's call graph, from its launchers to the helpers at fault.
//
// A large kernel reaches hundreds of functions. To stay readable the drawing is a tree of the shortest paths to the
// worst faults, and a run of sound functions on the way to one becomes a single box.

const CHARACTER_WIDTHS = { name: 7.3, place: 6.4 };
const GRAPH_LIMITS = { helpers: 8, launchers: 4 };

/** The findings that have a line in each function. */
function faultsByFunction(toFix) {
  const faults = new Map();
  for (const finding of toFix) {
    const homes = finding.locations.filter((place) => place.role !== "evidence").map((place) => place.function);
    for (const fn of new Set(homes.filter(Boolean))) faults.set(fn, [...(faults.get(fn) ?? []), finding]);
  }
  return faults;
}

/** Each function that the root reaches, with its caller on a shortest path. */
function callersFrom(root) {
  const callers = new Map([[root, null]]);
  for (const [fn] of callers) {
    for (const callee of fn.calls) if (!callers.has(callee)) callers.set(callee, fn);
  }
  return callers;
}

function pathTree(root, ends, callers, faults) {
  const nodes = new Map([[root, { fn: root, children: [] }]]);
  const nodeOf = (fn) => {
    if (!nodes.has(fn)) {
      nodes.set(fn, { fn, children: [], guessed: callers.get(fn).guessed.includes(fn) });
      nodeOf(callers.get(fn)).children.push(nodes.get(fn));
    }
    return nodes.get(fn);
  };
  ends.forEach(nodeOf);
  const fold = (node) => {
    const through = [];
    while (node.fn !== root && !faults.has(node.fn) && node.children.length === 1 && !faults.has(node.children[0].fn)) {
      through.push(node.fn);
      node = { ...node.children[0], guessed: node.guessed || node.children[0].guessed };
    }
    return { ...node, through, children: node.children.map(fold) };
  };
  return fold(nodes.get(root));
}

const graphEdge = (line, to, guessed) => [
  svg("path", { class: guessed ? "edge guessed" : "edge", d: line }),
  svg("path", { class: "arrow", d: `M${to.x} ${to.y + BOX.height / 2}l-7 -3.5v7z` }),
];

/** Without its middle, if the box is too narrow. */
function fitted(text, width, characterWidth) {
  const most = Math.floor((width - 22) / characterWidth);
  const half = Math.floor((most - 1) / 2);
  return text.length > most ? `${text.slice(0, half)}…${text.slice(-half)}` : text;
}

/** Without its scopes, of which an operator keeps one. */
const shortName = ({ name }) => name.split("::").slice(/::operator\b/.test(name) ? -2 : -1).join("::");

/** The line and as much of the path as tells the function from its namesakes in the drawing. */
function shortPlace(fn, nodes) {
  const twins = nodes.filter((node) => node.fn !== fn && shortName(node.fn) === shortName(fn) && node.fn.line === fn.line);
  const parts = fn.path.split("/");
  const tails = parts.map((_, at) => parts.slice(-at - 1).join("/"));
  return `${tails.find((tail) => !twins.some((node) => `/${node.fn.path}`.endsWith(`/${tail}`))) ?? fn.path}:${fn.line}`;
}

function boxNote(node, found) {
  const silent = found.filter(isSilent).length;
  const role = node.role ?? (node.fn.kind === "macro" ? "Macro" : "Helper");
  if (silent) return `${role} · ${counted(silent, "silent fault")}`;
  if (found.length) return `${role} · ${counted(found.length, "finding")}`;
  return node.through?.length ? `${role} · via ${number(node.through.length)} more` : role;
}

function graphBox(node, faults, nodes) {
  const found = faults.get(node.fn) ?? [];
  const at = String(node.fn.at);
  const chosen = route.get("in") === at;
  const state = found.some(isSilent) ? "silent" : found.length ? "faulty" : "sound";
  const names = [...(node.through ?? []), node.fn].map((fn) => fn.name).join(" → ");
  const box = svg(
    "g",
    { class: `box ${state} ${node.role === "Kernel" ? "root" : ""}`, transform: `translate(${node.x} ${node.y})` },
    svg("title", {}, `${names}\n${node.fn.path}:${node.fn.line}`),
    svg("rect", { width: node.width, height: BOX.height, rx: 7 }),
    svg("text", { x: 11, y: 19, class: "box-name" }, fitted(shortName(node.fn), node.width, CHARACTER_WIDTHS.name)),
    svg("text", { x: 11, y: 34, class: "box-place" }, fitted(shortPlace(node.fn, nodes), node.width, CHARACTER_WIDTHS.place)),
    svg("text", { x: 11, y: 50, class: "box-note" }, boxNote(node, found)),
  );
  const link = { id: `box-${node.role ?? "Helper"}-${at}`, href: linkWith({ in: chosen ? "" : at }), "aria-current": chosen && "true" };
  return found.length ? svg("a", link, box) : box;
}

function graphCaption(reached, faulty, hidden, guessed) {
  const whole = route.get("graph") === "all";
  return el(
    "figcaption",
    {},
    reached ? `It reaches ${counted(reached, "helper")}, ${faulty ? number(faulty) : "none"} with findings. ` : "It calls no helper. ",
    faulty > 0 && "Choose a coloured box to see its findings. ",
    guessed && "A dashed call was matched by name alone. ",
    (hidden > 0 || whole) &&
      el("a", { id: "graph-extent", href: linkWith({ graph: whole ? "" : "all" }) }, whole ? "Draw fewer" : `Draw ${number(hidden)} more`),
  );
}

function callGraph(kernel, faults, room) {
  const root = kernel.function ?? { ...kernel, calls: [] };
  const callers = callersFrom(root);
  const weight = (fn) => sum((faults.get(fn) ?? []).map((finding) => (isSilent(finding) ? 1000 : 1)));
  const worstFirst = (fns) => [...new Set(fns)].sort((a, b) => weight(b) - weight(a));
  const drawn = (fns, limit) => (route.get("graph") === "all" ? fns : fns.slice(0, limit));

  const faulty = worstFirst([...callers.keys()].filter((fn) => fn !== root && faults.has(fn)));
  const launchers = worstFirst(kernel.launches.map((launch) => launch.function).filter(Boolean));
  const ends = drawn(faulty, GRAPH_LIMITS.helpers);
  const starts = drawn(launchers, GRAPH_LIMITS.launchers).map((fn) => ({ fn, role: "Launcher", children: [] }));
  const tree = { ...pathTree(root, ends, callers, faults), role: "Kernel" };

  const [nodes, arrow] = layOut(starts, tree, room);
  const width = Math.max(...nodes.map((node) => node.x + node.width)) + BOX.margin;
  const height = Math.max(...nodes.map((node) => node.y)) + BOX.height + BOX.margin;
  const drawing = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    starts.map((start) => graphEdge(arrow(start, tree), tree, false)),
    nodes.map((node) => node.children.map((child) => graphEdge(arrow(node, child), child, child.guessed))),
    nodes.map((node) => graphBox(node, faults, nodes)),
  );
  const hidden = [...faulty, ...launchers].filter((fn) => !nodes.some((node) => node.fn === fn)).length;
  return el(
    "figure",
    { class: "card graph" },
    el("div", { class: "scroll", id: "graph", role: "region", "aria-label": "Call graph", tabindex: 0 }, drawing),
    graphCaption(callers.size - 1, faulty.length, hidden, nodes.some((node) => node.guessed)),
  );
}
