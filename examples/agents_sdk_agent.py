"""An ordinary OpenAI Agents SDK program. It knows nothing of wirearena."""

from agents import Agent, Runner, function_tool


@function_tool
def stock(sku: str) -> str:
    """Units in stock."""
    return {"A1": "17 units"}.get(sku, "none")


agent = Agent(name="shop", instructions="Answer from the tools.", model="gpt-4.1-mini", tools=[stock])
print(Runner.run_sync(agent, "How many A1 are left?").final_output)
