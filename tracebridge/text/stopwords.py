"""Words that say nothing about a text's subject."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = _words(
    """
    about also am an and any are aren as at be because been being both but by can cannot could couldn did
    didn do does doesn doing don each etc for from had has hasn have haven having he hello her here hi him
    his how however if in into is isn it its itself just ll may me might must my no nor not of on or our
    please re shall she should shouldn so some such than thank thanks that the their them then there these
    they this those to too us ve very via was wasn we were weren what when where whether which while who
    whom whose why will with won would wouldn you your
    """
)

# Without those that are also English words or common abbreviations, such as "die", "man" and "mit".
GERMAN = _words(
    """
    aber als auch auf aus bei beim bereits bitte dabei damit dann das dass dem denn der deren des diese
    diesem diesen dieser dieses doch durch ein eine einem einen einer eines etwas für fuer gibt habe haben
    hatte hier ich ihr ihre immer ist jedoch kann kein keine keinen keiner können koennen könnte mehr mein
    meine mich mir muss müssen muessen nach nicht nichts noch nur ob oder ohne schon sehr sein seine sich
    sie sind soll sollen sollte sollten sondern sowie über ueber und uns vom von vor wäre weil welche wenn
    werden wie wieder wir wird wurde wurden würde zu zum zur zwar
    """
)

# In simplified characters, to which traditional and Japanese ones are folded.
HAN = _words(
    """
    的 地 得 了 着 过 是 在 和 与 及 或 我 你 您 他 她 它 们 这 那 哪 有 没 不 也 都 就 还 又 再 才 很 太 吗
    呢 吧 啊 呀 么 把 被 给 对 从 到 向 为 以 于 而 但 且 会 能 要 想 请 让 将 已 该 其 之 所 等 个 些 一 上
    下 中 里 时 后 前 来 去 做 用 可 如 则 即 并 按 跟 说 看 好 啥 谁 此 各 者 私 何 事 方 我们 你们 他们
    它们 这个 那个 这些 那些 这样 那样 这里 那里 这种 这是 哪里 哪个 一个 一些 一下 什么 怎么 怎样 如何
    为什么 为何 怎么办 因为 所以 但是 可是 而且 并且 或者 还是 以及 如果 虽然 然后 可以 能够 可能 应该 已经
    没有 不是 就是 是否 是不是 有没有 的话 时候 请问 谢谢 感谢 你好 您好 如下 以下 其中 对于 关于 由于 进行
    通过 非常 还有 里面 之后 之前 场合
    """
)

KOREAN = _words(
    """
    이 그 저 것 수 등 및 때 더 안 못 잘 좀 또 를 을 은 는 가 에 의 와 과 로 도 시 후 중 에서 으로 또는
    그리고 그러나 하지만 그래서 그런데 경우 대한 대해 위한 위해 통해 때문 있습니다 있는 있음 있다 있어요
    있을 있도록 없습니다 없는 없음 없다 않습니다 않는 않음 않고 않아요 않도록 합니다 하는 하면 하고 해야
    한다 할 한 됩니다 되는 되지 됨 입니다 같습니다 같은 같아요 주세요 좋겠습니다 감사합니다 안녕하세요 제가
    저는 너무 다시
    """
)

# The commonest words of other languages in Latin letters, by which detection notices them.
OTHER_LATIN = _words(
    """
    avec cette dans elle être les lorsque mais nous pas peut pour quand qui sont sur une vous
    cuando está las para pero por puede que sobre una também não uma foi mais quando
    che della delle gli nel sono viene een het niet voor wordt zijn naar
    att och inte för som det ikke til eller jest nie się przy jak czy bir için değil ile
    yang dan tidak untuk dengan pada của không khi được ei että kun jos nem hogy egy
    """
)

# Short words that are common in such languages, but also turn up in English as words or abbreviations.
AMBIGUOUS_GERMAN = _words("als bei das dem den der des die hat im ist mir mit ob um uns von vor war")
AMBIGUOUS_LATIN = _words("al au con da dan de del det di du el em en es est et il la le los ne se som un van")

ALL = ENGLISH | GERMAN | HAN | KOREAN
