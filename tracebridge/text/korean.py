"""Korean writes particles and verb endings onto the word; this takes them off without a dictionary."""

import re

# A noun made into a verb (저장 + 합니다, 삭제 + 되지) ends where the helping verb starts.
_HELPING_VERB = re.compile(
    "(?<=..)(?:[합했됩됐됨된될되돼]|하[가-힣]|해[서야주도요줘]|[할한함해]$|한다|할[때수까지]"
    "|시[키킬킨켜]|입니|이[다며라]|인데|적[인으])"
)
_PARTICLE = re.compile(
    "(?<=..)(?:에게|까지|부터|처럼|보다|마다|이나|이랑|에도|로[는도]|[이가의와과로도만들시])$"
    # No noun ends in these, so they also come off a word of one syllable.
    "|(?<=.)(?:에서[는도만의]?|으로[는도]?|에는|[을를은는에])$"
)


def base(word: str) -> str:
    """The word without its ending or last particle."""
    ending = _HELPING_VERB.search(word) or _PARTICLE.search(word)
    return word[: ending.start()] if ending else word


def stem(word: str) -> str:
    """A noun may itself end like a particle (디스플레이), so all such syllables go, from every form alike."""
    while (shorter := base(word)) != word:
        word = shorter
    return word
