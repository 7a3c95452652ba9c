import typer

from moonyard.cli import options, progress


def doctor(as_json: options.Json = False) -> None:
    """Test each engine, rendering and ROS, and explain how to fix what fails."""
    from moonyard.cli.diagnostics import CHECKS, run_checks

    findings = list(progress.track(run_checks(), "Trying", len(CHECKS)))
    if as_json:
        options.print_json({"checks": findings})
    else:
        rows = (
            (f["check"], "ok" if f["ok"] else "no", f"{f['detail']}. {f['remedy']}")
            for f in findings
        )
        options.print_table(("check", "works", ""), rows)
    if not any(finding["ok"] for finding in findings if finding["check"] in ("gazebo", "mujoco")):
        raise typer.Exit(1)
