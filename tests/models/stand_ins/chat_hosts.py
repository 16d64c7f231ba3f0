"""Stand-ins for the hosts of Chat Completions that differ from the rest."""

from dataclasses import replace
from itertools import pairwise

from tests.models.stand_ins.chat_api import ChatApi
from tests.models.stand_ins.dialect import cache_seconds, require


class OpenRouterClaude(ChatApi):
    """Caches only what is marked, and states each call's cost."""

    extra_fields = ("cache_control",)

    def __init__(self, **billing):
        super().__init__()
        self.billing = billing

    def read(self, body):
        request = super().read(body)
        request.cache_seconds = cache_seconds(body.get("cache_control"))
        return request

    def counts(self, usage):
        return super().counts(usage) | self.billing


class Gemini(ChatApi):
    """Lists its models under `models/`, and counts thinking in the total alone."""

    THINKING = 900

    def listed(self, model):
        return model | {"id": f"models/{model['id']}"}

    def error(self, rejected):
        return [super().error(rejected)]

    def counts(self, usage):
        return super().counts(usage) | {"total_tokens": usage.total + self.THINKING}


class Ollama(ChatApi):
    """Keeps only as much of a prompt as fits, and says nothing."""

    def __init__(self, context, fingerprint="fp_ollama"):
        super().__init__()
        self.context, self.fingerprint = context, fingerprint

    def counts(self, usage):
        read = usage.prompt if usage.prompt <= self.context else self.context // 2 + 2
        return {"prompt_tokens": read, "completion_tokens": usage.output}


class Uncounted(ChatApi):
    def counts(self, usage):
        return None


class Mistral(ChatApi):
    def read(self, body):
        roles = [message["role"] for message in body["messages"]]
        follows = ("tool", "user") in pairwise(roles)
        require(not follows, "Unexpected role 'user' after role 'tool'")
        return super().read(body)


class Unparsed(ChatApi):
    """Cannot read a call to `garbled`. It says so with an error, or else with a finish reason."""

    def __init__(self, error=None):
        super().__init__()
        self.failure = error

    def write(self, say, usage, body, compacts):
        if not any(call.tool == "garbled" for call in say.calls):
            return super().write(say, usage, body, compacts)
        if self.failure:
            raise self.failure
        stream = super().write(replace(say, calls=()), usage, body, compacts)
        reason = "function_call_filter: MALFORMED_FUNCTION_CALL"
        stream.events[-3]["choices"][0]["finish_reason"] = reason
        return stream
