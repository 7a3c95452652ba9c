"""Running an evaluation and writing its reports."""

import json
from contextlib import closing
from pathlib import Path
from typing import Any

from moonyard.evaluation.job import SCORE_FILE, EvaluationJob
from moonyard.evaluation.reports.junit import junit
from moonyard.evaluation.reports.score_page import score_page
from moonyard.evaluation.summary import summarize
from moonyard.runtime.jobs import Watch
from moonyard.storage.folders import replace_file


def evaluate(
    job: EvaluationJob, out: Path | None, min_success: float | None, watch: Watch | None = None
) -> dict[str, Any]:
    """Run the job and return the contents of score.json.

    If `out` is given, resume from that folder and write the reports to it.
    """
    if out is None:
        return summarize(job, job.run(watch=watch), min_success)
    with closing(job.open_folder(out)) as folder:
        scores = job.run(folder, watch)
        summary = summarize(job, scores, min_success)
        replace_file(folder.path / SCORE_FILE, json.dumps(summary, indent=2).encode())
        replace_file(folder.path / "junit.xml", junit(summary, job.title))
        replace_file(folder.path / "report.html", score_page(job, summary, scores))
    return summary
