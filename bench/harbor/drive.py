"""Puts the adapter and a file of predictions before the real Harbor and SWE-bench, for e2e/testdata/harbor.txtar.

Usage: drive.py agent TASK_FOLDER | predictions FILE. The present folder stands in for the container.
"""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path, PurePosixPath
from typing import cast

from harbor.agents.factory import AgentFactory
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.models.agent.context import AgentContext
from harbor.models.task.task import Task

from tenon_agent import Tenon


class Here:
    """The part of an environment that the adapter uses."""

    async def upload_file(self, source: str, target: str) -> None:
        shutil.copyfile(source, target)

    async def exec(self, command: str, env: dict[str, str] | None = None, user: str | None = None) -> ExecResult:
        assignments = [f"{name}={value}" for name, value in (env or {}).items()]
        done = subprocess.run(["env", *assignments, "sh", "-c", command], capture_output=True, text=True, check=False)
        return ExecResult(stdout=done.stdout, stderr=done.stderr, return_code=done.returncode)


async def run_agent(task: Path) -> None:
    logs = Path("../logs").resolve()
    logs.mkdir(exist_ok=True)
    agent = AgentFactory.create_agent_from_import_path("tenon_agent:Tenon", logs, "test-model", environment_logs_dir=PurePosixPath(logs))
    assert isinstance(agent, Tenon)
    agent.program = str(logs / "program")
    here, context = cast(BaseEnvironment, Here()), AgentContext()
    await agent.setup(here)
    await agent.run(Task(task).instruction, here, context)
    agent.populate_context_post_run(context)
    print(agent.to_agent_info().model_dump_json(), context.model_dump_json())


def read_predictions(path: str) -> None:
    from swebench.harness.utils import get_predictions_from_file

    for row in get_predictions_from_file(path, "", ""):
        print(row["instance_id"], row["model_name_or_path"])
        subprocess.run(["git", "apply"], input=row["model_patch"], text=True, check=True)


if __name__ == "__main__":
    if sys.argv[1] == "agent":
        asyncio.run(run_agent(Path(sys.argv[2])))
    else:
        read_predictions(sys.argv[2])
