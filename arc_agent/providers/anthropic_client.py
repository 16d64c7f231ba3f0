"""The clients of the Messages API: Anthropic's own, and those of the clouds that serve Claude."""

from typing import Any

import anthropic

from configs.schema import Profile

Client = (
    anthropic.AsyncAnthropic
    | anthropic.AsyncAnthropicBedrockMantle
    | anthropic.AsyncAnthropicVertex
)


def make_client(profile: Profile, key: str) -> Client:
    """Each is given its key, so that none searches the machine or its network for credentials."""
    options: dict[str, Any] = {
        "base_url": profile.url,
        "max_retries": 0,
        "timeout": anthropic.Timeout(profile.timeout_seconds, connect=10),
    }
    if profile.workspace_id:
        options["default_headers"] = {"anthropic-workspace-id": profile.workspace_id}
    match profile.cloud:
        case "bedrock":
            return anthropic.AsyncAnthropicBedrockMantle(
                api_key=key, aws_region=profile.region, **options
            )
        case "vertex":
            assert profile.region and profile.project
            return anthropic.AsyncAnthropicVertex(
                access_token=key, region=profile.region, project_id=profile.project, **options
            )
        case "azure":
            return anthropic.AsyncAnthropicFoundry(api_key=key, **options)
    return anthropic.AsyncAnthropic(api_key=key, **options)
