"""The wording of reasons, in each language that the App speaks."""

from collections.abc import Callable

from tracebridge.records import Reason

LANGUAGES = ("en", "zh", "ja", "ko", "de")

# Each entry has one phrase per language, in the order of LANGUAGES.
_PHRASES = {
    "words": (
        "both mention {terms}",
        "两者都提到 {terms}",
        "どちらにも {terms} がある",
        "양쪽 모두 {terms} 언급",
        "beide nennen {terms}",
    ),
    "title": (
        "the titles share {terms}",
        "标题都包含 {terms}",
        "どちらのタイトルにも {terms} がある",
        "두 제목 모두 {terms} 포함",
        "beide Titel enthalten {terms}",
    ),
    "diff": (
        "the changed code has {terms} from the issue",
        "改动的代码包含 issue 中的 {terms}",
        "変更したコードに issue の {terms} がある",
        "변경된 코드에 이슈의 {terms} 포함",
        "der geänderte Code enthält {terms} aus dem Issue",
    ),
    "paths": (
        "the changed paths have {terms} from the issue",
        "改动的路径包含 issue 中的 {terms}",
        "変更したパスに issue の {terms} がある",
        "변경된 경로에 이슈의 {terms} 포함",
        "die geänderten Pfade enthalten {terms} aus dem Issue",
    ),
    "file": (
        "the issue names the changed file {terms}",
        "issue 提到了改动的文件 {terms}",
        "変更したファイル {terms} が issue に書かれている",
        "변경된 파일 {terms} 이슈에 언급됨",
        "das Issue nennt die geänderte Datei {terms}",
    ),
    "translation": (
        "matches in translation: {terms}",
        "翻译后一致：{terms}",
        "翻訳すると一致: {terms}",
        "번역하면 일치: {terms}",
        "stimmt übersetzt überein: {terms}",
    ),
    "comments": (
        "the issue's comments mention {terms}",
        "issue 的评论提到 {terms}",
        "issue のコメントに {terms} がある",
        "이슈 댓글에 {terms} 언급",
        "die Kommentare zum Issue nennen {terms}",
    ),
    "own": (
        "opened by the same author",
        "由同一作者创建",
        "同じ作者が作成",
        "같은 작성자가 등록",
        "von derselben Person eröffnet",
    ),
    "own-recent": (
        "opened by the same author {time} earlier",
        "由同一作者在 {time}前创建",
        "同じ作者が{time}前に作成",
        "같은 작성자가 {time} 전에 등록",
        "{time} zuvor von derselben Person eröffnet",
    ),
    "recent": (
        "opened {time} earlier",
        "在 {time}前创建",
        "{time}前に作成",
        "{time} 전에 등록",
        "{time} zuvor eröffnet",
    ),
    "commented": (
        "the author commented on the issue",
        "作者评论过该 issue",
        "作者が issue にコメントしている",
        "작성자가 이슈에 댓글을 남김",
        "dieselbe Person hat das Issue kommentiert",
    ),
    "active": (
        "discussed {time} earlier",
        "{time}前有讨论",
        "{time}前に議論があった",
        "{time} 전에 논의됨",
        "{time} zuvor diskutiert",
    ),
    "assigned": (
        "assigned to the author",
        "已指派给作者",
        "作者が担当者になっている",
        "작성자가 담당자로 지정됨",
        "derselben Person zugewiesen",
    ),
    "branch": (
        "its number is in the branch name {terms}",
        "分支名 {terms} 包含其编号",
        "ブランチ名 {terms} に番号がある",
        "브랜치 이름 {terms} 안에 번호가 있음",
        "seine Nummer steht im Branch-Namen {terms}",
    ),
    "continues": (
        "the author linked another change to it",
        "作者的另一项改动已关联该 issue",
        "作者の別の変更がこの issue にリンクされている",
        "작성자의 다른 변경이 이 이슈에 연결됨",
        "dieselbe Person hat eine weitere Änderung damit verknüpft",
    ),
    "same-files": (
        "a change linked to it also touched {terms}",
        "与其关联的改动也修改了 {terms}",
        "リンク済みの変更も {terms} を変更している",
        "연결된 변경도 {terms} 수정",
        "eine damit verknüpfte Änderung betraf ebenfalls {terms}",
    ),
    "closed": (
        "closed {time} later",
        "在 {time}后关闭",
        "{time}後にクローズ",
        "{time} 후에 닫힘",
        "{time} danach geschlossen",
    ),
}
KINDS = tuple(_PHRASES)

_SEPARATORS = (", ", "、", "、", ", ", ", ")
# Seconds in the unit, then (one, many) per language.
_UNITS = (
    (86400, (("a day", "{} days"), ("{} 天",), ("{}日",), ("{}일",), ("einen Tag", "{} Tage"))),
    (3600, (("an hour", "{} hours"), ("{} 小时",), ("{}時間",), ("{}시간",), ("eine Stunde", "{} Stunden"))),
    (60, (("a minute", "{} minutes"), ("{} 分钟",), ("{}分",), ("{}분",), ("eine Minute", "{} Minuten"))),
)


def describe(reason: Reason, language: str = "en", quote: Callable[[str], str] = str) -> str:
    """The reason as a phrase. `quote` wraps each piece of users' text, so that it stays text."""
    column = LANGUAGES.index(language) if language in LANGUAGES else 0
    terms = [quote(term) for term in reason.terms]
    if reason.kind == "translation":  # pairs: the change's word, then the issue's
        terms = [f"{ours} ≈ {theirs}" for ours, theirs in zip(terms[::2], terms[1::2], strict=True)]
    return _PHRASES[reason.kind][column].format(
        terms=_SEPARATORS[column].join(terms), time=_duration(reason.seconds or 0, column)
    )


def _duration(seconds: float, column: int) -> str:
    size, names = next((unit for unit in _UNITS if seconds >= unit[0]), _UNITS[-1])
    count = max(1, round(seconds / size))
    return names[column][0 if count == 1 else -1].format(count)
