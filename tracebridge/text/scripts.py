"""Writing systems, as the insides of character classes."""

HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"
HIRAGANA = "\u3041-\u3096"
KATAKANA = "\u30a1-\u30fa\u30fc"
HANGUL = "\uac00-\ud7a3"
CJK = HAN + HIRAGANA + KATAKANA + HANGUL
ACCENTED = "\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u1e00-\u1eff"
# Accents and vowel signs belong to a word, though `\w` leaves them out.
MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e"

# Each of these is reported as the language that most often uses it.
ALPHABETS = {
    "ru": "\u0400-\u04ff",
    "el": "\u0386-\u03ce",
    "he": "\u05b0-\u05ea",
    "ar": "\u0620-\u06d3",
    "hi": "\u0900-\u0963",
    "bn": "\u0980-\u09e3",
    "ta": "\u0b82-\u0bcd",
    "th": "\u0e01-\u0e4e",
}
