"""Empties the reasoning in LiteLLM's replies, most of which it shows to no guardrail. Keep it beside the config."""
import json
import re

from litellm.integrations.custom_logger import CustomLogger
from pydantic import BaseModel

# Every text in one of these fields is reasoning, and so is every text in an item whose type starts so.
FIELDS = {"reasoning", "reasoning_content", "reasoning_details", "reasoning_items", "thinking", "thinking_blocks"}
TYPES = ("reasoning", "thinking", "response.reasoning")
# A provider needs its signatures back, and a client needs to know what each item is.
KEPT = {"type", "id", "item_id", "status", "role", "format", "signature", "encrypted_content", "data", "effort"}
# These are a tool's arguments or the client's own request, where the same names mean something else.
UNREAD = {"input", "tools", "metadata"}


def emptied(value, is_reasoning=False):
    """Changes lists, dicts and models in place."""
    if isinstance(value, str):
        return "" if is_reasoning else value
    if isinstance(value, list):
        value[:] = [emptied(item, is_reasoning) for item in value]
    elif isinstance(value, (dict, BaseModel)):
        fields = dict(value)
        kind = fields.get("type")
        is_reasoning = is_reasoning or (isinstance(kind, str) and kind.startswith(TYPES))
        for key, item in fields.items():
            # In a response, `reasoning` repeats the request's setting.
            if key in UNREAD or (is_reasoning and key in KEPT) or (key == "reasoning" and "output" in fields):
                continue
            new = emptied(item, is_reasoning or key in FIELDS)
            if new is not item and isinstance(value, dict):
                value[key] = new
            elif new is not item:
                setattr(value, key, new)
    return value


def emptied_events(events: bytes) -> bytes:
    return re.sub(rb"(?m)^data: ?(\{.*\})", lambda line: b"data: " + json.dumps(emptied(json.loads(line[1]))).encode(), events)


class EmptyReasoning(CustomLogger):
    async def async_post_call_success_hook(self, data, user_api_key_dict, response):
        return emptied(response)

    async def async_post_call_streaming_iterator_hook(self, user_api_key_dict, response, request_data):
        rest = b""
        async for chunk in response:
            if not isinstance(chunk, (bytes, str)):
                yield emptied(chunk)
                continue
            # /v1/messages streams raw events, which may be split anywhere.
            whole, end, rest = (rest + (chunk.encode() if isinstance(chunk, str) else chunk)).rpartition(b"\n\n")
            if end:
                yield emptied_events(whole + end)
        if rest:
            yield emptied_events(rest)


empty_reasoning = EmptyReasoning()
