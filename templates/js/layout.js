// Where the boxes and arrows of a call graph go: in columns from left to right, or, where those would not fit the
// width at hand, one under the other with each callee indented.

const BOX = { height: 60, gapX: 40, gapY: 10, indent: 26, narrowest: 176, widest: 320, margin: 2 };
const BEND = 7;

const flattened = (node, depth = 0) => [Object.assign(node, { depth }), ...node.children.flatMap((child) => flattened(child, depth + 1))];

/** Gives each node a row, level with its first child. Returns the first free row. */
function assignRows(node, row) {
  node.row = row;
  return node.children.reduce((next, child) => assignRows(child, next), row) + (node.children.length ? 0 : 1);
}

function sidewaysArrow(from, to) {
  const [y1, y2] = [from, to].map((node) => node.y + BOX.height / 2);
  const turn = Math.sign(y2 - y1) * BEND;
  const detour = turn ? `H${to.x - BOX.gapX / 2 - BEND}q${BEND} 0 ${BEND} ${turn}V${y2 - turn}q0 ${turn} ${BEND} ${turn}` : "";
  return `M${from.x + from.width} ${y1}${detour}H${to.x - 5}`;
}

/** The line runs behind any box between the two. */
const hangingArrow = (from, to) =>
  `M${from.x + 9} ${from.y + BOX.height}V${to.y + BOX.height / 2 - BEND}q0 ${BEND} ${BEND} ${BEND}H${to.x - 5}`;

/** Sets `x`, `y` and `width` on every node. Returns the nodes, and how to draw the arrow between two of them. */
function layOut(launchers, tree, room) {
  const nodes = [...launchers.flatMap((launcher) => flattened(launcher)), ...flattened(tree, launchers.length ? 1 : 0)];
  const columns = Math.max(...nodes.map((node) => node.depth)) + 1;
  const inner = room - 2 * BOX.margin;
  const width = Math.min(Math.floor((inner + BOX.gapX) / columns) - BOX.gapX, BOX.widest);
  const place = (node, x, row, boxWidth) =>
    Object.assign(node, { x: BOX.margin + x, y: BOX.margin + row * (BOX.height + BOX.gapY), width: boxWidth });

  if (width < BOX.narrowest) {
    const widthAt = (depth) => Math.max(Math.min(inner - depth * BOX.indent, BOX.widest), BOX.narrowest);
    return [nodes.map((node, row) => place(node, node.depth * BOX.indent, row, widthAt(node.depth))), hangingArrow];
  }
  launchers.forEach(assignRows);
  assignRows(tree, 0);
  return [nodes.map((node) => place(node, node.depth * (width + BOX.gapX), node.row, width)), sidewaysArrow];
}
