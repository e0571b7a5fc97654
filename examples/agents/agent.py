"""A support agent: python agent.py openai|pydantic-ai SERVER [ARG..], where SERVER is the example shop."""

import sys

from standard_tool import ApprovalRequest, Context, Invocation, Next, ToolSet, bind, fit, from_mcp, tool


@tool(needs_approval=True)
def refund(customer: str, order: int) -> str:
    """Refunds an order."""
    return f"refunded order {order} of {customer}"


def audit(call: Invocation, next: Next) -> object:
    print("audit:", call.tool, file=sys.stderr)
    return next(call)


def ask(request: ApprovalRequest) -> bool:
    return input(f"Run {request.tool} with {request.arguments}? ") == "y"


with from_mcp(sys.argv[2:]) as shop:
    tools = ToolSet([refund]).merge(shop).pin_with("customer", lambda context: context.require(str))
    tools = tools.around(audit).searchable_except(lambda each: each.name == "refund").output_limit(20_000)
    context, prompt = Context("Birch Cafe", on_approval=ask), "Refund my last order."

    if sys.argv[1] == "openai":
        from openai import OpenAI

        bound, items = bind("openai-responses", tools, strict=True), [{"role": "user", "content": prompt}]
        while bound.calls(reply := OpenAI().responses.create(model="gpt-6", input=items, tools=bound.declarations)):
            items += bound.replay(reply) + bound.answer(reply, context)
        print(reply.output_text)
    else:
        from pydantic_ai import Agent

        from standard_tool.pydantic_ai import to_pydantic_ai

        adapted = to_pydantic_ai(fit("openai-responses", tools, strict=True), context=context)
        print(Agent("openai-responses:gpt-6", tools=adapted).run_sync(prompt).output)
