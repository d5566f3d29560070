// Numbers and words. `number` matches `figure` in report/wording.py.

const GROUPED = new Intl.NumberFormat("en-US");

function number(value) {
  if (Math.abs(value) >= 10) return GROUPED.format(Math.round(value));
  const tenths = Math.round(value * 10);
  return value > 0 && !tenths ? "<0.1" : String(tenths / 10);
}

const span = (low, high) => [...new Set([number(low), number(high)])].join("–");
const counted = (amount, noun) => `${number(amount)} ${noun}${number(amount) === "1" ? "" : "s"}`;

/** As `movement` in report/html/wording.py. */
function movement(after, before) {
  const [now, then] = [after, before].map((value) => Number(number(value).replaceAll(",", "")) || 0);
  const change = GROUPED.format(Math.round(Math.abs(now - then) * 10) / 10);
  return now === then ? "unchanged" : `${now > then ? "up" : "down"} ${change} from ${number(before)}`;
}

const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const fileName = (path) => path.split("/").at(-1);
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** A long name or path wraps between its parts. */
const breakable = (name) => name.split(/(?<=::|\/|[^_]_(?!_))/).map((piece, at) => [at > 0 && el("wbr"), piece]);

/** Begins with a capital, unless the first word is code. */
const sentence = (text) => prose(/^[a-z]+ /.test(text) ? capitalised(text) : text);
const headline = (message) => sentence(message.replace(/(?<!\.)\.$/, ""));

/** Text with `code` between backticks. */
const prose = (text) => text.split(/`([^`]*)`/).map((piece, at) => (at % 2 ? el("code", {}, breakable(piece)) : piece));
