from restyle.text.tokens import WordMemory


def test_a_word_is_worked_out_once():
    asked = []
    known = WordMemory(lambda word: asked.append(word) or word.upper())
    assert [known[word] for word in "aba"] == ["A", "B", "A"]
    assert asked == ["a", "b"]


def test_it_keeps_neither_endless_words_nor_endlessly_many(monkeypatch):
    monkeypatch.setattr("restyle.text.tokens._MOST_WORDS", 10)
    known = WordMemory(len)
    assert (known["好" * 100], len(known)) == (100, 0)
    for number in range(100):
        assert known[str(number)] == len(str(number))
        assert len(known) <= 10
