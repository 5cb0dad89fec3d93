"""Requests to the server that the user named, and what each failure means."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from anes_platform.errors import UserError
from anes_platform.llm.settings import ModelSettings

log = logging.getLogger(__name__)

Messages = list[dict[str, str]]
PADDING = " x" * 8
HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}


class Client:
    """Chat completions. The official client backs off on 429 and 5xx."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self._key = _read_key(settings.api_key_env)
        self._openai = openai.OpenAI(
            base_url=settings.server,
            api_key="set by _own_headers",
            max_retries=settings.retries,
            # A redirect, or a proxy for plain HTTP, would show the prompts to another host.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=str(settings.server).startswith("https:"),
                event_hooks={"request": [self._own_headers]},
            ),
        )
        self._longest_read_whole: float = -1
        self._not_continued: set[tuple[str, ...]] = set()

    def complete(self, messages: Messages, **options: Any) -> ChatCompletion:
        with self._explained():
            completion = self._create(messages, **options)
            self._check_read_whole(messages, completion)
        return completion

    def complete_after(
        self, messages: Messages, opening: tuple[str, ...], earlier: ChatCompletion, **options: Any
    ) -> ChatCompletion | None:
        """Go on from a reply's first tokens, if the server can. `earlier` answered the messages.

        It can if it counts just those tokens more, and so wrapped them in no turn of their own.
        """
        if opening in self._not_continued:
            return None
        begun = [*messages, {"role": "assistant", "content": "".join(opening)}]
        with self._explained(), suppress(openai.BadRequestError, openai.UnprocessableEntityError):
            completion = self._create(begun, **options)
            if _prompt_tokens(completion) == _prompt_tokens(earlier) + len(opening):
                return completion
        self._not_continued.add(opening)
        return None

    def close(self) -> None:
        self._openai.close()

    def _own_headers(self, request: Any) -> None:
        """The client adds what it finds in OPENAI_* variables, which this server is not to see."""
        for name in set(request.headers) - HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _create(self, messages: Any, **options: Any) -> ChatCompletion:
        completion = self._openai.chat.completions.create(
            model=self.settings.id, messages=messages, **options
        )
        if not getattr(completion, "choices", None):
            raise ValueError("its reply is not a chat completion")
        return completion

    def _check_read_whole(self, messages: Messages, completion: ChatCompletion) -> None:
        """Some servers cut a long prompt silently. Then a longer one counts no more tokens."""
        counted = _prompt_tokens(completion)
        if counted <= self._longest_read_whole:
            return
        if not counted:
            log.warning("The server counts no tokens, so a truncated prompt would go unnoticed")
            self._longest_read_whole = float("inf")
            return
        longer = [*messages[:-1], {"role": "user", "content": messages[-1]["content"] + PADDING}]
        try:
            grows = _prompt_tokens(self._create(longer, max_tokens=1)) > counted
        except openai.BadRequestError:  # It refuses what is too long, so it cuts nothing.
            grows = True
        if not grows:
            raise UserError(
                f"The server {self.settings.server} truncated a prompt to {counted:,} tokens. "
                "Give the model a longer context there (in Ollama, set OLLAMA_CONTEXT_LENGTH), "
                "or use fewer variables."
            )
        self._longest_read_whole = max(counted, self._longest_read_whole)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (openai.APIError, ValueError) as error:
            # Not chained: the server's own words may quote the key.
            raise UserError(self._explain(error)) from None

    def _explain(self, error: Exception) -> str:
        server, said = self.settings.server, str(error)
        said = (said.replace(self._key, "***") if self._key else said)[:300]
        match error:
            case openai.APIConnectionError():
                return f"The server {server} does not answer. Start it, or correct `server`."
            case openai.AuthenticationError() | openai.PermissionDeniedError():
                fix = "Put a valid key in an environment variable, and its name in `api_key_env`."
            case openai.NotFoundError():
                fix = f"Check that it has the model {self.settings.id}, and the URL's path (/v1)."
            case openai.RateLimitError() | openai.InternalServerError():
                fix = "Run again to go on; lower `concurrency` or raise `retries` if it recurs."
            case openai.BadRequestError():
                fix = (
                    "If it limits logprobs, lower `top_logprobs`; if it has none, set `samples`; "
                    "if the prompt is too long, give the model a longer context."
                )
            case _:
                fix = "Set `server` to the exact URL of an OpenAI-compatible API."
        return f"The server {server} failed: {said}. {fix}"


def _read_key(variable: str | None) -> str:
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not (key and key.isascii() and key.isprintable()):
        raise UserError(
            f"The environment variable {variable} holds no key. Set it to the server's."
        )
    return key


def _prompt_tokens(completion: ChatCompletion) -> int:
    return (completion.usage and completion.usage.prompt_tokens) or 0
