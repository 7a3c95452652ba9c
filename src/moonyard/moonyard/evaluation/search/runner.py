"""Running the trials of an evaluation's agent or stack on workers."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from moonyard.engines import LOCAL_ENGINES, make_engine
from moonyard.errors import EngineError
from moonyard.evaluation.job import EvaluationJob
from moonyard.evaluation.search.trials import EXPERT, NOTHING, PATH, TrialResult, TrialWorker
from moonyard.runtime.extras import require_ros
from moonyard.runtime.workers.executor import Executor, WorkerPool

TIMEOUT, STACK_TIMEOUT = 3600.0, 7 * 86400.0
"""The seconds for one trial. Each wait for a stack has a timeout of its own."""


@contextmanager
def trial_pool(job: EvaluationJob, engine: str | None = None) -> Iterator[WorkerPool]:
    """Yield workers that take a Trial and give a TrialResult, on the job's engine or another."""
    factory = job.env_factory
    if engine:
        own = {"engine": engine, "renderer": "moonyard"}
        factory = replace(factory, arguments=factory.arguments | own)
    target = f"{TrialWorker.__module__}:{TrialWorker.__name__}"
    arguments = factory, job.stack or job.agent_factory
    timeout, executor = STACK_TIMEOUT if job.stack else TIMEOUT, Executor(job.ray, job.workers)
    try:
        with closing(WorkerPool(executor, target, arguments, timeout, TrialResult.lost)) as pool:
            yield pool
    finally:
        if job.stack:
            require_ros("moonyard_ros.stack.worker", "--stack").sweep_segments()


def solvers(job: EvaluationJob) -> list[str]:
    """Return the checks of whether a world can be solved for a job, the strictest first."""
    return [PATH, NOTHING] if job.agent == "expert" else [EXPERT, PATH, NOTHING]


def other_engine(job: EvaluationJob) -> str | None:
    """Return the local engine that a job does not use, if it is installed."""
    name = next(one for one in LOCAL_ENGINES[::-1] if one != job.engine)
    try:
        make_engine(name).close()
    except EngineError:
        return None
    return name
