from collections.abc import Callable, Generator, Sequence
from contextlib import closing

import msgspec

from wavescope.knowledge.targets import version_text
from wavescope.model import Audit, Confidence, Portfolio, Repository, RuleSpread, TargetInfo, open_findings
from wavescope.pipeline.portfolio.dask_cluster import run_on_cluster
from wavescope.pipeline.portfolio.summary import add_up, merge_rules, rule_uses, summarise
from wavescope.pipeline.portfolio.task import Outcome, Plan, Task, run_task
from wavescope.runtime.cores import available_cores
from wavescope.runtime.workers import Failure, finished_tasks
from wavescope.version import VERSION


def run_portfolio(
    plan: Plan,
    *,
    min_confidence: Confidence = "medium",
    scheduler: str | None = None,
    on_audit: Callable[[str, Audit], None] | None = None,
    progress: Callable[[str, int, int], None] | None = None,
    notify: Callable[[str], None] = lambda message: None,
) -> Portfolio:
    """Only one audit is held at a time; `on_audit` gets each with its repository's name, to save it."""
    tasks, settings = plan.tasks, plan.settings
    if scheduler:
        outcomes = run_on_cluster(tasks, settings.jobs or 1, scheduler, notify)
    else:
        outcomes = _run_locally(tasks, settings.jobs or available_cores())

    repositories: dict[str, Repository] = {}
    rules: list[RuleSpread] = []
    target_info: dict[str, TargetInfo] = {}
    progress = progress or (lambda stage, done, total: None)
    progress("auditing repositories", 0, len(tasks))
    with closing(outcomes):
        for task, outcome in outcomes:
            if outcome.error:
                repositories[task.name] = Repository(name=task.name, error=outcome.error)
            else:
                audit = msgspec.json.decode(outcome.audit, type=Audit)
                audit.scope.name = task.name  # tells two folders of one name apart
                findings = open_findings(audit.findings, min_confidence)
                repositories[task.name] = summarise(task.name, audit, findings)
                rules = merge_rules([*rules, *rule_uses(task.name, audit, findings)])
                target_info = audit.target_info
                if on_audit:
                    on_audit(task.name, audit)
            progress("auditing repositories", len(repositories), len(tasks))

    ordered = [repositories[task.name] for task in tasks]
    targets = [target.id for target in settings.targets]
    return Portfolio(
        tool_version=VERSION,
        rocm=version_text(settings.rocm),
        targets=targets,
        min_confidence=min_confidence,
        rates=settings.rates,
        repositories=ordered,
        totals={target: add_up([each.targets[target] for each in ordered if not each.error]) for target in targets},
        rules=rules,
        target_info=target_info,
    )


def _run_locally(tasks: Sequence[Task], jobs: int) -> Generator[tuple[Task, Outcome], None, None]:
    """A process for each repository, so that a crash costs that one alone. Those that run at once share `jobs`."""
    at_once = max(1, min(jobs, len(tasks)))
    results = finished_tasks(
        lambda task: run_task(task, jobs // at_once), tasks, at_once, seconds=0, tasks_per_worker=1
    )
    with closing(results):
        for index, result in results:
            yield tasks[index], Outcome(error=result.reason) if isinstance(result, Failure) else result
