"""Each provider's rules for a request, and its events for an answer."""

import json
import re
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]
NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")


def require(holds: object, rule: str) -> None:
    if not holds:
        raise ValueError(rule)


def pieces(text: str) -> list[str]:
    return [text[start : start + 7] for start in range(0, len(text), 7)]


def arguments(call: Json) -> str:
    given = call.get("arguments", {})
    return given if isinstance(given, str) else json.dumps(given)


def check_openai(body: Json) -> None:
    require(body.get("stream") and body.get("tools") != [], "tools must not be empty")
    require(all(NAME.fullmatch(tool["function"]["name"]) for tool in body.get("tools", [])), "a tool's name is bad")
    waiting: list[str] = []
    for message in body["messages"]:
        if message["role"] == "tool":
            require(message["tool_call_id"] in waiting, "a tool message must answer a tool call")
            waiting.remove(message["tool_call_id"])
            continue
        require(not waiting and message.get("tool_calls") != [], "each tool call must be answered")
        for call in message.get("tool_calls", []):
            require(NAME.fullmatch(call["function"]["name"]), "a call's name is bad")
            json.loads(call["function"]["arguments"])
            waiting.append(call["id"])
    require(not waiting, "each tool call must be answered")


def check_anthropic(body: Json) -> None:
    require(body.get("stream") and body.get("max_tokens"), "max_tokens is required")
    require(all(tool["input_schema"]["type"] == "object" for tool in body.get("tools", [])), "a schema is bad")
    waiting: list[str] = []
    seen: set[str] = set()
    for number, message in enumerate(body["messages"]):
        blocks = message["content"]
        require(blocks and message["role"] == ("user", "assistant")[number % 2], "roles must alternate")
        require(all(block["text"].strip() for block in blocks if block["type"] == "text"), "text must not be empty")
        results = [block.get("tool_use_id") for block in blocks[: len(waiting)]]
        require(results == waiting, "each tool_use needs a tool_result at the start of the next message")
        uses = [block for block in blocks if block["type"] == "tool_use"]
        require(all(isinstance(use["input"], dict) and NAME.fullmatch(use["name"]) for use in uses), "a use is bad")
        waiting = [use["id"] for use in uses]
        require(seen.isdisjoint(waiting), "tool_use ids must be unique")
        seen.update(waiting)
    require(body["messages"][-1]["role"] == "user", "the last message must be the user's")


def openai_events(turn: Json, serial: int) -> Iterator[str]:
    def chunk(delta: Json, finish: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return f"data: {json.dumps({'object': 'chat.completion.chunk', 'choices': [choice], 'usage': None})}\n\n"

    yield ": keep-alive\n\n" + chunk({"role": "assistant", "content": None})
    yield from (chunk({"content": piece}) for piece in pieces(turn.get("text", "")))
    for index, call in enumerate(turn.get("calls", [])):
        function = {"name": call["name"], "arguments": ""}
        yield chunk({"tool_calls": [{"index": index, "id": f"call_s{serial}_{index}", "function": function}]})
        for piece in pieces(arguments(call)):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    usage = {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
    yield chunk({}, "tool_calls" if turn.get("calls") else "stop") + f"data: {json.dumps(usage)}\n\ndata: [DONE]\n\n"


def event(kind: str, **rest: object) -> str:
    return f"event: {kind}\ndata: {json.dumps({'type': kind} | rest)}\n\n"


def anthropic_events(turn: Json, serial: int) -> Iterator[str]:
    usage = {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 1}
    yield event("message_start", message={"role": "assistant", "content": [], "usage": usage}) + event("ping")
    yield event("content_block_start", index=0, content_block={"type": "text", "text": ""})
    for piece in pieces(turn.get("text", "")):
        yield event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})
    yield event("content_block_stop", index=0)
    for index, call in enumerate(turn.get("calls", []), 1):
        block = {"type": "tool_use", "id": f"toolu_{serial}_{index}", "name": call["name"], "input": {}}
        yield event("content_block_start", index=index, content_block=block)
        for piece in pieces(arguments(call)):
            yield event("content_block_delta", index=index, delta={"type": "input_json_delta", "partial_json": piece})
        yield event("content_block_stop", index=index)
    delta = {"stop_reason": "tool_use" if turn.get("calls") else "end_turn"}
    yield event("message_delta", delta=delta, usage={"output_tokens": 10}) + event("message_stop")
