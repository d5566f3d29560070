// Reads an open report as a reader would: by its links, its buttons and its text. tests/browser/walk.py checks the result.
(() => {
  const HELD_BACK = ":is(.files, .gaps, .breakdown, #launches) button.link, #kernel-findings .finding-body > div > button.link";
  const all = (selector, root = view()) => [...root.querySelectorAll(selector)];
  const view = () => document.querySelector(".view:not([hidden])");
  const texts = (selector, root) => all(selector, root).map((each) => each.textContent);

  const go = (hash) =>
    new Promise((done) => {
      if (location.hash === hash) return done();
      addEventListener("hashchange", done, { once: true });
      location.replace(hash);
    });

  /** Opens every row, and shows all that a button holds back. */
  function unfold() {
    for (const row of all("#kernel-findings .finding:not([open])")) {
      row.open = true;
      row.dispatchEvent(new Event("toggle"));
    }
    for (const button of all(HELD_BACK)) button.click();
  }

  /** What `read` finds on each page of a list. */
  async function onEveryPage(read) {
    const found = [];
    for (;;) {
      unfold();
      found.push(...read());
      const next = view().querySelector('.pager a[id$="-next"]');
      if (!next) return found;
      await go(next.hash);
    }
  }

  const quotes = (root) =>
    all(".source:not(.diff)", root).map((block) => ({
      place: block.querySelector(".source-head > .name").textContent,
      lines: texts(".gutter", block).map(Number),
    }));

  async function kernel(hash) {
    await go(hash);
    const findings = await onEveryPage(() => all("#kernel-findings .finding").map((row) => [row.dataset.id, quotes(row)]));
    return {
      name: texts("h1")[0],
      place: texts(".view-head p > .name")[0],
      figures: texts(".figures dd > b"),
      gaps: texts(".gaps li > .name"),
      breakdown: all(".breakdown tbody tr").map((row) => [texts("a", row)[0], texts(".num", row)[0]]),
      launches: quotes(document.getElementById("launches")).map(({ place }) => place),
      findings: Object.fromEntries(findings),
    };
  }

  async function steps(target) {
    await go(`#plan?target=${target}`);
    const read = (row) => ({
      title: texts("label", row)[0],
      lines: texts(".num", row)[0],
      files: texts(".files .name", row),
      links: Object.fromEntries(all("a.count", row).map((link) => [new URLSearchParams(link.hash.split("?")[1]).get("list") ?? "findings", link.hash])),
    });
    const rows = await onEveryPage(() => all(".steps li").map(read));
    for (const { links } of rows) {
      for (const [list, hash] of Object.entries(links)) {
        await go(hash);
        links[list] = await onEveryPage(() =>
          list === "findings" ? all(".finding").map((row) => row.dataset.id) : all("td a.name").map((link) => new URLSearchParams(link.hash.split("?")[1]).get("id")),
        );
      }
    }
    return rows;
  }

  const followed = new Set();

  /** For each count in a view: its address, its figure, and the figure that the list behind it gives. */
  async function counts(hash) {
    await go(hash);
    const figure = (text) => text.match(/\d[\d,]*/)?.[0];
    const links = all("a.count").filter((link) => !link.closest("[hidden]")).map((link) => [link.hash, figure(link.textContent)]);
    const found = [];
    for (const [address, printed] of links) {
      if (followed.has(`${address} ${printed}`)) continue;
      followed.add(`${address} ${printed}`);
      await go(address);
      const section = new URLSearchParams(address.split("?")[1]).get("at");
      const tally = texts(section ? `[data-section="${section}"][open] .chip` : ".tally > b")[0] ?? "";
      found.push([address, printed, figure(tally), texts(".notice").some((text) => text.startsWith("The audit lists"))]);
    }
    return found;
  }

  async function each(read, items) {
    const found = [];
    for (const item of items) found.push(await read(item));
    return found;
  }

  /** Laying out and painting each view would take most of the time. */
  const unseen = (read) => async (argument) => {
    document.body.style.display = "none";
    const found = await read(argument);
    document.body.style.display = "";
    return found;
  };

  window.walk = {
    kernels: unseen((hashes) => each(kernel, hashes)),
    steps: unseen(steps),
    counts: unseen(async (hashes) => (await each(counts, hashes)).flat()),
  };
})();
