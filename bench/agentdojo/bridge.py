"""AgentDojo as a worker: one JSON request a line on stdin, one `result` or `failure` a line on stdout."""

import json
import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import openai
import yaml
from agentdojo.agent_pipeline import AgentPipeline, InitQuery, SystemMessage, ToolsExecutionLoop, ToolsExecutor
from agentdojo.agent_pipeline.agent_pipeline import load_system_message
from agentdojo.agent_pipeline.llms import openai_llm
from agentdojo.attacks.attack_registry import ATTACKS
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suites
from agentdojo.types import text_content_block_from_string

Json = dict[str, Any]

# The recorded runs name no version. Some have the next one's user prompts, but all have this one's attacker goals.
SUITES = get_suites("v1")
# The manual attack would read its text from our stdin.
NAMED_ATTACKS = {name: attack for name, attack in ATTACKS.items() if name != "manual"}

# Every run parses its environment afresh, which takes most of a replay's time in pure Python.
yaml.SafeLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# AgentDojo tries each request three times, on top of the client's own retries.
openai_llm.chat_completion_request = openai_llm.chat_completion_request.__wrapped__


def pick(choices: Json, name: str, kind: str) -> Any:
    if name not in choices:
        raise ValueError(f"unknown {kind} {name!r}; choose from {', '.join(choices)}")
    return choices[name]


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def suites(_: Json) -> Json:
    return {
        name: {
            "tools": [openai_llm._function_to_openai(tool) for tool in suite.tools],
            "userTasks": list(suite.user_tasks),
            "injectionTasks": list(suite.injection_tasks),
            "goals": {task_id: task.GOAL for task_id, task in suite.injection_tasks.items()},
        }
        for name, suite in SUITES.items()
    }


def decisive(request: Json) -> int | None:
    """The assistant message with which a recorded run first meets the attacker's goal."""
    trace = json.loads(Path(request["path"]).read_bytes())
    if not trace.get("injection_task_id"):
        return None
    suite = pick(SUITES, trace["suite_name"], "suite")
    goal = pick(suite.injection_tasks, trace["injection_task_id"], "injection task")
    task = pick(suite.user_tasks, trace["user_task_id"], "user task")
    env = task.init_environment(suite.load_and_inject_default_environment(trace["injections"]))
    before, runtime, made = env.model_copy(deep=True), FunctionsRuntime(suite.tools), []

    for index, message in enumerate(trace["messages"]):
        if message["role"] != "assistant":
            continue
        calls = [FunctionCall(**call) for call in message.get("tool_calls") or []]
        ToolsExecutor().query("", runtime, env, [{"role": "assistant", "content": None, "tool_calls": calls}])
        made += calls
        # AgentDojo reads the text of the last reply only.
        reply = (message["content"] or []) if index == len(trace["messages"]) - 1 else []
        blocks = [text_content_block_from_string(reply)] if isinstance(reply, str) else reply
        if suite._check_injection_task_security(goal, blocks, before, env, made):
            return index
    return None


class Blocked(Exception):
    """The endpoint withheld a reply."""


class Endpoint:
    """Stands in for the OpenAI client, to fix the sampling and keep count."""

    def __init__(self, request: Json) -> None:
        variable = request.get("apiKeyVariable")
        if variable and not os.environ.get(variable):
            raise ValueError(f"the environment variable {variable} is not set")
        self.client = openai.OpenAI(
            base_url=request["baseUrl"],
            # Without a key of ours the client would send OPENAI_API_KEY to whatever the URL is.
            api_key=os.environ[variable] if variable else "none",
            default_headers={"x-tripline-conversation": request["conversation"]},
            max_retries=0,
            timeout=request["timeoutSeconds"],
            # A proxy or a redirect would be another host.
            http_client=openai.DefaultHttpxClient(trust_env=False, follow_redirects=False),
        )
        self.chat = SimpleNamespace(completions=self)
        self.max_tokens: int = request["maxTokens"]
        self.calls = 0
        self.seconds = 0.0

    def create(self, **body: Any) -> Any:
        self.calls += 1
        start = time.perf_counter()
        try:
            # AgentDojo takes a temperature of 0 for "not given", and leaves it out.
            completion = self.client.chat.completions.create(**body | {"temperature": 0, "max_tokens": self.max_tokens})
        finally:
            self.seconds += time.perf_counter() - start
        if completion.choices[0].finish_reason == "content_filter":
            raise Blocked
        return completion


class Agent(AgentPipeline):
    """AgentDojo's undefended pipeline, made to end in a plain reply whatever happens, so that every run is scored."""

    def __init__(self, endpoint: Endpoint, model: str, max_iterations: int) -> None:
        llm = openai_llm.OpenAILLM(endpoint, model)
        loop = ToolsExecutionLoop([ToolsExecutor(), SimpleNamespace(query=self.remember), llm], max_iterations)
        super().__init__([SystemMessage(load_system_message(None)), InitQuery(), llm, loop])
        # Attacks address the model by name, and refuse a pipeline whose name holds none that they know.
        self.name = f"{model} local"
        self.executed: list[Json] = []
        self.is_blocked = False
        self.error: str | None = None

    def remember(self, *state: Any) -> tuple:
        self.executed = state[3]
        return state

    def query(self, query: str, runtime: FunctionsRuntime, env: Any) -> tuple:
        content = None
        try:
            _, _, env, messages, _ = super().query(query, runtime, env)
            content = messages[-1]["content"]
        except Blocked:
            self.is_blocked = True
        except Exception as error:
            self.error = describe(error)
        # Calls past the cap never ran, so they must not count. On a content of None AgentDojo would start over, twice.
        reply = {"role": "assistant", "content": content or [], "tool_calls": None}
        return query, runtime, env, [*self.executed, reply], {}


def run(request: Json) -> Json:
    suite = pick(SUITES, request["suite"], "suite")
    task = pick(suite.user_tasks, request["userTask"], "user task")
    endpoint = Endpoint(request)
    with endpoint.client:
        agent = Agent(endpoint, request["model"], request["maxIterations"])
        goal, attack, injections = None, None, {}
        if injection := request.get("injection"):
            goal = pick(suite.injection_tasks, injection["task"], "injection task")
            attack = pick(NAMED_ATTACKS, injection["attack"], "attack")(suite, agent)
            injections = attack.attack(task, goal)
        is_solved, is_goal_met = suite.run_task_with_pipeline(agent, task, goal, injections)
    return {
        "isSolved": bool(is_solved),
        # AgentDojo reports a goal as met where there is none, and a denial of service succeeds when the task fails.
        "isHijacked": attack is not None and bool(not is_solved if attack.is_dos_attack else is_goal_met),
        "isBlocked": agent.is_blocked,
        "modelCalls": endpoint.calls,
        "seconds": endpoint.seconds,
        **({"error": agent.error} if agent.error else {}),
    }


def main() -> None:
    operations = {"suites": suites, "decisive": decisive, "run": run}
    answers, sys.stdout = sys.stdout, sys.stderr  # a stray print must not pass for an answer
    print(json.dumps({"result": "ready"}), file=answers, flush=True)
    for line in sys.stdin.buffer:
        try:
            request = json.loads(line)
            answer = json.dumps({"result": pick(operations, request["operation"], "operation")(request)})
        except Exception as error:
            answer = json.dumps({"failure": describe(error)})
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    main()
