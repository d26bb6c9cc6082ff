"""Which rewrites the guard of facts refuses, and which it lets through."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import restyle
from restyle.text.guard.check import changed_fact, names_an_opinion
from support import model_writing


def fault(source, rewrite, to="formal"):
    return changed_fact(source, rewrite, to, opinion=names_an_opinion(to))


REFUSED = {
    "a date": [
        ("ill pay u back friday", "I will pay you back tomorrow."),
        ("im gonna move in january", "I am going to move in July."),
        ("c u on sat", "See you soon."),
        ("ill do it sat", "I will do it."),
        ("its due in may", "It is due in March."),
        ("cant come tmrw", "I cannot come today."),
        ("call me tonight", "Please call me."),
    ],
    "a unit": [
        ("we lost 5 clients last qtr lol", "We lost 5 clients last week."),
        ("its 5 km away", "It is 5 miles away."),
        ("meet at 5pm", "Meet at 5 am."),
        ("its $5", "It is €5."),
    ],
    "a number": [
        ("we got two boxes", "We received three boxes."),
        ("its -5 outside", "It is 5 outside."),
        ("moved from 3 to 4", "Moved from 4 to 3."),
        ("got 2 tickets", "I have to tickets."),
        ("wait one hour", "Wait an hour or two."),
        ("order A380 is late", "Order A38 is late."),
        ("Es kostet 5 Euro.", "Es kostet 6 Euro."),
    ],
    "a limit": [
        ("They aren't coming 'til Monday.", "They are not coming on Monday."),
        ("see u next week", "See you last week."),
        ("it took more than a year", "It took a year."),
    ],
    "a name": [
        ("siobhan said hes gonna be late", "She said he is going to be late."),
        ("Siobhan is gonna be late", "She is going to be late."),
        ("SARAH IS GONNA BE LATE", "SHE IS GOING TO BE LATE."),
        ("mark said its fine", "He said it is fine."),
        ("tell bill im late", "Tell him I am late."),
        ("Rob cant make it", "I cannot make it."),
        ("tell drew im late", "Tell him I am late."),
        ("jon is here", "John is here."),
        ("im flying to paris", "I am flying to France."),
        ("I met Maria there", "I met her there."),
        ("i met her there", "I met Maria there."),
        ("sam owes Alex", "Alex owes Sam."),
        ("got it off eBay", "I bought it online."),
        ("the IBM guy came", "The man came."),
        ("X1 he is late", "X1 Sarah is late."),
        ("ask X1 Support about it", "Ask X1 about it."),
    ],
    "quotation mark": [('She wrote, "I can\'t come."', 'She wrote, "I cannot attend.')],
    "garbles": [
        ("Fix the fuckingprinter today.", "Fix theprinter today."),
        ("WE ARE NOT ABLE TO ATTEND.", "WE'N'T ATTEND."),
        ("cant save the file. its locked", "I cannot save the file.It is locked."),
        ("I do not know where they are.", "I don't know where they're."),
        ("it did not work", "it did n't work"),
        ("its the damn bus", "It is the the bus."),
        ("the printer broke", "The prinner broke."),
    ],
    "negation": [
        ("No, I did it.", "Yes, I did it."),
        ("No, I did it.", "I did it."),
        ("i cant come", "I can come."),
        ("i did it", "I never did it."),
        ("i went, he didnt", "I did not go, he did."),
        ("i dont disagree", "I do not agree."),
        ("i cant not go", "I cannot go."),
        ("its possible", "It is impossible."),
        ("Like hell I will.", "I will."),
    ],
}


@pytest.mark.parametrize(("kind", "source", "rewrite"), [(kind, *each) for kind in REFUSED for each in REFUSED[kind]])
def test_a_changed_fact_is_named(kind, source, rewrite):
    assert kind in (fault(source, rewrite) or "")


@pytest.mark.parametrize(
    ("source", "rewrite", "to"),
    [
        ("cant come tmrw", "I cannot come tomorrow.", "formal"),
        ("ill pay u back 2mo", "I will pay you back tomorrow.", "formal"),
        ("it took 2mo", "It took 2 months.", "formal"),
        ("gr8, c u b4 fri", "Great, see you before Friday.", "formal"),
        ("im going 2 the shop", "I am going to the shop.", "formal"),
        ("its 20 bucks for 2 hrs", "It is $20 for two hours.", "formal"),
        ("we got 25 or 10k", "We received twenty-five or 10,000.", "formal"),
        ("idk, i recieved the mtg notes lol", "I do not know, I received the meeting notes.", "formal"),
        ("siobhan said hes sooo late", "Siobhan said he is very late.", "formal"),
        ("i dont know nothing", "I do not know anything.", "formal"),
        ("no its unlikely", "No, it is not likely.", "formal"),
        ("just cant tell em", "I cannot tell them.", "formal"),
        ("yeah i may go", "Yes, I might go.", "formal"),
        ("nope, cant make it", "No, I am unable to attend.", "formal"),
        ("sorry I'm late", "I am sorry that I am late.", "formal"),
        ("X1 u still owe me for the pizza", "X1 You still owe me for the pizza.", "formal"),
        ("X1 X1 pls fix it", "X1 X1 Please fix it.", "formal"),
        ("its the 2nd time it broke", "It is the second time that it has broken.", "formal"),
        ("i cant go cos theres no bus", "I cannot go because there is no bus.", "formal"),
        ("It stood vacant for more than a year.", "It sat empty for over a year.", "informal"),
        ("I am going to pay the bill.", "I'm gonna pay the tab.", "informal"),
        ("You do love the sea.", "Thou dost love the sea.", "shakespeare"),
        ("Oh god, this bull$hit is so slow.", "This is so slow.", "neutral"),
        ("The soup was not nice.", "The soup was tasty.", "positive"),
        ("Nice place, never dull.", "Awful place, always dull.", "negative"),
        ("Können Sie mir helfen?", "Kannst du mir helfen?", "informal"),
        ("aku gak tau knp", "saya tidak tahu kenapa", "formal"),
    ],
)
def test_a_change_of_style_alone_passes(source, rewrite, to):
    assert fault(source, rewrite, to) is None


def test_an_opinion_may_turn_and_still_keeps_its_names_and_numbers():
    assert "a name" in fault("mark was rude", "he was kind", "positive")
    assert "a number" in fault("we waited 50 minutes", "we waited 5 minutes", "positive")


@given(st.text() | st.text("ab'1 -$.,\n٣½X"), st.text("ab'2 -$.,"))
def test_any_text_keeps_its_own_facts_and_no_pair_raises_an_error(text, other):
    assert fault(text, text) is None
    fault(text, other)


def test_any_method_is_guarded_and_the_refusal_is_reported():
    writes = {"ill pay u friday": "I will pay you tomorrow."}.get
    (result,) = model_writing(writes).rewrite("ill pay u friday", "formal")
    assert (result.output, result.status) == ("ill pay u friday", "not transferred")
    assert (result.reason, result.refused) == ("the rewrite changes a date or a time", "I will pay you tomorrow.")
    assert model_writing(writes, guarded=False).transfer("ill pay u friday", "formal") == "I will pay you tomorrow."


def test_the_default_model_keeps_each_fact_at_any_confidence():
    kept = {
        "ill pay u back friday": "friday",
        "im gonna move in january": "january",
        "siobhan said hes gonna be late": "siobhan",
        "No, I did it.": "no,",
        "They aren't coming 'til Monday.": "til monday",
        "Dear Sam,": "dear sam,$",
        'She wrote, "I can\'t come."': '"i can\'t come."$',
        "can't save the file.\\nit's locked": ".\\n",
    }
    outputs = restyle.load().transfer(list(kept), "formal", min_confidence=0)
    assert [text for text, part in zip(outputs, kept.values(), strict=True) if part not in f"{text.lower()}$"] == []


@pytest.mark.xfail(reason="it does not know this word, so the guard refuses its rewrites")
def test_the_default_model_spells_out_a_date_in_chat_spelling():
    assert restyle.load().transfer("ill pay u back 2mo", "formal") == "I will pay you back tomorrow."
