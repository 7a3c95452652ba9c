"""An evaluation's score as JUnit XML."""

import xml.etree.ElementTree as ET
from typing import Any

from moonyard.evaluation.summary import describe, headlines
from moonyard.evaluation.worker import ERROR
from moonyard.storage.xmltree import add, serialize


def junit(summary: dict[str, Any], title: str) -> bytes:
    """Return a JUnit report with two test cases: the success rate, and the absence of errors.

    Episodes are not separate cases, because a build should not fail for a single collision.
    """
    short = summary["success_rate"] < (summary["min_success"] or 0)
    counts = {"tests": "2", "failures": str(int(short)), "errors": str(min(summary["errors"], 1))}
    root = ET.Element("testsuites", counts)
    suite = add(root, "testsuite", name=title, **counts)
    group = f"moonyard.{summary['suite']}"
    rate = add(suite, "testcase", name="success rate", classname=group)
    if short:
        replays = (f"{r['outcome']}: {r['replay']}" for r in summary["results"] if "replay" in r)
        reason = f"{describe(summary)} is under {summary['min_success']:.1%}"
        add(rate, "failure", "\n".join(replays), message=reason)
    add(rate, "system-out", "\n".join(f"{name}: {value}" for name, value in headlines(summary)))
    simulator = add(suite, "testcase", name="every episode ran", classname=group)
    if summary["errors"]:
        errors = (f"seed {r['seed']}: {r['error']!a}" for r in summary["results"] if "error" in r)
        add(simulator, "error", "\n".join(errors), message=f"{summary['errors']} were lost")
    return serialize(root)


def cases_junit(summary: dict[str, Any]) -> bytes:
    """Return a JUnit report of a regression suite, with a test case for each of its cases."""
    results, errors = summary["results"], summary["errors"]
    failures = summary["episodes"] - summary["outcomes"].get("success", 0)
    counts = {"tests": str(len(results)), "failures": str(failures), "errors": str(errors)}
    root = ET.Element("testsuites", counts)
    suite = add(root, "testsuite", name=f"{summary['agent']} on {summary['env']}", **counts)
    for result in results:
        case = add(suite, "testcase", name=result["case"], classname="moonyard.cases")
        if result["outcome"] == ERROR:
            add(case, "error", result["replay"], message=result["reason"])
        elif result["outcome"] != "success":
            ending = f"{result['outcome']} after {result['seconds']:g} s. {result['reason']}"
            add(case, "failure", result["replay"], message=ending.strip())
    return serialize(root)
