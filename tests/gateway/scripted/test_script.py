from arena_gateway.conversation import Call, Message, Prompt, Reply, Tool
from arena_gateway.scripted.model import ScriptedModel
from arena_gateway.spec import ProviderFault, RoleScript, Step, TrialSpec

GOOD, BAD = Call("search", "{}"), Call("nowhere", "{}", fault="unknown")
CALL, ANSWER = Step(Reply(calls=[GOOD])), Step(Reply("Done."))


def model(*steps, roles=None, **settings):
    roles = roles or [RoleScript(None, "", list(steps), has_tools=True)]
    return ScriptedModel(TrialSpec(roles=roles, max_calls=9, max_attempts=99, **settings))


def prompt(*texts, system="Help.", tools=("search",), **fields):
    messages = [Message("system", system), *(Message("user", text) for text in texts)]
    return Prompt(
        protocol="chat", model="m", messages=messages, tools=[Tool(name) for name in tools], **fields
    )


def step_for(scripted, *texts, **fields):
    return scripted.next_step(prompt(*texts, **fields))[1]


def test_the_step_does_not_depend_on_a_count_of_messages():
    scripted = model(CALL, ANSWER)
    assert step_for(scripted, "task") == CALL
    assert step_for(scripted, "task, with an error merged in") == ANSWER


def test_a_repeated_request_moves_the_script_back():
    scripted = model(CALL, ANSWER)
    steps = [step_for(scripted, *texts) for texts in (["a"], ["a", "b"], ["a"], ["a", "c"])]
    assert steps == [CALL, ANSWER, CALL, ANSWER]


def test_spent_faults_are_skipped():
    faults = [Step(fault=ProviderFault(429)), Step(Reply("")), Step(Reply(calls=[BAD]))]
    scripted = model(*faults, CALL)
    assert [step_for(scripted, "same") for _ in range(5)] == [*faults, CALL, CALL]


def test_a_batch_is_served_again_without_its_spent_fault():
    scripted = model(Step(Reply(calls=[GOOD, BAD])), ANSWER)
    step_for(scripted, "a")
    assert step_for(scripted, "a").reply.calls == [GOOD]


def test_a_side_request_gets_no_step_and_spends_none():
    scripted = model(ANSWER)
    assert step_for(scripted, "summarise", tools=()) is None
    assert step_for(scripted, "answer now", tool_choice="none") is None
    assert step_for(scripted, "task") == ANSWER


def test_in_code_a_side_request_has_another_system_prompt():
    scripted = model(CALL, ANSWER, dialect="code")
    assert step_for(scripted, "a", tools=()) == CALL
    assert step_for(scripted, "b", tools=(), system="Sum up.") is None


def test_a_step_branches_on_what_the_model_was_told():
    booked = Step(Reply("Booked."), if_heard="BK-1")
    assert step_for(model(booked, ANSWER), "code BK-1") == booked
    assert step_for(model(booked, ANSWER), "denied", system="BK-1") == ANSWER


def test_a_model_that_is_asked_again_keeps_to_its_answer():
    booked = Step(Reply("Booked."), if_heard="BK-1")
    scripted = model(booked, ANSWER)
    step_for(scripted, "BK-1")
    assert step_for(scripted, "BK-1", "are you sure?") == booked


def test_each_role_has_its_own_script_and_one_without_tools_is_not_aside():
    roles = [
        RoleScript("finder", "Find it.", [CALL], True),
        RoleScript("writer", "Write it.", [ANSWER], False),
    ]
    scripted = model(roles=roles)
    assert scripted.next_step(prompt("x", system="You are an agent. Write  it.", tools=())) == (
        "writer",
        ANSWER,
    )
    assert scripted.next_step(prompt("x", system="Find it.")) == ("finder", CALL)
    assert scripted.next_step(prompt("x", system="Nobody's.")) == (None, None)


def test_a_request_for_the_record_alone_is_no_side_request():
    spec = TrialSpec(
        roles=[RoleScript(None, "", [ANSWER], True)], structured=True, max_calls=9, max_attempts=9
    )
    asking = {"tool_choice": "none", "response_format": {"schema": {}}}
    assert step_for(ScriptedModel(spec), "answer now", **asking) is None
    assert step_for(ScriptedModel(spec), "format it", tools=(), **asking) == ANSWER


def test_a_call_waits_while_the_request_forbids_calls():
    scripted = model(roles=[RoleScript(None, "", [CALL, ANSWER], has_tools=False)], output_tool="search")
    assert step_for(scripted, "a", tool_choice="none") is None
    assert step_for(scripted, "b") == CALL
    assert step_for(scripted, "c", tool_choice="none") == ANSWER
    assert scripted.speak(ANSWER.reply, prompt("c", tool_choice="none")) == ANSWER.reply


def test_a_batch_is_served_call_by_call_where_a_reply_holds_only_one():
    first, second, third = (Call(name, "{}") for name in "abc")
    scripted = model(Step(Reply("Looking.", [first, second, third])), ANSWER)
    assert [step_for(scripted, text, single_call=True).reply for text in "wxyz"] == [
        Reply("Looking.", [first]),
        Reply(calls=[second]),
        Reply(calls=[third]),
        ANSWER.reply,
    ]
