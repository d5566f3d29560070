// Saves the plan inside a copy of the report, and loads it from such a copy into a later one.

function savePlan() {
  const copy = originalPage.cloneNode(true);
  const saved = { ...plan, savedAt: new Date().toISOString() };
  copy.querySelector("#saved-plan").textContent = planText(saved).replaceAll("<", "\\u003c");
  const href = URL.createObjectURL(new Blob(["<!doctype html>\n", copy.outerHTML], { type: "text/html" }));
  const stem = location.pathname.split("/").at(-1).replace(/(-plan)?\.html?$/, "").replace(/%\w\w/g, "-") || "report";
  el("a", { href, download: `${stem}-plan.html` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function loadPlan({ target: input }) {
  const [file] = input.files;
  if (!file) return;
  const loaded = parsePlan((await file.text()).match(/id="saved-plan">([^<]*)/)?.[1]);
  input.value = "";
  if (loaded) {
    const known = stepsTicked(loaded);
    const gone = loaded.ticks.size - known;
    const rest = gone ? ` For ${number(gone)} more, the step is gone or has grown.` : "";
    changePlan({ ticks: withTicks(loaded.ticks), rates: loaded.rates ?? plan.rates }, `Loaded ${counted(known, "tick")} from ${file.name}.${rest}`);
  } else {
    planNotice = { text: `${file.name} holds no plan. Choose a file that Save plan wrote.` };
  }
  redraw();
}

function showPlanNotice() {
  const undo = () => {
    changePlan(planNotice.before);
    redraw();
  };
  const button = planNotice?.before && el("button", { type: "button", class: "link", click: undo }, "Undo");
  fill(byId("plan-notice"), planNotice && el("p", { class: "notice" }, planNotice.text, " ", button));
}

byId("plan-save").addEventListener("click", savePlan);
byId("plan-load").addEventListener("click", () => byId("plan-file").click());
byId("plan-file").addEventListener("change", loadPlan);
