import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.core.vocabulary import END, UNK, Vocabulary, VocabularySettings
from restyle.text.tokens import Tokenizer, is_unspaced

YELP, AMAZON = Tokenizer(number="_num_"), Tokenizer(number="num_num", apostrophes=False)
CHARACTERS = Tokenizer(characters=True)
TYPED = st.lists(st.sampled_from([*"aZé1.,'’!-$ \t字🍜", "n't", "'s", "www.", "\u200d", "\u0301"])).map("".join)


@pytest.mark.parametrize(
    ("tokenizer", "text", "expected"),
    [
        (YELP, "It wasn't good, and cost $12.50!!", "it was n't good , and cost $ _num_ ! !"),
        (YELP, "I can’t; we won't. Dr. Lee's 5th visit...", "i ca n't ; we wo n't . dr. lee 's 5th visit ..."),
        (YELP, "so-so at 8:30 o'clock", "so-so at 8:30 o'clock"),
        (
            YELP,
            "See https://example.com/a?b=1, or me@example.org.",
            "see https://example.com/a?b=1 , or me@example.org .",
        ),
        (YELP, "Zoë 👨‍👩‍👧 Привет", "zoë 👨‍👩‍👧 привет"),
        (AMAZON, "It's 12, but I won't and don't.", "it s num_num , but i won t and don t ."),
        (YELP, "Cafe\u0301 很好吃", "café 很好吃"),
        (CHARACTERS, "这家KFC的12号很好。ラーメン ดีมาก", "这 家 kfc 的 12 号 很 好 。 ラ ー メ ン ดี ม า ก"),
    ],
)
def test_typed_text_takes_the_corpus_conventions(tokenizer, text, expected):
    assert tokenizer.normalize(text) == expected
    assert tokenizer.normalize(expected) == expected


@given(st.sampled_from([Tokenizer(), YELP, AMAZON, CHARACTERS]), TYPED | st.text())
def test_spans_are_in_order_and_leave_out_only_white_space(tokenizer, text):
    position = 0
    for token in tokenizer.tokens(text):
        assert position <= token.start < token.end
        assert not text[position : token.start].strip()
        assert token.word.split() == [token.word]
        position = token.end
    assert not text[position:].strip()


@pytest.mark.parametrize(
    ("tokenizer", "text", "expected"),
    [
        (YELP, "it was n't $ 5 ( really ) , it 's more !", "it wasn't $5 (really), it's more!"),
        (AMAZON, "i don t like it , it s a t shirt . ", "i don't like it, it's a t shirt."),
        (CHARACTERS, "这 家 burger king 很 好 ， ok 。", "这家burger king很好，ok。"),
    ],
)
def test_detokenize(tokenizer, text, expected):
    assert tokenizer.detokenize(text) == expected


def test_only_text_that_nobody_has_split_into_words_counts_as_unspaced():
    texts = ["这家店的服务很好。", "这家 店 的 服务 很好 。", "Еда была ужасной, а обслуживание медленным."]
    assert list(map(is_unspaced, texts)) == [True, False, False]


def test_vocabulary_keeps_the_commonest_words_and_never_reads_text_as_a_symbol():
    vocabulary = Vocabulary.build([["c", "b", "b", "a", "a", "d", "d", "d"]], VocabularySettings(size=2, min_count=2))
    assert vocabulary.words == ["d", "a"]
    assert vocabulary.encode(["a", "b", "</s>", "<pad>"]) == [5, UNK, UNK, UNK, END]


def test_a_dictionary_keeps_the_words_of_a_script_without_spaces_whole():
    tokenizer, text = Tokenizer(characters=True, dictionary=True), "𠮷KFC的味道不错，25分钟。ผมชอบกินข้าว"
    assert {"kfc", "味道", "不错", "25", "分钟", "ชอบ"} < set(tokenizer.words(text))
    assert [text[start:end].lower() for _, start, end in tokenizer.tokens(text)] == tokenizer.words(text)
    assert "".join(tokenizer.words(text)) == text.lower()
