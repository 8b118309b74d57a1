"""The English words for numbers."""


def _counted(small: str, tens: str, start: int) -> dict[str, int]:
    by_one = {word: value for value, word in enumerate(small.split(), start)}
    return by_one | {word: 10 * value for value, word in enumerate(tens.split(), 2)}


CARDINALS = _counted(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen",
    "twenty thirty forty fifty sixty seventy eighty ninety",
    start=0,
) | {"fourty": 40}
ORDINALS = _counted(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth",
    "twentieth thirtieth",
    start=1,
)
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
