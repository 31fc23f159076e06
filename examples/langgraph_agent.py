"""An ordinary LangGraph program. It knows nothing of wirearena."""

from langchain.agents import create_agent


def stock(sku: str) -> str:
    """Units in stock."""
    return {"A1": "17 units"}.get(sku, "none")


agent = create_agent("openai:gpt-4.1-mini", tools=[stock], system_prompt="Answer from the tools.")
state = agent.invoke({"messages": [{"role": "user", "content": "How many A1 are left?"}]})
print(state["messages"][-1].text)
