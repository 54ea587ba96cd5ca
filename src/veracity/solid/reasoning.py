"""A policy's completion without its reasoning, which must never feed a reward."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from veracity.data.conversation import Conversation, Message
from veracity.data.messages import read_tools, read_turns
from veracity.data.row import BadRow, plain
from veracity.errors import VeracityError

Turns = str | Sequence[Mapping[str, Any] | Message]
"""A prompt or a completion as TRL gives it: messages, or plain text."""

_OPEN, _CLOSE = "<think>", "</think>"
_TAG = re.compile(f"({_OPEN}|{_CLOSE})")


def answered(prompt_messages: Turns, completion: Turns, *, tools: Any = (), thinking: bool = False) -> Conversation:
    """The conversation that ends in the completion's reply, with no reasoning in any assistant's turn.

    Its `replies` are that one, which is empty if the policy never answered, and any earlier turn of the completion
    that has words for the user. `thinking` says that the chat template opens a `<think>` block for each turn.
    """
    try:
        prompt, written = _messages(prompt_messages, "user"), _messages(completion, "assistant")
        definitions = tuple(read_tools(plain(tools)))
    except (BadRow, ValueError) as error:
        raise VeracityError(f"cannot read a prompt and its completion: {' '.join(str(error).split())}") from None
    if not written or written[-1].role != "assistant":
        written.append(Message(role="assistant"))
    opened = bool(prompt) and _opens_reasoning(prompt[-1], isinstance(prompt_messages, str))
    if opened and prompt[-1].role == "user":
        prompt[-1] = Message(role="user", content=prompt[-1].content.rstrip().removesuffix(_OPEN).rstrip())

    context = [_spoken(message, False) for message in prompt]
    *steps, reply = (_spoken(message, thinking or (opened and not i)) for i, message in enumerate(written))
    if opened and not context[-1].spans("answer"):  # a turn that was only there to open the block
        context.pop()
    messages = [_marked(m, False) for m in context] + [_marked(m, bool(m.content)) for m in steps]
    return Conversation(messages=(*messages, _marked(reply, True)), tools=definitions)


def template_opens_reasoning(tokenizer: Any) -> bool:
    """Whether a completion starts inside a `<think>` block, as with DeepSeek-R1. Cut off there, it shows no tag."""
    if "think>" not in str(tokenizer.chat_template):
        return False
    prompt = tokenizer.apply_chat_template(
        [{"role": "user", "content": "x"}], tokenize=False, add_generation_prompt=True
    )
    return prompt.rstrip().endswith(_OPEN)


def _messages(turns: Turns, role: Any) -> list[Message]:
    raw = plain(turns)
    return [Message(**fields) for fields in read_turns(raw, role)] if raw != [] else []


def _opens_reasoning(last: Message, plain_text: bool) -> bool:
    if last.role == "assistant":
        return _TAG.findall(last.content)[-1:] == [_OPEN]
    return plain_text and last.content.rstrip().endswith(_OPEN)


def _spoken(message: Message, opened: bool) -> Message:
    """Text is reasoning if it follows an opening tag or precedes a closing one."""
    if message.role != "assistant":
        return message
    opened = opened and not message.reasoning
    prefill = "" if opened or _TAG.search(message.prefill) else message.prefill
    text = (message.prefill + message.content).removeprefix(prefill)
    parts = [_OPEN if opened else "", *_TAG.split(text), ""]
    around = zip(parts[:-2:2], parts[1::2], parts[2::2], strict=True)
    pieces = (piece.strip() for before, piece, after in around if before != _OPEN and after != _CLOSE)
    content = "\n".join(filter(None, pieces))
    space = " " * bool(prefill and content and text[0] == " ")
    return message.model_copy(update={"content": space + content, "prefill": prefill, "reasoning": ""})


def _marked(message: Message, detect: bool) -> Message:
    return message.model_copy(update={"detect": detect}) if message.role == "assistant" else message
