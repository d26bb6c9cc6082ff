import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.text.alignment import align, respace
from restyle.text.edits import apply_changes
from restyle.text.tokens import Tokenizer

YELP, AMAZON = Tokenizer(number="_num_"), Tokenizer(number="num_num", apostrophes=False)
TOKENS = st.lists(st.sampled_from(["a", "food", "was", "was n't", "i", ",", "!", "(", ")"]), min_size=1, max_size=8)


def readable(text, output, tokenizer):
    return apply_changes(text, [respace(text, change, tokenizer) for change in align(text, output, tokenizer)])


@pytest.mark.parametrize(
    ("tokenizer", "text", "output", "expected"),
    [
        (YELP, "Zoë  was SO rude: $12.50.", "zoë was so kind : $ _num_ !", "Zoë  was SO kind: $12.50!"),
        (YELP, "Awful, I will return.", "great and i wo n't return .", "Great and I won't return."),
        (YELP, "Bad, cold soup.", "bad cold , salty soup .", "Bad cold, salty soup."),
        (YELP, "We waited 45 long minutes.", "we waited long _num_ _num_ minutes .", "We waited long 45 minutes."),
        (YELP, "It was fine.", "it was _num_ fine .", "It was fine."),
        (AMAZON, "It works for 3 days.", "it doesn t work for num_num days .", "It doesn't work for 3 days."),
        (Tokenizer(characters=True), "KFC的菜不好吃。", "kfc 的 菜 很 好 吃 ， 赞 ！", "KFC的菜很好吃，赞！"),
    ],
)
def test_tokens_become_text_as_it_was_typed(tokenizer, text, output, expected):
    assert readable(text, output, tokenizer) == expected


@given(TOKENS, TOKENS)
def test_the_text_has_just_the_tokens_that_the_model_wrote(source, output):
    text = YELP.detokenize(" ".join(source)).capitalize()
    assert YELP.normalize(readable(text, " ".join(output), YELP)) == " ".join(output)
