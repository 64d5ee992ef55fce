"""The OpenAI SDK's client, as both of its APIs need it."""

import openai

from pipeline.sessions.providers.http import Connection


def openai_client(connection: Connection) -> openai.OpenAI:
    return openai.OpenAI(
        api_key=connection.api_key,
        base_url=connection.model.base_url or None,
        http_client=connection.client,
        timeout=connection.timeout,
        max_retries=0,
    )
