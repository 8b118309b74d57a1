"""A model's help with a reply that the plain reading did not settle.

The model only points at words. They pass the same checks as a typed answer, they never answer a
confirmation, and the flow alone decides what runs.
"""

from typing import TYPE_CHECKING

from flows.answers import Unclear, Understood
from flows.engine import repair, wording
from flows.engine.calls import ModelCall, ModelMessage, ModelReply
from flows.engine.context import Context
from flows.engine.errors import StepError
from flows.engine.outcomes import Revise
from flows.engine.reach import search
from flows.engine.values import JsonObject, as_text
from flows.steps.parts import schemas
from flows.steps.parts.passages import look_up, quoted
from flows.steps.parts.prompting import CallingAModel, bot_with_model, persona

if TYPE_CHECKING:
    from flows.steps.user_input import UserInput

wording.DEFAULTS["cannotAnswer"] = "I don't have an answer to that."

_MOST_QUESTIONS = 30
_WORDS_IN_A_BARE_ANSWER = 3
_INSTRUCTION = """A user is filling in a form by chat. Read their message, and list each question that it \
answers or corrects, with the user's own words for the answer. Leave out whatever the message does not \
clearly say. If the user asks something instead, or as well, put that in sideQuestion.

{questions}"""


def could_help(context: Context, pending: "UserInput", text: str, reading: Understood | Unclear) -> bool:
    if not bot_with_model(context).provider:
        return False
    if isinstance(reading, Understood) and pending.config.kind == "text":
        # Any words are a valid text, so only their shape can tell that they may be more than the answer.
        return len(text.split()) > _WORDS_IN_A_BARE_ANSWER or any(mark in text for mark in "?？؟")
    return isinstance(reading, Unclear) or reading.surplus


async def interpret(
    context: Context, pending: "UserInput", text: str, plainly: Understood | Unclear
) -> Understood | Unclear | Revise | None:
    """The reading of the pending question; an earlier answer to change; or None to put the question again."""
    variable, run = pending.config.save_as_variable, context.turn.run
    earlier = {m.variable: m.answer for m in await repair.changeable(context.turn) if m.variable != variable}
    questions = await _questions(context, pending, [answer.node for answer in earlier.values()])
    lines = [f'The question just put, "{variable}": {context.question.text}']
    for name, step in questions.items():
        state = f"answered: {as_text(earlier[name].value)}" if name in earlier else "not asked yet"
        lines.append(f'"{name}" ({step.config.kind}, {state}): {step.config.question.source or step.name}')
    try:
        found, side_question = await _propose(context, text, "\n".join(lines), [variable, *questions])
        if side_question:
            context.say(await _answer_aside(context, side_question))
    except StepError:
        return plainly  # The trace shows the failed call. The conversation does not need the model.

    # Free text has no check that an invention would fail, so it has to be in the message.
    steps = questions | {variable: pending}
    found = {
        n: w for n, w in found.items() if steps[n].config.kind != "text" or w.casefold() in text.casefold()
    }
    if is_confirmation := await pending.is_confirmation(context):
        found.pop(variable, None)
    changed = [name for name, answer in earlier.items() if found.get(name, answer.text) != answer.text]
    if changed:
        words = found.pop(changed[0])
        run.proposed |= {name: w for name, w in found.items() if name in changed or name not in earlier}
        return Revise(changed[0], words)
    own = found.pop(variable, None)
    later = {name: words for name, words in found.items() if name not in earlier}
    run.proposed |= later
    if isinstance(plainly, Understood) and pending.config.kind == "text" and not (later or side_question):
        return plainly  # The whole message is the answer, and none of it may be lost.
    if own is not None:
        return await pending.config.read(context, own, context.question.options)
    is_confirmed = isinstance(plainly, Understood) and is_confirmation
    return None if (side_question or later) and not is_confirmed else plainly


async def _questions(context: Context, pending: "UserInput", answered: list[str]) -> dict[str, "UserInput"]:
    """The other questions that the model may propose answers to, by variable."""
    graph = context.graph
    ahead = search(graph.successors[pending.node.index], graph.successors.__getitem__)
    nodes = [
        *(graph.nodes[node] for node in answered if node in graph.nodes),
        *(graph.listed[n] for n in ahead),
    ]
    steps = [node.step for node in nodes if isinstance(node.step, type(pending))]
    return {
        step.config.save_as_variable: step
        for step in steps[:_MOST_QUESTIONS]
        if step.config.save_as_variable != pending.config.save_as_variable
        and not await step.is_confirmation(context)
    }


async def _propose(
    context: Context, text: str, questions: str, names: list[str]
) -> tuple[dict[str, str], str]:
    answer = schemas.strict_object(question={"type": "string", "enum": names}, words={"type": "string"})
    schema = schemas.strict_object(
        answers={"type": "array", "items": answer}, sideQuestion={"type": "string"}
    )
    reply = await _ask(context, _INSTRUCTION.format(questions=questions), text, schema)
    proposal = await schemas.parse(context, reply, schema)
    found = {answer["question"]: answer["words"].strip() for answer in proposal["answers"]}
    return {name: words for name, words in found.items() if words}, proposal["sideQuestion"].strip()


async def _answer_aside(context: Context, question: str) -> str:
    bot = context.turn.bot
    passages = await look_up(context, bot.knowledge_bases, question, CallingAModel())
    if not passages:
        return context.sentence("cannotAnswer")
    instruction = "Answer in a sentence or two, from these passages alone. If they do not say, say so."
    return await _ask(context, f"{persona(bot)}\n\n{instruction}\n\n{quoted(passages)}", question, None)


async def _ask(context: Context, system: str, text: str, schema: JsonObject | None) -> str:
    bot = bot_with_model(context)
    call = ModelCall(bot.provider, bot.model, system, messages=[ModelMessage("user", text)], schema=schema)
    return (await context.call(call, ModelReply, CallingAModel())).text
