// The curve of kernels ready against lines edited.

const CURVE = { height: 250, left: 44, right: 18, top: 14, bottom: 44 };

/** Round values from 0 up to `most`, at most about five of them. */
function ticks(most, least) {
  const rough = Math.max(most / 5, least);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, at) => at * step);
}

function curve(target, left, width) {
  const lines = target.plan.at(-1).cumulativeLines || 1;
  const count = kernelRows(target).length || 1;
  const [right, floor] = [width - CURVE.right, CURVE.height - CURVE.bottom];
  const x = (value) => CURVE.left + (value / lines) * (right - CURVE.left);
  const y = (value) => floor - (value / count) * (floor - CURVE.top);
  const stairs = `M${x(0)} ${y(target.ready)}${target.plan.map((step) => `H${x(step.cumulativeLines)}V${y(step.kernelsReady)}`).join("")}`;
  const here = { x: x(Math.max(lines - left.total.lines, 0) * Math.sign(left.done.size)), y: y(left.ready) };
  const side = here.x > width / 2 ? -1 : 1;
  const summary = `Kernels ready rise from ${target.ready} to ${target.plan.at(-1).kernelsReady} over ${counted(lines, "line")} edited.`;
  return svg(
    "svg",
    { class: "curve", viewBox: `0 0 ${width} ${CURVE.height}`, role: "img", "aria-label": summary },
    [...ticks(count, 1).filter((value) => value < count * 0.9), count].map((value) => [
      svg("path", { class: "grid", d: `M${CURVE.left} ${y(value)}H${right}` }),
      svg("text", { x: CURVE.left - 8, y: y(value) + 4, "text-anchor": "end" }, number(value)),
    ]),
    ticks(lines, 0.1).map((value) => svg("text", { x: x(value), y: floor + 18, "text-anchor": "middle" }, number(value))),
    svg("text", { x: x(lines / 2), y: CURVE.height - 4, "text-anchor": "middle" }, "Lines edited"),
    svg("path", { class: "area", d: `${stairs}V${floor}H${x(0)}z` }),
    svg("path", { class: "line", d: stairs }),
    target.required.lines < target.total.lines &&
      svg("path", { class: "required", d: `M${x(target.required.lines)} ${CURVE.top}V${floor}` }),
    svg("circle", { cx: here.x, cy: here.y, r: 5 }),
    svg(
      "text",
      { class: "here", x: here.x + side * 10, y: here.y + (here.y > floor - 24 ? -10 : 18), "text-anchor": side > 0 ? "start" : "end" },
      `${left.done.size ? "With your ticks" : "Today"}: ${number(left.ready)} ready`,
    ),
  );
}

/** Explains the dashed line, and why the curve ends flat. */
function curveNote({ plan: steps, required, total }) {
  const last = steps.findLastIndex((step) => step.frees.length + step.leavesUnknown.length);
  const rest = sum(steps.slice(last + 1).map((step) => step.effort.lines));
  return [
    required.lines < total.lines && "The required work ends at the dashed line. ",
    rest > 0 && `No kernel waits for the last ${counted(rest, "line")}, such as host code, library calls and build files.`,
  ];
}
