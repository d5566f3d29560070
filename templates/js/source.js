// Lines of source: coloured when they are shown, since colouring them all beforehand would take seconds.

const CPP_KEYWORDS =
  "asm|auto|bool|break|case|char|class|const|constexpr|continue|do|double|else|enum|extern|false|float|for|if|inline|" +
  "int|long|namespace|return|short|sizeof|static|struct|switch|template|true|typedef|typename|unsigned|using|void|" +
  "volatile|while|__global__|__device__|__host__|__shared__|__forceinline__|__restrict__";
const PYTHON_KEYWORDS =
  "and|as|assert|break|class|continue|def|elif|else|except|False|for|from|if|import|in|is|lambda|None|not|or|pass|" +
  "raise|return|True|try|while|with|yield";
const tokenPattern = (comment, string, keyword) =>
  new RegExp(String.raw`(?<comment>${comment})|(?<string>${string})|(?<keyword>${keyword})|(?<number>\b\d[\w.]*)`, "g");
const QUOTED = String.raw`"(?:\\.|[^"\\])*"?`;
const CPP_TOKEN = tokenPattern(String.raw`//.*|/\*.*?(?:\*/|$)`, QUOTED, String.raw`^\s*#\s*\w+|\b(?:${CPP_KEYWORDS})\b`);
// CUDA in a string may hold a directive, which is no comment.
const PYTHON_TOKEN = tokenPattern(
  String.raw`#(?!define|include|if|pragma).*`,
  `${QUOTED}|${QUOTED.replaceAll('"', "'")}`,
  String.raw`^\s*@[\w.]+|\b(?:${PYTHON_KEYWORDS})\b`,
);

/** Coloured nodes for the characters of a line from `start` up to `end`. */
function coloured(line, path, start = 0, end = line.length) {
  const nodes = [];
  let at = start;
  for (const token of line.matchAll(path.endsWith(".py") ? PYTHON_TOKEN : CPP_TOKEN)) {
    const from = Math.max(token.index, at);
    const to = Math.min(token.index + token[0].length, end);
    if (from >= to) continue;
    const kind = Object.keys(token.groups).find((name) => token.groups[name]);
    nodes.push(line.slice(at, from), el("span", { class: kind }, line.slice(from, to)));
    at = to;
  }
  return [...nodes, line.slice(at, end)];
}

const withoutPadding = (line) => line.replace(/\s+\\$/, " \\");

const indentOf = (line) => line.search(/\S|$/);

/** The lines without the indent that they share. */
function dedented(lines) {
  const indent = Math.min(...lines.filter((line) => line.trim()).map(indentOf));
  return lines.map((line) => withoutPadding(line.slice(Math.min(indent, indentOf(line)))));
}

/** The first line of a place, as `text` has it without its indent, with the part at fault marked. */
function markedLine(text, { path, lines: [whole], line, endLine, column, endColumn }) {
  const indent = indentOf(whole) - indentOf(text);
  const offset = (codePoint) => Math.max([...whole].slice(0, codePoint - 1).join("").length - indent, 0);
  const [from, to] = column ? [offset(column), endLine > line ? text.length : offset(endColumn)] : [0, 0];
  if (from >= to) return coloured(text, path);
  return [coloured(text, path, 0, from), el("mark", {}, coloured(text, path, from, to)), coloured(text, path, to)];
}

/** A path and line, linked to the repository when its address is known. */
function placeLink({ path, line }, linked = true) {
  const text = breakable(`${path}:${line}`);
  if (!data.repository || !linked) return el("span", { class: "name" }, text);
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  const href = `${data.repository.files}${encoded}${data.repository.line_anchor}${line}`;
  return el("a", { class: "name", href, target: "_blank", rel: "noreferrer" }, text);
}

const numberedLine = (line, code, className) =>
  el("pre", { class: className }, el("span", { class: "gutter" }, line), el("code", {}, code));

/** `next` is the place that is quoted below this one, so no line stands twice. */
function sourceLines(place, next) {
  const { path, line, endLine, label } = place;
  const isCutShort = next?.line > line && next.line < line + place.lines.length;
  const lines = dedented(isCutShort ? place.lines.slice(0, next.line - line) : place.lines);
  const last = line + lines.length - 1;
  const rest = (at) => at === last && endLine > last && !isCutShort && el("span", { class: "comment nowrap" }, ` … to line ${endLine}`);
  const code = (text, at) => [at ? coloured(text, path) : markedLine(text, place), rest(line + at)];
  return [
    Boolean(place.lines[0]) && lines.map((text, at) => numberedLine(line + at, code(text, at))),
    Boolean(label) && el("p", { class: "source-label" }, prose(label)),
  ];
}

/** Places in one function, under one heading. */
function sourceBlock(places, heading, { linked = true, note, first = places[0] } = {}) {
  const home = Boolean(first.function) && el("span", { class: "muted" }, "in ", el("span", { class: "name" }, breakable(first.function.name)));
  return el(
    "div",
    { class: `source ${first.role ?? ""}` },
    el("p", { class: "source-head" }, Boolean(heading) && el("b", {}, heading), placeLink(first, linked), home, note),
    places.map((place, at) => sourceLines(place, places[at + 1])),
  );
}

/** One hunk of an automatic fix. An insertion comes with the line beside it, which stays as it is. */
function diffBlock(edit) {
  const { before, after } = edit;
  const alike = (a, b) => [...a, null].findIndex((line, at) => line !== b[at]);
  const head = alike(before, after);
  const tail = alike(before.slice(head).reverse(), after.slice(head).reverse());
  const rows = [
    ...before.slice(0, head).map((text) => [" ", "span", text]),
    ...before.slice(head, before.length - tail).map((text) => ["−", "del", text]),
    ...after.slice(head, after.length - tail).map((text) => ["+", "ins", text]),
    ...before.slice(before.length - tail).map((text) => [" ", "span", text]),
  ];
  const lines = dedented(rows.map((row) => row[2]));
  const draw = (text, at) => numberedLine(rows[at][0], el(rows[at][1], {}, coloured(text, edit.path)), rows[at][1]);
  return el("div", { class: "source diff" }, el("p", { class: "source-head" }, placeLink(edit)), lines.map(draw));
}
