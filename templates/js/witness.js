// A witness as a picture: the 64 threads around the one that shows the fault, as each GPU groups them.

const LANES = { shown: 64, step: 9, width: 7, height: 16, gap: 14, top: 20, nvidia: 32 };
const PICTURE_WIDTH = LANES.shown * LANES.step + LANES.gap;

function laneRow({ thread, block }, groupSize, groupName, reads) {
  const first = Math.floor((thread ?? 0) / LANES.shown) * LANES.shown;
  const threads = block[0] * block[1] * block[2];
  const x = (at) => (at - first) * LANES.step + Math.floor((at - first) / groupSize) * LANES.gap + 1;
  const middle = (at) => x(at) + LANES.width / 2;
  const lanes = Array.from({ length: LANES.shown }, (_, at) => first + at);
  const starts = lanes.filter((at) => (at - first) % groupSize === 0);
  const floor = LANES.top + LANES.height;
  const read = lanes.filter((at) => reads && reads[0] <= at && at <= reads[1]);
  const kind = (at) => (at === thread ? "own" : at >= threads ? "absent" : read.includes(at) ? "read" : "");
  const source = read.length > 0 && (middle(read[0]) + middle(read.at(-1))) / 2;
  return svg(
    "svg",
    { viewBox: `0 0 ${PICTURE_WIDTH} ${floor + 22}`, "aria-hidden": "true" },
    lanes.map((at) => svg("rect", { class: `lane ${kind(at)}`, x: x(at), y: LANES.top, width: LANES.width, height: LANES.height, rx: 1.5 })),
    starts.map((at) => [
      svg("path", { class: "brace", d: `M${x(at)} ${floor + 2}v3H${x(at + groupSize - 1) + LANES.width}v-3` }),
      svg("text", { x: x(at), y: floor + 19 }, `${groupName} ${at / groupSize}: threads ${at}–${at + groupSize - 1}`),
    ]),
    thread !== null && [
      source && svg("path", { class: "flow", d: `M${source} ${LANES.top}C${source} 0 ${middle(thread)} 0 ${middle(thread)} ${LANES.top - 8}` }),
      svg("path", { class: "pointer", d: `M${middle(thread)} ${LANES.top - 2}l-4 -7h8z` }),
    ],
  );
}

function witnessPicture({ witness, targets }) {
  const target = [route.target, ...data.targets].find(({ id }) => targets.includes(id)) ?? route.target;
  const who = witness.thread === null ? "Result" : `Thread ${witness.thread} gets`;
  const side = (className, name, outcome, row) =>
    el("div", { class: className }, el("p", {}, el("b", {}, name), Boolean(outcome) && el("span", {}, `${who}: `, el("b", {}, prose(outcome)))), row);
  return el(
    "figure",
    { class: "witness" },
    el("figcaption", {}, sentence(witness.text), " ", el("span", { class: "nowrap" }, `(grid ${witness.grid.join(" × ")})`)),
    Boolean(target.waveSize) && [
      side("on-nvidia", "NVIDIA", witness.on_nvidia, laneRow(witness, LANES.nvidia, "Warp", witness.reads_on_nvidia)),
      side("on-target", target.product, witness.on_target, laneRow(witness, target.waveSize, "Wave", witness.reads_on_target)),
      Boolean(witness.reads_on_target) && el("p", { class: "muted" }, `Coloured: the threads that thread ${witness.thread} reads from.`),
    ],
  );
}
