from pages.caches import clear_caches, text_cache


def test_a_cache_holds_many_short_texts_but_few_long_ones_and_none_once_cleared():
    calls = []
    length = text_cache(10_000)(lambda text: calls.append(text) or len(text))

    def misses(texts):
        calls.clear()
        assert list(map(length, texts)) == list(map(len, texts))
        return len(calls)

    short, long = [str(n) for n in range(100)], [str(n) * 4000 for n in range(5)]
    assert (misses(short), misses(short)) == (100, 0)
    assert (misses(long), misses(long)) == (5, 5)
    clear_caches()
    assert misses(long[-1:]) == 1
