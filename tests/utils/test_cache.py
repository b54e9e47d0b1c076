"""The cache of words is bounded, in entries and in bytes."""

from samref.utils.cache import MAX_CACHED_WORD_LENGTH, WORD_CACHE_SIZE, cache_by_word


def get_cache_misses(words):
    calls = []
    lookup = cache_by_word(lambda word: calls.append(word) or word.upper())
    assert list(map(lookup, words)) == [word.upper() for word in words]
    return calls


def test_long_word_is_not_cached():
    short, long = "a" * MAX_CACHED_WORD_LENGTH, "a" * (MAX_CACHED_WORD_LENGTH + 1)
    assert get_cache_misses([short, long, short, long]) == [short, long, long]


def test_least_recently_used_word_is_evicted():
    words = [f"nr{number}" for number in range(WORD_CACHE_SIZE + 1)]
    assert get_cache_misses([*words, words[-1], words[0]]) == [*words, words[0]]
