// The lines behind a count: a library's uses, a family's PTX statements, launches and calls.

const PLACES_PER_PAGE = 50;
const PLACE_FILTERS = ["q", "name", "only"];
const PLACE_SUBSETS = new Map([
  ["guarded", { label: "Guarded", holds: (place) => place.guarded }],
  ["renamed", { label: "Ported by renaming", holds: (place, set) => !set.unmapped.includes(place.name) }],
]);

function placesOf(set) {
  set.places ??= set.members.map(([place, name, home, guarded]) =>
    quoted(place, { name: texts[name], guarded: Boolean(guarded), function: texts[home] && { name: texts[home] } }),
  );
  return set.places;
}

const placeText = (place) => `${place.name} ${place.path}:${place.line} ${place.function?.name ?? ""} ${place.lines.join(" ")}`.toLowerCase();

/** Marks the name where the first line has it. */
function withNameMarked(place) {
  const [first] = place.lines;
  const word = [place.name, place.name.split("::").at(-1)].find((each) => each && first.includes(each));
  if (!word) return place;
  const column = [...first.slice(0, first.indexOf(word))].length + 1;
  return { ...place, column, endColumn: column + word.length, endLine: place.line };
}

function nameLinks(places) {
  const groups = [...Map.groupBy(places, (place) => place.name)].filter(([name]) => name).sort((a, b) => b[1].length - a[1].length);
  const link = ([name, group], at) =>
    choiceLink(`name-${at}`, { name }, name === route.get("name"), el("span", { class: "name" }, breakable(name)), group.length);
  return groups.length > 1 && [choiceLink("name-all", { name: "" }, !route.get("name"), "All", places.length), groups.map(link)];
}

function showPlaces() {
  const set = placeSets.get(route.get("id"));
  const tab = set?.tab ?? "libraries";
  byId("places").dataset.under = tab;
  byId("places-body").hidden = !set;
  const back = backLink(tab, tab === "coverage" ? "Coverage and method" : "Libraries and PTX");
  const heading = el("h1", { tabindex: -1 }, set ? prose(set.title) : "No such list");
  fill(byId("places-head"), back, heading, !set && el("p", {}, "The link may be for another audit."));
  if (!set) return;

  const [name, subset, matches] = [route.get("name"), PLACE_SUBSETS.get(route.get("only")), matcher(route.get("q"))];
  const candidates = placesOf(set).filter((place) => (!subset || subset.holds(place, set)) && (!route.get("q") || matches(placeText(place))));
  const rows = candidates.filter((place) => [place.name, ""].includes(name));
  const [page, pager] = paged(rows, PLACES_PER_PAGE);
  const [whole, listed] = [new Map(set.counts).get(""), placesOf(set).length];
  const filters = [filterChip("name", el("code", {}, name)), subset && filterChip("only", subset.label)];
  const block = (place) =>
    sourceBlock([withNameMarked(place)], place.name && el("span", { class: "name" }, breakable(place.name)), { note: place.guarded && chip("Guarded") });
  fill(byId("name-list"), nameLinks(candidates));
  fill(byId("place-tally"), tally(counted(rows.length, "place"), filters, PLACE_FILTERS));
  fill(
    byId("place-rows"),
    listed < whole && el("p", { class: "notice" }, `The audit lists ${number(listed)} of the ${number(whole)}.`),
    rows.length ? page.map(block) : noMatch("place", PLACE_FILTERS),
    pager,
  );
}
